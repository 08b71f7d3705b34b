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
	receiverQueue = 1000
	// failoverDelay outlasts the second for which a broker holds back a partition that changes hands.
	failoverDelay = 1500 * time.Millisecond
)

const discoveryInterval = 100 * time.Millisecond

// Subscribe implements Broker. A group is a failover subscription, which deals out whole partitions.
// A topic that is missing is waited for, since subscribing would make it, with no partitions.
func (b Config) Subscribe(ctx context.Context, s broker.Subscription) (func(), error) {
	reading, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	var clients []pulsar.Client
	stop := func() {
		cancel()
		running.Wait()
		Within(func() {
			for _, client := range clients {
				client.Close()
			}
		})
	}
	for range max(s.Members, 1) {
		m := &pulsarMember{Subscription: s, cluster: b.cluster(), warn: broker.OrDiscard(b.Warn), outage: broker.NewOutage(b.String(), s.MaxOutage, b.Warn)}
		m.alive, m.end = context.WithCancelCause(reading)
		var err error
		m.client, err = m.cluster.Dial(ctx, m.watch)
		if err != nil {
			stop()
			return nil, err
		}
		clients = append(clients, m.client)
		for topic := range s.Topics {
			var consumer pulsar.Consumer
			if m.exists(ctx, topic) {
				if consumer, err = m.join(topic, s.FromStart); err != nil {
					stop()
					return nil, err
				}
			}
			running.Go(func() { m.end(m.read(m.alive, topic, consumer)) })
		}
		running.Go(func() {
			<-m.alive.Done()
			if err := context.Cause(m.alive); !errors.Is(err, context.Canceled) {
				s.Fail(err)
			}
		})
	}
	if s.Members > 1 {
		time.Sleep(failoverDelay)
	}
	return stop, nil
}

type pulsarMember struct {
	broker.Subscription
	warn     func(string)
	cluster  cluster
	client   pulsar.Client
	handling sync.Mutex
	outage   *broker.Outage
	// alive ends with the first failure of any of the member's topics.
	alive context.Context
	end   context.CancelCauseFunc
}

// watch is told why the client has failed, and nil once it is connected again.
func (m *pulsarMember) watch(cause error) {
	if m.alive.Err() != nil {
		return
	}
	if err := m.outage.Report(cause); err != nil {
		m.end(err)
	}
}

// closeWatch hears of a consumer that the client has given up, as when its topic is deleted or its right to read revoked.
type closeWatch struct {
	pulsar.ConsumerInterceptors // This is empty, and supplies the other methods.
	closed                      func(cause error)
}

func (w closeWatch) OnConsumerClose(_ pulsar.Consumer, cause error) {
	if cause != nil {
		w.closed(cause)
	}
}

// await returns once a topic that was missing is there.
func (m *pulsarMember) await(ctx context.Context, topic int) (err error) {
	webService := broker.NewOutage(m.cluster.endpoint.String(), m.MaxOutage, m.warn)
	interrupted := broker.Poll(ctx, discoveryInterval, func() bool {
		count, cause := m.cluster.partitions(ctx, m.Topics[topic])
		if ctx.Err() != nil {
			return false
		}
		err = webService.Report(cause)
		return count > 0 || err != nil
	})
	return cmp.Or(err, interrupted)
}

// exists takes a topic to be there if the web service will not say.
func (m *pulsarMember) exists(ctx context.Context, topic int) bool {
	count, err := m.cluster.partitions(ctx, m.Topics[topic])
	return count > 0 || err != nil && ctx.Err() == nil
}

func (m *pulsarMember) join(topic int, fromStart bool) (pulsar.Consumer, error) {
	options := pulsar.ConsumerOptions{
		Topic: m.cluster.Topic(m.Topics[topic]), SubscriptionName: cmp.Or(m.Group, "tracekit-"+rand.Text()), Type: pulsar.Failover,
		ReceiverQueueSize: receiverQueue, MessageChannel: make(chan pulsar.ConsumerMessage, receiverQueue), BackOffPolicyFunc: Steady,
	}
	if fromStart {
		options.SubscriptionInitialPosition = pulsar.SubscriptionPositionEarliest
	}
	options.Interceptors = pulsar.ConsumerInterceptors{closeWatch{closed: func(cause error) {
		m.end(fmt.Errorf("cannot read %s any more (%w): check that it exists, and that this user may consume there",
			m.Topics[topic], cause))
	}}}
	consumer, err := m.client.Subscribe(options)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s (%w): check that the brokers are up, and that this user may consume there", m.Topics[topic], err)
	}
	return consumer, nil
}

// read ends a subscription of its own, which would keep every later message. A group's stays, with its progress.
func (m *pulsarMember) read(ctx context.Context, topic int, consumer pulsar.Consumer) (err error) {
	if consumer == nil {
		if err := m.await(ctx, topic); err != nil {
			return err
		}
		if consumer, err = m.join(topic, true); err != nil {
			return err
		}
	}
	defer Within(func() {
		defer consumer.Close()
		if m.Group != "" {
			return
		}
		if err := consumer.Unsubscribe(); err != nil {
			m.warn(fmt.Sprintf("the subscription %s on %s is left (%v), and keeps every later message: delete it",
				consumer.Subscription(), m.Topics[topic], err))
		}
	})
	for err == nil {
		select {
		case first := <-consumer.Chan():
			err = m.handle(topic, consumer, first.Message)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	m.end(err) // The failure is told before the leave-taking, which may be slow.
	return err
}

func (m *pulsarMember) handle(topic int, consumer pulsar.Consumer, first pulsar.Message) error {
	received := []pulsar.Message{first}
	for range len(consumer.Chan()) {
		received = append(received, (<-consumer.Chan()).Message)
	}
	messages := make([]replay.Message, len(received))
	for i, r := range received {
		messages[i] = replay.Message{Topic: topic, Partition: max(r.ID().PartitionIdx(), 0), Key: []byte(r.Key()), Value: r.Payload(), Timestamp: r.PublishTime()}
		for name, value := range r.Properties() {
			messages[i].Headers = append(messages[i].Headers, replay.Header{Key: name, Value: []byte(value)})
		}
	}
	m.handling.Lock()
	err := m.Handle(messages)
	if m.handling.Unlock(); err != nil {
		return err
	}
	for _, r := range received {
		_ = consumer.AckID(r.ID()) // else it comes again
	}
	return nil
}
