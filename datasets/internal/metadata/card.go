// Package metadata describes a dataset, from its manifest alone, in the forms that people and repositories read.
package metadata

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/describe"
	"github.com/tracekit/tracekit/schema"
)

// Card returns the dataset's README.md.
func Card(m *schema.Manifest) ([]byte, error) {
	header, err := huggingFaceHeader(m)
	if err != nil {
		return nil, err
	}
	c := &card{m: m}
	c.line("---\n%s---\n", header)
	c.introduction()
	c.tables()
	c.origin()
	c.citation()
	c.license()
	return c.Bytes(), nil
}

type card struct {
	bytes.Buffer
	m *schema.Manifest
}

func (c *card) line(format string, args ...any) { fmt.Fprintf(c, format+"\n", args...) }

func title(m *schema.Manifest) string {
	return words.Printable(cmp.Or(strings.TrimSpace(m.About.Title), "Traffic sensor dataset"))
}

// summary says in one sentence what the dataset holds.
func summary(m *schema.Manifest) string {
	messages := words.Count(m.Messages(), "message")
	if m.IsReal() {
		return fmt.Sprintf("Real data from %s: %s.", describe.When(m), messages)
	}
	what := "Sensor readings"
	if m.Provenance.IsCapture() {
		what = "Simulated road sensors"
	}
	return fmt.Sprintf("%s from %s on %s (UTC), in frames of %s: %s.",
		what, describe.Span(m), m.Date.Format(time.DateOnly), m.Period(), messages)
}

func (c *card) introduction() {
	m := c.m
	c.line("# %s\n", markdownText(title(m)))
	if m.About.Author != "" {
		c.line("By %s.\n", markdownText(strings.TrimSuffix(m.About.Author, ".")))
	}
	c.line("%s\n", summary(m))
	if !m.Complete {
		c.line("The capture ended early. What is here is whole up to the time above.\n")
	}
	if origin := m.Grid.Origin; origin != nil {
		c.line("The road network has no projection. It was laid at latitude %g, longitude %g, "+
			"so positions are not real places.\n", origin.Lat, origin.Lon)
	}
}

func (c *card) tables() {
	m := c.m
	c.line("## Tables\n\n| Folder | Rows | From | Noise |\n|---|--:|---|---|")
	for _, t := range describe.Tables(m) {
		c.line("| `%s` | %s | %s | %s |", t.Name, words.Number(t.Rows), markdownText(t.Sensors), t.Noise)
	}
	for _, d := range m.SensorDescriptors() {
		var ids []string
		for _, sensor := range d.Sensors {
			ids = append(ids, sensor.ID)
		}
		if len(ids) > 0 {
			c.line("\nThe %s: %s.", markdownText(d.Name), markdownText(words.Some(ids, 20)))
		}
	}
	for _, sentence := range describe.Columns(m) {
		c.line("\n%s", markdownText(sentence))
	}
	c.line("\nEach folder is plain Parquet. From this folder:\n")
	c.line(`    duckdb -c "FROM '%s/*.parquet' LIMIT 5"`, mainTable(m))
	c.line(`    python -c "import datasets, os; print(datasets.load_dataset(os.getcwd(), '%s'))"`, mainTable(m))
	c.line("    tracekit replay . --rate 10x --to localhost:9092\n")
}

func (c *card) origin() {
	m := c.m
	c.line("## How it was made\n")
	p := m.Provenance
	if m.IsReal() {
		c.line("- tracekit %s", markdownText(m.TracekitVersion))
	} else {
		c.line("- tracekit %s, noise seed %d", markdownText(m.TracekitVersion), m.Seed)
	}
	switch p.Source {
	case "fcd":
		c.line("- recorded trajectories (SUMO's FCD output)")
	case "sumo":
		c.line("- SUMO %s, seed %s, steps of %s",
			markdownText(p.SUMOVersion), markdownText(p.SUMOSeed), time.Duration(p.StepMS)*time.Millisecond)
	default:
		c.line("- source: %s", markdownText(describe.Source(p)))
	}
	if p.Parent != "" {
		c.line("- derived from %s", markdownText(p.Parent))
	}
	for _, file := range p.Files {
		c.line("- %s, SHA-256 %s", markdownText(file.Name), markdownText(file.SHA256))
	}
	if len(m.Scenario) > 0 {
		c.line("\nThe scenario is included, and this makes the dataset again:\n")
		c.line("    tracekit capture recipe.yaml -o ../again\n")
		c.line("That runs SUMO, and a scenario can make SUMO write any file. Read `recipe.yaml` and `scenario/` first.")
	}
}

func (c *card) citation() {
	c.line("\n## How to cite\n")
	c.line("A digest is a hash of rows, so it names exactly this data. " +
		"`tracekit verify . --digest DIGEST` checks one.\n")
	for _, d := range digests(c.m) {
		c.line("- Digest of %s: `%s`", d.of, d.value)
	}
	c.line("\n```bibtex\n%s\n```", bibTeX(c.m))
}

func (c *card) license() {
	c.line("\n## Licence\n")
	if c.m.About.License != "" {
		c.line("Published under %s.", markdownText(c.m.About.License))
		return
	}
	origin := "scenario"
	if c.m.IsReal() {
		origin = "source"
	}
	c.line("None is stated. Ask whoever published this dataset; the %s's own licence may apply too.", origin)
}

var markdownMarks = regexp.MustCompile("[\\\\`*_\\[\\]<>|#!&~$]")

// markdownText keeps a user's text from being read as Markdown or HTML.
func markdownText(text string) string {
	return markdownMarks.ReplaceAllStringFunc(words.Printable(text), func(mark string) string {
		switch mark {
		case "<":
			return "&lt;"
		case ">":
			return "&gt;"
		}
		return `\` + mark
	})
}
