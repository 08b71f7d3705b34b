package transport

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/eclipse/paho.golang/paho"

	"github.com/tracekit/tracekit/internal/endpoint"
	"github.com/tracekit/tracekit/internal/mqttconn"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/replay/mqtt"
)

// MQTT is an MQTT 5 broker, with settings that have been checked.
type MQTT mqtt.Config

func (b MQTT) endpoint() endpoint.Endpoint {
	e, _ := endpoint.MQTT.Parse(b.URL, b.User, b.Password, b.TLS)
	return e
}

func (b MQTT) String() string { return b.endpoint().String() }

// Tuning implements Broker.
func (b MQTT) Tuning() map[string]string { return map[string]string{"qos": cmp.Or(b.QoS, "1")} }

// Publisher implements Broker.
func (b MQTT) Publisher(ctx context.Context) (Publisher, error) {
	return publisher(mqtt.Dial(ctx, mqtt.Config(b)))
}

// Plain implements Broker.
func (b MQTT) Plain() Broker {
	b.QoS, b.Warn = "", nil
	return b
}

// Acknowledges implements Broker.
func (b MQTT) Acknowledges() bool { return b.QoS != "0" }

// Remove implements Broker. A topic is only a name, and a group ends with its last member.
func (MQTT) Remove(context.Context, []string, []string) error { return nil }

// Describe implements Broker.
func (b MQTT) Describe(ctx context.Context, _ []string) (Description, error) {
	conn, err := (&mqttconn.Session{Endpoint: b.endpoint()}).Connect(ctx)
	if err != nil {
		return Description{}, err
	}
	defer conn.End()
	d := Description{Kind: "mqtt", Address: b.String(), Producer: b.Tuning(), Consumer: b.Tuning()}
	d.Producer["in flight"] = strconv.Itoa(int(*cmp.Or(conn.Limits.ReceiveMaximum, new(uint16(65535)))))
	d.Consumer["in flight"], d.Consumer["session expiry"] = strconv.Itoa(mqttconn.ReceiveMaximum), mqttconn.SessionExpiry.String()
	return d, nil
}

// Subscribe implements Broker. A group is a shared subscription, and nothing is kept from before.
func (b MQTT) Subscribe(ctx context.Context, s Subscription) (func(), error) {
	return subscribe(ctx, s, func(index int32) member {
		m := &mqttMember{Subscription: s, index: index, qos: cmp.Or(b.QoS, "1")[0] - '0', failed: make(chan error, 1)}
		m.session = mqttconn.Session{Endpoint: b.endpoint(), Receive: m.receive, Wrap: m.meter.wrap}
		m.outage = s.newOutage(b.String(), b.Warn)
		return &watchedMember{tellingMember: m, outage: m.outage}
	})
}

type mqttMember struct {
	Subscription
	index   int32
	qos     byte
	session mqttconn.Session
	conn    *mqttconn.Conn
	meter   wireMeter
	outage  *outage
	failed  chan error
	ended   bool
}

func (m *mqttMember) connect(ctx context.Context) error {
	conn, err := m.session.Connect(ctx)
	if err != nil {
		return err
	}
	if m.conn != nil && !conn.Resumed {
		m.outage.warn("the broker at " + m.outage.broker + " has forgotten this reader, so what was sent meanwhile is lost")
	}
	m.conn = conn
	var request paho.Subscribe
	for _, topic := range m.Topics {
		filter := topic + "/#"
		if m.Group != "" {
			filter = "$share/" + mqttconn.Topic("", []byte(m.Group))[1:] + "/" + filter
		}
		request.Subscriptions = append(request.Subscriptions, paho.SubscribeOptions{Topic: filter, QoS: m.qos, RetainHandling: 2}) // no retained messages
	}
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	answer, err := conn.Subscribe(ctx, &request)
	if err == nil {
		return nil
	}
	topics := strings.Join(m.Topics, ", ")
	if answer == nil {
		conn.Drop() // The session may hold messages for the next attempt.
		return fmt.Errorf("cannot subscribe to %s (%w): see the broker's log", topics, err)
	}
	conn.End()
	return endpoint.Denial{Err: fmt.Errorf("cannot subscribe to %s (%w; reason codes %v): grant this user read access",
		topics, err, answer.Reasons)}
}

func (m *mqttMember) receive(p *paho.Publish) {
	kind, key := mqttconn.SplitTopic(p.Topic)
	message := replay.Message{Topic: slices.Index(m.Topics, kind), Partition: m.index, Key: []byte(key), Value: p.Payload, Timestamp: time.Now()}
	if message.Topic < 0 || m.ended {
		return
	}
	for _, property := range cmp.Or(p.Properties, new(paho.PublishProperties)).User {
		message.Headers = append(message.Headers, replay.Header{Key: property.Key, Value: []byte(property.Value)})
	}
	messages := []replay.Message{message}
	m.meter.report(&m.Subscription, messages)
	if err := m.Handle(messages); err != nil {
		m.ended = true
		m.failed <- err
	}
}

func (m *mqttMember) read(ctx context.Context) (err error) {
	select {
	case <-m.conn.Done():
	case <-ctx.Done():
	case err = <-m.failed:
	}
	return err
}

func (m *mqttMember) broke() error { return m.conn.Err() }

func (m *mqttMember) leave() { m.conn.End() }
