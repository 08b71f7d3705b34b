package mqtt

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/eclipse/paho.golang/packets"
	"github.com/eclipse/paho.golang/paho"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/broker/outbox"
	"github.com/tracekit/tracekit/replay"
)

// Sink sends one replay's messages to a broker.
type Sink struct {
	qos     byte
	warn    func(string)
	session *session
	conn    *connection // the latest
	topics  []replay.Topic
	outbox  *outbox.Outbox

	// These are reused from one message to the next.
	packet     publishPacket
	properties []replay.Header
}

// Dial connects to a broker. It fails within seconds if none answers or the login is refused.
func Dial(ctx context.Context, config Config) (*Sink, error) {
	if err := config.Check(); err != nil {
		return nil, err
	}
	session := config.newSession()
	conn, err := session.connect(ctx)
	if err != nil {
		return nil, err
	}
	if most := conn.limits.MaximumQoS; most != nil && *most < config.qos() {
		conn.end()
		return nil, fmt.Errorf("the broker offers a QoS of up to %d: lower --qos", *most)
	}
	return &Sink{qos: config.qos(), warn: broker.OrDiscard(config.Warn), session: session, conn: conn}, nil
}

// Open implements replay.Sink. MQTT has no partitions, and topics need not be created.
func (s *Sink) Open(_ context.Context, plan replay.Plan) ([]int, error) {
	if err := cmp.Or(checkPlan(plan), broker.CheckTargets(plan, s.session.endpoint.TopicID)); err != nil {
		return nil, err
	}
	if s.outbox != nil || plan.EventTimestamps {
		return nil, errors.New("an MQTT sink serves one replay, and has no timestamp for --record-time event")
	}
	s.topics = plan.Topics
	s.outbox = outbox.Start(s.session.endpoint, link{s, s.conn}, s.redial, s.warnOfBreak)
	return slices.Repeat([]int{1}, len(plan.Topics)), nil
}

func (s *Sink) warnOfBreak(cause error) {
	s.warn(fmt.Sprintf("the connection to %s broke (%s), so messages may be lost or repeated; connecting again",
		s.session.endpoint.URL.Host, broker.Brief(cause)))
}

func (s *Sink) redial(ctx context.Context) (outbox.Link, bool, error) {
	s.conn.drop()
	conn, err := s.session.connect(ctx)
	if err != nil {
		return nil, false, err
	}
	s.conn = conn
	// A session holds no message of QoS 0.
	return link{s, conn}, conn.resumed && s.qos > 0, nil
}

// Send implements replay.Sink.
func (s *Sink) Send(messages []replay.Message, settle func(int, error)) {
	s.outbox.Send(messages, settle)
}

// MaxInFlight implements replay.Limiter.
func (s *Sink) MaxInFlight() int { return outbox.MaxInFlight }

// LastError implements replay.Retrier.
func (s *Sink) LastError() error {
	if s.outbox == nil {
		return nil
	}
	return s.outbox.LastError()
}

// Failures is for broker.Failures, once the sink is open.
func (s *Sink) Failures() int64 { return s.outbox.Failures() }

// Close drops the connection, and with it any message still in flight.
func (s *Sink) Close() {
	if s.outbox != nil {
		s.outbox.Close()
	}
	s.conn.end()
}

// link is one of a sink's connections, as its outbox uses it.
type link struct {
	sink *Sink
	conn *connection
}

// Close only ends any wait, since only the sink knows whether the session is to end with it.
func (l link) Close() { l.conn.socket.Interrupt() }

func (l link) Write(ctx context.Context, m *replay.Message) (outbox.Answer, error) {
	topic := topicOf(l.sink.topics[m.Topic], m.Key)
	packet, err := l.encode(topic, m)
	if err != nil {
		return nil, err
	}
	if l.sink.qos == 0 {
		if err := l.conn.write(packet); err != nil {
			return nil, l.conn.causeOf(ctx, err)
		}
		socket := l.conn.socket
		end := socket.Taken()
		return func(ctx context.Context) error {
			if err := socket.AwaitSent(end); err != nil {
				return l.conn.causeOf(ctx, err)
			}
			return nil
		}, nil
	}
	answer, err := l.sink.session.state.AddToSession(ctx, packet)
	if err != nil {
		return nil, cmp.Or(l.conn.err(), err)
	}
	_ = l.conn.write(packet) // The session has the message, and sends it on the next connection if this one is broken.
	l.conn.unanswered.Add(1)
	return func(ctx context.Context) error {
		defer l.conn.unanswered.Add(-1)
		return l.sink.await(ctx, topic, answer)
	}, nil
}

// encode returns a packet that is valid until the next call. A header that a broker would hang up on goes as Base64.
func (l link) encode(topic string, m *replay.Message) (*publishPacket, error) {
	s := l.sink
	headers, err := s.headersOf(m)
	if err != nil {
		return nil, err
	}
	s.properties = s.properties[:0]
	for _, h := range headers {
		if strings.ContainsFunc(h.Key, isRefused) {
			h.Key = broker.Base64([]byte(h.Key), s.warn)
		}
		if bytes.ContainsFunc(h.Value, isRefused) {
			h.Value = []byte(broker.Base64(h.Value, s.warn))
		}
		s.properties = append(s.properties, h)
	}
	if err := s.packet.encode(topic, s.qos, s.properties, m.Value); err != nil {
		return nil, outbox.Refusef("a message for %s does not fit MQTT (%w): shorten it", s.topics[m.Topic].Name, err)
	}
	// A broker would only hang up on a packet that is too large, again and again.
	size := len(s.packet.data)
	if most := l.conn.limits.MaximumPacketSize; most != nil && size > int(*most) {
		return nil, outbox.Refusef("a message for %s takes %d bytes, more than the broker's maximum packet size "+
			"of %d: raise that, or send smaller messages", topic, size, *most)
	}
	return &s.packet, nil
}

// headersOf returns the headers to send. Under MQTT 3.1.1 a recording goes without its own, and any others are refused.
func (s *Sink) headersOf(m *replay.Message) ([]replay.Header, error) {
	switch {
	case len(m.Headers) == 0 || !s.session.isVersion3:
		return m.Headers, nil
	case s.topics[m.Topic].RecordedFrom == "":
		return nil, outbox.Refusef("%w", errNoHeaders)
	}
	s.warn("MQTT 3.1.1 has no headers, so the recording's messages are sent without theirs")
	return nil, nil
}

// await watches the sink's latest connection, since an answer may come on a later one than its message went on.
func (s *Sink) await(ctx context.Context, topic string, answer <-chan packets.ControlPacket) error {
	var packet packets.ControlPacket
	select {
	case packet = <-answer:
	case <-s.conn.client.Done():
		return s.conn.err()
	case <-ctx.Done():
		return ctx.Err()
	}
	switch content := packet.Content.(type) {
	case *packets.Puback:
		return checkAnswer(topic, content.ReasonCode, content.Properties)
	case *packets.Pubrec:
		return checkAnswer(topic, content.ReasonCode, content.Properties)
	case *packets.Pubcomp: // The broker took the message one step before.
		return nil
	}
	return cmp.Or(s.conn.err(), paho.ErrConnectionLost)
}

// checkAnswer returns the refusal that a reason code stands for, if it is one.
func checkAnswer(topic string, code byte, properties *packets.Properties) error {
	if code < packets.PubackUnspecifiedError {
		return nil
	}
	if code == packets.PubackNotAuthorized {
		return outbox.Refusef("a message for %s was refused as not authorised: "+
			"grant this user write access to the topic", topic)
	}
	var detail string
	if properties != nil {
		detail = properties.ReasonString
	}
	why := reason((&packets.Puback{ReasonCode: code}).Reason(), detail)
	return outbox.Refusef("a message for %s was refused (%s): see the broker's log", topic, why)
}
