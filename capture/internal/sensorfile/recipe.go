package sensorfile

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/tracekit/tracekit/capture/internal/standard"
	"github.com/tracekit/tracekit/capture/internal/sumo"
	"github.com/tracekit/tracekit/internal/base/bounded"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/base/textfile"
	"github.com/tracekit/tracekit/schema"
)

// Recipe is all of a capture in one file. docs/recipes.md describes it.
type Recipe struct {
	// Scenario and the inputs in SUMOArgs are relative to the working folder. In the file they are relative to that.
	Scenario string
	// The sensors are in a file or in the recipe, or else the layout is automatic.
	sensorsPath string
	sensors     *Text
	Origin      schema.Position
	Begin, End  time.Duration
	Date        time.Time
	Seed        *uint64
	SUMOArgs    []string
	About       schema.About
	// Digest is the expected one, and SUMOVersion the version that gives it. Both may be empty.
	Digest, SUMOVersion string
	Vary                []Axis
}

var digestForm = regexp.MustCompile(`^(tk\d+:)?[0-9a-f]{64}$`)

// ReadRecipe reads the recipe at path.
func ReadRecipe(path string) (*Recipe, error) {
	data, err := bounded.ReadFile(path, "recipe", maxFileBytes)
	if err != nil {
		return nil, err
	}
	return parseRecipe(path, data)
}

// Sensors reads the file that replaces the recipe's sensors, if there is one, and otherwise those.
// It returns nil where the layout is automatic.
func (r *Recipe) Sensors(replacement string) (*Text, error) {
	if path := cmp.Or(replacement, r.sensorsPath); path != "" {
		return ReadText(path)
	}
	return r.sensors, nil
}

func parseRecipe(path string, data []byte) (*Recipe, error) {
	root, err := textfile.YAML(data)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", path, err)
	case root == nil:
		return nil, fmt.Errorf("%s is empty: a recipe names at least a scenario", path)
	}
	for _, key := range []string{"period", "loops", "cameras", "probes", "noise"} {
		switch {
		case !hasKey(root, key):
		case hasKey(root, "scenario"):
			return nil, fmt.Errorf("%s: %s is a key of a sensors file: indent it under the key sensors", path, key)
		default:
			return nil, fmt.Errorf("%s names no scenario, so it is no recipe: "+
				"for a sensors file, write capture SCENARIO.sumocfg --sensors %[1]s", path)
		}
	}
	r := new(Recipe)
	p := &parser{problems: problems{file: path}}
	besideRecipe := func(_, input string) string {
		if strings.HasPrefix(input, "${") || strings.HasPrefix(input, "~/") {
			return input // SUMO expands these.
		}
		return beside(path, input)
	}
	has := p.mapping(root, "a recipe", fields{
		"scenario": func(n *yaml.Node) { r.Scenario = beside(path, p.text(n, "scenario").value) },
		"sensors": func(n *yaml.Node) {
			if n = p.follow(n); n.Kind == yaml.ScalarNode {
				r.sensorsPath = beside(path, p.text(n, "sensors").value)
			} else {
				r.sensors = &Text{path, n}
			}
		},
		"begin":        func(n *yaml.Node) { r.Begin = p.duration(n, "begin", 0, simtime.Max).value },
		"end":          func(n *yaml.Node) { r.End = p.duration(n, "end", time.Millisecond, simtime.Max).value },
		"date":         func(n *yaml.Node) { r.Date = p.date(n) },
		"origin":       func(n *yaml.Node) { r.Origin = p.origin(n) },
		"seed":         func(n *yaml.Node) { r.Seed = new(p.seed(n)) },
		"sumo_args":    func(n *yaml.Node) { r.SUMOArgs = sumo.MapInputs(p.arguments(n), besideRecipe) },
		"about":        func(n *yaml.Node) { p.about(n, &r.About) },
		"digest":       func(n *yaml.Node) { r.Digest = strings.ToLower(p.text(n, "digest").value) },
		"sumo_version": func(n *yaml.Node) { r.SUMOVersion = strings.TrimPrefix(p.text(n, "sumo_version").value, "v") },
		"vary":         func(n *yaml.Node) { r.Vary = p.vary(n) },
	})
	switch {
	case p.problems.count() > 0:
	case has["scenario"] == 0:
		p.problems.add(0, "it names no scenario: add scenario: and the path of a .sumocfg file")
	case strings.HasPrefix(filepath.Base(r.Scenario), standard.Prefix):
		p.problems.add(has["scenario"], "a standard dataset is no scenario: "+
			"to get its recipe and scenario, capture it, pack it --with-scenario, and unzip that")
	case r.End != 0 && r.End <= r.Begin:
		p.problems.add(has["end"], "end must come after begin: both are simulation times")
	case r.Digest != "" && !digestForm.MatchString(r.Digest):
		p.problems.add(has["digest"], "that is no digest: copy all of it from tracekit info")
	case r.Digest != "" && len(r.Vary) > 0:
		p.problems.add(has["digest"], "with vary there are many datasets, each with its own digest: leave digest out")
	}
	return r, p.problems.err()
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

func (p *parser) origin(n *yaml.Node) schema.Position {
	degrees := p.degrees(n, "origin")
	if len(degrees) != 2 || !(geo.Point{Lat: degrees[0], Lon: degrees[1]}).Valid() {
		p.problems.add(n.Line, "origin is no place on Earth: write [LAT, LON] in degrees")
		return schema.Position{}
	}
	return schema.Position{Lat: degrees[0], Lon: degrees[1]}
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
