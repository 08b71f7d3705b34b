// Package kafkaconn connects to a Kafka cluster, for senders and readers alike.
package kafkaconn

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

// Settings are the fields of the same names in kafka.Config.
type Settings struct {
	Brokers, ClientID         string
	TLS                       *tls.Config
	Mechanism, User, Password string
}

func (c Settings) seeds() ([]string, error) {
	var seeds []string
	for address := range strings.SplitSeq(c.Brokers, ",") {
		address = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(address), "kafka://"), "/")
		if scheme, _, found := strings.Cut(address, "://"); found && strings.Contains(c.Brokers, "@") {
			return nil, fmt.Errorf("no broker has the scheme %q: write Kafka's HOST:PORT, or mqtt://, amqp:// or pulsar://", scheme)
		}
		if strings.Contains(c.Brokers, "@") {
			return nil, errors.New("a broker's address takes no user or password: write HOST:PORT, and see --sasl")
		}
		host, port, err := net.SplitHostPort(address)
		if number, _ := strconv.Atoi(port); err != nil || host == "" || number < 1 || number > math.MaxUint16 {
			return nil, fmt.Errorf("%q is not a Kafka broker's address: write HOST:PORT, such as localhost:9092, or for another broker mqtt://, amqp:// or pulsar:// and its host", address)
		}
		seeds = append(seeds, address)
	}
	return seeds, nil
}

// Options returns the client's options, or what is wrong with the settings.
func (c Settings) Options() ([]kgo.Opt, error) {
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
