package sumo

import (
	"bytes"
	"crypto/sha256"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"maps"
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
	// farOutputs has, for each file, the outputs that it names by absolute paths.
	farOutputs map[string]map[string]bool
}

// Bundle copies all that the scenario reads into a folder of that name, in memory. It does not run SUMO.
// The files keep their places relative to each other. Arguments that name outputs are left out.
func (s Scenario) Bundle(folder string) (*Bundle, error) {
	config, err := realPath(s.Config)
	if err != nil {
		return nil, err
	}
	b := &bundler{files: map[string][]byte{}, hashes: map[string]bool{}, farOutputs: map[string]map[string]bool{}}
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
	if err := b.moveFarOutputs(); err != nil {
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

// realPath returns a file's absolute path with no link among its folders, so that .. leads where it does for SUMO.
func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	folder, err := filepath.EvalSymlinks(filepath.Dir(path))
	return filepath.Join(folder, filepath.Base(path)), err
}

// findArgument looks for a file that was named relative to a working folder which is no longer known.
func findArgument(path, configFolder string) (string, error) {
	path = expand(path)
	places := []string{path, filepath.Join(configFolder, path), filepath.Join(configFolder, filepath.Base(path))}
	if i := slices.IndexFunc(places, isFile); i >= 0 {
		return realPath(places[i])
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
			b.addOutput(config, value)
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
	if !isPortable && !b.rewrite(config, map[string]string{value: strings.Join(relative, ",")}) {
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
			b.addOutput(path, textfile.Attribute(element, attribute))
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

// addOutput makes room for an output that a file names. Its folder gets an empty file, since SUMO makes no folders.
func (b *bundler) addOutput(file, output string) {
	if output == os.DevNull || filepath.Dir(output) == "." {
		return
	}
	if filepath.IsAbs(output) {
		if b.farOutputs[file] == nil {
			b.farOutputs[file] = map[string]bool{}
		}
		b.farOutputs[file][output] = true
		return
	}
	folder := filepath.Join(filepath.Dir(file), filepath.Dir(output))
	if info, err := os.Stat(folder); err == nil && info.IsDir() {
		b.files[filepath.Join(folder, ".keep")] = nil
	}
}

// moveFarOutputs puts those outputs beside the files that name them, since another machine lacks their folders.
func (b *bundler) moveFarOutputs() error {
	for _, file := range slices.Sorted(maps.Keys(b.farOutputs)) {
		outputs := slices.Sorted(maps.Keys(b.farOutputs[file]))
		moves := map[string]string{}
		for i, output := range outputs {
			moves[output] = fmt.Sprintf("output-%d-%s", i+1, filepath.Base(output))
		}
		if !b.rewrite(file, moves) {
			return notPortable(file, outputs[0])
		}
	}
	return nil
}

// rewrite replaces values of attributes in a file's copy, and reports whether it has found any.
func (b *bundler) rewrite(file string, replacements map[string]string) bool {
	var pairs []string
	for old, replacement := range replacements {
		for _, quote := range []string{`"`, `'`} {
			pairs = append(pairs, quote+old+quote, quote+html.EscapeString(replacement)+quote)
		}
	}
	before := string(b.files[file])
	after := strings.NewReplacer(pairs...).Replace(before)
	b.files[file] = []byte(after)
	return after != before
}
