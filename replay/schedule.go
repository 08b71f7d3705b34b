package replay

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/tracekit/tracekit/internal/wire"
)

const (
	chunkEntries = 2048
	chunksAhead  = 4
	// barrenLaps with nothing to send end an endless replay, which would only spin.
	barrenLaps = 100
	never      = math.MaxInt64
)

// entry is one message to be sent.
type entry struct {
	block *block
	// due is in simulated time since the begin. measured is the same before any delay.
	due, measured time.Duration
	slot          int64 // how many messages come before it, in all shards
	number        int64
	row           int32
	partition     int32
	faults        fault
}

// position is a place in the sequence of messages, from which the schedule can start again.
type position struct {
	// Due is the start of a period, and Slot and Turns are the counters as they stood there.
	Due   time.Duration           `json:"due_ns"`
	Slot  int64                   `json:"slot"`
	Turns [len(wire.Topics)]int64 `json:"turns"`
	// Next is the first slot still to be sent.
	Next int64 `json:"next"`
}

// chunk is consecutive entries, or the error that ends them.
type chunk struct {
	entries []entry
	from    position // at or before the first
	err     error
}

var spareEntries = sync.Pool{New: func() any { return new([chunkEntries]entry) }}

// recycle takes back the entries of a chunk, as it was received.
func recycle(entries []entry) {
	clear(entries) // or they would keep their blocks
	spareEntries.Put((*[chunkEntries]entry)(entries[:chunkEntries]))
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
	return c.block.next
}

// scheduler merges the topics into one sequence.
type scheduler struct {
	router
	realism  *realism
	start    position
	mark     position // the start of the period being emitted
	slot     int64
	lastOurs time.Duration // when this shard last had a message

	// held has the entries that may yet be overtaken, by the start of the period that they are due in.
	held      map[time.Duration][]entry
	heldBytes int64
	released  time.Duration
	arrivals  int64

	numbers  [][]int64       // the next of each topic and partition
	reserved map[int64]int64 // those of late entries, by arrival

	out   chan<- chunk
	chunk chunk
}

// schedule sends the entries from a position on, ordered by due time, table, row and copy, and closes the channel.
func (j *job) schedule(ctx context.Context, cursors []*cursor, start position, out chan<- chunk) {
	defer close(out)
	s := &scheduler{router: router{job: j, turns: start.Turns}, realism: newRealism(j), start: start, slot: start.Slot, out: out}
	if j.longestHold() > 0 {
		s.held, s.reserved = map[time.Duration][]entry{}, map[int64]int64{}
	}
	for _, count := range j.partitions {
		s.numbers = append(s.numbers, make([]int64, count))
	}
	err := s.merge(ctx, cursors)
	s.flush(ctx)
	if err != nil {
		s.pass(ctx, chunk{err: err})
	}
}

func (s *scheduler) merge(ctx context.Context, cursors []*cursor) error {
	for _, c := range cursors {
		if err := c.fill(); err != nil {
			return err
		}
	}
	for ctx.Err() == nil {
		instant := int64(never)
		for _, c := range cursors {
			instant = min(instant, c.next())
		}
		if instant == never {
			s.release(ctx, never)
			break
		}
		due := s.sinceBegin(instant)
		if s.Laps == Forever && int64((due-max(s.lastOurs, s.start.Due)-s.longestHold())/s.lap) > barrenLaps {
			break
		}
		if s.held != nil {
			s.release(ctx, due)
		} else {
			s.setMark(due)
		}
		for _, c := range cursors {
			if err := s.take(ctx, c, instant, due); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *scheduler) setMark(due time.Duration) {
	s.mark = position{Due: due, Slot: s.slot, Turns: s.turns}
}

// take schedules a cursor's rows of one instant.
func (s *scheduler) take(ctx context.Context, c *cursor, instant int64, due time.Duration) error {
	for c.next() <= instant && ctx.Err() == nil {
		if c.row == c.block.Len() {
			s.flush(ctx) // a live source may keep us waiting
			if err := c.fill(); err != nil {
				return err
			}
			continue
		}
		var stragglers []entry
		for times := c.block.Times(); c.row < len(times) && times[c.row] <= instant; c.row++ {
			e := entry{block: c.block, due: due, measured: due, row: int32(c.row)}
			onTime := due
			if s.realism != nil {
				onTime = s.realism.apply(&e)
			}
			switch {
			case e.due < s.start.Due:
			case s.held == nil:
				s.emit(ctx, e)
			default:
				e.slot, s.arrivals = s.arrivals, s.arrivals+1 // until it gets its own, to break ties
				if e.faults&late != 0 {
					stragglers = append(stragglers, e)
					s.holdPlace(e, onTime)
				} else {
					s.hold(e)
				}
			}
		}
		s.holdApart(stragglers)
		if s.heldBytes > s.heldLimit {
			return heldError("have come to", s.heldBytes, s.heldLimit)
		}
	}
	return nil
}

func (s *scheduler) hold(e entry) {
	period := e.due.Truncate(s.manifest.Period())
	s.held[period] = append(s.held[period], e)
	s.heldBytes += heldMessageBytes
}

// holdPlace has a late entry's number drawn when it should have left. Under
// RoundRobin its partition is not known by then.
func (s *scheduler) holdPlace(e entry, onTime time.Duration) {
	if s.Partitioner != RoundRobin && s.start.Due <= onTime && onTime < e.due {
		e.due, e.faults = onTime, standIn
		s.hold(e)
	}
}

// holdApart gives entries of one block a small block of their own, so that a
// few late rows do not keep all the others in memory.
func (s *scheduler) holdApart(entries []entry) {
	if len(entries) == 0 {
		return
	}
	from, rows := entries[0].block, make([]int32, len(entries))
	apart := &block{topic: from.topic}
	for i, e := range entries {
		rows[i], apart.places = e.row, append(apart.places, from.places[e.row])
		e.block, e.row = apart, int32(i)
		s.hold(e)
	}
	apart.Rows = wire.Prepare(from.Gather(rows).Detach())
}

// release emits the held entries of the periods that are over by a time.
func (s *scheduler) release(ctx context.Context, now time.Duration) {
	period := s.manifest.Period()
	for ; len(s.held) > 0 && s.released <= now-period; s.released += period {
		entries := s.held[s.released]
		delete(s.held, s.released)
		s.heldBytes -= int64(len(entries)) * heldMessageBytes
		slices.SortFunc(entries, func(a, b entry) int {
			if a.due != b.due {
				return cmp.Compare(a.due, b.due)
			}
			return cmp.Or(a.block.topic-b.block.topic, cmp.Compare(a.slot, b.slot))
		})
		s.setMark(s.released)
		for _, e := range entries {
			s.emit(ctx, e)
		}
	}
	s.released = now.Truncate(period)
}

// emit gives an entry its partition and slot. Every shard does so for every
// entry, and then keeps its own.
func (s *scheduler) emit(ctx context.Context, e entry) {
	e.partition = s.partition(e.block, int(e.row))
	ours := s.owns(e.block, int(e.row), e.partition)
	if ours {
		e.number = s.drawNumber(&e)
	}
	if e.faults == standIn {
		if ours {
			s.reserved[e.slot] = e.number
		}
		return
	}
	e.slot = s.slot
	if e.faults&dropped == 0 { // a dropped one goes on only to be counted
		s.slot++
	}
	if ours {
		s.add(ctx, e)
	}
	if e.faults&doubled != 0 {
		e.faults, e.slot = repeat, s.slot
		if s.slot++; ours {
			s.add(ctx, e)
		}
	}
}

// drawNumber is for an entry whose slot is still its arrival.
func (s *scheduler) drawNumber(e *entry) int64 {
	if e.faults&late != 0 {
		if number, ok := s.reserved[e.slot]; ok {
			delete(s.reserved, e.slot)
			return number
		}
	}
	next := &s.numbers[e.block.topic][e.partition]
	*next++
	return *next - 1
}

func (s *scheduler) add(ctx context.Context, e entry) {
	if e.faults&dropped == 0 {
		s.lastOurs = e.due
	}
	if e.slot < s.start.Next {
		return
	}
	if s.chunk.entries == nil {
		s.chunk = chunk{entries: spareEntries.Get().(*[chunkEntries]entry)[:0], from: s.mark}
	}
	if s.chunk.entries = append(s.chunk.entries, e); len(s.chunk.entries) == chunkEntries {
		s.flush(ctx)
	}
}

func (s *scheduler) flush(ctx context.Context) {
	if len(s.chunk.entries) > 0 {
		s.pass(ctx, s.chunk)
		s.chunk = chunk{}
	}
}

func (s *scheduler) pass(ctx context.Context, c chunk) {
	select {
	case s.out <- c:
	case <-ctx.Done():
	}
}
