package datasets

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"time"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/describe"
	"github.com/tracekit/tracekit/schema"
)

// card writes the dataset's README.md from its manifest alone.
func card(m *schema.Manifest) []byte {
	var b bytes.Buffer
	line := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }

	line("# %s\n", markdownText(cmp.Or(m.About.Title, "Traffic sensor dataset")))
	if m.About.Author != "" {
		line("By %s.\n", markdownText(m.About.Author))
	}
	what := "Sensor readings"
	if m.Provenance.IsCapture() {
		what = "Simulated road sensors"
	}
	if m.IsReal() {
		line("Real data from %s: %s.\n", describe.When(m), words.Count(m.Messages(), "message"))
	} else {
		line("%s from %s on %s (UTC), reporting every %s: %s.\n",
			what, describe.Span(m), m.Date.Format(time.DateOnly), m.Period(), words.Count(m.Messages(), "message"))
	}
	if !m.Complete {
		line("The capture ended early. What is here is whole up to the time above.\n")
	}
	if origin := m.Grid.Origin; origin != nil {
		line("The road network has no projection. It was laid at latitude %g, longitude %g, "+
			"so positions are not real places.\n", origin.Lat, origin.Lon)
	}
	line("Cite it by its digest:\n\n    %s\n", m.Digest)

	line("## Tables\n\n| Folder | Rows | From | Noise |\n|---|--:|---|---|")
	for _, t := range describe.Tables(m) {
		line("| `%s` | %s | %s | %s |", t.Name, words.Number(t.Rows), markdownText(t.Sensors), t.Noise)
	}
	var example string
	for _, d := range m.SensorDescriptors() {
		example = d.Name
		var ids []string
		for _, sensor := range d.Sensors {
			ids = append(ids, sensor.ID)
		}
		if len(ids) > 0 {
			line("\nThe %s: %s.", markdownText(d.Name), markdownText(words.Some(ids, 20)))
		}
	}
	for _, sentence := range describe.Columns(m) {
		line("\n%s", markdownText(sentence))
	}
	line("\nEach folder is plain Parquet. From this folder:\n")
	line(`    duckdb -c "FROM '%s/*.parquet' LIMIT 5"`, example)
	line("    tracekit replay . --rate 10x --to localhost:9092\n")

	line("## How it was made\n")
	p := m.Provenance
	if m.IsReal() {
		line("- tracekit %s", markdownText(m.TracekitVersion))
	} else {
		line("- tracekit %s, noise seed %d", markdownText(m.TracekitVersion), m.Seed)
	}
	switch p.Source {
	case "fcd":
		line("- recorded trajectories (SUMO's FCD output)")
	case "sumo":
		line("- SUMO %s, seed %s, steps of %s",
			markdownText(p.SUMOVersion), markdownText(p.SUMOSeed), time.Duration(p.StepMS)*time.Millisecond)
	default:
		line("- source: %s", markdownText(describe.Source(p)))
	}
	if p.Parent != "" {
		line("- derived from %s", markdownText(p.Parent))
	}
	for _, file := range p.Files {
		line("- %s, SHA-256 %s", markdownText(file.Name), markdownText(file.SHA256))
	}

	if m.About.License != "" {
		line("\n## Licence\n\nPublished under %s.", markdownText(m.About.License))
	} else {
		origin := "scenario"
		if m.IsReal() {
			origin = "source"
		}
		line("\n## Licence\n\nNone is stated. "+
			"Ask whoever published this dataset; the %s's own licence may apply too.", origin)
	}
	return b.Bytes()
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
