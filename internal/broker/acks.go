package broker

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/tracekit/tracekit/replay"
)

// Acks counts the acknowledgements of the messages that are sent through it.
// The zero value is ready, and any goroutine may use it.
type Acks struct {
	// One lock covers the counts and the error, so that no message is seen as settled before its error is.
	mu      sync.Mutex
	count   AckCount
	changed chan struct{} // If somebody waits, this is closed when a message is settled.
}

// AckCount is the state of an [Acks] at one moment.
type AckCount struct {
	Acknowledged int64
	// Pending is how many messages are neither acknowledged nor refused.
	Pending int
	// Since is when the wait for the next answer began.
	Since time.Time
	// Err is the first refusal.
	Err error
}

// Send passes messages to a sink, and counts them and the answers.
func (a *Acks) Send(sink replay.Sink, messages []replay.Message) {
	a.Add(len(messages))
	sink.Send(messages, a.Settle)
}

// Add counts messages that are about to be sent.
func (a *Acks) Add(messages int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.count.Pending == 0 {
		a.count.Since = time.Now()
	}
	a.count.Pending += messages
}

// Settle counts the answer to some messages, as replay.Sink's Send reports it.
func (a *Acks) Settle(messages int, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err == nil {
		a.count.Acknowledged += int64(messages)
	}
	a.count.Pending -= messages
	a.count.Since = time.Now()
	a.count.Err = cmp.Or(a.count.Err, err)
	if a.changed != nil {
		close(a.changed)
		a.changed = nil
	}
}

// Count returns the counts so far.
func (a *Acks) Count() AckCount {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.count
}

// Wait waits until no message is pending. It returns early with the first refusal, or with the cause of ctx.
func (a *Acks) Wait(ctx context.Context) error {
	for {
		count, changed := a.watch()
		if count.Err != nil || count.Pending == 0 {
			return count.Err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (a *Acks) watch() (AckCount, <-chan struct{}) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.changed == nil {
		a.changed = make(chan struct{})
	}
	return a.count, a.changed
}
