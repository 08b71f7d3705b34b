package datasets_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/schema"
)

var kindsTable = schema.OwnTable(0)

// wantKinds compares rows as Go source, which shows each type, tells -0 from 0, and lets NaN equal itself.
func wantKinds(t *testing.T, d *datasets.Dataset, want []schema.Row) {
	t.Helper()
	if problems := must(d.Verify(t.Context(), nil)); len(problems) > 0 {
		t.Error(problems)
	}
	var got []schema.Row
	for batch, err := range d.Batches(t.Context(), kindsTable, time.Time{}, time.Time{}) {
		check(t, err)
		got = slices.AppendSeq(got, batch.Rows())
	}
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("got %d rows, want %d", len(got), len(want))
	}
	for i := range want {
		if a, b := fmt.Sprintf("%#v", got[i]), fmt.Sprintf("%#v", want[i]); a != b {
			t.Fatalf("row %d is\n%s, want\n%s", i, a, b)
		}
	}
}

// startKinds writes rows some at a time, into parts that close at that many, and leaves the writer open.
func startKinds(t *testing.T, dir string, rows []schema.Row, partRows int) *datasets.Writer {
	t.Helper()
	m := fixture.RealManifest(time.Minute, fixture.Kinds())
	w := must(datasets.Create(dir, datasets.CreateOptions{Describe: func() schema.Manifest { return m }}))
	t.Cleanup(w.Discard)
	w.SetPartRows(int64(partRows))
	writeKinds(t, w, rows, partRows)
	return w
}

func writeKinds(t *testing.T, w *datasets.Writer, rows []schema.Row, batchRows int) {
	t.Helper()
	m := fixture.RealManifest(time.Minute, fixture.Kinds())
	builder := schema.NewBuilder(m.Descriptor(kindsTable))
	for batch := range slices.Chunk(rows, batchRows) {
		for _, row := range batch {
			check(t, builder.Add(row))
		}
		check(t, w.Write(builder.Batch()))
	}
}

func TestEveryKindOfColumnIsWrittenReadAndPacked(t *testing.T) {
	const count = 2500 // The writer then needs several calls for each column.
	d := must(datasets.Open(fixture.KindsDataset(t, count).Path()))
	defer d.Close()
	wantKinds(t, d, fixture.KindsRows(count, 10))

	var pack bytes.Buffer
	check(t, d.Pack(t.Context(), &pack, datasets.PackOptions{}))
	check(t, must(openBytes(pack.Bytes())).Require(t.Context(), d.Manifest().Digest))
}

func TestPartsChangeNoDigestAndMayCutAnInstant(t *testing.T) {
	rows := fixture.KindsRows(60, 20)
	digests := map[string]bool{}
	for partRows, parts := range map[int]int{7: 9, 20: 3, 1000: 1} {
		d := must(startKinds(t, t.TempDir(), rows, partRows).Close(true))
		if got := len(d.Manifest().Tables[kindsTable].Parts); got != parts {
			t.Errorf("parts of %d rows are %d, want %d", partRows, got, parts)
		}
		wantKinds(t, d, rows)
		slice := must(d.Slice(t.Context(), t.TempDir(), datasets.SliceOptions{Begin: time.Minute, End: 2 * time.Minute}))
		wantKinds(t, slice, rows[20:40])
		digests[d.Manifest().Digest+" "+slice.Manifest().Digest] = true
	}
	if len(digests) != 1 {
		t.Errorf("the digests are %v", digests)
	}
}

func TestOneBatchOfLargeValuesMakesSeveralRowGroups(t *testing.T) {
	d := schema.Descriptor{Name: "large", Real: true, Columns: []schema.Column{{Name: "value", Kind: schema.Bytes}}}
	rows := slices.Repeat([]schema.Row{{Time: fixture.Monday, Values: []any{make([]byte, 900_000)}}}, 80)
	dataset := fixture.WriteOwn(t, fixture.RealManifest(time.Second, d), rows)
	var groups []int
	for batch, err := range dataset.Batches(t.Context(), schema.OwnTable(0), time.Time{}, time.Time{}) {
		check(t, err)
		groups = append(groups, batch.Len())
	}
	if !slices.Equal(groups, []int{40, 40}) {
		t.Errorf("the row groups have %v rows", groups)
	}
}

func TestTheDigestTellsRowsApart(t *testing.T) {
	columns := []schema.Column{{Name: "a", Kind: schema.Text, Nullable: true}, {Name: "b", Kind: schema.Text, List: true, Nullable: true}}
	m := fixture.RealManifest(time.Second, schema.Descriptor{Name: "rows", Real: true, Columns: columns})
	row := func(a, b any) schema.Row { return schema.Row{Time: fixture.Monday, Values: []any{a, b}} }
	seen := map[string]bool{}
	for _, rows := range [][]schema.Row{
		{row(nil, nil)}, {row("", nil)}, {row(nil, []string{})}, {row(nil, []string{""})},
		{row("", []string{"ab"})}, {row("", []string{"a", "b"})},
		{row(nil, nil), row(nil, nil)}, {row("a", nil), row("b", nil)}, {row("b", nil), row("a", nil)},
	} {
		digest := fixture.WriteOwn(t, m, rows).Manifest().Digest
		if seen[digest] {
			t.Errorf("%v has the digest of other rows", rows)
		}
		seen[digest] = true
	}
}

func TestSlicesOfRealData(t *testing.T) {
	d := fixture.KindsDataset(t, 100)
	rows := fixture.KindsRows(100, 10)
	slice := func(d *datasets.Dataset, o datasets.SliceOptions) *datasets.Dataset {
		return must(d.Slice(t.Context(), t.TempDir(), o))
	}
	where := func(keeps func(n int) bool) (kept []schema.Row) {
		for n, row := range rows {
			if keeps(n) {
				kept = append(kept, row)
			}
		}
		return kept
	}

	middle := slice(d, datasets.SliceOptions{BeginAt: fixture.Monday.Add(2 * time.Minute), EndAt: fixture.Monday.Add(5 * time.Minute)})
	wantKinds(t, middle, rows[20:50])
	// A time without a date counts from the start of the slice, and not of its parent.
	wantKinds(t, slice(middle, datasets.SliceOptions{Begin: time.Minute}), rows[30:50])
	wantKinds(t, slice(d, datasets.SliceOptions{Only: []string{"2,4"}}), where(func(n int) bool { return n%5 == 2 || n%5 == 4 }))

	boxed := slice(d, datasets.SliceOptions{Box: &schema.Bounds{South: -1, West: -7, North: 53.25, East: 1}})
	wantKinds(t, boxed, where(func(n int) bool { return n%7 == 1 || n%7 == 2 }))
	if got := boxed.Manifest().Bounds; got == nil || *got != (schema.Bounds{South: 53.1, West: -6.25, North: 53.2, East: -6.25}) {
		t.Errorf("the slice's bounds are %v", got)
	}
	if whole := slice(d, datasets.SliceOptions{}); whole.Manifest().Digest != d.Manifest().Digest {
		t.Error("a slice of everything has another digest")
	}

	dir := filepath.Join(t.TempDir(), "empty")
	_, err := d.Slice(t.Context(), dir, datasets.SliceOptions{Begin: time.Second, End: time.Minute})
	wantError(t, err, "would have no rows")
	if _, err := os.Stat(dir); err == nil {
		t.Error("the refused slice has left its folder")
	}
}

func TestAKilledWriterOfRealDataLeavesASoundDataset(t *testing.T) {
	rows := fixture.KindsRows(60, 10)
	dir := t.TempDir()
	w := startKinds(t, dir, rows[:10], 10)
	check(t, w.Advance(fixture.Monday))
	writeKinds(t, w, rows[10:], 10) // These parts close, and no manifest lists them.

	d := must(datasets.Open(dir))
	defer d.Close()
	wantKinds(t, d, rows[:10])

	check(t, os.WriteFile(filepath.Join(dir, "kinds", "part-00099.parquet"), nil, 0o666))
	if problems := must(d.Verify(t.Context(), nil)); len(problems) != 1 || !strings.Contains(problems[0].File, "00099") {
		t.Errorf("found %v", problems)
	}
}

func TestATruthsDigestAlsoChecksTheSensorRows(t *testing.T) {
	d := fixture.Dataset(t, 20)
	m := d.Manifest()
	check(t, d.Require(t.Context(), m.TruthDigest))
	for _, table := range []schema.Table{schema.Probes, schema.Vehicles} {
		path := filepath.Join(d.Path(), m.Tables[table].Parts[0].Path)
		check(t, os.Rename(path, path+".gone"))
		wantError(t, d.Require(t.Context(), m.TruthDigest), table.String(), "missing")
		check(t, os.Rename(path+".gone", path))
	}
}

func TestRealDataHasOnlyRealTables(t *testing.T) {
	m := fixture.RealManifest(time.Second, fixture.Kinds(), fixture.Weather())
	wantError(t, m.CheckOwn(), "only Real tables")
}

// No release has frozen format 2 yet. From the first that does, this must pass for ever, with this very file.
func TestFrozenFormat2(t *testing.T) {
	const digest = "tk2:1a848f349c09f565c022c6d4fe391fa446b5f3c7d5f7919d980e6390ce85cfc3"
	d := must(datasets.Open("testdata/format-2.zip"))
	defer d.Close()
	check(t, d.Require(t.Context(), digest))
	wantKinds(t, d, fixture.KindsRows(60, 10))
}
