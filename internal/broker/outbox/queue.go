package outbox

import (
	"bytes"
	"context"
	"sync"

	"github.com/tracekit/tracekit/replay"
)

// Item is a copy of a message, and the function to tell of the broker's answer.
type Item struct {
	Message replay.Message
	Settle  func(count int, err error)
	answer  Answer
}

// Copy makes an item that outlasts the call to Send.
func Copy(m *replay.Message, settle func(int, error)) *Item {
	item := &Item{Message: *m, Settle: settle}
	copied := &item.Message
	copied.Key = bytes.Clone(m.Key)
	copied.Value = bytes.Clone(m.Value)
	copied.Headers = nil
	for _, h := range m.Headers {
		copied.Headers = append(copied.Headers, replay.Header{Key: h.Key, Value: bytes.Clone(h.Value)})
	}
	return item
}

// Queue passes items from any goroutines to one, and never makes those that add wait.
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
		items = q.items
		q.items = nil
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
