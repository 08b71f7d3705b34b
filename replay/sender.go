package replay

import (
	"context"
	"errors"
	"sort"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tracekit/tracekit/internal/wire"
)

// monitorInterval is how often the sender reports its progress and looks for a stall.
const monitorInterval = 100 * time.Millisecond

// sender waits for each entry's time, and then has a worker encode it and hand it to the sink.
type sender struct {
	job  *job
	sink Sink
	// The first worker works in the sender's own goroutine.
	workers  []*worker
	clock    *clock
	inFlight *inFlight
	progress *progress
	summary  Summary
	// healthy ends when the sink fails. Unlike the caller's context it outlasts a
	// Ctrl-C, since a cancelled replay still waits for what is in flight.
	healthy context.Context

	// The monitor reads these for its reports.
	sent, reached, elapsed atomic.Int64
}

func newSender(j *job, sink Sink, encodings []wire.Settings, p *progress) *sender {
	s := &sender{job: j, sink: sink, clock: newClock(&j.options), progress: p, summary: j.emptySummary()}
	for range j.options.Workers {
		s.workers = append(s.workers, newWorker(s, encodings))
	}
	return s
}

func (j *job) emptySummary() (summary Summary) {
	for i, topic := range j.topics {
		summary.Topics = append(summary.Topics, TopicSummary{
			Name:       topic.Name,
			Table:      topic.Table,
			TableName:  j.tables[i].descriptor.Name,
			Partitions: make([]int64, j.partitions[i]),
			Distinct:   make([]int64, j.partitions[i]),
		})
	}
	return summary
}

func (s *sender) run(ctx context.Context, chunks <-chan chunk) (Summary, error) {
	healthy, fail := context.WithCancelCause(context.WithoutCancel(ctx))
	sending, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s.healthy = healthy
	s.inFlight = newInFlight(s.sink, func(err error) {
		fail(err)
		stop(err)
	})
	var monitor sync.WaitGroup
	monitor.Go(s.monitor)

	stopWorkers := s.startWorkers()
	err := s.sendAll(sending, chunks)
	stopWorkers()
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
	o := &s.job.options
	dog := watchdog{timeout: o.Timeout}
	ticker := time.NewTicker(monitorInterval)
	defer ticker.Stop()
	for {
		select {
		case <-s.healthy.Done():
			return
		case now := <-ticker.C:
			dog.check(s.inFlight, now)
			if o.Progress != nil {
				o.Progress(Progress{Sent: s.sent.Load(), Done: s.done(), Paused: s.clock.paused.Load()})
			}
		}
	}
}

// done returns the share of the way to the nearest of the replay's ends, or -1 if it has none.
func (s *sender) done() float64 {
	o := &s.job.options
	done := -1.0
	if length := s.job.length(); length < forever/2 {
		done = float64(s.reached.Load()) / float64(length)
	}
	if o.Duration != 0 {
		done = max(done, float64(s.elapsed.Load())/float64(o.Duration))
	}
	if o.Messages != 0 {
		done = max(done, float64(s.sent.Load())*float64(o.Shards)/float64(o.Messages))
	}
	return min(done, 1)
}

// settle waits for all that is in flight and, with Resume, commits it.
func (s *sender) settle() error {
	defer s.countWait(time.Now())
	err := s.inFlight.drain(s.healthy)
	if err == nil {
		err = s.progress.commit(s.healthy, s.job.options.Timeout)
	}
	if err != nil {
		s.inFlight.fail(err)
	}
	return context.Cause(s.healthy)
}

func (s *sender) countWait(since time.Time) { s.summary.Waited += time.Since(since) }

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
		}
		s.clock.skipped = c.skipped
		if s.clock.origin.IsZero() {
			s.startClock(&c.entries[0])
		}
		if ended, err := s.sendChunk(ctx, c); ended || err != nil {
			return err
		}
		recycle(c.entries)
	}
}

func (s *sender) startClock(first *entry) {
	checkpoint := &s.progress.checkpoint
	s.clock.start(first, checkpoint.Next > 0)
	if s.job.options.EventTime == Shifted && checkpoint.ShiftedTo == 0 {
		checkpoint.ShiftedTo = s.clock.origin.UnixMilli()
	}
}

// sendChunk reports whether Duration or Messages has ended the replay.
func (s *sender) sendChunk(ctx context.Context, c chunk) (ended bool, err error) {
	for len(c.entries) > 0 {
		first := &c.entries[0]
		if s.clock.over(first) || s.pastLast(first) {
			return true, nil
		}
		due, err := s.await(ctx, first)
		if err != nil {
			return false, err
		}
		if !due {
			continue
		}
		taken, err := s.sendDue(ctx, c)
		if err != nil {
			return false, err
		}
		c.entries = c.entries[taken:]
	}
	return false, nil
}

func (s *sender) pastLast(e *entry) bool {
	limit := s.job.options.Messages
	return limit != 0 && e.slot >= limit
}

// await reports that an entry is due, or else that the wait was cut short, and its time may have changed.
// No transaction stays open over a long wait or a pause.
func (s *sender) await(ctx context.Context, e *entry) (due bool, err error) {
	if s.progress.commitsBy(s.clock.origin.Add(max(s.clock.offset(e), s.clock.elapsed()))) {
		if err := s.settle(); err != nil {
			return false, err
		}
	}
	why, err := s.clock.await(ctx, e)
	if why != isPaused {
		return why == isDue, err
	}
	since := time.Now()
	if err := s.settle(); err != nil {
		return false, err
	}
	s.clock.pause(ctx, since, e)
	return false, context.Cause(ctx)
}

// sendDue sends a chunk's first entry and those that may go along with it, and returns how many they are.
func (s *sender) sendDue(ctx context.Context, c chunk) (int, error) {
	o := &s.job.options
	since := time.Now()
	latest, err := s.inFlight.admit(ctx, c.entries[0].due, o.MaxSkew)
	s.countWait(since)
	if err != nil {
		return 0, err
	}
	horizon := s.clock.horizon()
	ready := sort.Search(len(c.entries), func(i int) bool {
		e := &c.entries[i]
		return e.due > latest || s.clock.offset(e) > horizon || s.pastLast(e)
	})
	taken := c.entries[:min(max(ready, 1), s.inFlight.maxMessages)]
	if count := s.countToShare(len(taken)); count > 0 {
		taken = taken[:count]
		s.sendShared(taken)
	} else {
		taken = s.sendAlone(taken, c.from)
	}

	last := &taken[len(taken)-1]
	s.clock.pass(last)
	s.reached.Store(int64(last.due))
	s.elapsed.Store(int64(s.clock.elapsed()))
	if o.DryRun {
		s.summary.Elapsed = s.clock.offset(last)
	}
	return len(taken), nil
}

// sendAlone makes one call of Send, and returns the entries that it has taken.
func (s *sender) sendAlone(entries []entry, from position) []entry {
	w := s.workers[0]
	taken := entries[:w.encode(entries)]
	if s.job.options.DryRun || len(w.messages) == 0 {
		return taken
	}
	last := &taken[len(taken)-1]
	next := last.slot + 1
	if last.faults&dropped != 0 {
		next-- // A dropped entry has no slot of its own.
	}
	s.progress.advance(from, next, len(w.messages))
	s.clock.noteLateness(taken)
	defer s.countWait(time.Now())
	s.inFlight.send(w.messages, len(w.data), taken[0].due)
	return taken
}

func (s *sender) finish() Summary {
	summary := s.summary
	for _, w := range s.workers {
		summary.addCounts(&w.counts)
	}
	for i := range summary.Topics {
		topic := &summary.Topics[i]
		for _, count := range topic.Partitions {
			topic.Sent += count
		}
		summary.Sent += topic.Sent
		summary.Bytes += topic.Bytes
	}
	summary.Earlier = s.progress.earlier
	summary.Lateness = s.clock.summary()
	summary.Acknowledged = s.inFlight.acknowledged.Load()
	if s.progress.store != nil {
		summary.Acknowledged = s.progress.committed - s.progress.earlier
	}
	if !s.job.options.DryRun && !s.clock.origin.IsZero() {
		summary.Elapsed = max(0, s.clock.elapsed())
	}
	return summary
}
