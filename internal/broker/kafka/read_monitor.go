package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tracekit/tracekit/internal/broker"
)

const (
	monitorInterval = 500 * time.Millisecond
	// topicSpreadTime is how long it may take for every broker to hear of a new topic.
	topicSpreadTime = 3 * time.Second
)

// monitor probes the brokers on behalf of a subscription's readers. Their client retries for ever
// without reporting why, and never reads a topic that was deleted and created again.
type monitor struct {
	sub     broker.Subscription
	address string
	control *kgo.Client
	readers []*reader
	outage  *broker.Outage
	known   map[string]*knownTopic
}

// knownTopic is a topic that has been seen to exist.
type knownTopic struct {
	id           kadm.TopicID
	found        time.Time
	missingSince time.Time // It is zero while the topic is there.
}

// lostTopicError says that a known topic is gone.
type lostTopicError struct{ address, topic string }

func (e lostTopicError) Error() string {
	return fmt.Sprintf("the broker at %s has lost the topic %s, which was deleted or did not outlast a restart: "+
		"start this again to read what comes next", e.address, e.topic)
}

// run returns why reading cannot go on, or nil once ctx ends.
func (m *monitor) run(ctx context.Context) error {
	for broker.Sleep(ctx, m.interval()) == nil {
		cause := m.check(ctx)
		if ctx.Err() != nil {
			break // The check was cut short, and tells nothing.
		}
		if errors.As(cause, new(lostTopicError)) {
			return cause
		}
		if isFatal(cause) {
			cause = broker.Denial{Err: explainRead(m.sub, cause)}
		}
		if err := m.outage.Report(cause); err != nil {
			return err
		}
	}
	return nil //nolint:nilerr // The end of ctx is no failure.
}

func (m *monitor) interval() time.Duration {
	if len(m.known) < len(m.sub.Topics) {
		return discoveryInterval
	}
	return monitorInterval
}

// check returns what keeps the readers from their messages, if anything does.
func (m *monitor) check(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, broker.DialTimeout)
	defer cancel()
	err := m.checkTopics(ctx)
	if err == nil {
		err = m.checkLeaders(ctx)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no answer within %s", broker.DialTimeout)
	}
	if err != nil {
		return err
	}
	for _, r := range m.readers {
		if err := r.lastError(); err != nil {
			return err
		}
	}
	return nil
}

// checkTopics fails if a known topic is missing or has been replaced.
// It also tells the readers of new topics, which they would find only minutes later.
func (m *monitor) checkTopics(ctx context.Context) error {
	topics, err := m.admin().ListTopics(ctx, m.sub.Topics...)
	if err != nil {
		return err
	}
	for _, name := range m.sub.Topics {
		topic, known := topics[name], m.known[name]
		exists := len(topic.Partitions) > 0
		switch {
		case known == nil && exists:
			m.known[name] = &knownTopic{id: topic.ID, found: time.Now()}
			for _, r := range m.readers {
				r.client.ForceMetadataRefresh()
			}
		case known == nil: // The topic is yet to come.
		case exists && topic.ID == known.id:
			known.missingSince = time.Time{}
		case !exists && known.missingSince.IsZero():
			known.missingSince = time.Now()
		case exists || time.Since(known.missingSince) > topicSpreadTime:
			return lostTopicError{m.address, name}
		}
	}
	for _, name := range m.sub.Topics {
		if known := m.known[name]; known != nil && !known.missingSince.IsZero() {
			return fmt.Errorf("topic %s: %w", name, cmp.Or(topics[name].Err, error(kerr.UnknownTopicOrPartition)))
		}
	}
	return nil
}

// checkLeaders asks each partition's leader for its end, since one broker's answer says nothing of the others.
// It leaves out new topics, whose leaders need a moment.
func (m *monitor) checkLeaders(ctx context.Context) error {
	var names []string
	for _, name := range m.sub.Topics {
		if known := m.known[name]; known != nil && time.Since(known.found) >= topicSpreadTime {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	ends, err := m.admin().ListEndOffsets(ctx, names...)
	ends.Each(func(end kadm.ListedOffset) {
		if err == nil && end.Err != nil {
			err = fmt.Errorf("partition %d of %s: %w", end.Partition, end.Topic, end.Err)
		}
	})
	return err
}
