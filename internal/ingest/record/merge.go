package record

import (
	"container/heap"
	"context"
	"errors"
	"io"
	"iter"
	"time"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// readAheadBytes is shared among a topic's logs.
const readAheadBytes = 8 << 20

// cursor holds the next message of a log, or of the earlier dataset.
type cursor struct {
	message
	partition int32
	// rank puts the earlier dataset, which has 0, before a log of the same partition.
	rank int
	// advance returns io.EOF after the last message.
	advance func() error
}

// merge passes on a topic's messages by time and partition, and within a partition as they arrived.
func (out *output) merge(ctx context.Context, topic string, take func(*cursor) error) error {
	cursors := out.logCursors(topic)
	if stored := out.storedTable(topic); stored != nil {
		next, stop := iter.Pull2(out.earlier.Batches(ctx, stored.Table, time.Time{}, time.Time{}))
		defer stop()
		cursors = append(cursors, storedCursor(next))
	}
	var open cursorHeap
	for _, c := range cursors {
		if err := c.advance(); err == nil {
			heap.Push(&open, c)
		} else if !errors.Is(err, io.EOF) {
			return err
		}
	}
	for len(open) > 0 {
		if err := take(open[0]); err != nil {
			return err
		}
		switch err := open[0].advance(); {
		case err == nil:
			heap.Fix(&open, 0)
		case errors.Is(err, io.EOF):
			heap.Pop(&open)
		default:
			return err
		}
	}
	return nil
}

func (out *output) logCursors(topic string) (cursors []*cursor) {
	logs := out.journal.sortedLogs()
	for _, l := range logs {
		if l.state.Topic == topic {
			c := &cursor{partition: l.state.Partition, rank: 1}
			reader := l.newReader(min(readAheadBytes/len(logs), 256<<10))
			c.advance = func() error { return reader.next(&c.message) }
			cursors = append(cursors, c)
		}
	}
	return cursors
}

// storedTable returns the earlier dataset's table of a topic, or nil.
func (out *output) storedTable(topic string) *schema.Descriptor {
	if out.earlier == nil {
		return nil
	}
	for _, d := range out.earlier.Manifest().SensorDescriptors() {
		if d.Topic == topic {
			return d
		}
	}
	return nil
}

func storedCursor(next func() (*schema.Batch, error, bool)) *cursor {
	c := new(cursor)
	rows, row := table.New(0, nil), 0
	c.advance = func() error {
		for row == rows.Len() {
			batch, err, more := next()
			if !more {
				return io.EOF
			}
			if err != nil {
				return err
			}
			rows, row = (*table.Batch)(batch), 0
		}
		c.readRow(rows, row)
		row++
		return nil
	}
	return c
}

// readRow undoes batchBuilder.add.
func (c *cursor) readRow(b *table.Batch, row int) {
	number := func(column int, null int64) int64 {
		if b.Column(column).IsNull(row) {
			return null
		}
		return b.Column(column).Ints[row]
	}
	bytes := func(column int) []byte {
		if b.Column(column).IsNull(row) {
			return nil
		}
		return append([]byte{}, b.Column(column).Text(row)...)
	}
	c.partition = int32(b.Column(table.RecordedPartition).Ints[row])
	c.message = message{
		time:      b.Times()[row],
		offset:    number(table.RecordedOffset, broker.NoOffset),
		timestamp: number(table.RecordedTimestamp, noTimestamp),
		key:       bytes(table.RecordedKey),
		value:     bytes(table.RecordedValue),
		headers:   bytes(table.RecordedHeaders),
	}
}

// cursorHeap has on top the cursor whose message comes first.
type cursorHeap []*cursor

func (h cursorHeap) Len() int      { return len(h) }
func (h cursorHeap) Swap(i, k int) { h[i], h[k] = h[k], h[i] }
func (h *cursorHeap) Push(c any)   { *h = append(*h, c.(*cursor)) }

func (h cursorHeap) Less(i, k int) bool {
	a, b := h[i], h[k]
	switch {
	case a.time != b.time:
		return a.time < b.time
	case a.partition != b.partition:
		return a.partition < b.partition
	}
	return a.rank < b.rank
}

func (h *cursorHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
