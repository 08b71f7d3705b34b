package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/tracekit/tracekit/internal/words"
	"github.com/tracekit/tracekit/replay"
)

const (
	// openTimeout bounds the set-up of the topics.
	openTimeout  = 30 * time.Second
	pollInterval = 20 * time.Millisecond
)

// Open creates the topics that are missing, and waits until every partition
// has a leader. It never alters a topic that exists.
func (s *Sink) Open(ctx context.Context, plan replay.Plan) ([]int, error) {
	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	admin := kadm.NewClient(s.client)
	s.topics = nil
	for _, topic := range plan.Topics {
		s.topics = append(s.topics, topic.Name)
	}
	if err := s.createMissing(ctx, admin, plan); err != nil {
		return nil, err
	}
	ends, err := s.awaitLeaders(ctx, admin)
	if err != nil {
		return nil, err
	}
	s.noteContents(ctx, admin, ends)

	// With the connections and the producer's id in hand, the first message leaves on time.
	if _, _, err := s.client.ProducerID(ctx); err != nil {
		return nil, fmt.Errorf("the cluster gives no producer id (%w): see the broker's log", err)
	}
	_ = s.client.EnsureProduceConnectionIsOpen(ctx) // a broker that is down may lead none of our partitions
	partitions := make([]int, len(s.topics))
	for i, name := range s.topics {
		partitions[i] = len(ends[name])
	}
	return partitions, nil
}

func (s *Sink) createMissing(ctx context.Context, admin *kadm.Client, plan replay.Plan) error {
	const brokersDefault = -1
	known, err := admin.ListTopics(ctx, s.topics...)
	if err != nil {
		return s.explainAdmin(err)
	}
	for _, topic := range plan.Topics {
		if !errors.Is(known[topic.Name].Err, kerr.UnknownTopicOrPartition) {
			continue
		}
		// Another sender may be creating it at the same moment.
		response, err := admin.CreateTopic(ctx, int32(topic.Partitions), brokersDefault, nil, topic.Name)
		if err != nil && !errors.Is(err, kerr.TopicAlreadyExists) {
			return fmt.Errorf("cannot create the topic %s (%w %s): create it yourself, with %s",
				topic.Name, err, response.ErrMessage, words.Count(topic.Partitions, "partition"))
		}
	}
	return nil
}

// awaitLeaders returns each partition's end offset, which only a working leader can give.
func (s *Sink) awaitLeaders(ctx context.Context, admin *kadm.Client) (kadm.ListedOffsets, error) {
	for {
		ends, err := admin.ListEndOffsets(ctx, s.topics...)
		if err == nil {
			err = ends.Error()
		}
		if err == nil && !slices.ContainsFunc(s.topics, func(name string) bool { return len(ends[name]) == 0 }) {
			return ends, nil
		}
		if denied := new(kadm.AuthError); errors.As(err, &denied) {
			return nil, s.explainAdmin(err)
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return nil, s.explainAdmin(errors.Join(err, ctx.Err()))
		}
	}
}

func (s *Sink) noteContents(ctx context.Context, admin *kadm.Client, ends kadm.ListedOffsets) {
	starts, err := admin.ListStartOffsets(ctx, s.topics...)
	if err != nil {
		return // the note is a courtesy
	}
	for _, name := range s.topics {
		var held int64
		for partition, end := range ends[name] {
			held += end.Offset - starts[name][partition].Offset
		}
		if held > 0 {
			s.config.Note(fmt.Sprintf("%s already holds about %s, and these go after them; --topic-prefix gives fresh topics", name, words.Count(held, "message")))
		}
	}
}

func (s *Sink) explainAdmin(err error) error {
	topics := strings.Join(s.topics, ", ")
	if denied := new(kadm.AuthError); errors.As(err, &denied) {
		return fmt.Errorf("this user may not use the topics %s (%w): grant it Describe and Write on them", topics, err)
	}
	return fmt.Errorf("the topics %s are not ready (%w): check that the brokers are up, and that this host can reach their advertised.listeners", topics, err)
}
