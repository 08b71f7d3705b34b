//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// messagesBySQL has DuckDB write the messages of a dataset, from docs/messages.md.
func messagesBySQL(t *testing.T, dataset string) log {
	t.Helper()
	place := func(table, id string) string {
		return fmt.Sprintf(
			"(list_position((SELECT [s.id FOR s IN sensors.%s] FROM read_json('%s/manifest.json')), %s) - 1)",
			table, dataset, id)
	}
	const (
		stamp    = `'{"time":"' || strftime(time, '%Y-%m-%dT%H:%M:%S.%gZ') || '",' || `
		sighting = `printf(',"edge_id":%s,"lane_index":%d,"direction":"%s","distance_m":%.2f,"speed_kmh":%.2f',
			to_json(edge_id), lane_index, direction, distance_m, speed_kmh)`
	)
	messages := log{}
	for i, query := range []string{
		place("loops", "loop_id") + `, loop_id, ` + stamp +
			`printf('"loop_id":%s,"counts":%s}', to_json(loop_id), to_json(counts)) ` +
			`FROM loops ORDER BY time, loop_id`,
		place("cameras", "camera_id") + `, camera_id, ` + stamp +
			`'"camera_id":' || to_json(camera_id) || ` + sighting +
			` || '}' FROM cameras ORDER BY time, camera_id, vehicle_id`,
		place("tolls", "toll_id") + ` * 2 + (direction IN ('S', 'W'))::INT, toll_id || '/' || direction, ` + stamp +
			`'"toll_id":' || to_json(toll_id) || ` + sighting +
			` || ',"vehicle_class":' || to_json(vehicle_class) || '}' FROM tolls ORDER BY time, toll_id, vehicle_id`,
		`source, probe_id, ` + stamp +
			`printf('"probe_id":%s,"source":%d,"lat":%.6f,"lon":%.6f,"speed_kmh":%.2f,"vehicle_type":%s}',
			to_json(probe_id), source, lat, lon, speed_kmh, to_json(vehicle_type)) FROM probes ORDER BY time, probe_id`,
	} {
		for _, row := range duck(t, "SELECT "+query, dataset) {
			p := partition{topics[i], must(strconv.Atoi(row[0]))}
			messages[p] = append(messages[p], row[1]+"\t"+row[2])
		}
	}
	return messages
}

func TestKcatReadsEveryRowOnceAndInOrder(t *testing.T) { wheel.eachScenario(t, kcatReadsEveryRow) }

func kcatReadsEveryRow(t *testing.T, s simulation) {
	dataset, c, prefix := s.noisy(t), threeBrokers(t), newPrefix()
	tracekit(t).ok(t, c.replayArgs(dataset, prefix)...)
	want := messagesBySQL(t, dataset)
	c.read(t, prefix).equals(t, want)
	expected(t, dataset).equals(t, want)

	partitions := map[string][]int{"built-in": {2, 3, 2, 4}, "M50": {2, 8, 2, 10}}[s.name]
	for i, topic := range topics {
		if got := len(c.describe(t, prefix+topic)); got != partitions[i] {
			t.Errorf("%s has %d partitions, want %d", topic, got, partitions[i])
		}
	}
}

// storedCodec reads the codec of a partition's largest batch from the broker's own log file.
func storedCodec(t *testing.T, topic string) byte {
	t.Helper()
	const lengthAt, attributesAt = 8, 22
	segments := must(filepath.Glob(filepath.Join(scratch, "kafka-3", "*", "data", topic+"-0", "*.log")))
	var codec byte
	for data, largest := must(os.ReadFile(segments[0])), 0; len(data) > attributesAt; {
		size := lengthAt + 4 + (int(data[lengthAt+1])<<16 | int(data[lengthAt+2])<<8 | int(data[lengthAt+3]))
		if size > largest {
			largest, codec = size, data[attributesAt]&7
		}
		data = data[size:]
	}
	return codec
}

func TestEveryCodecPartitionerAndFormat(t *testing.T) {
	c := threeBrokers(t)
	for codec, args := range []string{
		"--compression none --partitioner round-robin",
		"--compression gzip:9 --partitioner murmur2 --format m50-json",
		"--compression snappy --partitioner crc32",
		"--compression lz4:3 --partitioner single",
		"--compression zstd:19 --rate 400x",
	} {
		t.Run(args, func(t *testing.T) {
			prefix := newPrefix()
			tracekit(t).ok(t, c.replayArgs(bundled, prefix, strings.Fields(args)...)...)
			c.read(t, prefix).equals(t, expected(t, bundled, strings.Fields(args)...))
			if got := storedCodec(t, prefix+"probe_vehicles"); int(got) != codec {
				t.Errorf("the broker stored codec %d, want %d", got, codec)
			}
		})
	}
}

func TestLapsOfASpanResumeExactly(t *testing.T) {
	c, prefix := threeBrokers(t), newPrefix()
	span := []string{"--loop", "2", "--begin", "2m", "--end", "7m"}
	args := c.replayArgs(bundled, prefix, append(span, "--resume", prefix)...)
	tracekit(t).ok(t, append(args, "--messages", "17200")...)
	tracekit(t).ok(t, args...)
	want := expected(t, bundled, span...)
	between(t, "messages of two laps", float64(want.count()), 33842, 33842)
	eventually(t, "the last commit shows", func() bool { return c.read(t, prefix).count() >= want.count() })
	c.read(t, prefix).equals(t, want)
}

func TestAStandardOutputThatNobodyReads(t *testing.T) {
	start := func(redirect string, flags ...string) *process {
		pipe := filepath.Join(t.TempDir(), "pipe")
		check(t, syscall.Mkfifo(pipe, 0o600))
		reader := must(os.OpenFile(pipe, os.O_RDWR, 0))
		t.Cleanup(func() { _ = reader.Close() })
		args := []string{"-c", `exec "$@" >"$0" ` + redirect, pipe, binary(t), "replay", bundled, "--rate", "max"}
		p := command{program: "bash"}.start(t, append(args, flags...)...)
		must(reader.Read(make([]byte, 1)))
		return p
	}
	start("", "--timeout", "1s").exits(t, 1, "the output has taken nothing for")

	p := start("")
	p.signal(syscall.SIGINT)
	p.exits(t, 130, "interrupted")

	// Here even the last words cannot be written, so it takes a second Ctrl-C.
	p = start("2>&1")
	eventually(t, "it ends", func() bool {
		p.signal(syscall.SIGINT)
		select {
		case <-p.done:
			return true
		case <-time.After(300 * time.Millisecond):
			return false
		}
	})
	p.exits(t, 130)
}
