package pulsar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/apache/pulsar-client-go/pulsar"
	"golang.org/x/sync/errgroup"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/broker/outbox"
	"github.com/tracekit/tracekit/replay"
)

const (
	// maxPending bounds the messages that the client holds for one partition. More wait in the partition's queue.
	maxPending = 4096
	// maxOpening bounds the producers that Open creates at once.
	maxOpening = 8
)

// Sink sends one replay's messages to a Pulsar cluster.
type Sink struct {
	config  Config
	cluster cluster
	client  pulsar.Client
	health  *health

	plan   replay.Plan
	topics [][]*partition // in the order of the plan

	alive   context.Context // It ends with Close.
	stop    context.CancelFunc
	running sync.WaitGroup

	mu        sync.Mutex
	lastError error
	failures  int64
}

// partition has a producer of its own, since the replay has chosen where each message goes.
type partition struct {
	name     string
	producer pulsar.Producer
	queue    *outbox.Queue // It is nil until the first message.
}

// Dial connects to a cluster. It fails within seconds if no broker answers or the login is refused.
func Dial(ctx context.Context, config Config) (*Sink, error) {
	if err := config.Check(); err != nil {
		return nil, err
	}
	config.Warn = broker.OrDiscard(config.Warn)
	s := &Sink{config: config, cluster: config.cluster()}
	s.alive, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.health = newHealth(s.cluster.endpoint, s.noteHealth)
	var err error
	s.client, err = s.cluster.connect(ctx, s.health)
	if err != nil {
		s.stop()
		return nil, err
	}
	s.running.Go(func() { s.health.run(s.alive) })
	return s, nil
}

// noteHealth is told why the client has failed, and nil once it is connected again.
func (s *Sink) noteHealth(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cause != nil && s.lastError == nil && s.alive.Err() == nil {
		host := s.cluster.endpoint.URL.Host
		s.config.Warn(fmt.Sprintf("sending to %s stopped (%s); trying again", host, broker.Brief(cause)))
	}
	s.lastError = cause
	if cause != nil {
		s.failures++
	}
}

// Failures is for broker.Failures.
func (s *Sink) Failures() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.failures
}

// MaxInFlight implements replay.Limiter. Batches that linger could not fill under a bound.
func (s *Sink) MaxInFlight() int {
	if s.config.batches() {
		return 0
	}
	return outbox.MaxInFlight
}

// LastError implements replay.Retrier.
func (s *Sink) LastError() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lastError
}

// Open creates the topics that are missing. It never alters one that exists.
func (s *Sink) Open(ctx context.Context, plan replay.Plan) ([]int, error) {
	if err := cmp.Or(Kind.CheckPlan(plan), broker.CheckTargets(plan, s.cluster.topicID)); err != nil {
		return nil, err
	}
	if s.topics != nil {
		return nil, errors.New("a sink serves one replay: dial again")
	}
	s.plan = plan
	if s.config.batches() {
		s.config.Warn("with --linger or --batch-bytes each key has batches of its own on Pulsar, " +
			"so order holds for a key, and not in a partition")
	}
	var counts []int
	opened := map[string][]*partition{}
	for _, topic := range plan.Topics {
		if opened[topic.Name] == nil {
			partitions, err := s.openTopic(ctx, topic)
			if err != nil {
				return nil, err
			}
			opened[topic.Name] = partitions
		}
		s.topics = append(s.topics, opened[topic.Name])
		counts = append(counts, len(opened[topic.Name]))
	}
	return counts, nil
}

func (s *Sink) openTopic(ctx context.Context, topic replay.Topic) ([]*partition, error) {
	count, adminErr := s.cluster.partitions(ctx, topic.Name)
	if s.plan.DryRun {
		return make([]*partition, cmp.Or(count, topic.Partitions)), adminErr
	}
	if adminErr == nil && count == 0 {
		adminErr = s.cluster.createTopic(ctx, topic.Name, topic.Partitions)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if adminErr != nil {
		s.config.Warn(fmt.Sprintf("a topic that is missing is left to the broker to make, "+
			"perhaps with no partitions, since %v", adminErr))
	}
	names, err := s.client.TopicPartitions(s.cluster.fullName(topic.Name))
	if err != nil {
		return nil, s.explainOpen(topic.Name, err)
	}
	// A broker is slow to load a new partition, so its producer is created now. The producers of a topic that
	// existed wait for their first message: a thousand sinks that each use one partition need not open them all.
	var opening errgroup.Group
	opening.SetLimit(maxOpening)
	var partitions []*partition
	for _, name := range names {
		p := &partition{name: name}
		partitions = append(partitions, p)
		if count == 0 {
			opening.Go(func() error { return s.createProducer(p) })
		}
	}
	return partitions, opening.Wait()
}

func (s *Sink) createProducer(p *partition) error {
	producer, err := s.client.CreateProducer(pulsar.ProducerOptions{
		Topic:                   p.name,
		SendTimeout:             -1, // The replay has the timeout.
		MaxPendingMessages:      maxPending,
		BackOffPolicyFunc:       s.health.newBackoff,
		CompressionType:         codecs[s.config.codecName()],
		DisableBatching:         !s.config.batches(),
		BatcherBuilderType:      pulsar.KeyBasedBatchBuilder,
		BatchingMaxMessages:     maxPending / 4,
		BatchingMaxSize:         uint(cmp.Or(s.config.BatchBytes, DefaultBatchBytes)),
		BatchingMaxPublishDelay: cmp.Or(s.config.Linger, time.Second), // With no linger, feed flushes.
	})
	if err != nil {
		return s.explainOpen(p.name, err)
	}
	p.producer = producer
	return nil
}

// explainOpen prefers the cause of a failure to connect, which the client's own error never names.
func (s *Sink) explainOpen(topic string, err error) error {
	if cause := s.health.connectionError(s.alive); cause != nil {
		return fmt.Errorf("cannot send to %s: %w", topic, cause)
	}
	return explainSend(topic, err)
}

func explainSend(topic string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, pulsar.ErrMessageTooLarge):
		return fmt.Errorf("a message for %s was refused as too large: "+
			"raise the broker's maxMessageSize, or send smaller messages", topic)
	case errors.Is(err, pulsar.ErrProducerBlockedQuotaExceeded):
		return fmt.Errorf("cannot send to %s (%w): have its subscriptions catch up, or raise the backlog quota",
			topic, err)
	}
	return fmt.Errorf("cannot send to %s (%w): "+
		"check that the brokers are up, that the namespace exists, and that this user may produce there", topic, err)
}

// Send implements replay.Sink.
func (s *Sink) Send(messages []replay.Message, settle func(int, error)) {
	byPartition := map[*partition][]*outbox.Item{}
	for _, item := range outbox.Copy(messages, settle) {
		partitions := s.topics[item.Message.Topic]
		p := partitions[int(item.Message.Partition)%len(partitions)]
		byPartition[p] = append(byPartition[p], item)
	}
	for p, items := range byPartition {
		if p.queue == nil {
			p.queue = outbox.NewQueue()
			s.running.Go(func() { s.feed(p) })
		}
		p.queue.Add(items...)
	}
}

// feed passes a partition's queue to its producer, so that Send need not wait when the producer is full.
// The client connects again by itself, and sends again what was unanswered.
func (s *Sink) feed(p *partition) {
	var err error
	if p.producer == nil {
		err = s.createProducer(p)
	}
	for {
		items := p.queue.Take(s.alive)
		if len(items) == 0 {
			return
		}
		if err == nil {
			s.produce(p, items)
			continue
		}
		for _, item := range items {
			item.Settle(1, err)
		}
	}
}

func (s *Sink) produce(p *partition, items []*outbox.Item) {
	for _, item := range items {
		settle := func(_ pulsar.MessageID, _ *pulsar.ProducerMessage, err error) {
			item.Settle(1, explainSend(p.name, err))
		}
		p.producer.SendAsync(s.alive, s.encode(&item.Message), settle)
	}
	if s.config.batches() && s.config.Linger == 0 {
		// A flush also waits for the answers. Each message's own callback gets those too.
		go func() { _ = p.producer.FlushWithCtx(s.alive) }()
	}
}

func (s *Sink) encode(m *replay.Message) *pulsar.ProducerMessage {
	text := func(field []byte) string { return broker.Text(field, s.config.Warn) }
	message := &pulsar.ProducerMessage{
		Key: text(m.Key), Payload: m.Value, Properties: broker.HeaderMap(m.Headers, text, s.config.Warn),
	}
	if s.plan.EventTimestamps {
		message.EventTime = m.Timestamp
	}
	return message
}

// Close drops the connections, and with them any message still in flight.
func (s *Sink) Close() {
	s.stop()
	closeWithin(func() {
		s.running.Wait()
		s.client.Close()
	})
}
