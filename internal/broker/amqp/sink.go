package amqp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/Azure/go-amqp"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/broker/outbox"
	"github.com/tracekit/tracekit/replay"
)

// defaultPriority is AMQP's own default. The client would send a priority of zero instead.
const defaultPriority = 4

// Sink sends one replay's messages to a broker.
type Sink struct {
	endpoint    broker.Endpoint
	addressType string
	warn        func(string)
	first       *connection // Open hands it to the outbox.
	topics      []replay.Topic
	outbox      *outbox.Outbox
}

// Dial connects to a broker. It fails within seconds if none answers or the login is refused.
func Dial(ctx context.Context, config Config) (*Sink, error) {
	if err := config.Check(); err != nil {
		return nil, err
	}
	conn, err := connect(ctx, config.endpoint(), "", nil)
	if err != nil {
		return nil, err
	}
	return &Sink{
		endpoint:    config.endpoint(),
		addressType: config.addressType(),
		warn:        broker.OrDiscard(config.Warn),
		first:       conn,
	}, nil
}

// Open implements replay.Sink. AMQP has no partitions, and creating an address is up to the broker.
func (s *Sink) Open(ctx context.Context, plan replay.Plan) ([]int, error) {
	if err := cmp.Or(Kind.CheckPlan(plan), broker.CheckTargets(plan, s.endpoint.TopicID)); err != nil {
		return nil, err
	}
	if s.outbox != nil {
		return nil, errors.New("a sink serves one replay: dial again")
	}
	s.topics = plan.Topics
	if !plan.DryRun {
		l, err := s.attach(ctx, s.first)
		if err != nil {
			return nil, err
		}
		s.warnOfTransientQueues(ctx)
		s.outbox = outbox.Start(s.endpoint, l, s.redial, s.warnOfBreak)
	}
	return slices.Repeat([]int{1}, len(plan.Topics)), nil
}

func (s *Sink) warnOfBreak(cause error) {
	s.warn(fmt.Sprintf("the connection to %s broke (%s), so messages may be repeated; connecting again",
		s.endpoint.URL.Host, broker.Brief(cause)))
}

// warnOfTransientQueues is for queues that exist already. RabbitMQ leaves them as they are, and does not say so.
func (s *Sink) warnOfTransientQueues(ctx context.Context) {
	if !s.first.managesQueues() {
		return
	}
	transient, err := s.transientQueues(ctx)
	for _, name := range transient {
		s.warn(fmt.Sprintf("the queue %s is transient, so a restart of the broker loses its acknowledged messages: "+
			"delete it, and the next replay makes a durable one", name))
	}
	if err != nil && ctx.Err() == nil {
		s.warn(fmt.Sprintf("cannot tell whether the queues outlast a restart: %v", err))
	}
}

// transientQueues asks over a connection of its own, since a failure may close that.
func (s *Sink) transientQueues(ctx context.Context) (names []string, err error) {
	conn, err := connect(ctx, s.endpoint, "", nil)
	if err != nil {
		return nil, err
	}
	defer conn.close()
	for _, topic := range s.topics {
		durable, err := conn.isDurable(ctx, topic.Name)
		if err != nil {
			return names, err
		}
		if !durable {
			names = append(names, topic.Name)
		}
	}
	return names, nil
}

// attach opens a sender for each address. Topics of the same name share one, so that their messages keep their order.
func (s *Sink) attach(ctx context.Context, conn *connection) (*link, error) {
	ctx, cancel := context.WithTimeout(ctx, replay.DefaultTimeout)
	defer cancel()
	// RabbitMQ makes a transient queue unless the target asks for more.
	options := &amqp.SenderOptions{TargetDurability: amqp.DurabilityConfiguration}
	if s.addressType != "" {
		options.TargetCapabilities = []string{s.addressType}
	}
	l := &link{conn: conn, topics: s.topics, senders: map[string]*amqp.Sender{}, warn: s.warn}
	for _, topic := range s.topics {
		if l.senders[topic.Name] != nil {
			continue
		}
		sender, err := conn.session.NewSender(ctx, topic.Name, options)
		if err != nil {
			return nil, fmt.Errorf("cannot send to the address %s (%w): have it created, and let this user send to it",
				topic.Name, err)
		}
		l.senders[topic.Name] = sender
	}
	return l, nil
}

func (s *Sink) redial(ctx context.Context) (outbox.Link, bool, error) {
	conn, err := connect(ctx, s.endpoint, "", nil)
	if err != nil {
		return nil, false, err
	}
	l, err := s.attach(ctx, conn)
	if err != nil {
		conn.close()
		return nil, false, err
	}
	return l, false, nil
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
	if err := s.outbox.LastError(); err != nil {
		return err
	}
	if s.outbox.Pending() == 0 {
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
		s.first.close()
	}
}

// link is one of a sink's connections, as its outbox uses it.
type link struct {
	conn    *connection
	topics  []replay.Topic
	senders map[string]*amqp.Sender
	warn    func(string)
}

func (l *link) Close() { l.conn.close() }

func (l *link) Write(ctx context.Context, m *replay.Message) (outbox.Answer, error) {
	address := l.topics[m.Topic].Name
	receipt, err := l.senders[address].SendWithReceipt(ctx, l.encode(m), nil)
	if answer, ok := errors.AsType[*amqp.Error](err); ok && answer.Condition == amqp.ErrCondMessageSizeExceeded {
		return nil, refuse(address, answer.Description)
	}
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) error {
		state, err := receipt.Wait(ctx)
		if err != nil {
			return err
		}
		return checkState(address, state)
	}, nil
}

func (l *link) encode(m *replay.Message) *amqp.Message {
	message := &amqp.Message{
		Header:                &amqp.MessageHeader{Durable: true, Priority: defaultPriority},
		Properties:            &amqp.MessageProperties{CreationTime: &m.Timestamp},
		ApplicationProperties: broker.HeaderMap(m.Headers, propertyOf, l.warn),
		Data:                  [][]byte{m.Value},
	}
	if key := broker.Text(m.Key, l.warn); key != "" {
		message.Properties.Subject = &key
		message.Properties.GroupID = &key
	}
	return message
}

func propertyOf(value []byte) any {
	switch {
	case value == nil:
		return nil
	case utf8.Valid(value):
		return string(value)
	}
	return value
}

// checkState returns the refusal that a delivery's final state stands for, if it is one.
func checkState(address string, state amqp.DeliveryState) error {
	switch state := state.(type) {
	case *amqp.StateAccepted:
		return nil
	case *amqp.StateRejected:
		if state.Error == nil {
			return refuse(address, "the broker gives no reason, as when a queue is full")
		}
		return refuse(address, state.Error.Error())
	}
	return refuse(address, "the broker gave it back")
}

func refuse(address, why string) error {
	return outbox.Refusef("a message for %s was refused (%s): "+
		"check this user's rights, and the broker's limits on sizes", address, why)
}
