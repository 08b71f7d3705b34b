package outbox

import (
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

// Copy makes items that outlast the call to Send. They share their memory, which spares allocations.
func Copy(messages []replay.Message, settle func(int, error)) []*Item {
	var bytes, headers int
	for i := range messages {
		m := &messages[i]
		bytes += len(m.Key) + len(m.Value)
		headers += len(m.Headers)
		for _, h := range m.Headers {
			bytes += len(h.Value)
		}
	}
	spareBytes := make([]byte, bytes)
	spareHeaders := make([]replay.Header, headers)
	all := make([]Item, len(messages))
	items := make([]*Item, len(messages))
	for i := range messages {
		all[i] = Item{Message: messages[i], Settle: settle}
		m := &all[i].Message
		m.Key = cloneInto(&spareBytes, m.Key)
		m.Value = cloneInto(&spareBytes, m.Value)
		m.Headers = cloneInto(&spareHeaders, m.Headers)
		for h := range m.Headers {
			m.Headers[h].Value = cloneInto(&spareBytes, m.Headers[h].Value)
		}
		items[i] = &all[i]
	}
	return items
}

// cloneInto takes the memory for a copy from the start of spare. It keeps nil apart from empty.
func cloneInto[T any](spare *[]T, original []T) []T {
	if original == nil {
		return nil
	}
	n := copy(*spare, original)
	clone := (*spare)[:n:n]
	*spare = (*spare)[n:]
	return clone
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
