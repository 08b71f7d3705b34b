// Package pulsar is Apache Pulsar as a broker. Topics are persistent and partitioned, and headers become properties.
package pulsar

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/apache/pulsar-client-go/pulsar"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/wire"
)

// DefaultBatchBytes is that of Pulsar's own clients.
const DefaultBatchBytes = 128 << 10

const (
	// maxBatchBytes is Pulsar's default limit on a message.
	maxBatchBytes = 5 << 20
	maxLinger     = 10 * time.Second
)

var protocol = &broker.Protocol{
	Name: "Pulsar", Scheme: "pulsar", Port: "6650", TLSScheme: "pulsar+ssl", TLSPort: "6651",
	Parameters: []string{"admin"}, HasPath: true,
}

// Kind declares Pulsar to the registry.
var Kind = &broker.Kind{
	Name:    protocol.Name,
	Schemes: protocol.Schemes(),
	Supports: []broker.Feature{
		broker.Compression, broker.Linger, broker.BatchBytes, broker.Partitions, broker.Partitioner,
		broker.EventTimestamps, broker.Split, broker.FromStart,
	},
	// A name goes into the paths of the web service as it is, so it must need no escaping there.
	CheckTopic: wire.CheckTopic,
	Open:       open,
	Client:     broker.Library{Name: "pulsar-client-go", Module: "github.com/apache/pulsar-client-go"},
	IsDefault: func(name, value string) bool {
		return Config{BatchBytes: DefaultBatchBytes}.Tuning()[name] == value
	},
}

// Config is a Pulsar cluster, and how to send to it. It implements broker.Broker.
// The public Config in replay/pulsar has the same fields, and explains them.
type Config struct {
	URL            string
	User, Password string
	TLS            *tls.Config

	Compression string
	Linger      time.Duration
	BatchBytes  int

	Warn func(string)
}

func open(r broker.Request) (broker.Broker, error) {
	login, err := r.Login(protocol)
	if err != nil {
		return nil, err
	}
	s := r.Settings
	c := Config{
		URL: r.Address, User: login.User, Password: login.Password, TLS: login.TLS,
		Compression: strings.ToLower(s.Compression), Warn: s.Warn,
	}
	if s.Linger != nil {
		c.Linger = *s.Linger
	}
	if s.BatchBytes != nil {
		c.BatchBytes = *s.BatchBytes
	}
	return c, broker.Misuse(c.Check(), r.CheckLinger(c.Linger))
}

var codecs = map[string]pulsar.CompressionType{
	"none":   pulsar.NoCompression,
	"lz4":    pulsar.LZ4,
	"snappy": pulsar.SNAPPY,
	"zlib":   pulsar.ZLib,
	"zstd":   pulsar.ZSTD,
}

func (c Config) codecName() string { return cmp.Or(strings.ToLower(c.Compression), "none") }

// batches reports whether the user has asked for batches. Pulsar gives a whole batch to the Key_Shared consumer
// of its first key, so a batch must have one key. That changes a partition's order, and so is not the default.
func (c Config) batches() bool { return c.Linger > 0 || c.BatchBytes > 0 }

// Check returns what is wrong with the settings, without touching the network.
func (c Config) Check() error {
	_, known := codecs[c.codecName()]
	switch {
	case !known:
		return fmt.Errorf("--compression %s is not among Pulsar's: "+
			"the choices are none, lz4, snappy, zlib and zstd, with no level", c.Compression)
	case c.Linger < 0 || c.Linger > maxLinger:
		return fmt.Errorf("the linger is %s: it must be from 0 to %s", c.Linger, maxLinger)
	case c.BatchBytes < 0 || c.BatchBytes > maxBatchBytes:
		return fmt.Errorf("--batch-bytes is %d: on Pulsar it must be up to %d", c.BatchBytes, maxBatchBytes)
	}
	_, err := c.parse()
	return err
}

// cluster is for settings that have been checked.
func (c Config) cluster() cluster {
	parsed, _ := c.parse()
	return parsed
}

// Kind implements broker.Broker.
func (Config) Kind() *broker.Kind { return Kind }

func (c Config) String() string { return c.cluster().endpoint.String() }

// Tuning implements broker.Broker.
func (c Config) Tuning() map[string]string {
	tuning := map[string]string{"compression": c.codecName(), "linger": c.Linger.String()}
	if c.batches() {
		tuning["batch-bytes"] = strconv.Itoa(cmp.Or(c.BatchBytes, DefaultBatchBytes))
	}
	return tuning
}

// Plain implements broker.Broker.
func (c Config) Plain() broker.Broker {
	return Config{URL: c.URL, User: c.User, Password: c.Password, TLS: c.TLS}
}

// Acknowledges implements broker.Broker.
func (Config) Acknowledges() bool { return true }

// Publisher implements broker.Broker.
func (c Config) Publisher(ctx context.Context) (broker.Publisher, error) {
	sink, err := Dial(ctx, c)
	if err != nil {
		return nil, err
	}
	return sink, nil
}

// Describe implements broker.Broker. It leaves out what this user may not read.
func (c Config) Describe(ctx context.Context, topics []string) (broker.Description, error) {
	cluster := c.cluster()
	if err := probe(ctx, cluster.endpoint); err != nil {
		return broker.Description{}, err
	}
	version, settings := cluster.describe(ctx)
	d := broker.Description{
		Kind:     "pulsar",
		Address:  c.String(),
		Version:  version,
		Producer: c.Tuning(),
		Consumer: map[string]string{"type": "failover", "receiver queue": strconv.Itoa(receiverQueue)},
		Topics:   map[string]map[string]string{},
	}
	for _, topic := range topics {
		if count, _ := cluster.partitions(ctx, topic); count > 0 {
			d.Topics[topic] = maps.Clone(settings)
			d.Topics[topic]["partitions"] = strconv.Itoa(count)
		}
	}
	return d, nil
}

// Remove implements broker.Broker. Subscriptions go with their topics.
func (c Config) Remove(ctx context.Context, topics, _ []string) error {
	var first error
	for _, topic := range topics {
		err := c.cluster().deleteTopic(ctx, topic)
		first = cmp.Or(first, err)
	}
	return first
}
