package bench

import (
	"testing"
	"time"

	"github.com/tracekit/tracekit/replay"
)

func TestAReaderThatAsksLateLearnsWhenEachTimeWasReached(t *testing.T) {
	const noon = 1577880000_000
	clock := newWallClock(0)
	var log clockLog
	for second, event := range []int64{noon, noon + 10_000, noon + 5000, noon + 30_000} {
		log.note([]replay.Message{{EventMillis: event, Due: clock.origin.Add(time.Duration(second) * time.Second)}}, clock)
	}
	if early := log.take(); early != nil {
		t.Errorf("it tells %v unasked", early)
	}
	log.start()
	milestones := log.take()
	const never = -1
	for event, want := range map[int64]int64{
		noon: 0, noon + 1: 1, noon + 5000: 1, noon + 10_001: 3, noon + 30_001: never, noon / 1000: never,
	} {
		micros, reached := reachedAt(milestones, event)
		if reached != (want != never) || reached && micros != clock.originMicros+want*1e6 {
			t.Errorf("%d is reached (%v) after %d µs, want %d s", event-noon, reached, micros-clock.originMicros, want)
		}
	}
}
