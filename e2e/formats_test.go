//go:build unix

package e2e

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tracekit/tracekit/internal/fixture"
)

// registry is the one call of Confluent's schema registry that a producer makes.
type registry struct {
	mu       sync.Mutex
	subjects []string
	schemas  []string
}

func (r *registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var body struct{ Schema, SchemaType string }
	if user, password, _ := request.BasicAuth(); user != "me" || password != "hush" {
		http.Error(w, `{"error_code": 401, "message": "Unauthorized"}`, http.StatusUnauthorized)
	} else if json.NewDecoder(request.Body).Decode(&body) != nil ||
		strings.HasPrefix(body.Schema, "syntax") != (body.SchemaType == "PROTOBUF") {
		http.Error(w, `{"error_code": 42201, "message": "Invalid schema"}`, http.StatusUnprocessableEntity)
	} else {
		r.subjects, r.schemas = append(r.subjects, request.URL.Path), append(r.schemas, body.Schema)
		fmt.Fprintf(w, `{"id": %d}`, 1000+len(r.schemas)-1)
	}
}

// valuesInHex has kcat read a topic of one partition.
func (c cluster) valuesInHex(t *testing.T, topic string) string {
	t.Helper()
	var lines strings.Builder
	all := kcat.ok(t, "-C", "-b", c.brokers, "-t", topic, "-e", "-q", "-f", "%S %s", "-X", "fetch.wait.max.ms=20")
	for rest := all; rest != ""; {
		size, tail, _ := strings.Cut(rest, " ")
		n := must(strconv.Atoi(size))
		lines.WriteString(hex.EncodeToString([]byte(tail[:n])) + "\n")
		rest = tail[n:]
	}
	return lines.String()
}

// sentRows has DuckDB say what the messages of a built-in table should hold.
func sentRows(t *testing.T, dataset, table string) (rows []map[string]any) {
	t.Helper()
	query := "SELECT to_json(r) " +
		"FROM (SELECT * REPLACE (strftime(time, '%Y-%m-%dT%H:%M:%S.%gZ') AS time) FROM " + table + ") r"
	for _, row := range duck(t, query, dataset) {
		rows = append(rows, decode[map[string]any](t, row[0]))
		delete(rows[len(rows)-1], "vehicle_id")
	}
	return rows
}

func TestEveryFormatCarriesTheOtherSensors(t *testing.T) {
	need(t, python.program)
	c, dataset, schemas := threeBrokers(t), wheel.resensed(t, "", "--end", "2m"), new(registry)
	server := httptest.NewServer(schemas)
	defer server.Close()
	for _, format := range []string{"json", "avro", "protobuf"} {
		prefix := newPrefix()
		args := c.replayArgs(dataset, prefix, "--partitioner", "single", "--format", format)
		if format != "json" {
			args = append(args, "--schema-registry", strings.Replace(server.URL, "://", "://me:hush@", 1))
		}
		tracekit(t).ok(t, args...)
		for table, topic := range map[string]string{
			"loops": "inductive_loops", "probes": "probe_vehicles",
			"plates": "plate_cameras", "radars": "roadside_radars", "signals": "traffic_signals",
		} {
			decoder, args := python, []string{"testdata/decode.py", format}
			if format != "json" {
				at := slices.Index(schemas.subjects, "/subjects/"+prefix+topic+"-value/versions")
				file := filepath.Join(t.TempDir(), "schema.proto")
				writeFile(t, file, "%s", schemas.schemas[at])
				args = append(args, file, strconv.Itoa(1000+at))
			}
			decoder.stdin = c.valuesInHex(t, prefix+topic)
			var got []map[string]any
			for line := range strings.Lines(decoder.ok(t, args...)) {
				got = append(got, decode[map[string]any](t, line))
			}
			if want := sentRows(t, dataset, table); !reflect.DeepEqual(got, want) || len(want) == 0 {
				t.Errorf("%s in %s: Python reads %.500v, want %.500v", table, format, fmt.Sprint(got), fmt.Sprint(want))
			}
		}
	}
}

func TestPythonDecodesEveryFormat(t *testing.T) {
	need(t, python.program)
	c, dataset, schemas := threeBrokers(t), fixture.Dataset(t, 90).Path(), new(registry)
	server := httptest.NewServer(schemas)
	defer server.Close()
	registryURL := strings.Replace(server.URL, "://", "://me:hush@", 1)

	var want [][]map[string]any
	for _, table := range []string{"loops", "cameras", "tolls", "probes"} {
		want = append(want, sentRows(t, dataset, table))
	}
	if !slices.ContainsFunc(want[1], func(row map[string]any) bool { return row["camera_id"] == fixture.AwkwardID }) {
		t.Fatal("the awkward id is not in the dataset")
	}

	for _, options := range []string{
		"json", "json --pad 300", "m50-json", "avro", "avro --pad 300", "protobuf", "protobuf --pad 300",
	} {
		t.Run(options, func(t *testing.T) {
			format, prefix := strings.Fields(options)[0], newPrefix()
			flags := append([]string{"--partitioner", "single", "--format"}, strings.Fields(options)...)
			args := c.replayArgs(dataset, prefix, flags...)
			binary := format == "avro" || format == "protobuf"
			if binary {
				args = append(args, "--schema-registry", registryURL)
			}
			tracekit(t).ok(t, args...)
			for i, topic := range topics {
				decoder, args := python, []string{"testdata/decode.py", format}
				if binary {
					at := slices.Index(schemas.subjects, "/subjects/"+prefix+topic+"-value/versions")
					file := filepath.Join(t.TempDir(), "schema.proto")
					writeFile(t, file, "%s", schemas.schemas[at])
					args = append(args, file, strconv.Itoa(1000+at))
					if _, record, _ := strings.Cut(schemas.schemas[at], `.proto";`+"\n\n"); options == format &&
						!strings.Contains(tracekit(t).ok(t, "info", "--schema", format),
							map[string]string{"avro": schemas.schemas[at], "protobuf": record}[format]) {
						t.Errorf("info --schema lacks what was registered for %s", topic)
					}
				}
				decoder.stdin = c.valuesInHex(t, prefix+topic)
				lines := slices.Collect(strings.Lines(decoder.ok(t, args...)))
				if len(lines) != len(want[i]) {
					t.Fatalf("%s has %d messages, want %d", topic, len(lines), len(want[i]))
				}
				for row, line := range lines {
					got, same := decode[map[string]any](t, line), true
					for _, id := range []string{"loop_id", "camera_id", "probe_id"} {
						same = same && got[id] == want[i][row][id]
					}
					if !same || format != "m50-json" && !reflect.DeepEqual(got, want[i][row]) {
						t.Fatalf("Python reads %v, want %v", got, want[i][row])
					}
				}
			}
		})
	}

	wrongURL := strings.Replace(registryURL, "hush", "swordfish", 1)
	wrongArgs := c.replayArgs(dataset, newPrefix(), "--format", "avro", "--schema-registry", wrongURL)
	refused := tracekit(t).start(t, wrongArgs...)
	stderr := refused.exits(t, 1, "schema registry.*401.*password").stderr.String()
	if strings.Contains(stderr, "swordfish") {
		t.Errorf("the password is in %s", stderr)
	}
}

func TestKeysLandWhereOtherProducersPutThem(t *testing.T) {
	const partitions = "7"
	c, dataset := threeBrokers(t), fixture.Dataset(t, 200).Path()
	for partitioner, produce := range map[string]func(topic, lines string){
		"murmur2": func(topic, lines string) {
			java := c.script
			java.stdin, java.env = lines, append(java.env, "JAVA_TOOL_OPTIONS=-Dfile.encoding=UTF-8")
			java.ok(t, "run", "org.apache.kafka.tools.ConsoleProducer", "--bootstrap-server", c.brokers, "--topic", topic,
				"--reader-property", "parse.key=true", "--reader-property", "key.separator=¦")
		},
		"crc32": func(topic, lines string) {
			command{program: "kcat", stdin: lines}.ok(t, "-P", "-b", c.brokers, "-t", topic, "-K", "¦")
		},
	} {
		// All four tables share a topic, which the peer then writes each key to once more.
		topic := newPrefix() + "keys"
		tracekit(t).ok(t, c.replayArgs(dataset, "", "--partitioner", partitioner, "--partitions", partitions,
			"--topic", strings.ReplaceAll("loops=T,cameras=T,tolls=T,probes=T", "T", topic))...)
		placed := func() (ours, theirs map[string]string) {
			ours, theirs = map[string]string{}, map[string]string{}
			listing := kcat.ok(t, "-C", "-b", c.brokers, "-t", topic, "-e", "-q", "-f", "%k¦%p¦%S\n")
			for line := range strings.Lines(listing) {
				if fields := strings.Split(line, "¦"); fields[2] == "4\n" {
					theirs[fields[0]] = fields[1]
				} else {
					ours[fields[0]] = fields[1]
				}
			}
			return ours, theirs
		}
		ours, _ := placed()
		var lines strings.Builder
		for key := range ours {
			lines.WriteString(key + "¦peer\n")
		}
		produce(topic, lines.String())
		if _, theirs := placed(); !reflect.DeepEqual(ours, theirs) || len(ours) < 40 {
			t.Errorf("%s: we place %v,\nand the peer %v", partitioner, ours, theirs)
		}
	}
}
