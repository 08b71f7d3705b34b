package capture

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/schema"
)

const sensorsFile = "testdata/sensors.yaml"

func writeFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// fcdText has one car that drives east at 1 m/s, from second 1 to the given one.
func fcdText(seconds int) string {
	var text strings.Builder
	text.WriteString("time;id;x;y;angle;type;speed;lane\n")
	for second := 1; second <= seconds; second++ {
		fmt.Fprintf(&text, "%d;car;%.6f;53.3;90;car;1;east_0\n", second, -6.3+0.000015*float64(second))
	}
	return text.String()
}

// try captures, into a new folder unless the options name one. Whatever is kept must verify.
func try(ctx context.Context, t *testing.T, o Options) (*datasets.Dataset, error) {
	t.Helper()
	if o.Output == "" {
		o.Output = filepath.Join(t.TempDir(), "out")
	}
	d, runErr := Run(ctx, o)
	if d != nil {
		t.Cleanup(func() { _ = d.Close() })
		if problems, err := d.Verify(t.Context(), nil); err != nil || len(problems) > 0 {
			t.Errorf("verifying gives %v, %v", problems, err)
		}
	}
	return d, runErr
}

func mustRun(t *testing.T, o Options) *datasets.Dataset {
	t.Helper()
	d, err := try(t.Context(), t, o)
	if err != nil || !d.Manifest().Complete {
		t.Fatalf("the capture is not complete: %v", err)
	}
	return d
}

func rows[R any](t *testing.T, d *datasets.Dataset, table schema.Table, of func(*schema.Batch) iter.Seq[R]) []R {
	t.Helper()
	var all []R
	for batch, err := range d.Batches(t.Context(), table, time.Time{}, time.Time{}) {
		if err != nil {
			t.Fatal(err)
		}
		all = slices.AppendSeq(all, of(batch))
	}
	return all
}

// spanOf returns a dataset's begin and end, in simulation time.
func spanOf(d *datasets.Dataset) (begin, end time.Duration) {
	m := d.Manifest()
	return m.Begin.Sub(m.Date), m.End.Sub(m.Date)
}

func TestTrajectoriesBecomeADataset(t *testing.T) {
	var warnings []string
	var last Progress
	d := mustRun(t, Options{
		From: writeFile(t, "fcd.csv", fcdText(10)), Sensors: sensorsFile, NoNoise: true,
		Begin: 2 * time.Second, End: 4 * time.Second, Date: time.Date(2024, 5, 6, 0, 0, 0, 0, time.UTC),
		Warn:     func(text string) { warnings = append(warnings, text) },
		Progress: func(p Progress) { last = p },
	})
	fix := func(second int, lon float64) schema.Fix {
		at := time.Date(2024, 5, 6, 0, 0, second, 0, time.UTC)
		return schema.Fix{Time: at, ProbeID: "car", Lat: 53.3, Lon: lon, SpeedKMH: 3.6, VehicleType: "car"}
	}
	want := []schema.Fix{fix(3, -6.299955), fix(4, -6.29994)}
	if got := rows(t, d, schema.Probes, (*schema.Batch).Fixes); !slices.Equal(got, want) {
		t.Errorf("the fixes are %+v", got)
	}
	if p := d.Manifest().Provenance; p.Source != "fcd" || len(p.Files) != 1 || p.Files[0].Name != "fcd.csv" {
		t.Errorf("the provenance is %+v", p)
	}
	if last.Now != 4*time.Second || last.Done != 1 || last.Messages != 4 {
		t.Errorf("the last progress is %+v", last)
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0], "without --net") {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestStoredTruthGivesWhatItsSourceWould(t *testing.T) {
	fcd := writeFile(t, "fcd.csv", fcdText(60))
	parent := mustRun(t, Options{From: fcd, Sensors: sensorsFile})
	fewer := writeFile(t, "sensors.yaml", "period: 5s\nprobes: {share: 1}")
	digests := map[string]string{}
	for name, o := range map[string]Options{
		"the same":      {},
		"another seed":  {Seed: new(uint64(2))},
		"no noise":      {NoNoise: true},
		"other noise":   {NoiseFile: writeFile(t, "noise.yaml", "noise: {probes: {position_m: 100}}")},
		"other sensors": {Sensors: fewer},
		"a part":        {Begin: 10 * time.Second, End: 20 * time.Second},
	} {
		o.From = parent.Path()
		got := mustRun(t, o).Manifest()
		o.From = fcd
		if o.Sensors == "" {
			o.Sensors = sensorsFile
		}
		want := mustRun(t, o).Manifest()
		if got.Digest != want.Digest || got.Provenance.Parent != parent.Manifest().Digest {
			t.Errorf("%s: got %s from %s, want %s", name, got.Digest, got.Provenance.Parent, want.Digest)
		}
		if other, seen := digests[got.Digest]; seen {
			t.Errorf("%s and %s have one digest", name, other)
		}
		digests[got.Digest] = name
	}
}

// The vehicles' files are copied where they can be, and a span may begin and end within one.
func TestSensingAgainKeepsTheTruthOfAnySpan(t *testing.T) {
	fcd := writeFile(t, "fcd.csv", fcdText(1000))
	parent := mustRun(t, Options{From: fcd, Sensors: sensorsFile})
	for name, o := range map[string]Options{
		"all":             {},
		"whole parts":     {Begin: 5 * time.Minute, End: 15 * time.Minute},
		"parts of parts":  {Begin: 100 * time.Second, End: 700 * time.Second},
		"within one part": {Begin: 310 * time.Second, End: 320 * time.Second},
		"another date":    {Date: time.Date(2020, 2, 3, 0, 0, 0, 0, time.UTC)},
	} {
		o.From = parent.Path()
		got := mustRun(t, o)
		o.From, o.Sensors = fcd, sensorsFile
		want := mustRun(t, o).Manifest().Tables[schema.Vehicles]
		if vehicles := got.Manifest().Tables[schema.Vehicles]; !reflect.DeepEqual(vehicles, want) {
			t.Errorf("%s: got\n%+v, want\n%+v", name, vehicles, want)
		}
		if problems, err := got.Verify(t.Context(), nil); err != nil || len(problems) > 0 {
			t.Errorf("%s: %v, %v", name, problems, err)
		}
	}
}

func TestAnEarlyEndKeepsAnIncompleteDataset(t *testing.T) {
	const stopAt, length = 5 * time.Second, 1000
	fcd := writeFile(t, "fcd.csv", fcdText(length))
	errOurs := errors.New("the caller's own")

	t.Run("cancelled", func(t *testing.T) {
		ctx, cancel := context.WithCancelCause(t.Context())
		defer cancel(nil)
		d, err := try(ctx, t, Options{From: fcd, Sensors: sensorsFile, Progress: func(p Progress) {
			if p.Now == stopAt {
				cancel(errOurs)
			}
		}})
		if !errors.Is(err, errOurs) || d == nil || d.Manifest().Complete {
			t.Fatalf("got %v, %v", d, err)
		}
		// Frames that were already read may be kept too.
		_, end := spanOf(d)
		fixes := rows(t, d, schema.Probes, (*schema.Batch).Fixes)
		if end < stopAt || end >= length*time.Second || len(fixes) != int(end.Seconds()) {
			t.Errorf("it ends at %s with %d fixes", end, len(fixes))
		}
	})
	t.Run("a callback fails", func(t *testing.T) {
		d, err := try(t.Context(), t, Options{From: fcd, Batch: func(*schema.Batch) error { return errOurs }})
		if !errors.Is(err, errOurs) || d == nil || d.Manifest().Complete {
			t.Fatalf("got %v, %v", d, err)
		}
	})
	t.Run("the file breaks off", func(t *testing.T) {
		d, err := try(t.Context(), t, Options{From: writeFile(t, "cut.csv", fcdText(6)+"7;car;-6.3")})
		if !strings.Contains(fmt.Sprint(err), "line 8") || d == nil || d.Manifest().Complete {
			t.Fatalf("got %v, %v", d, err)
		}
		// Nothing shows that the sixth second is whole.
		if _, end := spanOf(d); end != 5*time.Second {
			t.Errorf("it ends at %s", end)
		}
	})
}

func TestOnlyForceReplacesADataset(t *testing.T) {
	o := Options{From: writeFile(t, "fcd.csv", fcdText(10)), Output: filepath.Join(t.TempDir(), "out")}
	_ = mustRun(t, o).Close()
	o.End = 5 * time.Second
	if d, err := try(t.Context(), t, o); d != nil || !strings.Contains(fmt.Sprint(err), "--force") {
		t.Errorf("got %v, %v", d, err)
	}
	o.Force = true
	if _, end := spanOf(mustRun(t, o)); end != o.End {
		t.Errorf("it ends at %s", end)
	}
}

func TestWrongOptionsAreNamedAndWriteNothing(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("SUMO_HOME", "")
	fcd := writeFile(t, "fcd.csv", fcdText(10))
	scenario := writeFile(t, "city.sumocfg", "<configuration/>")
	whole := mustRun(t, Options{From: fcd}).Path()
	noTruth := mustRun(t, Options{From: fcd, NoTruth: true}).Path()
	for _, c := range []struct {
		options Options
		want    string
		cause   error
	}{
		{Options{}, "name one source", nil},
		{Options{From: fcd, Scenario: scenario}, "name one source", nil},
		{Options{From: fcd, GUI: true}, "for a scenario that tracekit launches", nil},
		{Options{Attach: "8813"}, "write HOST:PORT", nil},
		{Options{From: fcd, Order: 2}, "--order goes with --attach", nil},
		{Options{Scenario: scenario, Net: "city.net.xml"}, "a scenario names its own network", nil},
		{Options{From: fcd, NoNoise: true, NoiseFile: sensorsFile}, "either no noise or a noise file", nil},
		{Options{From: fcd, NoiseFile: sensorsFile}, "has no noise key", nil},
		{Options{From: fcd, Begin: -1}, "cannot be negative", nil},
		{Options{From: fcd, Begin: time.Minute, End: time.Second}, "must come after", nil},
		{Options{From: fcd, Date: time.Unix(-1, 0)}, "out of range", nil},
		{Options{From: fcd, Origin: schema.Position{Lat: 89}}, "no place on Earth", nil},
		{Options{From: fcd + ".missing"}, "there is no dataset or FCD file", nil},
		{Options{From: fcd, Sensors: "missing.yaml"}, "there is no sensors file", nil},
		{Options{From: writeFile(t, "metres.csv", "time;id;x;y;speed\n0;a;500;0;1")}, "pass the network", nil},
		{Options{From: whole, Net: "city.net.xml"}, "already holds latitudes", nil},
		{Options{From: whole, Begin: time.Hour}, "no frame falls between", ErrNoFrames},
		{Options{From: fcd, Begin: time.Hour}, "has no frame after the begin", ErrNoFrames},
		{Options{From: noTruth}, "has no truth", ErrNoTruth},
		{Options{Scenario: scenario}, "SUMO was not found", ErrNoSUMO},
	} {
		c.options.Output = filepath.Join(t.TempDir(), "out")
		d, err := try(t.Context(), t, c.options)
		if d != nil || !strings.Contains(fmt.Sprint(err), c.want) || c.cause != nil && !errors.Is(err, c.cause) {
			t.Errorf("got %v, want %q", err, c.want)
		}
		if left, _ := os.ReadDir(c.options.Output); len(left) > 0 {
			t.Errorf("%s: the output holds %v", c.want, left)
		}
	}
	if _, err := Run(t.Context(), Options{From: fcd}); !strings.Contains(fmt.Sprint(err), "nowhere to write") {
		t.Errorf("without an output: %v", err)
	}
}
