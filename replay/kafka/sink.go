// Package kafka is the replay sink for Apache Kafka. By default, delivery is
// idempotent and acknowledged by all in-sync replicas.
package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tracekit/tracekit/replay"
)

// openTimeout bounds each step of getting ready.
const openTimeout = 30 * time.Second

// Sink sends one replay's messages to a Kafka cluster.
type Sink struct {
	config  Config
	control *kgo.Client
	admin   *kadm.Client

	// Set by Open. The producer's settings depend on the topics', so it is a client of its own.
	plan          replay.Plan
	names         []string // of the topics, once each
	producer      *kgo.Client
	inTransaction bool
	spare         sync.Pool // of *shipment
}

var _ replay.Checkpointer = (*Sink)(nil)

// Dial connects to a cluster, and fails within seconds if none answers or it will not have us.
func Dial(ctx context.Context, config Config) (*Sink, error) {
	if err := config.Check(); err != nil {
		return nil, err
	}
	for _, tell := range []*func(string){&config.Note, &config.Warn} {
		if *tell == nil {
			*tell = func(string) {}
		}
	}
	client, err := config.connection().Dial(ctx)
	if err != nil {
		return nil, err
	}
	return &Sink{config: config, control: client, admin: kadm.NewClient(client)}, nil
}

// Open checks the topics against the plan, creates those that are missing, and
// waits until every partition has a leader. It never alters a topic that exists.
func (s *Sink) Open(ctx context.Context, plan replay.Plan) ([]int, error) {
	switch {
	case s.names != nil:
		return nil, errors.New("a sink serves one replay: dial again")
	case plan.Resume != "" && !s.config.acksAll():
		return nil, errors.New("--resume needs transactions, and they need --acks all")
	}
	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	s.plan = plan
	for _, topic := range plan.Topics {
		if !slices.Contains(s.names, topic.Name) {
			s.names = append(s.names, topic.Name)
		}
	}
	topics, err := s.survey(ctx)
	if err == nil {
		err = s.preflight(topics)
	}
	if err == nil && !plan.DryRun {
		err = s.prepare(ctx, topics)
	}
	if err != nil {
		return nil, err
	}
	partitions := make([]int, len(plan.Topics))
	for i, topic := range plan.Topics {
		partitions[i] = topics[topic.Name].partitions
	}
	return partitions, nil
}

func (s *Sink) prepare(ctx context.Context, topics map[string]*topic) error {
	if err := s.createMissing(ctx, topics); err != nil {
		return err
	}
	if err := s.awaitLeaders(ctx, topics); err != nil {
		return err
	}
	connection, _ := s.config.connection().Options()
	producer, _ := s.config.producerOptions()
	options := slices.Concat(connection, producer, s.transactionOptions())
	var err error
	s.producer, err = kgo.NewClient(append(options, kgo.ProducerBatchMaxBytesFn(func(name string) int32 { return topics[name].batchBytes(s.config) }))...)
	if err != nil {
		return err
	}
	// With the connections and the producer's id in hand, the first message leaves on time.
	if err := retry(ctx, func() (err error) { _, _, err = s.producer.ProducerID(ctx); return err }); err != nil {
		return s.explainTransaction("the cluster gives no producer id", err)
	}
	s.producer.ForceMetadataRefresh()
	_ = s.producer.EnsureProduceConnectionIsOpen(ctx) // a broker that is down may lead none of our partitions
	return nil
}

// retry repeats a request for as long as Kafka's answer is "not yet".
func retry(ctx context.Context, request func() error) error {
	for {
		err := request()
		if code, ok := errors.AsType[*kerr.Error](err); !ok || !code.Retriable && !errors.Is(err, kerr.ConcurrentTransactions) {
			return err
		}
		select {
		case <-time.After(10 * time.Millisecond):
		case <-ctx.Done():
			return fmt.Errorf("%w, until the time was up", err)
		}
	}
}

// Close drops the connections, and with them any message still in flight.
func (s *Sink) Close() {
	if s.producer != nil {
		s.abort()
		s.producer.Close()
	}
	s.control.Close()
}

// shipment is the client's records for one Send, allocated together and reused.
type shipment struct {
	records   []kgo.Record
	headers   []kgo.RecordHeader
	unsettled int // the client runs promises one at a time
	settle    func(int, error)
	promise   func(*kgo.Record, error)
}

func (s *Sink) newShipment() *shipment {
	if sh, ok := s.spare.Get().(*shipment); ok {
		return sh
	}
	sh := new(shipment)
	sh.promise = func(r *kgo.Record, err error) {
		if err != nil {
			err = s.explainProduce(r, err)
		}
		sh.settle(1, err)
		if sh.unsettled--; sh.unsettled == 0 {
			s.spare.Put(sh)
		}
	}
	return sh
}

// Send implements replay.Sink.
func (s *Sink) Send(messages []replay.Message, settle func(int, error)) {
	if err := s.begin(); err != nil {
		settle(len(messages), err)
		return
	}
	sh := s.newShipment()
	records := slices.Grow(sh.records[:0], len(messages))[:len(messages)]
	sh.records, sh.headers, sh.unsettled, sh.settle = records, sh.headers[:0], len(messages), settle
	for i := range messages {
		m := &messages[i]
		first := len(sh.headers)
		for _, h := range m.Headers {
			sh.headers = append(sh.headers, kgo.RecordHeader(h))
		}
		records[i] = kgo.Record{
			Topic: s.plan.Topics[m.Topic].Name, Partition: m.Partition, Key: m.Key, Value: m.Value, Headers: sh.headers[first:], Timestamp: m.Timestamp,
		}
		s.producer.Produce(context.Background(), &records[i], sh.promise)
	}
}

// Flush implements replay.Flusher.
func (s *Sink) Flush(ctx context.Context) {
	if s.config.Linger > 0 {
		_ = s.producer.Flush(ctx) // each message's own promise has its error
	}
}

func (s *Sink) explainProduce(r *kgo.Record, err error) error {
	what := fmt.Sprintf("a message for %s, partition %d, was refused", r.Topic, r.Partition)
	switch {
	case errors.Is(err, kerr.MessageTooLarge), errors.Is(err, kerr.RecordListTooLarge):
		return fmt.Errorf("%s as too large (%w): raise the topic's max.message.bytes and --batch-bytes, or lower --pad", what, err)
	case errors.Is(err, kerr.InvalidTimestamp):
		return fmt.Errorf("%s for its timestamp: use --record-time send, or raise the topic's message.timestamp.after.max.ms or message.timestamp.before.max.ms", what)
	case errors.Is(err, kerr.TopicAuthorizationFailed):
		return fmt.Errorf("%s (%w): grant this user Write on the topic", what, err)
	}
	return s.explainTransaction(what, err)
}
