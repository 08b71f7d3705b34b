package sensorfile

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/tracekit/tracekit/capture/internal/sumo"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/sensing"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/schema"
)

var origin = geo.Point{Lat: 53.3, Lon: -6.3}

// site has a road from the origin 400 m north, and one 1 km east of that.
func site() Site {
	lane := func(id string, east float64) []sumo.Lane {
		shape := []geo.Point{origin.Move(east, 0), origin.Move(east, 400)}
		return []sumo.Lane{{ID: id + "_0", ForCars: true, Lane: frame.Lane{Length: 400, MaxSpeed: 30, Shape: shape}}}
	}
	return Site{
		Name: "the scenario", Step: 400 * time.Millisecond, StepName: "the step", NoNewLoops: "none can be added",
		Edges:     map[string][]sumo.Lane{"007": lane("007", 0), "1.10": lane("1.10", 1000)},
		Detectors: []schema.Detector{{ID: "1e3", EdgeID: "007"}, {ID: "no", EdgeID: "1.10"}},
		Signals:   []schema.Signal{{ID: "J1"}},
		Locate:    func(p geo.XY) (geo.Point, error) { return geo.Place(origin, p), nil },
	}
}

func resolve(text string) (schema.Sensors, schema.Noise, error) {
	f, err := parse("sensors.yaml", []byte(text))
	if err != nil {
		return schema.Sensors{}, schema.Noise{}, err
	}
	sensors, err := f.Resolve(site())
	return sensors, f.Noise, err
}

const clean = `loops:
  - id: 0x10
    detectors: [1e3, no]
cameras:
  - id: 010
    at: {lat: 53.3, lon: -6.3}
    bearing: 270
    edges: [007, 1.10]
noise:
  cameras: {miss: 0.29}
`

func TestFilesAsPeopleTypeThem(t *testing.T) {
	want := schema.Sensors{
		PeriodMS: 1200,
		Loops:    []schema.LoopSet{{ID: "0x10", Detectors: []string{"1e3", "no"}}},
		Cameras: []schema.Camera{{
			ID: "010", At: schema.Position(origin), Bearing: 270, FOV: 180, RangeM: 200, Edges: []string{"007", "1.10"},
		}},
		Tolls:  []schema.Camera{},
		Probes: schema.Fleet{Share: 0.2, Sources: 10},
	}
	wantNoise := sensing.DefaultNoise()
	wantNoise.Cameras.Miss = 0.29
	utf16LE := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(clean)) {
		utf16LE = append(utf16LE, byte(unit), byte(unit>>8))
	}
	for name, text := range map[string]string{
		"clean":            clean,
		"byte-order mark":  "\ufeff" + clean,
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":           string(utf16LE),
		"document markers": "---\n" + clean + "---\n",
		"empty sections":   clean + "tolls:\nprobes:\n",
		"units": strings.NewReplacer("0.29", "29%", "270", "-90°", "-6.3", `"−6.3"`).Replace(clean) +
			"period: 1200ms\n",
		"x and y":   strings.Replace(clean, "lat: 53.3, lon: -6.3", "x: 0, y: 0", 1),
		"merge key": strings.Replace(clean, "bearing: 270", "<<: {bearing: 270, id: other}", 1),
		"JSON with tabs": "{\n\t\"loops\": [{\"id\":\"0x10\",\"detectors\":[1e3,\"no\"]}],\n" +
			"\t\"noise\": {\"cameras\":{\"miss\":0.29}},\n" +
			"\t\"cameras\": [{\"id\":\"010\",\"at\":{\"lat\":53.3,\"lon\":-6.3}," +
			"\"bearing\":270,\"edges\":[\"007\",1.10]}]\n}",
	} {
		if got, figures, err := resolve(text); err != nil || !reflect.DeepEqual(got, want) || figures != wantNoise {
			t.Errorf("%s: got %+v, %+v, %v", name, got, figures, err)
		}
	}
}

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	for _, c := range []struct{ old, replacement, want string }{
		{"bearing", "baering", `line 7: unknown key "baering" in a camera: did you mean "bearing"?`},
		{"cameras:\n", "camera:\n", `line 4: unknown key "camera" in the file: did you mean "cameras"?`},
		{"lat:", "latitude:", `line 6: unknown key "latitude" in at: did you mean "lat"?`},
		{"lat: 53.3", "lat:53.3", "put a space after the colon"},
		{"lat: 53.3", "lat: 53,3", "write decimals with a point"},
		{"bearing: 270", "bearing: 27,5", "line 7: bearing is 27,5: write decimals with a point"},
		{"bearing: 270", "bearing: .nan", "line 7: bearing must be a number"},
		{"bearing: 270", "range: 5000", "line 7: range is 5000: it must be from 1 to 2000"},
		{"id: 010", "id: null", "line 5: id is empty"},
		{"bearing: 270", "id: again", "line 7: id was already given on line 5"},
		{"0.29", "29", "line 10: miss is 29: write a share from 0 to 1"},
		{"1e3, no", "1e4, no",
			`line 3: loop "0x10" names detector "1e4", which the scenario does not have: did you mean "1e3"?`},
		{"1e3, no", "no, no", `line 3: loop "0x10" names detector "no" twice`},
		{"detectors: [1e3, no]", "edge: 007", `line 2: loop "0x10" needs either detectors, or edge and pos`},
		{"007, 1.10", "07, 1.10",
			`line 8: camera "010" names edge "07", which the network does not have: did you mean "007"?`},
		{"007, 1.10", "1.10", `line 6: camera "010" is 1,000 m from the nearest of its edges`},
		{"lat: 53.3, lon: -6.3", "lat: -6.3, lon: 53.3", "lat and lon look swapped"},
		{"lat: 53.3, lon: -6.3", "lat: 139.7, lon: 35.7",
			"line 6: lat is 139.7, which is no latitude: lat and lon look swapped"},
		{"lat: 53.3, lon: -6.3", "lat: 5908594, lon: 671732", "for the network's metres write x and y"},
		{"lat: 53.3, lon: -6.3", "lat: 53.3, x: 1", "line 6: at needs either lat and lon, or x and y"},
		{"noise:", "tolls: [{id: t, at: {x: 500, y: 0}}]\nnoise:", `line 9: toll "t" is 500 m from any road`},
		{"noise:", "  - {id: 010, at: {x: 0, y: 0}}\nnoise:", `line 9: the camera on line 5 already has the id "010"`},
		{"noise:", "period: 1s\nnoise:", "line 9: the period of 1s is not a multiple of the step, 400ms: use 1.2s"},
		{"noise:", "periods: {loops: 2s}\nnoise:", "line 9: the period of loops, 2s, is not a multiple of the truth's, 1.2s: use 2.4s, or set period: 400ms"},
		{"noise:", "periods: {loop: 12s}\nnoise:", `did you mean "loops"?`},
		{"noise:", "measures: {loops: [ocupancy]}\nnoise:", `line 9: "ocupancy" cannot be a measure of loops: did you mean "occupancy"?`},
		{"noise:", "signals: [J2]\nnoise:", `line 9: signals names "J2", which is neither all nor a traffic light of the scenario`},
		{"noise:", "plates: [{id: p, detectors: [nope]}]\nnoise:", `line 9: plate camera "p" names detector "nope"`},
		{"noise:", "radars: [{id: r, at: {x: 170, y: 0}}]\nnoise:", `radar "r" is 170 m from any road, beyond its range of 150 m`},
		{"bearing: 270", "noise: {misread: 1%}", `line 7: unknown key "misread" in a camera's noise`},
		{"cameras: {miss: 0.29}", "probes: {drift: fast}", `line 10: drift is "fast": write a time from 0s to 24h, such as 60s`},
		{"noise:", "faults: [{sensor: 010}]\nnoise:", "line 9: this fault has no kind"},
		{"noise:", "faults: [{sensor: 010, kind: biased}]\nnoise:", `"biased" cannot be a fault's kind`},
		{"noise:", "faults: [{sensor: 011, kind: dead}]\nnoise:", `a fault names "011", which is no sensor in this file`},
		{"noise:", "faults: [{kind: dead}]\nnoise:", "does not say what fails"},
		{"noise:", "faults: [{table: tolls, kind: dead}]\nnoise:", "no sensor that this fault could strike"},
		{"noise:", "faults: [{table: probes, kind: dead}]\nnoise:", "probes fail by where they are"},
		{"noise:", "faults: [{sensor: 010, kind: dead, begin: 9m, end: 5m}]\nnoise:", "end is not after its begin"},
		{"noise:", "faults: [{sensor: 010, kind: dead, size: 5%}]\nnoise:", "only a fault of the kind bias or noisy has a size"},
		{"noise:", "faults: [{sensor: 010, kind: bias, size: 20}]\nnoise:", "size is 20: write a share from -100% to 1000%"},
		{"noise:", "faults: [{sensor: 010, kind: bias, size: 5}]\nnoise:", "size is 5, which as a share is 500%: write the % sign"},
		{"noise:", "faults: [{kind: dead, rate: 2, duration: 1m}]\nnoise:", `rate is "2": write how often`},
		{"noise:", "faults: [{kind: dead, rate: 2/h}]\nnoise:", "add duration"},
		{"noise:", "faults: [{kind: dead, rate: 2/h, duration: 1h}]\nnoise:", "more than all of the time"},
		{"noise:", "faults: [{bbox: [1, 2, 3], kind: dead}]\nnoise:", "bbox is no box on Earth"},
		{"noise:", "signals: [All]\nfaults: [{sensor: J1, kind: stuck}]\nnoise:", "it can only be dead"},
		{"noise:", "plates: [{id: 010, detectors: no}]\nfaults: [{sensor: 010, kind: dead}]\nnoise:",
			"one of the cameras and one of the plates: say which, as in table: cameras"},
		{"noise:", "faults: [" + strings.Repeat("{table: loops, kind: dead},", 101) + "]\nnoise:", "more than 100 faults name no sensor"},
		{"noise:", "---\nnoise:", "second document"},
		{"    bearing", "\tbearing", "indent with spaces"},
		{clean, "# nothing\n", "it is empty"},
		{"noise:", "  - {id: x, at: {x: 0, y: 0}, edges: &e [" + strings.Repeat("007,", 5000) + "]}\n" +
			manyCameras(1000) + "noise:", "which is the limit"},
	} {
		_, _, err := resolve(strings.Replace(clean, c.old, c.replacement, 1))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %.40q: got %v, want %q", c.replacement, err, c.want)
		}
	}
}

func TestLargeFileIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "sensors.yaml")
	if err := os.WriteFile(path, []byte(strings.Repeat("#", maxFileBytes+1)), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(path); err == nil || !strings.Contains(err.Error(), "limit of 4 MiB") {
		t.Errorf("got %v", err)
	}
}

func manyCameras(n int) string {
	var b strings.Builder
	for i := range n {
		id := "c" + strings.Repeat("x", i%500) + strings.Repeat("y", i/500)
		b.WriteString("  - {id: " + id + ", at: {x: 0, y: 0}, edges: *e}\n")
	}
	return b.String()
}

func FuzzSensorsFile(f *testing.F) {
	f.Add(clean)
	f.Add(`{"tolls": [&a {"id": "t", "at": {"x": 1, "y": 2}}, {<<: *a, id: u}], ` +
		`"period": "00:00:02", "probes": {"types": [bus]}}`)
	f.Add("loops: &l [{id: a, edge: 007, pos: -3, <<: *l}]")
	f.Add(clean + "periods: {loops: 12s}\nmeasures: {loops: speed}\nsignals: all\n" +
		"faults: [{kind: bias, rate: 2/day, duration: 1h, size: -5%}, {bbox: '1,2,3,4', kind: noisy, end: 9h}]")
	f.Fuzz(func(t *testing.T, text string) {
		sensors, _, err := resolve(text)
		if err != nil {
			return
		}
		for _, c := range append(sensors.Cameras, sensors.Tolls...) {
			if c.ID == "" || !geo.Point(c.At).Valid() || !(c.Bearing >= 0 && c.Bearing < 360 && c.RangeM <= maxRange) {
				t.Errorf("accepted the camera %+v", c)
			}
		}
		for _, fault := range sensors.Faults {
			if (fault.Box != nil) != (fault.Table == schema.Probes) || fault.PerHour != 0 && fault.DurationMS < 1000 {
				t.Errorf("accepted the fault %+v", fault)
			}
		}
		if sensors.PeriodMS <= 0 || sensors.Probes.Sources < 1 {
			t.Errorf("accepted %+v", sensors)
		}
	})
}

func TestDocumentedExampleParses(t *testing.T) {
	docs, err := os.ReadFile("../../../docs/sensors.md")
	if err != nil {
		t.Fatal(err)
	}
	example := strings.TrimPrefix(strings.Split(string(docs), "```")[1], "yaml")
	if f, err := parse("example", []byte(example)); err != nil || !f.AddsLoops() || f.Noise.Probes.PositionM != 3 {
		t.Errorf("got %+v, %v", f, err)
	}
}

func TestDetectorsAreGroupedByEdgeAndPosition(t *testing.T) {
	got := groupDetectors([]schema.Detector{
		{ID: "a_0", EdgeID: "e", LaneIndex: 1, PosM: 100}, {ID: "a_1", EdgeID: "e", PosM: 102},
		{ID: "twin", EdgeID: "e", PosM: 102}, {ID: "later", EdgeID: "e", PosM: 300},
		{ID: "left", EdgeID: "f", LaneIndex: 1, PosM: 100}, {ID: "right", EdgeID: "f", PosM: 100},
	})
	want := []schema.LoopSet{
		{ID: "a", Detectors: []string{"a_1", "a_0"}}, {ID: "later", Detectors: []string{"later"}},
		{ID: "right", Detectors: []string{"right", "left"}}, {ID: "twin", Detectors: []string{"twin"}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestJSONEscapes(t *testing.T) {
	got, _, err := resolve(`{"loops": [{"id": "a\/b \\/ \ud83d\ude97 \u00e9", "detectors": ["no"]}]}`)
	if err != nil || got.Loops[0].ID != `a/b \/ 🚗 é` {
		t.Errorf("got %+v, %v", got.Loops, err)
	}
}

func TestFaultsAsPeopleTypeThem(t *testing.T) {
	box := &schema.Bounds{West: -6.4, South: 53.2, East: -6.2, North: 53.4}
	for text, want := range map[string][]schema.Fault{
		"{sensor: 010, kind: dead, begin: 09:00, duration: 5m}": {
			{Kind: schema.Dead, Table: schema.Cameras, Sensor: "010", BeginMS: 32_400_000, EndMS: 32_700_000},
		},
		"{size: -15%, sensor: 0x10, kind: bias}":                 {{Kind: schema.Biased, Table: schema.Loops, Sensor: "0x10", Size: -0.15}},
		"{bbox: [-6.4, 53.2, -6.2, 53.4], kind: noisy}":          {{Kind: schema.Noisy, Table: schema.Probes, Box: box, Size: 50}},
		"{size: 20 m, bbox: '-6.4, 53.2,-6.2,53.4', kind: bias}": {{Kind: schema.Biased, Table: schema.Probes, Box: box, Size: 20}},
		"{sensor: [0x10, 010], kind: dead}": {
			{Kind: schema.Dead, Table: schema.Loops, Sensor: "0x10"}, {Kind: schema.Dead, Table: schema.Cameras, Sensor: "010"},
		},
		"{kind: stuck, rate: 12 / day, duration: 90}": {
			{Kind: schema.Stuck, Table: schema.Loops, PerHour: 0.5, DurationMS: 90_000},
			{Kind: schema.Stuck, Table: schema.Cameras, PerHour: 0.5, DurationMS: 90_000},
		},
	} {
		if got, _, err := resolve(clean + "faults: " + text); err != nil || !reflect.DeepEqual(got.Faults, want) {
			t.Errorf("%s: got %+v, %v", text, got.Faults, err)
		}
	}
}

func TestAKindCanHaveNoNoise(t *testing.T) {
	want := sensing.DefaultNoise()
	want.Loops, want.Probes = schema.LoopNoise{}, schema.ProbeNoise{}
	if _, got, err := resolve("noise: {loops: none, probes: none}"); err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
}
