// Package amqp is the replay sink for AMQP 1.0 brokers. A topic is an address.
// Messages are durable, with the key as their subject and group, and headers
// as application properties.
package amqp

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"slices"

	"github.com/Azure/go-amqp"

	"github.com/tracekit/tracekit/internal/amqpconn"
	"github.com/tracekit/tracekit/internal/endpoint"
	"github.com/tracekit/tracekit/internal/outbox"
	"github.com/tracekit/tracekit/replay"
)

// Config says which broker to send to. Only URL is needed.
type Config struct {
	// URL is amqp://[USER:PASSWORD@]HOST[:PORT], or amqps:// for TLS. With
	// ?as=queue or ?as=topic, it asks for addresses of that kind.
	URL            string
	User, Password string
	// TLS turns TLS on.
	TLS *tls.Config
	// Warn, if set, is told when the connection breaks.
	Warn func(string)
}

// Check returns what is wrong with the settings, without touching the network. Dial checks them too.
func (c Config) Check() error {
	_, _, err := amqpconn.Parse(c.URL, c.User, c.Password, c.TLS)
	return err
}

// Sink sends one replay's messages to a broker.
type Sink struct {
	config   Config
	endpoint endpoint.Endpoint
	as       string
	first    *amqpconn.Conn
	plan     replay.Plan
	outbox   *outbox.Outbox
}

// Dial connects to a broker, and fails within seconds if none answers or it will not have us.
func Dial(ctx context.Context, config Config) (_ *Sink, err error) {
	s := &Sink{config: config}
	if s.endpoint, s.as, err = amqpconn.Parse(config.URL, config.User, config.Password, config.TLS); err != nil {
		return nil, err
	}
	if s.first, err = amqpconn.Dial(ctx, s.endpoint, "", nil); err != nil {
		return nil, err
	}
	return s, nil
}

// Open implements replay.Sink. AMQP has no partitions, and making an address is up to the broker.
func (s *Sink) Open(ctx context.Context, plan replay.Plan) ([]int, error) {
	if err := endpoint.CheckPlan(plan); err != nil {
		return nil, err
	}
	if s.outbox != nil {
		return nil, errors.New("a sink serves one replay: dial again")
	}
	if s.plan = plan; !plan.DryRun {
		l, err := s.attach(ctx, s.first)
		if err != nil {
			return nil, err
		}
		s.outbox = outbox.Start(l, s.redial, func() {
			if s.config.Warn != nil {
				s.config.Warn(fmt.Sprintf("the connection to %s broke, so messages may be repeated; connecting again", s.endpoint.URL.Host))
			}
		})
	}
	return slices.Repeat([]int{1}, len(plan.Topics)), nil
}

func (s *Sink) attach(ctx context.Context, conn *amqpconn.Conn) (*link, error) {
	ctx, cancel := context.WithTimeout(ctx, replay.DefaultTimeout)
	defer cancel()
	l, options := &link{Conn: conn, plan: &s.plan}, &amqp.SenderOptions{}
	if s.as != "" {
		options.TargetCapabilities = []string{s.as}
	}
	for i, topic := range s.plan.Topics {
		if same := slices.IndexFunc(s.plan.Topics, func(t replay.Topic) bool { return t.Name == topic.Name }); same < i {
			l.senders = append(l.senders, l.senders[same])
			continue
		}
		sender, err := conn.NewSender(ctx, topic.Name, options)
		if err != nil {
			return nil, fmt.Errorf("cannot send to the address %s (%w): have it created, and let this user send to it", topic.Name, err)
		}
		l.senders = append(l.senders, sender)
	}
	return l, nil
}

func (s *Sink) redial(ctx context.Context) (outbox.Link, bool, error) {
	conn, err := amqpconn.Dial(ctx, s.endpoint, "", nil)
	if err != nil {
		return nil, false, err
	}
	l, err := s.attach(ctx, conn)
	if err != nil {
		conn.Close()
		return nil, false, err
	}
	return l, false, nil
}

// Send implements replay.Sink.
func (s *Sink) Send(messages []replay.Message, settle func(int, error)) {
	s.outbox.Send(messages, settle)
}

// Close drops the connection, and with it any message still in flight.
func (s *Sink) Close() {
	if s.outbox != nil {
		s.outbox.Close()
	} else {
		s.first.Close()
	}
}

type link struct {
	*amqpconn.Conn
	plan    *replay.Plan
	senders []*amqp.Sender
}

func (l *link) Write(ctx context.Context, m *replay.Message) (outbox.Answer, error) {
	message := &amqp.Message{Header: &amqp.MessageHeader{Durable: true, Priority: 4}, Properties: &amqp.MessageProperties{CreationTime: &m.Timestamp}, Data: [][]byte{m.Value}}
	if key := string(m.Key); key != "" {
		message.Properties.Subject, message.Properties.GroupID = &key, &key
	}
	if len(m.Headers) > 0 {
		message.ApplicationProperties = make(map[string]any, len(m.Headers))
		for _, h := range m.Headers {
			message.ApplicationProperties[h.Key] = string(h.Value)
		}
	}
	refusal := func(why any) error {
		return outbox.Refusal{Err: fmt.Errorf("a message for %s was refused (%v): check this user's rights, and the broker's limits on sizes", l.plan.Topics[m.Topic].Name, why)}
	}
	receipt, err := l.senders[m.Topic].SendWithReceipt(ctx, message, nil)
	if said, ok := errors.AsType[*amqp.Error](err); ok && said.Condition == amqp.ErrCondMessageSizeExceeded {
		return nil, refusal(said.Description)
	}
	return func(ctx context.Context) error {
		state, err := receipt.Wait(ctx)
		switch state := state.(type) {
		case *amqp.StateAccepted:
			return nil
		case *amqp.StateRejected:
			return refusal(state.Error)
		}
		if err == nil {
			return refusal("the broker gave it back")
		}
		return err
	}, err
}
