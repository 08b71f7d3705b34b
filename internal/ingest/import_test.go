package ingest

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/textfile"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantMatch(t *testing.T, got, pattern string) {
	t.Helper()
	if !regexp.MustCompile(pattern).MatchString(got) {
		t.Errorf("no match for %q in:\n%.1000s", pattern, got)
	}
}

func wantEqual[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got\n%+v\nwant\n%+v", got, want)
	}
}

// imported is what came of an import.
type imported struct {
	Summary
	manifest *schema.Manifest
	// rows has a line of names and types, and then one for each row.
	rows string
	// said has the notes and warnings, a line each.
	said string
	err  error
	dir  string
}

// tryImport imports some contents, as the files a.txt, b.txt and so on.
func tryImport(t *testing.T, o Options, contents ...string) imported {
	t.Helper()
	var files []string
	dir := t.TempDir()
	for i, content := range contents {
		files = append(files, filepath.Join(dir, string(rune('a'+i%26))+strings.Repeat("z", i/26)+".txt"))
		check(t, os.WriteFile(files[i], []byte(content), 0o666))
	}
	return importPaths(t.Context(), t, o, files...)
}

// importPaths also checks that a dataset is sound, and that a failure leaves nothing.
func importPaths(ctx context.Context, t *testing.T, o Options, files ...string) imported {
	t.Helper()
	result := imported{dir: t.TempDir()}
	o.Note = func(text string) { result.said += "note: " + text + "\n" }
	o.Warn = func(text string) { result.said += "warning: " + text + "\n" }
	var dataset *datasets.Dataset
	dataset, result.Summary, result.err = Import(ctx, files, filepath.Join(result.dir, "out"), o)
	if result.err != nil {
		if left, _ := os.ReadDir(result.dir); len(left) > 0 {
			t.Errorf("%v is left after: %v", left, result.err)
		}
		return result
	}
	defer dataset.Close()
	problems, err := dataset.Verify(ctx, nil)
	if err != nil || len(problems) > 0 {
		t.Fatalf("the dataset is unsound: %v, %v", problems, err)
	}
	result.manifest = dataset.Manifest()
	result.rows = listRows(t, dataset)
	return result
}

func mustImport(t *testing.T, o Options, contents ...string) imported {
	t.Helper()
	result := tryImport(t, o, contents...)
	check(t, result.err)
	return result
}

func listRows(t *testing.T, dataset *datasets.Dataset) string {
	t.Helper()
	var list strings.Builder
	list.WriteString("time")
	for _, c := range dataset.Manifest().Own[0].Columns {
		fmt.Fprintf(&list, "|%s %s", c.Name, c.Kind)
	}
	for batch, err := range dataset.Batches(t.Context(), schema.OwnTable(0), time.Time{}, time.Time{}) {
		check(t, err)
		b := (*table.Batch)(batch)
		for row, millis := range b.Times() {
			list.WriteString("\n" + time.UnixMilli(millis).UTC().Format("2006-01-02 15:04:05.999"))
			for i := range b.Width() {
				list.WriteString("|" + showValue(b.Column(i), row))
			}
		}
	}
	return strings.ReplaceAll(list.String(), " 00:00:00", "")
}

func showValue(c *table.Column, row int) string {
	switch {
	case c.IsNull(row):
		return "∅"
	case c.Kind.HasWords():
		return c.Text(row)
	case c.Kind == table.Double:
		return strconv.FormatFloat(c.Float(row), 'g', -1, 64)
	case c.Kind == table.Bool:
		return strconv.FormatBool(c.Ints[row] == 1)
	}
	return strconv.FormatInt(c.Ints[row], 10)
}

var byT = Options{Time: []string{"t"}}

// oneColumn makes a file whose column v has some values.
func oneColumn(values string) string {
	return "t\tv\n1704067200\t" + strings.ReplaceAll(values, "|", "\n1704067200\t")
}

func valuesOf(rows string) string {
	return strings.ReplaceAll(strings.TrimPrefix(rows, "time|v "), "\n2024-01-01", "")
}

func TestTypesKeepEveryValue(t *testing.T) {
	for _, c := range []struct{ values, want, said string }{
		{"1|-20| 3 |", "long|1|-20|3|∅", "^$"},
		{"3.00|4|1e3", "long|3|4|1000", "^$"},
		{"1200|0970", "text|1200|0970", "^$"},
		{"1|+353", "text|1|+353", "^$"},
		{"9007199254740993|-9223372036854775808", "long|9007199254740993|-9223372036854775808", "^$"},
		{"1|18446744073709551615", "text|1|18446744073709551615", "^$"},
		{"1|0.30000000000000004|5e-324|1.7976931348623157e308|-0|.5", "double|1|0.30000000000000004|5e-324|1.7976931348623157e+308|-0|0.5", "^$"},
		{"1|NaN|-inf", "double|1|NaN|-Inf", "^$"},
		{"1|1e999|0x10|1_000", "text|1|1e999|0x10|1_000", "^$"},
		{"1,5|1,234|2", "double|1.5|1.234|2", "^$"},
		{"1.234|2", "double|1.234|2", "^$"},
		{"true|FALSE|", "bool|true|false|∅", "^$"},
		{"true|1", "text|true|1", "^$"},
		{"|", "text|∅|∅", "^$"},
		{"0.5|9007199254740993", "text|0.5|9007199254740993", "a double cannot hold"},
		{"1,234|2", "text|1,234|2", "either decimals or thousands"},
		{"1.5|1,5", "text|1.5|1,5", "both points and commas"},
		{"1|1,234.5", "text|1|1,234.5", "separator of thousands"},
		{"1|n/a|n/a", "text|1|n/a|n/a", "add --null n/a"},
	} {
		got := mustImport(t, byT, oneColumn(c.values))
		wantEqual(t, valuesOf(got.rows), c.want)
		wantMatch(t, got.said, c.said)
	}
}

func TestTheLastRowOfTheLastFileDecidesAType(t *testing.T) {
	o := byT
	o.runBytes = 1 << 10
	got := mustImport(t, o, oneColumn(strings.Repeat("1.0|", 2*batchRows)+"1.0"), oneColumn("0970"))
	wantEqual(t, valuesOf(got.rows), "text|"+strings.Repeat("1.0|", 2*batchRows+1)+"0970")
}

func TestPointsAmongSemicolonsMayPartThousands(t *testing.T) {
	wantMatch(t, mustImport(t, byT, "t;v\n1704067200;1.234\n").said, `"v" are read as decimal points`)
	wantMatch(t, mustImport(t, byT, "t;v;w\n1704067200;1.234;1.5\n").said, "^$")
	wantMatch(t, mustImport(t, byT, "t;v;w\n1704067200;1.234;1,5\n").said, `"v" stays text`)
}

func TestAnIDKeepsItsSpelling(t *testing.T) {
	for values, want := range map[string]string{
		"7|9007199254740993": "long|7|9007199254740993",
		"1.10|1.1":           "text|1.10|1.1",
		"12E3|12000":         "text|12E3|12000",
		"True|false":         "text|True|false",
		"7|":                 "long|7|∅",
	} {
		got := mustImport(t, Options{Time: []string{"t"}, ID: "V"}, oneColumn(values))
		wantEqual(t, valuesOf(got.rows), want)
		wantEqual(t, fmt.Sprint(got.manifest.Own[0].Key), "[v]")
	}
}

func TestNullsMatchANumberHoweverItIsWritten(t *testing.T) {
	o := Options{Time: []string{"t"}, Nulls: []string{"-1", " NA", "9007199254740992"}}
	wantEqual(t, valuesOf(mustImport(t, o, oneColumn("-1|-1.0|-1,00|NA |-10|9007199254740993")).rows), "long|∅|∅|∅|∅|-10|9007199254740993")
	wantEqual(t, valuesOf(mustImport(t, o, oneColumn("-01|na")).rows), "text|-01|na")
}

func TestNames(t *testing.T) {
	got := mustImport(t, byT, ", T ,Time,a,A,\"two\nlines\",,z\n0,1704067200,1,2,3,4,,5\n")
	wantEqual(t, got.rows, "time|column long|Time_2 long|a long|A_2 long|two lines long|z long\n2024-01-01|0|1|2|3|4|5")
	wantMatch(t, got.said, `(?s)without a name is named "column".*"Time_2".*"A_2"`)
	wantEqual(t, mustImport(t, byT, "t\n1970-01-01\n").rows, "time\n1970-01-01")
}

func TestDayAndMonth(t *testing.T) {
	for _, c := range []struct {
		format      string
		files       []string
		want, order string
	}{
		{"", []string{"t,v\n01/02/2024,1\n2024-02-01,2\n", "t,v\n13/02/2024,3\n01/02/2024,4\n"}, "2024-02-01|1\n2024-02-01|2\n2024-02-01|4\n2024-02-13|3", "day-first"},
		{"", []string{"t,v\n01/02/2024,1\n02/13/2024,2\n"}, "2024-01-02|1\n2024-02-13|2", "month-first"},
		{"", []string{"t,v\n01.02.2024,1\n"}, "2024-02-01|1", "day-first"},
		{"month-first", []string{"t,v\n01.02.2024,1\n"}, "2024-01-02|1", "month-first"},
	} {
		got := mustImport(t, Options{Time: []string{"t"}, TimeFormat: c.format, runBytes: 32}, c.files...)
		wantEqual(t, got.rows, "time|v long\n"+c.want)
		wantEqual(t, got.DateOrder, c.order)
	}
	wantMatch(t, mustImport(t, byT, "t\n01.02.2024\n").said, "no row shows.*--time-format month-first")
}

func TestLocalTimesAreCounted(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	check(t, err)
	const file = "day;hour\n27.10.2024;2\n27.10.2024;02:30\n31.03.2024;02:30:00.0001\n"
	got := mustImport(t, Options{Time: []string{"day", "hour"}, Zone: berlin}, file)
	wantEqual(t, got.rows, "time\n2024-03-31 01:30:00\n2024-10-27 01:00:00\n2024-10-27 01:30:00")
	wantEqual(t, [3]int64{got.RepeatedTimes, got.NonexistentTimes, got.TruncatedTimes}, [3]int64{2, 1, 1})
	wantMatch(t, got.said, "2 times .* twice.*\n.*1 time .* did not exist.*\n.*1 time .* millisecond")

	wantMatch(t, mustImport(t, Options{Time: []string{"day", "hour"}}, file).said, "taken as UTC.*--zone")
	wantMatch(t, mustImport(t, Options{Time: []string{"t"}, Zone: berlin}, "t\n1704067200\n").said, "--zone changes nothing")
	wantMatch(t, mustImport(t, byT, "t\n7000000000\n").said, "reach the year 2191")
}

func TestRefusalsNameTheCause(t *testing.T) {
	at := Options{Time: []string{"t"}, Lat: "y", Lon: "x"}
	skipping := Options{Time: []string{"t"}, SkipBad: true}
	const good = "t,v\n2024-01-01,1\n"
	for _, c := range []struct {
		options   Options
		file      string
		isOptions bool
		want      string
	}{
		{Options{}, "Counts\nday,v\n2024-01-01,\n2024-01-02,7\n", true, `--time(?s:.*)\n  day  2024-01-01\n  v    7$`},
		{Options{}, "1704067200,1\n1704067201,2\n", true, "--columns"},
		{Options{Time: []string{"tme"}}, "time,v\n1,2\n", true, `--time names "tme".*"time"`},
		{Options{Time: []string{"t"}, ID: "car"}, good, true, `--id names "car"`},
		{Options{Time: []string{"t"}, ID: "car"}, `{"t":1704067200}`, true, `--id names "car"`},
		{Options{Time: []string{"t"}, ID: "T"}, good, true, "named twice"},
		{Options{Time: []string{"t"}, Lat: "v"}, good, true, "go together"},
		{Options{Time: []string{"a", "b", "c"}}, good, true, "one column, or two"},
		{Options{Time: []string{"t"}, Table: "../up"}, good, true, "--table"},
		{Options{Time: []string{"t"}, TimeFormat: "iso"}, good, true, "--time-format iso"},
		{Options{Time: []string{"t"}, Columns: []string{"t"}}, "PAR1", true, "leave out --columns"},
		{byT, "t\n03/03/2024\n01/02/2024\n", true, `"01/02/2024" \(.*a.txt, line 3\).*--time-format day-first`},
		{byT, "t\n13/01/2024\n01/13/2024\n", false, "line 3: .*it is month-first, and the dates are day-first"},
		{byT, "title\n\n" + good + "\n2024-01-02\n", false, "a.txt, line 6: it has 1 field.*--skip-bad"},
		{byT, good + "soon,2\n", false, `line 3: cannot read the time "soon".*--time-format`},
		{byT, good + ",2\n", false, "line 3: it has no value in t"},
		{byT, good + "2024-01-01,caf\xe9\n", false, "line 3: .*--encoding"},
		{byT, "t,caf\xe9\n2024-01-01,1\n", false, "--encoding"},
		{byT, "t\x00,\x00v\x00", false, "--encoding utf-16le"},
		{at, "t,y,x\n2024-01-01,53N,6W\n", false, `line 2: its y is "53N"`},
		{skipping, "t,v\nsoon,1\n", false, "every row is bad; the first is .*line 2"},
		{byT, "", false, `no row in ".*a.txt"`},
		{byT, "t,v\n", false, `no row in ".*a.txt"`},
		{byT, "PK\x03\x04", false, "zip file or a workbook"},
		{byT, "\x28\xb5\x2f\xfd\x04", false, "not with gzip"},
		{byT, "BZh91AY&SY", false, "not with gzip"},
		{byT, zipped(t, good)[:30], false, "cut short"},
		{byT, "PAR1 and no more", false, "cut short or malformed Parquet"},
		{byT, "<fcd-export/>", false, "capture --from"},
		{byT, "<gpx><trk>\n<trkseg>", false, "line 2 is not sound XML"},
		{byT, `[{"t":1}]`, false, "one JSON array.*jq"},
		{byT, "{\n\"t\":1}", false, "spread over lines"},
		{byT, "# export\n{\"t\":1704067200}", false, "line 1: it is no JSON object"},
		{byT, "{\"t\":1704067200}\n# {\"t\":1704067200}", false, "line 2: it is no JSON object"},
		{byT, "{\"t\":1704067200}\n{\"t\":17", false, "line 2: it is not valid JSON"},
		{byT, "{}\n{\"t\":1704067200}", false, "line 1: it has no value in t"},
		{skipping, "t\n1999-01-01\n2199-12-31\n", false, "line 3: .*limit of 100 years"},
		{byT, "t\n1999-01-01\n9999-12-31\n", false, "line 3: .*1970 to 2199.*--skip-bad"},
		{Options{}, "header { gtfs_realtime_version: \"\xe9\" }", false, "--encoding"},
		{byT, "t" + strings.Repeat(",v", maxColumns) + "\n", false, "more than 1000 columns"},
		{byT, "t," + strings.Repeat("v", maxNameBytes+1) + "\n", false, "longer than the limit"},
		{byT, good + strings.Repeat("x", textfile.MaxItemBytes+1<<20), false, "line 3: .*16 MiB"},
	} {
		err := tryImport(t, c.options, c.file).err
		wantMatch(t, fmt.Sprint(err), c.want)
		if errors.Is(err, ErrOptions) != c.isOptions {
			t.Errorf("ErrOptions should be %v for: %v", c.isOptions, err)
		}
	}
	wantMatch(t, fmt.Sprint(importPaths(t.Context(), t, byT, t.TempDir()).err), "is a folder")
	wantMatch(t, fmt.Sprint(importPaths(t.Context(), t, byT, "missing.csv").err), "there is no file missing.csv")
}

func TestWhatIsJustWithinTheLimitsImports(t *testing.T) {
	var header strings.Builder
	header.WriteString("t," + strings.Repeat("n", maxNameBytes))
	for i := range maxColumns - 2 {
		fmt.Fprint(&header, ",v", i)
	}
	wide := mustImport(t, byT, header.String()+"\n1704067200"+strings.Repeat(",1", maxColumns-1))
	wantEqual(t, len(wide.Columns), maxColumns-1)

	long := strings.Repeat("x", textfile.MaxItemBytes-100)
	if valuesOf(mustImport(t, byT, oneColumn(long)).rows) != "text|"+long {
		t.Error("a long value has changed")
	}
}

func TestSkippedRowsAreKeptAndDecideNothing(t *testing.T) {
	o := Options{Time: []string{"t"}, SkipBad: true}
	got := mustImport(t, o, "t,v\n01/02/2024,1\n01/02/1900,x\n02/02/2024,\"y\n13/02/2024,2\n", `{"t":"soon","w":1}`)
	wantEqual(t, got.rows, "time|v long\n2024-02-01|1\n2024-02-13|2")
	wantEqual(t, got.Skipped, 3)
	wantEqual(t, got.SkippedFile, filepath.Join(got.dir, "out.skipped.txt"))
	wantMatch(t, got.said, "skipped 3 bad rows, kept in out.skipped.txt; the first is .*a.txt, line 3")
	kept, err := os.ReadFile(got.SkippedFile)
	check(t, err)
	wantMatch(t, string(kept), `^# .*a.txt, line 3: .*\n01/02/1900,x\n# .*line 4: .*quote.*\n02/02/2024,"y\n# .*b.txt, line 1: .*\n{"t":"soon","w":1}\n$`)
}

func TestDoubtfulPositionsAreKeptWithAWarning(t *testing.T) {
	for _, c := range []struct{ lat, lon, position, want, said string }{
		{"lat", "lon", "+053,-6", "53|-6", "^$"},
		{"lat", "lon", ",", "∅|∅", "^$"},
		{"lat", "lon", "0,0", "0|0", "0,0 in 1 row"},
		{"lat", "lon", "139.7,35.6", "139.7|35.6", "may be swapped"},
		{"lat", "lon", "734000,715000", "734000|715000", "may be projected"},
		{"lon", "lat", "1,1", "1|1", "may be swapped"},
	} {
		got := mustImport(t, Options{Time: []string{"t"}, Lat: c.lat, Lon: c.lon}, "t,lat,lon\n1704067200,"+c.position)
		wantEqual(t, got.rows, "time|lat double|lon double\n2024-01-01|"+c.want)
		wantMatch(t, got.said, c.said)
	}
}

func TestManyFilesMakeOneTable(t *testing.T) {
	got := mustImport(t, Options{Time: []string{"t"}, ID: FileID},
		"t,v\n2024-01-02,1\n2024-01-01,2\n", "", "W;V;T\nx;3;2024-01-01\n", `{"t":"2024-01-01","v":4.5}`, "not found")
	wantEqual(t, got.rows, "time|v double|file text|W text\n2024-01-01|2|a|∅\n2024-01-01|3|c|x\n2024-01-01|4.5|d|∅\n2024-01-02|1|a|∅")
	wantEqual(t, fmt.Sprint(got.Formats[:3]), "[text with commas text with semicolons JSON lines]")
	wantMatch(t, got.said, `warning: there is no row in ".*b.txt", ".*e.txt"`)

	many := mustImport(t, byT, slices.Repeat([]string{oneColumn("1")}, maxListedFiles+2)...).manifest
	wantEqual(t, [3]int{int(many.Messages()), len(many.Provenance.Files), many.Provenance.MoreFiles}, [3]int{maxListedFiles + 2, maxListedFiles, 2})
}

func TestFilesOfOneNameShareAnIDWithAWarning(t *testing.T) {
	files := []string{filepath.Join(t.TempDir(), "ride.csv"), filepath.Join(t.TempDir(), "ride.csv")}
	for _, path := range files {
		check(t, os.WriteFile(path, []byte("t\n1704067200\n"), 0o666))
	}
	wantMatch(t, importPaths(t.Context(), t, Options{Time: []string{"t"}, ID: FileID}, files...).said, `all give the id "ride"`)
}

func zipped(t *testing.T, content string) string {
	t.Helper()
	var buffer bytes.Buffer
	w := gzip.NewWriter(&buffer)
	_, err := w.Write([]byte(content))
	check(t, errors.Join(err, w.Close()))
	return buffer.String()
}

func encoded(t *testing.T, as encoding.Encoding, content string) string {
	t.Helper()
	content, err := as.NewEncoder().String(content)
	check(t, err)
	return content
}

func TestEncodingsAndGzipChangeNothing(t *testing.T) {
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	for _, content := range []string{
		"t,Straße\n2024-01-01,Café\n",
		`{"t":"2024-01-01","Straße":"Café"}`,
		`<?xml version="1.0" encoding="UTF-8"?><gpx><trk><name>Café</name><trkseg><trkpt lat="1" lon="2"><t>2024-01-01</t></trkpt></trkseg></trk></gpx>`,
	} {
		want := mustImport(t, byT, content)
		wantMatch(t, want.rows, "Café")
		for _, c := range []struct {
			content  string
			encoding encoding.Encoding
		}{
			{zipped(t, content), nil},
			{"\ufeff" + content, charmap.Windows1252},
			{zipped(t, encoded(t, utf16, "\ufeff"+content)), nil},
			{encoded(t, utf16, content), utf16},
			{encoded(t, charmap.Windows1252, strings.Replace(content, "UTF-8", "ISO-8859-1", 1)), charmap.Windows1252},
		} {
			wantEqual(t, mustImport(t, Options{Time: []string{"t"}, Encoding: c.encoding}, c.content).rows, want.rows)
		}
		wantMatch(t, fmt.Sprint(tryImport(t, byT, encoded(t, charmap.Windows1252, content)).err), "--encoding")
	}
}

// pipeStdin replaces standard input with a pipe, and returns its other end.
func pipeStdin(t *testing.T) *os.File {
	t.Helper()
	r, w, err := os.Pipe()
	check(t, err)
	stdin := os.Stdin
	os.Stdin = r
	t.Cleanup(func() {
		os.Stdin = stdin
		_ = w.Close()
		_ = r.Close()
	})
	return w
}

func importPiped(t *testing.T, o Options, content string) imported {
	t.Helper()
	w := pipeStdin(t)
	go func() {
		_, _ = w.WriteString(content) // The import will miss whatever is not written.
		_ = w.Close()
	}()
	result := importPaths(t.Context(), t, o, Stdin)
	check(t, result.err)
	return result
}

func TestNeitherAPipeNorSpillingChangesTheDigest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var file strings.Builder
	file.WriteString("t,n,note\n")
	for n := range 30_000 {
		fmt.Fprintf(&file, "%d,%d,%s\n", 1704067200+random.IntN(500), n, strings.Repeat("x", random.IntN(90)))
	}
	want := mustImport(t, byT, file.String())
	got := importPiped(t, Options{Time: []string{"t"}, runBytes: 64 << 10}, file.String())
	wantEqual(t, got.manifest.Digest, want.manifest.Digest)
	wantEqual(t, got.manifest.Provenance.Files[0].SHA256, fmt.Sprintf("%x", sha256.Sum256([]byte(file.String()))))
}

func TestAnImportStopsWhileItsPipeIsSilent(t *testing.T) {
	w := pipeStdin(t)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		// This is more than a pipe holds, so the import is under way when the write returns.
		_, _ = w.WriteString(oneColumn(strings.Repeat("1|", 20_000)))
		cancel()
	}()
	if err := importPaths(ctx, t, byT, Stdin).err; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAnImportStoppedAtAnyStepLeavesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.csv")
	check(t, os.WriteFile(path, []byte(oneColumn(strings.Repeat("1|", 8*batchRows))+"\nsoon\t1"), 0o666))
	for _, stopAt := range []string{"reading", "writing"} {
		ctx, cancel := context.WithCancel(t.Context())
		o := Options{Time: []string{"t"}, SkipBad: true, Progress: func(step string, _ int64, _ float64) {
			if step == stopAt {
				cancel()
			}
		}}
		if err := importPaths(ctx, t, o, path).err; !errors.Is(err, context.Canceled) {
			t.Errorf("stopping while %s gives %v", stopAt, err)
		}
		cancel()
	}
}

func TestOptionsTogether(t *testing.T) {
	got := mustImport(t, Options{
		Time: []string{"DAY", "clock"}, ID: "site", Lat: "y", Lon: "x", Table: "counts",
		Columns: []string{"site", "day", "clock", "y", "x", "n"}, Zone: time.FixedZone("+01:00", 3600),
		TimeFormat: "%d/%m/%y", Nulls: []string{"-"}, Encoding: charmap.Windows1252, SkipBad: true, runBytes: 32,
	}, zipped(t, "Z\xe4hlung\r\nS\xfcd;02/01/24;8;52,5;13,25;-\r\n"), "007;01/01/24;1:30;-;-;4\n")
	wantEqual(t, got.rows, "time|site text|y double|x double|n long\n2024-01-01 00:30:00|007|∅|∅|4\n2024-01-02 07:00:00|Süd|52.5|13.25|∅")
	wantEqual(t, got.Skipped, 1)
	wantEqual(t, got.manifest.Own[0].Name, "counts")
}
