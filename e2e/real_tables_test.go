//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/schema"
)

func TestPythonReadsEveryKindOfColumnInEveryFormat(t *testing.T) {
	need(t, python.program)
	const rows = 200
	dataset := fixture.KindsDataset(t, rows).Path()
	for _, format := range []string{"json", "avro", "protobuf"} {
		t.Run(format, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "schema.proto")
			if format != "json" {
				writeFile(t, file, "%s", tracekit(t).ok(t, "info", dataset, "--schema", format))
			}
			decoder := python
			decoder.stdin = tracekit(t).ok(t, "replay", dataset, "--rate", "max", "--format", format)
			compared := decoder.ok(t, "testdata/compare_kinds.py", format, filepath.Join(dataset, "kinds"), file)
			if got, want := decode[int](t, compared), rows*(1+len(fixture.Kinds().Columns)); got != want {
				t.Errorf("Python has compared %d values, want %d", got, want)
			}
		})
	}
}

func TestDuckDBReadsEveryKindOfColumn(t *testing.T) {
	need(t, "duckdb")
	dataset := fixture.KindsDataset(t, 200).Path()
	stored := "'" + dataset + "/kinds/*.parquet'"
	types := map[string]string{}
	for _, row := range duck(t, "DESCRIBE FROM "+stored) {
		types[row[0]] = row[1]
	}
	file := filepath.Join(t.TempDir(), "replay.jsonl")
	writeFile(t, file, "%s", tracekit(t).ok(t, "replay", dataset, "--rate", "max"))

	// Each of these says in SQL that a stored item x is the item j of the JSON message.
	for kind, c := range map[string]struct{ sqlType, same string }{
		"text":      {"VARCHAR", "x = (j ->> '$')"},
		"bytes":     {"BLOB", "x = from_base64(j ->> '$')"},
		"json":      {"JSON", "json(x) = json(j)"},
		"bool":      {"BOOLEAN", "x = j::BOOLEAN"},
		"int":       {"INTEGER", "x = j::INTEGER"},
		"long":      {"BIGINT", "x = j::BIGINT"},
		"decimal":   {"DOUBLE", "x = j::DOUBLE"},
		"double":    {"DOUBLE", "if(isfinite(x), x = j::DOUBLE, (j ->> '$') IS NULL)"},
		"timestamp": {"TIMESTAMP WITH TIME ZONE", "x = (j ->> '$')::TIMESTAMPTZ"},
	} {
		if types[kind+"_or_null"] != c.sqlType || types[kind+"_list_or_null"] != c.sqlType+"[]" {
			t.Errorf("DuckDB takes %s for %s and %s", kind, types[kind+"_or_null"], types[kind+"_list_or_null"])
		}
		// The column km/h holds the row's number.
		got := figures(t, strings.ReplaceAll(`
			WITH pairs AS (
				FROM `+stored+` s JOIN (SELECT json -> 'value' AS m FROM read_ndjson_objects('`+file+`'))
				ON s."km/h" = (m ->> '$."km/h"')::INTEGER
			), items AS (
				SELECT KIND_value AS x, m -> 'KIND_value' AS j FROM pairs
				UNION ALL SELECT KIND_or_null, m -> 'KIND_or_null' FROM pairs
				UNION ALL SELECT unnest(KIND_list), unnest(m -> '$.KIND_list[*]') FROM pairs
				UNION ALL SELECT unnest(KIND_list_or_null), unnest(m -> '$.KIND_list_or_null[*]') FROM pairs
			)
			SELECT count(*), count_if(x IS NULL), count_if(if(x IS NULL, (j ->> '$') IS NULL, `+c.same+`)) FROM items`,
			"KIND", kind))
		if items, nulls, same := got[0], got[1], got[2]; items < 800 || nulls < 50 || same != items {
			t.Errorf("of %g items of the kind %s, %g are null and %g are the same in JSON", items, kind, nulls, same)
		}
	}
}

// importedBuses imports a few invented rows.
func importedBuses(t *testing.T) string {
	file, dataset := filepath.Join(t.TempDir(), "buses.csv"), output(t)
	writeFile(t, file, "at,bus,lat,lon,km/h,note\n"+
		"2024-10-07T01:00:00.250Z,7,53.2,-6.2,31.5,\n2024-10-07T00:00:00Z,8,53.1,-6.3,,Straße\n")
	tracekit(t).ok(t, "import", file, "-o", dataset, "--time", "at", "--id", "bus", "--lat", "lat", "--lon", "lon")
	return dataset
}

func TestThePythonScriptComputesDigestsOfFormat2(t *testing.T) {
	need(t, python.program)
	recording := fixture.RealManifest(time.Millisecond,
		schema.Recording("fleet.gps", "Kafka", "fleet.gps", 2), schema.Recording("probes", "Kafka", "probes", 1))
	messages := []schema.Row{
		{Time: fixture.Monday, Values: []any{1, 7, fixture.Monday, []byte{}, []byte{0xff}, json.RawMessage(`[]`)}},
		{Time: fixture.Monday, Values: []any{0, nil, nil, nil, nil, json.RawMessage(`[]`)}},
	}
	withRoad := fixture.WeatherDataset(t, 30, true).Path()
	withoutProbes, frozen := output(t), output(t)
	tracekit(t).ok(t, "slice", withRoad, "--only", "loops,summit", "-o", withoutProbes)
	tracekit(t).ok(t, "fetch", filepath.Join(root, "datasets", "testdata", "format-2.zip"), "-o", frozen)

	for name, dataset := range map[string]string{
		"an import":                   importedBuses(t),
		"a recording":                 fixture.WriteOwn(t, recording, messages).Path(),
		"a table of one's own":        fixture.WeatherDataset(t, 30, false).Path(),
		"one beside the built-in":     withRoad,
		"a slice that has no probes":  withoutProbes,
		"the sample, with every kind": frozen,
	} {
		got := python.ok(t, filepath.Join(root, "docs", "examples", "digest.py"), dataset)
		if want := manifestDigest(t, dataset); got != fmt.Sprintln(want) || !strings.HasPrefix(want, "tk2:") {
			t.Errorf("for %s the script prints %s, want %s", name, got, want)
		}
	}
}

func TestAnImportIsPushedServedAndFetched(t *testing.T) {
	dataset := importedBuses(t)
	user := command{program: binary(t), env: []string{
		"TRACEKIT_CACHE=" + t.TempDir(), "AWS_ENDPOINT_URL=http://" + seaweed(t), "AWS_EC2_METADATA_DISABLED=true",
		"AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test-secret",
	}}
	server := httptest.NewServer(http.FileServer(http.Dir(dataset)))
	defer server.Close()
	want := user.ok(t, "replay", dataset, "--rate", "max")
	for _, url := range []string{"s3://traffic/buses", "s3://traffic/buses.zip", server.URL} {
		if url != server.URL {
			user.ok(t, "push", dataset, url)
		}
		fetched := output(t)
		user.ok(t, "fetch", url, "-o", fetched, "--digest", manifestDigest(t, dataset))
		if got := user.ok(t, "replay", fetched, "--rate", "max"); got != want {
			t.Errorf("from %s it replays\n%s, want\n%s", url, got, want)
		}
	}
}
