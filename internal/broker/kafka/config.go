package kafka

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/broker/auth"
)

// DefaultBatchBytes just fits Kafka's default max.message.bytes.
const DefaultBatchBytes = 1_000_000

const (
	minBatchBytes   = 512
	maxBatchBytes   = 64 << 20
	minRequestBytes = 1500
	// defaultRequestBytes is what a broker's socket.request.max.bytes allows by default.
	defaultRequestBytes = 100 << 20
	maxRequestBytes     = 1 << 30
	maxConnections      = 64
	maxLinger           = 10 * time.Second
)

// Path is a way to produce.
type Path string

// The paths.
const (
	Batches Path = "batches"
	Records Path = "records"
)

// Config is a Kafka cluster, and how to send to it. It implements broker.Broker.
// The public Config in replay/kafka has the same fields, and explains them.
type Config struct {
	Brokers                   string
	ClientID                  string
	TLS                       *tls.Config
	Mechanism, User, Password string
	Token                     auth.Token
	TokenExtensions           map[string]string
	// iam is set only by a file of properties.
	iam *iam

	Compression  string
	Acks         string
	Linger       time.Duration
	BatchBytes   int
	RequestBytes int
	Path         Path
	Connections  int
	Replication  int

	Note, Warn func(string)
}

// Check returns what is wrong with the settings, without touching the network.
func (c Config) Check() error {
	_, err := c.clientOptions()
	return errors.Join(err, c.checkProducer())
}

func (c Config) checkProducer() error {
	_, err := parseCompression(c.Compression)
	switch {
	case err != nil:
		return err
	case c.Path != "" && c.Path != Batches && c.Path != Records:
		return fmt.Errorf("there is no path %q: the choices are batches and records", c.Path)
	case c.Connections < 0 || c.Connections > maxConnections:
		return fmt.Errorf("--connections is %d: it must be from 1 to %d", c.Connections, maxConnections)
	case c.Linger < 0 || c.Linger > maxLinger:
		return fmt.Errorf("the linger is %s: it must be from 0 to %s", c.Linger, maxLinger)
	case c.BatchBytes < 0 || c.BatchBytes > maxBatchBytes:
		return fmt.Errorf("the batch size is %d bytes: it must be up to %d", c.BatchBytes, maxBatchBytes)
	case c.RequestBytes != 0 && c.RequestBytes < minRequestBytes:
		return fmt.Errorf("--request-bytes (max.request.size or message.max.bytes in a file) is %d: "+
			"it must be at least %d", c.RequestBytes, minRequestBytes)
	case c.Replication < 0 || c.Replication > math.MaxInt16:
		return fmt.Errorf("--replication is %d: it must be from 1 to the number of brokers", c.Replication)
	case !c.acksAll() && c.Acks != "1" && c.Acks != "0":
		return fmt.Errorf("acks cannot be %q: the choices are all, 1 and 0", c.Acks)
	}
	return nil
}

func (c Config) acksAll() bool {
	return c.Acks == "" || strings.EqualFold(c.Acks, "all") || c.Acks == "-1"
}

// path chooses the way to produce. The batches path is always idempotent, and has no transactions.
func (c Config) path(transactional bool) Path {
	if c.Path == Records || !c.acksAll() || transactional {
		return Records
	}
	return Batches
}

func (c Config) requestBytes() int {
	return min(cmp.Or(c.RequestBytes, defaultRequestBytes), maxRequestBytes)
}

// requestRoom returns how much of a request is left for batches, each with its partitionFraming.
func (c Config) requestRoom() int {
	const header = 350 // This allows for a transactional id, but not for the client's id.
	return c.requestBytes() - header - len(c.ClientID)
}
