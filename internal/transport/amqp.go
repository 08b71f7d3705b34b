package transport

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"sync"
	"time"

	goamqp "github.com/Azure/go-amqp"
	"golang.org/x/sync/errgroup"

	"github.com/tracekit/tracekit/internal/amqpconn"
	"github.com/tracekit/tracekit/internal/endpoint"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/replay/amqp"
)

const amqpCredit = 1000

// AMQP is an AMQP 1.0 broker, with settings that have been checked.
type AMQP amqp.Config

func (b AMQP) endpoint() (endpoint.Endpoint, string) {
	e, as, _ := amqpconn.Parse(b.URL, b.User, b.Password, b.TLS)
	return e, as
}

func (b AMQP) String() string {
	e, _ := b.endpoint()
	return e.String()
}

// Queues reports whether readers take messages from each other.
func (b AMQP) Queues() bool {
	_, as := b.endpoint()
	return as == "queue"
}

// Tuning implements Broker.
func (AMQP) Tuning() map[string]string { return nil }

// Publisher implements Broker.
func (b AMQP) Publisher(ctx context.Context) (Publisher, error) {
	return publisher(amqp.Dial(ctx, amqp.Config(b)))
}

// Plain implements Broker. It asks for topics, since all must hear what is said on the channel.
func (b AMQP) Plain() Broker {
	e, _ := b.endpoint()
	e.URL.RawQuery = "as=topic"
	return AMQP{URL: e.String(), User: e.User, Password: e.Password, TLS: e.TLS}
}

// Acknowledges implements Broker.
func (AMQP) Acknowledges() bool { return true }

// Describe implements Broker.
func (b AMQP) Describe(ctx context.Context, _ []string) (Description, error) {
	e, as := b.endpoint()
	conn, err := amqpconn.Dial(ctx, e, "", nil)
	if err != nil {
		return Description{}, err
	}
	defer conn.Close()
	return Description{
		Kind: "amqp", Address: e.String(), Version: conn.Product(), Producer: map[string]string{"durable": "true", "settled": "false"},
		Consumer: map[string]string{"as": cmp.Or(as, "topic"), "durable": "true", "credit": strconv.Itoa(amqpCredit)},
	}, nil
}

// Remove implements Broker. AMQP cannot delete an address. Artemis removes one that
// it made unasked once that is unused, but RabbitMQ has to be told.
func (b AMQP) Remove(ctx context.Context, topics, groups []string) error {
	for _, group := range groups {
		m := b.newMember(Subscription{Topics: topics, Group: group}, 0)
		if err := m.connect(ctx); err != nil {
			return err
		}
		m.Group = "" // so that it unsubscribes
		m.leave()
	}
	e, _ := b.endpoint()
	conn, err := amqpconn.Dial(ctx, e, "", nil)
	if err != nil {
		return err
	}
	defer conn.Close()
	if !conn.ManagesQueues() {
		return nil
	}
	for _, topic := range topics {
		if err := conn.DeleteQueue(ctx, topic); err != nil {
			return fmt.Errorf("cannot delete the queue %s: %w", topic, err)
		}
	}
	return nil
}

// Subscribe implements Broker. Subscriptions are durable, so that they outlast a restart, and a group's is shared.
func (b AMQP) Subscribe(ctx context.Context, s Subscription) (func(), error) {
	return subscribe(ctx, s, func(index int32) member {
		return &watchedMember{tellingMember: b.newMember(s, index), outage: s.newOutage(b.String(), b.Warn)}
	})
}

type amqpMember struct {
	Subscription
	index     int32
	endpoint  endpoint.Endpoint
	queues    bool
	container string
	conn      *amqpconn.Conn
	receivers []*goamqp.Receiver
	meter     wireMeter
	handling  sync.Mutex
	cause     error // of the last broken connection
}

func (b AMQP) newMember(s Subscription, index int32) *amqpMember {
	e, _ := b.endpoint()
	return &amqpMember{Subscription: s, index: index, endpoint: e, queues: b.Queues(), container: "tracekit-" + rand.Text()}
}

func (m *amqpMember) options(topic string) *goamqp.ReceiverOptions {
	if m.queues {
		// If the reader comes first, RabbitMQ makes the queue as durable as the reader asks.
		return &goamqp.ReceiverOptions{
			Credit: amqpCredit, SourceCapabilities: []string{"queue"}, SourceDurability: goamqp.DurabilityConfiguration,
		}
	}
	options := &goamqp.ReceiverOptions{
		Credit: amqpCredit, Name: topic, SourceCapabilities: []string{"topic"},
		SourceDurability: goamqp.DurabilityUnsettledState, SourceExpiryPolicy: goamqp.ExpiryPolicyNever,
	}
	if m.Group != "" {
		options.Name, options.SourceCapabilities = m.Group+"-"+topic, []string{"topic", "shared", "global"}
	}
	return options
}

func (m *amqpMember) connect(ctx context.Context) error {
	conn, err := amqpconn.Dial(ctx, m.endpoint, m.container, m.meter.wrap)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	first := m.conn == nil
	m.conn, m.receivers = conn, nil
	for _, topic := range m.Topics {
		receiver, err := conn.NewReceiver(ctx, topic, m.options(topic))
		if err == nil {
			m.receivers = append(m.receivers, receiver)
			continue
		}
		if first {
			m.leave()
		} else {
			conn.Close() // The subscriptions may hold messages for the next attempt.
		}
		err = fmt.Errorf("cannot read the address %s (%w): let this user subscribe to it or, "+
			"if it is a queue, put ?as=queue after the broker's address", topic, err)
		if amqpconn.Denied(err) {
			return endpoint.Denial{Err: err}
		}
		return err
	}
	return nil
}

func (m *amqpMember) read(ctx context.Context) error {
	connected, broken := context.WithCancelCause(ctx)
	defer broken(nil)
	var readers errgroup.Group
	for topic, receiver := range m.receivers {
		readers.Go(func() error {
			defer broken(nil)
			return m.readTopic(connected, topic, receiver, broken)
		})
	}
	err := readers.Wait()
	if err == nil && ctx.Err() == nil {
		m.cause = context.Cause(connected)
		m.conn.Close()
	}
	return err
}

func (m *amqpMember) broke() error { return m.cause }

// readTopic returns an error from Handle, and tells broken of any other.
func (m *amqpMember) readTopic(ctx context.Context, topic int, receiver *goamqp.Receiver, broken func(error)) error {
	for ctx.Err() == nil {
		var received []*goamqp.Message
		var messages []replay.Message
		next, err := receiver.Receive(ctx, nil)
		if err != nil {
			broken(err)
			break
		}
		for ; next != nil; next = receiver.Prefetched() {
			received, messages = append(received, next), append(messages, m.convert(topic, next))
		}
		m.meter.report(&m.Subscription, messages)
		m.handling.Lock()
		err = m.Handle(messages)
		m.handling.Unlock()
		if err != nil {
			return err
		}
		accepting, cancel := context.WithTimeout(context.WithoutCancel(ctx), endpoint.Timeout)
		for _, message := range received {
			_ = receiver.AcceptMessage(accepting, message) // else it comes again
		}
		cancel()
	}
	return nil
}

func (m *amqpMember) convert(topic int, from *goamqp.Message) replay.Message {
	message := replay.Message{Topic: topic, Partition: m.index, Value: from.GetData(), Timestamp: time.Now()}
	if text, ok := from.Value.(string); ok { // as JMS sends text
		message.Value = []byte(text)
	}
	if p := from.Properties; p != nil {
		if message.Timestamp = *cmp.Or(p.CreationTime, &message.Timestamp); p.Subject != nil {
			message.Key = []byte(*p.Subject)
		}
	}
	for name, value := range from.ApplicationProperties {
		message.Headers = append(message.Headers, replay.Header{Key: name, Value: fmt.Append(nil, value)})
	}
	return message
}

// leave ends a subscription of its own, by closing its links. A group's stays, with its progress.
func (m *amqpMember) leave() {
	ctx, cancel := context.WithTimeout(context.Background(), endpoint.Timeout)
	defer cancel()
	for i := 0; m.Group == "" && i < len(m.receivers); i++ {
		_ = m.receivers[i].Close(ctx) // It fails with a broken connection, which the reader has told of.
	}
	m.conn.Close()
}
