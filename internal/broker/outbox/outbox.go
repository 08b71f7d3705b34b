// Package outbox delivers messages in order over a connection that may break,
// for the brokers whose clients leave that to their user.
package outbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
)

// MaxInFlight is enough messages to keep a broker busy that answers each on its own.
// More would only wait in memory, where a client's record of one is many times its size.
const MaxInFlight = 8192

// Link is one connection.
type Link interface {
	// Write sends a message. It may wait for the broker to make room, but not for its answer.
	Write(ctx context.Context, m *replay.Message) (Answer, error)
	// Close may be called during a Write, to end one that does not heed its context.
	Close()
}

// Answer waits for the broker's answer to one message, and returns nil if that is an acknowledgement.
// It must return once the connection has broken.
type Answer func(ctx context.Context) error

// Refusef formats an error about one message. Any other error of a Link, but for those of Busyf,
// is taken for a broken connection.
func Refusef(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

type refusal struct{ err error }

func (r refusal) Error() string { return r.err.Error() }
func (r refusal) Unwrap() error { return r.err }

func isRefusal(err error) bool { return errors.As(err, new(refusal)) }

// Dial connects again. resumed says that the broker remembers the messages that were unanswered,
// so that their answers will yet come. Otherwise they are all written again.
type Dial func(ctx context.Context) (link Link, resumed bool, err error)

// errClosed settles the messages that a closed sink still held.
var errClosed = errors.New("the sink was closed")

// Outbox is a running sender.
type Outbox struct {
	endpoint broker.Endpoint
	dial     Dial
	broke    func(cause error)

	queue *Queue
	acks  broker.Acks
	stop  context.CancelFunc
	done  chan struct{}
	// lastError is nil once the broker has answered again.
	lastError atomic.Pointer[error]
	failures  atomic.Int64
}

// Start takes over a link to an endpoint. Each time that the link breaks, it tells broke the cause, and dials again.
func Start(to broker.Endpoint, link Link, dial Dial, broke func(cause error)) *Outbox {
	ctx, stop := context.WithCancel(context.Background())
	o := &Outbox{endpoint: to, dial: dial, broke: broke, queue: NewQueue(), stop: stop, done: make(chan struct{})}
	go o.run(ctx, link)
	return o
}

func (o *Outbox) run(ctx context.Context, link Link) {
	defer close(o.done)
	var unanswered []*Item
	for link != nil {
		var cause error
		unanswered, cause = o.use(ctx, link, unanswered)
		if ctx.Err() != nil {
			break
		}
		broken := o.endpoint.Broke(cause)
		o.noteFailure(broken)
		o.broke(cause)
		link = o.reconnect(ctx, unanswered)
		// The break stays the cause until a message is answered, since a broker may
		// take every connection and then hang up at the same message.
		o.lastError.Store(&broken)
	}
	for _, item := range append(unanswered, o.queue.Take(ctx)...) {
		o.settle(item, errClosed)
	}
}

// reconnect returns nil once ctx has ended. It never gives up by itself, since the replay has the timeout.
func (o *Outbox) reconnect(ctx context.Context, unanswered []*Item) Link {
	var link Link
	var resumed bool
	connect := func(ctx context.Context) (err error) {
		link, resumed, err = o.dial(ctx)
		return err
	}
	remember := func(outcome error) error {
		if outcome != nil {
			o.noteFailure(outcome)
		}
		return nil
	}
	if broker.Reconnect(ctx, connect, remember) != nil {
		return nil
	}
	if !resumed {
		for _, item := range unanswered {
			item.answer = nil
		}
	}
	return link
}

// use sends until the link breaks.
// It closes the link, and returns the messages that are left, in order, and the first failure.
func (o *Outbox) use(ctx context.Context, link Link, items []*Item) (left []*Item, cause error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	closed := make(chan struct{})
	context.AfterFunc(ctx, func() {
		link.Close()
		close(closed)
	})
	for ctx.Err() == nil {
		items = o.sendAhead(ctx, link, items, fail)
		items = o.sendOneByOne(ctx, link, items, fail)
	}
	<-closed
	return items, context.Cause(ctx)
}

// sendAhead writes in one goroutine and takes answers in another, until the broker is busy or the link breaks.
// It returns the messages that are left, in order.
func (o *Outbox) sendAhead(ctx context.Context, link Link, unwritten []*Item, fail func(error)) []*Item {
	writing, stopWriting := context.WithCancel(ctx)
	defer stopWriting()
	answering, stopAnswering := context.WithCancel(ctx)
	written := NewQueue()
	unsettled := make(chan []*Item)
	go func() {
		next := func() []*Item { return written.Take(answering) }
		unsettled <- o.takeAnswers(ctx, next, stopWriting, fail)
	}()
	for writing.Err() == nil {
		if len(unwritten) == 0 {
			unwritten = o.queue.Take(writing)
			continue
		}
		if err := write(ctx, link, unwritten[0]); err != nil {
			fail(err)
			break
		}
		written.Add(unwritten[0])
		unwritten = unwritten[1:]
	}
	stopAnswering()
	oldest := <-unsettled
	return slices.Concat(oldest, written.Take(answering), unwritten)
}

// write sends an item, unless its answer is already on the way. It fails only if the connection has broken.
func write(ctx context.Context, link Link, item *Item) error {
	if item.answer != nil {
		return nil
	}
	answer, err := link.Write(ctx, &item.Message)
	switch {
	case err == nil:
		item.answer = answer
	case isRefusal(err):
		item.answer = func(context.Context) error { return err }
	default:
		return err
	}
	return nil
}

// takeAnswers settles the written items in order, until next gives none. It returns those that a busy broker has
// turned away, and then those that it had taken when the connection broke.
func (o *Outbox) takeAnswers(ctx context.Context, next func() []*Item, onBusy func(), fail func(error)) (left []*Item) {
	for items := next(); len(items) > 0; items = next() {
		for i, item := range items {
			switch err := o.takeAnswer(ctx, item); {
			case err == nil:
			case isBusy(err):
				left = append(left, item)
				onBusy()
			default:
				fail(err)
				return append(left, items[i:]...)
			}
		}
	}
	return left
}

// takeAnswer settles an item, unless the broker is busy or the connection has broken.
func (o *Outbox) takeAnswer(ctx context.Context, item *Item) error {
	err := item.answer(ctx)
	switch {
	case err == nil, isRefusal(err):
		o.lastError.Store(nil)
		o.settle(item, err)
		return nil
	case isBusy(err):
		item.answer = nil
		o.noteFailure(err)
	}
	return err
}

func (o *Outbox) noteFailure(err error) {
	o.lastError.Store(&err)
	o.failures.Add(1)
}

func (o *Outbox) settle(item *Item, err error) {
	o.acks.Settle(1, err)
	item.Settle(1, err)
}

// Send is as in replay.Sink.
func (o *Outbox) Send(messages []replay.Message, settle func(int, error)) {
	items := Copy(messages, settle)
	o.acks.Add(len(items))
	o.queue.Add(items...)
}

// Pending returns how many messages wait for the broker's answer.
func (o *Outbox) Pending() int { return o.acks.Count().Pending }

// Failures is as in broker.Failures.
func (o *Outbox) Failures() int64 { return o.failures.Load() }

// LastError is as in replay.Retrier.
func (o *Outbox) LastError() error {
	if err := o.lastError.Load(); err != nil {
		return *err
	}
	return nil
}

// Close drops the connection, and with it any message still in flight.
func (o *Outbox) Close() {
	o.stop()
	<-o.done
}
