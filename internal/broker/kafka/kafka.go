// Package kafka is Apache Kafka as a broker: it connects, sends, reads and administers topics.
//
// Messages are sent on one of two paths. The batches path builds record batches and produce requests itself
// (batch.go, batches.go, partition.go, requests.go, split.go). The records path hands each record to franz-go's
// producer (records.go), and alone has transactions.
package kafka

import (
	"context"
	"errors"
	"runtime"
	"strings"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/wire"
)

// Kind declares Kafka to the registry.
var Kind = &broker.Kind{
	Name: "Kafka",
	// The others are the names of listeners, which Kafka's own tools allow before an address.
	Schemes: []string{"kafka", "plaintext", "ssl", "sasl_plaintext", "sasl_ssl"},
	Default: true,
	Supports: []broker.Feature{
		broker.AckLevels, broker.RequestBytes, broker.Paths, broker.Connections, broker.Replication, broker.Resume,
		broker.SASL, broker.Compression, broker.Linger, broker.BatchBytes, broker.Partitions, broker.Partitioner,
		broker.EventTimestamps, broker.Split, broker.FromStart, broker.RebuildingGroups, broker.ClientID,
	},
	CheckTopic: wire.CheckTopic,
	Open:       open,
	Client:     broker.Library{Name: "franz-go", Module: "github.com/twmb/franz-go"},
	IsDefault: func(name, value string) bool {
		// The default number of connections depends on the machine, so any number may have been it.
		return name == "connections" || Config{}.Tuning()[name] == value
	},
}

// maxDefaultConnections bounds the connections to each node that a replay at full speed gets unasked.
const maxDefaultConnections = 4

func open(r broker.Request) (broker.Broker, error) {
	s := r.Settings
	override(r.Properties, r.Address, s)
	c, err := takeConfig(r.Properties)
	if err != nil {
		return nil, err
	}
	if ignored := r.Properties.Ignored(); len(ignored) > 0 {
		s.Note(s.Access.ConfigFile + ": ignoring " + strings.Join(ignored, ", "))
	}
	c.Path = Path(s.Path)
	c.Replication = s.Replication
	c.Note, c.Warn = s.Note, s.Warn
	c.Connections = s.Connections
	if c.Connections == 0 && r.Options.Rate.String() == "max" {
		c.Connections = min(runtime.GOMAXPROCS(0), maxDefaultConnections)
	}

	switch {
	case c.Brokers != "" && c.Brokers != "-":
		return c, broker.Misuse(c.Check(), r.CheckLinger(c.Linger))
	case c.Brokers == "" && (s.Access.ConfigFile != "" || c.TLS != nil || c.Mechanism != ""):
		err = errors.New("there are Kafka settings, but no bootstrap.servers: give the broker's HOST:PORT")
		return nil, broker.Misuse(err)
	case r.Options.Resume != "":
		return nil, broker.Misuse(errors.New("--resume needs Kafka's transactions: give --to HOST:PORT"))
	}
	// No broker is named, but a mistake in the other settings should show all the same.
	_, loginErr := c.mechanism()
	if err := broker.Misuse(loginErr, c.checkProducer(), r.CheckLinger(c.Linger)); err != nil {
		return nil, err
	}
	return nil, broker.ErrNoAddress
}

// Kind implements broker.Broker.
func (Config) Kind() *broker.Kind { return Kind }

func (c Config) String() string { return c.Brokers }

// Tuning implements broker.Broker.
func (c Config) Tuning() map[string]string {
	producer := c.producerSettings()
	return map[string]string{
		"acks":        producer["acks"],
		"compression": producer["compression.type"],
		"linger":      c.Linger.String(),
		"batch-bytes": producer["batch.size"],
		"path":        producer["path"],
		"connections": producer["connections"],
	}
}

// Plain implements broker.Broker. It keeps RequestBytes, which is a limit of the cluster and no tuning.
func (c Config) Plain() broker.Broker {
	return Config{
		Brokers: c.Brokers, ClientID: c.ClientID,
		TLS: c.TLS, Mechanism: c.Mechanism, User: c.User, Password: c.Password,
		Token: c.Token, TokenExtensions: c.TokenExtensions, iam: c.iam,
		RequestBytes: c.RequestBytes, Path: c.Path,
	}
}

// Acknowledges implements broker.Broker.
func (c Config) Acknowledges() bool { return c.Acks != "0" }

// Publisher implements broker.Broker.
func (c Config) Publisher(ctx context.Context) (broker.Publisher, error) {
	sink, err := Dial(ctx, c)
	if err != nil {
		return nil, err
	}
	return sink, nil
}
