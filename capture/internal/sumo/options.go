package sumo

import (
	"slices"
	"strings"
)

// inputOptions has SUMO's options that name files to read, each with its synonyms.
var inputOptions = [][]string{
	{"net-file", "net", "n"},
	{"route-files", "routes", "r"},
	{"additional-files", "additional", "a"},
	{"weight-files", "weights", "w"},
	{"load-state"},
	{"astar.all-distances"},
	{"astar.landmark-distances"},
	{"device.fcd-replay.files", "device.fcd-replay.file"},
	{"device.ssm.filter-edges.input-file"},
	{"fcd-output.filter-edges.input-file"},
	{"gui-settings-file", "g"},
}

// inputOption returns the main name of an option that names files to read, and otherwise "".
func inputOption(name string) string {
	for _, names := range inputOptions {
		if slices.Contains(names, name) {
			return names[0]
		}
	}
	return ""
}

// isOutputOption reports whether an option names a file that SUMO writes.
func isOutputOption(name string) bool {
	others := []string{
		"log", "l", "log-file", "message-log", "error-log", "netstate-dump", "ndump", "netstate",
		"summary", "tripinfo", "vehroutes", "save-state.prefix", "save-state.files",
	}
	return strings.HasSuffix(name, "-output") || strings.HasSuffix(name, ".output") || slices.Contains(others, name)
}

// optionName returns the name in an argument such as --net-file=a.xml, or "" if it is no option.
func optionName(arg string) string {
	flag, _, _ := strings.Cut(arg, "=")
	if name := strings.TrimLeft(flag, "-+"); name != flag {
		return name
	}
	return ""
}

// MapInputs returns SUMO's arguments with the path of each file to read replaced.
func MapInputs(args []string, replace func(option, path string) string) []string {
	args = slices.Clone(args)
	for i := 0; i < len(args); i++ {
		option := inputOption(optionName(args[i]))
		if option == "" {
			continue
		}
		flag, list, inline := strings.Cut(args[i], "=")
		prefix := flag + "="
		if !inline && i+1 < len(args) {
			i++
			prefix, list = "", args[i]
		}
		paths := splitFiles(list)
		for j, path := range paths {
			paths[j] = replace(option, path)
		}
		if len(paths) > 0 {
			args[i] = prefix + strings.Join(paths, ",")
		}
	}
	return args
}

// withoutOption removes the options that it is told to, each with its value.
func withoutOption(args []string, removes func(name string) bool) (kept []string) {
	for i := 0; i < len(args); i++ {
		switch {
		case !removes(optionName(args[i])):
			kept = append(kept, args[i])
		case !strings.Contains(args[i], "="):
			i++
		}
	}
	return kept
}
