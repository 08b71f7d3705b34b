// Package mqtt is the replay sink for MQTT brokers.
//
// A message goes to the topic NAME/KEY, with its headers as user properties.
// After a broken connection the sink connects again, and sends again, in order, what was unanswered.
package mqtt

import (
	"context"
	"crypto/tls"

	"github.com/tracekit/tracekit/internal/broker/mqtt"
	"github.com/tracekit/tracekit/replay"
)

// Config says which broker to send to, and how. Only URL is needed.
type Config struct {
	// URL is mqtt://[USER:PASSWORD@]HOST[:PORT], or mqtts:// for TLS. For WebSockets it is ws:// or wss://, and
	// may have a path. With ?version=3.1.1 the sink speaks that version, which has no headers.
	URL string
	// User and Password are used unless the URL has its own.
	User, Password string
	// TLS turns TLS on.
	TLS *tls.Config
	// QoS is the quality of service: "0", "1" or "2". The default is 1.
	QoS string
	// Warn, if set, is told when the connection breaks.
	Warn func(string)
	// ClientID is the id that the broker knows the sink by. The default is a random one.
	ClientID string
}

// Check returns what is wrong with the settings, without touching the network. Dial checks them too.
func (c Config) Check() error { return mqtt.Config(c).Check() }

// Sink sends one replay's messages to an MQTT broker. Pass it to [replay.Run], and close it afterwards.
type Sink struct{ sink *mqtt.Sink }

var _ replay.Retrier = (*Sink)(nil)

// Dial connects to an MQTT broker. It fails within seconds if none answers or the login is refused.
func Dial(ctx context.Context, config Config) (*Sink, error) {
	sink, err := mqtt.Dial(ctx, mqtt.Config(config))
	if err != nil {
		return nil, err
	}
	return &Sink{sink}, nil
}

// Open implements [replay.Sink]. MQTT has no partitions, and topics need not be created.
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
