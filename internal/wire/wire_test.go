package wire_test

import (
	"bytes"
	"compress/gzip"
	"encoding/hex"
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"
	"testing/quick"

	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/schema"
)

var update = flag.Bool("update", false, "rewrite the golden files")

var formats = wire.Formats()

func builtin(t schema.Table) *schema.Descriptor { return new(schema.Manifest).Descriptor(t) }

const when = 1649116916000 // 2022-04-05 00:01:56

func rowOf(t schema.Table, values ...any) wire.Rows {
	b := frame.NewBatch(t, 1)
	b.AddRow(when)
	for i, value := range values {
		switch v := value.(type) {
		case string:
			b.Column(i).AddText(v)
		case int:
			b.Column(i).AddInt(int64(v))
		case []int64:
			b.Column(i).AddList(v)
		}
	}
	return wire.Prepare(b)
}

var examples = []wire.Rows{
	rowOf(schema.Loops, "M50_Northbound", []int64{0, 2, 1, 0}),
	rowOf(schema.Cameras, "M50(S) At J9 (N7)", "22941416#0", 1, "S", 4850, 9700, "car.7"),
	rowOf(schema.Tolls, "West Link", "106130759.2098", 2, "N", 1207, 8431, "lorry.3", "truck"),
	rowOf(schema.Probes, "car.7", 3, 53314843, -6383704, 10163, "HDC"),
	rowOf(schema.Cameras, "\"a\\b\"\n東京", ":j_0", -1, "E", 0, 5, "v"),
	rowOf(schema.Probes, "Łódź/1", 0, -500, 179000000, 0, "bus"),
}

func TestGoldenMessages(t *testing.T) {
	docs, err := os.ReadFile("../../docs/messages.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range formats {
		var got []byte
		for i, rows := range examples {
			millis := int64(when)
			if i >= 4 {
				millis += 10*3600*1000 + 500
			}
			settings := wire.Settings{
				Format: name, Table: builtin(schema.Table(rows.Table())), Framed: true, SchemaID: 258,
			}
			value := wire.NewEncoder(settings).Append(nil, rows, 0, millis)
			if wire.IsBinary(name) {
				value = hex.AppendEncode(nil, value)
			} else if i < 4 && !bytes.Contains(docs, value) {
				t.Errorf("docs/messages.md lacks %s", value)
			}
			got = append(append(got, value...), '\n')
		}
		path := "testdata/" + name + ".golden"
		if *update {
			if err := os.WriteFile(path, got, 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if want, _ := os.ReadFile(path); !bytes.Equal(got, want) {
			t.Errorf("%s: got\n%swant\n%s", name, got, want)
		}
	}
}

func TestJSONDecodesToTheRow(t *testing.T) {
	encoder := wire.NewEncoder(wire.Settings{Format: wire.JSON, Table: builtin(schema.Probes)})
	err := quick.Check(func(id string, control uint8, lat, speed int32) bool {
		id = strings.ToValidUTF8(id, "") + string(rune(control))
		var got map[string]any
		row := rowOf(schema.Probes, id, int(control), int(lat), int(lat%1000), int(speed), "")
		err := json.Unmarshal(encoder.Append(nil, row, 0, when), &got)
		return err == nil && reflect.DeepEqual(got, map[string]any{
			"time": "2022-04-05T00:01:56.000Z", "probe_id": id, "source": float64(control),
			"lat": float64(lat) / 1e6, "lon": float64(lat%1000) / 1e6,
			"speed_kmh": float64(speed) / 100, "vehicle_type": "",
		})
	}, &quick.Config{MaxCount: 3000})
	if err != nil {
		t.Error(err)
	}
}

func TestEncodingAllocatesNothing(t *testing.T) {
	buf := make([]byte, 0, 1000)
	for _, rows := range examples {
		table := schema.Table(rows.Table())
		for _, format := range formats {
			encoder := wire.NewEncoder(wire.Settings{Format: format, Table: builtin(table), Pad: 500})
			if allocations := testing.AllocsPerRun(100, func() { encoder.Append(buf, rows, 0, when) }); allocations != 0 {
				t.Errorf("%s allocates %g times for a row of %s", format, allocations, table)
			}
		}
	}
}

func TestPadGivesTheSizeAndResistsCompression(t *testing.T) {
	for _, format := range formats {
		encode := func(pad int, millis int64) []byte {
			encoder := wire.NewEncoder(wire.Settings{Format: format, Table: builtin(schema.Probes), Pad: pad})
			return encoder.Append(nil, examples[3], 0, millis)
		}
		// A length's own size can make a value one byte longer.
		for pad := 200; pad < 17000; pad++ {
			value := encode(pad, when)
			if len(value) != pad && (!wire.IsBinary(format) || len(value) != pad+1) ||
				pad%500 == 0 && !wire.IsBinary(format) && !json.Valid(value) {
				t.Fatalf("%s padded to %d has %d bytes", format, pad, len(value))
			}
		}
		var zipped bytes.Buffer
		w := gzip.NewWriter(&zipped)
		for i := range int64(100) {
			_, _ = w.Write(encode(5000, when+i))
		}
		_ = w.Close()
		if zipped.Len() < 100*5000*78/100 {
			t.Errorf("%s: 500,000 bytes shrink to %d", format, zipped.Len())
		}
	}
}
