package transport

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"sync"
	"time"

	gopulsar "github.com/apache/pulsar-client-go/pulsar"

	"github.com/tracekit/tracekit/internal/pulsarconn"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/replay/pulsar"
)

const (
	pulsarQueue = 1000
	// failoverDelay outlasts the second for which a broker holds back a partition that changes hands.
	failoverDelay = 1500 * time.Millisecond
)

// Pulsar is a Pulsar cluster, with settings that have been checked.
type Pulsar pulsar.Config

func (b Pulsar) cluster() pulsarconn.Cluster {
	c, _ := pulsarconn.Parse(b.URL, b.User, b.Password, b.TLS)
	return c
}

func (b Pulsar) String() string { return b.cluster().String() }

// Tuning implements Broker.
func (b Pulsar) Tuning() map[string]string {
	tuning := map[string]string{"compression": cmp.Or(strings.ToLower(b.Compression), "none"), "linger": b.Linger.String()}
	if b.Linger > 0 || b.BatchBytes > 0 { // Otherwise there are no batches.
		tuning["batch-bytes"] = strconv.Itoa(cmp.Or(b.BatchBytes, pulsar.DefaultBatchBytes))
	}
	return tuning
}

// Publisher implements Broker.
func (b Pulsar) Publisher(ctx context.Context) (Publisher, error) {
	return publisher(pulsar.Dial(ctx, pulsar.Config(b)))
}

// Plain implements Broker.
func (b Pulsar) Plain() Broker {
	return Pulsar{URL: b.URL, User: b.User, Password: b.Password, TLS: b.TLS}
}

// Acknowledges implements Broker.
func (Pulsar) Acknowledges() bool { return true }

// Describe implements Broker.
func (b Pulsar) Describe(ctx context.Context, topics []string) (Description, error) {
	c := b.cluster()
	client, err := c.Dial(ctx, func(error) {}) // This only checks the login.
	if err != nil {
		return Description{}, err
	}
	client.Close()
	version, settings := c.Describe(ctx)
	d := Description{
		Kind: "pulsar", Address: c.String(), Version: version, Producer: b.Tuning(),
		Consumer: map[string]string{"type": "failover", "receiver queue": strconv.Itoa(pulsarQueue)}, Topics: map[string]map[string]string{},
	}
	for _, topic := range topics {
		if count, _ := c.Partitions(ctx, topic); count > 0 {
			d.Topics[topic] = maps.Clone(settings)
			d.Topics[topic]["partitions"] = strconv.Itoa(count)
		}
	}
	return d, nil
}

// Remove implements Broker. Subscriptions go with their topics.
func (b Pulsar) Remove(ctx context.Context, topics, _ []string) (err error) {
	for _, topic := range topics {
		err = cmp.Or(err, b.cluster().Delete(ctx, topic))
	}
	return err
}

// Subscribe implements Broker. A group is a failover subscription, which deals out whole partitions.
// A topic that is missing is waited for, since subscribing would make it, with no partitions.
func (b Pulsar) Subscribe(ctx context.Context, s Subscription) (func(), error) {
	reading, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	var clients []gopulsar.Client
	stop := func() {
		cancel()
		running.Wait()
		pulsarconn.Within(func() {
			for _, client := range clients {
				client.Close()
			}
		})
	}
	for range max(s.Members, 1) {
		m := &pulsarMember{Subscription: s, cluster: b.cluster(), outage: s.newOutage(b.String(), b.Warn)}
		m.alive, m.end = context.WithCancelCause(reading)
		var err error
		m.client, err = m.cluster.Dial(ctx, m.watch)
		if err != nil {
			stop()
			return nil, err
		}
		clients = append(clients, m.client)
		for topic := range s.Topics {
			var consumer gopulsar.Consumer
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
	Subscription
	cluster  pulsarconn.Cluster
	client   gopulsar.Client
	handling sync.Mutex
	outage   *outage
	// alive ends with the first failure of any of the member's topics.
	alive context.Context
	end   context.CancelCauseFunc
}

// watch is told why the client has failed, and nil once it is connected again.
func (m *pulsarMember) watch(cause error) {
	if m.alive.Err() != nil {
		return
	}
	if err := m.outage.attempted(cause); err != nil {
		m.end(err)
	}
}

// closeWatch hears of a consumer that the client has given up, as when its topic is deleted or its right to read revoked.
type closeWatch struct {
	gopulsar.ConsumerInterceptors // This is empty, and supplies the other methods.
	closed                        func(cause error)
}

func (w closeWatch) OnConsumerClose(_ gopulsar.Consumer, cause error) {
	if cause != nil {
		w.closed(cause)
	}
}

// await returns once a topic that was missing is there.
func (m *pulsarMember) await(ctx context.Context, topic int) (err error) {
	webService := m.newOutage(m.cluster.String(), m.outage.warn)
	interrupted := until(ctx, discoveryInterval, func() bool {
		count, cause := m.cluster.Partitions(ctx, m.Topics[topic])
		if ctx.Err() != nil {
			return false
		}
		err = webService.attempted(cause)
		return count > 0 || err != nil
	})
	return cmp.Or(err, interrupted)
}

// exists takes a topic to be there if the web service will not say.
func (m *pulsarMember) exists(ctx context.Context, topic int) bool {
	count, err := m.cluster.Partitions(ctx, m.Topics[topic])
	return count > 0 || err != nil && ctx.Err() == nil
}

func (m *pulsarMember) join(topic int, fromStart bool) (gopulsar.Consumer, error) {
	options := gopulsar.ConsumerOptions{
		Topic: m.cluster.Topic(m.Topics[topic]), SubscriptionName: cmp.Or(m.Group, "tracekit-"+rand.Text()), Type: gopulsar.Failover,
		ReceiverQueueSize: pulsarQueue, MessageChannel: make(chan gopulsar.ConsumerMessage, pulsarQueue), BackOffPolicyFunc: pulsarconn.Steady,
	}
	if fromStart {
		options.SubscriptionInitialPosition = gopulsar.SubscriptionPositionEarliest
	}
	options.Interceptors = gopulsar.ConsumerInterceptors{closeWatch{closed: func(cause error) {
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
func (m *pulsarMember) read(ctx context.Context, topic int, consumer gopulsar.Consumer) (err error) {
	if consumer == nil {
		if err := m.await(ctx, topic); err != nil {
			return err
		}
		if consumer, err = m.join(topic, true); err != nil {
			return err
		}
	}
	defer pulsarconn.Within(func() {
		defer consumer.Close()
		if m.Group != "" {
			return
		}
		if err := consumer.Unsubscribe(); err != nil {
			m.outage.warn(fmt.Sprintf("the subscription %s on %s is left (%v), and keeps every later message: delete it",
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

func (m *pulsarMember) handle(topic int, consumer gopulsar.Consumer, first gopulsar.Message) error {
	received := []gopulsar.Message{first}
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
