package replay

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// flightBytes bounds the messages that are sent and not yet settled.
const flightBytes = 8 << 20

// parcel stands for the messages of one call to Send.
type parcel struct {
	bytes     int
	due       time.Duration // of the first message
	unsettled atomic.Int64
	settle    func(int, error)
}

// flight keeps track of the parcels that a sink has yet to settle.
type flight struct {
	acknowledged atomic.Int64
	changed      chan struct{} // a parcel was settled in full
	flusher      Flusher       // nil if the sink is none
	fail         context.CancelCauseFunc

	mu      sync.Mutex
	parcels []*parcel // oldest first
	bytes   int
	spare   []*parcel
}

func newFlight(fail context.CancelCauseFunc) *flight {
	return &flight{changed: make(chan struct{}, 1), fail: fail}
}

func (f *flight) newParcel() *parcel {
	if n := len(f.spare); n > 0 {
		p := f.spare[n-1]
		f.spare = f.spare[:n-1]
		return p
	}
	p := new(parcel)
	p.settle = func(count int, err error) {
		if err != nil {
			f.fail(err)
		} else {
			f.acknowledged.Add(int64(count))
		}
		if p.unsettled.Add(-int64(count)) == 0 {
			select {
			case f.changed <- struct{}{}:
			default:
			}
		}
	}
	return p
}

// send hands messages to the sink. The watchdog learns of them only afterwards,
// so a sink that blocks by design, as a pipe to a pager does, is no stall.
func (f *flight) send(sink Sink, messages []Message, bytes int, due time.Duration) {
	p := f.newParcel()
	p.bytes, p.due = bytes, due
	p.unsettled.Store(int64(len(messages)))
	sink.Send(messages, p.settle)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.parcels, f.bytes = append(f.parcels, p), f.bytes+p.bytes
}

// oldest recycles the settled parcels at the front, and returns the first of the rest, or nil.
func (f *flight) oldest() *parcel {
	f.mu.Lock()
	defer f.mu.Unlock()
	for len(f.parcels) > 0 {
		p := f.parcels[0]
		if p.unsettled.Load() > 0 {
			return p
		}
		f.parcels, f.bytes, f.spare = f.parcels[1:], f.bytes-p.bytes, append(f.spare, p)
	}
	return nil
}

// admit waits until a message may join the flight, and returns the latest due time that may join with it.
func (f *flight) admit(ctx context.Context, due, maxSkew time.Duration) (time.Duration, error) {
	for {
		p := f.oldest()
		if p == nil {
			return due + maxSkew, nil
		}
		if due-p.due <= maxSkew && f.bytes < flightBytes {
			return p.due + maxSkew, nil
		}
		if err := f.await(ctx); err != nil {
			return 0, err
		}
	}
}

// drain waits until every parcel is settled.
func (f *flight) drain(ctx context.Context) error {
	for f.oldest() != nil {
		if err := f.await(ctx); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

func (f *flight) await(ctx context.Context) error {
	if f.flusher != nil {
		flushing, stop := context.WithCancel(ctx)
		defer stop()
		go f.flusher.Flush(flushing)
	}
	select {
	case <-f.changed:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// watchdog fails a flight whose oldest parcel makes no headway. Kafka clients
// retry for ever, and their own timeouts count from a record's timestamp.
type watchdog struct {
	timeout   time.Duration
	sink      Sink
	head      *parcel
	due       time.Duration
	unsettled int64
	since     time.Time
}

func (w *watchdog) check(f *flight, now time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, p := range f.parcels {
		unsettled := p.unsettled.Load()
		switch {
		case unsettled == 0:
			continue
		case p != w.head || p.due != w.due || unsettled != w.unsettled:
			w.head, w.due, w.unsettled, w.since = p, p.due, unsettled, now
		case now.Sub(w.since) >= w.timeout:
			f.fail(w.timeoutError())
		}
		return
	}
	w.head = nil
}

// timeoutError names the cause, where the sink knows one.
func (w *watchdog) timeoutError() error {
	what := fmt.Sprintf("a message has had no acknowledgement for %s (--timeout)", w.timeout)
	if retrier, ok := w.sink.(Retrier); ok {
		if cause := retrier.LastError(); cause != nil {
			return fmt.Errorf("%s: %w", what, cause)
		}
	}
	return fmt.Errorf("%s: check that the brokers are up and within reach, or allow more time", what)
}
