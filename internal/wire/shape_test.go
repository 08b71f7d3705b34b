package wire_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/internal/shape"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/schema"
)

// shaped returns the settings of a table under a shape, or the first stage's mistakes.
func shaped(text string, s wire.Settings) (wire.Settings, error) {
	file, err := shape.Parse(text, wire.CheckTopic)
	if err != nil {
		return s, err
	}
	if err := file.Check([]*schema.Descriptor{s.Table}); err != nil {
		return s, err
	}
	s.Shape = file.Table(s.Table.Name).Value
	return s, wire.Check(s)
}

func firstRows(tb testing.TB, source *datasets.Dataset, t schema.Table) (*schema.Descriptor, wire.Rows) {
	m := source.Manifest()
	for batch, err := range source.Batches(tb.Context(), t, m.Begin, m.End) {
		if err != nil {
			tb.Fatal(err)
		}
		return m.Descriptor(t), wire.Prepare((*table.Batch)(batch))
	}
	panic("the table has no rows")
}

func TestShapedJSON(t *testing.T) {
	d, rows := firstRows(t, fixture.KindsDataset(t, 10), schema.OwnTable(0))
	for _, c := range []struct {
		row         int
		value, want string
	}{
		{2, `[$id, "${id}", $lat, $5.2m - 6.6m, "${ km/h }!", $速度]`, `[2,"2",53.2,5,"2!",6]`},
		{0, `[$id, "${id}", "<${id}>", "${lat|mph}", "${id|urn}"]`, `[null,null,"<>",null,null]`},
		{2, `{'a"b': "\"${text_value}", c: "${text_or_null}"}`, `{"a\"b":"\"a \"b\" \\ c\u000a\u0000","c":"a \"b\" \\ c\u000a\u0000"}`},
		{4, `[$json_value, "=${json_value}"]`, `[{"a": [1, "é"]},"={\"a\": [1, \"é\"]}"]`},
		{2, `["${text_value|urn}", "${bytes_value}", "${bytes_value|urn}"]`, `["a%20%22b%22%20%5C%20c%0A%00","//4i","%2F%2F4i"]`},
		{4, `["${int_value|mph}", "${int_value|mps}", "${int_value|mps|text}"]`, `[602.73,269.44,"269.44"]`},
		{2, `${decimal_list|mps}`, `[27777777.500,3.472]`},
		{1, `[$time, "at ${time}", "${time|epoch_ms}", "${time|epoch_s}", "${timestamp_value|epoch_s}"]`, `["1970-01-01T00:00:01.999Z","at 1970-01-01T00:00:01.999Z",1999,1,-1]`},
		{0, `[007, 1.50, -2e3, "3", 0x1F, 2020-01-01, no, True, ~, .inf, 1e999, !!str 4, {}, []]`, `["007",1.50,-2e3,"3","0x1F","2020-01-01","no",true,null,".inf","1e999","4",{},[]]`},
		{0, `{$schema: $$5, b: "$${id}", c: &same [""], d: *same}`, `{"$schema":"$5","b":"${id}","c":[""],"d":[""]}`},
	} {
		s, err := shaped("kinds:\n  value: "+c.value, wire.Settings{Format: wire.JSON, Table: d})
		if err != nil {
			t.Errorf("%s: %v", c.value, err)
		} else if got := wire.NewEncoder(s).Append(nil, rows, c.row, 1999); string(got) != c.want {
			t.Errorf("%s gives\n%s, want\n%s", c.value, got, c.want)
		}
	}
}

func TestShapeMistakesAreNamedByLine(t *testing.T) {
	m := fixture.Manifest()
	bomb := "value:\n    a0: &a0 [1, 1, 1, 1]"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("\n    a%d: &a%[1]d [%s]", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	for _, c := range [][3]string{
		{"json", "vaule: 1", "line 2 of the shape: a table's shape has no \"vaule\": did you mean value?"},
		{"json", "key: a\n  value: [1,\n    $speed]", `line 4 of the shape: cameras has no column "speed": did you mean "speed_kmh"?`},
		{"json", "key: a\ncamera: {key: a}", `line 3 of the shape: this dataset sends no table "camera": did you mean cameras?`},
		{"json", "headers: {a: $vehicle_id}", "never sent"},
		{"json", "key: ${vehicle_id|urn}", "never sent"},
		{"json", "key: ${speed_kmh|mhp}", "did you mean mph?"},
		{"json", "key: ${speed_kmh|mph|mps}", "mps cannot follow mph"},
		{"json", "key: $speed_kmh|mph", "a filter needs braces"},
		{"json", "key: ${camera_id|mph}", "takes a number"},
		{"json", "key: ${lane_index|epoch_s}", "takes a time"},
		{"json", "key: ${time|fiware_type}", "takes a text"},
		{"json", "key: id-$camera_id", "a $ stands alone"},
		{"json", "key: ${camera_id", "not closed"},
		{"json", "key: [a]", "one text"},
		{"json", "key:", "a value is missing"},
		{"json", "key: a\n  key: b", "line 3 of the shape: \"key\" comes twice"},
		{"json", "value: {a: ${time}}", "in quotes"},
		{"json", "value: {<<: {a: 1}}", "merges nothing"},
		{"json", "topic: a.${camera_id}", "cannot hold a column"},
		{"json", "topic: a/#", "cannot name a topic"},
		{"json", "headers: {tracekit-heartbeat: idle}", "kept for tracekit"},
		{"json", "value: {pad: 1}", "--pad adds a field named pad"},
		{"json", "value: {}", "give it named fields"},
		{"json", "value: &a [*a]", "deeper than the limit of 16"},
		{"json", bomb, "limit of 2,000"},
		{"json", "key: " + strings.Repeat("a", 1<<16), "limit of 64 KiB"},
		{"m50-json", "value: {a: 1}", "fixed values"},
		{"avro", "value: [1]", "is a record"},
		{"avro", "value:\n    a:\n    - 1\n    - x", "line 5 of the shape: this list mixes types"},
		{"avro", "value: {a: [{b: 1}, {c: 1}]}", "mixes types"},
		{"avro", "value: {a: []}", "an empty list has no type"},
		{"avro", `value: {a: {'b"c': 1}}`, "as in b_c"},
		{"protobuf", "value: {a: [[1]]}", "no lists of lists"},
		{"protobuf", "value: {a: null}", "no type for null"},
		{"protobuf", "value: {a: [1, null]}", "can be null"},
		{"protobuf", "value: {a_b: 1, aB: 2}", "cannot tell"},
	} {
		_, err := shaped("cameras:\n  "+c[1], wire.Settings{Format: c[0], Table: m.Descriptor(schema.Cameras), Pad: 1})
		if err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%.60s in %s: got %v, want %s", c[1], c[0], err, c[2])
		}
	}
}

const richShape = `kinds:
  key: ${id}/${time|urn}
  value:
    a: {b: [$lon, $lat, 1], c: "${text_value|fiware_type} ${bytes_value} ${json_value|urn} ${time}"}
    d: [{e: $int_value, f: $text_list}, {e: 1.5, f: [x]}]
    g: ${double_list_or_null|mph}
    h: ${timestamp_list|epoch_s}
    i: ${text_or_null}
    j: $bytes_value
    k: $time
`

func TestShapesAllocateNothing(t *testing.T) {
	d, rows := firstRows(t, fixture.KindsDataset(t, 30), schema.OwnTable(0))
	for _, format := range []string{wire.JSON, wire.Avro, wire.Protobuf} {
		s, err := shaped(richShape, wire.Settings{Format: format, Table: d, Pad: 600})
		if err != nil {
			t.Fatal(err)
		}
		encoder := wire.NewEncoder(s)
		var value []byte
		allocations := testing.AllocsPerRun(3, func() {
			for row := range rows.Len() {
				value = encoder.Append(value[:0], rows, row, int64(row))
			}
		})
		if allocations != 0 {
			t.Errorf("%s allocates %v times", format, allocations)
		}
	}
}

func TestFIWARETypes(t *testing.T) {
	d := new(schema.Manifest).Descriptor(schema.Probes)
	ref := &shape.Ref{Name: "probe_id", Spell: shape.FIWAREType}
	text := wire.NewText(&shape.Node{Form: shape.Text, Parts: []shape.Part{{Ref: ref}}}, d)
	for name, want := range map[string]string{
		"truck": "lorry", "HDT": "lorry", "CAT4": "lorry", "HDC": "car", "CAV2": "car", "city_Bus.2": "bus",
		"delivery": "van", "caravan": "car", "DEFAULT_BIKETYPE": "bicycle", "car_trailer": "car", "": "car",
	} {
		b := (*table.Batch)(schema.NewBuilder(d).Batch())
		b.Column(table.SensorID).AddText(name)
		if got := text.Append(nil, wire.Prepare(b), 0, 0); string(got) != want {
			t.Errorf("%q is a %s, want %s", name, got, want)
		}
	}
}

// FuzzShape checks that whatever passes the checks can be encoded, and that JSON and Avro's schema stay valid.
func FuzzShape(f *testing.F) {
	d, rows := firstRows(f, fixture.KindsDataset(f, 10), schema.OwnTable(0))
	f.Add(richShape)
	f.Add("kinds: {topic: a, headers: {b: 1}, value: {c: &a [[], [null, 2]], d: [null, {e: *a}], f: $$}}")
	f.Add(`{"kinds": {"key": null, "value": {"a": [{"b": null}, {"b": "$int_list"}, {"b": [1.5]}]}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, format := range []string{wire.JSON, wire.Avro, wire.Protobuf} {
			s, err := shaped(text, wire.Settings{Format: format, Table: d})
			if err != nil {
				continue
			}
			encoder := wire.NewEncoder(s)
			for row := range rows.Len() {
				value := encoder.Append(nil, rows, row, 0)
				if format == wire.JSON && !json.Valid(value) {
					t.Fatalf("this is no JSON: %s", value)
				}
			}
			if format == wire.JSON {
				continue
			}
			if text := wire.SchemaOf(s); format == wire.Avro && !json.Valid([]byte(text)) {
				t.Fatalf("this is no JSON: %s", text)
			}
		}
	})
}

// BenchmarkShapedJSON has the encoders alone. BenchmarkShape in e2e has whole replays.
func BenchmarkShapedJSON(b *testing.B) {
	d, rows := firstRows(b, fixture.Dataset(b, 120), schema.Probes)
	for _, name := range []string{"plain", "geojson", "fiware-vehicle"} {
		b.Run(name, func(b *testing.B) {
			s := wire.Settings{Format: wire.JSON, Table: d}
			if name != "plain" {
				text, _ := os.ReadFile("../../examples/shapes/" + name + ".yaml")
				var err error
				s, err = shaped(string(text), s)
				if err != nil {
					b.Fatal(err)
				}
			}
			encoder := wire.NewEncoder(s)
			var values []byte
			for b.Loop() {
				values = values[:0]
				for row, millis := range rows.Times() {
					values = encoder.Append(values, rows, row, millis)
				}
			}
			b.SetBytes(int64(len(values)))
		})
	}
}
