package pulsar

import (
	"crypto/tls"
	"fmt"
	"strings"
	"time"

	"github.com/apache/pulsar-client-go/pulsar"

	"github.com/tracekit/tracekit/internal/pulsarconn"
)

// DefaultBatchBytes is that of Pulsar's own clients. It applies with a Linger.
const DefaultBatchBytes = 128 << 10

const (
	maxBatchBytes = 5 << 20 // Pulsar's default limit on a message
	maxLinger     = 10 * time.Second
)

// Config says which cluster to send to, and how. Only URL is needed.
type Config struct {
	// URL is pulsar://[USER:PASSWORD@]HOST[:PORT][/TENANT/NAMESPACE], or pulsar+ssl:// for TLS. Topics are made
	// through the web service, on port 8080 or 8443 of that host unless ?admin=URL says otherwise.
	URL string
	// With the user "token", the password is a token.
	User, Password string
	// TLS turns TLS on.
	TLS *tls.Config

	// Compression is none, lz4, snappy, zlib or zstd.
	Compression string
	// Linger is how long a batch waits for more. With neither it nor BatchBytes, each message travels alone, and
	// a partition keeps its order. Otherwise each key has batches of its own, and only a key keeps its order.
	Linger     time.Duration
	BatchBytes int

	// Warn, if set, is told what may not be as the user meant it.
	Warn func(string)
}

var codecs = map[string]pulsar.CompressionType{"": pulsar.NoCompression, "none": pulsar.NoCompression, "lz4": pulsar.LZ4, "snappy": pulsar.SNAPPY, "zlib": pulsar.ZLib, "zstd": pulsar.ZSTD}

// Check returns what is wrong with the settings, without touching the network. Dial checks them too.
func (c Config) Check() error {
	switch _, known := codecs[strings.ToLower(c.Compression)]; {
	case !known:
		return fmt.Errorf("--compression %s is not among Pulsar's: the choices are none, lz4, snappy, zlib and zstd, with no level", c.Compression)
	case c.Linger < 0 || c.Linger > maxLinger:
		return fmt.Errorf("the linger is %s: it must be from 0 to %s", c.Linger, maxLinger)
	case c.BatchBytes < 0 || c.BatchBytes > maxBatchBytes:
		return fmt.Errorf("--batch-bytes is %d: on Pulsar it must be up to %d", c.BatchBytes, maxBatchBytes)
	}
	_, err := pulsarconn.Parse(c.URL, c.User, c.Password, c.TLS)
	return err
}
