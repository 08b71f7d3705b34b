// Package pulsar is the replay sink for Apache Pulsar.
//
// Topics are persistent and partitioned, and those that are missing are created. Headers become properties.
package pulsar

import (
	"context"
	"crypto/tls"
	"time"

	"github.com/tracekit/tracekit/internal/broker/pulsar"
	"github.com/tracekit/tracekit/replay"
)

// DefaultBatchBytes bounds a batch when Config has a Linger but no BatchBytes.
// It is 128 KiB, as in Pulsar's own clients.
const DefaultBatchBytes = pulsar.DefaultBatchBytes

// Config says which cluster to send to, and how. Only URL is needed.
type Config struct {
	// URL is pulsar://[USER:PASSWORD@]HOST[:PORT][/TENANT/NAMESPACE], or pulsar+ssl:// for TLS. Topics are created
	// through the web service, on port 8080 (8443 with TLS) of that host unless ?admin=URL says otherwise.
	URL string
	// User and Password are used unless the URL has its own. With the user "token", the password is a token.
	User, Password string
	// TLS turns TLS on.
	TLS *tls.Config

	// Compression is none, lz4, snappy, zlib or zstd.
	Compression string
	// Linger is how long a batch waits for more messages.
	//
	// With neither Linger nor BatchBytes, each message travels alone, and a partition keeps its order.
	// With either, each key has batches of its own, and only a key keeps its order.
	Linger time.Duration
	// BatchBytes bounds a batch.
	BatchBytes int

	// Warn, if set, is told when sending stops, and what may not be as the user meant it.
	Warn func(string)
}

// Check returns what is wrong with the settings, without touching the network. Dial checks them too.
func (c Config) Check() error { return pulsar.Config(c).Check() }

// Sink sends one replay's messages to a Pulsar cluster. Pass it to [replay.Run], and close it afterwards.
type Sink struct{ sink *pulsar.Sink }

var _ replay.Retrier = (*Sink)(nil)

// Dial connects to a Pulsar cluster. It fails within seconds if none answers or the login is refused.
func Dial(ctx context.Context, config Config) (*Sink, error) {
	sink, err := pulsar.Dial(ctx, pulsar.Config(config))
	if err != nil {
		return nil, err
	}
	return &Sink{sink}, nil
}

// Open implements [replay.Sink]. It creates the topics that are missing, and never alters one that exists.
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
