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
	identify := func(topic string) string { return topicID(s.endpoint, topic) }
	if err := cmp.Or(Kind.CheckPlan(plan), broker.CheckTargets(plan, identify)); err != nil {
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
		s.outbox = outbox.Start(s.endpoint, l, s.redial, s.warnOfBreak)
	}
	return slices.Repeat([]int{1}, len(plan.Topics)), nil
}

func (s *Sink) warnOfBreak(cause error) {
	s.warn(fmt.Sprintf("the connection to %s broke (%s), so messages may be repeated; connecting again",
		s.endpoint.URL.Host, broker.Brief(cause)))
}

// ensureQueues creates RabbitMQ's queues. It has a connection of its own, since a failure may close that.
func (s *Sink) ensureQueues(ctx context.Context) error {
	var queues []string
	for _, topic := range s.topics {
		if queue := targetOf(topic.Name, s.addressType).queue; queue != "" {
			queues = append(queues, queue)
		}
	}
	if len(queues) == 0 {
		return nil
	}
	conn, err := connect(ctx, s.endpoint, "", nil)
	if err != nil {
		return err
	}
	defer conn.close()
	for _, queue := range queues {
		durable, err := conn.ensureQueue(ctx, queue, 0)
		if err != nil {
			return fmt.Errorf("cannot look up or create the queue %s: %w", queue, err)
		}
		if !durable {
			s.warn(fmt.Sprintf("the queue %s is transient, so a restart of the broker loses its acknowledged "+
				"messages: delete it, and the next replay makes a durable one", queue))
		}
	}
	return nil
}

// attach opens a sender for each address. Topics of the same name share one, so that their messages keep their order.
func (s *Sink) attach(ctx context.Context, conn *connection) (*link, error) {
	ctx, cancel := context.WithTimeout(ctx, replay.DefaultTimeout)
	defer cancel()
	// A user who may only send can still use the queues that exist.
	var queueErr error
	if conn.isRabbitMQ() {
		queueErr = s.ensureQueues(ctx)
	}
	// RabbitMQ 3 makes a transient queue unless the target asks for more.
	options := &amqp.SenderOptions{TargetDurability: amqp.DurabilityConfiguration}
	if s.addressType != "" {
		options.TargetCapabilities = []string{s.addressType}
	}
	l := &link{sink: s, conn: conn, senders: map[string]*amqp.Sender{}}
	for _, topic := range s.topics {
		if l.senders[topic.Name] != nil {
			continue
		}
		address := topic.Name
		if conn.isRabbitMQ() {
			address = targetOf(topic.Name, s.addressType).address()
		}
		sender, err := conn.session.NewSender(ctx, address, options)
		if err != nil {
			err = fmt.Errorf("cannot send to the address %s (%w): have it created, and let this user send to it",
				address, err)
			return nil, errors.Join(queueErr, err)
		}
		l.senders[topic.Name] = sender
	}
	if queueErr != nil {
		s.warn(fmt.Sprintf("cannot tell whether the queues outlast a restart: %v", queueErr))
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

// MaxInFlight implements replay.Limiter.
func (s *Sink) MaxInFlight() int { return outbox.MaxInFlight }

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

// Failures is for broker.Failures, once the sink is open.
func (s *Sink) Failures() int64 { return s.outbox.Failures() }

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
	sink    *Sink
	conn    *connection
	senders map[string]*amqp.Sender
}

func (l *link) Close() { l.conn.close() }

func (l *link) Write(ctx context.Context, m *replay.Message) (outbox.Answer, error) {
	address := l.sink.topics[m.Topic].Name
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
		return l.checkState(address, state)
	}, nil
}

func (l *link) encode(m *replay.Message) *amqp.Message {
	message := &amqp.Message{
		Header:                &amqp.MessageHeader{Durable: true, Priority: defaultPriority},
		Properties:            &amqp.MessageProperties{CreationTime: &m.Timestamp},
		ApplicationProperties: broker.HeaderMap(m.Headers, propertyOf, l.sink.warn),
		Data:                  [][]byte{m.Value},
	}
	if key := broker.Text(m.Key, l.sink.warn); key != "" {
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
func (l *link) checkState(address string, state amqp.DeliveryState) error {
	switch state := state.(type) {
	case *amqp.StateAccepted:
		return nil
	case *amqp.StateReleased:
		if l.conn.isRabbitMQ() {
			return l.unrouted(address)
		}
	case *amqp.StateRejected:
		switch {
		case state.Error == nil && l.conn.isRabbitMQ(): // Up to version 4.2 it gives no reason.
			return l.busy(address, "a queue is full or unavailable")
		case state.Error == nil:
			return refuse(address, "the broker gives no reason")
		case meansBusy(state.Error):
			return l.busy(address, state.Error.Description)
		}
		return refuse(address, state.Error.Error())
	}
	return l.busy(address, "it gave the message back")
}

// meansBusy knows AMQP's own condition for a limit, that of Azure's throttling, and RabbitMQ's reasons.
func meansBusy(e *amqp.Error) bool {
	return e.Condition == amqp.ErrCondResourceLimitExceeded || e.Condition == "com.microsoft:server-busy" ||
		e.Info["reason"] == "maxlen" || e.Info["reason"] == "unavailable"
}

func (l *link) busy(address, why string) error {
	l.sink.warn(fmt.Sprintf("%s is busy, so messages are sent again, one at a time; "+
		"those that were on their way may overtake them", address))
	if l.conn.isRabbitMQ() && targetOf(address, l.sink.addressType).exchange != "" {
		l.sink.warn(fmt.Sprintf("if %s leads to several queues, those with room get a repeat at each attempt", address))
	}
	return outbox.Busyf("%s keeps turning messages away (%s): have it read faster, or raise its limit", address, why)
}

// unrouted is for a message that RabbitMQ has put into no queue. A topic may have no reader, as on any broker.
func (l *link) unrouted(address string) error {
	if targetOf(address, l.sink.addressType).exchange != "" && l.sink.addressType == asTopic {
		return nil
	}
	return outbox.Refusef("a message for %s has reached no queue: bind one, "+
		"or put ?as=topic after the broker's address to let such messages be dropped", address)
}

func refuse(address, why string) error {
	return outbox.Refusef("a message for %s was refused (%s): "+
		"check this user's rights, and the broker's limits on sizes", address, why)
}
