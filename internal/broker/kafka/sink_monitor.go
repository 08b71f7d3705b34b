package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/tracekit/tracekit/internal/broker"
)

const (
	topicCheckInterval = time.Second
	// metadataTimeout keeps one silent broker from holding up the next try.
	metadataTimeout = 10 * time.Second
)

// metadata asks a broker, and not the client's cache. It also tells the client where the brokers are.
func metadata(ctx context.Context, client *kgo.Client, topics ...string) (*kmsg.MetadataResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, metadataTimeout)
	defer cancel()
	return metadataRequest(topics...).RequestWith(ctx, client)
}

// monitorTopics checks the topics until ctx ends. Produce requests go by name, so they do not show
// that a topic has been replaced, and franz-go's producer does not tell why it retries.
func (s *Sink) monitorTopics(ctx context.Context) {
	for broker.Sleep(ctx, topicCheckInterval) == nil {
		_ = s.checkTopics(ctx) // LastError tells of a missing topic.
	}
}

// Confirm implements replay.Confirmer. It fails if a topic has been deleted.
// Brokers that do not answer are no sign of that.
func (s *Sink) Confirm(ctx context.Context) error {
	// A broker may learn of a new topic a little after the others.
	ctx, cancel := context.WithTimeout(ctx, topicSpreadTime)
	defer cancel()
	var missing error
	for ctx.Err() == nil {
		found := s.checkTopics(ctx)
		if ctx.Err() != nil {
			break
		}
		missing = found
		if missing == nil {
			break
		}
		time.Sleep(longestPause)
	}
	return cmp.Or(s.replacedTopic(), missing)
}

// checkTopics notes what it finds, and returns an error if a topic is missing.
func (s *Sink) checkTopics(ctx context.Context) (missing error) {
	// An old finding must not stand while the brokers are silent. The clients' hooks have the cause of that.
	forget := time.AfterFunc(topicCheckInterval, func() { s.causes.noteTopics(nil, nil) })
	response, err := metadata(ctx, s.control, s.names...)
	forget.Stop()
	if err != nil {
		s.causes.noteTopics(nil, nil)
		return nil // The brokers' silence tells nothing of the topics.
	}
	s.checking.Lock()
	defer s.checking.Unlock()
	var blocked, suspect error
	for _, found := range response.Topics {
		if found.Topic == nil || s.topics[*found.Topic] == nil {
			continue
		}
		t := s.topics[*found.Topic]
		if t.id == noTopicID {
			t.id = found.TopicID
		}
		if found.TopicID != noTopicID && found.TopicID != t.id {
			err := fmt.Errorf("the topic %s was deleted and created again, "+
				"and the messages sent to it before are gone: start the replay again", t.name)
			s.replaced.Store(&err)
		}
		stops, mayStop := t.diagnose(found)
		blocked = cmp.Or(blocked, stops)
		suspect = cmp.Or(suspect, mayStop)
		if found.ErrorCode == kerr.UnknownTopicOrPartition.Code {
			missing = stops
		}
	}
	s.causes.noteTopics(blocked, suspect)
	return missing
}

// goneTopic returns an error if a topic has been deleted. A topic that was created again refuses the
// producer's next batch for its sequence, often before the monitor has seen the change.
// Such an error ends the replay and fails many messages, so the brokers are asked only once.
func (s *Sink) goneTopic() error {
	s.lastCheck.Do(func() {
		const patience = 2 * time.Second
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		s.missing = s.checkTopics(ctx)
	})
	return cmp.Or(s.replacedTopic(), s.missing)
}

// noTopicID is what a missing topic has, and every topic before Kafka 2.8.
var noTopicID [16]byte

func (s *Sink) replacedTopic() error {
	if err := s.replaced.Load(); err != nil {
		return *err
	}
	return nil
}

// diagnose returns what stops writes to the topic, and what may do so.
func (t *topic) diagnose(found kmsg.MetadataResponseTopic) (blocked, suspect error) {
	switch err := kerr.ErrorForCode(found.ErrorCode); {
	case errors.Is(err, kerr.UnknownTopicOrPartition):
		return fmt.Errorf("the topic %s has been deleted, with the messages sent to it: "+
			"start the replay again", t.name), nil
	case err != nil:
		return fmt.Errorf("the topic %s cannot be used (%w): see the brokers' logs", t.name, err), nil
	}
	needed := t.number("min.insync.replicas")
	for _, p := range found.Partitions {
		what := fmt.Sprintf("%s, partition %d, has %d of its %d replicas in sync",
			t.name, p.Partition, len(p.ISR), len(p.Replicas))
		switch {
		case p.Leader < 0:
			return fmt.Errorf("%s, partition %d, has no leader: bring back one of the brokers %v",
				t.name, p.Partition, p.Replicas), nil
		case len(p.ISR) >= len(p.Replicas):
		case needed == math.MaxInt64:
			suspect = fmt.Errorf("%s, which may be fewer than its min.insync.replicas", what)
		case int64(len(p.ISR)) < needed:
			return fmt.Errorf("%s, and min.insync.replicas is %d: bring the brokers back, or lower that",
				what, needed), nil
		}
	}
	return nil, suspect
}
