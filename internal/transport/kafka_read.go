package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/tracekit/tracekit/replay"
)

const (
	// fetchWait is how long a partition that is new to a reader may have to wait for the fetch in progress.
	fetchWait           = 250 * time.Millisecond
	fetchBytes          = 8 << 20
	partitionFetchBytes = 1 << 20
	heartbeat           = 200 * time.Millisecond
	sessionTimeout      = 10 * time.Second
	// discoveryInterval is how often a reader looks for topics that do not exist yet.
	discoveryInterval = 100 * time.Millisecond
	errorPause        = 10 * time.Millisecond
	batchHeaderBytes  = 61
	handledAtOnce     = 1024
)

func kafkaConsumerSettings() map[string]string {
	return map[string]string{
		"fetch.min.bytes": "1", "fetch.max.wait.ms": fmt.Sprint(fetchWait.Milliseconds()), "fetch.max.bytes": strconv.Itoa(fetchBytes),
		"max.partition.fetch.bytes": strconv.Itoa(partitionFetchBytes), "isolation.level": "read_committed", "check.crcs": "true",
		"partition.assignment.strategy": "roundrobin", "heartbeat.interval.ms": fmt.Sprint(heartbeat.Milliseconds()),
		"session.timeout.ms": fmt.Sprint(sessionTimeout.Milliseconds()),
	}
}

// kafkaReader is one member of a subscription.
type kafkaReader struct {
	Subscription
	client   *kgo.Client
	assigned atomic.Int64 // partitions, in a group
	fetching atomic.Bool
	failure  atomic.Pointer[readError]
	warn     func(string)
	messages []replay.Message
	headers  []replay.Header
}

// Subscribe implements Broker. A topic that appears later is read from its start.
func (k Kafka) Subscribe(ctx context.Context, s Subscription) (func(), error) {
	// Many retries would hide a cause until a deadline takes its place.
	control, err := k.connection().Dial(ctx, kgo.RequestRetries(2))
	if err != nil {
		return nil, err
	}
	reading, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	stop := func() { cancel(); running.Wait(); control.Close() }
	// The readers and the watch may come upon the same cause. The first to do so ends them all.
	var failing sync.Once
	end := func(err error) {
		if err != nil {
			cancel()
			failing.Do(func() { s.Fail(err) })
		}
	}
	ctx, done := context.WithTimeout(ctx, readyTimeout)
	defer done()

	admin := kadm.NewClient(control)
	watch := &kafkaWatch{
		Subscription: s, broker: k.Brokers, admin: admin,
		outage: s.newOutage(k.Brokers, k.Warn), known: map[string]*knownTopic{},
	}
	ends, err := listEnds(ctx, admin, s.Topics)
	for err == nil && len(watch.readers) < max(s.Members, 1) {
		r := &kafkaReader{Subscription: s, warn: watch.outage.warn}
		connection, _ := k.connection().Options()
		r.client, err = kgo.NewClient(append(connection, r.options(ends)...)...)
		if err == nil {
			watch.readers = append(watch.readers, r)
			running.Go(func() { end(r.read(reading)) })
		}
	}
	if err == nil {
		err = watch.checkTopics(ctx)
	}
	if err == nil {
		err = awaitReady(ctx, admin, watch.readers, ends)
	}
	if err != nil {
		stop()
		return nil, explainRead(s, err)
	}
	running.Go(func() { end(watch.run(reading)) })
	return stop, nil
}

// awaitReady gives up at once on a reader that is refused, and names what held one up.
func awaitReady(ctx context.Context, admin *kadm.Client, readers []*kafkaReader, ends kadm.ListedOffsets) error {
	var cause error
	err := until(ctx, 10*time.Millisecond, func() bool {
		for _, r := range readers {
			cause = cmp.Or(r.lastError(), cause)
		}
		return fatal(cause) || ready(ctx, admin, readers, ends)
	})
	if fatal(cause) || cause != nil && errors.Is(err, context.DeadlineExceeded) {
		return cause
	}
	return err
}

// listEnds leaves out the topics that do not exist.
func listEnds(ctx context.Context, admin *kadm.Client, topics []string) (ends kadm.ListedOffsets, err error) {
	timeout := until(ctx, discoveryInterval, func() bool {
		var existing []string
		if existing, err = listExisting(ctx, admin, topics); err == nil && len(existing) > 0 {
			if ends, err = admin.ListEndOffsets(ctx, existing...); err == nil {
				err = ends.Error()
			}
		}
		return err == nil || fatal(err)
	})
	return ends, errors.Join(err, timeout)
}

func listExisting(ctx context.Context, admin *kadm.Client, topics []string) ([]string, error) {
	known, err := admin.ListTopics(ctx, topics...)
	return slices.DeleteFunc(known.Names(), func(name string) bool { return len(known[name].Partitions) == 0 }), err
}

func fatal(err error) bool {
	code, ok := errors.AsType[*kerr.Error](err)
	return ok && slices.Contains([]error{
		kerr.TopicAuthorizationFailed, kerr.GroupAuthorizationFailed, kerr.SaslAuthenticationFailed, kerr.InvalidTopicException,
		kerr.InconsistentGroupProtocol, kerr.InvalidGroupID, kerr.InvalidSessionTimeout, kerr.GroupMaxSizeReached,
	}, error(code))
}

func explainRead(s Subscription, err error) error {
	remedy := "check that the brokers are up, and that this host can reach their advertised.listeners"
	switch {
	case errors.Is(err, context.Canceled):
		return context.Canceled
	case errors.Is(err, kerr.TopicAuthorizationFailed):
		remedy = "grant this user Read on them"
	case errors.Is(err, kerr.SaslAuthenticationFailed):
		remedy = "check the user and the password"
	case errors.Is(err, kgo.ErrMaxDecompress):
		remedy = "have their producer write smaller batches"
	case errors.Is(err, kerr.GroupAuthorizationFailed):
		remedy = "grant this user Read on the group " + s.Group
	case errors.Is(err, kerr.InconsistentGroupProtocol):
		remedy = "other programs use the group " + s.Group + ", so choose another"
	}
	return fmt.Errorf("cannot read %s (%w): %s", strings.Join(s.Topics, ", "), err, remedy)
}

func (r *kafkaReader) options(ends kadm.ListedOffsets) []kgo.Opt {
	options := []kgo.Opt{
		kgo.FetchMaxWait(fetchWait), kgo.FetchMaxBytes(fetchBytes), kgo.FetchMaxPartitionBytes(partitionFetchBytes),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()), kgo.WithHooks(r),
		kgo.WithPools(recordPool{}), kgo.KeepRetryableFetchErrors(),
	}
	if r.FromStart {
		ends = nil
	}
	if r.Group == "" {
		later := slices.DeleteFunc(slices.Clone(r.Topics), func(name string) bool { return ends[name] != nil })
		return append(options, kgo.ConsumePartitions(ends.KOffsets()), kgo.ConsumeTopics(later...))
	}
	options = append(options,
		kgo.ConsumeTopics(r.Topics...), kgo.ConsumerGroup(r.Group), kgo.Balancers(kgo.RoundRobinBalancer()), kgo.BlockRebalanceOnPoll(),
		kgo.HeartbeatInterval(heartbeat), kgo.SessionTimeout(sessionTimeout),
		kgo.OnPartitionsAssigned(r.join), kgo.OnPartitionsRevoked(r.revoke), kgo.OnPartitionsLost(r.revoke),
		kgo.AdjustFetchOffsetsFn(func(_ context.Context, offsets map[string]map[int32]kgo.Offset) (map[string]map[int32]kgo.Offset, error) {
			for topic, partitions := range offsets {
				for partition, offset := range partitions {
					if end, listed := ends.Lookup(topic, partition); r.Rebuild != nil {
						partitions[partition] = kgo.NewOffset().AtStart()
					} else if listed && offset.EpochOffset().Offset < end.Offset {
						partitions[partition] = kgo.NewOffset().At(end.Offset)
					}
				}
			}
			return offsets, nil
		}))
	if r.Rebuild != nil {
		return append(options, kgo.DisableAutoCommit())
	}
	return append(options, kgo.AutoCommitMarks(), kgo.AutoCommitInterval(time.Second))
}

func (r *kafkaReader) join(ctx context.Context, client *kgo.Client, topics map[string][]int32) {
	r.clearError("", 0)
	r.assign(ctx, client, topics)
}

// assign gets all of the member's partitions, since the round-robin balancer first takes all away.
func (r *kafkaReader) assign(_ context.Context, _ *kgo.Client, topics map[string][]int32) {
	assigned, count := map[int][]int32{}, 0
	for topic, partitions := range topics {
		assigned[slices.Index(r.Topics, topic)], count = partitions, count+len(partitions)
	}
	r.fetching.Store(false)
	if r.assigned.Store(int64(count)); r.Rebuild != nil {
		r.Rebuild(assigned)
	}
}

func (r *kafkaReader) revoke(ctx context.Context, client *kgo.Client, _ map[string][]int32) {
	if r.assign(ctx, client, nil); r.Rebuild == nil {
		_ = client.CommitMarkedOffsets(ctx) // without it, the next owner reads some messages again
	}
}

// ready reports whether the readers are fetching, so that their start adds to no message's latency.
func ready(ctx context.Context, admin *kadm.Client, readers []*kafkaReader, ends kadm.ListedOffsets) bool {
	group := readers[0].Group
	switch {
	case len(ends) == 0, group != "" && len(readers) == 1: // its partitions may be others'
		return true
	case group == "":
		return readers[0].fetching.Load()
	}
	described, _ := admin.DescribeGroups(ctx, group)
	if described[group].State != "Stable" || len(described[group].Members) != len(readers) {
		return false
	}
	var unassigned int64
	ends.Each(func(kadm.ListedOffset) { unassigned++ })
	for _, r := range readers {
		if r.fetching.Load() {
			unassigned -= r.assigned.Load()
		}
	}
	return unassigned <= 0
}

// OnBrokerWrite implements kgo.HookBrokerWrite.
func (r *kafkaReader) OnBrokerWrite(_ kgo.BrokerMetadata, key int16, _ int, _, _ time.Duration, _ error) {
	if key == kmsg.Fetch.Int16() {
		r.fetching.Store(true)
	}
}

// OnFetchBatchRead implements kgo.HookFetchBatchRead.
func (r *kafkaReader) OnFetchBatchRead(_ kgo.BrokerMetadata, topic string, _ int32, batch kgo.FetchBatchMetrics) {
	if r.Wire != nil {
		r.Wire(slices.Index(r.Topics, topic), batch.NumRecords, batchHeaderBytes+batch.CompressedBytes)
	}
}

// read returns why it cannot go on, or nil once ctx ends.
func (r *kafkaReader) read(ctx context.Context) error {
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
				err = r.judge(p)
			}
		})
		if err != nil {
			return err
		}
		r.client.AllowRebalance()
		if fetches.Empty() { // so it held only errors, after which the client fetches again at once
			time.Sleep(errorPause)
		}
	}
	return nil
}

// judge returns a partition's error if the client cannot get over it.
func (r *kafkaReader) judge(p kgo.FetchTopicPartition) error {
	if _, lost := errors.AsType[*kgo.ErrDataLoss](p.Err); lost {
		r.warn(fmt.Sprintf("the broker has lost messages that were read already: %v", p.Err))
		return nil
	}
	if errors.Is(p.Err, kerr.UnknownTopicOrPartition) { // it may be yet to come, and the watch tells if it is lost
		return nil
	}
	r.noteError(p)
	if fatal(p.Err) || errors.Is(p.Err, kgo.ErrMaxDecompress) {
		return explainRead(r.Subscription, p.Err)
	}
	return nil
}

func (r *kafkaReader) handle(p kgo.FetchTopicPartition) error {
	topic := slices.Index(r.Topics, p.Topic)
	for records := range slices.Chunk(p.Records, handledAtOnce) {
		r.messages, r.headers = r.messages[:0], r.headers[:0]
		for _, record := range records {
			first := len(r.headers)
			for _, h := range record.Headers {
				r.headers = append(r.headers, replay.Header(h))
			}
			r.messages = append(r.messages, replay.Message{
				Topic: topic, Partition: p.Partition, Key: record.Key, Value: record.Value, Headers: r.headers[first:], Timestamp: record.Timestamp,
			})
		}
		if err := r.Handle(r.messages); err != nil {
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
