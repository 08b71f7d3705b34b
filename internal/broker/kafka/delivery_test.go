package kafka_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/tracekit/tracekit/internal/broker/kafka"
	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/replay"
)

func eachPath(t *testing.T, test func(*testing.T, kafka.Config)) {
	for _, path := range []kafka.Path{kafka.Batches, kafka.Records} {
		t.Run(string(path), func(t *testing.T) { t.Parallel(); test(t, kafka.Config{Path: path}) })
	}
}

// stored returns each partition's messages, in order.
func stored(t *testing.T, address string, summary replay.Summary) map[string][]string {
	partitions := map[string][]string{}
	for _, topic := range summary.Topics {
		for _, r := range consume(t, address, topic) {
			name := fmt.Sprint(r.Topic, r.Partition)
			message := fmt.Sprintf("%s %s %d", r.Key, r.Value, r.Timestamp.UnixMilli())
			partitions[name] = append(partitions[name], message)
		}
	}
	return partitions
}

// flaky is a listener whose connections can be made to lose their answers.
type flaky struct {
	net.Listener
	cut func() bool
}

type flakyConn struct {
	net.Conn
	cut func() bool
}

func (l flaky) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return flakyConn{conn, l.cut}, err
}

func (c flakyConn) Write(p []byte) (int, error) {
	if c.cut() {
		return 0, errors.Join(net.ErrClosed, c.Close())
	}
	return c.Conn.Write(p)
}

func TestFailuresLoseRepeatAndReorderNothing(t *testing.T) {
	options := replay.Options{Laps: 4, RecordTime: replay.AtEvent}
	calm := startFake(t)
	want := stored(t, calm, must(send(t, kafka.Config{Brokers: calm, Path: kafka.Records}, options)))

	eachPath(t, func(t *testing.T, config kafka.Config) {
		var mu sync.Mutex
		random, stormy, faults := rand.New(rand.NewPCG(7, 7)), false, 0
		chance := func(share float64) bool {
			mu.Lock()
			defer mu.Unlock()
			hit := stormy && faults < 40 && random.Float64() < share
			if hit {
				faults++
			}
			return hit
		}
		storm := func(on bool) { mu.Lock(); stormy = on; mu.Unlock() }
		cluster := must(kfake.NewCluster(kfake.ListenFn(func(network, address string) (net.Listener, error) {
			listener, err := new(net.ListenConfig).Listen(t.Context(), network, address)
			return flaky{listener, func() bool { return chance(0.03) }}, err
		})))
		defer cluster.Close()
		// The last two are answered after the batch has been stored.
		for _, code := range []*kerr.Error{
			kerr.NotLeaderForPartition, kerr.NotEnoughReplicas, kerr.RequestTimedOut, kerr.NotEnoughReplicasAfterAppend,
		} {
			seldom := func(kmsg.Request) bool { return chance(0.01) }
			cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Produce}, Err: code, Count: -1, When: seldom})
		}
		config.Brokers = cluster.ListenAddrs()[0]
		config.BatchBytes = 2000
		config.Compression = "lz4"
		config.Connections = 2
		sink := must(kafka.Dial(t.Context(), config))
		defer sink.Close()
		o := options
		o.Rate = must(replay.ParseRate("300x"))
		o.Progress = func(p replay.Progress) {
			storm(p.Sent > 0)
			if chance(0.3) {
				cluster.ShufflePartitionLeaders()
			}
		}
		summary := must(replay.Run(t.Context(), fixture.Dataset(t, 60), sink, o))
		storm(false)
		if sink.Path() != config.Path || faults < 10 {
			t.Fatalf("the path was %s, with %d faults", sink.Path(), faults)
		}
		got := stored(t, config.Brokers, summary)
		for name, messages := range want {
			if !slices.Equal(got[name], messages) {
				t.Errorf("%s has %d messages, want %d, or has them in another order",
					name, len(got[name]), len(messages))
			}
		}
	})
}

func TestARefusalEndsTheReplay(t *testing.T) {
	eachPath(t, func(t *testing.T, config kafka.Config) {
		for code, want := range map[*kerr.Error]string{
			kerr.MessageTooLarge:          "too large",
			kerr.TopicAuthorizationFailed: "Write",
			kerr.OutOfOrderSequenceNumber: "has lost",
		} {
			cluster := must(kfake.NewCluster())
			defer cluster.Close()
			cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Produce}, Topic: "motorway_cameras", Err: code, Count: -1})
			config.Brokers = cluster.ListenAddrs()[0]
			summary, err := send(t, config, replay.Options{Timeout: 5 * time.Second})
			others := summary.Sent - summary.Topics[1].Sent
			if err == nil || !strings.Contains(err.Error(), want) || summary.Acknowledged > others {
				t.Errorf("%d of %d acknowledged: %v", summary.Acknowledged, summary.Sent, err)
			}
		}
	})
}

func TestRecordsArriveAsTheyWere(t *testing.T) {
	eachPath(t, func(t *testing.T, config kafka.Config) {
		config.Brokers, config.Linger, config.BatchBytes = startFake(t), 10*time.Second, 3000
		sink := must(kafka.Dial(t.Context(), config))
		defer sink.Close()
		must(sink.Open(t.Context(), replay.Plan{Topics: []replay.Topic{{Name: "odd", Partitions: 1, Largest: 20_000}}}))
		random := rand.New(rand.NewPCG(1, 2))
		field := func() []byte {
			choices := [][]byte{nil, {}, make([]byte, 63), make([]byte, 64), make([]byte, random.IntN(9000))}
			return choices[random.IntN(len(choices))]
		}
		var messages []replay.Message
		for range 300 {
			m := replay.Message{Key: field(), Value: field(), Timestamp: time.UnixMilli(1.7e12 + random.Int64N(1e10))}
			for range random.IntN(3) {
				key := strings.Repeat("k", random.IntN(70))
				m.Headers = append(m.Headers, replay.Header{Key: key, Value: make([]byte, random.IntN(200))})
			}
			messages = append(messages, m)
		}
		sink.Send(messages, func(int, error) {})
		flushing, stop := context.WithCancel(t.Context())
		defer stop()
		go sink.Flush(flushing)
		for i, r := range consume(t, config.Brokers, replay.TopicSummary{Name: "odd", Sent: 300}) {
			m := messages[i]
			if len(r.Key) != len(m.Key) || (r.Key == nil) != (m.Key == nil) ||
				len(r.Value) != len(m.Value) || (r.Value == nil) != (m.Value == nil) ||
				!r.Timestamp.Equal(m.Timestamp) || fmt.Sprint(r.Headers) != fmt.Sprint(m.Headers) {
				t.Fatalf("message %d has changed", i)
			}
		}
	})
}

func TestACommitWaitsForABrokerThatIsAway(t *testing.T) {
	options := []kfake.Opt{kfake.NumBrokers(1), kfake.DataDir(t.TempDir())}
	cluster := must(kfake.NewCluster(options...))
	address := cluster.ListenAddrs()[0]
	sink := must(kafka.Dial(t.Context(), kafka.Config{Brokers: address}))
	defer sink.Close()
	must(sink.Open(t.Context(), replay.Plan{Topics: []replay.Topic{{Name: "counts", Partitions: 1}}, Resume: "name"}))
	settled := make(chan error)
	sink.Send([]replay.Message{{Value: []byte("1")}}, func(_ int, err error) { settled <- err })
	if err := <-settled; err != nil {
		t.Fatal(err)
	}

	cluster.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	committed := make(chan error, 1)
	go func() { committed <- sink.Commit(ctx, []byte("progress")) }()
	select {
	case err := <-committed:
		t.Fatalf("with no broker, the commit ended with %v", err)
	case <-time.After(6 * time.Second): // longer than franz-go tries by itself
	}
	port := int(netip.MustParseAddrPort(address).Port())
	defer must(kfake.NewCluster(append(options, kfake.Ports(port))...)).Close()
	if err := <-committed; err != nil {
		t.Fatal(err)
	}
	if checkpoint := must(sink.Resume(t.Context(), nil)); string(checkpoint) != "progress" {
		t.Errorf("the checkpoint is %q", checkpoint)
	}
}

func TestATransactionThatIsTooOldEndsTheReplay(t *testing.T) {
	t.Parallel()
	cluster := must(kfake.NewCluster(kfake.NumBrokers(1)))
	defer cluster.Close()
	sink := must(kafka.Dial(t.Context(), kafka.Config{Brokers: cluster.ListenAddrs()[0]}))
	defer sink.Close()
	sink.SetTransactionTimeout(time.Second)
	cluster.ControlKey(kmsg.Produce.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		return nil, nil, true
	})
	_, err := replay.Run(t.Context(), fixture.Dataset(t, 5), sink, replay.Options{Resume: "name"})
	if err == nil || !strings.Contains(err.Error(), "a transaction has timed out after 1s") {
		t.Errorf("the replay ended with %v", err)
	}
}
