package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
)

// topic describes a topic as it is or, if it is missing, as it would be created.
type topic struct {
	name       string
	id         [16]byte // It is set by the first check after Open.
	missing    bool
	partitions int
	largest    int // the size of our largest message
	settings   map[string]string
}

// replication returns -1 to leave it to the broker.
func (s *Sink) replication() int16 { return int16(cmp.Or(s.config.Replication, -1)) }

// describeTopics returns the plan's topics by name. It changes nothing.
func (s *Sink) describeTopics(ctx context.Context) (map[string]*topic, error) {
	cluster, err := s.admin().Metadata(ctx, s.names...)
	if err != nil {
		return nil, s.explainAdmin(err)
	}
	known := cluster.Topics
	err = broker.CheckTargets(s.plan, func(name string) string { return topicIdentity(cluster.Cluster, known[name]) })
	if err != nil {
		return nil, err
	}
	topics := map[string]*topic{}
	for _, planned := range s.plan.Topics {
		t := topics[planned.Name]
		if t == nil {
			t = s.newTopic(planned, known[planned.Name])
			if err := s.readSettings(ctx, t); err != nil {
				return nil, err
			}
			topics[t.name] = t
		}
		t.largest = max(t.largest, planned.Largest)
	}
	return topics, nil
}

func (s *Sink) newTopic(planned replay.Topic, found kadm.TopicDetail) *topic {
	t := &topic{name: planned.Name, partitions: len(found.Partitions), settings: map[string]string{}}
	if errors.Is(found.Err, kerr.UnknownTopicOrPartition) || t.partitions == 0 {
		t.missing = true
		t.partitions = planned.Partitions
		return t
	}
	if replicas := found.Partitions.NumReplicas(); s.config.Replication != 0 && replicas != s.config.Replication {
		s.config.Warn(fmt.Sprintf("%s exists with replication %d and is left so, whatever --replication says",
			t.name, replicas))
	}
	return t
}

// readSettings fills in a topic's settings. For a missing topic, it asks what creating it would give.
func (s *Sink) readSettings(ctx context.Context, t *topic) error {
	if t.missing {
		responses, err := s.admin().ValidateCreateTopics(ctx, int32(t.partitions), s.replication(), nil, t.name)
		for _, setting := range responses[t.name].Configs {
			t.settings[setting.Key] = setting.MaybeValue()
		}
		return s.explainCreate(t, responses[t.name], err)
	}
	described, err := s.admin().DescribeTopicConfigs(ctx, t.name)
	if err == nil && len(described) > 0 {
		err = described[0].Err
	}
	if err != nil || len(described) == 0 {
		s.config.Note(fmt.Sprintf("the settings of %s cannot be read, which takes DescribeConfigs, "+
			"so sizes and timestamps go unchecked (%v)", t.name, err))
		return nil // Sending does not need that right.
	}
	for _, setting := range described[0].Configs {
		t.settings[setting.Key] = setting.MaybeValue()
	}
	return nil
}

func (s *Sink) createMissing(ctx context.Context, topics map[string]*topic) error {
	for _, name := range s.names {
		if t := topics[name]; t.missing {
			responses, err := s.admin().CreateTopics(ctx, int32(t.partitions), s.replication(), nil, name)
			if err := s.explainCreate(t, responses[name], err); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Sink) explainCreate(t *topic, response kadm.CreateTopicResponse, err error) error {
	remedy := "have it created with " + words.Count(t.partitions, "partition") +
		", or name one that exists with --topic"
	err = cmp.Or(err, response.Err)
	switch {
	case err == nil, errors.Is(err, kerr.TopicAlreadyExists): // Another shard was quicker.
		return nil
	case errors.Is(err, kerr.TopicAuthorizationFailed), errors.Is(err, kerr.ClusterAuthorizationFailed):
		return fmt.Errorf("the topic %s does not exist, and this user may not create it: %s", t.name, remedy)
	case errors.Is(err, kerr.InvalidReplicationFactor):
		remedy = "use a --replication no higher than the number of brokers that are up"
	case response.Err == nil:
		return s.explainAdmin(err)
	}
	return fmt.Errorf("cannot create the topic %s (%s): %s", t.name, cmp.Or(response.ErrMessage, err.Error()), remedy)
}

// awaitLeaders asks for each partition's end, which only a working leader can give.
func (s *Sink) awaitLeaders(ctx context.Context, topics map[string]*topic) error {
	var ends kadm.ListedOffsets
	err := retry(ctx, func() (err error) {
		ends, err = s.admin().ListEndOffsets(ctx, s.names...)
		if isAuthError(err) {
			return err
		}
		if err != nil {
			return fmt.Errorf("%w: %w", kerr.LeaderNotAvailable, err) // That code has the request repeated.
		}
		for name, t := range topics {
			t.partitions = len(ends[name])
			if t.partitions == 0 {
				return kerr.UnknownTopicOrPartition
			}
		}
		return ends.Error()
	})
	if err != nil {
		return s.explainAdmin(err)
	}
	if s.plan.Resume == "" {
		s.noteContents(ctx, ends)
	}
	return nil
}

// noteContents tells the user of topics that are not empty.
func (s *Sink) noteContents(ctx context.Context, ends kadm.ListedOffsets) {
	starts, err := s.admin().ListStartOffsets(ctx, s.names...)
	if err != nil {
		return // Sending works without the note.
	}
	for _, name := range s.names {
		var held int64
		for partition, end := range ends[name] {
			held += end.Offset - starts[name][partition].Offset
		}
		if held > 0 {
			s.config.Note(fmt.Sprintf("%s already holds about %s, and these go after them; "+
				"--topic-prefix gives fresh topics", name, words.Count(held, "message")))
		}
	}
}

func isAuthError(err error) bool {
	_, denied := errors.AsType[*kadm.AuthError](err)
	return denied
}

func (s *Sink) explainAdmin(err error) error {
	topics := strings.Join(s.names, ", ")
	if isAuthError(err) {
		return fmt.Errorf("this user may not use the topics %s (%w): grant it Describe and Write on them",
			topics, err)
	}
	return fmt.Errorf("the topics %s are not ready (%w): "+
		"check that the brokers are up, and that this host can reach their advertised.listeners", topics, err)
}
