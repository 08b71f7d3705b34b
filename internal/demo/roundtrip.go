package demo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/broker/embedded"
	"github.com/tracekit/tracekit/internal/broker/kafka"
	"github.com/tracekit/tracekit/replay"
)

const readTimeout = 20 * time.Second

// Received is what a consumer read from one topic.
type Received struct {
	Messages, Bytes int64
	Last            string // the latest value
}

// startBroker starts an embedded broker, and connects a publisher to it. stop ends both.
func startBroker(ctx context.Context, memory int64) (b broker.Broker, sink replay.Sink, stop func(), err error) {
	server, err := embedded.Start("127.0.0.1:0", memory)
	if err != nil {
		return nil, nil, nil, err
	}
	b = kafka.Config{Brokers: server.Address()}
	publisher, err := b.Publisher(ctx)
	if err != nil {
		server.Close()
		return nil, nil, nil, err
	}
	stop = func() {
		publisher.Close()
		server.Close()
	}
	return b, publisher, stop, nil
}

// RoundTrip replays a dataset onto an embedded broker, and reads it back. What was received is listed by topic.
func RoundTrip(
	ctx context.Context, dataset *datasets.Dataset, options replay.Options,
) (sent replay.Summary, received map[string]Received, err error) {
	b, sink, stop, err := startBroker(ctx, embedded.DefaultMemory)
	if err != nil {
		return sent, nil, err
	}
	defer stop()
	sent, err = replay.Run(ctx, dataset, sink, options)
	if err != nil {
		return sent, nil, err
	}
	received, err = readBack(ctx, b, sent)
	return sent, received, err
}

func readBack(ctx context.Context, b broker.Broker, sent replay.Summary) (map[string]Received, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	reading, end := context.WithCancelCause(ctx)
	defer end(nil)
	s := broker.Subscription{FromStart: true, Fail: end}
	for _, topic := range sent.Topics {
		s.Topics = append(s.Topics, topic.Name)
	}
	received := map[string]Received{}
	var total int64
	s.Handle = func(messages []replay.Message) error {
		for _, m := range messages {
			topic := received[s.Topics[m.Topic]]
			topic.Messages++
			topic.Bytes += int64(len(m.Key) + len(m.Value))
			topic.Last = max(topic.Last, string(m.Value)) // Values start with their time.
			received[s.Topics[m.Topic]] = topic
		}
		total += int64(len(messages))
		if total >= sent.Sent {
			end(nil)
		}
		return nil
	}
	stop, err := b.Subscribe(ctx, s)
	if err != nil {
		return nil, err
	}
	<-reading.Done()
	stop()
	if total < sent.Sent {
		return nil, fmt.Errorf("only %d of %d messages came back: %w", total, sent.Sent, context.Cause(reading))
	}
	return received, nil
}

// Compare returns an error unless each topic has given back as many messages and bytes as were sent.
func Compare(sent replay.Summary, received map[string]Received) error {
	for _, topic := range sent.Topics {
		if got := received[topic.Name]; got.Messages != topic.Sent || got.Bytes != topic.Bytes {
			return errors.New("what came back differs from what was sent: please report this as a fault in tracekit")
		}
	}
	return nil
}
