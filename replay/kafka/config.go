package kafka

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// DefaultBatchBytes just fits Kafka's default max.message.bytes.
const DefaultBatchBytes = 1_000_000

const (
	minBatchBytes = 512
	maxBatchBytes = 64 << 20
	maxLinger     = 10 * time.Second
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
	// Replication is that of new topics. Zero leaves it to the broker.
	Replication int

	// Note, if set, is told what the user may like to know, and Warn what may not be as they meant it.
	Note, Warn func(string)
}

// Check returns what is wrong with the settings, without touching the network. Dial checks them too.
func (c Config) Check() error {
	_, connection := c.connectionOptions()
	_, producer := c.producerOptions()
	return errors.Join(connection, producer)
}

func (c Config) seeds() ([]string, error) {
	var seeds []string
	for address := range strings.SplitSeq(c.Brokers, ",") {
		address = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(address), "kafka://"), "/")
		if strings.Contains(c.Brokers, "@") {
			return nil, errors.New("a broker's address takes no user or password: write HOST:PORT, and see --sasl")
		}
		host, port, err := net.SplitHostPort(address)
		if number, _ := strconv.Atoi(port); err != nil || host == "" || number < 1 || number > math.MaxUint16 {
			return nil, fmt.Errorf("%q is not a Kafka broker's address: write HOST:PORT, such as localhost:9092", address)
		}
		seeds = append(seeds, address)
	}
	return seeds, nil
}

func (c Config) connectionOptions() ([]kgo.Opt, error) {
	seeds, err := c.seeds()
	if err != nil {
		return nil, err
	}
	options := []kgo.Opt{
		kgo.SeedBrokers(seeds...),
		kgo.ClientID(cmp.Or(c.ClientID, "tracekit")),
		kgo.DisableClientMetrics(),
		// A new topic or leader should be found in well under a second.
		kgo.MetadataMinAge(50 * time.Millisecond),
	}
	if c.TLS != nil {
		options = append(options, kgo.DialTLSConfig(c.TLS))
	}
	switch mechanism := strings.ToUpper(c.Mechanism); {
	case mechanism == "" && c.User != "":
		return nil, errors.New("a user needs a SASL mechanism: add --sasl plain, scram-sha-256 or scram-sha-512")
	case mechanism == "":
		return options, nil
	case mechanism == "PLAIN":
		options = append(options, kgo.SASL(plain.Auth{User: c.User, Pass: c.Password}.AsMechanism()))
	case mechanism == "SCRAM-SHA-256":
		options = append(options, kgo.SASL(scram.Auth{User: c.User, Pass: c.Password}.AsSha256Mechanism()))
	case mechanism == "SCRAM-SHA-512":
		options = append(options, kgo.SASL(scram.Auth{User: c.User, Pass: c.Password}.AsSha512Mechanism()))
	default:
		return nil, fmt.Errorf("the SASL mechanism %q is not supported: use PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512", c.Mechanism)
	}
	if c.User == "" || c.Password == "" {
		return nil, errors.New("SASL needs a user and a password: give --user, and --password-file or $TRACEKIT_PASSWORD")
	}
	return options, nil
}

func (c Config) acksAll() bool {
	return c.Acks == "" || strings.EqualFold(c.Acks, "all") || c.Acks == "-1"
}

func (c Config) producerOptions() ([]kgo.Opt, error) {
	codec, err := parseCompression(c.Compression)
	switch {
	case err != nil:
		return nil, err
	case c.Linger < 0 || c.Linger > maxLinger:
		return nil, fmt.Errorf("the linger is %s: it must be from 0 to %s", c.Linger, maxLinger)
	case c.BatchBytes < 0 || c.BatchBytes > maxBatchBytes:
		return nil, fmt.Errorf("the batch size is %d bytes: it must be up to %d", c.BatchBytes, maxBatchBytes)
	case c.Replication < 0 || c.Replication > math.MaxInt16:
		return nil, fmt.Errorf("--replication is %d: it must be from 1 to the number of brokers", c.Replication)
	}
	options := []kgo.Opt{
		kgo.ProducerBatchCompression(codec),
		kgo.ProducerLinger(c.Linger),
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		// The replay bounds what is in flight, and times it out.
		kgo.MaxBufferedRecords(math.MaxInt32),
		kgo.UnknownTopicRetries(-1),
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
