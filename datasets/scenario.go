package datasets

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/tracekit/tracekit/schema"
)

const (
	recipeName       = "recipe.yaml"
	maxScenarioFiles = 10_000
)

// Scenario is what makes a dataset again, as capture.ScenarioOf returns it.
type Scenario struct {
	// Files are recipe.yaml, and the files in the folder scenario.
	Files []File
	// Source is the configuration that was copied, or "" if it is built in. A pack does not have it.
	Source string
}

// parts returns what a manifest says of the files.
func (s *Scenario) parts() []schema.Part {
	var parts []schema.Part
	for _, file := range s.Files {
		hash := fmt.Sprintf("%x", sha256.Sum256(file.Data))
		parts = append(parts, schema.Part{Path: file.Path, Bytes: int64(len(file.Data)), SHA256: hash})
	}
	return parts
}

// unportable matches the characters that mean something else in a path on some system.
var unportable = regexp.MustCompile(`[\\:\x00-\x1f]`)

// checkScenario keeps a stranger's manifest from having files written anywhere but in the scenario's place.
func checkScenario(parts []schema.Part) error {
	if len(parts) > maxScenarioFiles {
		return fmt.Errorf("its scenario has more files than the limit of %d", maxScenarioFiles)
	}
	listed := map[string]bool{}
	for _, part := range parts {
		inPlace := part.Path == recipeName || strings.HasPrefix(part.Path, "scenario/")
		isPlain := fs.ValidPath(part.Path) && !unportable.MatchString(part.Path)
		switch {
		case !inPlace || !isPlain || path.Base(part.Path) == manifestName || listed[part.Path]:
			return fmt.Errorf("%q cannot be the path of a scenario's file", part.Path)
		case part.Bytes < 0 || part.Bytes > maxPartBytes:
			return fmt.Errorf("%q is past the limit of %d bytes a file", part.Path, maxPartBytes)
		}
		listed[part.Path] = true
	}
	return nil
}

// scenarioProblems checks the scenario's files against their hashes.
func (d *Dataset) scenarioProblems() []Problem {
	var problems []Problem
	for _, part := range d.manifest.Scenario {
		if _, err := d.loadPart(part); err != nil {
			problems = append(problems, problemOf(part, err))
		}
	}
	return problems
}
