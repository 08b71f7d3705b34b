// Package outbox delivers messages in order over a connection that may break,
// for the brokers whose clients leave that to their user.
package outbox

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/tracekit/tracekit/internal/endpoint"
	"github.com/tracekit/tracekit/replay"
)

// Pause is the time between attempts to connect again. The replay has the timeout.
const Pause = 200 * time.Millisecond

// Link is one connection.
type Link interface {
	// Write may wait for the broker to make room, but not for its answer.
	Write(ctx context.Context, m *replay.Message) (Answer, error)
	// Close may be called during a Write, to end one that does not heed its context.
	Close()
}

// Answer waits for the broker's. It fails once the connection has.
type Answer func(ctx context.Context) error

// Refusal is an error about one message. Any other is taken for a broken connection.
type Refusal struct{ Err error }

func (r Refusal) Error() string { return r.Err.Error() }
func (r Refusal) Unwrap() error { return r.Err }

// Dial connects again. resumed says that the broker remembers what was
// unanswered, so that those answers will yet come. Otherwise it is all written again.
type Dial func(ctx context.Context) (link Link, resumed bool, err error)

// errClosed settles what a closed sink still held.
var errClosed = errors.New("the sink was closed")

// Outbox is a running sender.
type Outbox struct {
	queue *Queue
	stop  context.CancelFunc
	done  chan struct{}
	// lastError is nil once the broker has answered again.
	lastError atomic.Pointer[error]
}

// Start takes over a link to an endpoint. broke is told the cause each time that one breaks.
func Start(to endpoint.Endpoint, link Link, dial Dial, broke func(cause error)) *Outbox {
	ctx, stop := context.WithCancel(context.Background())
	o := &Outbox{queue: NewQueue(), stop: stop, done: make(chan struct{})}
	go func() {
		defer close(o.done)
		var unanswered []*Item
		for link != nil {
			var cause error
			unanswered, cause = o.use(ctx, link, unanswered)
			if ctx.Err() != nil {
				break
			}
			broken := to.Broke(cause)
			o.lastError.Store(&broken)
			broke(cause)
			link = o.reconnect(ctx, dial, unanswered)
			o.lastError.Store(&broken) // A broker may take every connection, and hang up at the same message.
		}
		for _, item := range append(unanswered, o.queue.Take(ctx)...) {
			item.Settle(1, errClosed)
		}
	}()
	return o
}

// LastError is as in replay.Retrier.
func (o *Outbox) LastError() error {
	if err := o.lastError.Load(); err != nil {
		return *err
	}
	return nil
}

// reconnect returns nil once ctx has ended.
func (o *Outbox) reconnect(ctx context.Context, dial Dial, unanswered []*Item) Link {
	for {
		select {
		case <-time.After(Pause):
		case <-ctx.Done():
			return nil
		}
		link, resumed, err := dial(ctx)
		if err != nil {
			o.lastError.Store(&err)
			continue
		}
		for i := 0; i < len(unanswered) && !resumed; i++ {
			unanswered[i].answer = nil
		}
		return link
	}
}

// use writes in one goroutine and takes answers in another, until the link breaks.
// It closes the link, and returns what is left, in order, and the first failure.
func (o *Outbox) use(ctx context.Context, link Link, unwritten []*Item) (left []*Item, cause error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	closed := make(chan struct{})
	context.AfterFunc(ctx, func() {
		link.Close()
		close(closed)
	})
	written, unanswered := NewQueue(), make(chan []*Item)
	go func() { unanswered <- o.takeAnswers(ctx, written, fail) }()
	for ctx.Err() == nil {
		if len(unwritten) == 0 {
			unwritten = o.queue.Take(ctx)
			continue
		}
		if item := unwritten[0]; item.answer == nil {
			answer, err := link.Write(ctx, &item.Message)
			if refused(err) {
				answer = func(context.Context) error { return err }
			} else if err != nil {
				fail(err)
				break
			}
			item.answer = answer
		}
		written.Add(unwritten[0])
		unwritten = unwritten[1:]
	}
	<-closed
	return append(append(<-unanswered, written.Take(ctx)...), unwritten...), context.Cause(ctx)
}

func refused(err error) bool { return errors.As(err, new(Refusal)) }

func (o *Outbox) takeAnswers(ctx context.Context, written *Queue, fail func(error)) []*Item {
	for ctx.Err() == nil {
		for items := written.Take(ctx); len(items) > 0; items = items[1:] {
			err := items[0].answer(ctx)
			if err != nil && !refused(err) {
				fail(err)
				return items
			}
			o.lastError.Store(nil)
			items[0].Settle(1, err)
		}
	}
	return nil
}

// Send is as in replay.Sink.
func (o *Outbox) Send(messages []replay.Message, settle func(int, error)) {
	items := make([]*Item, len(messages))
	for i := range messages {
		items[i] = Copy(&messages[i], settle)
	}
	o.queue.Add(items...)
}

// Close drops the connection, and with it any message still in flight.
func (o *Outbox) Close() {
	o.stop()
	<-o.done
}
