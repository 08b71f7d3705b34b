// Package kafka is the replay sink for Apache Kafka. Delivery is idempotent
// and acknowledged by all in-sync replicas.
package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tracekit/tracekit/replay"
)

// dialTimeout bounds the wait for a first answer.
const dialTimeout = 5 * time.Second

// Sink sends a replay's messages to a Kafka cluster.
type Sink struct {
	config Config
	client *kgo.Client
	topics []string
	spare  sync.Pool // of *shipment
}

var _ replay.Sink = (*Sink)(nil)

// Dial connects to a cluster, and fails within seconds if none answers.
func Dial(ctx context.Context, config Config) (*Sink, error) {
	options, err := config.clientOptions()
	if err != nil {
		return nil, err
	}
	if config.Note == nil {
		config.Note = func(string) {}
	}
	client, err := kgo.NewClient(options...)
	if err != nil {
		return nil, err
	}
	if err := ping(ctx, client); err != nil {
		client.Close()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, explainDial(config, err)
	}
	return &Sink{config: config, client: client}, nil
}

// ping asks all the seed brokers at once, so that a dead one costs no time.
func ping(ctx context.Context, client *kgo.Client) (err error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	seeds := client.SeedBrokers()
	results := make(chan error, len(seeds))
	for _, seed := range seeds {
		go func() {
			_, err := seed.Request(ctx, brokersOnly())
			results <- err
		}()
	}
	for range seeds {
		select {
		case result := <-results:
			if result == nil {
				return nil
			}
			err = mostTelling(err, result)
		case <-ctx.Done():
			return mostTelling(err, ctx.Err())
		}
	}
	return err
}

// Close drops the connections, and with them any message still in flight.
func (s *Sink) Close() { s.client.Close() }

// shipment is the client's records for one Send, allocated together and reused.
type shipment struct {
	records   []kgo.Record
	unsettled int // the client runs promises one at a time
	settle    func(int, error)
	promise   func(*kgo.Record, error)
}

func (s *Sink) newShipment() *shipment {
	if sh, ok := s.spare.Get().(*shipment); ok {
		return sh
	}
	sh := new(shipment)
	sh.promise = func(r *kgo.Record, err error) {
		if err != nil {
			err = explainProduce(r, err)
		}
		sh.settle(1, err)
		if sh.unsettled--; sh.unsettled == 0 {
			s.spare.Put(sh)
		}
	}
	return sh
}

// Send implements replay.Sink.
func (s *Sink) Send(messages []replay.Message, settle func(int, error)) {
	sh := s.newShipment()
	records := slices.Grow(sh.records[:0], len(messages))[:len(messages)]
	sh.records, sh.unsettled, sh.settle = records, len(messages), settle
	for i := range messages {
		m := &messages[i]
		records[i] = kgo.Record{Topic: s.topics[m.Topic], Partition: m.Partition, Key: m.Key, Value: m.Value, Timestamp: m.Timestamp}
		s.client.Produce(context.Background(), &records[i], sh.promise)
	}
}

func explainProduce(r *kgo.Record, err error) error {
	remedy := "see the broker's log"
	switch {
	case errors.Is(err, kerr.MessageTooLarge), errors.Is(err, kerr.RecordListTooLarge):
		remedy = "raise the topic's max.message.bytes"
	case errors.Is(err, kerr.TopicAuthorizationFailed):
		remedy = "grant this user Write on the topic"
	}
	return fmt.Errorf("a message for %s, partition %d, was refused (%w): %s", r.Topic, r.Partition, err, remedy)
}
