//go:build unix

package e2e

import (
	"math"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tracekit/tracekit/internal/fixture"
)

func exampleShape(name string) string { return filepath.Join(root, "examples", "shapes", name+".yaml") }

// decodeShaped has Python read a replay's values, by the schema that the replay has registered.
func decodeShaped(t *testing.T, format, dataset, shape string, more ...string) (values []map[string]any) {
	t.Helper()
	schemas := new(registry)
	server := httptest.NewServer(schemas)
	defer server.Close()
	args := append([]string{"replay", dataset, "--rate", "max", "--format", format, "--shape", shape}, more...)
	if format != "json" {
		args = append(args, "--schema-registry", strings.Replace(server.URL, "://", "://me:hush@", 1))
	}
	decoder, file := python, filepath.Join(t.TempDir(), "schema.proto")
	decoder.stdin = tracekit(t).ok(t, args...)
	if format != "json" {
		writeFile(t, file, "%s", schemas.schemas[0])
		printed := tracekit(t).ok(t, "info", dataset, "--schema", format, "--shape", shape)
		if len(more) == 0 && printed != schemas.schemas[0]+"\n" {
			t.Errorf("info prints %s, and the replay registers %s", printed, schemas.schemas[0])
		}
	}
	for line := range strings.Lines(decoder.ok(t, "testdata/decode_shape.py", format, file)) {
		values = append(values, decode[map[string]any](t, line))
	}
	return values
}

func TestPythonDecodesANestedShape(t *testing.T) {
	need(t, python.program)
	dataset, shape := fixture.Dataset(t, 40).Path(), output(t)
	long := strings.Repeat("long", 40)
	writeFile(t, shape, `probes:
  value:
    id: "urn:vehicle:${probe_id}"
    at: {type: Point, coordinates: [$lon, $lat, 0]}
    ts: $time
    more: {tags: [{name: $vehicle_type, n: $source}, {name: %s, n: -1.5}], ok: true, speed: "${speed_kmh|mph}"}
`, long)
	var want []map[string]any
	for _, row := range sentRows(t, dataset, "probes") {
		type object = map[string]any
		want = append(want, object{
			"id": "urn:vehicle:" + row["probe_id"].(string),
			"at": object{"type": "Point", "coordinates": []any{row["lon"], row["lat"], 0.0}},
			"ts": row["time"],
			"more": object{
				"tags":  []any{object{"name": row["vehicle_type"], "n": row["source"]}, object{"name": long, "n": -1.5}},
				"ok":    true,
				"speed": math.Round(row["speed_kmh"].(float64)/1.609344*100) / 100,
			},
		})
	}
	for _, format := range []string{"json", "avro", "protobuf"} {
		got := decodeShaped(t, format, dataset, shape, "--only", "probes", "--pad", "500")
		if !reflect.DeepEqual(got, want) || len(want) == 0 {
			t.Errorf("in %s Python reads %d values, want %d: %v, want %v", format, len(got), len(want), got[0], want[0])
		}
	}
}

func TestEveryKindOfColumnIsShapedAlikeInEveryFormat(t *testing.T) {
	need(t, python.program)
	dataset, shape := fixture.KindsDataset(t, 30).Path(), output(t)
	text := `kinds:
  value:
    at: [$lon, $lat, null]
    label: ${id}
    times: ${timestamp_list|epoch_ms}
    speeds: ${decimal_list|mph}
    rows: [{a: $int_list, b: $id, c: null}, {a: [0.5], b: 7, c: {d: ""}}]
`
	for _, kind := range []string{"text", "bytes", "bool", "int", "long", "decimal", "double"} {
		text += strings.ReplaceAll("    K: {a: $K_value, b: $K_or_null, c: $K_list}\n    K_twice: [$K_value, $K_value]\n", "K", kind)
	}
	writeFile(t, shape, "%s", text)
	want := decodeShaped(t, "json", dataset, shape)
	for _, format := range []string{"avro", "protobuf"} {
		if got := decodeShaped(t, format, dataset, shape); !reflect.DeepEqual(got, want) || len(want) != 30 {
			t.Errorf("in %s Python reads %v, want %v", format, got, want)
		}
	}
}

func TestTheExampleShapes(t *testing.T) {
	need(t, python.program)
	dataset := fixture.Dataset(t, 60).Path()
	rows := sentRows(t, dataset, "probes")
	vehicles := decodeShaped(t, "json", dataset, exampleShape("fiware-vehicle"), "--only", "probes")
	features := decodeShaped(t, "json", dataset, exampleShape("geojson"), "--only", "probes")
	hasTruck := slices.ContainsFunc(rows, func(row map[string]any) bool { return row["vehicle_type"] != "car" })
	if len(vehicles) != len(rows) || len(features) != len(rows) || !hasTruck {
		t.Fatalf("%d vehicles and %d features for %d rows; trucks: %v", len(vehicles), len(features), len(rows), hasTruck)
	}
	urn := regexp.MustCompile(`^urn:ngsi-ld:Vehicle:((?:[\w.~-]|%[0-9A-F]{2})+)$`)
	vehicleTypes := map[any]any{"car": "car", `big\truck`: "lorry"}
	for i, row := range rows {
		point := map[string]any{"type": "Point", "coordinates": []any{row["lon"], row["lat"]}}
		v, feature := vehicles[i], features[i]
		name := urn.FindStringSubmatch(v["id"].(string))
		if name == nil || must(url.PathUnescape(name[1])) != row["probe_id"] || v["type"] != "Vehicle" ||
			v["vehicleType"] != vehicleTypes[row["vehicle_type"]] ||
			!reflect.DeepEqual(v["category"], []any{"private"}) || !reflect.DeepEqual(v["location"], point) {
			t.Fatalf("%v becomes %v", row, v)
		}
		if feature["type"] != "Feature" || !reflect.DeepEqual(feature["geometry"], point) || feature["properties"] == nil {
			t.Fatalf("%v becomes %v", row, feature)
		}
	}
}
