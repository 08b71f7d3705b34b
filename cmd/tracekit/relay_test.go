package main

import (
	"context"
	"errors"
	"io"
	"testing"

	"github.com/tracekit/tracekit/internal/bench/relay"
	"github.com/tracekit/tracekit/internal/broker"
)

// failsAtStop is a broker whose reader fails while it is stopped, as when the messages in flight are refused.
type failsAtStop struct {
	broker.Broker
	err error
}

func (b failsAtStop) Subscribe(_ context.Context, s broker.Subscription) (func(), error) {
	return func() { s.Fail(b.err) }, nil
}

func TestARelayThatFailsAfterCtrlCSaysSo(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	refused := errors.New("refused")
	config := relay.Config{From: failsAtStop{err: refused}, Routes: []relay.Route{{Optional: true}}}
	if err := runRelay(ctx, &console{results: io.Discard}, config); !errors.Is(err, refused) {
		t.Errorf("got %v", err)
	}
}
