package relay

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
)

// fakePublisher hands each Send to a function.
type fakePublisher struct {
	broker.Publisher
	send      func(settle func(int, error))
	lastError error
}

func (p fakePublisher) Send(_ []replay.Message, settle func(int, error)) { p.send(settle) }
func (p fakePublisher) LastError() error                                 { return p.lastError }

func forward(ctx context.Context, p fakePublisher, messages int) error {
	h := &hop{config: new(Config), publisher: p, partitions: 1}
	return h.forward(ctx, make([]replay.Message, messages))
}

// A sink settles from several goroutines, so the last success may come in the midst of a failure.
func TestAFailureIsNotOvertakenByTheLastSuccess(t *testing.T) {
	refused := errors.New("refused")
	for round := range 20_000 {
		var settling sync.WaitGroup
		var ready atomic.Int32
		err := forward(t.Context(), fakePublisher{send: func(settle func(int, error)) {
			for _, outcome := range []error{refused, nil} {
				settling.Go(func() {
					ready.Add(1)
					for spins := 0; ready.Load() < 2; spins++ {
						if spins > 1000 {
							runtime.Gosched()
						}
					}
					settle(1, outcome)
				})
			}
		}}, 2)
		settling.Wait()
		if !errors.Is(err, refused) {
			t.Fatalf("round %d gave %v, so the refused message counts as read", round, err)
		}
	}
}

func TestATimeoutNamesTheSinksCause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cause := errors.New("too few replicas")
		err := forward(t.Context(), fakePublisher{send: func(func(int, error)) {}, lastError: cause}, 1)
		if !errors.Is(err, cause) {
			t.Errorf("got %v", err)
		}
	})
}
