package pulsar

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/apache/pulsar-client-go/pulsar"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
)

const (
	// receiverQueue is how many messages a broker may send a consumer ahead.
	receiverQueue = 1000
	// failoverDelay outlasts the second for which a broker holds back a partition that changes hands.
	failoverDelay = 1500 * time.Millisecond
	// discoveryInterval is how often a member looks for a topic that does not exist yet.
	discoveryInterval = 100 * time.Millisecond
)

// Subscribe implements broker.Broker. A group is a failover subscription, which deals out whole partitions.
// A topic that is missing is waited for, since subscribing would create it with no partitions.
func (c Config) Subscribe(ctx context.Context, s broker.Subscription) (stop func(), err error) {
	reading, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var members []*member
	stop = func() {
		cancel()
		for _, m := range members {
			m.running.Wait()
		}
		closeWithin(func() {
			for _, m := range members {
				m.closeClient()
			}
		})
	}
	for range max(s.Members, 1) {
		m := c.newMember(reading, s)
		members = append(members, m)
		if err := m.start(ctx); err != nil {
			stop()
			return nil, err
		}
	}
	if s.Members > 1 {
		time.Sleep(failoverDelay)
	}
	return stop, nil
}

// member is one reader of a subscription. It has a client of its own, and a consumer for each topic.
type member struct {
	sub     broker.Subscription
	cluster cluster
	warn    func(string)
	outage  *broker.Outage
	health  *health
	client  pulsar.Client

	// alive ends with the subscription, or with the first failure of any of the member's topics.
	alive    context.Context
	end      context.CancelCauseFunc
	running  sync.WaitGroup
	handling sync.Mutex
}

func (c Config) newMember(reading context.Context, s broker.Subscription) *member {
	m := &member{
		sub:     s,
		cluster: c.cluster(),
		warn:    broker.OrDiscard(c.Warn),
		outage:  broker.NewOutage(c.String(), s.MaxOutage, c.Warn),
	}
	m.alive, m.end = context.WithCancelCause(reading)
	m.health = newHealth(m.cluster.endpoint, m.noteHealth)
	return m
}

// noteHealth is told why the client has failed, and nil once it is connected again.
func (m *member) noteHealth(cause error) {
	if m.alive.Err() != nil {
		return
	}
	if err := m.outage.Report(cause); err != nil {
		m.end(err)
	}
}

// start subscribes to the topics that exist, and leaves goroutines to read them and to wait for the others.
func (m *member) start(ctx context.Context) (err error) {
	m.client, err = m.cluster.connect(ctx, m.health)
	if err != nil {
		return err
	}
	m.running.Go(func() { m.health.run(m.alive) })
	for topic := range m.sub.Topics {
		if !m.exists(ctx, topic) {
			m.running.Go(func() { m.readLater(topic) })
			continue
		}
		consumer, err := m.subscribe(topic, m.sub.FromStart)
		if err != nil {
			return err
		}
		m.running.Go(func() { m.read(topic, consumer) })
	}
	m.running.Go(func() {
		<-m.alive.Done()
		if err := context.Cause(m.alive); !errors.Is(err, context.Canceled) {
			m.sub.Fail(err)
		}
	})
	return nil
}

func (m *member) closeClient() {
	if m.client != nil {
		m.client.Close()
	}
}

// exists takes a topic to be there if the web service will not say.
func (m *member) exists(ctx context.Context, topic int) bool {
	count, err := m.cluster.partitions(ctx, m.sub.Topics[topic])
	return count > 0 || err != nil && ctx.Err() == nil
}

// readLater waits for a topic that is missing, and then reads it from its start.
func (m *member) readLater(topic int) {
	if err := m.await(topic); err != nil {
		m.end(err)
		return
	}
	consumer, err := m.subscribe(topic, true)
	if err != nil {
		m.end(err)
		return
	}
	m.read(topic, consumer)
}

func (m *member) await(topic int) error {
	// The web service may be away while the brokers are not, so it has an outage of its own.
	outage := broker.NewOutage(m.cluster.endpoint.String(), m.sub.MaxOutage, m.warn)
	for {
		count, cause := m.cluster.partitions(m.alive, m.sub.Topics[topic])
		if m.alive.Err() != nil {
			return m.alive.Err()
		}
		if err := outage.Report(cause); err != nil || count > 0 {
			return err
		}
		if err := broker.Sleep(m.alive, discoveryInterval); err != nil {
			return err
		}
	}
}

func (m *member) subscribe(topic int, fromStart bool) (pulsar.Consumer, error) {
	name := m.sub.Topics[topic]
	gaveUp := func(cause error) {
		m.end(fmt.Errorf("cannot read %s any more (%w): check that it exists, and that this user may consume there",
			name, cause))
	}
	options := pulsar.ConsumerOptions{
		Topic:             m.cluster.fullName(name),
		SubscriptionName:  cmp.Or(m.sub.Group, "tracekit-"+rand.Text()),
		Type:              pulsar.Failover,
		ReceiverQueueSize: receiverQueue,
		MessageChannel:    make(chan pulsar.ConsumerMessage, receiverQueue),
		BackOffPolicyFunc: m.health.newBackoff,
		Interceptors:      pulsar.ConsumerInterceptors{closeHook{gaveUp: gaveUp}},
	}
	if fromStart {
		options.SubscriptionInitialPosition = pulsar.SubscriptionPositionEarliest
	}
	consumer, err := m.client.Subscribe(options)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s (%w): "+
			"check that the brokers are up, and that this user may consume there", name, err)
	}
	return consumer, nil
}

// closeHook hears of a consumer that the client has given up, as when its topic is deleted or its rights revoked.
type closeHook struct {
	pulsar.ConsumerInterceptors // This is empty, and supplies the other methods.
	gaveUp                      func(cause error)
}

func (h closeHook) OnConsumerClose(_ pulsar.Consumer, cause error) {
	if cause != nil {
		h.gaveUp(cause)
	}
}

// read passes a consumer's messages to Handle until the member ends.
func (m *member) read(topic int, consumer pulsar.Consumer) {
	defer closeWithin(func() { m.leave(topic, consumer) })
	for {
		select {
		case first := <-consumer.Chan():
			if err := m.handle(topic, consumer, first.Message); err != nil {
				m.end(err)
				return
			}
		case <-m.alive.Done():
			return
		}
	}
}

// leave ends a subscription of the member's own, which would keep every later message.
// A group's subscription stays, with its progress.
func (m *member) leave(topic int, consumer pulsar.Consumer) {
	defer consumer.Close()
	if m.sub.Group != "" {
		return
	}
	if err := consumer.Unsubscribe(); err != nil {
		// The client repeats the cause for each partition.
		m.warn(fmt.Sprintf("the subscription %s on %s is left (%.250v), and keeps every later message: delete it",
			consumer.Subscription(), m.sub.Topics[topic], err))
	}
}

// handle takes a message and all that wait behind it, and acknowledges them once Handle has returned.
func (m *member) handle(topic int, consumer pulsar.Consumer, first pulsar.Message) error {
	received := []pulsar.Message{first}
	for range len(consumer.Chan()) {
		next := <-consumer.Chan()
		received = append(received, next.Message)
	}
	messages := make([]replay.Message, len(received))
	for i, from := range received {
		messages[i] = decode(topic, from)
	}
	m.handling.Lock()
	err := m.sub.Handle(messages)
	m.handling.Unlock()
	if err != nil {
		return err
	}
	for _, from := range received {
		_ = consumer.AckID(from.ID()) // If this fails, the message only comes again.
	}
	return nil
}

func decode(topic int, from pulsar.Message) replay.Message {
	message := replay.Message{
		Topic:     topic,
		Partition: max(from.ID().PartitionIdx(), 0), // It is -1 if the topic is not partitioned.
		Key:       []byte(from.Key()),
		Value:     from.Payload(),
		Timestamp: from.PublishTime(),
	}
	for name, value := range from.Properties() {
		message.Headers = append(message.Headers, replay.Header{Key: name, Value: []byte(value)})
	}
	return message
}
