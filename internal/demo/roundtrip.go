package demo

import (
	"context"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/broker/embedded"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/replay/kafka"
)

const readTimeout = 20 * time.Second

// Received is what a consumer read from one topic.
type Received struct {
	Messages, Bytes int64
	Last            string // the latest value
}

// RoundTrip replays a dataset onto an embedded broker, and reads it back with an ordinary Kafka client.
func RoundTrip(ctx context.Context, dataset *datasets.Dataset, options replay.Options) (replay.Summary, map[string]Received, error) {
	b, err := embedded.Start("127.0.0.1:0", embedded.DefaultMemory)
	if err != nil {
		return replay.Summary{}, nil, err
	}
	defer b.Close()
	sink, err := kafka.Dial(ctx, kafka.Config{Brokers: b.Address()})
	if err != nil {
		return replay.Summary{}, nil, err
	}
	defer sink.Close()
	sent, err := replay.Run(ctx, dataset, sink, options)
	if err != nil {
		return sent, nil, err
	}
	received, err := readBack(ctx, b.Address(), sent)
	return sent, received, err
}

func readBack(ctx context.Context, address string, sent replay.Summary) (map[string]Received, error) {
	client, err := kgo.NewClient(kgo.SeedBrokers(address))
	if err != nil {
		return nil, err
	}
	defer client.Close()
	for _, topic := range sent.Topics {
		client.AddConsumeTopics(topic.Name)
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	received := map[string]Received{}
	for total := int64(0); total < sent.Sent; {
		fetches := client.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			return nil, fmt.Errorf("only %d of %d messages came back: %w", total, sent.Sent, err)
		}
		fetches.EachRecord(func(r *kgo.Record) {
			topic := received[r.Topic]
			topic.Messages++
			topic.Bytes += int64(len(r.Key) + len(r.Value))
			topic.Last = max(topic.Last, string(r.Value)) // values start with their time
			received[r.Topic] = topic
			total++
		})
	}
	return received, nil
}
