package replay

import (
	"context"
	"math"
	"time"
)

const (
	chunkEntries = 4096
	chunksAhead  = 8
	never        = math.MaxInt64
)

// entry is one message to be sent.
type entry struct {
	block     *block
	due       time.Duration // simulated time since the begin
	row       int32
	partition int32
}

// chunk is consecutive entries, or the error that ends them.
type chunk struct {
	entries []entry
	err     error
}

// cursor is the schedule's place in one topic's blocks.
type cursor struct {
	blocks <-chan *block
	block  *block // nil after the last
	row    int
}

// fill moves on to the next block.
func (c *cursor) fill() error {
	c.block, c.row = <-c.blocks, 0
	if c.block == nil {
		return nil
	}
	return c.block.err
}

// next returns the earliest time that the cursor's next row may have.
func (c *cursor) next() int64 {
	switch {
	case c.block == nil:
		return never
	case c.row < c.block.Len():
		return c.block.Times()[c.row]
	}
	return c.block.Next()
}

// scheduler merges the topics into one sequence.
type scheduler struct {
	router
	out     chan<- chunk
	entries []entry
}

// schedule sends every message's entry, ordered by due time, table and row, and closes the channel.
func (j *job) schedule(ctx context.Context, cursors []*cursor, out chan<- chunk) {
	defer close(out)
	s := &scheduler{router: router{job: j}, out: out}
	err := s.merge(ctx, cursors)
	s.flush(ctx)
	if err != nil {
		s.pass(ctx, chunk{err: err})
	}
}

func (s *scheduler) merge(ctx context.Context, cursors []*cursor) error {
	for ctx.Err() == nil {
		instant := int64(never)
		for _, c := range cursors {
			instant = min(instant, c.next())
		}
		if instant == never {
			break
		}
		for _, c := range cursors {
			if err := s.take(ctx, c, instant); err != nil {
				return err
			}
		}
	}
	return nil
}

// take schedules a cursor's rows of one instant.
func (s *scheduler) take(ctx context.Context, c *cursor, instant int64) error {
	due := s.sinceBegin(instant)
	for c.next() <= instant && ctx.Err() == nil {
		if c.row == c.block.Len() {
			s.flush(ctx) // a live source may keep us waiting
			if err := c.fill(); err != nil {
				return err
			}
			continue
		}
		for times := c.block.Times(); c.row < len(times) && times[c.row] <= instant; c.row++ {
			s.emit(ctx, entry{block: c.block, due: due, row: int32(c.row)})
		}
	}
	return nil
}

func (s *scheduler) emit(ctx context.Context, e entry) {
	e.partition = s.partition(e.block, int(e.row))
	if s.entries == nil {
		s.entries = make([]entry, 0, chunkEntries)
	}
	if s.entries = append(s.entries, e); len(s.entries) == cap(s.entries) {
		s.flush(ctx)
	}
}

func (s *scheduler) flush(ctx context.Context) {
	if len(s.entries) > 0 {
		s.pass(ctx, chunk{entries: s.entries})
		s.entries = nil
	}
}

func (s *scheduler) pass(ctx context.Context, c chunk) {
	select {
	case s.out <- c:
	case <-ctx.Done():
	}
}
