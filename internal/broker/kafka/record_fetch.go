package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
)

// roundTime is how soon a recorder finds a new topic or leader.
const roundTime = 2 * time.Second

// fetcher reads the partitions that one broker leads, for one round.
type fetcher struct {
	recorder *recorder
	leader   int32
	logs     []*recordedLog

	// These are reused for each delivery.
	messages []broker.Received
	headers  []replay.Header
}

// fetchAll returns at the end of the round. A broker that fails does not hold the others up.
func (r *recorder) fetchAll(ctx context.Context) error {
	deadline := time.Now().Add(roundTime)
	if until := r.recording.Until; !r.hasEnds && !until.IsZero() && until.Before(deadline) {
		deadline = until
	}
	if len(r.logs) == 0 && !r.hasEnds {
		return broker.Sleep(ctx, time.Until(deadline))
	}
	fetchers := map[int32]*fetcher{}
	for _, l := range r.logs {
		if fetchers[l.leader] == nil {
			fetchers[l.leader] = &fetcher{recorder: r, leader: l.leader}
		}
		fetchers[l.leader].logs = append(fetchers[l.leader].logs, l)
	}
	var running sync.WaitGroup
	errs := make(chan error, len(fetchers))
	for _, f := range fetchers {
		running.Go(func() { errs <- f.run(ctx, deadline) })
	}
	running.Wait()
	close(errs)
	r.reportProgress()
	var worst error
	for err := range errs {
		if worst == nil || errors.As(err, new(failure)) {
			worst = err
		}
	}
	if worst == nil && !r.hasEnds {
		return broker.Sleep(ctx, time.Until(deadline)) // Every partition may have ended before its time.
	}
	return worst
}

func (r *recorder) reportProgress() {
	var taken, all float64
	for _, l := range r.logs {
		taken += float64(l.next - l.first)
		all += float64(max(l.end, l.next) - l.first)
	}
	if r.hasEnds && all > 0 {
		r.recording.Progress(taken / all)
	}
}

func (f *fetcher) run(ctx context.Context, deadline time.Time) error {
	var partitionErr error
	for {
		f.logs = slices.DeleteFunc(f.logs, func(l *recordedLog) bool { return l.next >= l.end })
		switch {
		case len(f.logs) == 0 || time.Now().After(deadline):
			return partitionErr
		case f.leader == missing:
			return f.logs[0].explain(kerr.UnknownTopicOrPartition)
		case f.leader < 0:
			return f.logs[0].explain(kerr.LeaderNotAvailable)
		}
		// A broker fills its answer in the order of the request, so each partition gets its turn at the front.
		f.logs = append(f.logs[1:], f.logs[0])
		response, err := f.fetch(ctx)
		if err != nil {
			return err
		}
		err = f.takeAll(response)
		if errors.As(err, new(failure)) {
			return err
		}
		partitionErr = cmp.Or(partitionErr, err)
	}
}

func (f *fetcher) fetch(ctx context.Context) (*kmsg.FetchResponse, error) {
	const readCommitted = 1
	request := kmsg.NewPtrFetchRequest()
	request.MaxWaitMillis = int32(fetchWait.Milliseconds())
	request.MinBytes = 1
	request.MaxBytes = fetchBytes
	request.IsolationLevel = readCommitted
	for _, l := range f.logs {
		i := slices.IndexFunc(request.Topics, func(t kmsg.FetchRequestTopic) bool { return t.Topic == l.topic })
		if i < 0 {
			i = len(request.Topics)
			request.Topics = append(request.Topics, kmsg.FetchRequestTopic{Topic: l.topic, TopicID: l.id})
		}
		p := kmsg.NewFetchRequestTopicPartition()
		p.Partition, p.FetchOffset, p.PartitionMaxBytes = l.partition, l.next, partitionFetchBytes
		request.Topics[i].Partitions = append(request.Topics[i].Partitions, p)
	}
	response, err := request.RequestWith(ctx, f.recorder.client.Broker(int(f.leader)))
	if err != nil {
		return nil, err
	}
	return response, kerr.ErrorForCode(response.ErrorCode)
}

// takeAll leaves a partition that has an error to the next round, and returns the first such error.
func (f *fetcher) takeAll(response *kmsg.FetchResponse) (first error) {
	for _, topic := range response.Topics {
		for i := range topic.Partitions {
			p := &topic.Partitions[i]
			// Newer brokers name a topic only by its id.
			index := slices.IndexFunc(f.logs, func(l *recordedLog) bool {
				sameTopic := l.topic == topic.Topic || topic.Topic == "" && l.id == topic.TopicID
				return sameTopic && l.partition == p.Partition
			})
			if index < 0 {
				continue
			}
			err := f.take(f.logs[index], p)
			if errors.As(err, new(failure)) {
				return err
			}
			if err != nil {
				first = cmp.Or(first, f.logs[index].explain(err))
				f.logs = slices.Delete(f.logs, index, index+1)
			}
		}
	}
	return first
}

var decompressor = kgo.DefaultDecompressor()

func (f *fetcher) take(l *recordedLog, p *kmsg.FetchResponseTopicPartition) error {
	fetched, next := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{
		Topic: l.topic, Partition: l.partition, Offset: l.next, IsolationLevel: kgo.ReadCommitted(),
		Pools: []kgo.Pool{recordPool{}},
	}, p, decompressor, nil)
	if fetched.Err != nil {
		return fetched.Err
	}
	f.messages, f.headers = f.messages[:0], f.headers[:0]
	for i, record := range fetched.Records {
		if record.Offset < l.end && f.recorder.recording.IsPastEnd(record.Timestamp) {
			l.end = record.Offset
			f.recorder.warnOfEarlyEnd(l, record, fetched.Records[i+1:])
		}
		if record.Offset < l.end {
			f.add(record)
		}
	}
	var err error
	if next = min(next, l.end); next > l.next {
		err = f.recorder.deliver(l, broker.Delivery{Messages: f.messages}, next)
	}
	for _, record := range fetched.Records {
		record.Recycle()
	}
	return err
}

// warnOfEarlyEnd tells if the message that ends a partition seems to be from a clock that was ahead.
func (r *recorder) warnOfEarlyEnd(l *recordedLog, end *kgo.Record, later []*kgo.Record) {
	belongs := func(record *kgo.Record) bool {
		return record.Timestamp.Before(r.recording.Until) && end.Timestamp.Sub(record.Timestamp) > broker.FarBehind
	}
	if slices.ContainsFunc(later, belongs) {
		r.warn(fmt.Sprintf("partition %d of %s ends at offset %d, whose timestamp is %s, "+
			"but messages from before --until follow it: to have those, run again with a later --until",
			l.partition, l.topic, end.Offset, end.Timestamp.UTC().Format(time.RFC3339)))
	}
}

func (f *fetcher) add(record *kgo.Record) {
	firstHeader := len(f.headers)
	for _, h := range record.Headers {
		f.headers = append(f.headers, replay.Header(h))
	}
	m := broker.Received{Offset: record.Offset, Key: record.Key, Value: record.Value, Headers: f.headers[firstHeader:]}
	if record.Timestamp.UnixMilli() >= 0 { // Kafka has -1 for none.
		m.Timestamp = record.Timestamp
	}
	f.messages = append(f.messages, m)
}
