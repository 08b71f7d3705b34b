package datasets_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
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

var weatherTable = schema.OwnTable(0)

func wantRows(t *testing.T, d *datasets.Dataset, want []schema.Row) {
	t.Helper()
	if problems := must(d.Verify(t.Context(), nil)); len(problems) > 0 {
		t.Error(problems)
	}
	var got []schema.Row
	for batch, err := range d.Batches(t.Context(), weatherTable, time.Time{}, time.Time{}) {
		check(t, err)
		got = slices.AppendSeq(got, batch.Rows())
	}
	if len(want) == 0 || !reflect.DeepEqual(got, want) {
		t.Errorf("%s has %d rows, which are not the %d that are wanted", d.Path(), len(got), len(want))
	}
}

func TestAnOwnTableIsWrittenVerifiedPackedAndSliced(t *testing.T) {
	for withRoad, count := range map[bool]struct{ tables, parts int }{false: {1, 1}, true: {7, 2}} {
		t.Run(fmt.Sprint("with the road ", withRoad), func(t *testing.T) {
			d := must(datasets.Open(fixture.WeatherDataset(t, 320, withRoad).Path()))
			defer d.Close()
			m := d.Manifest()
			if m.FormatVersion != 2 || !strings.HasPrefix(m.Digest, "tk2:") || len(m.Tables) != count.tables {
				t.Errorf("format %d, digest %s and %d tables", m.FormatVersion, m.Digest, len(m.Tables))
			}
			if parts := len(m.Tables[weatherTable].Parts); parts != count.parts {
				t.Errorf("%d parts", parts)
			}
			rows := fixture.WeatherRows(m.Date, 320)
			wantRows(t, d, rows)
			check(t, d.Require(t.Context(), strings.TrimPrefix(m.Digest, "tk2:")))

			var pack bytes.Buffer
			check(t, d.Pack(t.Context(), &pack, datasets.PackOptions{}))
			packed := must(datasets.OpenPack("pack", bytes.NewReader(pack.Bytes()), int64(pack.Len())))
			wantRows(t, packed, rows)
			check(t, packed.Unpack(t.Context(), d.Path(), true))

			north := &schema.Bounds{West: -7, East: -6, South: fixture.Centre.Lat, North: 54}
			want := slices.DeleteFunc(rows[4*10:4*310], func(r schema.Row) bool { return r.Values[1] != "summit" })
			for _, options := range []datasets.SliceOptions{{Only: []string{"summit"}}, {Box: north}} {
				options.Begin, options.End = 10*time.Second, 310*time.Second
				slice := must(packed.Slice(t.Context(), t.TempDir(), options))
				wantRows(t, slice, want)
				if sensors := slice.Manifest().Own[0].Sensors; len(sensors) != 1 {
					t.Errorf("the slice lists %v", sensors)
				}
			}
		})
	}
}

func TestTheDigestCoversAnOwnTablesDescriptor(t *testing.T) {
	dir := fixture.WeatherDataset(t, 2, false).Path()
	path := filepath.Join(dir, "manifest.json")
	manifest := string(must(os.ReadFile(path)))
	for old, changed := range map[string]string{
		`"topic": "weather"`: `"topic": "other"`,
		`"decimals": 7`:      `"decimals": 6`,
		`"private": true`:    `"private": false`,
		`"field": 16`:        `"field": 17`,
		`"max_ms": 3000`:     `"max_ms": 3001`,
		`"left"`:             `"up"`,
		`"lon": -6.3`:        `"lon": -7.3`,
	} {
		check(t, os.WriteFile(path, []byte(strings.Replace(manifest, old, changed, 1)), 0o666))
		if _, err := datasets.Open(dir); err == nil || !strings.Contains(err.Error(), "digest does not match") {
			t.Errorf("with %s: %v", changed, err)
		}
	}
}

func TestWriterRefusesRowsThatWouldNotVerify(t *testing.T) {
	m := fixture.Manifest()
	count := func(millis int, id string, counts ...int32) schema.LoopCount {
		return schema.LoopCount{Time: m.Date.Add(time.Duration(millis) * time.Millisecond), LoopID: id, Counts: counts}
	}
	batchOf := func(d *schema.Descriptor, records ...schema.Record) *schema.Batch {
		builder := schema.NewBuilder(d)
		for _, record := range records {
			check(t, builder.Add(record))
		}
		return builder.Batch()
	}
	loops := m.Descriptor(schema.Loops)
	other := schema.Manifest{Own: []schema.Descriptor{fixture.Weather()}}
	for says, batch := range map[string]*schema.Batch{
		"is not after":           batchOf(loops, count(1000, "southbound", 1)),
		"out of order":           batchOf(loops, count(2000, "southbound", 1)),
		"there twice":            batchOf(loops, count(9000, "southbound", 1), count(9000, "southbound", 2)),
		"multiple of the period": batchOf(loops, count(9500, "southbound", 1)),
		"does not list":          batchOf(loops, count(9000, "eastbound", 1)),
		"number of counts":       batchOf(loops, count(9000, "southbound", 1, 2)),
		"of no table":            batchOf(other.Descriptor(weatherTable), fixture.WeatherRows(m.Date, 9)[35]),
	} {
		w := must(datasets.Create(t.TempDir(), datasets.CreateOptions{Describe: fixture.Manifest, NoTruth: true}))
		check(t, w.Advance(m.Date.Add(time.Second)))
		check(t, w.Write(batchOf(loops, count(3000, "southbound", 1))))
		if err := w.Write(batch); !errors.Is(err, schema.ErrBadRow) || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want a bad row with %q", err, says)
		}
		// The refused batch leaves no trace.
		check(t, w.Write(batchOf(loops, count(4000, "southbound", 1))))
		d := must(w.Close(true))
		if problems := must(d.Verify(t.Context(), nil)); len(problems) > 0 || d.Manifest().Messages() != 2 {
			t.Errorf("after %q: %d messages, and %v", says, d.Manifest().Messages(), problems)
		}
	}
}

func TestCreateRefusesAManifestThatWouldNotOpen(t *testing.T) {
	for says, change := range map[string]func(m *schema.Manifest){
		"Sensors.PeriodMS": func(m *schema.Manifest) { m.Sensors.PeriodMS = 0 },
		"Date is not set":  func(m *schema.Manifest) { m.Date = time.Time{} },
		"Begin must be":    func(m *schema.Manifest) { m.Begin = time.Time{} },
		"no key":           func(m *schema.Manifest) { m.Own = []schema.Descriptor{{Name: "x"}} },
	} {
		m := fixture.Manifest()
		change(&m)
		_, err := datasets.Create(t.TempDir(), datasets.CreateOptions{Describe: func() schema.Manifest { return m }})
		if err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want an error with %q", err, says)
		}
	}
}

func TestErrorsHaveTheirSentinels(t *testing.T) {
	d := fixture.WeatherDataset(t, 2, false)
	newer := t.TempDir()
	check(t, os.WriteFile(filepath.Join(newer, "manifest.json"), []byte(`{"format_version": 99}`), 0o666))
	_, missingErr := datasets.Open(t.TempDir())
	_, newerErr := datasets.Open(newer)
	var tableErr error
	for _, err := range d.Batches(t.Context(), schema.Loops, time.Time{}, time.Time{}) {
		tableErr = err
	}
	for sentinel, err := range map[error]error{
		datasets.ErrNotFound:    missingErr,
		datasets.ErrNewerFormat: newerErr,
		datasets.ErrNoTable:     tableErr,
		datasets.ErrExists:      datasets.CheckOutput(d.Path(), false),
		datasets.ErrWrongDigest: d.Require(t.Context(), "tk1:00"),
	} {
		if !errors.Is(err, sentinel) {
			t.Errorf("got %v, want %v", err, sentinel)
		}
	}
}

// writeWeather starts a dataset with a period of a millisecond, and writes one row at each time since its begin.
func writeWeather(t *testing.T, m *schema.Manifest, times ...time.Duration) (*datasets.Writer, []schema.Row, error) {
	t.Helper()
	m.Date = fixture.Manifest().Date
	m.Begin = m.Date
	m.Sensors.PeriodMS = 1
	m.Own = []schema.Descriptor{fixture.Weather()}
	w := must(datasets.Create(t.TempDir(), datasets.CreateOptions{Describe: func() schema.Manifest { return *m }}))
	builder := schema.NewBuilder(m.Descriptor(weatherTable))
	var rows []schema.Row
	for _, since := range times {
		row := schema.Row{Time: m.Begin.Add(since), Values: fixture.WeatherRows(m.Date, 1)[0].Values}
		check(t, builder.Add(row))
		if err := w.Write(builder.Batch()); err != nil {
			return w, rows, err
		}
		check(t, w.Advance(row.Time))
		rows = append(rows, row)
	}
	return w, rows, nil
}

// These rows span sixty billion periods, which no slice could step through.
func TestSparseRowsMakeOnePartAndCanBeSliced(t *testing.T) {
	var days []time.Duration
	for day := range 700 {
		days = append(days, time.Duration(day+1)*24*time.Hour)
	}
	w, rows, err := writeWeather(t, new(schema.Manifest), days...)
	check(t, err)
	slice := must(must(w.Close(true)).Slice(t.Context(), t.TempDir(), datasets.SliceOptions{Begin: days[9]}))
	wantRows(t, slice, rows[10:])
	if parts := len(slice.Manifest().Tables[weatherTable].Parts); parts != 1 {
		t.Errorf("%d parts", parts)
	}
}

func TestARowPastTheLimitIsRefusedAndTheRestIsKept(t *testing.T) {
	withProbes := schema.Manifest{Sensors: schema.Sensors{Probes: schema.Fleet{Sources: 1}}}
	w, rows, err := writeWeather(t, &withProbes, time.Hour, 24*time.Hour)
	wantError(t, err, "past the limit of 50000000 periods")
	wantRows(t, must(w.Close(true)), rows)
}

func TestAClosedWriterChangesNothing(t *testing.T) {
	var m schema.Manifest
	w, rows, err := writeWeather(t, &m, time.Second)
	check(t, err)
	d := must(w.Close(true))
	builder := schema.NewBuilder(m.Descriptor(weatherTable))
	check(t, builder.Add(fixture.WeatherRows(m.Date, 2)[4]))
	for _, err := range []error{w.Write(builder.Batch()), w.Advance(m.Date.Add(time.Hour))} {
		if !errors.Is(err, fs.ErrClosed) {
			t.Errorf("got %v", err)
		}
	}
	if again := must(w.Close(false)); again != d || !must(datasets.Open(d.Path())).Manifest().Complete {
		t.Error("the second Close changed the dataset")
	}
	wantRows(t, d, rows)
}

func TestSensorsMayNotChangeWhileWriting(t *testing.T) {
	var m schema.Manifest
	w, _, err := writeWeather(t, &m, time.Second)
	check(t, err)
	m.Own[0].Sensors = m.Own[0].Sensors[1:]
	_, err = w.Close(true)
	wantError(t, err, "sensors of weather have changed")
}

func TestAManifestWithOwnTablesSurvivesJSON(t *testing.T) {
	want := fixture.WeatherDataset(t, 2, true).Manifest()
	var got schema.Manifest
	check(t, json.Unmarshal(must(json.Marshal(want)), &got))
	if !reflect.DeepEqual(got.Tables, want.Tables) || !reflect.DeepEqual(got.Descriptors(), want.Descriptors()) {
		t.Errorf("got %+v", got)
	}
}
