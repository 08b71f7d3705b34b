package sumo

import (
	"bytes"
	"crypto/sha256"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracekit/tracekit/internal/base/bounded"
	"github.com/tracekit/tracekit/internal/base/textfile"
)

const maxScenarioFileBytes = 1 << 30

// Bundle is a copy of a scenario that runs in any folder.
type Bundle struct {
	// Scenario names the files as Files does.
	Scenario Scenario
	// Files has each file's bytes by its path, which is relative and has slashes.
	Files map[string][]byte
	// Hashes has the SHA-256 of each original, in hex.
	Hashes map[string]bool
}

// bundler gathers a scenario's files by their absolute paths.
type bundler struct {
	files  map[string][]byte
	hashes map[string]bool
}

// Bundle copies all that the scenario reads into a folder of that name, in memory. It does not run SUMO.
// The files keep their places relative to each other. Arguments that name outputs are left out.
func (s Scenario) Bundle(folder string) (*Bundle, error) {
	config, err := filepath.Abs(s.Config)
	if err != nil {
		return nil, err
	}
	b := &bundler{files: map[string][]byte{}, hashes: map[string]bool{}}
	var failures []error
	replaced := map[string]bool{}
	args := MapInputs(withoutOption(s.Args, isOutputOption), func(option, path string) string {
		replaced[option] = true
		path, err := findArgument(path, filepath.Dir(config))
		if err == nil {
			err = b.addInput(option, path)
		}
		failures = append(failures, err)
		return path
	})
	if err := errors.Join(append(failures, b.addConfig(config, replaced))...); err != nil {
		return nil, err
	}

	root := filepath.Dir(config)
	for path := range b.files {
		root = commonFolder(root, path)
	}
	place := func(path string) string {
		return filepath.ToSlash(filepath.Join(folder, strings.TrimPrefix(path, root)))
	}
	bundle := &Bundle{Files: map[string][]byte{}, Hashes: b.hashes}
	bundle.Scenario = Scenario{Config: place(config), Args: MapInputs(args, func(_, path string) string {
		return place(path)
	})}
	for path, data := range b.files {
		bundle.Files[place(path)] = data
	}
	return bundle, nil
}

// findArgument looks for a file that was named relative to a working folder which is no longer known.
func findArgument(path, configFolder string) (string, error) {
	path = expand(path)
	places := []string{path, filepath.Join(configFolder, path), filepath.Join(configFolder, filepath.Base(path))}
	if i := slices.IndexFunc(places, isFile); i >= 0 {
		return filepath.Abs(places[i])
	}
	return "", fmt.Errorf("SUMO was given %s, which is not there: run this in the folder that the capture ran in", path)
}

// commonFolder returns the innermost of folder and its parents that holds path.
func commonFolder(folder, path string) string {
	for folder != filepath.Dir(folder) {
		if relative, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(relative) {
			break
		}
		folder = filepath.Dir(folder)
	}
	return folder
}

func (b *bundler) add(path string) error {
	data, err := bounded.ReadFile(path, "scenario's file", maxScenarioFileBytes)
	if err == nil {
		b.files[path] = data
		b.hashes[fmt.Sprintf("%x", sha256.Sum256(data))] = true
	}
	return err
}

// addConfig adds a configuration, and its inputs but for the options that arguments replace.
func (b *bundler) addConfig(config string, replaced map[string]bool) error {
	if err := b.add(config); err != nil {
		return err
	}
	return eachElement(config, bytes.NewReader(b.files[config]), func(element xml.StartElement) error {
		name := element.Name.Local
		value := textfile.Attribute(element, "value") + textfile.Attribute(element, "v")
		switch option := inputOption(name); {
		case value == "" || replaced[option]:
			return nil
		case option != "":
			return b.addOption(config, option, value)
		case isOutputOption(name):
			b.keepFolder(config, value)
		}
		return nil
	})
}

// addOption adds the files of one of a configuration's options. Where that names them by
// absolute paths or by variables, the configuration's copy gets relative paths.
func (b *bundler) addOption(config, option, value string) error {
	folder := filepath.Dir(config)
	var relative []string
	isPortable := true
	for _, written := range splitFiles(value) {
		if filepath.IsAbs(written) || strings.HasPrefix(written, "~/") || variable.MatchString(written) {
			isPortable = false
		}
		for _, path := range expandFiles(folder+string(filepath.Separator)+written, config) {
			path = filepath.Clean(path)
			if option == "gui-settings-file" && !isFile(path) {
				continue // Only sumo-gui needs it.
			}
			if err := b.addInput(option, path); err != nil {
				return err
			}
			path, err := filepath.Rel(folder, path)
			if err != nil {
				return err
			}
			relative = append(relative, filepath.ToSlash(path))
		}
	}
	if isPortable {
		return nil
	}
	before := b.files[config]
	for _, quote := range []string{`"`, `'`} {
		replacement := quote + html.EscapeString(strings.Join(relative, ",")) + quote
		b.files[config] = bytes.ReplaceAll(b.files[config], []byte(quote+value+quote), []byte(replacement))
	}
	if bytes.Equal(before, b.files[config]) {
		return notPortable(config, value)
	}
	return nil
}

func notPortable(file, path string) error {
	return fmt.Errorf("%s names %s, which another machine lacks: make that a relative path, and capture again",
		file, path)
}

// addInput adds a file, and those that it includes.
func (b *bundler) addInput(option, path string) error {
	if _, added := b.files[path]; added {
		return nil
	}
	if err := b.add(path); err != nil || option != "route-files" && option != "additional-files" {
		return err
	}
	return eachElement(path, bytes.NewReader(b.files[path]), func(element xml.StartElement) error {
		var input string
		outputs := []string{"output", "dest"}
		switch element.Name.Local {
		case "include":
			input = textfile.Attribute(element, "href")
		case "variableSpeedSign", "rerouter", "calibrator":
			input = textfile.Attribute(element, "file")
		default:
			outputs = append(outputs, "file")
		}
		for _, attribute := range outputs {
			b.keepFolder(path, textfile.Attribute(element, attribute))
		}
		switch {
		case input == "":
			return nil
		case filepath.IsAbs(input):
			return notPortable(path, input)
		}
		return b.addInput(option, filepath.Join(filepath.Dir(path), input))
	})
}

// keepFolder adds an empty file to the folder of an output that a file names, since SUMO makes no folders.
func (b *bundler) keepFolder(file, output string) {
	if filepath.IsAbs(output) || filepath.Dir(output) == "." {
		return
	}
	folder := filepath.Join(filepath.Dir(file), filepath.Dir(output))
	if info, err := os.Stat(folder); err == nil && info.IsDir() {
		b.files[filepath.Join(folder, ".keep")] = nil
	}
}
