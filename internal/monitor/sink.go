package monitor

import (
	"context"
	"time"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
)

// Sink counts what passes through it to another sink.
type Sink struct {
	// Checkpointer is nil unless the other sink is one. A replay that needs it of any other is refused earlier.
	replay.Checkpointer

	monitor      *Monitor
	next         replay.Sink
	acknowledges bool
	topics       []*Topic // in the order of the plan
	acks         broker.Acks
}

// Watch returns a sink to use in place of another. acknowledges is as in broker.Broker.
func (m *Monitor) Watch(sink replay.Sink, acknowledges bool) *Sink {
	s := &Sink{monitor: m, next: sink, acknowledges: acknowledges}
	s.Checkpointer, _ = sink.(replay.Checkpointer)
	return s
}

// Open implements replay.Sink.
func (s *Sink) Open(ctx context.Context, plan replay.Plan) ([]int, error) {
	partitions, err := s.next.Open(ctx, plan)
	if err != nil {
		return nil, err
	}
	m := s.monitor
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, topic := range plan.Topics {
		s.topics = append(s.topics, m.topic(topic.Name))
	}
	m.sinks = append(m.sinks, s) // Only an open sink may be asked for its figures.
	return partitions, nil
}

// Send implements replay.Sink.
func (s *Sink) Send(messages []replay.Message, settle func(int, error)) {
	s.monitor.sent(messages, s.topics)
	s.acks.Add(len(messages))
	s.next.Send(messages, func(count int, err error) {
		s.acks.Settle(count, err)
		if err != nil {
			s.monitor.countRefused(count)
		}
		settle(count, err)
	})
}

// Flush implements replay.Flusher.
func (s *Sink) Flush(ctx context.Context) {
	if flusher, ok := s.next.(replay.Flusher); ok {
		flusher.Flush(ctx)
	}
}

// Confirm implements replay.Confirmer.
func (s *Sink) Confirm(ctx context.Context) error {
	if confirmer, ok := s.next.(replay.Confirmer); ok {
		return confirmer.Confirm(ctx)
	}
	return nil
}

// MaxInFlight implements replay.Limiter.
func (s *Sink) MaxInFlight() int { return broker.MaxInFlight(s.next) }

// LastError implements replay.Retrier.
func (s *Sink) LastError() error { return broker.LastError(s.next) }

// Throttled is for broker.Throttled.
func (s *Sink) Throttled() time.Duration { return broker.Throttled(s.next) }

// Close implements broker.Publisher.
func (s *Sink) Close() {
	if publisher, ok := s.next.(broker.Publisher); ok {
		publisher.Close()
	}
}

func (s *Sink) addTo(status *Status) {
	count := s.acks.Count()
	if s.acknowledges {
		status.Acknowledged += count.Acknowledged
	}
	status.InFlight += int64(count.Pending)
	status.Errors += broker.Failures(s.next)
	status.ThrottledSeconds = max(status.ThrottledSeconds, s.Throttled().Seconds())
	if count.Pending == 0 || time.Since(count.Since) < stallTime {
		return
	}
	if cause := s.LastError(); cause != nil {
		status.StalledBy = cause.Error()
	}
}
