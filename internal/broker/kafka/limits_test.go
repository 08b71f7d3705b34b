package kafka_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/tracekit/tracekit/internal/broker/kafka"
	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/replay"
)

// storedCalmly returns what a broker with no faults holds after a replay.
func storedCalmly(t *testing.T, options replay.Options) map[string][]string {
	address := startFake(t)
	return stored(t, address, must(send(t, kafka.Config{Brokers: address, Path: kafka.Records}, options)))
}

func eachBatch(request kmsg.Request, visit func(topic string, partition int32, data []byte)) {
	for _, topic := range request.(*kmsg.ProduceRequest).Topics {
		for _, partition := range topic.Partitions {
			visit(topic.Topic, partition.Partition, partition.Records)
		}
	}
}

func TestBatchesThatAreTooLargeAreSplit(t *testing.T) {
	for compression, workers := range map[string]int{"none": 1, "gzip": 1, "snappy": 1, "lz4": 1, "zstd": 1, "lz4:9": 4} {
		options := replay.Options{Laps: 5, RecordTime: replay.AtEvent, Partitions: workers, Multiply: workers}
		want := storedCalmly(t, options)
		options.Workers = workers
		options.MaxSkew = time.Hour // The workers share the messages only when many may go at once.
		t.Run(compression, func(t *testing.T) {
			cluster := must(kfake.NewCluster(kfake.NumBrokers(1)))
			defer cluster.Close()
			var refusals atomic.Int64
			isLarge := func(request kmsg.Request) (large bool) {
				eachBatch(request, func(_ string, _ int32, data []byte) { large = large || len(data) > 3000 })
				if large {
					refusals.Add(1)
				}
				return large
			}
			cluster.Fault(kfake.Fault{
				Keys: []kmsg.Key{kmsg.Produce}, Err: kerr.MessageTooLarge, Count: -1, When: isLarge,
			})
			config := kafka.Config{Brokers: cluster.ListenAddrs()[0], Compression: compression, Linger: time.Second}
			// One topic at a time, since the fault refuses a whole request.
			got := map[string][]string{}
			for _, table := range []string{"loops", "cameras", "tolls", "probes"} {
				one := options
				one.Only = []string{table}
				maps.Copy(got, stored(t, config.Brokers, must(send(t, config, one))))
			}
			if !maps.EqualFunc(got, want, slices.Equal) || refusals.Load() == 0 {
				t.Errorf("after %d refusals, the partitions hold other messages than they should", refusals.Load())
			}
		})
	}
}

func TestRequestsKeepToTheirLimit(t *testing.T) {
	options := replay.Options{Multiply: 8, RecordTime: replay.AtEvent, TopicPrefix: strings.Repeat("p", 220)}
	want := storedCalmly(t, options)
	eachPath(t, func(t *testing.T, config kafka.Config) {
		cluster := must(kfake.NewCluster(kfake.NumBrokers(1)))
		defer cluster.Close()
		var largest atomic.Int64
		config.Brokers, config.RequestBytes, config.ClientID = cluster.ListenAddrs()[0], 5000, strings.Repeat("c", 200)
		formatter := kmsg.NewRequestFormatter(kmsg.FormatterClientID(config.ClientID))
		cluster.ControlKey(int16(kmsg.Produce), func(request kmsg.Request) (kmsg.Response, error, bool) {
			largest.Store(max(largest.Load(), int64(len(formatter.AppendRequest(nil, request, 0)))))
			return nil, nil, false
		})
		got := stored(t, config.Brokers, must(send(t, config, options)))
		if size := largest.Load(); size < 4000 || size > 5000 || !maps.EqualFunc(got, want, slices.Equal) {
			t.Errorf("the largest request has %d bytes, or the partitions hold other messages than they should", size)
		}
	})
}

func TestATimeoutNamesTheBrokersAnswer(t *testing.T) {
	cluster := must(kfake.NewCluster())
	defer cluster.Close()
	cluster.Fault(kfake.Fault{
		Keys: []kmsg.Key{kmsg.Produce}, Topic: "motorway_cameras", Err: kerr.KafkaStorageError, Count: -1,
	})
	_, err := send(t, kafka.Config{Brokers: cluster.ListenAddrs()[0]}, replay.Options{Timeout: 2 * time.Second})
	text := fmt.Sprint(err)
	if !strings.Contains(text, "motorway_cameras") || !strings.Contains(text, "KAFKA_STORAGE_ERROR") {
		t.Errorf("got %v", err)
	}
}

// sendOne returns the outcome of one message, of a size that the plan does not tell of.
func sendOne(t *testing.T, config kafka.Config, size int) error {
	sink := must(kafka.Dial(t.Context(), config))
	defer sink.Close()
	must(sink.Open(t.Context(), replay.Plan{Topics: []replay.Topic{{Name: "relayed", Partitions: 1}}}))
	settled := make(chan error, 1)
	sink.Send([]replay.Message{{Value: make([]byte, size)}}, func(_ int, err error) { settled <- err })
	return <-settled
}

func TestAMessageOfUnknownSize(t *testing.T) {
	eachPath(t, func(t *testing.T, config kafka.Config) {
		cluster := must(kfake.NewCluster(kfake.SeedTopics(1, "relayed")))
		defer cluster.Close()
		cluster.Fault(kfake.Fault{
			Keys: []kmsg.Key{kmsg.DescribeConfigs}, Err: kerr.TopicAuthorizationFailed, Count: -1,
		})
		config.Brokers = cluster.ListenAddrs()[0]
		if err := sendOne(t, config, 20_000); err != nil {
			t.Errorf("with the topic's limit unknown: %v", err)
		}
		config.RequestBytes = 8000
		if err := sendOne(t, config, 20_000); !strings.Contains(fmt.Sprint(err), "--request-bytes") {
			t.Errorf("past the request's limit: %v", err)
		}
	})
}

// deleting is a sink whose probes' topic is deleted just before the replay ends.
type deleting struct {
	*kafka.Sink
	deleteTopic func()
}

func (d deleting) Confirm(ctx context.Context) error {
	d.deleteTopic()
	return d.Sink.Confirm(ctx)
}

func TestATopicDeletedAfterItsLastMessageFailsTheReplay(t *testing.T) {
	eachPath(t, func(t *testing.T, config kafka.Config) {
		for createdAgain, want := range map[bool]string{false: "has been deleted", true: "deleted and created again"} {
			config.Brokers = startFake(t)
			admin := kadm.NewClient(must(kgo.NewClient(kgo.SeedBrokers(config.Brokers))))
			defer admin.Close()
			sink := deleting{must(kafka.Dial(t.Context(), config)), func() {
				must(admin.DeleteTopic(t.Context(), "probe_vehicles"))
				if createdAgain {
					must(admin.CreateTopic(t.Context(), 4, 1, nil, "probe_vehicles"))
				}
			}}
			defer sink.Close()
			options := replay.Options{Rate: must(replay.ParseRate("max"))}
			_, err := replay.Run(t.Context(), fixture.Dataset(t, 10), sink, options)
			if !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	})
}

// A new topic knows nothing of the producer, and may refuse its next batch before the sink has seen the change.
func TestASequenceErrorFromAReplacedTopicNamesThatCause(t *testing.T) {
	eachPath(t, func(t *testing.T, config kafka.Config) {
		cluster := must(kfake.NewCluster(kfake.NumBrokers(1)))
		defer cluster.Close()
		config.Brokers = cluster.ListenAddrs()[0]
		admin := kadm.NewClient(must(kgo.NewClient(kgo.SeedBrokers(config.Brokers))))
		defer admin.Close()
		var replace sync.Once
		cluster.ControlKey(int16(kmsg.Produce), func(request kmsg.Request) (kmsg.Response, error, bool) {
			cluster.KeepControl()
			replace.Do(func() {
				cluster.SleepControl(func() {
					must(admin.DeleteTopic(t.Context(), "probe_vehicles"))
					must(admin.CreateTopic(t.Context(), 1, 1, nil, "probe_vehicles"))
				})
			})
			response := request.ResponseKind().(*kmsg.ProduceResponse)
			for _, topic := range request.(*kmsg.ProduceRequest).Topics {
				refused := kmsg.ProduceResponseTopicPartition{ErrorCode: kerr.OutOfOrderSequenceNumber.Code}
				response.Topics = append(response.Topics, kmsg.ProduceResponseTopic{
					Topic: topic.Topic, TopicID: topic.TopicID, Partitions: []kmsg.ProduceResponseTopicPartition{refused},
				})
			}
			return response, nil, true
		})
		_, err := send(t, config, replay.Options{Only: []string{"probes"}, Partitions: 1, Messages: 1, Timeout: 10 * time.Second})
		if !strings.Contains(fmt.Sprint(err), "deleted and created again") {
			t.Errorf("got %v", err)
		}
	})
}
