package report

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/noise"
	"github.com/tracekit/tracekit/schema"
)

func draw(t *testing.T, m schema.Manifest, seconds int) (page, card string) {
	t.Helper()
	d, err := fixture.Write(t.TempDir(), m, seconds)
	if err != nil {
		t.Fatal(err)
	}
	var buf bytes.Buffer
	if err := Write(t.Context(), &buf, d, func(float64) {}); err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(filepath.Join(d.Path(), "README.md"))
	if err != nil {
		t.Fatal(err)
	}
	return plain(buf.String()), string(text)
}

// plain drops what only serves the layout.
func plain(page string) string {
	return regexp.MustCompile(` data-name="[^"]*"`).ReplaceAllString(strings.ReplaceAll(page, "\u00a0", " "), "")
}

func wantAll(t *testing.T, page string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(page) {
			t.Errorf("nothing matches %s", pattern)
		}
	}
}

func TestMarkupStaysText(t *testing.T) {
	const markup = `</title><img src=x onerror=alert(1)> [link](http://x)`
	m := fixture.Manifest()
	m.Sensors.Cameras[0].ID = markup
	m.Sensors.Loops[0].ID = markup
	m.About = schema.About{Title: markup, Author: markup, License: markup}
	m.Provenance.Files = []schema.File{{Name: markup}}
	page, card := draw(t, m, 60)
	card = regexp.MustCompile("(?s)\n```bibtex\n.*?\n```\n").ReplaceAllString(card, "") // That is shown as it is.
	for name, text := range map[string]string{"page": page, "card": card} {
		if strings.Contains(text, "<img") || strings.Count(text, "&lt;img") < 6 {
			t.Errorf("the %s shows the markup as text %d times", name, strings.Count(text, "&lt;img"))
		}
	}
	if strings.Contains(card, "[link]") || regexp.MustCompile(`(href|src)="[^d#]|<script|@import`).MatchString(page) {
		t.Error("something would be loaded or linked")
	}
}

func TestNoiseIsMeasured(t *testing.T) {
	page, _ := draw(t, fixture.Manifest(), 900)
	wantAll(t, page,
		`Camera sightings missed</td><td>7%</td><td>(6\.[3-9]|7(\.[0-7])?)\d*%`,
		`GPS position error</td><td>mean 6.67 m, at most 10 m</td><td>mean 6.[67]\d* m, at most 10(\.1)? m`,
		`Camera speed error</td><td>mean 1%, at most 2%</td><td>mean (0\.9[89]\d?|1|1\.0[12])%, at most 2%`,
	)
}

func TestSparseDatasetsDrawWithoutGarbage(t *testing.T) {
	bare := fixture.Manifest()
	bare.Sensors = schema.Sensors{PeriodMS: 1000, Probes: schema.Fleet{Sources: 1}}
	bare.Noise = noise.None()
	bare.Bounds = nil
	for _, m := range []schema.Manifest{bare, fixture.Manifest()} {
		page, _ := draw(t, m, 1)
		text := regexp.MustCompile(`base64,[^"]*`).ReplaceAllString(page, "")
		if garbage := regexp.MustCompile(`NaN|Inf\b|ZgotmplZ`).FindString(text); garbage != "" {
			t.Errorf("the page holds %s", garbage)
		}
	}
}

func TestSlowFailingAndOddSensorsDoNotSkewThePage(t *testing.T) {
	m := fixture.Manifest()
	m.Sensors.Periods = map[schema.Table]int64{schema.Loops: 60_000}
	m.Sensors.Cameras[0].Noise.Miss = new(0.9)
	m.Sensors.Faults = []schema.Fault{{Kind: schema.Dead, Table: schema.Cameras, Sensor: "bottom", EndMS: 400_000}}
	page, _ := draw(t, m, 900)
	if !regexp.MustCompile(`Camera sightings missed</td><td>7%</td><td>[67](\.\d+)?%`).MatchString(page) {
		t.Error("the cameras' misses are not those of their kind's figures")
	}
	if width := binWidth(&m, 900); width != time.Minute {
		t.Errorf("a chart of loops that report each minute has bins of %s", width)
	}
}

func TestKeysCarryTheMapsLabelsAmongManySensors(t *testing.T) {
	m := fixture.Manifest()
	for i := range 30 { // Only the last few stand by the road.
		at := schema.Position(fixture.Centre.Move(float64(20*(29-i)), 100))
		m.Sensors.Cameras = append(m.Sensors.Cameras, schema.Camera{ID: fmt.Sprint("extra", i), At: at, FOV: 360, RangeM: 90})
	}
	page, _ := draw(t, m, 60)
	mapPart, charts, _ := strings.Cut(page, "What the sensors reported")
	keys := regexp.MustCompile(`</svg>(<b>(\w+)</b> [^<]*</span>)`).FindAllStringSubmatch(charts, -1)
	if len(keys) != 2+8+1 {
		t.Errorf("the charts have %d keys with labels", len(keys))
	}
	for _, key := range keys {
		wantAll(t, mapPart, regexp.QuoteMeta(key[1]), `dy="4">`+key[2]+`</text></svg>`)
	}
	wantAll(t, page, `<b>C33</b> extra29`, `25 more have no label`, `the busiest 8 of 33`)
}

func TestASignalsGreenTimeIsSharedOutOverTheBins(t *testing.T) {
	m := fixture.Manifest()
	m.Sensors.Signals = []schema.Signal{{ID: "light"}}
	ms := &measurements{span: time.Minute, binWidth: 20 * time.Second, readings: readingsOf(&m), lights: map[string]light{}}
	ms.switchLight("light", "Ggrr", 0)
	ms.switchLight("light", "yyrr", 30*time.Second)
	ms.switchLight("light", "GGGr", 40*time.Second)
	ms.switchLight("light", "", time.Minute)
	s := ms.firstReading(schema.Signals).bySensor["light"]
	for bin, want := range []float64{50, 25, 75} {
		if got := s.sums[bin] / s.counts[bin]; got != want {
			t.Errorf("bin %d is %g%% green, want %g%%", bin, got, want)
		}
	}
}
