package bench

import (
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tracekit/tracekit/internal/bench/stamp"
	"github.com/tracekit/tracekit/replay"
)

// A message is due each millisecond, and the broker takes one in each gap.
func TestTheRateIsWhatTheBrokerDelivers(t *testing.T) {
	const messages = 3000
	for _, c := range []struct {
		name   string
		gap    time.Duration
		warmup int64
		want   float64
	}{
		{"on schedule", time.Millisecond, 2000, 1000},
		{"behind, with no warm-up", 4 * time.Millisecond, 0, 250},
		{"behind, with a short warm-up", 4 * time.Millisecond, 300, 250},
		{"behind, with a long warm-up", 4 * time.Millisecond, 2900, 250},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				a := newArrivals()
				start := time.Now()
				for n := range int64(messages) {
					due := start.Add(time.Duration(n) * time.Millisecond)
					mark := stamp.Stamp{
						Stream: stamp.Stream{Run: 1},
						Number: n,
						Sent:   time.Now().UnixMicro(),
						Late:   time.Since(due).Microseconds(),
						Warmup: n < c.warmup,
					}
					header := replay.Header{Key: stamp.Key, Value: mark.Append(nil)}
					a.tally.count(a.reader, 0, []replay.Message{{Headers: []replay.Header{header}}})
					time.Sleep(c.gap)
				}
				if got := a.finish(messages).MessagesPerSecond; math.Abs(got-c.want) > 0.1 {
					t.Errorf("the rate is %g, want %g", got, c.want)
				}
			})
		})
	}
}
