package kafka

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
)

// kafkaTrial is a reader of the topic "road", with all that it tells.
type kafkaTrial struct {
	t                *testing.T
	cluster          *kfake.Cluster
	address          string
	values, warnings chan string
	failures         chan error
}

func startKafkaTrial(t *testing.T, s broker.Subscription, options ...kfake.Opt) *kafkaTrial {
	t.Parallel()
	k := &kafkaTrial{
		t: t, address: "127.0.0.1:0",
		values: make(chan string, 100), warnings: make(chan string, 100), failures: make(chan error, 100),
	}
	k.serve(append(options, kfake.SeedTopics(1, "road"))...)
	s.Topics, s.FromStart = []string{"road"}, true
	s.Fail = func(err error) { k.failures <- err }
	s.Handle = func(messages []replay.Message) error {
		for _, m := range messages {
			k.values <- string(m.Value)
		}
		return nil
	}
	stop, err := Config{Brokers: k.address, Warn: func(text string) { k.warnings <- text }}.Subscribe(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	k.passes("first")
	return k
}

// serve starts a broker, at the address of the one before.
func (k *kafkaTrial) serve(options ...kfake.Opt) {
	listen := kfake.ListenFn(func(network, _ string) (net.Listener, error) {
		return new(net.ListenConfig).Listen(context.Background(), network, k.address)
	})
	cluster, err := kfake.NewCluster(append(options, kfake.NumBrokers(1), listen)...)
	if err != nil {
		k.t.Fatal(err)
	}
	k.t.Cleanup(cluster.Close)
	k.cluster, k.address = cluster, cluster.ListenAddrs()[0]
}

// passes sends a value and waits until it has been read.
func (k *kafkaTrial) passes(value string) {
	k.t.Helper()
	client, err := kgo.NewClient(kgo.SeedBrokers(k.address))
	if err != nil {
		k.t.Fatal(err)
	}
	defer client.Close()
	record := &kgo.Record{Topic: "road", Value: []byte(value)}
	if err := client.ProduceSync(k.t.Context(), record).FirstErr(); err != nil {
		k.t.Fatal(err)
	}
	awaitText(k.t, k.values, value)
}

func awaitText[T any](t *testing.T, from <-chan T, text string) (got T) {
	t.Helper()
	for deadline := time.After(time.Minute); ; {
		select {
		case got = <-from:
			if strings.Contains(fmt.Sprint(got), text) {
				return got
			}
			t.Log("passed over:", got)
		case <-deadline:
			t.Fatalf("nothing says %q", text)
		}
	}
}

func eachKafkaReader(t *testing.T, test func(*testing.T, broker.Subscription)) {
	t.Parallel()
	t.Run("alone", func(t *testing.T) { test(t, broker.Subscription{}) })
	t.Run("group", func(t *testing.T) { test(t, broker.Subscription{Group: "g"}) })
	t.Run("rebuilding", func(t *testing.T) {
		test(t, broker.Subscription{Group: "g", Rebuild: func(map[int][]int32) {}})
	})
}

func TestKafkaReaderTellsOfARestartAndCarriesOn(t *testing.T) {
	eachKafkaReader(t, func(t *testing.T, s broker.Subscription) {
		data := kfake.DataDir(t.TempDir())
		k := startKafkaTrial(t, s, data)
		k.cluster.Close()
		awaitText(t, k.warnings, "stopped")
		k.serve(data)
		awaitText(t, k.warnings, "resumed")
		k.passes("second")
		if len(k.failures) > 0 {
			t.Error(<-k.failures)
		}
	})
}

func TestKafkaReaderFailsWhenItsTopicIsLost(t *testing.T) {
	for name, options := range map[string][]kfake.Opt{"gone": nil, "made anew": {kfake.SeedTopics(1, "road")}} {
		t.Run(name, func(t *testing.T) {
			eachKafkaReader(t, func(t *testing.T, s broker.Subscription) {
				k := startKafkaTrial(t, s)
				k.cluster.Close()
				k.serve(options...)
				_ = awaitText(t, k.failures, "has lost the topic road")
			})
		})
	}
}

func TestKafkaReaderGivesUpWithTheCause(t *testing.T) {
	fault := func(key kmsg.Key, err *kerr.Error) func(*kfake.Cluster) {
		return func(c *kfake.Cluster) { c.Fault(kfake.Fault{Keys: []kmsg.Key{key}, Err: err, Count: -1}) }
	}
	for cause, harm := range map[string]func(*kfake.Cluster){
		"connection refused":         (*kfake.Cluster).Close,
		"TOPIC_AUTHORIZATION_FAILED": fault(kmsg.Metadata, kerr.TopicAuthorizationFailed),
		"LEADER_NOT_AVAILABLE":       fault(kmsg.ListOffsets, kerr.LeaderNotAvailable),
		"UNKNOWN_SERVER_ERROR":       fault(kmsg.Fetch, kerr.UnknownServerError),
		"KAFKA_STORAGE_ERROR":        fault(kmsg.Fetch, kerr.KafkaStorageError),
	} {
		t.Run(cause, func(t *testing.T) {
			k := startKafkaTrial(t, broker.Subscription{Group: "g", MaxOutage: time.Second})
			harm(k.cluster)
			if err := awaitText(t, k.failures, cause); errors.Is(err, context.Canceled) {
				t.Errorf("%v would pass for Ctrl-C", err)
			}
		})
	}
}
