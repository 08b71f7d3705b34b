package mqtt

import (
	"context"
	"fmt"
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
	var prefix string
	if s.Group != "" {
		prefix = joinTopic("$share", []byte(s.Group)) + "/"
	}
	var filters []string
	for _, topic := range s.Topics {
		filters = append(filters, prefix+topic+"/#")
	}
	return broker.RunMembers(ctx, s, c.String(), c.Warn, func(index int32) broker.Member {
		meter := new(broker.Meter)
		m := c.newMember(s.Topics, filters, func(p *paho.Publish) error {
			topic, key := splitTopic(p.Topic, s.Topics)
			if topic < 0 {
				return nil
			}
			messages := []replay.Message{{
				Topic: topic, Partition: index, Key: []byte(key), Value: p.Payload, Headers: headersOf(p),
				Timestamp: time.Now(),
			}}
			meter.Report(messages, s.Wire)
			return s.Handle(messages)
		})
		m.session.wrap = meter.Wrap
		return m
	})
}

func headersOf(p *paho.Publish) (headers []replay.Header) {
	if p.Properties != nil {
		for _, property := range p.Properties.User {
			headers = append(headers, replay.Header{Key: property.Key, Value: append([]byte{}, property.Value...)})
		}
	}
	return headers
}

// member implements broker.Member.
type member struct {
	// topics are as the user has named them, and filters as the broker is asked for them.
	topics, filters []string
	handle          func(*paho.Publish) error
	qos             byte
	warn            func(string)
	session         *session
	conn            *connection

	// The client calls receive from a goroutine of its own. failed passes an error of handle from there to Read.
	failed    chan error
	hasFailed bool
}

func (c Config) newMember(topics, filters []string, handle func(*paho.Publish) error) *member {
	m := &member{
		topics:  topics,
		filters: filters,
		handle:  handle,
		qos:     c.qos(),
		warn:    broker.OrDiscard(c.Warn),
		session: c.newSession(),
		failed:  make(chan error, 1),
	}
	m.session.receive = m.receive
	return m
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
	topics := strings.Join(m.topics, ", ")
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
	packet := new(paho.Subscribe)
	for _, filter := range m.filters {
		options := paho.SubscribeOptions{Topic: filter, QoS: m.qos, RetainHandling: noRetainedMessages}
		packet.Subscriptions = append(packet.Subscriptions, options)
	}
	return packet
}

func (m *member) receive(p *paho.Publish) {
	// Under MQTT 3.1.1 a subscription cannot decline the retained messages from before it.
	if m.hasFailed || p.Retain && m.session.isVersion3 {
		return
	}
	if err := m.handle(p); err != nil {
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
