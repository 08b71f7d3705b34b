package relay

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/broker/brokertest"
	"github.com/tracekit/tracekit/internal/broker/kafka"
	"github.com/tracekit/tracekit/replay"
)

func startKafka(t *testing.T) (*kfake.Cluster, broker.Broker) {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, brokertest.Topic))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	return cluster, kafka.Config{Brokers: cluster.ListenAddrs()[0]}
}

func TestALaterRelayCarriesOnWithWhatWasNotAcknowledged(t *testing.T) {
	_, from := startKafka(t)
	destination, to := startKafka(t)
	sender := brokertest.NewSender(t, from)
	reader := brokertest.NewReader(t, to, broker.Subscription{})
	var failures brokertest.Log
	config := Config{
		From: from, To: to, Group: "relay",
		Routes: []Route{{From: brokertest.Topic, To: replay.Topic{Name: brokertest.Topic, Partitions: 1}}},
		Fail:   func(err error) { failures.Add(err.Error()) },
	}
	start := func() *Relay {
		r, err := Start(t.Context(), config)
		if err != nil {
			t.Fatal(err)
		}
		return r
	}

	sender.Deliver(t, 50) // These are there before the relay is.
	first := start()
	brokertest.Eventually(t, "[50]", func() any { return first.Relayed() })
	refusal := kfake.Fault{Keys: []kmsg.Key{kmsg.Produce}, Err: kerr.TopicAuthorizationFailed, Count: 1}
	destination.Fault(refusal)
	sender.Deliver(t, 1)
	failures.Await(t, "TOPIC_AUTHORIZATION_FAILED")
	first.Stop()

	sender.Deliver(t, 49)
	second := start()
	reader.Expect(t, sender.Sent)
	second.Stop()
	if first.Total() != 50 || second.Total() != 50 {
		t.Errorf("relayed %d and then %d, want 50 and 50", first.Total(), second.Total())
	}
}

func TestARouteIntoItselfIsRefused(t *testing.T) {
	here, there := kafka.Config{Brokers: "here:1"}, kafka.Config{Brokers: "there:1"}
	err := Config{From: here, To: here, Routes: StudyRoutes("a_", "a_", 0)}.Check()
	if !strings.Contains(fmt.Sprint(err), "into itself") {
		t.Errorf("got %v", err)
	}
	for _, sound := range []Config{
		{From: here, To: there, Routes: StudyRoutes("a_", "a_", 0)},
		{From: here, To: here, Routes: StudyRoutes("a_", "b_", 0)},
	} {
		if err := sound.Check(); err != nil {
			t.Error(err)
		}
	}
}
