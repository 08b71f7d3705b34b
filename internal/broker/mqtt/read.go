package mqtt

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/eclipse/paho.golang/paho"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
)

// noRetainedMessages is the retain handling that asks for none of the messages from before a subscription.
const noRetainedMessages = 2

// Subscribe implements broker.Broker. A group is a shared subscription, and nothing is kept from before.
func (c Config) Subscribe(ctx context.Context, s broker.Subscription) (stop func(), err error) {
	return broker.RunMembers(ctx, s, c.String(), c.Warn, func(index int32) broker.Member {
		m := &member{
			sub:     s,
			index:   index,
			qos:     c.qos(),
			warn:    broker.OrDiscard(c.Warn),
			session: newSession(c.endpoint()),
			failed:  make(chan error, 1),
		}
		m.session.receive = m.receive
		m.session.wrap = m.meter.Wrap
		return m
	})
}

// member implements broker.Member.
type member struct {
	sub     broker.Subscription
	index   int32
	qos     byte
	warn    func(string)
	session *session
	conn    *connection
	meter   broker.Meter

	// The client calls receive from a goroutine of its own. failed passes an error of Handle from there to Read.
	failed    chan error
	hasFailed bool
}

func (m *member) Connect(ctx context.Context) error {
	conn, err := m.session.connect(ctx)
	if err != nil {
		return err
	}
	if m.conn != nil && !conn.resumed {
		m.warn(fmt.Sprintf("the broker at %s has forgotten this reader, so what was sent meanwhile is lost",
			m.session.endpoint))
	}
	m.conn = conn

	ctx, cancel := context.WithTimeout(ctx, broker.ReadyTimeout)
	defer cancel()
	answer, err := conn.client.Subscribe(ctx, m.subscribePacket())
	if err == nil {
		return nil
	}
	topics := strings.Join(m.sub.Topics, ", ")
	if answer == nil {
		conn.drop() // The session may hold messages for the next attempt.
		return fmt.Errorf("cannot subscribe to %s (%w): see the broker's log", topics, err)
	}
	conn.end()
	err = fmt.Errorf("cannot subscribe to %s (%w; reason codes %v): grant this user read access",
		topics, err, answer.Reasons)
	return broker.Denial{Err: err}
}

func (m *member) subscribePacket() *paho.Subscribe {
	var prefix string
	if m.sub.Group != "" {
		prefix = joinTopic("$share", []byte(m.sub.Group)) + "/"
	}
	packet := new(paho.Subscribe)
	for _, topic := range m.sub.Topics {
		options := paho.SubscribeOptions{Topic: prefix + topic + "/#", QoS: m.qos, RetainHandling: noRetainedMessages}
		packet.Subscriptions = append(packet.Subscriptions, options)
	}
	return packet
}

func (m *member) receive(p *paho.Publish) {
	name, key := splitTopic(p.Topic)
	topic := slices.Index(m.sub.Topics, name)
	if topic < 0 || m.hasFailed {
		return
	}
	message := replay.Message{
		Topic: topic, Partition: m.index, Key: []byte(key), Value: p.Payload, Timestamp: time.Now(),
	}
	if p.Properties != nil {
		for _, property := range p.Properties.User {
			message.Headers = append(message.Headers, replay.Header{Key: property.Key, Value: []byte(property.Value)})
		}
	}
	messages := []replay.Message{message}
	m.meter.Report(messages, m.sub.Wire)
	if err := m.sub.Handle(messages); err != nil {
		m.hasFailed = true
		m.failed <- err
	}
}

func (m *member) Read(ctx context.Context) error {
	select {
	case <-m.conn.client.Done():
		return broker.Broken{Cause: m.conn.err()}
	case err := <-m.failed:
		return err
	case <-ctx.Done():
		return nil
	}
}

func (m *member) Leave() { m.conn.end() }
