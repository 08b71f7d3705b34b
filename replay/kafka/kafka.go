// Package kafka is the replay sink for Apache Kafka.
//
// By default, delivery is idempotent and acknowledged by all in-sync replicas, so a broker that fails
// loses, repeats and reorders nothing. Topics that are missing are created.
//
//	sink, err := kafka.Dial(ctx, kafka.Config{Brokers: "localhost:9092"})
//	if err != nil {
//		return err
//	}
//	defer sink.Close()
//	summary, err := replay.Run(ctx, dataset, sink, replay.Options{})
package kafka

import (
	"context"
	"crypto/tls"
	"time"

	"github.com/tracekit/tracekit/internal/broker/kafka"
	"github.com/tracekit/tracekit/replay"
)

// DefaultBatchBytes is the default of Config.BatchBytes, one million. It just fits Kafka's default max.message.bytes.
const DefaultBatchBytes = kafka.DefaultBatchBytes

// Path is a way to produce. Both paths give the same guarantees.
type Path string

// The paths.
const (
	// Batches builds and compresses whole record batches, on all cores.
	// It is used when Acks is all and the replay has no Resume.
	Batches Path = "batches"
	// Records hands each record to franz-go's producer. It works with every setting.
	Records Path = "records"
)

// Config says which cluster to send to, and how. Only Brokers is needed.
type Config struct {
	// Brokers is HOST:PORT[,HOST:PORT...], with or without kafka:// in front.
	Brokers string
	// ClientID names this client to the brokers. The default is "tracekit".
	ClientID string
	// TLS turns TLS on.
	TLS *tls.Config
	// Mechanism turns SASL on. PLAIN, SCRAM-SHA-256 and SCRAM-SHA-512 need a User and a Password, and OAUTHBEARER
	// needs a Token. AWS_MSK_IAM needs TLS, and takes the credentials that AWS's own tools would.
	Mechanism, User, Password string
	// Token turns OAUTHBEARER on. It returns a token that is valid now, and is called from any goroutine: for each
	// new connection, and whenever a broker wants one to log in again. So it should keep a token while that lasts.
	Token func(context.Context) (string, error)
	// TokenExtensions go along with each token, such as Confluent Cloud's logicalCluster.
	TokenExtensions map[string]string

	// Compression is none, gzip, snappy, lz4 or zstd, with an optional :LEVEL in Kafka's numbering.
	Compression string
	// Acks is all, 1 or 0. Only all, the default, is idempotent and safe when a broker fails.
	Acks string
	// Linger is how long a batch waits for more messages. By default it does not wait,
	// since a replay's messages come in bursts that are all due at once.
	Linger time.Duration
	// BatchBytes bounds a batch before compression, as does its topic's max.message.bytes.
	BatchBytes int
	// RequestBytes bounds a whole request, and so a batch and a message too. The default is 100 MiB.
	RequestBytes int
	// Path can be set to Records to force that path. Otherwise Batches is used wherever it applies.
	Path Path
	// Connections is how many the Batches path opens to each broker, to share out its partitions. The default is one.
	Connections int
	// Replication is the number of replicas of a new topic. Zero leaves it to the broker.
	Replication int

	// Note, if set, is told what the user may like to know, and Warn what may not be as they meant it.
	Note, Warn func(string)
}

func (c Config) internal() kafka.Config {
	return kafka.Config{
		Brokers: c.Brokers, ClientID: c.ClientID,
		TLS: c.TLS, Mechanism: c.Mechanism, User: c.User, Password: c.Password,
		Token: c.Token, TokenExtensions: c.TokenExtensions,
		Compression: c.Compression, Acks: c.Acks, Linger: c.Linger,
		BatchBytes: c.BatchBytes, RequestBytes: c.RequestBytes,
		Path: kafka.Path(c.Path), Connections: c.Connections, Replication: c.Replication,
		Note: c.Note, Warn: c.Warn,
	}
}

// Check returns what is wrong with the settings, without touching the network. Dial checks them too.
func (c Config) Check() error { return c.internal().Check() }

// Sink sends one replay's messages to a Kafka cluster. Pass it to [replay.Run], and close it afterwards.
type Sink struct{ sink *kafka.Sink }

var (
	_ replay.Checkpointer = (*Sink)(nil)
	_ replay.Confirmer    = (*Sink)(nil)
	_ replay.Flusher      = (*Sink)(nil)
	_ replay.Retrier      = (*Sink)(nil)
)

// Dial connects to a cluster. It fails within seconds if no broker answers or the login is refused.
func Dial(ctx context.Context, config Config) (*Sink, error) {
	sink, err := kafka.Dial(ctx, config.internal())
	if err != nil {
		return nil, err
	}
	return &Sink{sink}, nil
}

// Open implements [replay.Sink]. It checks the topics against the plan, creates those that are missing,
// and waits until every partition has a leader. It never alters a topic that exists.
func (s *Sink) Open(ctx context.Context, plan replay.Plan) ([]int, error) {
	return s.sink.Open(ctx, plan)
}

// Send implements [replay.Sink].
func (s *Sink) Send(messages []replay.Message, settle func(int, error)) {
	s.sink.Send(messages, settle)
}

// Flush implements [replay.Flusher]. It stops batches from lingering until ctx ends.
func (s *Sink) Flush(ctx context.Context) { s.sink.Flush(ctx) }

// LastError implements [replay.Retrier]. It names what keeps messages waiting, such as a quota,
// too few replicas in sync or a broken connection.
func (s *Sink) LastError() error { return s.sink.LastError() }

// Confirm implements [replay.Confirmer]. It fails if a topic has been deleted since Open.
func (s *Sink) Confirm(ctx context.Context) error { return s.sink.Confirm(ctx) }

// Settings implements [replay.Checkpointer]. Progress is kept in consumer groups whose names start with tracekit/.
func (s *Sink) Settings(ctx context.Context, name string) ([]byte, error) {
	return s.sink.Settings(ctx, name)
}

// Resume implements [replay.Checkpointer].
func (s *Sink) Resume(ctx context.Context, settings []byte) ([]byte, error) {
	return s.sink.Resume(ctx, settings)
}

// Commit implements [replay.Checkpointer], with one Kafka transaction.
func (s *Sink) Commit(ctx context.Context, checkpoint []byte) error {
	return s.sink.Commit(ctx, checkpoint)
}

// Path returns the path that messages take. Call it after Open, since it depends on the plan.
func (s *Sink) Path() Path { return Path(s.sink.Path()) }

// Throttled returns how long the brokers' quotas have held back any of the sink's connections.
func (s *Sink) Throttled() time.Duration { return s.sink.Throttled() }

// Close drops the connections, and with them any message still in flight.
func (s *Sink) Close() { s.sink.Close() }
