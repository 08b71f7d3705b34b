package bench

import (
	"runtime"
	"testing"

	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/bench/stamp"
	"github.com/tracekit/tracekit/replay"
)

// arrivals is a reader of one stream, whose sender has sent some number of messages.
type arrivals struct {
	tally  *tally
	reader *readerTally
}

func newArrivals() arrivals {
	t := newTally(1, []string{"topic"}, newWallClock(0))
	return arrivals{t, t.addReader(result.Reader{Name: "group", Whole: []int32{0}})}
}

// take has every step-th number arrive, from first to just before end.
func (a arrivals) take(first, end, step int64) arrivals {
	messages := []replay.Message{{Headers: []replay.Header{{Key: stamp.Key}}}}
	header := &messages[0].Headers[0]
	for n := first; n < end; n += step {
		mark := stamp.Stamp{Stream: stamp.Stream{Run: 1}, Number: n, Warmup: true}
		header.Value = mark.Append(header.Value[:0])
		a.tally.count(a.reader, 0, messages)
	}
	return a
}

func (a arrivals) finish(sent int64) *result.Result {
	sender := &result.Sender{Run: 1, Topics: []result.Sent{{Topic: "topic", Messages: sent}}}
	r := &result.Result{Raw: a.tally.raw([]*result.Sender{sender})}
	r.Compute()
	return r
}

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestGapsTakeBoundedMemory(t *testing.T) {
	before := liveBytes()
	a := newArrivals().take(0, 600_000, 2)
	if grown := liveBytes() - before; grown > 3<<20 {
		t.Errorf("the heap has grown by %d bytes", grown)
	}
	a.take(599_000, 600_000, 1) // Recent numbers are still known one by one.
	r := saved(t, a.finish(600_000))
	wantCounts(t, r.Figures, counts{600_000, 300_500, 299_500, 500, 499})
	if r.Approximate {
		t.Error("exact counts are called approximate")
	}
	r = a.take(1, 2, 1).finish(600_000)
	if r.Lost != 299_499 || len(r.Caveats()) != 1 {
		t.Errorf("after a very late message, %d are lost, with the caveats %q", r.Lost, r.Caveats())
	}
}
