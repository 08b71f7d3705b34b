package bench

import (
	"context"
	"testing"

	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/broker/embedded"
	"github.com/tracekit/tracekit/internal/broker/kafka"
	"github.com/tracekit/tracekit/replay"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func rate(text string) replay.Rate { return must(replay.ParseRate(text)) }

func embeddedBroker(t *testing.T) broker.Broker {
	b := must(embedded.Start("127.0.0.1:0", embedded.DefaultMemory))
	t.Cleanup(b.Close)
	return kafka.Config{Brokers: b.Address()}
}

// faultyBroker is a broker whose publishers pass each Send through a function.
type faultyBroker struct {
	broker.Broker
	send func(sink replay.Sink, messages []replay.Message, settle func(int, error))
}

type faultyPublisher struct {
	broker.Publisher
	send func(sink replay.Sink, messages []replay.Message, settle func(int, error))
}

func (m faultyBroker) Publisher(ctx context.Context) (broker.Publisher, error) {
	p, err := m.Broker.Publisher(ctx)
	return faultyPublisher{p, m.send}, err
}

func (p faultyPublisher) Send(messages []replay.Message, settle func(int, error)) {
	p.send(p.Publisher, messages, settle)
}

type counts struct{ sent, received, lost, duplicated, reordered int64 }

func wantCounts(t *testing.T, f result.Figures, want counts) {
	t.Helper()
	if got := (counts{f.Sent, f.Received, f.Lost, f.Duplicated, f.Reordered}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func synthetic(count int, o *replay.Options) replay.Source {
	return must(Synthetic{Count: count, Hertz: 1, Bytes: 100}.Prepare(o))
}
