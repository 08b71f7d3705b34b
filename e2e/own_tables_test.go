//go:build unix

package e2e

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tracekit/tracekit/internal/fixture"
)

// No code but its descriptor knows the table. DuckDB says what the rows are, and Python what the messages are.
func TestANewTableNeedsOnlyItsDescriptor(t *testing.T) {
	need(t, python.program)
	c := threeBrokers(t)
	whole := fixture.WeatherDataset(t, 320, true).Path()
	slice := output(t)
	tracekit(t).ok(t, "slice", whole, "--only", "summit", "--begin", "280", "--end", "310", "-o", slice)
	for _, dataset := range []string{whole, slice} {
		tracekit(t).ok(t, "verify", dataset, "--digest", manifestDigest(t, dataset))
		matches(t, tracekit(t).ok(t, "info", dataset), `\n  weather +[\d,]+ .* sensors? `)
	}

	var want []map[string]any
	for _, row := range duck(t, `SELECT to_json(r) FROM (
		SELECT * EXCLUDE (serial) REPLACE (strftime(time, '%Y-%m-%dT%H:%M:%S.%gZ') AS time)
		FROM '`+whole+`/weather/*.parquet'
		WHERE station_id = 'summit' AND seconds(time) > 280 AND seconds(time) <= 310) r`) {
		want = append(want, decode[map[string]any](t, row[0]))
	}
	if len(want) != 60 || want[0][fixture.LongColumn] == nil {
		t.Fatalf("DuckDB reads %v", want)
	}

	schemas := new(registry)
	server := httptest.NewServer(schemas)
	defer server.Close()
	for _, options := range []string{
		"json", "json --pad 900", "avro", "avro --pad 300", "protobuf", "protobuf --pad 300",
	} {
		t.Run(options, func(t *testing.T) {
			format, prefix := strings.Fields(options)[0], newPrefix()
			args := c.replayArgs(slice, prefix, strings.Fields("--partitioner single --format "+options)...)
			decodeArgs := []string{"testdata/decode.py", format}
			if format != "json" {
				args = append(args, "--schema-registry", strings.Replace(server.URL, "://", "://me:hush@", 1))
			}
			tracekit(t).ok(t, args...)
			if format != "json" {
				at := slices.Index(schemas.subjects, "/subjects/"+prefix+"weather-value/versions")
				file := filepath.Join(t.TempDir(), "schema.proto")
				writeFile(t, file, "%s", schemas.schemas[at])
				decodeArgs = append(decodeArgs, file, strconv.Itoa(1000+at))
			}
			decoder := python
			decoder.stdin = c.valuesInHex(t, prefix+"weather")
			var got []map[string]any
			for line := range strings.Lines(decoder.ok(t, decodeArgs...)) {
				got = append(got, decode[map[string]any](t, line))
			}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("Python reads %v, want %v", got, want)
			}
		})
	}
}

func manifestDigest(t *testing.T, dataset string) string {
	t.Helper()
	return decode[struct{ Digest string }](t, readFile(t, filepath.Join(dataset, "manifest.json"))).Digest
}

// Go itself keeps a module outside the checkout from importing what is internal.
func TestAnOutsideModuleWritesAndReplaysItsOwnRows(t *testing.T) {
	need(t, "kcat", "duckdb")
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(filepath.Join(root, "docs", "examples", "weather"))))
	writeFile(t, filepath.Join(dir, "go.sum"), "%s", readFile(t, filepath.Join(root, "go.sum")))
	goTool := command{program: "go", dir: dir, env: []string{"CGO_ENABLED=0"}}
	goTool.ok(t, "mod", "init", "example.com/weather")
	goTool.ok(t, "mod", "edit", "-require", "github.com/tracekit/tracekit@v0.0.0",
		"-replace", "github.com/tracekit/tracekit="+root)
	goTool.ok(t, "build", "-mod=mod", "-o", "weather")

	dataset := output(t)
	program := command{program: filepath.Join(dir, "weather")}.start(t, dataset)
	eventually(t, "it has replayed", func() bool { return program.stdout.String()+program.stderr.String() != "" })
	address, replayed := strings.CutPrefix(strings.TrimSpace(program.stdout.String()), "120 messages are at ")
	if !replayed {
		t.Fatalf("it printed %s%s", program.stdout.String(), program.stderr.String())
	}

	var want []string
	for _, row := range duck(t, `SELECT printf('%s {"time":"%s","station_id":"%s","road_surface_temperature_c":%.1f}',
		station_id, strftime(time, '%Y-%m-%dT%H:%M:%S.%gZ'), station_id, road_surface_temperature_c)
		FROM '`+dataset+`/weather/*.parquet' ORDER BY 1`) {
		want = append(want, row[0]+"\n")
	}
	got := slices.Sorted(strings.Lines(kcat.ok(t, "-C", "-b", address, "-t", "weather", "-e", "-q", "-f", `%k %s\n`)))
	if len(got) != 120 || !slices.Equal(got, want) {
		t.Errorf("kcat reads %q, want %q", got, want)
	}
	program.signal(syscall.SIGINT)
	program.exits(t, 0)
	tracekit(t).ok(t, "verify", dataset)
}
