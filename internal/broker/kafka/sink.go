package kafka

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
)

const (
	// openTimeout bounds each step of getting ready.
	openTimeout = 30 * time.Second
	retryPause  = 10 * time.Millisecond
	// More than maxWorkers would outrun the schedule, which is one goroutine.
	maxWorkers = 8
)

// Sink sends one replay's messages to a Kafka cluster.
type Sink struct {
	config  Config
	control *kgo.Client
	causes  *causes

	// Open sets these, with just one of the two producers.
	plan    replay.Plan
	names   []string // of the topics, once each
	topics  map[string]*topic
	batches *batchProducer
	records *recordProducer

	inTransaction bool
	// transactions counts those that have begun, and expired is set once one has outlived transactionTimeout.
	transactions       atomic.Int64
	transactionTimeout time.Duration
	expired            atomic.Bool

	// checking guards the topics' ids.
	checking sync.Mutex
	// replaced is set once a topic has been deleted and created again.
	replaced atomic.Pointer[error]
	// lastCheck is that of goneTopic, and missing is what it has found.
	lastCheck   sync.Once
	missing     error
	stopMonitor context.CancelFunc
	monitoring  sync.WaitGroup
}

var (
	_ replay.Checkpointer = (*Sink)(nil)
	_ replay.Confirmer    = (*Sink)(nil)
	_ replay.Retrier      = (*Sink)(nil)
)

// Dial connects to a cluster. It fails within seconds if no broker answers or the login is refused.
func Dial(ctx context.Context, config Config) (*Sink, error) {
	if err := config.Check(); err != nil {
		return nil, err
	}
	config.Note = broker.OrDiscard(config.Note)
	config.Warn = broker.OrDiscard(config.Warn)
	causes := &causes{config: config}
	client, err := config.connect(ctx, kgo.WithHooks(causes))
	if err != nil {
		return nil, err
	}
	return &Sink{config: config, control: client, causes: causes, transactionTimeout: transactionTimeout}, nil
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
	if err := Kind.CheckPlan(plan); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	s.plan = plan
	for _, topic := range plan.Topics {
		if !slices.Contains(s.names, topic.Name) {
			s.names = append(s.names, topic.Name)
		}
	}
	topics, err := s.describeTopics(ctx)
	if err == nil {
		err = s.preflight(ctx, topics)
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

// prepare gets the topics and the producer ready, and starts to monitor the topics.
func (s *Sink) prepare(ctx context.Context, topics map[string]*topic) error {
	if err := s.createMissing(ctx, topics); err != nil {
		return err
	}
	if err := s.awaitLeaders(ctx, topics); err != nil {
		return err
	}
	var err error
	if s.Path() == Batches {
		s.batches, err = s.newBatchProducer(ctx, topics)
	} else {
		s.records, err = s.newRecordProducer(ctx, topics)
	}
	if err != nil {
		return err
	}
	s.topics = topics
	_ = s.checkTopics(ctx) // This learns their ids.
	ctx, s.stopMonitor = context.WithCancel(context.WithoutCancel(ctx))
	s.monitoring.Go(func() { s.monitorTopics(ctx) })
	if s.plan.Resume != "" {
		s.monitoring.Go(func() { s.monitorTransactions(ctx) })
	}
	return nil
}

// Path returns the way that messages take. It is final once Open has been called.
func (s *Sink) Path() Path {
	return s.config.path(s.plan.Resume != "")
}

// Workers is for broker.Workers. On the records path, several would only wait for the client's locks.
// Partitions differ in size, so there are two workers for each core.
func (s *Sink) Workers() int {
	if s.Path() != Batches {
		return 1
	}
	return min(2*runtime.GOMAXPROCS(0), maxWorkers)
}

// DescribePath returns the path's name, and what it means.
func (s *Sink) DescribePath() (name, description string) {
	if s.Path() == Batches {
		return string(Batches), "whole record batches, idempotent"
	}
	return string(Records), "record by record, through franz-go's producer"
}

// requestProducerID gets the producer's id now, so that the first message leaves on time.
func (s *Sink) requestProducerID(ctx context.Context, client *kgo.Client) (producerID, error) {
	var producer producerID
	err := retry(ctx, func() (err error) {
		producer.id, producer.epoch, err = client.ProducerID(ctx)
		return err
	})
	return producer, s.explainTransaction("the cluster gives no producer id", err)
}

// retry repeats a request for as long as Kafka's answer means "not yet".
func retry(ctx context.Context, request func() error) error {
	for {
		err := request()
		code, answered := errors.AsType[*kerr.Error](err)
		notYet := answered && (code.Retriable || errors.Is(err, kerr.ConcurrentTransactions))
		if !notYet {
			return err
		}
		if broker.Sleep(ctx, retryPause) != nil {
			return fmt.Errorf("%w, until the time was up", err)
		}
	}
}

// Close drops the connections, and with them any message still in flight.
func (s *Sink) Close() {
	if s.stopMonitor != nil {
		s.stopMonitor()
		s.monitoring.Wait()
	}
	if s.batches != nil {
		s.batches.close()
	}
	if s.records != nil && !s.expired.Load() {
		s.abort()
		s.records.client.Close()
	}
	s.control.Close()
}

// Send implements replay.Sink.
func (s *Sink) Send(messages []replay.Message, settle func(int, error)) {
	err := s.replacedTopic()
	if err == nil {
		err = s.begin()
	}
	switch {
	case err != nil:
		settle(len(messages), err)
	case s.batches != nil:
		s.batches.send(messages, settle)
	default:
		s.records.send(messages, settle)
	}
}

// Flush implements replay.Flusher.
func (s *Sink) Flush(ctx context.Context) {
	switch {
	case s.config.Linger == 0:
	case s.batches != nil:
		s.batches.flush(ctx)
	default:
		_ = s.records.client.Flush(ctx) // Each message's own promise has its error.
	}
}

// errOffsetsWentBack stands for a batch that was stored before the end of an earlier one.
var errOffsetsWentBack = errors.New("its offsets have gone back")

func isSequenceError(err error) bool {
	return errors.Is(err, kerr.OutOfOrderSequenceNumber) || errors.Is(err, kerr.UnknownProducerID)
}

func (s *Sink) explainProduce(topic string, partition int32, err error) error {
	const safer = "raise --replication and min.insync.replicas"
	what := fmt.Sprintf("a message for %s, partition %d, was refused", topic, partition)
	if isSequenceError(err) {
		if gone := s.goneTopic(); gone != nil {
			return fmt.Errorf("%w (in partition %d of %s, %w)", gone, partition, topic, err)
		}
	}
	switch {
	case s.expired.Load():
		return s.explainExpiry()
	case errors.Is(err, errOffsetsWentBack):
		return fmt.Errorf("the topic %s has lost messages that it had acknowledged (in partition %d, %w): "+
			"it was deleted and created again, or a broker lost its data, against which %s",
			topic, partition, err, safer)
	case errors.Is(err, kerr.UnknownTopicID), errors.Is(err, kerr.UnknownTopicOrPartition):
		return fmt.Errorf("the topic %s has been deleted, with the messages sent to it (%w): start the replay again",
			topic, err)
	case isTooLarge(err):
		return fmt.Errorf("%s as too large (%w): a message must fit the topic's max.message.bytes, --request-bytes "+
			"and, on the records path, --batch-bytes; a batch must fit the first of those", what, err)
	case errors.Is(err, kerr.InvalidTimestamp):
		return fmt.Errorf("%s for its timestamp (%w): use --record-time send, or raise the topic's "+
			"message.timestamp.after.max.ms or message.timestamp.before.max.ms", what, err)
	case isSequenceError(err) && s.Path() == Batches:
		return fmt.Errorf("%s (%w), since the broker has lost earlier ones that it had acknowledged: %s",
			what, err, safer)
	case isSequenceError(err):
		remedy := "use --path batches, which can tell the two apart"
		if s.plan.Resume != "" {
			remedy = "if no broker has lost data, the same command carries on"
		}
		return fmt.Errorf("%s (%w): either the broker was restarted while several batches were unanswered, "+
			"or it has lost acknowledged messages; %s", what, err, remedy)
	case errors.Is(err, kerr.TopicAuthorizationFailed):
		return fmt.Errorf("%s (%w): grant this user Write on the topic", what, err)
	}
	return s.explainTransaction(what, err)
}
