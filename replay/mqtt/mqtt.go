// Package mqtt is the replay sink for MQTT 5 brokers. A message goes to the
// topic NAME/KEY, with its headers as user properties.
package mqtt

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"slices"

	"github.com/eclipse/paho.golang/packets"
	"github.com/eclipse/paho.golang/paho"

	"github.com/tracekit/tracekit/internal/broker/outbox"
	"github.com/tracekit/tracekit/internal/endpoint"
	"github.com/tracekit/tracekit/internal/mqttconn"
	"github.com/tracekit/tracekit/replay"
)

// Config says which broker to send to, and how. Only URL is needed.
type Config struct {
	// URL is mqtt://[USER:PASSWORD@]HOST[:PORT], or mqtts:// for TLS.
	URL            string
	User, Password string
	// TLS turns TLS on.
	TLS *tls.Config
	// QoS is 0, 1 or 2. The default is 1.
	QoS string
	// Warn, if set, is told when the connection breaks.
	Warn func(string)
}

// Check returns what is wrong with the settings, without touching the network. Dial checks them too.
func (c Config) Check() error {
	if !slices.Contains([]string{"", "0", "1", "2"}, c.QoS) {
		return fmt.Errorf("--qos cannot be %q: the choices are 0, 1 and 2", c.QoS)
	}
	_, err := endpoint.MQTT.Parse(c.URL, c.User, c.Password, c.TLS)
	return err
}

// Sink sends one replay's messages to a broker.
type Sink struct {
	config  Config
	qos     byte
	session *mqttconn.Session
	conn    *mqttconn.Conn // the latest
	topics  []replay.Topic
	outbox  *outbox.Outbox
}

// Dial connects to a broker, and fails within seconds if none answers or it will not have us.
func Dial(ctx context.Context, config Config) (_ *Sink, err error) {
	if err := config.Check(); err != nil {
		return nil, err
	}
	e, _ := endpoint.MQTT.Parse(config.URL, config.User, config.Password, config.TLS)
	s := &Sink{config: config, qos: cmp.Or(config.QoS, "1")[0] - '0', session: &mqttconn.Session{Endpoint: e}}
	if s.conn, err = s.session.Connect(ctx); err != nil {
		return nil, err
	}
	if most := s.conn.Limits.MaximumQoS; most != nil && *most < s.qos {
		s.Close()
		return nil, fmt.Errorf("the broker offers a QoS of up to %d: lower --qos", *most)
	}
	return s, nil
}

// Open implements replay.Sink. MQTT has no partitions, and needs no topic made.
func (s *Sink) Open(_ context.Context, plan replay.Plan) ([]int, error) {
	if err := endpoint.CheckPlan(plan); err != nil {
		return nil, err
	}
	if s.outbox != nil || plan.EventTimestamps {
		return nil, errors.New("an MQTT sink serves one replay, and has no timestamp for --record-time event")
	}
	s.topics = plan.Topics
	s.outbox = outbox.Start(s.session.Endpoint, link{s, s.conn}, s.redial, func(cause error) {
		if s.config.Warn != nil {
			s.config.Warn(fmt.Sprintf("the connection to %s broke (%s), so messages may be lost or repeated; connecting again",
				s.session.Endpoint.URL.Host, endpoint.Brief(cause)))
		}
	})
	return slices.Repeat([]int{1}, len(plan.Topics)), nil
}

func (s *Sink) redial(ctx context.Context) (outbox.Link, bool, error) {
	s.conn.Drop()
	conn, err := s.session.Connect(ctx)
	if err != nil {
		return nil, false, err
	}
	s.conn = conn
	return link{s, conn}, conn.Resumed, nil
}

// Send implements replay.Sink.
func (s *Sink) Send(messages []replay.Message, settle func(int, error)) {
	s.outbox.Send(messages, settle)
}

// LastError implements replay.Retrier.
func (s *Sink) LastError() error {
	if s.outbox == nil {
		return nil
	}
	return s.outbox.LastError()
}

// Close drops the connection, and with it any message still in flight.
func (s *Sink) Close() {
	if s.outbox != nil {
		s.outbox.Close()
	}
	s.conn.End()
}

type link struct {
	*Sink
	via *mqttconn.Conn
}

// Close leaves the connection to redial, or to the sink's own Close.
func (link) Close() {}

func (l link) Write(ctx context.Context, m *replay.Message) (outbox.Answer, error) {
	const framing = 16
	p := &paho.Publish{Topic: mqttconn.Topic(l.topics[m.Topic].Name, m.Key), QoS: l.qos, Payload: m.Value, Properties: new(paho.PublishProperties)}
	size := framing + len(p.Topic) + len(m.Value)
	for _, h := range m.Headers {
		p.Properties.User.Add(h.Key, string(h.Value))
		size += 5 + len(h.Key) + len(h.Value)
	}
	// A broker would only hang up, again and again.
	if most := l.via.Limits.MaximumPacketSize; most != nil && size > int(*most) {
		return nil, outbox.Refusal{Err: fmt.Errorf("a message for %s takes %d bytes, more than the broker's maximum packet size of %d: raise that, or send smaller messages", p.Topic, size, *most)}
	}
	defer context.AfterFunc(ctx, l.via.Interrupt)()
	_, err := l.via.PublishWithOptions(ctx, p, paho.PublishOptions{Method: paho.PublishMethod_AsyncSend})
	switch {
	case errors.Is(err, paho.ErrInvalidArguments), errors.Is(err, packets.ErrEncoding):
		return nil, outbox.Refusal{Err: fmt.Errorf("a message for %s does not fit MQTT (%w): shorten its key or headers", l.topics[m.Topic].Name, err)}
	case err != nil && !errors.Is(err, paho.ErrNetworkErrorAfterStored):
		return nil, cmp.Or(l.via.Err(), err)
	case l.qos == 0:
		return func(context.Context) error { return nil }, nil
	}
	answer := l.session.LastAnswer()
	return func(ctx context.Context) error { return l.await(ctx, p.Topic, answer) }, nil
}

// await watches the sink's latest connection, since an answer may come on a later one than its message.
func (s *Sink) await(ctx context.Context, topic string, answer <-chan packets.ControlPacket) error {
	var code byte
	var properties *packets.Properties
	select {
	case packet := <-answer:
		switch content := packet.Content.(type) {
		case *packets.Puback:
			code, properties = content.ReasonCode, content.Properties
		case *packets.Pubrec:
			code, properties = content.ReasonCode, content.Properties
		case *packets.Pubcomp: // the broker took the message one step before
		default:
			return cmp.Or(s.conn.Err(), paho.ErrConnectionLost)
		}
	case <-s.conn.Done():
		return s.conn.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
	switch {
	case code == packets.PubackNotAuthorized:
		return outbox.Refusal{Err: fmt.Errorf("a message for %s was refused as not authorised: grant this user write access to the topic", topic)}
	case code >= packets.PubackUnspecifiedError:
		added := cmp.Or(properties, new(packets.Properties)).ReasonString
		reason := mqttconn.Reason((&packets.Puback{ReasonCode: code}).Reason(), added)
		return outbox.Refusal{Err: fmt.Errorf("a message for %s was refused (%s): see the broker's log", topic, reason)}
	}
	return nil
}
