// Package amqp is the replay sink for AMQP 1.0 brokers.
//
// A topic is an address. Messages are durable, with the key as their subject and group, and headers as
// application properties. After a broken connection the sink connects again, and sends again, in order,
// what was unanswered.
package amqp

import (
	"context"
	"crypto/tls"

	"github.com/tracekit/tracekit/internal/broker/amqp"
	"github.com/tracekit/tracekit/replay"
)

// Config says which broker to send to. Only URL is needed.
type Config struct {
	// URL is amqp://[USER:PASSWORD@]HOST[:PORT][/VIRTUAL-HOST], or amqps:// for TLS.
	// With ?as=queue or ?as=topic, it asks for addresses of that kind.
	URL string
	// User and Password are used unless the URL has its own.
	User, Password string
	// TLS turns TLS on.
	TLS *tls.Config
	// Warn, if set, is told when the connection breaks, and of a queue that a restart would empty.
	Warn func(string)
}

// Check returns what is wrong with the settings, without touching the network. Dial checks them too.
func (c Config) Check() error { return amqp.Config(c).Check() }

// Sink sends one replay's messages to an AMQP broker. Pass it to [replay.Run], and close it afterwards.
type Sink struct{ sink *amqp.Sink }

var _ replay.Retrier = (*Sink)(nil)

// Dial connects to an AMQP broker. It fails within seconds if none answers or the login is refused.
func Dial(ctx context.Context, config Config) (*Sink, error) {
	sink, err := amqp.Dial(ctx, amqp.Config(config))
	if err != nil {
		return nil, err
	}
	return &Sink{sink}, nil
}

// Open implements [replay.Sink]. AMQP has no partitions, and creating an address is up to the broker.
func (s *Sink) Open(ctx context.Context, plan replay.Plan) ([]int, error) {
	return s.sink.Open(ctx, plan)
}

// Send implements [replay.Sink].
func (s *Sink) Send(messages []replay.Message, settle func(int, error)) {
	s.sink.Send(messages, settle)
}

// MaxInFlight implements replay.Limiter.
func (s *Sink) MaxInFlight() int { return s.sink.MaxInFlight() }

// LastError implements [replay.Retrier]. It names what keeps messages waiting, such as a broken connection.
func (s *Sink) LastError() error { return s.sink.LastError() }

// Close disconnects, and drops any message still in flight.
func (s *Sink) Close() { s.sink.Close() }
