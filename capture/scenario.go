package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracekit/tracekit/capture/internal/sensorfile"
	"github.com/tracekit/tracekit/capture/internal/standard"
	"github.com/tracekit/tracekit/capture/internal/sumo"
	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/schema"
)

// The search for a scenario goes this many folders deep, and looks at this many files.
const (
	searchDepth = 4
	searchFiles = 100_000
)

// ScenarioOf returns the scenario that a dataset was captured from, with a recipe that gives the dataset again.
//
// A manifest has only the names and hashes of the scenario's files, so each place says where to look: a .sumocfg
// file, a recipe, or a folder to search. The standard datasets' scenarios need no place. SUMO is not run.
func ScenarioOf(ctx context.Context, m *schema.Manifest, places ...string) (*datasets.Scenario, error) {
	if err := checkRepeatable(m); err != nil {
		return nil, err
	}
	builtIn, err := standard.Unpack()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(builtIn)

	wanted := m.Provenance.Files[0]
	var firstErr error
	for _, place := range append(slices.Clone(places), builtIn) {
		configs, err := findConfigs(ctx, place, wanted)
		if err != nil {
			return nil, err
		}
		// Copies of one configuration may lie beside different routes.
		var found *sumo.Bundle
		var source string
		for _, config := range configs {
			b, err := bundle(m, config)
			switch {
			case err != nil:
				firstErr = cmp.Or(firstErr, err)
			case found == nil:
				found, source = b, config
			case !maps.Equal(found.Hashes, b.Hashes):
				return nil, fmt.Errorf("both %s and %s may be its scenario, and they read different files: "+
					"name the right one after the dataset", source, config)
			}
		}
		if place == builtIn {
			source = ""
		}
		if found != nil {
			return withRecipe(m, found, source)
		}
	}
	if firstErr != nil {
		return nil, firstErr
	}
	return nil, fmt.Errorf("its scenario, %s as it was at the capture, is not in %s: name that file after the dataset",
		wanted.Name, strings.Join(places, " or "))
}

// checkRepeatable fails for a dataset that no recipe can give.
func checkRepeatable(m *schema.Manifest) error {
	p := m.Provenance
	switch {
	case p.Source != "sumo":
		return errors.New("it was not captured from a SUMO scenario: pack it without one")
	case len(p.Files) == 0 || slices.ContainsFunc(p.Files, func(f schema.File) bool { return f.SHA256 == "" }):
		return errors.New("its capture could not read the scenario's files: capture it again, without --attach")
	case p.SUMOSeed == "random":
		return errors.New("SUMO chose a random seed, so its traffic does not repeat: turn that off and capture again")
	case hasInterpolated(m):
		return errors.New("it has interpolated sensors, for which the scenario gives other rows: " +
			"capture the scenario itself with those sensors")
	case m.Cut:
		return errors.New("it is a slice, and a capture that begins there has other first reports: " +
			"pack the whole dataset, or capture with --begin")
	}
	return nil
}

// findConfigs returns the files at a place that may be the wanted configuration.
func findConfigs(ctx context.Context, place string, wanted schema.File) (found []string, err error) {
	info, err := os.Stat(place)
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot find the scenario (%w): check the path", err)
	case !info.IsDir() && isRecipe(place):
		recipe, err := sensorfile.ReadRecipe(place)
		if err != nil {
			return nil, err
		}
		return []string{recipe.Scenario}, nil
	case !info.IsDir():
		return []string{place}, nil
	}
	seen := 0
	// A folder that cannot be read is passed over.
	err = fs.WalkDir(os.DirFS(place), ".", func(name string, entry fs.DirEntry, _ error) error {
		seen++
		path := filepath.Join(place, name)
		switch {
		case entry == nil || seen > searchFiles:
			return fs.SkipAll
		case entry.IsDir() && name != "." && (entry.Name()[0] == '.' || strings.Count(name, "/") >= searchDepth):
			return fs.SkipDir
		case entry.Name() == wanted.Name && hashFile(path) == wanted.SHA256:
			found = append(found, path)
		}
		return ctx.Err()
	})
	return found, err
}

// bundle fails unless a scenario's files are those that the dataset was captured from.
func bundle(m *schema.Manifest, config string) (*sumo.Bundle, error) {
	b, err := sumo.Scenario{Config: config, Args: m.Provenance.SUMOArgs}.Bundle("scenario")
	if err != nil {
		return nil, err
	}
	for _, file := range m.Provenance.Files {
		if !b.Hashes[file.SHA256] {
			return nil, fmt.Errorf("%s lacks %s as it was at the capture: name the scenario with it, or capture again",
				config, file.Name)
		}
	}
	return b, nil
}

func withRecipe(m *schema.Manifest, b *sumo.Bundle, source string) (*datasets.Scenario, error) {
	recipe, err := sensorfile.PrintRecipe(m, b.Scenario)
	if err != nil {
		return nil, err
	}
	scenario := &datasets.Scenario{Files: []datasets.File{{Path: "recipe.yaml", Data: recipe}}, Source: source}
	for _, path := range slices.Sorted(maps.Keys(b.Files)) {
		scenario.Files = append(scenario.Files, datasets.File{Path: path, Data: b.Files[path]})
	}
	return scenario, nil
}
