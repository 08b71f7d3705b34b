package replay_test

import (
	"hash/crc32"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/replay"
)

const keyedShape = `probes:
  key: "${vehicle_type}:${probe_id|urn}"
  headers: {source: $source}
  value: {id: $probe_id, time: $time}
`

func TestPartitionersAndShardsFollowTheShapedKey(t *testing.T) {
	d := fixture.Dataset(t, 60)
	for partitioner, hash := range map[replay.Partitioner]func([]byte) uint32{
		replay.Murmur2: func(key []byte) uint32 { return wire.Murmur2(key) & 0x7fffffff },
		replay.CRC32:   crc32.ChecksumIEEE,
	} {
		options := replay.Options{
			Shape: keyedShape, Only: []string{"probes"}, Partitioner: partitioner, Partitions: 7, Multiply: 2,
			Pseudonymize: true, Late: 0.2, LateBy: 5 * time.Second,
		}
		all := messagesOf(t, d, options)
		for _, m := range all {
			_, id, _ := strings.Cut(m.key, ":")
			if len(id) != 16 || !strings.Contains(m.value, id) || m.partition != int32(hash([]byte(m.key))%7) {
				t.Fatalf("under %s: %+v", partitioner, m)
			}
		}
		options.Shard, options.Shards = 1, 2
		want := slices.DeleteFunc(all, func(m sent) bool { return wire.Murmur2([]byte(m.key))%2 != 1 })
		if got := messagesOf(t, d, options); len(got) == 0 || !slices.Equal(got, want) {
			t.Errorf("under %s a shard has %d messages, want %d", partitioner, len(got), len(want))
		}
	}
}

func TestResumeNamesAChangedShapeOrHeader(t *testing.T) {
	d := fixture.Dataset(t, 10)
	resume := func(j *journal, shape, header string) error {
		options := replay.Options{Resume: "name", Rate: rate("max"), Shape: shape}
		if header != "" {
			options.Headers = []replay.Header{{Key: "a", Value: []byte(header)}}
		}
		_, err := run(t.Context(), d, j, options)
		return err
	}
	j := new(journal)
	for _, shape := range []string{keyedShape, "# A comment changes no message.\n" + keyedShape} {
		if err := resume(j, shape, "1"); err != nil {
			t.Fatal(err)
		}
	}
	wantError(t, resume(j, strings.Replace(keyedShape, "|urn", "", 1), "1"), "what differs: --shape)")
	wantError(t, resume(j, "", "1"), "what differs: --shape)")
	wantError(t, resume(j, keyedShape, "2"), "what differs: --header)")
	wantError(t, resume(j, keyedShape, ""), "what differs: --header)")
}

// discarder is a sink that only counts.
type discarder struct {
	recorder
	count int
}

func (d *discarder) Send(messages []replay.Message, settle func(int, error)) {
	d.count += len(messages)
	settle(len(messages), nil)
}

func TestShapedKeysAndHeadersAllocateNothingForAMessage(t *testing.T) {
	d := fixture.Dataset(t, 120)
	options := replay.Options{
		Shape: keyedShape, Headers: []replay.Header{{Key: "a", Value: []byte("b")}},
		Only: []string{"probes"}, Multiply: 50, Partitioner: replay.Murmur2, Rate: rate("max"),
	}
	var sink discarder
	allocations := testing.AllocsPerRun(1, func() {
		sink.count = 0
		if _, err := run(t.Context(), d, &sink, options); err != nil {
			t.Fatal(err)
		}
	})
	if allocations > float64(sink.count)/5 {
		t.Errorf("%v allocations for %d messages", allocations, sink.count)
	}
}
