package replay_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

// sent is a message as a sink got it.
type sent struct {
	table      schema.Table
	partition  int32
	key, value string
}

// eventTime reads the time out of a JSON value.
func (m sent) eventTime() time.Time {
	var value struct{ Time time.Time }
	if err := json.Unmarshal([]byte(m.value), &value); err != nil {
		panic(err)
	}
	return value.Time
}

// heartbeatText stands in a recorder for a heartbeat's value.
func heartbeatText(kind string, at time.Time) string { return kind + " " + at.UTC().String() }

// recorder is a sink that keeps all that it gets.
type recorder struct {
	partitions int // of every topic; 0 for those wanted
	// deliver, if set, takes the place of acknowledging at once.
	deliver func(count int, settle func(int, error))

	plan       replay.Plan
	messages   []sent
	times      []time.Time // when each came
	dues       []time.Time
	timestamps []time.Time
}

func (r *recorder) Open(_ context.Context, plan replay.Plan) (partitions []int, _ error) {
	r.plan = plan
	for _, topic := range plan.Topics {
		partitions = append(partitions, topic.Partitions)
		if r.partitions > 0 {
			partitions[len(partitions)-1] = r.partitions
		}
	}
	return partitions, nil
}

func (r *recorder) Send(messages []replay.Message, settle func(int, error)) {
	now := time.Now()
	for _, m := range messages {
		got := sent{r.plan.Topics[m.Topic].Table, m.Partition, string(m.Key), string(m.Value)}
		if m.IsHeartbeat() {
			got.value = heartbeatText(string(m.Headers[0].Value), got.eventTime())
		}
		r.messages = append(r.messages, got)
		r.times, r.timestamps = append(r.times, now), append(r.timestamps, m.Timestamp)
		r.dues = append(r.dues, m.Due)
	}
	if r.deliver == nil {
		settle(len(messages), nil)
	} else {
		r.deliver(len(messages), settle)
	}
}

func rate(text string) replay.Rate {
	r, err := replay.ParseRate(text)
	if err != nil {
		panic(err)
	}
	return r
}

func (r *recorder) play(t *testing.T, source replay.Source, options replay.Options) replay.Summary {
	t.Helper()
	summary, err := run(t.Context(), source, r, options)
	if err != nil {
		t.Fatal(err)
	}
	return summary
}

// messagesOf replays at the maximum rate.
func messagesOf(t *testing.T, source replay.Source, options replay.Options) []sent {
	t.Helper()
	var r recorder
	options.Rate = rate("max")
	r.play(t, source, options)
	return r.messages
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}

// run is replay.Run for tests that may be under synctest.
func run(ctx context.Context, source replay.Source, sink replay.Sink, options replay.Options) (replay.Summary, error) {
	return replay.Run(ctx, source, sink, replay.WithExactSleep(options))
}
