package amqp

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/Azure/go-amqp"
	"golang.org/x/sync/errgroup"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
)

// credit is how many messages of each address a broker may send us unaccepted.
const credit = 1000

// ownQueueExpiry is how long RabbitMQ keeps a reader's own queue while the reader is cut off, or after it was killed.
const ownQueueExpiry = 5 * time.Minute

// Subscribe implements broker.Broker. Subscriptions are durable, so that they outlast a restart of the broker.
// A group's subscription is shared.
func (c Config) Subscribe(ctx context.Context, s broker.Subscription) (stop func(), err error) {
	return broker.RunMembers(ctx, s, c.String(), c.Warn, func(index int32) broker.Member {
		return c.newMember(s, index)
	})
}

// member implements broker.Member.
type member struct {
	sub         broker.Subscription
	index       int32
	endpoint    broker.Endpoint
	addressType string
	container   string
	// transient has a subscription end with its connection.
	transient bool
	// handle gets a topic's messages, which are accepted once it has returned.
	handle func(topic int, received []*amqp.Message) error

	conn      *connection
	receivers []*amqp.Receiver // one for each topic
	meter     broker.Meter
	handling  sync.Mutex
}

func (c Config) newMember(s broker.Subscription, index int32) *member {
	m := &member{
		sub: s, index: index, endpoint: c.endpoint(), addressType: c.addressType(),
		container: "tracekit-" + rand.Text(),
	}
	m.handle = m.passOn
	return m
}

func (m *member) receiverOptions(topic string) *amqp.ReceiverOptions {
	if m.conn.isRabbitMQ() {
		return &amqp.ReceiverOptions{Credit: credit}
	}
	if m.addressType == asQueue {
		// If the reader comes first, RabbitMQ 3 makes the queue as durable as the reader asks.
		return &amqp.ReceiverOptions{
			Credit:             credit,
			SourceCapabilities: []string{"queue"},
			SourceDurability:   amqp.DurabilityConfiguration,
		}
	}
	if m.transient {
		return &amqp.ReceiverOptions{Credit: credit, SourceCapabilities: []string{"topic"}}
	}
	options := &amqp.ReceiverOptions{
		Credit:             credit,
		Name:               topic,
		SourceCapabilities: []string{"topic"},
		SourceDurability:   amqp.DurabilityUnsettledState,
		SourceExpiryPolicy: amqp.ExpiryPolicyNever,
	}
	if m.sub.Group != "" {
		options.Name = m.sub.Group + "-" + topic
		options.SourceCapabilities = []string{"topic", "shared", "global"}
	}
	return options
}

func (m *member) Connect(ctx context.Context) error {
	conn, err := connect(ctx, m.endpoint, m.container, m.meter.Wrap)
	if err != nil {
		return err
	}
	first := m.conn == nil
	m.conn = conn
	err = m.attach(ctx)
	switch {
	case err == nil:
	case first:
		m.Leave()
	default:
		conn.close() // The subscriptions stay, since they may hold messages for the next attempt.
	}
	return err
}

// attach opens a receiver for each topic.
func (m *member) attach(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, broker.ReadyTimeout)
	defer cancel()
	m.receivers = nil
	for _, topic := range m.sub.Topics {
		address, err := m.prepare(ctx, topic)
		if err != nil {
			return err
		}
		receiver, err := m.conn.session.NewReceiver(ctx, address, m.receiverOptions(topic))
		if err != nil {
			return explainAttach(topic, err)
		}
		m.receivers = append(m.receivers, receiver)
	}
	return nil
}

// prepare returns the address to read a topic from. RabbitMQ is read only through queues, so one is bound to an
// exchange for the member, or for its group.
func (m *member) prepare(ctx context.Context, topic string) (string, error) {
	if !m.conn.isRabbitMQ() {
		return topic, nil
	}
	from := targetOf(topic, m.addressType)
	queue, expiry := from.queue, time.Duration(0)
	if from.exchange != "" {
		queue = m.boundQueue(topic)
		if m.sub.Group == "" {
			expiry = ownQueueExpiry
		}
	}
	_, err := m.conn.ensureQueue(ctx, queue, expiry)
	if err == nil && from.exchange != "" {
		err = m.conn.bind(ctx, queue, from)
	}
	// A user who may only read can still use a queue that exists.
	if err == nil || from.exchange == "" && hasCondition(err, amqp.ErrCondUnauthorizedAccess) {
		return queueAddress(queue), nil
	}
	err = fmt.Errorf("cannot get the queue %s ready to read %s (%w): let this user configure, write and read it, "+
		"and read any exchange", queue, topic, err)
	if hasCondition(err, amqp.ErrCondUnauthorizedAccess) {
		return "", broker.Denial{Err: err}
	}
	return "", err
}

// boundQueue names the queue through which the member reads one of RabbitMQ's exchanges.
func (m *member) boundQueue(topic string) string {
	return cmp.Or(m.sub.Group, m.container) + "-" + topic
}

// readsQueues reports whether the member, once connected, takes any messages from other readers.
func (m *member) readsQueues() bool {
	if !m.conn.isRabbitMQ() {
		return m.addressType == asQueue
	}
	isQueue := func(topic string) bool { return targetOf(topic, m.addressType).queue != "" }
	return slices.ContainsFunc(m.sub.Topics, isQueue)
}

func explainAttach(topic string, err error) error {
	err = fmt.Errorf("cannot read the address %s (%w): let this user subscribe to it or, "+
		"if it is a queue, put ?as=queue after the broker's address", topic, err)
	if hasCondition(err, amqp.ErrCondUnauthorizedAccess) {
		return broker.Denial{Err: err}
	}
	return err
}

func (m *member) Read(ctx context.Context) error {
	// An error of Handle must not be hidden by a broken connection, so the two are kept apart.
	connected, disconnect := context.WithCancelCause(ctx)
	defer disconnect(nil)
	var handlers errgroup.Group
	for topic := range m.receivers {
		handlers.Go(func() error {
			defer disconnect(nil)
			return m.readTopic(connected, topic, disconnect)
		})
	}
	if err := handlers.Wait(); err != nil || ctx.Err() != nil {
		return err
	}
	m.conn.close()
	return broker.Broken{Cause: context.Cause(connected)}
}

// readTopic returns an error from Handle, and passes any other to disconnect.
func (m *member) readTopic(ctx context.Context, topic int, disconnect func(error)) error {
	receiver := m.receivers[topic]
	for ctx.Err() == nil {
		next, err := receiver.Receive(ctx, nil)
		if err != nil {
			disconnect(err)
			break
		}
		var received []*amqp.Message
		for next != nil {
			received = append(received, next)
			next = receiver.Prefetched()
		}
		if err := m.handle(topic, received); err != nil {
			return err
		}
		accept(ctx, receiver, received)
	}
	return nil
}

// passOn gives messages to the subscription's Handle.
func (m *member) passOn(topic int, received []*amqp.Message) error {
	messages := make([]replay.Message, len(received))
	for i, from := range received {
		messages[i] = m.decode(topic, from)
	}
	m.meter.Report(messages, m.sub.Wire)
	m.handling.Lock()
	defer m.handling.Unlock()
	return m.sub.Handle(messages)
}

// accept goes on after ctx has ended, since the messages have been handled.
func accept(ctx context.Context, receiver *amqp.Receiver, messages []*amqp.Message) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), broker.DialTimeout)
	defer cancel()
	for _, message := range messages {
		_ = receiver.AcceptMessage(ctx, message) // If this fails, the message only comes again.
	}
}

func (m *member) decode(topic int, from *amqp.Message) replay.Message {
	message := replay.Message{Topic: topic, Partition: m.index, Value: from.GetData(), Timestamp: time.Now()}
	if text, ok := from.Value.(string); ok { // This is how JMS sends text.
		message.Value = []byte(text)
	}
	if p := from.Properties; p != nil {
		if p.CreationTime != nil {
			message.Timestamp = *p.CreationTime
		}
		if p.Subject != nil {
			message.Key = []byte(*p.Subject)
		}
	}
	for name, value := range from.ApplicationProperties {
		message.Headers = append(message.Headers, replay.Header{Key: name, Value: fmt.Append(nil, value)})
	}
	return message
}

// Leave ends a subscription of the member's own. A group's subscription stays, with its progress.
func (m *member) Leave() {
	if m.sub.Group == "" {
		m.unsubscribe()
	}
	m.conn.close()
}

// unsubscribe closes the links, which ends their durable subscriptions, and deletes the queues that stand for those.
func (m *member) unsubscribe() {
	ctx, cancel := context.WithTimeout(context.Background(), broker.DialTimeout)
	defer cancel()
	for _, receiver := range m.receivers {
		_ = receiver.Close(ctx) // It fails on a broken connection, which has been reported already.
	}
	for _, topic := range m.sub.Topics {
		if m.conn.isRabbitMQ() && targetOf(topic, m.addressType).exchange != "" {
			_ = m.conn.deleteQueue(ctx, m.boundQueue(topic)) // So does this.
		}
	}
}
