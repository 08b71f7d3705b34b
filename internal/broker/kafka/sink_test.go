package kafka_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tracekit/tracekit/internal/broker/kafka"
	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/replay"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func startFake(t *testing.T, options ...kfake.Opt) string {
	t.Helper()
	cluster := must(kfake.NewCluster(options...))
	t.Cleanup(cluster.Close)
	return cluster.ListenAddrs()[0]
}

func send(t *testing.T, config kafka.Config, options replay.Options) (replay.Summary, error) {
	t.Helper()
	sink := must(kafka.Dial(t.Context(), config))
	defer sink.Close()
	options.Rate = must(replay.ParseRate("max"))
	return replay.Run(t.Context(), fixture.Dataset(t, 60), sink, options)
}

func consume(t *testing.T, address string, topic replay.TopicSummary) (records []*kgo.Record) {
	t.Helper()
	client := must(kgo.NewClient(kgo.SeedBrokers(address), kgo.ConsumeTopics(topic.Name)))
	defer client.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	for int64(len(records)) < topic.Sent {
		fetches := client.PollFetches(ctx)
		if fetches.Err() != nil {
			t.Fatalf("read %d of %d messages: %v", len(records), topic.Sent, fetches.Err())
		}
		records = append(records, fetches.Records()...)
	}
	return records
}

func TestBatchesCarryTheChosenCodec(t *testing.T) {
	for compression, want := range map[string]uint8{
		"none": 0, "gzip": 1, "gzip:1": 1, "snappy": 2, "lz4": 3, "lz4:17": 3, "zstd": 4, "zstd:19": 4,
	} {
		address := startFake(t)
		config := kafka.Config{Brokers: "kafka://" + address, Compression: compression}
		summary := must(send(t, config, replay.Options{}))
		// A batch too small to shrink goes as it is.
		var got uint8
		for _, r := range consume(t, address, summary.Topics[3]) {
			got = max(got, r.Attrs.CompressionType())
		}
		if got != want {
			t.Errorf("%s: the batches have codec %d, want %d", compression, got, want)
		}
	}
}

func TestExistingTopicsAreKeptAndNoted(t *testing.T) {
	var notes []string
	config := kafka.Config{
		Brokers: startFake(t, kfake.SeedTopics(3, "probe_vehicles")),
		Note:    func(note string) { notes = append(notes, note) },
	}
	summary := must(send(t, config, replay.Options{}))
	if len(summary.Topics[3].Partitions) != 3 || len(summary.Topics[0].Partitions) != 2 || len(notes) != 0 {
		t.Errorf("got %+v and the notes %q", summary.Topics, notes)
	}
	must(send(t, config, replay.Options{}))
	if len(notes) != 4 || !strings.Contains(notes[0], "inductive_loops already holds about 120 messages") {
		t.Errorf("got the notes %q", notes)
	}
}

func TestWrongSettingsAreNamed(t *testing.T) {
	for _, c := range []struct {
		config kafka.Config
		want   string
	}{
		{kafka.Config{Brokers: "localhost"}, "HOST:PORT"},
		{kafka.Config{Brokers: "a:1,b:99999"}, `"b:99999"`},
		{kafka.Config{Brokers: "http://a:1"}, "HOST:PORT"},
		{kafka.Config{Brokers: "kafka://me:secret@a:1"}, "no user or password"},
		{kafka.Config{Brokers: "a:1", Compression: "brotli"}, "none, gzip, snappy, lz4 and zstd"},
		{kafka.Config{Brokers: "a:1", Compression: "gzip:10"}, "from 1 to 9"},
		{kafka.Config{Brokers: "a:1", Compression: "snappy:1"}, "no levels"},
	} {
		err := c.config.Check()
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
