package replay

import (
	"context"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tracekit/tracekit/internal/base/sentinel"
)

// maxInFlightBytes bounds the messages that are sent and not yet settled.
const maxInFlightBytes = 8 << 20

// messageBatch stands for the messages of one call to Send.
type messageBatch struct {
	messages, bytes int
	// due is that of the first message, or earlier.
	due       time.Duration
	unsettled atomic.Int64
	settle    func(int, error)
}

// inFlight keeps track of the batches that a sink has yet to settle.
type inFlight struct {
	sink         Sink
	maxMessages  int
	fail         context.CancelCauseFunc
	acknowledged atomic.Int64
	// settled gets a value when a batch has been settled in full.
	settled chan struct{}
	// admitting lets one worker at a time wait for that.
	admitting sync.Mutex

	mu      sync.Mutex
	batches []*messageBatch // The oldest comes first.
	// messages and bytes are those of the batches.
	messages, bytes int
	spare           []*messageBatch
}

func newInFlight(sink Sink, fail context.CancelCauseFunc) *inFlight {
	f := &inFlight{sink: sink, maxMessages: math.MaxInt, fail: fail, settled: make(chan struct{}, 1)}
	if limiter, ok := sink.(Limiter); ok && limiter.MaxInFlight() > 0 {
		f.maxMessages = limiter.MaxInFlight()
	}
	return f
}

func (f *inFlight) newBatch() *messageBatch {
	f.mu.Lock()
	defer f.mu.Unlock()
	if n := len(f.spare); n > 0 {
		b := f.spare[n-1]
		f.spare = f.spare[:n-1]
		return b
	}
	b := new(messageBatch)
	b.settle = func(count int, err error) {
		if err != nil {
			f.fail(err)
		} else {
			f.acknowledged.Add(int64(count))
		}
		left := b.unsettled.Add(-int64(count))
		if left == 0 {
			select {
			case f.settled <- struct{}{}:
			default:
			}
		}
	}
	return b
}

// send hands messages to the sink. The watchdog learns of them only afterwards,
// so a sink that blocks by design, as a pipe to a pager does, is no stall.
func (f *inFlight) send(messages []Message, bytes int, due time.Duration) {
	b := f.newBatch()
	b.messages = len(messages)
	b.bytes = bytes
	b.due = due
	b.unsettled.Store(int64(len(messages)))
	f.sink.Send(messages, b.settle)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.batches = append(f.batches, b)
	f.messages += b.messages
	f.bytes += bytes
}

// oldest recycles the settled batches at the front, and returns the due time of the first of the rest.
func (f *inFlight) oldest() (due time.Duration, found bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for len(f.batches) > 0 {
		b := f.batches[0]
		if b.unsettled.Load() > 0 {
			return b.due, true
		}
		f.batches = f.batches[1:]
		f.messages -= b.messages
		f.bytes -= b.bytes
		f.spare = append(f.spare, b)
	}
	return 0, false
}

func (f *inFlight) isFull() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.bytes >= maxInFlightBytes || f.messages >= f.maxMessages
}

// admit waits until a message may be sent, and returns the latest due time that may be sent with it.
func (f *inFlight) admit(ctx context.Context, due, maxSkew time.Duration) (time.Duration, error) {
	f.admitting.Lock()
	defer f.admitting.Unlock()
	for {
		oldest, found := f.oldest()
		if !found {
			return due + maxSkew, nil
		}
		if due-oldest <= maxSkew && !f.isFull() {
			return oldest + maxSkew, nil
		}
		if err := f.await(ctx); err != nil {
			return 0, err
		}
	}
}

// drain waits until every batch is settled.
func (f *inFlight) drain(ctx context.Context) error {
	for {
		if _, found := f.oldest(); !found {
			return context.Cause(ctx)
		}
		if err := f.await(ctx); err != nil {
			return err
		}
	}
}

func (f *inFlight) await(ctx context.Context) error {
	if flusher, ok := f.sink.(Flusher); ok {
		flushing, stop := context.WithCancel(ctx)
		defer stop()
		go flusher.Flush(flushing)
	}
	select {
	case <-f.settled:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// watchdog fails a replay whose oldest batch makes no headway. Kafka clients
// retry for ever, and their own timeouts count from a record's timestamp.
type watchdog struct {
	timeout time.Duration
	// The oldest batch has been in this state since some time.
	state batchState
	since time.Time
}

// batchState has the due time too, since a batch is reused for later messages.
type batchState struct {
	batch     *messageBatch
	due       time.Duration
	unsettled int64
}

func (w *watchdog) check(f *inFlight, now time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, b := range f.batches {
		state := batchState{b, b.due, b.unsettled.Load()}
		switch {
		case state.unsettled == 0:
			continue
		case state != w.state:
			w.state = state
			w.since = now
		case now.Sub(w.since) >= w.timeout:
			f.fail(timeoutError(f.sink, w.timeout))
		}
		return
	}
	w.state = batchState{}
}

// timeoutError names the cause, where the sink knows one.
func timeoutError(sink Sink, timeout time.Duration) error {
	const what = "a message has had no acknowledgement for %s (--timeout): "
	if retrier, ok := sink.(Retrier); ok {
		if cause := retrier.LastError(); cause != nil {
			return sentinel.Errorf(ErrTimeout, what+"%w", timeout, cause)
		}
	}
	return sentinel.Errorf(ErrTimeout,
		what+"check that the brokers are up and within reach, or allow more time", timeout)
}
