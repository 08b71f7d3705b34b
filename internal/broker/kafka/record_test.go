package kafka_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/broker/kafka"
	"github.com/tracekit/tracekit/schema"
)

var recordedAt = time.Now().Add(-time.Hour).Truncate(time.Second)

// recordTrial is a cluster with the topic a, which has one partition.
type recordTrial struct {
	t       *testing.T
	cluster *kfake.Cluster
	client  *kgo.Client

	mu       sync.Mutex
	values   []string
	warnings []string
	places   map[string]schema.RecordedPartition
}

func startRecordTrial(t *testing.T) *recordTrial {
	t.Parallel()
	r := &recordTrial{t: t, cluster: must(kfake.NewCluster(kfake.SeedTopics(1, "a"))), places: map[string]schema.RecordedPartition{}}
	t.Cleanup(r.cluster.Close)
	r.client = r.newClient()
	return r
}

func (r *recordTrial) newClient(more ...kgo.Opt) *kgo.Client {
	client := must(kgo.NewClient(append(more, kgo.SeedBrokers(r.cluster.ListenAddrs()...), kgo.RecordPartitioner(kgo.ManualPartitioner()))...))
	r.t.Cleanup(client.Close)
	return client
}

// send gives each message its number of seconds as its value.
func (r *recordTrial) send(client *kgo.Client, topic string, seconds ...int) {
	for _, s := range seconds {
		record := &kgo.Record{Topic: topic, Value: fmt.Append(nil, s), Timestamp: recordedAt.Add(time.Duration(s) * time.Second)}
		must(client.ProduceSync(r.t.Context(), record).First())
	}
}

// record carries on from the runs before, and returns the values of this one.
func (r *recordTrial) record(ctx context.Context, recording broker.Recording) (string, error) {
	r.mu.Lock()
	r.values = nil
	r.mu.Unlock()
	for _, p := range r.places {
		recording.Earlier, recording.Resumed = append(recording.Earlier, p), true
	}
	recording.Progress = func(float64) {}
	if recording.Ready == nil {
		recording.Ready = func() error { return nil }
	}
	recording.Take = func(d broker.Delivery) error {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.places[d.Topic] = schema.RecordedPartition{Topic: d.Topic, TopicID: d.TopicID, Next: d.Next}
		for _, m := range d.Messages {
			r.values = append(r.values, string(m.Value))
		}
		return nil
	}
	warn := func(text string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.warnings = append(r.warnings, text)
	}
	err := kafka.Config{Brokers: r.cluster.ListenAddrs()[0], Warn: warn}.Record(ctx, recording)
	return strings.Join(r.values, " "), err
}

func (r *recordTrial) want(recording broker.Recording, want string) {
	r.t.Helper()
	if got, err := r.record(r.t.Context(), recording); got != want || err != nil {
		r.t.Errorf("got %q and %v, want %q", got, err, want)
	}
}

var allOfA = broker.Recording{Topics: []string{"a"}, FromStart: true, UntilNow: true}

func TestARangeOfTimesIsOneStretchOfOffsets(t *testing.T) {
	r := startRecordTrial(t)
	r.send(r.client, "a", 1, 2, 3, 1, 4, 5, 4, 6)
	r.want(broker.Recording{Topics: []string{"a"}, Since: recordedAt.Add(3 * time.Second), Until: recordedAt.Add(5 * time.Second)}, "3 1 4")
	r.want(allOfA, "5 4 6")
	r.want(allOfA, "")
}

func TestAClockThatIsAheadEndsNoRangeInSilence(t *testing.T) {
	r := startRecordTrial(t)
	const future, past = 7200, 1800
	r.send(r.client, "a", 1, future, 2, past, 3)
	r.want(broker.Recording{Topics: []string{"a"}, FromStart: true, Until: recordedAt.Add(time.Minute)}, "1 7200 2")
	if len(r.warnings) != 1 || !strings.Contains(r.warnings[0], "ends at offset 3") {
		t.Errorf("the warnings are %q", r.warnings)
	}
}

func TestAnotherClusterDoesNotCarryARecordingOn(t *testing.T) {
	r := startRecordTrial(t)
	r.send(r.client, "a", 1)
	r.places["b"] = schema.RecordedPartition{Topic: "b", TopicID: "elsewhere", Next: "1"}
	if got, err := r.record(t.Context(), allOfA); got != "" || !strings.Contains(fmt.Sprint(err), "it is another one") {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestARecordingEndsBeforeAnOpenTransaction(t *testing.T) {
	r := startRecordTrial(t)
	aborted, open := r.newClient(kgo.TransactionalID("aborted")), r.newClient(kgo.TransactionalID("open"))
	must(0, aborted.BeginTransaction())
	must(0, open.BeginTransaction())
	r.send(r.client, "a", 1)
	r.send(aborted, "a", 2) // This is the last offset of the range, and no reader ever sees it.
	r.send(open, "a", 3)
	must(0, aborted.EndTransaction(t.Context(), kgo.TryAbort))
	r.send(r.client, "a", 4)
	r.want(allOfA, "1")
	must(0, open.EndTransaction(t.Context(), kgo.TryCommit))
	r.want(allOfA, "3 4")
}

func TestALiveRecordingFollowsLeadersAndNewTopics(t *testing.T) {
	r := startRecordTrial(t)
	r.send(r.client, "a", 1)
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	go func() {
		_ = broker.Poll(ctx, time.Millisecond, func() bool {
			r.mu.Lock()
			defer r.mu.Unlock()
			return slices.Contains(r.values, "2") && slices.Contains(r.values, "3")
		})
		stop()
	}()
	got, err := r.record(ctx, broker.Recording{Topics: []string{"^a"}, Ready: func() error {
		must(0, r.cluster.MoveTopicPartition("a", 0, (r.cluster.LeaderFor("a", 0)+1)%3))
		must(kadm.NewClient(r.client).CreateTopics(ctx, 1, 1, nil, "a2", "b"))
		r.send(r.client, "b", 9)
		r.send(r.client, "a", 2)
		r.send(r.client, "a2", 3)
		return nil
	}})
	if got != "2 3" && got != "3 2" || err != nil {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestAnotherTopicOfTheSameNameIsNotAdded(t *testing.T) {
	r := startRecordTrial(t)
	r.send(r.client, "a", 1)
	r.want(allOfA, "1")
	admin := kadm.NewClient(r.client)
	must(admin.DeleteTopic(t.Context(), "a"))
	must(admin.CreateTopic(t.Context(), 1, 1, nil, "a"))
	r.send(r.newClient(), "a", 2, 3)
	if got, err := r.record(t.Context(), allOfA); got != "" || !strings.Contains(fmt.Sprint(err), "deleted and created again") {
		t.Errorf("got %q and %v", got, err)
	}
}
