package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
)

const (
	// fetchWait is short because a partition that is new to a reader has to wait for the fetch in progress.
	fetchWait           = 250 * time.Millisecond
	fetchBytes          = 8 << 20
	partitionFetchBytes = 1 << 20
	heartbeat           = 200 * time.Millisecond
	sessionTimeout      = 10 * time.Second
	// errorPause follows a fetch that held only errors, after which the client would fetch again at once.
	errorPause = 10 * time.Millisecond
	// maxHandled is the most messages that one call of Handle gets.
	maxHandled = 1024
)

// consumerSettings returns a reader's settings, under the names of Kafka's own consumer.
func consumerSettings() map[string]string {
	return map[string]string{
		"fetch.min.bytes":               "1",
		"fetch.max.wait.ms":             fmt.Sprint(fetchWait.Milliseconds()),
		"fetch.max.bytes":               strconv.Itoa(fetchBytes),
		"max.partition.fetch.bytes":     strconv.Itoa(partitionFetchBytes),
		"isolation.level":               "read_committed",
		"check.crcs":                    "true",
		"partition.assignment.strategy": "roundrobin",
		"heartbeat.interval.ms":         fmt.Sprint(heartbeat.Milliseconds()),
		"session.timeout.ms":            fmt.Sprint(sessionTimeout.Milliseconds()),
	}
}

// reader is one member of a subscription.
type reader struct {
	sub  broker.Subscription
	warn func(string)
	// starts has the offset at which to start each partition. One that is not listed is read from its beginning.
	starts kadm.ListedOffsets
	client *kgo.Client

	assigned atomic.Int64 // how many partitions the group has given it
	fetching atomic.Bool
	failure  atomic.Pointer[fetchError]

	// These are reused for each call of Handle.
	messages []replay.Message
	headers  []replay.Header
}

// newReader takes the present ends of the topics that exist.
func (c Config) newReader(s broker.Subscription, ends kadm.ListedOffsets) (*reader, error) {
	r := &reader{sub: s, warn: broker.OrDiscard(c.Warn)}
	if !s.FromStart {
		r.starts = ends
	}
	var err error
	r.client, err = c.newClient(r.options()...)
	return r, err
}

func (r *reader) options() []kgo.Opt {
	options := []kgo.Opt{
		kgo.FetchMaxWait(fetchWait),
		kgo.FetchMaxBytes(fetchBytes),
		kgo.FetchMaxPartitionBytes(partitionFetchBytes),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()),
		kgo.KeepRetryableFetchErrors(),
		kgo.WithHooks(r),
		kgo.WithPools(recordPool{}),
	}
	if r.sub.Group == "" {
		unlisted := slices.DeleteFunc(slices.Clone(r.sub.Topics), func(name string) bool {
			return r.starts[name] != nil
		})
		return append(options, kgo.ConsumePartitions(r.starts.KOffsets()), kgo.ConsumeTopics(unlisted...))
	}
	options = append(options,
		kgo.ConsumeTopics(r.sub.Topics...),
		kgo.ConsumerGroup(r.sub.Group),
		kgo.Balancers(kgo.RoundRobinBalancer()),
		kgo.BlockRebalanceOnPoll(),
		kgo.HeartbeatInterval(heartbeat),
		kgo.SessionTimeout(sessionTimeout),
		kgo.OnPartitionsAssigned(r.onAssigned),
		kgo.OnPartitionsRevoked(r.onRevoked),
		kgo.OnPartitionsLost(r.onRevoked),
		kgo.AdjustFetchOffsetsFn(r.adjustOffsets),
	)
	if r.sub.Rebuild != nil {
		return append(options, kgo.DisableAutoCommit())
	}
	return append(options, kgo.AutoCommitMarks(), kgo.AutoCommitInterval(time.Second))
}

// groupOffsets has an offset by topic and partition.
type groupOffsets = map[string]map[int32]kgo.Offset

// adjustOffsets moves the group's progress to where this subscription is to start.
func (r *reader) adjustOffsets(_ context.Context, offsets groupOffsets) (groupOffsets, error) {
	for topic, partitions := range offsets {
		for partition, offset := range partitions {
			start, listed := r.starts.Lookup(topic, partition)
			switch {
			case r.sub.Rebuild != nil:
				partitions[partition] = kgo.NewOffset().AtStart()
			case listed && offset.EpochOffset().Offset < start.Offset:
				partitions[partition] = kgo.NewOffset().At(start.Offset)
			}
		}
	}
	return offsets, nil
}

// onAssigned gets all of the member's partitions, since the round-robin balancer first takes all away.
func (r *reader) onAssigned(_ context.Context, _ *kgo.Client, topics map[string][]int32) {
	r.clearError("", 0)
	r.setPartitions(topics)
}

func (r *reader) onRevoked(ctx context.Context, client *kgo.Client, _ map[string][]int32) {
	r.setPartitions(nil)
	if r.sub.Rebuild == nil {
		_ = client.CommitMarkedOffsets(ctx) // If this fails, the next owner only reads some messages again.
	}
}

func (r *reader) setPartitions(topics map[string][]int32) {
	assigned := map[int][]int32{}
	var count int64
	for topic, partitions := range topics {
		assigned[slices.Index(r.sub.Topics, topic)] = partitions
		count += int64(len(partitions))
	}
	r.fetching.Store(false)
	r.assigned.Store(count)
	if r.sub.Rebuild != nil {
		r.sub.Rebuild(assigned)
	}
}

// OnBrokerWrite implements kgo.HookBrokerWrite.
func (r *reader) OnBrokerWrite(_ kgo.BrokerMetadata, key int16, _ int, _, _ time.Duration, _ error) {
	if key == kmsg.Fetch.Int16() {
		r.fetching.Store(true)
	}
}

// OnFetchBatchRead implements kgo.HookFetchBatchRead.
func (r *reader) OnFetchBatchRead(_ kgo.BrokerMetadata, topic string, _ int32, batch kgo.FetchBatchMetrics) {
	if r.sub.Wire != nil {
		r.sub.Wire(slices.Index(r.sub.Topics, topic), batch.NumRecords, batchHeaderBytes+batch.CompressedBytes)
	}
}

// read returns why it cannot go on, or nil once ctx ends.
func (r *reader) read(ctx context.Context) error {
	defer r.client.CloseAllowingRebalance()
	for ctx.Err() == nil {
		var err error
		fetches := r.client.PollFetches(ctx)
		fetches.EachPartition(func(p kgo.FetchTopicPartition) {
			if err == nil && len(p.Records) > 0 {
				r.clearError(p.Topic, p.Partition)
				err = r.handle(p)
			}
			if err == nil && p.Err != nil && ctx.Err() == nil {
				err = r.handleError(p)
			}
		})
		if err != nil {
			return err
		}
		r.client.AllowRebalance()
		if fetches.Empty() {
			time.Sleep(errorPause)
		}
	}
	return nil
}

// handleError returns a partition's error if the client cannot get over it.
func (r *reader) handleError(p kgo.FetchTopicPartition) error {
	if _, lost := errors.AsType[*kgo.ErrDataLoss](p.Err); lost {
		r.warn(fmt.Sprintf("the broker has lost messages that were read already: %v", p.Err))
		return nil
	}
	if errors.Is(p.Err, kerr.UnknownTopicOrPartition) {
		return nil // The topic may be yet to come. If it has been lost, the monitor finds that out.
	}
	r.noteError(p)
	if isFatal(p.Err) || errors.Is(p.Err, kgo.ErrMaxDecompress) {
		return explainRead(r.sub, p.Err)
	}
	return nil
}

func (r *reader) handle(p kgo.FetchTopicPartition) error {
	topic := slices.Index(r.sub.Topics, p.Topic)
	for records := range slices.Chunk(p.Records, maxHandled) {
		r.messages = r.messages[:0]
		r.headers = r.headers[:0]
		for _, record := range records {
			firstHeader := len(r.headers)
			for _, h := range record.Headers {
				r.headers = append(r.headers, replay.Header(h))
			}
			r.messages = append(r.messages, replay.Message{
				Topic:     topic,
				Partition: p.Partition,
				Key:       record.Key,
				Value:     record.Value,
				Headers:   r.headers[firstHeader:],
				Timestamp: record.Timestamp,
			})
		}
		if err := r.sub.Handle(r.messages); err != nil {
			return err
		}
	}
	r.client.MarkCommitRecords(p.Records[len(p.Records)-1])
	for _, record := range p.Records {
		record.Recycle()
	}
	return nil
}

// recordPool spares the client an allocation for each batch's records.
type recordPool struct{}

var spareRecords sync.Pool // of *[]kgo.Record

func (recordPool) GetRecords(n int) []kgo.Record {
	if spare, ok := spareRecords.Get().(*[]kgo.Record); ok && cap(*spare) >= n {
		return (*spare)[:n]
	}
	return make([]kgo.Record, n, n+n/4)
}

func (recordPool) PutRecords(records []kgo.Record) { spareRecords.Put(&records) }
