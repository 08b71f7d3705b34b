package plan

import (
	"maps"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/setting"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

// Between them, these have every name that a released tracekit stores. Each must keep its meaning.
var (
	storedWithDataset = Values{
		"rate": "60x", "max-skew": "1m", "timeout": "2m", "duration": "20s", "messages": "1,000,000",
		"warmup": "0", "drain": "3s", "publishers": "2", "subscribers": "3", "consumers": "per-topic", "split": "4",
		"compression": "zstd:3", "acks": "1", "linger": "5", "batch-bytes": "16KiB", "request-bytes": "1MB",
		"connections": "5", "qos": "2", "path": "records", "partitioner": "crc32", "partitions": "6",
		"replication": "7", "begin": "09:00", "end": "10h", "loop": "forever", "only": "loops,tolls\nprobes",
		"bbox": "1,2,3,4", "every": "8s", "multiply": "9", "format": "avro", "pad": "1k", "event-time": "wall",
		"record-time": "event", "spread": "yes", "delay": "true", "drop": "1%", "duplicate": "0.02",
		"late": "3%:30s", "seed": "10", "max-gap": "11s",
		"heartbeat": "12s", "shape": `"loops:\n  key: a"`, "header": "a=1\nb=2",
	}
	storedWithSynthetic = Values{"synthetic": "1,000", "sensor-rate": "0.5Hz", "sensor-bytes": "200"}
)

func resolve(t *testing.T, given Values) (*Settings, Values) {
	t.Helper()
	s, stored, err := Resolve(given)
	if err != nil {
		t.Fatal(err)
	}
	return s, stored
}

func TestStoredNamesKeepTheirMeaning(t *testing.T) {
	rate, err := replay.ParseRate("60x")
	if err != nil {
		t.Fatal(err)
	}
	want := &Settings{
		Replay: replay.Options{
			Rate: rate, MaxSkew: time.Minute, Timeout: 2 * time.Minute, Duration: 20 * time.Second, Messages: 1e6,
			Partitioner: replay.CRC32, Partitions: 6, Begin: 9 * time.Hour, End: 10 * time.Hour, Laps: replay.Forever,
			Only: []string{"loops,tolls", "probes"}, Box: &schema.Bounds{West: 1, South: 2, East: 3, North: 4},
			Every: 8 * time.Second, Multiply: 9, Format: replay.Avro, Pad: 1000, EventTime: replay.Wall,
			RecordTime: replay.AtEvent, Spread: true, Delay: true, Drop: 0.01, Duplicate: 0.02, Late: 0.03,
			LateBy: 30 * time.Second, Seed: 10, MaxGap: 11 * time.Second,
			Heartbeat: 12 * time.Second, Shape: "loops:\n  key: a",
			Headers: []replay.Header{{Key: "a", Value: []byte("1")}, {Key: "b", Value: []byte("2")}},
		},
		Broker: broker.Settings{
			Compression: "zstd:3", Acks: "1", Linger: new(5 * time.Millisecond), BatchBytes: new(16384),
			RequestBytes: new(1_000_000), Connections: 5, QoS: "2", Path: "records", Replication: 7,
		},
		Publishers: 2, Subscribers: 3, Consumers: PerTopic, Split: 4, Drain: 3 * time.Second,
		SensorRate: 1, SensorBytes: 100,
	}
	got, stored := resolve(t, storedWithDataset)
	if !reflect.DeepEqual(got, want) || !maps.Equal(stored, storedWithDataset) {
		t.Errorf("got %+v, stored as %v", got, stored)
	}
	got, _ = resolve(t, storedWithSynthetic)
	if got.Synthetic != 1000 || got.SensorRate != 0.5 || got.SensorBytes != 200 {
		t.Errorf("got %+v", got)
	}
}

// A new flag of replay must be a choice: either results store it from then on, or it is in replayOnly.
func TestNoOtherNameIsStored(t *testing.T) {
	for name := range NewSettings().Setters() {
		if storedWithDataset[name] == "" && storedWithSynthetic[name] == "" {
			t.Errorf("%s would be stored", name)
		}
	}
}

func TestTheDefaultsThatApplyAreStored(t *testing.T) {
	shared := Values{
		"rate": "1x", "timeout": "30s", "duration": "30s", "drain": "10s", "publishers": "1", "subscribers": "1",
		"consumers": "1", "partitioner": "sensor", "format": "json", "record-time": "send", "seed": "1",
	}
	for _, c := range []struct{ given, own Values }{
		{Values{}, Values{"loop": "1", "max-skew": "5m0s", "event-time": "original"}},
		{Values{"synthetic": "2"}, Values{"synthetic": "2", "sensor-rate": "1", "sensor-bytes": "100"}},
	} {
		want := maps.Clone(shared)
		maps.Copy(want, c.own)
		_, stored := resolve(t, c.given)
		_, again := resolve(t, stored)
		if !maps.Equal(stored, want) || !maps.Equal(again, want) {
			t.Errorf("%v is stored as %v, and that as %v", c.given, stored, again)
		}
	}
}

func TestOnlyALongRunGetsAnEnd(t *testing.T) {
	for _, c := range []struct {
		given Values
		want  time.Duration
	}{
		{Values{}, DefaultDuration},
		{Values{"rate": "60x"}, 0},
		{Values{"rate": "60x", "loop": "forever"}, DefaultDuration},
		{Values{"rate": "60x", "synthetic": "1"}, DefaultDuration},
		{Values{"messages": "5"}, 0},
		{Values{"duration": "1s"}, time.Second},
	} {
		if s, _ := resolve(t, c.given); s.Replay.Duration != c.want {
			t.Errorf("%v lasts %s", c.given, s.Replay.Duration)
		}
	}
}

func TestSettingsThatAreRefused(t *testing.T) {
	for _, c := range []struct {
		given Values
		want  string
	}{
		{Values{"sensor-rate": "3"}, "no effect without --synthetic"},
		{Values{"synthetic": "3", "pad": "5"}, "--pad has no effect with --synthetic"},
		{Values{"to": "localhost:9092"}, "command line"},
		{Values{"schema-registry": "http://localhost"}, "there is no setting"},
		{Values{"compresion": "gzip"}, "did you mean compression"},
		{Values{"consumers": "0"}, "consumers: 0: write a number"},
	} {
		if _, _, err := Resolve(c.given); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v gives %v, want %q", c.given, err, c.want)
		}
	}
}

func TestFlagsAreRecordedAsTyped(t *testing.T) {
	recorded := Values{}
	setters := recorded.Record(setting.Replay(new(replay.Options)))
	for _, text := range []string{"1", "2"} {
		for _, name := range []string{"only", "seed", "topic-prefix"} {
			if err := setters[name](text); err != nil {
				t.Fatal(err)
			}
		}
	}
	if want := (Values{"only": "1\n2", "seed": "2"}); !maps.Equal(recorded, want) {
		t.Errorf("got %q", recorded)
	}
}
