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

const tick = 100 * time.Millisecond

// sender waits for each entry's time, encodes it and hands it to the sink.
type sender struct {
	*job
	sink     Sink
	flight   *flight
	encoders []wire.Encoder
	origin   time.Time // when the clock started
	summary  Summary

	// For the progress reports.
	sent, reached atomic.Int64
}

func newSender(j *job, sink Sink) *sender {
	s := &sender{job: j, sink: sink}
	for i, topic := range j.topics {
		s.summary.Topics = append(s.summary.Topics, TopicSummary{Name: topic.Name, Table: topic.Table, Partitions: make([]int64, j.partitions[i])})
		if j.Format == M50JSON {
			s.encoders = append(s.encoders, wire.M50JSON(topic.Table))
		} else {
			s.encoders = append(s.encoders, wire.JSON(topic.Table))
		}
	}
	return s
}

func (s *sender) run(ctx context.Context, chunks <-chan chunk) (Summary, error) {
	// A cancelled replay still waits for what is in flight. A failed one does not.
	healthy, fail := context.WithCancelCause(context.WithoutCancel(ctx))
	sending, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s.flight = newFlight(func(err error) { fail(err); stop(err) })
	var monitor sync.WaitGroup
	monitor.Go(func() { s.monitor(healthy) })

	err := s.sendAll(sending, chunks)
	if failure := s.flight.drain(healthy); failure != nil && !errors.Is(err, failure) {
		err = errors.Join(err, failure)
	}
	fail(nil)
	monitor.Wait()
	return s.finish(), err
}

func (s *sender) monitor(ctx context.Context) {
	dog := watchdog{timeout: s.Timeout}
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-ticker.C:
			dog.check(s.flight, now)
			if s.Progress != nil {
				s.Progress(Progress{Sent: s.sent.Load(), Done: float64(s.reached.Load()) / float64(s.end.Sub(s.begin))})
			}
		}
	}
}

func (s *sender) sendAll(ctx context.Context, chunks <-chan chunk) error {
	for {
		var c chunk
		var more bool
		select {
		case c, more = <-chunks:
		case <-ctx.Done():
		}
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case !more || c.err != nil:
			return c.err
		case s.origin.IsZero():
			s.origin = time.Now()
		}
		for entries := c.entries; len(entries) > 0; {
			taken, err := s.sendDue(ctx, entries)
			if err != nil {
				return err
			}
			entries = entries[taken:]
		}
	}
}

// sendDue waits for the first entry's time, and sends it with those that may go along.
func (s *sender) sendDue(ctx context.Context, entries []entry) (int, error) {
	if err := sleep(ctx, s.Rate.offset(entries[0].due)-time.Since(s.origin)); err != nil {
		return 0, err
	}
	latest, err := s.flight.admit(ctx, entries[0].due, s.MaxSkew)
	if err != nil {
		return 0, err
	}
	now := time.Now()
	ready := sort.Search(len(entries), func(i int) bool {
		return entries[i].due > latest || s.Rate.offset(entries[i].due) > now.Sub(s.origin)
	})
	p := s.flight.newParcel()
	taken := s.pack(p, entries[:ready], now)
	s.sent.Add(int64(len(p.messages)))
	s.reached.Store(int64(entries[taken-1].due))
	s.flight.send(s.sink, p)
	return taken, nil
}

func sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}

// pack encodes entries until the parcel is full, and returns how many it took.
func (s *sender) pack(p *parcel, entries []entry, now time.Time) int {
	p.due = entries[0].due
	for i := range entries {
		if len(p.data) >= parcelBytes {
			return i
		}
		e := &entries[i]
		b, row := e.block, int(e.row)
		// If data has to grow, the earlier messages keep its old memory, which stays valid.
		start := len(p.data)
		p.data = b.appendKey(p.data, row)
		middle := len(p.data)
		p.data = s.encoders[b.topic].Append(p.data, b.Rows, row, b.Times()[row])
		end := len(p.data)
		p.messages = append(p.messages, Message{
			Topic: b.topic, Partition: e.partition, Key: p.data[start:middle:middle], Value: p.data[middle:end:end], Timestamp: now,
		})
		topic := &s.summary.Topics[b.topic]
		topic.Partitions[e.partition]++
		topic.Bytes += int64(end - start)
	}
	return len(entries)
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
	summary.Acknowledged = s.flight.acknowledged.Load()
	if !s.origin.IsZero() {
		summary.Elapsed = time.Since(s.origin)
	}
	return summary
}
