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
	"sync/atomic"

	"github.com/Azure/go-amqp"

	"github.com/tracekit/tracekit/internal/amqpconn"
	"github.com/tracekit/tracekit/internal/broker/outbox"
	"github.com/tracekit/tracekit/internal/endpoint"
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
	// Warn, if set, is told when the connection breaks, and of a queue that a restart would empty.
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

	unanswered atomic.Int64
}

// Dial connects to a broker, and fails within seconds if none answers or it will not have us.
func Dial(ctx context.Context, config Config) (_ *Sink, err error) {
	if config.Warn == nil {
		config.Warn = func(string) {}
	}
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
		s.warnOfTransientQueues(ctx)
		s.outbox = outbox.Start(s.endpoint, l, s.redial, func(cause error) {
			s.config.Warn(fmt.Sprintf("the connection to %s broke (%s), so messages may be repeated; connecting again",
				s.endpoint.URL.Host, endpoint.Brief(cause)))
		})
	}
	return slices.Repeat([]int{1}, len(plan.Topics)), nil
}

// warnOfTransientQueues is for queues that exist already, which RabbitMQ leaves as they are without a word.
func (s *Sink) warnOfTransientQueues(ctx context.Context) {
	if !s.first.ManagesQueues() {
		return
	}
	transient, err := s.transientQueues(ctx)
	for _, name := range transient {
		s.config.Warn(fmt.Sprintf("the queue %s is transient, so a restart of the broker loses its acknowledged messages: "+
			"delete it, and the next replay makes a durable one", name))
	}
	if err != nil && ctx.Err() == nil {
		s.config.Warn(fmt.Sprintf("cannot tell whether the queues outlast a restart: %v", err))
	}
}

// transientQueues asks over a connection of its own, which a failure may close.
func (s *Sink) transientQueues(ctx context.Context) (names []string, err error) {
	conn, err := amqpconn.Dial(ctx, s.endpoint, "", nil)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	for _, topic := range s.plan.Topics {
		durable, err := conn.Durable(ctx, topic.Name)
		if err != nil {
			return names, err
		}
		if !durable {
			names = append(names, topic.Name)
		}
	}
	return names, nil
}

func (s *Sink) attach(ctx context.Context, conn *amqpconn.Conn) (*link, error) {
	ctx, cancel := context.WithTimeout(ctx, replay.DefaultTimeout)
	defer cancel()
	l := &link{Conn: conn, plan: &s.plan}
	// RabbitMQ makes a transient queue unless the target asks for more.
	options := &amqp.SenderOptions{TargetDurability: amqp.DurabilityConfiguration}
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
	s.unanswered.Add(int64(len(messages)))
	s.outbox.Send(messages, func(count int, err error) {
		s.unanswered.Add(-int64(count))
		settle(count, err)
	})
}

// LastError implements replay.Retrier.
func (s *Sink) LastError() error {
	if s.outbox == nil {
		return nil
	}
	if err := s.outbox.LastError(); err != nil {
		return err
	}
	if s.unanswered.Load() == 0 {
		return nil
	}
	// AMQP has no way for a broker to say why it holds a sender back.
	return fmt.Errorf("the connection to %s is open, but the broker takes no messages: "+
		"see whether it is short of memory or disk, or a queue is full", s.endpoint.URL.Host)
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
			if state.Error == nil {
				return refusal("the broker gives no reason, as when a queue is full")
			}
			return refusal(state.Error)
		}
		if err == nil {
			return refusal("the broker gave it back")
		}
		return err
	}, err
}
