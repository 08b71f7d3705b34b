package bench

import (
	"math/rand/v2"
	"runtime"
	"testing"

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
	return arrivals{t, t.addReader(Reader{Name: "group", Whole: []int32{0}})}
}

// take has every step-th number arrive, from first to just before end.
func (a arrivals) take(first, end, step int64) arrivals {
	messages := []replay.Message{{Headers: []replay.Header{{Key: stamp.Key}}}}
	header := &messages[0].Headers[0]
	for n := first; n < end; n += step {
		mark := stamp.Stamp{Stream: stamp.Stream{Run: 1}, Number: n, Warmup: true}
		header.Value = mark.Append(header.Value[:0])
		a.tally.take(a.reader, 0, messages)
	}
	return a
}

func (a arrivals) result(sent int64) *Result {
	r := &Result{Evidence: a.tally.evidence([]*Sender{{Run: 1, Topics: []Sent{{Topic: "topic", Messages: sent}}}})}
	r.conclude()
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
	r := saved(a.result(600_000))
	wantCounts(t, r.Figures, counts{600_000, 300_500, 299_500, 500, 499})
	if r.Approximate {
		t.Error("exact counts are called approximate")
	}
	r = a.take(1, 2, 1).result(600_000)
	if r.Lost != 299_499 || len(r.Caveats()) != 1 {
		t.Errorf("after a very late message, %d are lost, with the caveats %q", r.Lost, r.Caveats())
	}
}

// Whenever two members forget, their merged count is a plain set's unless it says that it is approximate.
func TestStreamsThatForgetAgreeWithASet(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	exact := 0
	for round := range 5000 {
		var members [2]Stream
		var deliveries, repeats int64
		seen, disorder := map[int64]bool{}, 1+random.Int64N(8)
		for step := range random.Int64N(30) {
			s, n := &members[random.IntN(2)], step+random.Int64N(disorder)
			deliveries, seen[n] = deliveries+1, true
			if !s.add(n) {
				repeats++
			}
			if random.IntN(10) == 0 {
				s.forgetBefore(random.Int64N(step + 1))
			}
		}
		s := &members[0]
		repeats += s.merge(&members[1])
		distinct := int64(len(seen))
		if !s.sound() || s.count()+repeats != deliveries || s.count() < distinct || s.count() > distinct && !s.Earlier.Approximate {
			t.Fatalf("round %d: %+v and %d repeats, for %d numbers in %d deliveries", round, s, repeats, distinct, deliveries)
		}
		if s.Earlier.Count > 0 && !s.Earlier.Approximate {
			exact++
		}
	}
	if exact < 100 {
		t.Errorf("only %d rounds forgot and stayed exact", exact)
	}
}
