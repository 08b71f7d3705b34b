package replay_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/replay"
)

// sharedSink keeps each partition's messages, and takes several calls of Send at once.
type sharedSink struct {
	recorder
	t *testing.T
	// answer, if set, gives the outcome of a call, by how many messages have come.
	answer func(messages int) error

	mu         sync.Mutex
	partitions map[string][]string
	count      int
	busy       map[int32]*replay.Message // the first message of the call that has each partition
	overlaps   int
}

func newSharedSink(t *testing.T) *sharedSink {
	return &sharedSink{t: t, partitions: map[string][]string{}, busy: map[int32]*replay.Message{}}
}

func (s *sharedSink) Send(messages []replay.Message, settle func(int, error)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.busy) > 0 {
		s.overlaps++
	}
	for _, m := range messages {
		if other := s.busy[m.Partition]; other != nil && other != &messages[0] {
			s.t.Errorf("two calls have partition %d", m.Partition)
		}
		s.busy[m.Partition] = &messages[0]
		name := fmt.Sprint(m.Topic, "/", m.Partition)
		s.partitions[name] = append(s.partitions[name], fmt.Sprintf("%d %s %s %s", m.Number, m.Key, m.Value, m.Headers))
	}
	s.mu.Unlock()
	runtime.Gosched()
	s.mu.Lock()
	for _, m := range messages {
		delete(s.busy, m.Partition)
	}
	s.count += len(messages)
	var err error
	if s.answer != nil {
		err = s.answer(s.count)
	}
	settle(len(messages), err)
}

func TestWorkersSendWhatOneWould(t *testing.T) {
	const seconds = 120
	dataset, overlaps := fixture.Dataset(t, seconds), 0
	for seed := range uint64(12) {
		random := newRandom(seed)
		options := randomOptions(random, seconds*time.Second)
		options.Rate, options.Multiply, options.Laps = replay.MaxRate(), 10, 1
		options.Format = pick(random, replay.JSON, replay.Avro)
		options.Headers = pick(random, nil, []replay.Header{{Key: "name", Value: []byte("value")}})
		play := func(workers int) (*sharedSink, replay.Summary) {
			sink := newSharedSink(t)
			options.Workers = workers
			summary, err := run(t.Context(), dataset, sink, options)
			if err != nil {
				t.Fatal(err)
			}
			summary.Elapsed, summary.Waited = 0, 0
			return sink, summary
		}
		one, want := play(1)
		several, got := play(2 + random.IntN(3))
		if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(several.partitions, one.partitions) {
			t.Errorf("seed %d: the messages or the summaries differ:\n%+v, want\n%+v", seed, got, want)
		}
		if one.overlaps > 0 {
			t.Errorf("seed %d: one worker made several calls at once", seed)
		}
		overlaps += several.overlaps
	}
	if overlaps == 0 {
		t.Error("no two workers ever sent at once")
	}
}

func TestWorkersThatAreInterruptedLeaveNoGap(t *testing.T) {
	dataset := fixture.Dataset(t, 120)
	options := replay.Options{Rate: replay.MaxRate(), Multiply: 50, Workers: 3}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	interrupted, whole := newSharedSink(t), newSharedSink(t)
	interrupted.answer = func(messages int) error {
		if messages > 5000 {
			interrupt()
		}
		return nil
	}
	summary, err := run(ctx, dataset, interrupted, options)
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	options.Messages, options.Workers = summary.Sent, 1
	if _, err := run(t.Context(), dataset, whole, options); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(interrupted.partitions, whole.partitions) {
		t.Errorf("the %d messages that were sent are not the first ones", summary.Sent)
	}
}

func TestWorkersStopAtARefusal(t *testing.T) {
	sink, refusal := newSharedSink(t), errors.New("refused")
	sink.answer = func(messages int) error {
		if messages > 5000 {
			return refusal
		}
		return nil
	}
	options := replay.Options{Rate: replay.MaxRate(), Multiply: 50, Workers: 3}
	summary, err := run(t.Context(), fixture.Dataset(t, 120), sink, options)
	if !errors.Is(err, refusal) || summary.Sent != int64(sink.count) || summary.Finished || summary.Acknowledged > 5000 {
		t.Errorf("got %v and %+v, after %d messages", err, summary, sink.count)
	}
}
