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
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/tracekit/tracekit/internal/broker"
)

// Progress is the metadata of a consumer group's offsets on partition 0 of
// each topic. Offsets can be committed within a transaction, need no topic of
// their own, and go when the topics are deleted. One group holds a name's
// settings, and one more for each shard its checkpoint.

func settingsGroup(name string) string { return "tracekit/" + name }

// shardID names both the shard's group and its transactions.
func (s *Sink) shardID() string {
	return fmt.Sprintf("%s/%d", settingsGroup(s.plan.Resume), s.plan.Shard)
}

func (s *Sink) transactionOptions() []kgo.Opt {
	if s.plan.Resume == "" {
		return nil
	}
	// We commit offsets ourselves, so the client must use the same transaction
	// protocol as we do: the first, which every broker speaks.
	versions := kversion.Stable()
	versions.SetMaxKeyVersion(int16(kmsg.TxnOffsetCommit), 4)
	return []kgo.Opt{
		kgo.TransactionalID(s.shardID()), kgo.TransactionTimeout(s.transactionTimeout), kgo.MaxVersions(versions),
	}
}

// fetchProgress returns a group's metadata, and how many topics have it.
func (s *Sink) fetchProgress(ctx context.Context, group string) (data []byte, topics int, err error) {
	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	var offsets kadm.OffsetResponses
	err = retry(ctx, func() (err error) {
		// "Stable" waits out a transaction whose end is still being written.
		offsets, err = s.admin().FetchOffsets(kadm.RequireStable(ctx), group)
		if err != nil {
			return err
		}
		return offsets.Error()
	})
	if err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return nil, 0, s.explainTransaction("cannot read the progress in the group "+group, err)
	}
	offsets.Each(func(o kadm.OffsetResponse) {
		if o.At >= 0 {
			data = []byte(o.Metadata)
			topics++
		}
	})
	return data, topics, nil
}

// Settings implements replay.Checkpointer.
func (s *Sink) Settings(ctx context.Context, name string) ([]byte, error) {
	settings, _, err := s.fetchProgress(ctx, settingsGroup(name))
	return settings, err
}

// Resume implements replay.Checkpointer. Getting a producer id, in Open, has
// already shut out the earlier sender and ended its transaction.
func (s *Sink) Resume(ctx context.Context, settings []byte) ([]byte, error) {
	checkpoint, topics, err := s.fetchProgress(ctx, s.shardID())
	if err != nil {
		return nil, err
	}
	if topics != 0 && topics != len(s.names) {
		return nil, fmt.Errorf("some of the topics of %q have been deleted since it began: "+
			"delete them all, or choose another name for --resume", s.plan.Resume)
	}
	if checkpoint != nil {
		return checkpoint, nil // The checkpoint holds the settings that count.
	}
	var offsets kadm.Offsets
	for _, name := range s.names {
		offsets.Add(kadm.Offset{Topic: name, LeaderEpoch: -1, Metadata: string(settings)})
	}
	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	err = retry(ctx, func() error {
		responses, err := s.admin().CommitOffsets(ctx, settingsGroup(s.plan.Resume), offsets)
		return cmp.Or(err, responses.Error())
	})
	return checkpoint, s.explainTransaction("cannot store the settings in the group "+settingsGroup(s.plan.Resume), err)
}

// begin opens a transaction, if the replay needs one and none is open.
func (s *Sink) begin() error {
	if s.plan.Resume == "" || s.inTransaction {
		return nil
	}
	s.inTransaction = true
	s.transactions.Add(1)
	return s.explainTransaction("cannot begin a transaction", s.records.client.BeginTransaction())
}

// Commit implements replay.Checkpointer.
func (s *Sink) Commit(ctx context.Context, checkpoint []byte) error {
	id, epoch, err := s.records.client.ProducerID(ctx)
	if err == nil {
		err = untilAnswered(ctx, func() error { return s.joinGroupToTransaction(ctx, id, epoch) })
	}
	if err == nil {
		err = untilAnswered(ctx, func() error { return s.stageCheckpoint(ctx, id, epoch, string(checkpoint)) })
	}
	if err == nil {
		// A commit whose answer is lost must never be followed by an abort.
		s.inTransaction = false
		err = s.records.client.EndTransaction(ctx, kgo.TryCommit)
	}
	if cause := s.LastError(); cause != nil && errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("cannot commit within --timeout (%w): %w; then the same command carries on", err, cause)
	}
	return s.explainTransaction("cannot commit", err)
}

// untilAnswered is retry that also waits for a broker that is away. The request must be safe to repeat.
func untilAnswered(ctx context.Context, request func() error) error {
	for {
		err := retry(ctx, request)
		if _, answered := errors.AsType[*kerr.Error](err); answered || err == nil {
			return err
		}
		if broker.Sleep(ctx, longestPause) != nil {
			return err
		}
	}
}

func (s *Sink) joinGroupToTransaction(ctx context.Context, id int64, epoch int16) error {
	request := kmsg.NewPtrAddOffsetsToTxnRequest()
	request.TransactionalID = s.shardID()
	request.Group = s.shardID()
	request.ProducerID, request.ProducerEpoch = id, epoch
	response, err := request.RequestWith(ctx, s.records.client)
	if err != nil {
		return err
	}
	return kerr.ErrorForCode(response.ErrorCode)
}

func (s *Sink) stageCheckpoint(ctx context.Context, id int64, epoch int16, checkpoint string) error {
	request := kmsg.NewPtrTxnOffsetCommitRequest()
	request.TransactionalID = s.shardID()
	request.Group = s.shardID()
	request.ProducerID, request.ProducerEpoch = id, epoch
	for _, name := range s.names {
		first := []kmsg.TxnOffsetCommitRequestTopicPartition{{Partition: 0, LeaderEpoch: -1, Metadata: &checkpoint}}
		request.Topics = append(request.Topics, kmsg.TxnOffsetCommitRequestTopic{Topic: name, Partitions: first})
	}
	response, err := request.RequestWith(ctx, s.records.client)
	if err != nil {
		return err
	}
	for _, topic := range response.Topics {
		for _, partition := range topic.Partitions {
			err = cmp.Or(err, kerr.ErrorForCode(partition.ErrorCode))
		}
	}
	return err
}

// abort spares read_committed consumers the wait for a failed transaction to time out.
func (s *Sink) abort() {
	if !s.inTransaction {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if err := s.records.client.AbortBufferedRecords(ctx); err == nil {
		_ = s.records.client.EndTransaction(ctx, kgo.TryAbort) // If this fails, the broker aborts it later.
	}
}

func (s *Sink) explainTransaction(what string, err error) error {
	remedy := "check that the brokers are up, and see their logs"
	switch {
	case err == nil:
		return nil
	case errors.Is(err, kerr.GroupAuthorizationFailed),
		errors.Is(err, kerr.TransactionalIDAuthorizationFailed),
		errors.Is(err, kerr.TopicAuthorizationFailed):
		remedy = "--resume needs Read on the topics and on groups, " +
			"and Write on transactional ids, that start with tracekit/"
	case errors.Is(err, kerr.ClusterAuthorizationFailed):
		remedy = "grant this user IdempotentWrite, or use --acks 1"
	case s.plan.Resume == "":
	case errors.Is(err, kerr.ProducerFenced), errors.Is(err, kerr.InvalidProducerEpoch):
		remedy = "another replay has taken over this name and shard, or a transaction timed out; " +
			"if no other runs, repeat the command"
	default:
		remedy += "; then the same command carries on"
	}
	return fmt.Errorf("%s (%w): %s", what, err, remedy)
}
