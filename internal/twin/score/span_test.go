package score

import (
	"bytes"
	"context"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/internal/twin"
	"github.com/tracekit/tracekit/internal/twin/geofence"
	"github.com/tracekit/tracekit/noise"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// twinSink hands a replay straight to a twin.
type twinSink struct {
	twin *twin.Twin
	plan replay.Plan
}

func (s *twinSink) Open(_ context.Context, plan replay.Plan) (partitions []int, _ error) {
	s.plan = plan
	for _, topic := range plan.Topics {
		partitions = append(partitions, topic.Partitions)
	}
	return partitions, nil
}

func (s *twinSink) Send(messages []replay.Message, settle func(int, error)) {
	var byTable []replay.Message
	for _, m := range messages {
		m.Topic = int(s.plan.Topics[m.Topic].Table)
		byTable = append(byTable, m)
	}
	settle(len(messages), s.twin.Handle(byTable))
}

// trial is a dataset and its areas.
type trial struct {
	t        *testing.T
	dataset  *datasets.Dataset
	areas    *geofence.Areas
	warnings []string
}

func newTrial(t *testing.T, share float64) *trial {
	m := fixture.Manifest()
	m.Noise, m.Sensors.Probes.Share = noise.None(), share
	// Some vehicles cross the area, and the others end in it.
	path := filepath.Join(t.TempDir(), "south.geojson")
	south := `{"type":"Polygon","coordinates":[[[-6.31,53.29],[-6.29,53.29],[-6.29,53.2985],[-6.31,53.2985]]]}`
	if err := os.WriteFile(path, []byte(south), 0o666); err != nil {
		t.Fatal(err)
	}
	dataset := must(fixture.Write(filepath.Join(t.TempDir(), "road"), m, 600))
	return &trial{t: t, dataset: dataset, areas: must(geofence.Read(path))}
}

func (r *trial) newTwin(lines *bytes.Buffer) *twin.Twin {
	return twin.New(twin.Settings{
		Areas: r.areas, Timeout: twin.DefaultTimeout, OnAlert: func(twin.Alert) {},
		OnEvent: func(e twin.Event) { _ = json.NewEncoder(lines).Encode(e) },
	})
}

// events returns the lines of a twin with no margin, for a replay of some span.
func (r *trial) events(begin, end time.Duration) string {
	var lines bytes.Buffer
	w := r.newTwin(&lines)
	options := replay.Options{Rate: must(replay.ParseRate("max")), Begin: begin, End: end}
	must(replay.Run(r.t.Context(), r.dataset, &twinSink{twin: w}, options))
	w.Finish()
	return lines.String()
}

func (r *trial) score(lines string, begin, end time.Duration) *Score {
	r.warnings = nil
	return must(Compare(r.t.Context(), r.dataset, must(ReadLines(strings.NewReader(lines))), Settings{
		Areas: r.areas, Timeout: twin.DefaultTimeout, Tolerance: DefaultTolerance, Begin: begin, End: end,
		Progress: func(float64) {}, Warn: func(text string) { r.warnings = append(r.warnings, text) },
	}))
}

func TestASpanScoresPerfectlyOverThatSpan(t *testing.T) {
	t.Run("dense", func(t *testing.T) { scoreSpans(t, newTrial(t, 0.8)) })
	t.Run("sparse", func(t *testing.T) { scoreSpans(t, newTrial(t, 0.15)) })
}

func scoreSpans(t *testing.T, r *trial) {
	const spans = 12
	random := rand.New(rand.NewPCG(1, 2))
	whole, scored := r.events(0, 0), 0
	for i := range spans {
		begin := time.Duration(random.IntN(550_000)) * time.Millisecond
		end := begin + time.Duration(2000+random.IntN(100_000))*time.Millisecond
		switch i % 6 {
		case 0:
			begin = 0
		case 1:
			end = 0
		}
		own := r.events(begin, end)
		for name, lines := range map[string]string{"its own replay": own, "the whole replay": whole} {
			s := r.score(lines, begin, end)
			if s.Precision != 1 || s.Recall != 1 || s.Timing.MaxAbs != 0 || len(r.warnings) > 0 {
				t.Errorf("%s to %s, of %s: %+v %q", begin, end, name, s, r.warnings)
			}
			if lines == own && s.Reported != strings.Count(own, "\n") {
				t.Errorf("%s to %s: %d of the events count:\n%s", begin, end, s.Reported, own)
			}
			scored += s.Matched
		}
	}
	if scored < 5*spans {
		t.Errorf("only %d events were scored", scored)
	}
}

// The demo's partitions have few vehicles and long gaps, in which a twin doubts its clock.
func TestDoubtingTheClockLosesNoEventOfTheDemo(t *testing.T) {
	r := &trial{
		t: t, dataset: must(datasets.Open(filepath.Join("..", "..", "demo", "dataset"))),
		areas: must(geofence.Read(filepath.Join("..", "..", "demo", "scenario", "areas.geojson"))),
	}
	date, random := r.dataset.Manifest().Date, rand.New(rand.NewPCG(3, 4))
	for range 12 {
		begin := time.Duration(random.IntN(500)) * time.Second
		end := begin + time.Duration(1+random.IntN(400))*time.Second
		var lines bytes.Buffer
		trusting := r.newTwin(&lines)
		for batch, err := range r.dataset.Batches(t.Context(), schema.Probes, date.Add(begin), date.Add(end)) {
			for fix := range must(batch, err).Fixes() {
				trusting.HandleFix(fix.Source, fix)
			}
		}
		got, want := slices.Sorted(strings.Lines(r.events(begin, end))), slices.Sorted(strings.Lines(lines.String()))
		if !slices.Equal(got, want) {
			t.Errorf("%s to %s gave %d events, want %d", begin, end, len(got), len(want))
		}
	}
}

func TestMistakesWithinASpanCount(t *testing.T) {
	const begin, end = 4 * time.Minute, 8 * time.Minute
	r := newTrial(t, 0.5)
	lines := strings.SplitAfter(r.events(begin, end), "\n")
	right := len(lines) - 1
	lines[right/2] = `{"time":"2020-01-01T00:06:00Z","type":"enter","vehicle_id":"nobody","area":"a"}` + "\n"
	s := r.score(strings.Join(lines, ""), begin, end)
	if s.True != right || s.Reported != right || s.Matched != right-1 {
		t.Errorf("one of %d events is wrong: %+v", right, s)
	}
}

func TestAPartScoredAsTheWholeGetsAHint(t *testing.T) {
	r := newTrial(t, 0.5)
	for _, span := range [][2]time.Duration{{0, 5 * time.Minute}, {5 * time.Minute, 0}} {
		s := r.score(r.events(span[0], span[1]), 0, 0)
		if s.Recall > 0.9 || len(r.warnings) != 1 || !strings.Contains(r.warnings[0], "--begin and --end") {
			t.Errorf("%v: %+v %q", span, s, r.warnings)
		}
	}
	if s := r.score(r.events(0, 0), 0, 0); s.Recall != 1 || len(r.warnings) > 0 {
		t.Errorf("the whole: %+v %q", s, r.warnings)
	}
}
