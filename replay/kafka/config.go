package kafka

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tracekit/tracekit/internal/kafkaconn"
)

// DefaultBatchBytes just fits Kafka's default max.message.bytes.
const DefaultBatchBytes = 1_000_000

const (
	minBatchBytes = 512
	maxBatchBytes = 64 << 20
	// The largest request is what a broker's socket.request.max.bytes allows by default.
	minRequestBytes, defaultRequestBytes, maxRequestBytes = 1500, 100 << 20, 1 << 30
	maxConnections                                        = 64
	maxLinger                                             = 10 * time.Second
)

// Path is a way to produce. Both give the same guarantees.
type Path string

// The paths.
const (
	// Batches builds and compresses whole record batches, on all cores. It covers acks=all without Resume.
	Batches Path = "batches"
	// Records hands each record to franz-go's producer.
	Records Path = "records"
)

// Config says which cluster to send to, and how. Only Brokers is needed.
type Config struct {
	// Brokers is HOST:PORT[,HOST:PORT...], with or without kafka:// in front.
	Brokers  string
	ClientID string
	// TLS turns TLS on.
	TLS *tls.Config
	// Mechanism turns SASL on: PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512.
	Mechanism, User, Password string

	// Compression is none, gzip, snappy, lz4 or zstd, with an optional :LEVEL in Kafka's numbering.
	Compression string
	// Acks is all, 1 or 0. Only all is idempotent, and safe when a broker fails.
	Acks string
	// Linger is how long a batch waits for more. The default is not at all,
	// since messages come in bursts that are due now.
	Linger time.Duration
	// BatchBytes bounds a batch before compression, as does its topic's max.message.bytes.
	BatchBytes int
	// RequestBytes bounds a whole request, and so a batch and a message too. The default is 100 MiB.
	RequestBytes int
	// Path is Batches unless it says Records, or the other settings need that.
	Path Path
	// Connections is how many Batches opens to each broker, to share out its partitions. The default is one.
	Connections int
	// Replication is that of new topics. Zero leaves it to the broker.
	Replication int

	// Note, if set, is told what the user may like to know, and Warn what may not be as they meant it.
	Note, Warn func(string)
}

// Check returns what is wrong with the settings, without touching the network. Dial checks them too.
func (c Config) Check() error {
	_, connection := c.connection().Options()
	_, producer := c.producerOptions()
	return errors.Join(connection, producer)
}

func (c Config) connection() kafkaconn.Settings {
	return kafkaconn.Settings{Brokers: c.Brokers, ClientID: c.ClientID, TLS: c.TLS, Mechanism: c.Mechanism, User: c.User, Password: c.Password}
}

func (c Config) acksAll() bool {
	return c.Acks == "" || strings.EqualFold(c.Acks, "all") || c.Acks == "-1"
}

func (c Config) requestBytes() int {
	return min(cmp.Or(c.RequestBytes, defaultRequestBytes), maxRequestBytes)
}

// requestRoom returns how much of a request is left for batches, each with its partitionFraming.
func (c Config) requestRoom() int {
	const header = 350 // with a transactional id, but without the client's id
	return c.requestBytes() - header - len(c.ClientID)
}

func (c Config) producerOptions() ([]kgo.Opt, error) {
	codec, err := parseCompression(c.Compression)
	switch {
	case err != nil:
		return nil, err
	case c.Path != "" && c.Path != Batches && c.Path != Records:
		return nil, fmt.Errorf("there is no path %q: the choices are batches and records", c.Path)
	case c.Connections < 0 || c.Connections > maxConnections:
		return nil, fmt.Errorf("--connections is %d: it must be from 1 to %d", c.Connections, maxConnections)
	case c.Linger < 0 || c.Linger > maxLinger:
		return nil, fmt.Errorf("the linger is %s: it must be from 0 to %s", c.Linger, maxLinger)
	case c.BatchBytes < 0 || c.BatchBytes > maxBatchBytes:
		return nil, fmt.Errorf("the batch size is %d bytes: it must be up to %d", c.BatchBytes, maxBatchBytes)
	case c.RequestBytes != 0 && c.RequestBytes < minRequestBytes:
		return nil, fmt.Errorf("--request-bytes (max.request.size or message.max.bytes in a file) is %d: it must be at least %d",
			c.RequestBytes, minRequestBytes)
	case c.Replication < 0 || c.Replication > math.MaxInt16:
		return nil, fmt.Errorf("--replication is %d: it must be from 1 to the number of brokers", c.Replication)
	}
	options := []kgo.Opt{
		kgo.ProducerBatchCompression(codec),
		kgo.ProducerLinger(c.Linger),
		kgo.BrokerMaxWriteBytes(int32(c.requestBytes())),
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		// The replay bounds what is in flight, and times it out.
		kgo.MaxBufferedRecords(math.MaxInt32),
		kgo.UnknownTopicRetries(-1),
		// Dial has shown that the security settings are right, so a connection that closes at once
		// is a proxy or a load balancer whose broker is away.
		kgo.AlwaysRetryEOF(),
		kgo.StopProducerOnDataLossDetected(),
	}
	switch {
	case c.acksAll():
		return options, nil
	case c.Acks == "1":
		return append(options, kgo.RequiredAcks(kgo.LeaderAck()), kgo.DisableIdempotentWrite()), nil
	case c.Acks == "0":
		return append(options, kgo.RequiredAcks(kgo.NoAck()), kgo.DisableIdempotentWrite()), nil
	}
	return nil, fmt.Errorf("acks cannot be %q: the choices are all, 1 and 0", c.Acks)
}
