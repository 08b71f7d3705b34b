package capture

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/sensing/truth"
	"github.com/tracekit/tracekit/noise"
	"github.com/tracekit/tracekit/schema"
)

// A vehicle stands on the detector south_0 over these seconds, and so across the first closing of parts.
const stopBegins, stopEnds = 100, 400

// Another parks on north_1 at this second, for good.
const parks = 500

// fullFrame gives the fixture's road crossings, a stop and a traffic light.
func fullFrame(date time.Time, second int) *frame.Frame {
	at := func(second int) time.Time { return date.Add(time.Duration(second) * time.Second) }
	f := fixture.Frame(date, second)
	for ahead := range 2 { // Each vehicle is on its detector in two frames.
		for p := range (*schema.Batch)(fixture.Frame(date, second+ahead).Passages).Passages() {
			c := frame.Crossing{Detector: p.DetectorID, Vehicle: p.VehicleID, Class: "truck", Length: 15}
			c.Entry = float64(second+ahead) - 1.5
			if ahead == 0 {
				c.Leave, c.Left, c.Passed = float64(second)-0.75, true, true
			}
			f.Crossings = append(f.Crossings, c)
		}
	}
	if second > stopBegins && second <= stopEnds {
		c := frame.Crossing{Detector: "south_0", Vehicle: "stalled", Class: "passenger", Length: 5, Entry: stopBegins}
		stop := frame.Event{Begin: at(stopBegins), Kind: frame.Stop, Subject: "stalled", Ongoing: true}
		if second == stopEnds {
			c.Leave, c.Left = stopEnds, true
			stop.End, stop.Ongoing = at(stopEnds-1), false
		}
		f.Crossings = append(f.Crossings, c)
		if second == stopBegins+1 || second == stopEnds {
			f.Events = append(f.Events, stop)
		}
	}
	if second > parks {
		f.Crossings = append(f.Crossings, frame.Crossing{Detector: "north_1", Vehicle: "parked", Length: 5, Entry: parks})
	}
	if second%7 == 1 {
		f.Signals = []frame.SignalChange{{Time: at(second - 1), ID: "light", State: []string{"Gr", "rG"}[second%2]}}
	}
	frame.SortCrossings(f.Crossings)
	return f
}

// captureRoad records fullFrame, by default for eight minutes, as a simulation would be.
func captureRoad(t *testing.T, change func(*schema.Manifest), o Options) *datasets.Dataset {
	t.Helper()
	m := fixture.Manifest()
	m.MoreTruth = []schema.Table{schema.Crossings, schema.Events, schema.Roads, schema.SignalStates}
	m.Signals = []schema.Signal{{ID: "light", At: schema.Position(fixture.Centre)}}
	change(&m)
	lane := func(east, fromNorth float64) frame.Lane {
		shape := []geo.Point{fixture.Centre.Move(east, fromNorth), fixture.Centre.Move(east, -fromNorth)}
		return frame.Lane{Length: 1200, MaxSpeed: 20, Shape: shape}
	}
	src := &source{
		manifest: m, last: cmp.Or(o.End, 8*time.Minute), close: func(context.Context) {},
		roads: frame.Roads{"north": {lane(-3, -600), lane(-3, -600)}, "south": {lane(3, 600)}},
		frames: func(_ context.Context, span frame.Span) iter.Seq2[*frame.Frame, error] {
			return func(yield func(*frame.Frame, error) bool) {
				for second := 1; second <= int(span.End.Seconds()); second++ {
					if !yield(fullFrame(span.Date, second), nil) {
						return
					}
				}
			}
		},
	}
	o.Warn = func(string) {}
	if o.Output == "" {
		o.Output = filepath.Join(t.TempDir(), "road")
	}
	d, err := record(t.Context(), src, o)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func problemsOf(t *testing.T, d *datasets.Dataset) []datasets.Problem {
	t.Helper()
	problems, err := d.Verify(t.Context(), nil)
	if err == nil && len(problems) == 0 {
		problems, err = truth.CheckNoise(t.Context(), d, func(float64) {})
	}
	if err != nil {
		t.Fatal(err)
	}
	return problems
}

// randomSensors returns a sensors file for the road, with a random mix of every key.
func randomSensors(r *rand.Rand) string {
	oneOf := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	period := 1 + r.IntN(3)
	text := fmt.Sprintf("period: %d\nperiods:\n", period)
	for _, kind := range []string{"loops", "cameras", "probes", "plates", "radars", "signals"} {
		text += oneOf("", fmt.Sprintf("  %s: %d\n", kind, period*(1+r.IntN(15))))
	}
	text += fmt.Sprintf(`measures: {loops: [%s], probes: [%s]}
loops: [{id: a, detectors: [north_0, north_1], noise: {%s}}, {id: b, %s}]
plates: [{id: p, detectors: [north_0, north_1]}, {id: q, %[4]s}]
cameras: [{id: c, at: {lat: 53.3, lon: -6.3}}]
radars: [{id: r, at: {lat: 53.3, lon: -6.3}, fov: 360}]
signals: all
probes: {share: 50%%}
noise: {probes: {drift: %s}}
faults:
`, oneOf("", "speed", "class, occupancy", "occupancy, speed, class"), oneOf("", "heading"), oneOf("", "spurious: 10%"),
		oneOf("detectors: south_0", "edge: south, pos: 310"), oneOf("0", "20s"))
	for range r.IntN(6) {
		when := fmt.Sprintf("begin: %d, duration: %d", r.IntN(400), 1+r.IntN(200))
		text += fmt.Sprintf("  - {kind: %s, %s, %s}\n", oneOf("dead", "stuck", "noisy", "noisy, size: 0.07"),
			oneOf("sensor: a", "sensor: p", "sensor: r", "table: cameras", "table: loops", "bbox: [-7, 53.299, -6, 53.302]"),
			oneOf(when, when, "rate: 30/h, duration: 20"))
	}
	return text
}

func TestAnyMixOfSensorsSurvivesSlicingAndSensingAgain(t *testing.T) {
	road := captureRoad(t, func(*schema.Manifest) {}, Options{})
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 16))
		text := randomSensors(r)
		sensors := writeFile(t, "sensors.yaml", text)
		whole := mustRun(t, Options{From: road.Path(), Sensors: sensors, Seed: &seed})
		begin := time.Duration(6*r.IntN(60)) * time.Second
		end := begin + time.Duration(6*(5+r.IntN(15)))*time.Second
		only := [][]string{nil, {"a", "p", "probes"}, {"signals", "radars"}}[r.IntN(3)]
		slice, err := whole.Slice(t.Context(), filepath.Join(t.TempDir(), "slice"), datasets.SliceOptions{Begin: begin, End: end, Only: only})
		if err != nil {
			t.Fatal(err)
		}
		printed, err := SensorsOf(whole.Manifest())
		if err != nil {
			t.Fatal(err)
		}
		reprinted := mustRun(t, Options{From: road.Path(), Sensors: writeFile(t, "printed.yaml", string(printed)), Seed: &seed})
		if reprinted.Manifest().Digest != whole.Manifest().Digest {
			t.Errorf("seed %d: the sensors\n%s\nare printed as\n%s", seed, text, printed)
		}
		again := mustRun(t, Options{From: whole.Path()})
		part := mustRun(t, Options{From: whole.Path(), Begin: begin, End: end})
		ofSlice := mustRun(t, Options{From: slice.Path(), Sensors: sensors})
		for name, d := range map[string]*datasets.Dataset{"whole": whole, "slice": slice, "part": part} {
			if problems := problemsOf(t, d); len(problems) > 0 {
				t.Errorf("seed %d: the %s, from %s to %s, has %v with\n%s", seed, name, begin, end, problems, text)
			}
		}
		if a, b := again.Manifest(), whole.Manifest(); a.Digest != b.Digest || a.MoreTruthDigest != b.MoreTruthDigest {
			t.Errorf("seed %d: sensing again gives other digests with\n%s", seed, text)
		}
		// A slice that has dropped an interpolated sensor still has its detector.
		if a, b := ofSlice.Manifest(), part.Manifest(); a.Digest != b.Digest || a.MoreTruthDigest != b.MoreTruthDigest {
			t.Errorf("seed %d: the slice's truth, from %s to %s, gives other digests with\n%s", seed, begin, end, text)
		}
	}
}

func measureOccupancy(m *schema.Manifest) {
	m.Sensors.Measures.Occupancy = true
	m.Sensors.Faults = []schema.Fault{{Kind: schema.Dead, Table: schema.Cameras, Sensor: "top", BeginMS: 150_000, EndMS: 160_000}}
}

func events(t *testing.T, d *datasets.Dataset) (lines []string) {
	t.Helper()
	for _, row := range rows(t, d, schema.Events, (*schema.Batch).Rows) {
		end := "on"
		if at, ended := row.Values[0].(time.Time); ended {
			end = at.Format("04:05")
		}
		lines = append(lines, fmt.Sprint(row.Time.Format("04:05"), " ", end, " ", row.Values[2]))
	}
	return lines
}

func TestAKilledCaptureKeepsWhatIsStillUnderWay(t *testing.T) {
	out, killed := filepath.Join(t.TempDir(), "out"), filepath.Join(t.TempDir(), "killed")
	whole := captureRoad(t, measureOccupancy, Options{Output: out, Progress: func(p Progress) {
		if p.Now == 310*time.Second {
			if err := os.CopyFS(killed, os.DirFS(out)); err != nil {
				t.Error(err)
			}
		}
	}})
	kept, err := datasets.Open(killed)
	if err != nil {
		t.Fatal(err)
	}
	defer kept.Close()
	for d, want := range map[*datasets.Dataset][]string{
		kept:  {"01:40 on stalled", "02:30 02:40 top"},
		whole: {"01:40 06:39 stalled", "02:30 02:40 top"},
	} {
		if got, problems := events(t, d), problemsOf(t, d); !slices.Equal(got, want) || len(problems) > 0 {
			t.Errorf("%s has the events %q and the problems %v, want %q", d.Path(), got, problems, want)
		}
	}
}

func TestVerifyFindsAFaultThatTheManifestMisstates(t *testing.T) {
	d := captureRoad(t, measureOccupancy, Options{})
	path := filepath.Join(d.Path(), "manifest.json")
	text, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, []byte(strings.Replace(string(text), `"end_ms": 160000`, `"end_ms": 170000`, 1)), 0o666)
	}
	if err == nil {
		d, err = datasets.Open(d.Path())
	}
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	found := fmt.Sprint(problemsOf(t, d))
	if !strings.Contains(found, "are not the manifest's faults") || !strings.Contains(found, "cameras/part-00000.parquet") {
		t.Errorf("verify finds %s", found)
	}
}

func TestInterpolationIsExactAtAnEvenSpeed(t *testing.T) {
	road := captureRoad(t, func(*schema.Manifest) {}, Options{})
	sensors := writeFile(t, "sensors.yaml", `periods: {loops: 2m}
measures: {loops: [occupancy, speed]}
loops: [{id: middle, edge: south, pos: 333}, {id: near the end, edge: south, pos: -8}]`)
	d := mustRun(t, Options{From: road.Path(), Sensors: sensors, NoNoise: true})
	// A vehicle of 5 m comes every four seconds, at 20 m/s.
	for _, row := range rows(t, d, schema.Loops, (*schema.Batch).Rows)[2:] {
		v := row.Values
		if got := fmt.Sprintf("%v %v %.0f", v[1], v[2], *v[3].([]*float64)[0]); got != "[30] [6.25] 72" {
			t.Errorf("%s reports %s at %s", v[0], got, row.Time)
		}
	}
}

// Format 1's readers refuse a table that they do not know, and would sense other rows under a key that they ignore.
func TestMoreTruthLeavesFormat1AsItWas(t *testing.T) {
	road := captureRoad(t, func(*schema.Manifest) {}, Options{})
	plain := captureRoad(t, func(m *schema.Manifest) { m.MoreTruth = m.MoreTruth[2:3] }, Options{})
	text, err := os.ReadFile(filepath.Join(road.Path(), "manifest.json"))
	if err != nil {
		t.Fatal(err)
	}
	var stored schema.Manifest
	if err := json.Unmarshal(text, &stored); err != nil {
		t.Fatal(err)
	}
	tables := slices.Sorted(maps.Keys(stored.Tables))
	if stored.FormatVersion != 1 || !slices.Equal(tables, schema.Tables()) || stored.Noise != noise.Default() {
		t.Errorf("it has format %d, the tables %v and the noise %+v", stored.FormatVersion, tables, stored.Noise)
	}
	if m := plain.Manifest(); stored.Digest != m.Digest || stored.TruthDigest != m.TruthDigest || stored.MoreTruthDigest == m.MoreTruthDigest {
		t.Errorf("with all of the truth it has %s and %s, and without %s and %s", stored.Digest, stored.TruthDigest, m.Digest, m.TruthDigest)
	}
	for key, text := range map[string]string{
		"periods":     "periods: {probes: 2s}",
		"measures":    "measures: {probes: heading}",
		"drift":       "noise: {probes: {drift: 1m}}",
		"own noise":   "loops: [{id: a, detectors: north_0, noise: none}]",
		"faults":      "faults: {bbox: [0, 0, 1, 1], kind: dead}",
		"a new place": "loops: [{id: a, edge: south, pos: 5}]",
	} {
		d := mustRun(t, Options{From: road.Path(), Sensors: writeFile(t, "s.yaml", text), End: time.Minute})
		if m := d.Manifest(); m.FormatVersion != 2 || !strings.HasPrefix(m.Digest, "tk2:") {
			t.Errorf("with %s it has format %d and the digest %s", key, m.FormatVersion, m.Digest)
		}
	}
}

func TestALongStayGoesOnInANewRow(t *testing.T) {
	road := captureRoad(t, measureOccupancy, Options{End: 42 * time.Minute, NoNoise: true})
	var stays []string
	for _, row := range rows(t, road, schema.Crossings, (*schema.Batch).Rows) {
		if row.Values[2] == "parked" {
			stays = append(stays, fmt.Sprint(row.Time.Format("04:05"), " ", row.Values[3], " ", row.Values[4]))
		}
	}
	if want := []string{"08:20 500 1400", "23:20 500 2300", "38:20 500 <nil>"}; !slices.Equal(stays, want) {
		t.Errorf("got %q, want %q", stays, want)
	}
	// In a longer period, a frame has two rows of the stay, which must not both count.
	sensors := writeFile(t, "s.yaml", "period: 3m\nmeasures: {loops: occupancy}\nloops: {id: a, detectors: north_1}")
	coarse := mustRun(t, Options{From: road.Path(), Sensors: sensors, NoNoise: true})
	for _, row := range rows(t, coarse, schema.Loops, (*schema.Batch).Rows)[3:] {
		if got := row.Values[2].([]float64)[0]; got < 108 || got > 111 { // The passing traffic adds a tenth.
			t.Errorf("the occupancy at %s is %g", row.Time, got)
		}
	}
	if problems := slices.Concat(problemsOf(t, road), problemsOf(t, coarse)); len(problems) > 0 {
		t.Error(problems)
	}
}
