package datasets_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/schema"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func create(dir string, force bool) (*datasets.Writer, error) {
	return datasets.Create(dir, datasets.CreateOptions{Describe: fixture.Manifest, Force: force})
}

func readVehicles(t *testing.T, d *datasets.Dataset, after, through time.Time) (rows []schema.Vehicle) {
	t.Helper()
	for batch, err := range d.Batches(t.Context(), schema.Vehicles, after, through) {
		check(t, err)
		rows = slices.AppendSeq(rows, batch.Vehicles())
	}
	return rows
}

func TestWhatIsWrittenIsRead(t *testing.T) {
	d := must(datasets.Open(fixture.Dataset(t, 700).Path()))
	m := d.Manifest()
	parts := m.Tables[schema.Vehicles].Parts
	if len(parts) != 3 || parts[1].Last.Sub(m.Begin) != 10*time.Minute || !m.Complete {
		t.Errorf("parts should close every five minutes: %+v", parts)
	}
	for _, span := range [][2]int{{0, 700}, {299, 301}, {300, 600}, {699, 700}} {
		var want []schema.Vehicle
		for second := span[0] + 1; second <= span[1]; second++ {
			want = slices.AppendSeq(want, (*schema.Batch)(fixture.Frame(m.Date, second).Vehicles).Vehicles())
		}
		from := m.Date.Add(time.Duration(span[0]) * time.Second)
		to := m.Date.Add(time.Duration(span[1]) * time.Second)
		got := readVehicles(t, d, from, to)
		if !slices.Equal(got, want) {
			t.Errorf("seconds %v: read %d rows that differ from the %d written", span, len(got), len(want))
		}
	}
}

func TestDigestCoversWhatDecidesAReplayAndNothingElse(t *testing.T) {
	base := fixture.Dataset(t, 320).Manifest()
	const pinned = "tk1:1bc3bd92cac06a97b71d99f50fe71bcc78cc7419efdec8cdd8b8dcc2318fe505"
	if base.Digest != pinned {
		t.Errorf("the digest is %s, want %s", base.Digest, pinned)
	}

	w := must(datasets.Create(t.TempDir(), datasets.CreateOptions{Describe: fixture.Manifest, NoTruth: true}))
	w.SetPartRows(500)
	check(t, fixture.Record(w, fixture.Manifest(), 0, 320))
	if m := must(w.Close(true)).Manifest(); m.Digest != base.Digest || m.TruthDigest != "" ||
		len(m.Tables[schema.Probes].Parts) < 5 {
		t.Errorf("with %d small parts and no truth the digest is %s", len(m.Tables[schema.Probes].Parts), m.Digest)
	}

	for name, change := range map[string]func(*schema.Manifest){
		"seed":         func(m *schema.Manifest) { m.Seed++ },
		"camera order": func(m *schema.Manifest) { slices.Reverse(m.Sensors.Cameras) },
		"sources":      func(m *schema.Manifest) { m.Sensors.Probes.Sources++ },
	} {
		m := fixture.Manifest()
		change(&m)
		got := must(fixture.Write(t.TempDir(), m, 320)).Manifest()
		if got.Digest == base.Digest || got.TruthDigest != base.TruthDigest {
			t.Errorf("another %s should change the digest, and not the truth's", name)
		}
	}
}

func TestEmptyTableHasOneEmptyPart(t *testing.T) {
	m := fixture.Manifest()
	m.Sensors.Tolls = nil
	d := must(datasets.Open(must(fixture.Write(t.TempDir(), m, 700)).Path()))
	files := must(filepath.Glob(filepath.Join(d.Path(), "tolls", "*")))
	if len(files) != 1 || d.Manifest().Tables[schema.Tolls].Rows != 0 {
		t.Errorf("tolls holds %v", files)
	}
}

func TestUnclosedWriterLeavesItsClosedParts(t *testing.T) {
	dir := t.TempDir()
	check(t, fixture.Record(must(create(dir, false)), fixture.Manifest(), 0, 450))
	d, want := must(datasets.Open(dir)), fixture.Dataset(t, 300)
	if d.Manifest().Complete || d.Manifest().Digest != want.Manifest().Digest ||
		!slices.Equal(readVehicles(t, d, time.Time{}, time.Time{}), readVehicles(t, want, time.Time{}, time.Time{})) {
		t.Errorf("want the first five minutes, marked incomplete; got up to %v", d.Manifest().End)
	}
	check(t, datasets.CheckOutput(dir, true))
}

func TestOnlyADatasetIsEverReplaced(t *testing.T) {
	put := func(dir, name, text string) string {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
		return dir
	}
	for name, c := range map[string]struct {
		dir   string
		force bool
		want  string
	}{
		"a dataset":             {fixture.Dataset(t, 5).Path(), false, "--force"},
		"somebody's folder":     {put(t.TempDir(), "README.md", "mine"), true, "README.md"},
		"another manifest":      {put(t.TempDir(), "manifest.json", `{"format_version": 1}`), true, "manifest.json"},
		"a dataset, and a note": {put(fixture.Dataset(t, 5).Path(), "probes/notes.txt", "mine"), true, "notes.txt"},
		"a file":                {filepath.Join(put(t.TempDir(), "file", "mine"), "file"), true, "as a file"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := create(c.dir, c.force)
			wantError(t, err, "already exists", c.want)
		})
	}
}

func TestForceReplacesOnlyWithACompleteDataset(t *testing.T) {
	old := fixture.Dataset(t, 5)
	for _, complete := range []bool{false, true} {
		w := must(create(old.Path(), true))
		check(t, fixture.Record(w, fixture.Manifest(), 0, 9))
		fresh, want := must(w.Close(complete)), old.Manifest()
		if complete {
			want = fresh.Manifest()
		}
		if got := must(datasets.Open(old.Path())).Manifest(); got.Digest != want.Digest {
			t.Errorf("complete=%t: the folder ends at %v, want %v", complete, got.End, want.End)
		}
		reopened := must(datasets.Open(fresh.Path())).Manifest()
		if !reflect.DeepEqual(reopened.Tables, fresh.Manifest().Tables) {
			t.Errorf("complete=%t: the new dataset is not at %s", complete, fresh.Path())
		}
	}
}

func TestWriterWithNothingLeavesNothing(t *testing.T) {
	parent := t.TempDir()
	w := must(create(filepath.Join(parent, "a", "b"), false))
	_, err := create(filepath.Join(parent, "a", "b"), false)
	wantError(t, err, "already exists")
	if d := must(w.Close(false)); d != nil || len(must(os.ReadDir(parent))) != 0 {
		t.Error("something was left behind")
	}
}

func TestDamageIsNamed(t *testing.T) {
	const part = "probes/part-00000.parquet"
	replace := func(old, replacement string) func([]byte) []byte {
		return func(b []byte) []byte { return []byte(strings.Replace(string(b), old, replacement, 1)) }
	}
	for name, c := range map[string]struct {
		file   string
		change func([]byte) []byte
		want   []string
	}{
		"flipped bit": {part, func(b []byte) []byte { b[len(b)/2] ^= 1; return b }, []string{part, "SHA-256"}},
		"truncated":   {part, func(b []byte) []byte { return b[:100] }, []string{part, "100 bytes"}},
		"missing":     {part, nil, []string{part, "missing"}},
		"no manifest": {"manifest.json", nil, []string{"not a dataset"}},
		"half manifest": {
			"manifest.json", func(b []byte) []byte { return b[:100] }, []string{"manifest.json is damaged"},
		},
		"newer format": {
			"manifest.json",
			replace(`"format_version": 1`, `"format_version": 3`),
			[]string{"version 3", "newer tracekit"},
		},
		"edited header":  {"manifest.json", replace(`"sources": 4`, `"sources": 5`), []string{"digest"}},
		"escaping path":  {"manifest.json", replace(part, "probes/../../x.parquet"), []string{"../x.parquet"}},
		"no place":       {"manifest.json", replace(`"south": 53`, `"south": 5300`), []string{"no place on Earth"}},
		"period of zero": {"manifest.json", replace(`"period_ms": 1000`, `"period_ms": 0`), []string{"period"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := fixture.Dataset(t, 20).Path()
			path := filepath.Join(dir, c.file)
			if c.change == nil {
				check(t, os.Remove(path))
			} else {
				check(t, os.WriteFile(path, c.change(must(os.ReadFile(path))), 0o666))
			}
			d, err := datasets.Open(dir)
			if err == nil {
				for _, err = range d.Batches(t.Context(), schema.Probes, time.Time{}, time.Time{}) {
					if err == nil {
						t.Error("a damaged part gave rows")
					}
				}
			}
			wantError(t, err, c.want...)
		})
	}
}
