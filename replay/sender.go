package replay

import (
	"context"
	"errors"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tracekit/tracekit/internal/wire"
)

const (
	tick = 100 * time.Millisecond
	// parcelBytes ends one call to Send while its messages are still in the processor's cache.
	parcelBytes = 96 << 10
)

// sender waits for each entry's time, encodes it and hands it to the sink.
type sender struct {
	*job
	sink     Sink
	encoders []wire.Encoder
	clock    *clock
	flight   *flight
	progress *progress
	summary  Summary
	// healthy ends when the sink fails. Unlike the caller's context it outlasts a
	// Ctrl-C, since a cancelled replay still waits for what is in flight.
	healthy   context.Context
	lastEvent int64 // the time shown by the last message
	// The messages of the next Send, and the memory behind them.
	messages []Message
	data     []byte

	// For the progress reports.
	sent, reached, elapsed atomic.Int64
}

func newSender(j *job, sink Sink, encoders []wire.Encoder, p *progress) *sender {
	s := &sender{job: j, sink: sink, encoders: encoders, clock: newClock(j), progress: p}
	for i, topic := range j.topics {
		s.summary.Topics = append(s.summary.Topics, TopicSummary{
			Name: topic.Name, Table: topic.Table, Partitions: make([]int64, j.partitions[i]), Distinct: make([]int64, j.partitions[i]),
		})
	}
	return s
}

func (s *sender) run(ctx context.Context, chunks <-chan chunk) (Summary, error) {
	healthy, fail := context.WithCancelCause(context.WithoutCancel(ctx))
	sending, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s.healthy, s.flight = healthy, newFlight(func(err error) { fail(err); stop(err) })
	s.flight.flusher, _ = s.sink.(Flusher)
	var monitor sync.WaitGroup
	monitor.Go(s.monitor)

	err := s.sendAll(sending, chunks)
	if failure := s.settle(); failure != nil && !errors.Is(err, failure) {
		err = errors.Join(err, failure)
	}
	fail(nil)
	monitor.Wait()
	summary := s.finish()
	if confirmer, ok := s.sink.(Confirmer); ok && err == nil && summary.Acknowledged > 0 {
		err = confirmer.Confirm(ctx)
	}
	return summary, err
}

func (s *sender) monitor() {
	dog := watchdog{timeout: s.Timeout, sink: s.sink}
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case <-s.healthy.Done():
			return
		case now := <-ticker.C:
			if dog.check(s.flight, now); s.Progress != nil {
				s.Progress(Progress{Sent: s.sent.Load(), Done: s.done(), Paused: s.clock.paused.Load()})
			}
		}
	}
}

func (s *sender) done() float64 {
	done := -1.0
	if s.length() < forever/2 {
		done = float64(s.reached.Load()) / float64(s.length())
	}
	if s.Duration != 0 {
		done = max(done, float64(s.elapsed.Load())/float64(s.Duration))
	}
	if s.Messages != 0 {
		done = max(done, float64(s.sent.Load())*float64(s.Shards)/float64(s.Messages))
	}
	return min(done, 1)
}

// settle waits for all that is in flight and, with Resume, commits it.
func (s *sender) settle() error {
	defer s.timeWait(time.Now())
	err := s.flight.drain(s.healthy)
	if err == nil {
		err = s.progress.commit(s.healthy, s.Timeout)
	}
	if err != nil {
		s.flight.fail(err)
	}
	return context.Cause(s.healthy)
}

func (s *sender) timeWait(since time.Time) { s.summary.Waited += time.Since(since) }

func (s *sender) sendAll(ctx context.Context, chunks <-chan chunk) error {
	for {
		var c chunk
		var more bool
		select {
		case c, more = <-chunks:
		case <-s.clock.deadline():
			return nil
		case <-ctx.Done():
		}
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case !more || c.err != nil:
			s.summary.Finished = !more
			return c.err
		case s.clock.origin.IsZero():
			s.clock.start(&c.entries[0], s.progress.Next > 0)
			if s.EventTime == Shifted && s.progress.ShiftedTo == 0 {
				s.progress.ShiftedTo = s.clock.origin.UnixMilli()
			}
		}
		all := c.entries
		for len(c.entries) > 0 {
			if s.clock.over(&c.entries[0]) || s.pastLast(&c.entries[0]) {
				return nil
			}
			if err := s.await(ctx, &c.entries[0]); err != nil {
				return err
			}
			taken, err := s.sendDue(ctx, c)
			if err != nil {
				return err
			}
			c.entries = c.entries[taken:]
		}
		recycle(all)
	}
}

func (s *sender) pastLast(e *entry) bool { return s.Messages != 0 && e.slot >= s.Messages }

// await returns when an entry is due. No transaction stays open over a long wait or a pause.
func (s *sender) await(ctx context.Context, e *entry) error {
	offset := s.clock.offset(e)
	if s.progress.commitsBy(s.clock.origin.Add(max(offset, s.clock.elapsed()))) {
		if err := s.settle(); err != nil {
			return err
		}
	}
	for {
		reached, err := s.clock.await(ctx, offset)
		if reached {
			return err
		}
		since := time.Now()
		if err := s.settle(); err != nil {
			return err
		}
		s.clock.rest(ctx, since)
	}
}

// sendDue sends a chunk's first entry, and those that may go along with it.
func (s *sender) sendDue(ctx context.Context, c chunk) (int, error) {
	since := time.Now()
	latest, err := s.flight.admit(ctx, c.entries[0].due, s.MaxSkew)
	if s.timeWait(since); err != nil {
		return 0, err
	}
	horizon := s.clock.horizon()
	ready := sort.Search(len(c.entries), func(i int) bool {
		e := &c.entries[i]
		return e.due > latest || s.clock.offset(e) > horizon || s.pastLast(e)
	})
	taken := c.entries[:s.pack(c.entries[:max(ready, 1)])]

	last := &taken[len(taken)-1]
	s.sent.Add(int64(len(s.messages)))
	s.reached.Store(int64(last.due))
	s.elapsed.Store(int64(s.clock.elapsed()))
	if s.DryRun {
		s.summary.Elapsed = s.clock.offset(last)
	}
	if s.DryRun || len(s.messages) == 0 {
		return len(taken), nil
	}
	next := last.slot + 1
	if last.faults&dropped != 0 { // it has no slot of its own
		next--
	}
	s.progress.advance(c.from, next, len(s.messages))
	s.clock.noteLateness(taken)
	defer s.timeWait(time.Now())
	s.flight.send(s.sink, s.messages, len(s.data), taken[0].due)
	return len(taken), nil
}

// pack encodes entries until the parcel is full, and returns how many it took.
func (s *sender) pack(entries []entry) int {
	now := time.Now()
	s.messages, s.data = slices.Grow(s.messages[:0], len(entries)), s.data[:0]
	for i := range entries {
		if len(s.data) >= parcelBytes {
			return i
		}
		e := &entries[i]
		topic := &s.summary.Topics[e.block.topic]
		if e.faults&repeat == 0 {
			topic.Distinct[e.partition]++
		}
		if e.faults != 0 {
			if s.countFaults(e.faults); e.faults&dropped != 0 {
				continue
			}
		}
		b, row, timestamp := e.block, int(e.row), now
		if s.lastEvent = s.eventTime(e, now); s.RecordTime == AtEvent {
			timestamp = time.UnixMilli(s.lastEvent)
		}
		// If data has to grow, the earlier messages keep its old memory, which stays valid.
		start := len(s.data)
		s.data = b.appendKey(s.data, row)
		middle := len(s.data)
		s.data = s.encoders[b.topic].Append(s.data, b.Rows, row, s.lastEvent)
		end := len(s.data)
		// Field by field, which spares building a whole message and then copying it.
		s.messages = s.messages[:len(s.messages)+1]
		m := &s.messages[len(s.messages)-1]
		m.Topic, m.Partition, m.Place, m.Number, m.Headers = b.topic, e.partition, b.places[row], e.number, nil
		m.Key, m.Value, m.Timestamp, m.Due = s.data[start:middle:middle], s.data[middle:end:end], timestamp, s.clock.dueTime(e, now)
		topic.Partitions[e.partition]++
		topic.Bytes += int64(end - start)
		if s.DryRun && s.Pad > 0 {
			topic.Bytes += int64(wire.Format(s.Format).Padding(end-middle, s.Pad))
		}
	}
	return len(entries)
}

func (s *sender) eventTime(e *entry, now time.Time) int64 {
	switch millis := e.block.Times()[e.row]; {
	case s.EventTime == Original:
		return millis
	case s.EventTime == Shifted:
		return millis - s.begin.UnixMilli() + s.progress.ShiftedTo
	case e.faults&repeat != 0 && s.lastEvent != 0: // a duplicate has the very same bytes
		return s.lastEvent
	}
	return s.clock.wallTime(e, now)
}

func (s *sender) countFaults(faults fault) {
	switch {
	case faults&dropped != 0:
		s.summary.Dropped++
	case faults&repeat != 0:
		s.summary.Duplicated++
	case faults&late != 0:
		s.summary.Late++
	}
}

func (s *sender) finish() Summary {
	summary := s.summary
	for i := range summary.Topics {
		topic := &summary.Topics[i]
		for _, count := range topic.Partitions {
			topic.Sent += count
		}
		summary.Sent += topic.Sent
		summary.Bytes += topic.Bytes
	}
	summary.Acknowledged, summary.Earlier, summary.Lateness = s.flight.acknowledged.Load(), s.progress.earlier, s.clock.summary()
	if s.progress.store != nil {
		summary.Acknowledged = s.progress.committed - s.progress.earlier
	}
	if !s.DryRun && !s.clock.origin.IsZero() {
		summary.Elapsed = max(0, s.clock.elapsed())
	}
	return summary
}
