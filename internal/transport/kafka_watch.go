package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tracekit/tracekit/internal/endpoint"
)

const (
	watchInterval = 500 * time.Millisecond
	// maxAbsence allows for a broker that has not yet heard of a new topic.
	maxAbsence = 3 * time.Second
	// passingError is how long fetches may fail without a word, as they do when a leader moves.
	passingError = time.Second
	// fetchErrorLife is longer than the client's longest pause between attempts, so an error that lasts never lapses.
	fetchErrorLife = 15 * time.Second
)

// kafkaWatch looks after a subscription's topics. The readers' client retries
// for ever without a word, and never reads a topic that was deleted and made anew.
type kafkaWatch struct {
	Subscription
	broker  string
	admin   *kadm.Client
	readers []*kafkaReader
	outage  *outage
	known   map[string]*knownTopic
}

type knownTopic struct {
	id          kadm.TopicID
	found       time.Time
	missedSince time.Time // zero while it is there
}

// lostTopicError is a topic that a reader has known, and that is gone.
type lostTopicError struct{ broker, topic string }

func (e lostTopicError) Error() string {
	return fmt.Sprintf("the broker at %s has lost the topic %s, which was deleted or did not outlast a restart: "+
		"start this again to read what comes next", e.broker, e.topic)
}

// run returns why reading cannot go on, or nil once ctx ends.
func (w *kafkaWatch) run(ctx context.Context) error {
	for {
		interval := watchInterval
		if len(w.known) < len(w.Topics) {
			interval = discoveryInterval
		}
		select {
		case <-time.After(interval):
		case <-ctx.Done():
			return nil
		}
		cause := w.check(ctx)
		if ctx.Err() != nil {
			continue // the check was cut short, and tells nothing
		}
		if err := w.report(cause); err != nil {
			return err
		}
	}
}

func (w *kafkaWatch) report(cause error) error {
	_, lost := errors.AsType[lostTopicError](cause)
	switch {
	case cause == nil:
		w.outage.ended()
		return nil
	case lost:
		return cause
	case fatal(cause):
		return w.outage.refused(explainRead(w.Subscription, cause))
	default:
		return w.outage.failed(cause)
	}
}

// check returns what keeps the readers from their messages, if anything does.
func (w *kafkaWatch) check(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, endpoint.Timeout)
	defer cancel()
	err := w.checkTopics(ctx)
	if err == nil {
		err = w.checkLeaders(ctx)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no answer within %s", endpoint.Timeout)
	}
	if err != nil {
		return err
	}
	for _, r := range w.readers {
		if err := r.lastError(); err != nil {
			return err
		}
	}
	return nil
}

// checkTopics also tells the readers of new topics, which they would find only minutes later.
func (w *kafkaWatch) checkTopics(ctx context.Context) error {
	topics, err := w.admin.ListTopics(ctx, w.Topics...)
	if err != nil {
		return err
	}
	for _, name := range w.Topics {
		topic, known := topics[name], w.known[name]
		exists := len(topic.Partitions) > 0
		switch {
		case known == nil && exists:
			w.known[name] = &knownTopic{id: topic.ID, found: time.Now()}
			for _, r := range w.readers {
				r.client.ForceMetadataRefresh()
			}
		case known == nil:
		case exists && topic.ID == known.id:
			known.missedSince = time.Time{}
		case !exists && known.missedSince.IsZero():
			known.missedSince = time.Now()
		case exists || time.Since(known.missedSince) > maxAbsence:
			return lostTopicError{w.broker, name}
		}
	}
	for _, name := range w.Topics {
		if known := w.known[name]; known != nil && !known.missedSince.IsZero() {
			return fmt.Errorf("topic %s: %w", name, cmp.Or(topics[name].Err, error(kerr.UnknownTopicOrPartition)))
		}
	}
	return nil
}

// checkLeaders asks each partition's leader for something, since one broker's answer says nothing of the others.
func (w *kafkaWatch) checkLeaders(ctx context.Context) error {
	// A new topic's leaders need a moment.
	settled := slices.DeleteFunc(slices.Clone(w.Topics), func(name string) bool {
		topic, known := w.known[name]
		return !known || time.Since(topic.found) < maxAbsence
	})
	if len(settled) == 0 {
		return nil
	}
	ends, err := w.admin.ListEndOffsets(ctx, settled...)
	ends.Each(func(end kadm.ListedOffset) {
		if err == nil && end.Err != nil {
			err = fmt.Errorf("partition %d of %s: %w", end.Partition, end.Topic, end.Err)
		}
	})
	return err
}

// readError is the latest error that a reader's client has reported.
type readError struct {
	err       error
	topic     string
	partition int32
	since, at time.Time // of the first in a row, and of this one
}

// noteError keeps an error that the client will try to get over.
func (r *kafkaReader) noteError(p kgo.FetchTopicPartition) {
	err := p.Err
	if p.Topic != "" {
		err = fmt.Errorf("partition %d of %s: %w", p.Partition, p.Topic, err)
	}
	now := time.Now()
	failure := &readError{err: err, topic: p.Topic, partition: p.Partition, since: now, at: now}
	if last := r.failure.Load(); last != nil && now.Sub(last.at) <= fetchErrorLife {
		failure.since = last.since
	}
	r.failure.Store(failure)
}

// clearError forgets an error of a partition, or with no topic one of the group.
func (r *kafkaReader) clearError(topic string, partition int32) {
	if last := r.failure.Load(); last != nil && last.topic == topic && last.partition == partition {
		r.failure.CompareAndSwap(last, nil)
	}
}

func (r *kafkaReader) lastError() error {
	last := r.failure.Load()
	if last == nil {
		return nil
	}
	// A member that has lost its group is out until it is given partitions again.
	_, ofGroup := errors.AsType[*kgo.ErrGroupSession](last.err)
	lasting := last.at.Sub(last.since) >= passingError && time.Since(last.at) <= fetchErrorLife
	if ofGroup || lasting || fatal(last.err) {
		return last.err
	}
	return nil
}
