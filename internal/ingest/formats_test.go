package ingest

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/MobilityData/gtfs-realtime-bindings/golang/gtfs"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
)

func TestJSONLines(t *testing.T) {
	for name, c := range map[string]struct{ file, want string }{
		"types": {
			`{"t":1704067200,"id":9007199254740993,"code":"12","s":"a\"\u00e9","e":"","ok":true,"x":1.5e0}`,
			"time|id long|code text|s text|e text|ok bool|x double\n2024-01-01|9007199254740993|12|a\"é||true|1.5",
		},
		"nesting": {
			`{"t":1704067200,"at":null,"l":[ ]}` + "\n\n" + `{"at":{"lat":1,"in":{"a":"b"}},"l":[1, [2], {"a": "] "}],"t":1704067200}`,
			"time|l json|at.lat long|at.in.a text\n2024-01-01|[]|∅|∅\n2024-01-01|[1,[2],{\"a\":\"] \"}]|1|b",
		},
		"mixed types": {`{"t":1704067200,"v":1}` + "\n" + `{"t":1704067200,"v":"x"}`, "time|v text\n2024-01-01|1\n2024-01-01|x"},
		"keys":        {"a/1= {\"t\":1704067200}\n{\"t\":1704067200}\nb\t{\"t\":1704067200}", "time|key text\n2024-01-01|a/1\n2024-01-01|∅\n2024-01-01|b"},
		"names that differ only in case": {
			`{"t":1704067200,"V":1,"v":2}` + "\n" + `{"t":1704067200,"v":4,"V":3}` + "\n" + `{"t":1704067200,"v":6}`,
			"time|V long|v_2 long\n2024-01-01|1|2\n2024-01-01|3|4\n2024-01-01|∅|6",
		},
		"Java's doubles":      {`{"t":1.7040672005E9}`, "time\n2024-01-01.5"},
		"CSV below a comment": {"# {\"site\":1}\nt,v\n1704067200,1", "time|v long\n2024-01-01|1"},
	} {
		t.Run(name, func(t *testing.T) { wantEqual(t, mustImport(t, byT, c.file).rows, c.want) })
	}
}

const ride = `<?xml version="1.0"?>
<gpx xmlns="http://www.topografix.com/GPX/1/1" xmlns:g="urn:g">
<metadata><name>Not a track</name><time>2020-01-01T00:00:00Z</time></metadata>
<wpt lat="9" lon="9"><name>Home</name></wpt>
<trk><name>Out</name><trkseg>
<trkpt lat="53.5" lon="-6"><ele>10</ele><time>2024-01-01T10:00:05Z</time><extensions><g:x><g:hr>120</g:hr></g:x></extensions></trkpt>
</trkseg></trk>
<trk><trkseg><trkpt lon="-6.5" lat="53"><time>2024-01-01T11:00:00+01:00</time></trkpt></trkseg></trk>
</gpx>`

func TestGPX(t *testing.T) {
	got := mustImport(t, Options{}, ride)
	wantEqual(t, got.rows, "time|lat double|lon double|ele double|hr long|track text|file text\n"+
		"2024-01-01 10:00:00|53|-6.5|∅|∅|∅|a\n2024-01-01 10:00:05|53.5|-6|10|120|Out|a")
	wantEqual(t, fmt.Sprint(got.manifest.Own[0].Key), "[file]")
	wantMatch(t, got.said, "leaves out 1 point")
	wantEqual(t, len(importPiped(t, Options{}, ride).manifest.Own[0].Key), 0)

	firstUntimed := strings.Replace(ride, "<time>2024-01-01T10:00:05Z</time>", "", 1)
	wantMatch(t, fmt.Sprint(tryImport(t, Options{}, firstUntimed).err), "a.txt, line 6: it has no value in time.*--skip-bad")
	wantEqual(t, mustImport(t, Options{SkipBad: true}, firstUntimed).Skipped, 1)
	wantMatch(t, fmt.Sprint(tryImport(t, Options{}, strings.ReplaceAll(ride, "time>", "cmt>")).err), "have no times")
}

func textSnapshot(second int, entities string) string {
	return fmt.Sprintf(`header { gtfs_realtime_version: "2.0" timestamp: %d } %s`, 1704067200+second, entities)
}

func binarySnapshot(t *testing.T, second int, entities string) string {
	t.Helper()
	feed := new(gtfs.FeedMessage)
	check(t, prototext.Unmarshal([]byte(textSnapshot(second, entities)), feed))
	data, err := proto.Marshal(feed)
	check(t, err)
	return string(data)
}

// pickColumns keeps the time and some other columns of a list of rows.
func pickColumns(rows string, names ...string) string {
	lines := strings.Split(rows, "\n")
	var picked []string
	for _, line := range lines[1:] {
		cells := strings.Split(line, "|")
		row := []string{cells[0]}
		for _, name := range names {
			before, _, _ := strings.Cut(lines[0], "|"+name+" ")
			row = append(row, cells[strings.Count(before, "|")+1])
		}
		picked = append(picked, strings.Join(row, "|"))
	}
	return strings.Join(picked, "\n")
}

func TestGTFSWithMissingFields(t *testing.T) {
	const entities = `
		entity { id: "e1" vehicle { vehicle { id: "007" } timestamp: 1704067201 position { latitude: 42.5 longitude: -71 speed: 0 } current_status: STOPPED_AT } }
		entity { id: "e2" vehicle { position { latitude: 42 longitude: -71 } } }
		entity { id: "e3" vehicle { vehicle { id: "9" } timestamp: 1704067202 } }
		entity { id: "e4" is_deleted: true vehicle { } }
		entity { id: "e5" alert { } }`
	got := mustImport(t, Options{}, binarySnapshot(t, 30, entities))
	wantEqual(t, pickColumns(got.rows, "vehicle_id", "latitude", "speed", "current_status", "entity_id"),
		"2024-01-01 00:00:01|007|42.5|0|STOPPED_AT|e1\n2024-01-01 00:00:02|9|∅|∅|∅|e3\n2024-01-01 00:00:30|e2|42|∅|∅|e2")
	wantMatch(t, got.rows, `\|speed double\|.*\|occupancy_percentage long\|`)
	wantMatch(t, got.said, "(?s)that of its snapshot.*that of its entity.*only the positions")
	wantEqual(t, mustImport(t, Options{}, textSnapshot(30, entities)).manifest.Digest, got.manifest.Digest)
	wantMatch(t, fmt.Sprint(tryImport(t, Options{}, binarySnapshot(t, 30, entities)[:40]).err), "no whole snapshot")
}

func TestGTFSLeavesOutOnlyRepeatedFixes(t *testing.T) {
	fix := func(entity, vehicle string, second, lat int) string {
		return fmt.Sprintf(`entity { id: %q vehicle { vehicle { id: %q } timestamp: %d position { latitude: %d longitude: 1 } } }`,
			entity, vehicle, 1704067200+second, lat)
	}
	got := mustImport(t, Options{},
		binarySnapshot(t, 10, fix("1", "a", 1, 50)+fix("2", "b", 1, 50)),
		binarySnapshot(t, 20, fix("3", "a", 1, 50)),
		zipped(t, binarySnapshot(t, 30, fix("4", "a", 25, 50)+fix("5", "b", 1, 50))),
		binarySnapshot(t, 40, fix("6", "b", 1, 51)))
	wantEqual(t, pickColumns(got.rows, "entity_id"), "2024-01-01 00:00:01|1\n2024-01-01 00:00:01|2\n2024-01-01 00:00:01|6\n2024-01-01 00:00:25|4")
	wantEqual(t, got.RepeatedFixes, 2)
	wantEqual(t, got.said, "")
}

func parquetOf[T any](t *testing.T, rows ...T) string {
	t.Helper()
	var file bytes.Buffer
	check(t, parquet.Write(&file, rows, parquet.MaxRowsPerRowGroup(1)))
	return file.String()
}

func TestParquetTypes(t *testing.T) {
	type position struct {
		Lat float64 `parquet:"lat"`
	}
	type reading struct {
		T       time.Time        `parquet:"t,timestamp(microsecond)"`
		ID      int64            `parquet:"id"`
		Count   uint32           `parquet:"count"`
		Huge    uint64           `parquet:"huge"`
		Code    string           `parquet:"code"`
		Single  float32          `parquet:"single"`
		Double  float64          `parquet:"double"`
		Price   int64            `parquet:"price,decimal(2:10)"`
		OK      *bool            `parquet:"ok"`
		Day     int32            `parquet:"day,date"`
		Spark   deprecated.Int96 `parquet:"spark"`
		Raw     []byte           `parquet:"raw"`
		UUID    [16]byte         `parquet:"uuid,uuid"`
		Lanes   []int32          `parquet:"lanes,list"`
		Names   []string         `parquet:"names"`
		Located *position        `parquet:"at"`
	}
	at := time.Date(2024, 1, 1, 10, 0, 0, 5e6, time.UTC)
	spark := deprecated.Int96{1e9, 0, 2460311}
	file := parquetOf(t,
		reading{at, 1<<53 + 1, math.MaxUint32, math.MaxUint64, "12", 0.1, 1e300, -1234, new(true), 19723, spark, []byte{0xff}, [16]byte{15: 1}, []int32{1, 2}, []string{`"`}, &position{1.5}},
		reading{T: at, Double: math.Inf(1), Spark: spark})
	got := mustImport(t, byT, file)
	wantEqual(t, got.rows, "time|id long|count long|huge text|code text|single double|double double|price double|ok bool|day text|spark text|raw bytes|uuid text|lanes json|names json|at.lat double\n"+
		`2024-01-01 10:00:00.005|9007199254740993|4294967295|18446744073709551615|12|0.1|1e+300|-12.34|true|2024-01-01|2024-01-01 00:00:01+00|`+"\xff"+`|00000000-0000-0000-0000-000000000001|[1,2]|["\""]|1.5`+"\n"+
		"2024-01-01 10:00:00.005|0|0|0||0|+Inf|0|∅|1970-01-01|2024-01-01 00:00:01+00||00000000-0000-0000-0000-000000000000|[]|[]|∅")
	wantEqual(t, mustImport(t, byT, zipped(t, file)).rows, got.rows)
	wantEqual(t, importPiped(t, byT, file).rows, got.rows)
}

func TestParquetTimesAndRefusals(t *testing.T) {
	type micros struct{ T float64 }
	wantEqual(t, mustImport(t, byT, parquetOf(t, micros{1704067201e6})).rows, "time\n2024-01-01 00:00:01")
	wantMatch(t, fmt.Sprint(tryImport(t, byT, parquetOf(t, micros{1704067201e6}, micros{0})).err), "a.txt, row 2: cannot read the time")
	type open struct {
		T    int64
		Till int64 `parquet:"till,timestamp(microsecond)"`
		Span [12]byte
	}
	wantMatch(t, mustImport(t, byT, parquetOf(t, open{T: 1704067201, Till: math.MaxInt64})).rows, `(?s)Span.bytes.*infinity`)
	type tagged struct{ Tags map[string]string }
	wantMatch(t, fmt.Sprint(tryImport(t, byT, parquetOf(t, tagged{})).err), "Tags is a map.*DuckDB")
}

func TestHalfFloats(t *testing.T) {
	for bits, want := range map[uint16]string{0x3e00: "1.5", 0xc000: "-2", 0x7bff: "65504", 1: "5.960464477539063e-08", 0xfc00: "-Inf", 0x7e00: "NaN"} {
		wantEqual(t, fmt.Sprint(halfFloat(bits)), want)
	}
}
