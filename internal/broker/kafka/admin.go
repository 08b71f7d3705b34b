package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/tracekit/tracekit/internal/broker"
)

// Describe implements broker.Broker. It leaves out what this user may not read.
func (c Config) Describe(ctx context.Context, topics []string) (broker.Description, error) {
	client, err := c.connect(ctx)
	if err != nil {
		return broker.Description{}, err
	}
	defer client.Close()
	admin := kadm.NewClient(client)
	cluster, err := admin.Metadata(ctx, topics...)
	if err != nil {
		return broker.Description{}, fmt.Errorf("cannot look at the topics: %w", err)
	}
	d := broker.Description{
		Kind:     "kafka",
		Address:  c.Brokers,
		Version:  guessVersion(ctx, client),
		Nodes:    len(cluster.Brokers),
		Producer: c.producerSettings(),
		Consumer: consumerSettings(),
		Topics:   map[string]map[string]string{},
	}
	if cluster.Cluster == "kfake" {
		d.Version = "imitation (the embedded broker)"
	}
	for name, topic := range cluster.Topics {
		if topic.Err == nil {
			d.Topics[name] = map[string]string{
				"partitions":  strconv.Itoa(len(topic.Partitions)),
				"replication": strconv.Itoa(topic.Partitions.NumReplicas()),
			}
		}
	}
	described, _ := admin.DescribeTopicConfigs(ctx, topics...)
	for _, topic := range described {
		for _, setting := range topic.Configs {
			if d.Topics[topic.Name] != nil && !setting.Sensitive {
				d.Topics[topic.Name][setting.Key] = setting.MaybeValue()
			}
		}
	}
	return d, nil
}

// guessVersion goes by the requests that a broker takes, since it does not tell its version.
func guessVersion(ctx context.Context, client *kgo.Client) string {
	request := kmsg.NewPtrApiVersionsRequest()
	request.ClientSoftwareName = "tracekit"
	request.ClientSoftwareVersion = "1"
	response, err := request.RequestWith(ctx, client)
	if err != nil {
		return ""
	}
	return kversion.FromApiVersionsResponse(response).VersionGuess()
}

// producerSettings returns the settings in effect, under the names of Kafka's own producer.
func (c Config) producerSettings() map[string]string {
	acks, inFlight := c.Acks, 1
	if c.acksAll() {
		acks, inFlight = "all", maxInFlight
	}
	path := c.path(false)
	connections := 1
	if path == Batches {
		connections = max(c.Connections, 1)
	}
	batchBytes := cmp.Or(c.BatchBytes, DefaultBatchBytes)
	if c.RequestBytes != 0 {
		batchBytes = min(batchBytes, c.RequestBytes)
	}
	return map[string]string{
		"path":               string(path),
		"connections":        strconv.Itoa(connections),
		"acks":               acks,
		"enable.idempotence": strconv.FormatBool(c.acksAll()),
		"compression.type":   cmp.Or(c.Compression, "none"),
		"linger.ms":          fmt.Sprint(c.Linger.Seconds() * 1000),
		"batch.size":         strconv.Itoa(batchBytes),
		"tls":                strconv.FormatBool(c.TLS != nil),
		"sasl.mechanism":     cmp.Or(strings.ToUpper(c.Mechanism), "none"),

		"max.in.flight.requests.per.connection": strconv.Itoa(inFlight),
	}
}

// Remove implements broker.Broker.
func (c Config) Remove(ctx context.Context, topics, groups []string) error {
	client, err := c.connect(ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	admin := kadm.NewClient(client)
	if len(groups) > 0 {
		_, _ = admin.DeleteGroups(ctx, groups...) // A group that stays is empty, and expires by itself.
	}
	responses, err := admin.DeleteTopics(ctx, topics...)
	for _, response := range responses {
		if !errors.Is(response.Err, kerr.UnknownTopicOrPartition) {
			err = cmp.Or(err, response.Err)
		}
	}
	return err
}

// These make a kadm.Client for each use, which costs nothing. Holding one in a field would let reflection
// reach it, and the linker would then keep all its methods: 0.7 MB of the binary.

func (s *Sink) admin() *kadm.Client       { return kadm.NewClient(s.control) }
func (s *subscriber) admin() *kadm.Client { return kadm.NewClient(s.control) }
func (m *monitor) admin() *kadm.Client    { return kadm.NewClient(m.control) }
