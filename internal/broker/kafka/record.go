package kafka

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/schema"
)

// recorder makes its own fetch requests. franz-go's consumer does not tell how far it has come past aborted
// and compacted messages, so it cannot show that a range is over, and it hides what retention has taken.
//
// It works in rounds. Each finds the topics and their leaders anew, and then fetches from all those for a while.
type recorder struct {
	recording broker.Recording
	client    *kgo.Client
	warn      func(string)
	outage    *broker.Outage
	logs      []*recordedLog
	// failingSince is zero after a good round.
	failingSince time.Time
	// started says that a partition which is found from now on is new, and so is read whole.
	started bool
	// hasEnds says that the recording is over, and that each log knows where it ends.
	hasEnds bool
}

// recordedLog is one partition.
type recordedLog struct {
	topic     string
	id        kadm.TopicID
	identity  string
	partition int32
	leader    int32
	// The offsets from first to end belong to this run, and those before next have been taken.
	first, next, end int64
}

const (
	noEnd = math.MaxInt64
	// missing stands for the leader of a partition that the cluster does not know. Kafka has -1 for no leader.
	missing = -2
)

// failure is an error that another round would not get over.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// topicIdentity is as schema.RecordedPartition's TopicID. Before Kafka 2.8 topics have no id of their own.
func topicIdentity(cluster string, topic kadm.TopicDetail) string {
	if topic.ID == (kadm.TopicID{}) {
		return cluster + "/" + topic.Topic
	}
	return hex.EncodeToString(topic.ID[:])
}

// Record implements broker.Recorder. It reads committed messages, and joins no group.
func (c Config) Record(ctx context.Context, recording broker.Recording) error {
	// With many retries, a deadline would pass and take the place of the cause.
	client, err := c.connect(ctx, kgo.RequestRetries(2))
	if err != nil {
		return err
	}
	defer client.Close()
	r := &recorder{
		recording: recording,
		client:    client,
		warn:      broker.OrDiscard(c.Warn),
		outage:    broker.NewOutage(c.Brokers, 0, c.Warn),
	}
	for err == nil && !r.isDone() && ctx.Err() == nil {
		err = r.judge(ctx, r.round(ctx))
	}
	return err
}

// judge takes the outcome of a round, and returns an error if there should be no other.
func (r *recorder) judge(ctx context.Context, cause error) error {
	if failed, ok := errors.AsType[failure](cause); ok {
		return failed.error
	}
	if isFatal(cause) || isAuthError(cause) {
		cause = broker.Denial{Err: explainRead(broker.Subscription{Topics: r.recording.Topics}, cause)}
	}
	switch {
	case ctx.Err() != nil:
		return nil //nolint:nilerr // The round was cut short, and tells nothing.
	case cause == nil:
		r.failingSince = time.Time{}
		return r.outage.Report(nil)
	case broker.Denied(cause) && !r.started:
		return cause
	case r.failingSince.IsZero():
		r.failingSince = time.Now()
	case time.Since(r.failingSince) >= fetchErrorGrace:
		if err := r.outage.Report(cause); err != nil {
			return err
		}
	}
	_ = broker.Sleep(ctx, broker.ReconnectPause) // The caller notices the end of ctx.
	return nil
}

func (r *recorder) admin() *kadm.Client { return kadm.NewClient(r.client) }

func (r *recorder) isDone() bool {
	return r.hasEnds && !slices.ContainsFunc(r.logs, func(l *recordedLog) bool { return l.next < l.end })
}

func (r *recorder) round(ctx context.Context) error {
	if err := r.prepare(ctx); err != nil {
		return err
	}
	if !r.started {
		r.started = true
		if err := r.recording.Ready(); err != nil {
			return failure{err}
		}
	}
	err := r.fetchAll(ctx)
	if errors.Is(err, kerr.OffsetOutOfRange) {
		return r.skipDeleted(ctx)
	}
	return err
}

// prepare finds the partitions with their leaders and, once the recording is over, their ends.
func (r *recorder) prepare(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*broker.DialTimeout)
	defer cancel()
	over := r.recording.IsOver()
	var names []string // None asks for all, which a pattern needs, and so does the message about a wrong name.
	if r.started && !slices.ContainsFunc(r.recording.Topics, broker.IsPattern) {
		names = r.recording.Topics
	}
	cluster, err := r.admin().Metadata(ctx, names...)
	if err != nil {
		return err
	}
	if !r.started && !r.isSameCluster(cluster) {
		return failure{errors.New("this cluster has none of the topics that the recording began with: " +
			"it is another one, or they were deleted and created again; record into a new folder")}
	}
	if !r.hasEnds {
		if err := r.addLogs(ctx, cluster); err != nil {
			return err
		}
	}
	for _, l := range r.logs {
		topic := cluster.Topics[l.topic]
		found, exists := topic.Partitions[l.partition]
		l.leader = found.Leader
		if !exists {
			l.leader = missing
		}
		if exists && topicIdentity(cluster.Cluster, topic) != l.identity {
			return failure{fmt.Errorf("%s is not the topic that this recording began with: "+
				"it was deleted and created again, or this is another cluster; record it into a new folder", l.topic)}
		}
	}
	if over && !r.hasEnds {
		return r.findEnds(ctx)
	}
	return nil
}

// isSameCluster goes by the topics of the earlier runs, since a cluster has many addresses.
func (r *recorder) isSameCluster(cluster kadm.Metadata) bool {
	isThere := func(p schema.RecordedPartition) bool {
		return topicIdentity(cluster.Cluster, cluster.Topics[p.Topic]) == p.TopicID
	}
	return len(r.recording.Earlier) == 0 || slices.ContainsFunc(r.recording.Earlier, isThere)
}

func (r *recorder) addLogs(ctx context.Context, cluster kadm.Metadata) error {
	warn := r.warn
	if r.started {
		warn = func(string) {}
	}
	names, err := r.recording.Choose(cluster.Topics.Names(), warn)
	if err != nil {
		return failure{err}
	}
	for _, name := range names {
		topic := cluster.Topics[name]
		if err := r.addTopic(ctx, topic, topicIdentity(cluster.Cluster, topic)); err != nil {
			return err
		}
	}
	return nil
}

// addTopic adds the partitions that are new, and has the recording note where they start.
func (r *recorder) addTopic(ctx context.Context, topic kadm.TopicDetail, identity string) error {
	known := 0
	for _, l := range r.logs {
		if l.topic == topic.Topic {
			known++
		}
	}
	if known >= len(topic.Partitions) {
		return nil
	}
	starts, err := r.listStarts(ctx, topic.Topic)
	for partition := int32(known); err == nil && int(partition) < len(topic.Partitions); partition++ {
		l := &recordedLog{topic: topic.Topic, id: topic.ID, identity: identity, partition: partition, end: noEnd}
		if earlier, found := r.recording.Find(l.topic, partition); found {
			l.identity = earlier.TopicID
			l.next, _ = strconv.ParseInt(earlier.Next, 10, 64)
		} else {
			l.next, err = offsetOf(starts, l)
			if err == nil {
				err = r.deliver(l, broker.Delivery{}, l.next)
			}
		}
		if err == nil {
			l.first = l.next
			r.logs = append(r.logs, l)
		}
	}
	return err
}

func (r *recorder) listStarts(ctx context.Context, topic string) (kadm.ListedOffsets, error) {
	switch c := &r.recording; {
	case !c.Since.IsZero():
		return r.admin().ListOffsetsAfterMilli(ctx, c.Since.UnixMilli(), topic)
	case c.FromStart || c.Resumed || r.started:
		return r.admin().ListStartOffsets(ctx, topic)
	}
	return r.admin().ListCommittedOffsets(ctx, topic)
}

func offsetOf(offsets kadm.ListedOffsets, l *recordedLog) (int64, error) {
	listed, found := offsets.Lookup(l.topic, l.partition)
	if !found || listed.Err != nil {
		return 0, l.explain(cmp.Or(listed.Err, error(kerr.UnknownTopicOrPartition)))
	}
	return listed.Offset, nil
}

func (l *recordedLog) explain(err error) error {
	return fmt.Errorf("partition %d of %s: %w", l.partition, l.topic, err)
}

func (r *recorder) topics() []string {
	var names []string
	for _, l := range r.logs {
		names = append(names, l.topic)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// findEnds stops each partition before any transaction that is still open.
func (r *recorder) findEnds(ctx context.Context) error {
	ends, err := r.admin().ListCommittedOffsets(ctx, r.topics()...)
	if err != nil {
		return err
	}
	for _, l := range r.logs {
		end, err := offsetOf(ends, l)
		if err != nil {
			return err
		}
		l.end = min(l.end, end)
	}
	r.hasEnds = true
	return nil
}

// skipDeleted moves on past what retention has taken, and has the recording count that.
func (r *recorder) skipDeleted(ctx context.Context) error {
	starts, err := r.admin().ListStartOffsets(ctx, r.topics()...)
	if err != nil {
		return err
	}
	skipped := false
	for _, l := range r.logs {
		start, err := offsetOf(starts, l)
		if start = min(start, l.end); err == nil && start > l.next {
			skipped = true
			err = r.deliver(l, broker.Delivery{Missed: start - l.next}, start)
		}
		if err != nil {
			return err
		}
	}
	if !skipped {
		return r.checkNotTruncated(ctx)
	}
	return nil
}

func (r *recorder) checkNotTruncated(ctx context.Context) error {
	ends, err := r.admin().ListEndOffsets(ctx, r.topics()...)
	if err != nil {
		return err
	}
	for _, l := range r.logs {
		if end, err := offsetOf(ends, l); err == nil && end < l.next {
			return failure{l.explain(fmt.Errorf("it ends at offset %d and was recorded up to %d, "+
				"so the broker has lost messages: record it into a new folder", end, l.next))}
		}
	}
	return kerr.OffsetOutOfRange
}

// deliver passes on what lies before an offset.
func (r *recorder) deliver(l *recordedLog, d broker.Delivery, next int64) error {
	d.Topic, d.TopicID, d.Partition = l.topic, l.identity, l.partition
	d.Next = strconv.FormatInt(next, 10)
	if err := r.recording.Take(d); err != nil {
		return failure{err}
	}
	l.next = next
	return nil
}
