package bench

import (
	"cmp"
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tracekit/tracekit/internal/bench/stamp"
	"github.com/tracekit/tracekit/replay"
)

// timing says when a message is due, leaves or arrives, in milliseconds from the start.
type timing func(number int64) int64

// rateOf returns the rate of a run of 3,000 messages, of which the first ones are the warm-up.
func rateOf(warmup int64, due, sent, arrived timing) float64 {
	const messages = 3000
	var numbers []int64
	for n := range int64(messages) {
		numbers = append(numbers, n)
	}
	slices.SortStableFunc(numbers, func(a, b int64) int { return cmp.Compare(arrived(a), arrived(b)) })
	a := newArrivals()
	start := time.Now()
	for _, n := range numbers {
		time.Sleep(time.Duration(arrived(n))*time.Millisecond - time.Since(start))
		mark := stamp.Stamp{
			Stream: stamp.Stream{Run: 1},
			Number: n,
			Sent:   start.UnixMicro() + 1000*sent(n),
			Late:   1000 * (sent(n) - due(n)),
			Warmup: n < warmup,
		}
		header := replay.Header{Key: stamp.Key, Value: mark.Append(nil)}
		a.tally.count(a.reader, 0, []replay.Message{{Headers: []replay.Header{header}}})
	}
	return a.finish(messages).MessagesPerSecond
}

func TestTheRateIsWhatTheBrokerDelivers(t *testing.T) {
	steady := func(n int64) int64 { return n }
	slow := func(n int64) int64 { return 4 * n }
	delayed := func(n int64) int64 { return n + 800 }
	bursts := func(n int64) int64 { return n - n%500 }
	spreadBursts := func(n int64) int64 { return bursts(n) + n%500/10 }
	slowStart := func(n int64) int64 { return max(bursts(n), 400) }
	oddOnesLast := func(n int64) int64 { return 4 * (n/2 + n%2*1500) }
	stalled := func(n int64) int64 { return max(n, 2000) }
	catchingUp := func(n int64) int64 { return 9000 + n }
	oneHeld := func(n int64) int64 {
		if n == 0 {
			return 2990
		}
		return n
	}
	for _, c := range []struct {
		name               string
		warmup             int64
		due, sent, arrived timing
		want               float64
	}{
		{"on schedule", 2000, steady, steady, steady, 1000},
		{"with a long latency", 2000, steady, steady, delayed, 1000},
		{"in bursts", 1000, bursts, bursts, spreadBursts, 1000},
		{"in bursts, of which the first is slow", 500, bursts, bursts, slowStart, 1000},
		{"a held sender, with no warm-up", 0, steady, slow, slow, 250},
		{"a held sender, with a short warm-up", 300, steady, slow, slow, 250},
		{"a held sender, with a long warm-up", 2900, steady, slow, slow, 250},
		{"a held sender, and a reader that catches up", 300, steady, slow, catchingUp, 250},
		{"a backlog in the broker", 2000, steady, steady, slow, 250},
		{"a backlog, with one partition served last", 1000, steady, steady, oddOnesLast, 250},
		{"one late message of the warm-up", 300, steady, steady, oneHeld, 1000},
		{"a stall that begins in the warm-up", 300, steady, steady, stalled, 1000},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				if got := rateOf(c.warmup, c.due, c.sent, c.arrived); math.Abs(got-c.want) > 0.001*c.want {
					t.Errorf("the rate is %g, want %g", got, c.want)
				}
			})
		})
	}
}
