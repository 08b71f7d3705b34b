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

// pendingMessages bounds one partition's that the client holds. More wait in its queue.
const pendingMessages = 4096

// Sink sends one replay's messages to a Pulsar cluster.
type Sink struct {
	config  Config
	cluster cluster
	client  pulsar.Client

	plan    replay.Plan
	topics  [][]*partition
	alive   context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	mu        sync.Mutex
	lastError error
}

// partition has a producer of its own, since the replay has chosen where each message goes.
type partition struct {
	name     string
	producer pulsar.Producer
	queue    *outbox.Queue // nil until its first message
}

// Dial connects to a cluster, and fails within seconds if none answers or it will not have us.
func Dial(ctx context.Context, config Config) (_ *Sink, err error) {
	if err := config.Check(); err != nil {
		return nil, err
	}
	if config.Warn == nil {
		config.Warn = func(string) {}
	}
	s := &Sink{config: config}
	s.cluster = config.cluster()
	s.alive, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.client, err = s.cluster.Dial(ctx, s.watch)
	if err != nil {
		s.stop()
		return nil, err
	}
	return s, nil
}

// watch is told why the client has failed, and nil once it is connected again.
func (s *Sink) watch(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cause != nil && s.lastError == nil && s.alive.Err() == nil {
		s.config.Warn(fmt.Sprintf("sending to %s stopped (%s); trying again", s.cluster.endpoint.URL.Host, broker.Brief(cause)))
	}
	s.lastError = cause
}

// LastError implements replay.Retrier.
func (s *Sink) LastError() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lastError
}

// Open creates the topics that are missing. It never alters one that exists.
func (s *Sink) Open(ctx context.Context, plan replay.Plan) (counts []int, err error) {
	if err := Kind.CheckPlan(plan); err != nil {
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
	named := map[string][]*partition{}
	for _, topic := range plan.Topics {
		if named[topic.Name] == nil {
			if named[topic.Name], err = s.openTopic(ctx, topic); err != nil {
				return nil, err
			}
		}
		s.topics, counts = append(s.topics, named[topic.Name]), append(counts, len(named[topic.Name]))
	}
	return counts, nil
}

func (s *Sink) openTopic(ctx context.Context, topic replay.Topic) (partitions []*partition, err error) {
	count, err := s.cluster.partitions(ctx, topic.Name)
	if s.plan.DryRun {
		return make([]*partition, cmp.Or(count, topic.Partitions)), err
	}
	missing := err == nil && count == 0
	if missing {
		err = s.cluster.createTopic(ctx, topic.Name, topic.Partitions)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		s.config.Warn(fmt.Sprintf("a topic that is missing is left to the broker to make, perhaps with no partitions, since %v", err))
	}
	names, lookupErr := s.client.TopicPartitions(s.cluster.Topic(topic.Name))
	if lookupErr != nil {
		return nil, s.explain(topic.Name, lookupErr)
	}
	// A broker is slow to load a new partition, so that is done now. Other producers wait for their
	// first message: a thousand sinks that each use one partition need not open them all.
	var loading errgroup.Group
	loading.SetLimit(8)
	for _, name := range names {
		p := &partition{name: name}
		if partitions = append(partitions, p); missing || err != nil {
			loading.Go(func() error { return s.connect(p) })
		}
	}
	return partitions, loading.Wait()
}

func (s *Sink) connect(p *partition) (err error) {
	p.producer, err = s.client.CreateProducer(pulsar.ProducerOptions{
		Topic: p.name, SendTimeout: -1, MaxPendingMessages: pendingMessages, BackOffPolicyFunc: Steady,
		CompressionType: codecs[s.config.codecName()], BatchingMaxMessages: pendingMessages / 4,
		BatchingMaxSize: uint(cmp.Or(s.config.BatchBytes, DefaultBatchBytes)), BatchingMaxPublishDelay: cmp.Or(s.config.Linger, time.Second),
		DisableBatching: !s.config.batches(), BatcherBuilderType: pulsar.KeyBasedBatchBuilder,
	})
	return s.explain(p.name, err)
}

func (s *Sink) explain(topic string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, pulsar.ErrMessageTooLarge):
		return fmt.Errorf("a message for %s was refused as too large: raise the broker's maxMessageSize, or send smaller messages", topic)
	case errors.Is(err, pulsar.ErrProducerBlockedQuotaExceeded):
		return fmt.Errorf("cannot send to %s (%w): have its subscriptions catch up, or raise the backlog quota", topic, err)
	}
	if cause := s.LastError(); cause != nil && Vague(err) {
		return fmt.Errorf("cannot send to %s: %w", topic, cause)
	}
	return fmt.Errorf("cannot send to %s (%w): check that the brokers are up, that the namespace exists, and that this user may produce there", topic, err)
}

// Send implements replay.Sink.
func (s *Sink) Send(messages []replay.Message, settle func(int, error)) {
	items := map[*partition][]*outbox.Item{}
	for i := range messages {
		partitions := s.topics[messages[i].Topic]
		p := partitions[int(messages[i].Partition)%len(partitions)]
		items[p] = append(items[p], outbox.Copy(&messages[i], settle))
	}
	for p, its := range items {
		if p.queue == nil {
			p.queue = outbox.NewQueue()
			s.running.Go(func() { s.feed(p) })
		}
		p.queue.Add(its...)
	}
}

// feed keeps the client's waiting away from Send. The client connects again by itself, and sends again what was unanswered.
func (s *Sink) feed(p *partition) {
	var err error
	if p.producer == nil {
		err = s.connect(p)
	}
	for items := p.queue.Take(s.alive); len(items) > 0; items = p.queue.Take(s.alive) {
		for _, item := range items {
			if err != nil {
				item.Settle(1, err)
				continue
			}
			p.producer.SendAsync(s.alive, s.convert(&item.Message), func(_ pulsar.MessageID, _ *pulsar.ProducerMessage, err error) {
				item.Settle(1, s.explain(p.name, err))
			})
		}
		if err == nil && s.config.batches() && s.config.Linger == 0 {
			// It also waits for the answers, which each message's own callback gets too.
			go func() { _ = p.producer.FlushWithCtx(s.alive) }()
		}
	}
}

func (s *Sink) convert(m *replay.Message) *pulsar.ProducerMessage {
	message := &pulsar.ProducerMessage{Key: string(m.Key), Payload: m.Value}
	if s.plan.EventTimestamps {
		message.EventTime = m.Timestamp
	}
	if len(m.Headers) > 0 {
		message.Properties = make(map[string]string, len(m.Headers))
		for _, h := range m.Headers {
			message.Properties[h.Key] = string(h.Value)
		}
	}
	return message
}

// Close drops the connections, and with them any message still in flight.
func (s *Sink) Close() {
	s.stop()
	Within(func() { s.running.Wait(); s.client.Close() })
}
