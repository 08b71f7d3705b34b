package kafka

import (
	"errors"
	"fmt"
	"math"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// Config says which cluster to send to, and how.
type Config struct {
	// Brokers is HOST:PORT[,HOST:PORT...], with or without kafka:// in front.
	Brokers string
	// Compression is none, gzip, snappy, lz4 or zstd, with an optional :LEVEL in Kafka's numbering.
	Compression string
	// Note, if set, is told what the user should know and that does not stop the replay.
	Note func(string)
}

// Check returns what is wrong with the settings, without touching the network. Dial checks them too.
func (c Config) Check() error {
	_, err := c.clientOptions()
	return err
}

func (c Config) seeds() ([]string, error) {
	var seeds []string
	for address := range strings.SplitSeq(c.Brokers, ",") {
		address = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(address), "kafka://"), "/")
		if strings.Contains(address, "@") {
			return nil, errors.New("a broker's address takes no user or password: write HOST:PORT")
		}
		host, port, err := net.SplitHostPort(address)
		if number, _ := strconv.Atoi(port); err != nil || host == "" || number < 1 || number > math.MaxUint16 {
			return nil, fmt.Errorf("%q is not a Kafka broker's address: write HOST:PORT, such as localhost:9092", address)
		}
		seeds = append(seeds, address)
	}
	return seeds, nil
}

func (c Config) clientOptions() ([]kgo.Opt, error) {
	seeds, err := c.seeds()
	if err != nil {
		return nil, err
	}
	codec, err := parseCompression(c.Compression)
	if err != nil {
		return nil, err
	}
	return []kgo.Opt{
		kgo.SeedBrokers(seeds...),
		kgo.ClientID("tracekit"),
		kgo.ProducerBatchCompression(codec),
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		// Messages come in bursts that are due now; waiting for more would only delay them.
		kgo.ProducerLinger(0),
		// The replay bounds what is in flight, and times it out.
		kgo.MaxBufferedRecords(math.MaxInt32),
		kgo.StopProducerOnDataLossDetected(),
		// A new topic or leader should be found in well under a second.
		kgo.MetadataMinAge(100 * time.Millisecond),
		kgo.UnknownTopicRetries(-1),
	}, nil
}
