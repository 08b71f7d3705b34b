package report

import (
	"testing"

	"github.com/tracekit/tracekit/internal/bench/result"
)

func TestThroughputIsDrawnFromTheEndOfALateWarmup(t *testing.T) {
	// The first measured message is due at 2 s, but the warm-up is sent until 8 s. Then 1,000 arrive each second.
	const firstDue, from, to = 2_000_000, 8_000_000, 12_000_000
	timeline := result.NewTimelineBuilder()
	for sent := int64(from); sent < to; sent += 1000 {
		timeline.Add(firstDue+(sent-from)/4, sent, 1)
	}
	run := &result.Result{Raw: &result.Raw{Timeline: timeline.Timeline(), From: from, To: to}}
	points := throughputPoints(&result.Case{Runs: []*result.Result{run}})
	if len(points) == 0 {
		t.Fatal("nothing is drawn")
	}
	for _, p := range points {
		if p.y != 1000 {
			t.Errorf("at %g s the throughput is %g, want 1000", p.x, p.y)
		}
	}
}
