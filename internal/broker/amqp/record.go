package amqp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/Azure/go-amqp"

	"github.com/tracekit/tracekit/internal/broker"
)

// Record implements broker.Recorder.
func (c Config) Record(ctx context.Context, r broker.Recording) error {
	// An exchange matches wildcards in a routing key itself.
	needsList := func(topic string) bool { return broker.IsPattern(topic) && targetOf(topic, "").key == "" }
	if len(r.Topics) == 0 || slices.ContainsFunc(r.Topics, needsList) {
		return broker.Misuse(errors.New("AMQP has no way to list addresses: name each with --topic"))
	}
	warn := broker.OrDiscard(c.Warn)
	topics := slices.Compact(slices.Sorted(slices.Values(r.Topics)))
	m := c.newMember(broker.Subscription{Topics: topics}, 0)
	m.transient = true // A killed recorder would leave a durable subscription behind, to fill up for ever.
	m.handle = func(topic int, received []*amqp.Message) error {
		d := broker.Delivery{Topic: topics[topic], TopicID: topicID(m.endpoint, topics[topic])}
		for _, from := range received {
			message, err := recorded(from)
			if err != nil {
				return fmt.Errorf("a message at %s %w", d.Topic, err)
			}
			d.Messages = append(d.Messages, message)
		}
		return r.Take(d)
	}
	ready := r.Ready
	r.Ready = func() error {
		switch {
		case m.readsQueues():
			warn("a queue gives each message to one reader, so its other readers do not get what is recorded")
		case r.Resumed:
			warn("AMQP keeps no log, so what was sent since this recording stopped is missing")
		}
		return ready()
	}
	return broker.RecordMember(ctx, r, c.String(), c.Warn, m)
}

func recorded(from *amqp.Message) (broker.Received, error) {
	m := broker.Received{Offset: broker.NoOffset, Headers: broker.SortedHeaders(from.ApplicationProperties, toBytes)}
	switch body := from.Value.(type) {
	case nil:
		if len(from.Sequence) > 0 {
			return m, errStructuredBody
		}
		if len(from.Data) > 0 {
			m.Value = append([]byte{}, slices.Concat(from.Data...)...)
		}
	case string, []byte:
		m.Value = toBytes(body)
	default:
		return m, errStructuredBody
	}
	if p := from.Properties; p != nil {
		if p.CreationTime != nil && p.CreationTime.UnixMilli() > 0 { // Some clients send 0 for none.
			m.Timestamp = *p.CreationTime
		}
		if p.Subject != nil {
			m.Key = toBytes(*p.Subject)
		}
	}
	return m, nil
}

var errStructuredBody = errors.New("has an AMQP map, list or number for its body, which a recording cannot keep: " +
	"record an address whose messages are bytes or text")

// toBytes gives a typed value as text.
func toBytes(value any) []byte {
	switch value := value.(type) {
	case nil:
		return nil
	case []byte:
		return append([]byte{}, value...)
	case time.Time:
		return value.UTC().AppendFormat(nil, time.RFC3339Nano)
	}
	return fmt.Append([]byte{}, value)
}
