package sensorfile

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/tracekit/tracekit/internal/base/bounded"
	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/base/textfile"
	"github.com/tracekit/tracekit/schema"
)

// Recipe is all of a capture in one file. docs/recipes.md describes it.
type Recipe struct {
	// Scenario is relative to the working folder, though in the file it is relative to that.
	Scenario string
	// Sensors is nil where the layout is automatic.
	Sensors    *Text
	Begin, End time.Duration
	Date       time.Time
	Seed       *uint64
	SUMOArgs   []string
	About      schema.About
	// Digest is the expected one, and SUMOVersion the version that gives it. Both may be empty.
	Digest, SUMOVersion string
	Vary                []Axis
}

var digestForm = regexp.MustCompile(`^(tk\d+:)?[0-9a-f]{64}$`)

// ReadRecipe reads the recipe at path, and the sensors file that it names.
func ReadRecipe(path string) (*Recipe, error) {
	data, err := bounded.ReadFile(path, "recipe", maxFileBytes)
	if err != nil {
		return nil, err
	}
	r, sensorsPath, err := parseRecipe(path, data)
	if err == nil && sensorsPath != "" {
		r.Sensors, err = ReadText(sensorsPath)
	}
	return r, err
}

// parseRecipe also returns the path of the sensors file, if the recipe names one.
func parseRecipe(path string, data []byte) (_ *Recipe, sensorsPath string, _ error) {
	root, err := textfile.YAML(data)
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", path, err)
	}
	if root == nil || !hasKey(root, "scenario") && (hasKey(root, "loops") || hasKey(root, "probes")) {
		return nil, "", fmt.Errorf("%s names no scenario, so it is no recipe: "+
			"for a sensors file, write capture SCENARIO.sumocfg --sensors %[1]s", path)
	}
	r := new(Recipe)
	p := &parser{problems: problems{file: path}}
	has := p.mapping(root, "a recipe", fields{
		"scenario": func(n *yaml.Node) { r.Scenario = beside(path, p.text(n, "scenario").value) },
		"sensors": func(n *yaml.Node) {
			if n = p.follow(n); n.Kind == yaml.ScalarNode {
				sensorsPath = beside(path, p.text(n, "sensors").value)
			} else {
				r.Sensors = &Text{path, n}
			}
		},
		"begin":        func(n *yaml.Node) { r.Begin = p.duration(n, "begin", 0, simtime.Max).value },
		"end":          func(n *yaml.Node) { r.End = p.duration(n, "end", time.Millisecond, simtime.Max).value },
		"date":         func(n *yaml.Node) { r.Date = p.date(n) },
		"seed":         func(n *yaml.Node) { r.Seed = new(p.seed(n)) },
		"sumo_args":    func(n *yaml.Node) { r.SUMOArgs = p.arguments(n) },
		"about":        func(n *yaml.Node) { p.about(n, &r.About) },
		"digest":       func(n *yaml.Node) { r.Digest = strings.ToLower(p.text(n, "digest").value) },
		"sumo_version": func(n *yaml.Node) { r.SUMOVersion = p.text(n, "sumo_version").value },
		"vary":         func(n *yaml.Node) { r.Vary = p.vary(n) },
	})
	switch {
	case p.problems.count() > 0:
	case has["scenario"] == 0:
		p.problems.add(0, "it names no scenario: add scenario: and the path of a .sumocfg file")
	case r.End != 0 && r.End <= r.Begin:
		p.problems.add(has["end"], "end must come after begin: both are simulation times")
	case r.Digest != "" && !digestForm.MatchString(r.Digest):
		p.problems.add(has["digest"], "that is no digest: copy all of it from tracekit info")
	case r.Digest != "" && len(r.Vary) > 0:
		p.problems.add(has["digest"], "with vary there are many datasets, each with its own digest: leave digest out")
	}
	return r, sensorsPath, p.problems.err()
}

func hasKey(n *yaml.Node, key string) bool { return indexOf(n, key) >= 0 }

// indexOf returns where a mapping has a key's value, or -1.
func indexOf(n *yaml.Node, key string) int {
	for i := 0; n.Kind == yaml.MappingNode && i+1 < len(n.Content); i += 2 {
		if n.Content[i].Value == key {
			return i + 1
		}
	}
	return -1
}

func beside(recipe, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(recipe), path)
}

func (p *parser) date(n *yaml.Node) time.Time {
	text := p.text(n, "date")
	date, err := time.Parse(time.DateOnly, text.value)
	if err != nil && text.value != "" {
		p.problems.add(text.line, "date is %q: write the year, month and day, as in 2022-04-05", text.value)
	}
	return date
}

func (p *parser) seed(n *yaml.Node) uint64 {
	text := p.text(n, "seed")
	seed, err := strconv.ParseUint(text.value, 10, 64)
	if err != nil && text.value != "" {
		p.problems.add(text.line, "seed is %q: write a whole number from 0", text.value)
	}
	return seed
}

// arguments reads a list of them, or one text in which spaces part them.
func (p *parser) arguments(n *yaml.Node) []string {
	if len(p.list(n)) == 0 {
		return nil
	}
	arguments := values(p.texts(n, "sumo_args"))
	if p.follow(n).Kind == yaml.ScalarNode {
		return strings.Fields(arguments[0])
	}
	return arguments
}

func (p *parser) about(n *yaml.Node, about *schema.About) {
	into := func(target *string, what string) func(*yaml.Node) {
		return func(n *yaml.Node) { *target = p.text(n, what).value }
	}
	p.mapping(n, "about", fields{
		"title": into(&about.Title, "title"), "author": into(&about.Author, "author"),
		"license": into(&about.License, "license"),
	})
}
