// Package outbox delivers messages in order over a connection that may break,
// for the brokers whose clients leave that to their user.
package outbox

import (
	"context"
	"errors"
	"time"

	"github.com/tracekit/tracekit/replay"
)

// Pause is the time between attempts to connect again. The replay has the timeout.
const Pause = 200 * time.Millisecond

// Link is one connection.
type Link interface {
	// Write may wait for the broker to make room, but not for its answer.
	Write(ctx context.Context, m *replay.Message) (Answer, error)
	Close()
}

// Answer waits for the broker's. It fails once the connection has.
type Answer func(ctx context.Context) error

// Refusal is an error about one message. Any other is taken for a broken connection.
type Refusal struct{ Err error }

func (r Refusal) Error() string { return r.Err.Error() }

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
}

// Start takes over a link. broke is called each time that one breaks.
func Start(link Link, dial Dial, broke func()) *Outbox {
	ctx, stop := context.WithCancel(context.Background())
	o := &Outbox{queue: NewQueue(), stop: stop, done: make(chan struct{})}
	go func() {
		defer close(o.done)
		var unanswered []*Item
		for link != nil {
			unanswered = o.use(ctx, link, unanswered)
			if link.Close(); ctx.Err() == nil {
				broke()
			}
			link = reconnect(ctx, dial, unanswered)
		}
		for _, item := range append(unanswered, o.queue.Take(ctx)...) {
			item.Settle(1, errClosed)
		}
	}()
	return o
}

// reconnect returns nil once ctx has ended.
func reconnect(ctx context.Context, dial Dial, unanswered []*Item) Link {
	for {
		select {
		case <-time.After(Pause):
		case <-ctx.Done():
			return nil
		}
		if link, resumed, err := dial(ctx); err == nil {
			for i := 0; i < len(unanswered) && !resumed; i++ {
				unanswered[i].answer = nil
			}
			return link
		}
	}
}

// use writes in one goroutine and takes answers in another, until the link breaks. It returns what is left, in order.
func (o *Outbox) use(ctx context.Context, link Link, unwritten []*Item) []*Item {
	ctx, fail := context.WithCancel(ctx)
	written, unanswered := NewQueue(), make(chan []*Item)
	go func() { unanswered <- takeAnswers(ctx, written, fail) }()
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
				fail()
				break
			}
			item.answer = answer
		}
		written.Add(unwritten[0])
		unwritten = unwritten[1:]
	}
	fail()
	return append(append(<-unanswered, written.Take(ctx)...), unwritten...)
}

func refused(err error) bool { return errors.As(err, new(Refusal)) }

func takeAnswers(ctx context.Context, written *Queue, fail func()) []*Item {
	for ctx.Err() == nil {
		for items := written.Take(ctx); len(items) > 0; items = items[1:] {
			err := items[0].answer(ctx)
			if err != nil && !refused(err) {
				fail()
				return items
			}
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
