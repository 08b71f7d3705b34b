package outbox

import (
	"bytes"
	"context"
	"sync"

	"github.com/tracekit/tracekit/replay"
)

// Item is a copy of a message, and whom to tell of its fate.
type Item struct {
	replay.Message
	Settle func(count int, err error)
	answer Answer
}

// Copy makes an item that outlasts the call to Send.
func Copy(m *replay.Message, settle func(int, error)) *Item {
	item := &Item{Message: *m, Settle: settle}
	item.Key, item.Value, item.Headers = bytes.Clone(m.Key), bytes.Clone(m.Value), nil
	for _, h := range m.Headers {
		item.Headers = append(item.Headers, replay.Header{Key: h.Key, Value: bytes.Clone(h.Value)})
	}
	return item
}

// Queue passes items from any goroutines to one, and never makes them wait.
type Queue struct {
	mu    sync.Mutex
	items []*Item
	added chan struct{}
}

// NewQueue returns an empty queue.
func NewQueue() *Queue { return &Queue{added: make(chan struct{}, 1)} }

// Add puts items at the end.
func (q *Queue) Add(items ...*Item) {
	q.mu.Lock()
	q.items = append(q.items, items...)
	q.mu.Unlock()
	select {
	case q.added <- struct{}{}:
	default:
	}
}

// Take waits for items, and returns all that there are. Once ctx has ended it does not wait.
func (q *Queue) Take(ctx context.Context) (items []*Item) {
	for {
		q.mu.Lock()
		items, q.items = q.items, nil
		q.mu.Unlock()
		if len(items) > 0 || ctx.Err() != nil {
			return items
		}
		select {
		case <-q.added:
		case <-ctx.Done():
		}
	}
}
