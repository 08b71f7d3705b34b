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
)

// topic is what a topic is like or, if it is missing, would be like.
type topic struct {
	name       string
	id         [16]byte // once the topic has been watched
	missing    bool
	partitions int
	largest    int // of our messages
	settings   map[string]string
}

func (s *Sink) replication() int16 { return int16(cmp.Or(s.config.Replication, -1)) }

// survey changes nothing.
func (s *Sink) survey(ctx context.Context) (map[string]*topic, error) {
	known, err := s.admin.ListTopics(ctx, s.names...)
	if err != nil {
		return nil, s.explainAdmin(err)
	}
	topics := map[string]*topic{}
	for _, planned := range s.plan.Topics {
		if topics[planned.Name] == nil {
			details := known[planned.Name]
			t := &topic{name: planned.Name, partitions: len(details.Partitions), settings: map[string]string{}}
			if t.missing = errors.Is(details.Err, kerr.UnknownTopicOrPartition) || t.partitions == 0; t.missing {
				t.partitions = planned.Partitions
			} else if has := details.Partitions.NumReplicas(); s.config.Replication != 0 && has != s.config.Replication {
				s.config.Warn(fmt.Sprintf("%s exists with replication %d and is left so, whatever --replication says", t.name, has))
			}
			if err := s.readSettings(ctx, t); err != nil {
				return nil, err
			}
			topics[t.name] = t
		}
		topics[planned.Name].largest = max(topics[planned.Name].largest, planned.Largest)
	}
	return topics, nil
}

// readSettings asks, of a missing topic, what creating it would give.
func (s *Sink) readSettings(ctx context.Context, t *topic) error {
	if t.missing {
		responses, err := s.admin.ValidateCreateTopics(ctx, int32(t.partitions), s.replication(), nil, t.name)
		for _, setting := range responses[t.name].Configs {
			t.settings[setting.Key] = setting.MaybeValue()
		}
		return s.explainCreate(t, responses[t.name], err)
	}
	described, err := s.admin.DescribeTopicConfigs(ctx, t.name)
	if err == nil && len(described) > 0 {
		err = described[0].Err
	}
	if err != nil || len(described) == 0 {
		s.config.Note(fmt.Sprintf("the settings of %s cannot be read, which takes DescribeConfigs, so sizes and timestamps go unchecked (%v)", t.name, err))
		return nil // the checks are a courtesy, and sending needs no such right
	}
	for _, setting := range described[0].Configs {
		t.settings[setting.Key] = setting.MaybeValue()
	}
	return nil
}

func (s *Sink) createMissing(ctx context.Context, topics map[string]*topic) error {
	for _, name := range s.names {
		if t := topics[name]; t.missing {
			responses, err := s.admin.CreateTopics(ctx, int32(t.partitions), s.replication(), nil, name)
			if err := s.explainCreate(t, responses[name], err); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Sink) explainCreate(t *topic, response kadm.CreateTopicResponse, err error) error {
	remedy := "have it created with " + words.Count(t.partitions, "partition") + ", or name one that exists with --topic"
	switch err = cmp.Or(err, response.Err); {
	case err == nil, errors.Is(err, kerr.TopicAlreadyExists): // another shard was quicker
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
		if ends, err = s.admin.ListEndOffsets(ctx, s.names...); err != nil {
			if _, denied := errors.AsType[*kadm.AuthError](err); !denied {
				err = fmt.Errorf("%w: %w", kerr.LeaderNotAvailable, err)
			}
			return err
		}
		for name, t := range topics {
			if t.partitions = len(ends[name]); t.partitions == 0 {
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

func (s *Sink) noteContents(ctx context.Context, ends kadm.ListedOffsets) {
	starts, err := s.admin.ListStartOffsets(ctx, s.names...)
	if err != nil {
		return // the note is a courtesy
	}
	for _, name := range s.names {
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
	topics := strings.Join(s.names, ", ")
	if _, denied := errors.AsType[*kadm.AuthError](err); denied {
		return fmt.Errorf("this user may not use the topics %s (%w): grant it Describe and Write on them", topics, err)
	}
	return fmt.Errorf("the topics %s are not ready (%w): check that the brokers are up, and that this host can reach their advertised.listeners", topics, err)
}
