package replay

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/tracekit/tracekit/internal/wire"
)

const (
	// An endless replay ends after maxEmptyLaps with nothing to send, since it would only spin.
	maxEmptyLaps = 100
	never        = math.MaxInt64
)

// cursor is how far the schedule has come in one topic's blocks.
type cursor struct {
	blocks <-chan *block
	block  *block // It is nil after the last.
	row    int
}

// fill moves on to the next block.
func (c *cursor) fill() error {
	c.block = <-c.blocks
	c.row = 0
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
	case c.row < c.block.rows.Len():
		return c.block.rows.Times()[c.row]
	}
	return c.block.next
}

// scheduler merges the topics into one sequence.
type scheduler struct {
	job     *job
	router  router
	realism *realism
	start   position
	// heartbeats is nil where there are none.
	heartbeats *heartbeats
	// mark is the start of the period that is being emitted, or with heartbeats the start of their stretch.
	// Its Turns are not shared with any chunk.
	mark     position
	slot     int64
	silences silences
	// lastOurs is when this shard last had a message.
	lastOurs time.Duration

	// held has the entries that may yet be overtaken, by the start of the period that they are due in.
	// It is nil where nothing delays an entry.
	held      map[time.Duration][]entry
	heldBytes int64
	released  time.Duration
	arrivals  int64
	keys      []sortKey

	// numbers has the next number of each topic and partition.
	numbers [][]int64
	// reserved has the numbers of late entries, by their order of arrival.
	reserved map[int64]int64

	out   chan<- chunk
	chunk chunk
}

// schedule sends the entries from a position on, ordered by due time, table, row and copy, and closes the channel.
func (j *job) schedule(ctx context.Context, cursors []*cursor, start position, out chan<- chunk) {
	defer close(out)
	s := &scheduler{
		job:      j,
		router:   newRouter(j, start.Turns),
		realism:  newRealism(j),
		start:    start,
		slot:     start.Slot,
		silences: start.Silences,
		out:      out,
	}
	s.heartbeats = newHeartbeats(j, start.Due)
	s.mark = s.positionAt(start.Due)
	if j.longestHold() > 0 {
		s.held = map[time.Duration][]entry{}
		s.reserved = map[int64]int64{}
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
	var due time.Duration
	for ctx.Err() == nil {
		instant := int64(never)
		for _, c := range cursors {
			instant = min(instant, c.next())
		}
		if instant == never {
			s.finish(ctx, due)
			break
		}
		due = s.job.sinceBegin(instant)
		if s.job.options.Laps == Forever && s.emptyLaps(due) > maxEmptyLaps {
			break
		}
		if s.held != nil {
			s.release(ctx, due)
		} else {
			s.setMark(due)
		}
		if s.heartbeats != nil { // A live source may have nothing but the time to tell for long.
			s.beatBefore(ctx, due.Truncate(s.job.period))
		}
		for _, c := range cursors {
			if err := s.take(ctx, c, instant, due); err != nil {
				return err
			}
		}
	}
	return nil
}

// finish emits all that is left once the source has ended. next is when its next frame would have been due.
func (s *scheduler) finish(ctx context.Context, next time.Duration) {
	if s.heartbeats != nil && s.job.live {
		s.heartbeats.last = max(0, next-s.job.period)
	}
	s.release(ctx, never)
	if s.job.closes() {
		s.beatLast(ctx)
	}
}

// emptyLaps returns for how many whole laps this shard has had nothing to send.
func (s *scheduler) emptyLaps(now time.Duration) int64 {
	quiet := now - max(s.lastOurs, s.start.Due) - s.job.longestHold()
	return int64(quiet / s.job.lap)
}

func (s *scheduler) setMark(due time.Duration) {
	if s.heartbeats == nil {
		s.mark = s.positionAt(due)
	}
}

// positionAt returns the next mark, in the memory of the present one.
func (s *scheduler) positionAt(due time.Duration) position {
	turns := s.mark.Turns[:0]
	turns = append(turns, s.router.turns...)
	return position{Due: due, Slot: s.slot, Turns: turns, Silences: s.silences}
}

// take schedules a cursor's rows of one instant.
func (s *scheduler) take(ctx context.Context, c *cursor, instant int64, due time.Duration) error {
	for c.next() <= instant && ctx.Err() == nil {
		if c.row < c.block.rows.Len() {
			s.takeFromBlock(ctx, c, instant, due)
		} else {
			s.flush(ctx) // A live source may keep us waiting.
			if err := c.fill(); err != nil {
				return err
			}
		}
		if s.heldBytes > s.job.heldLimit {
			return heldError("have come to", s.heldBytes, s.job.heldLimit)
		}
	}
	return nil
}

func (s *scheduler) takeFromBlock(ctx context.Context, c *cursor, instant int64, due time.Duration) {
	var lateOnes []entry
	times := c.block.rows.Times()
	for ; c.row < len(times) && times[c.row] <= instant; c.row++ {
		var e entry // Setting its fields one by one spares a copy.
		e.block, e.row = c.block, int32(c.row)
		e.due, e.measured = due, due
		onTime := due
		if s.realism != nil {
			onTime = s.realism.apply(&e)
		}
		if e.due < s.start.Due {
			continue
		}
		if s.held == nil {
			s.emit(ctx, &e)
			if c.block.others != nil {
				s.slot += int64(c.block.others[c.row])
			}
			continue
		}
		e.slot = s.arrivals
		s.arrivals++
		if e.faults&late == 0 {
			s.hold(e)
			continue
		}
		lateOnes = append(lateOnes, e)
		s.holdPlaceholder(e, onTime)
	}
	s.holdApart(lateOnes)
}

func (s *scheduler) hold(e entry) {
	period := e.due.Truncate(s.job.period)
	s.held[period] = append(s.held[period], e)
	s.heldBytes += heldMessageBytes
}

// holdPlaceholder has a late entry's number drawn at the time when it should have left.
// That cannot be done under RoundRobin, where its partition is not yet known then.
func (s *scheduler) holdPlaceholder(e entry, onTime time.Duration) {
	if s.job.options.Partitioner != RoundRobin && s.start.Due <= onTime && onTime < e.due {
		e.due = onTime
		e.faults = placeholder
		s.hold(e)
	}
}

// holdApart gives entries of one block a small block of their own, so that a
// few late rows do not keep all the others in memory.
func (s *scheduler) holdApart(entries []entry) {
	if len(entries) == 0 {
		return
	}
	from := entries[0].block
	apart := &block{table: from.table, topic: from.topic, places: make([]int32, len(entries))}
	rows := make([]int32, len(entries))
	for i, e := range entries {
		rows[i] = e.row
		apart.places[i] = from.places[e.row]
		if from.headers != nil {
			apart.headers = append(apart.headers, from.headers[e.row])
		}
		e.block = apart
		e.row = int32(i)
		s.hold(e)
	}
	apart.rows = wire.Prepare(from.rows.Gather(rows).Detach())
}

// release emits the held entries of the periods that are over by a time.
func (s *scheduler) release(ctx context.Context, now time.Duration) {
	period := s.job.period
	for ; len(s.held) > 0 && s.released <= now-period; s.released += period {
		entries := s.held[s.released]
		delete(s.held, s.released)
		s.heldBytes -= int64(len(entries)) * heldMessageBytes
		s.setMark(s.released)
		for _, key := range s.sortHeld(entries) {
			s.emit(ctx, &entries[key.index])
		}
	}
	s.released = now.Truncate(period)
}

// sortKey stands for an entry while they are sorted, since it is much quicker to move and compare.
type sortKey struct {
	due          time.Duration
	arrival      int64
	topic, index int32
}

// sortHeld returns the order of some held entries. The result is valid until the next call.
func (s *scheduler) sortHeld(entries []entry) []sortKey {
	s.keys = s.keys[:0]
	for i := range entries {
		e := &entries[i]
		s.keys = append(s.keys, sortKey{e.due, e.slot, int32(e.block.topic), int32(i)})
	}
	slices.SortFunc(s.keys, func(a, b sortKey) int {
		if a.due != b.due {
			return cmp.Compare(a.due, b.due)
		}
		return cmp.Or(cmp.Compare(a.topic, b.topic), cmp.Compare(a.arrival, b.arrival))
	})
	return s.keys
}

// emit gives an entry its partition and slot. A shard does so for the entries of others too, and then keeps its own.
func (s *scheduler) emit(ctx context.Context, e *entry) {
	if s.heartbeats != nil {
		s.beatBefore(ctx, e.due)
	}
	e.partition = s.router.partition(e.block, int(e.row))
	if s.heartbeats != nil {
		s.heartbeats.note(e)
	}
	ours := s.router.owns(e.block, int(e.row), e.partition)
	if ours {
		e.number = s.drawNumber(e)
	}
	if e.faults == placeholder {
		if ours {
			s.reserved[e.slot] = e.number
		}
		return
	}
	if s.job.options.MaxGap != 0 {
		s.shortenSilence(ctx, e.due)
		s.silences.Since = e.due
	}
	e.slot = s.slot
	// A dropped entry takes no slot, and goes on only to be counted.
	if e.faults&dropped == 0 {
		s.slot++
	}
	if ours {
		s.add(ctx, e)
	}
	if e.faults&duplicated == 0 {
		return
	}
	e.faults = duplicate
	e.slot = s.slot
	s.slot++
	if ours {
		s.add(ctx, e)
	}
}

// shortenSilence applies MaxGap to the time since the last row's entry. It never does so within a chunk.
func (s *scheduler) shortenSilence(ctx context.Context, due time.Duration) {
	if excess := due - s.silences.Since - s.job.options.MaxGap; excess > 0 {
		s.flush(ctx)
		s.silences.Skipped += excess
		s.silences.Since += excess // A heartbeat does not end the silence.
	}
}

// drawNumber is for an entry whose slot is still its order of arrival.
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

func (s *scheduler) add(ctx context.Context, e *entry) {
	if e.faults&(dropped|heartbeat) == 0 {
		s.lastOurs = e.due
	}
	if e.slot < s.start.Next {
		return
	}
	if s.chunk.entries == nil {
		s.chunk = newChunk(s.mark)
		s.chunk.skipped = s.silences.Skipped
		s.chunk.from.Turns = slices.Clone(s.mark.Turns)
	}
	s.chunk.entries = append(s.chunk.entries, *e)
	if len(s.chunk.entries) == chunkEntries {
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
