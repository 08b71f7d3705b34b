package sumo

import (
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// SUMO puts the environment's values into its options, but reports the options as they were written.

var variable = regexp.MustCompile(`\$\{(.+?)\}`)

// expand replaces each ${NAME} as SUMO does: with nothing if it is not set.
func expand(value string) string {
	return variable.ReplaceAllStringFunc(value, func(reference string) string {
		return os.Getenv(variable.FindStringSubmatch(reference)[1])
	})
}

// expandFiles returns the files of an option. SUMO may report a variable with the configuration's
// folder before it, although the variable can hold several paths, or absolute ones. So the folder
// is taken off, and put back before each relative path once the variable is expanded.
func expandFiles(list, config string) []string {
	folder, _ := filepath.Split(config)
	var files []string
	for _, reported := range splitFiles(list) {
		written, inFolder := strings.CutPrefix(reported, folder)
		if rest, atHome := strings.CutPrefix(written, "~/"); atHome {
			home, _ := os.UserHomeDir() // without one, SUMO leaves it empty too
			written = home + "/" + rest
		}
		for _, file := range splitFiles(expand(written)) {
			if inFolder && !filepath.IsAbs(file) {
				file = folder + file
			}
			files = append(files, unescape(file))
		}
	}
	return files
}

// unescape reads %20 and its like, as SUMO does in a configuration, though not in its arguments.
func unescape(file string) string {
	plain, err := url.PathUnescape(file)
	if err != nil || !isFile(plain) {
		return file
	}
	return plain
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// unsetVariable returns the name of the first variable in an option that is not set, or "".
func unsetVariable(value string) string {
	for _, match := range variable.FindAllStringSubmatch(value, -1) {
		if _, set := os.LookupEnv(match[1]); !set {
			return match[1]
		}
	}
	return ""
}
