package kafka

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tracekit/tracekit/internal/broker"
)

const (
	// discoveryInterval is how often a subscription looks for topics that do not exist yet.
	discoveryInterval = 100 * time.Millisecond
	readyInterval     = 10 * time.Millisecond
)

// subscriber runs the readers of one subscription, and their monitor.
type subscriber struct {
	sub     broker.Subscription
	control *kgo.Client
	readers []*reader

	cancel  context.CancelFunc
	running sync.WaitGroup
	failing sync.Once
}

// Subscribe implements broker.Broker. A topic that appears later is read from its start.
func (c Config) Subscribe(ctx context.Context, sub broker.Subscription) (stop func(), err error) {
	// With many retries, a deadline would pass and take the place of the cause.
	control, err := c.connect(ctx, kgo.RequestRetries(2))
	if err != nil {
		return nil, err
	}
	s := &subscriber{sub: sub, control: control}
	if err := s.start(ctx, c); err != nil {
		s.stop()
		return nil, explainRead(sub, err)
	}
	return s.stop, nil
}

func (s *subscriber) start(ctx context.Context, c Config) error {
	reading, stopReading := context.WithCancel(context.WithoutCancel(ctx))
	s.cancel = stopReading
	ctx, cancel := context.WithTimeout(ctx, broker.ReadyTimeout)
	defer cancel()

	ends, err := s.awaitEnds(ctx)
	if err != nil {
		return err
	}
	for range max(s.sub.Members, 1) {
		r, err := c.newReader(s.sub, ends)
		if err != nil {
			return err
		}
		s.readers = append(s.readers, r)
		s.run(reading, r.read)
	}
	m := &monitor{
		sub:     s.sub,
		address: c.Brokers,
		control: s.control,
		readers: s.readers,
		outage:  broker.NewOutage(c.Brokers, s.sub.MaxOutage, c.Warn),
		known:   map[string]*knownTopic{},
	}
	if err := m.checkTopics(ctx); err != nil {
		return err
	}
	if err := s.awaitReady(ctx, ends); err != nil {
		return err
	}
	s.run(reading, m.run)
	return nil
}

// run starts a reader or the monitor. They may all come upon the same cause, so the first to fail ends them all.
func (s *subscriber) run(ctx context.Context, work func(context.Context) error) {
	s.running.Go(func() {
		if err := work(ctx); err != nil {
			s.cancel()
			s.failing.Do(func() { s.sub.Fail(err) })
		}
	})
}

func (s *subscriber) stop() {
	s.cancel()
	s.running.Wait()
	s.control.Close()
}

// awaitEnds repeats listEnds until it succeeds, or fails for good.
func (s *subscriber) awaitEnds(ctx context.Context) (ends kadm.ListedOffsets, err error) {
	timeout := broker.Poll(ctx, discoveryInterval, func() bool {
		ends, err = s.listEnds(ctx)
		return err == nil || isFatal(err)
	})
	return ends, errors.Join(err, timeout)
}

// listEnds returns the end of each partition, leaving out the topics that do not exist.
func (s *subscriber) listEnds(ctx context.Context) (kadm.ListedOffsets, error) {
	topics, err := s.admin().ListTopics(ctx, s.sub.Topics...)
	if err != nil {
		return nil, err
	}
	existing := slices.DeleteFunc(topics.Names(), func(name string) bool { return len(topics[name].Partitions) == 0 })
	if len(existing) == 0 {
		return nil, nil
	}
	ends, err := s.admin().ListEndOffsets(ctx, existing...)
	if err != nil {
		return nil, err
	}
	return ends, ends.Error()
}

// awaitReady gives up at once on a reader that is refused. After a timeout, it names what held a reader up.
func (s *subscriber) awaitReady(ctx context.Context, ends kadm.ListedOffsets) error {
	var cause error
	err := broker.Poll(ctx, readyInterval, func() bool {
		for _, r := range s.readers {
			cause = cmp.Or(r.lastError(), cause)
		}
		return isFatal(cause) || s.ready(ctx, ends)
	})
	if isFatal(cause) || cause != nil && errors.Is(err, context.DeadlineExceeded) {
		return cause
	}
	return err
}

// ready reports whether the readers are fetching, so that their start adds to no message's latency.
func (s *subscriber) ready(ctx context.Context, ends kadm.ListedOffsets) bool {
	group := s.sub.Group
	switch {
	case len(ends) == 0:
		return true
	case group == "":
		return s.readers[0].fetching.Load()
	case len(s.readers) == 1:
		return true // The group's other members are elsewhere, and may have all the partitions.
	}
	described, _ := s.admin().DescribeGroups(ctx, group)
	if described[group].State != "Stable" || len(described[group].Members) != len(s.readers) {
		return false
	}
	var unread int64
	ends.Each(func(kadm.ListedOffset) { unread++ })
	for _, r := range s.readers {
		if r.fetching.Load() {
			unread -= r.assigned.Load()
		}
	}
	return unread <= 0
}
