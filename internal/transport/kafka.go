package transport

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

	"github.com/tracekit/tracekit/internal/kafkaconn"
	"github.com/tracekit/tracekit/replay/kafka"
)

// Kafka is a Kafka cluster.
type Kafka kafka.Config

func (k Kafka) connection() kafkaconn.Settings {
	return kafkaconn.Settings{Brokers: k.Brokers, ClientID: k.ClientID, TLS: k.TLS, Mechanism: k.Mechanism, User: k.User, Password: k.Password}
}

func (k Kafka) String() string { return k.Brokers }

// Tuning implements Broker.
func (k Kafka) Tuning() map[string]string {
	p := k.producerSettings()
	return map[string]string{
		"acks": p["acks"], "compression": p["compression.type"], "linger": k.Linger.String(), "batch-bytes": p["batch.size"],
		"path": p["path"], "connections": p["connections"],
	}
}

// Publisher implements Broker.
func (k Kafka) Publisher(ctx context.Context) (Publisher, error) {
	return publisher(kafka.Dial(ctx, kafka.Config(k)))
}

// Plain implements Broker.
func (k Kafka) Plain() Broker {
	k.Compression, k.Acks, k.Linger, k.BatchBytes, k.Replication, k.Connections, k.Note, k.Warn = "", "", 0, 0, 0, 0, nil, nil
	return k
}

// Acknowledges implements Broker.
func (k Kafka) Acknowledges() bool { return k.Acks != "0" }

// Describe implements Broker. What this user may not read is left out.
func (k Kafka) Describe(ctx context.Context, topics []string) (Description, error) {
	client, err := k.connection().Dial(ctx)
	if err != nil {
		return Description{}, err
	}
	defer client.Close()
	admin := kadm.NewClient(client)
	metadata, err := admin.Metadata(ctx, topics...)
	if err != nil {
		return Description{}, fmt.Errorf("cannot look at the topics: %w", err)
	}
	d := Description{
		Kind: "kafka", Address: k.Brokers, Version: kafkaVersion(ctx, client), Nodes: len(metadata.Brokers),
		Producer: k.producerSettings(), Consumer: kafkaConsumerSettings(), Topics: map[string]map[string]string{},
	}
	if metadata.Cluster == "kfake" {
		d.Version = "imitation (the embedded broker)"
	}
	for name, topic := range metadata.Topics {
		if topic.Err == nil {
			d.Topics[name] = map[string]string{"partitions": strconv.Itoa(len(topic.Partitions)), "replication": strconv.Itoa(topic.Partitions.NumReplicas())}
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

// kafkaVersion guesses, since a broker tells only which requests it takes.
func kafkaVersion(ctx context.Context, client *kgo.Client) string {
	request := kmsg.NewPtrApiVersionsRequest()
	request.ClientSoftwareName, request.ClientSoftwareVersion = "tracekit", "1"
	response, err := request.RequestWith(ctx, client)
	if err != nil {
		return ""
	}
	return kversion.FromApiVersionsResponse(response).VersionGuess()
}

// producerSettings uses the names of Kafka's own producer.
func (k Kafka) producerSettings() map[string]string {
	acks, inFlight := strings.ToLower(k.Acks), "1"
	if acks != "0" && acks != "1" {
		acks, inFlight = "all", "5"
	}
	path, connections := kafka.Records, 1
	if acks == "all" && k.Path != kafka.Records {
		path, connections = kafka.Batches, max(k.Connections, 1)
	}
	batchBytes := cmp.Or(k.BatchBytes, kafka.DefaultBatchBytes)
	if k.RequestBytes != 0 {
		batchBytes = min(batchBytes, k.RequestBytes)
	}
	return map[string]string{
		"path": string(path), "connections": strconv.Itoa(connections), "acks": acks, "enable.idempotence": strconv.FormatBool(acks == "all"), "max.in.flight.requests.per.connection": inFlight,
		"compression.type": cmp.Or(k.Compression, "none"), "linger.ms": fmt.Sprint(k.Linger.Seconds() * 1000),
		"batch.size": strconv.Itoa(batchBytes),
		"tls":        strconv.FormatBool(k.TLS != nil), "sasl.mechanism": cmp.Or(strings.ToUpper(k.Mechanism), "none"),
	}
}

// Remove implements Broker.
func (k Kafka) Remove(ctx context.Context, topics, groups []string) error {
	client, err := k.connection().Dial(ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	admin := kadm.NewClient(client)
	if len(groups) > 0 {
		_, _ = admin.DeleteGroups(ctx, groups...) // one that stays is empty, and expires
	}
	responses, err := admin.DeleteTopics(ctx, topics...)
	for _, response := range responses {
		if !errors.Is(response.Err, kerr.UnknownTopicOrPartition) {
			err = cmp.Or(err, response.Err)
		}
	}
	return err
}
