package bench

import (
	"maps"
	"slices"
	"time"

	"github.com/tracekit/tracekit/internal/bench/result"
)

// wallClock reads the wall clock once and the monotonic clock from then on.
// If the system's time is set during a run, no figure suffers.
type wallClock struct {
	origin       time.Time
	originMicros int64
}

// newWallClock returns a clock that is ahead of the system's by some time.
func newWallClock(ahead time.Duration) wallClock {
	now := time.Now()
	return wallClock{now, now.Add(ahead).UnixMicro()}
}

func (c wallClock) micros(t time.Time) int64 { return c.originMicros + t.Sub(c.origin).Microseconds() }

const (
	// firstRoundTrips is how many round trips are made back to back, before the sender starts.
	firstRoundTrips = 24
	// driftDivisor allows for clocks that drift apart by 50 parts in a million.
	driftDivisor = 20_000
	// Samples wait for a first estimate up to these bounds.
	maxHeldMicros  = 3_000_000
	maxHeldSamples = 1 << 20
)

// offsets moves the arrival times of samples onto their senders' clocks, and then has them recorded.
type offsets struct {
	record func(sample)
	shards map[int32]*estimate
}

func newOffsets(record func(sample)) *offsets {
	return &offsets{record: record, shards: map[int32]*estimate{}}
}

// estimate is the offset of one sender's clock. The sender read its clock at some time within a round trip, so the
// shortest trip gives the best estimate. Clocks drift, so as that trip ages a longer one may take its place.
type estimate struct {
	clock    result.Clock
	halfTrip int64
	taken    int64 // when the trip ended
	inUse    bool
	held     []sample // until the estimate is in use
}

func (e *estimate) uncertainty(now int64) int64 { return e.halfTrip + max(0, now-e.taken)/driftDivisor }

func (o *offsets) of(shard int32) *estimate {
	if o.shards[shard] == nil {
		o.shards[shard] = &estimate{clock: result.Clock{Shard: shard}}
	}
	return o.shards[shard]
}

// addRoundTrip reports whether another round trip should follow at once.
func (o *offsets) addRoundTrip(shard int32, asked, answered, received int64) (more bool) {
	e := o.of(shard)
	half := (received - asked + 1) / 2
	if e.clock.RoundTrips == 0 || half < e.uncertainty(received) {
		e.clock.Offset = answered - (asked + half)
		e.halfTrip = half
		e.taken = received
	}
	e.clock.RoundTrips++
	if e.clock.RoundTrips == firstRoundTrips {
		o.release(e)
	}
	return e.clock.RoundTrips < firstRoundTrips
}

func (o *offsets) correct(s sample) {
	e := o.of(s.shard)
	if !e.inUse {
		e.held = append(e.held, s)
		if s.arrived-e.held[0].arrived > maxHeldMicros || len(e.held) == maxHeldSamples {
			o.release(e)
		}
		return
	}
	if e.clock.RoundTrips > 0 {
		e.clock.Uncertainty = max(e.clock.Uncertainty, e.uncertainty(s.arrived))
	}
	s.arrived += e.clock.Offset
	o.record(s)
}

// release puts an estimate into use, and records the samples that have waited for it.
func (o *offsets) release(e *estimate) {
	e.inUse = true
	for _, s := range e.held {
		o.correct(s)
	}
	e.held = nil
}

// finish records what is still held. A clock's uncertainty is the widest that any sample had.
func (o *offsets) finish() []result.Clock {
	var clocks []result.Clock
	for _, shard := range slices.Sorted(maps.Keys(o.shards)) {
		e := o.shards[shard]
		o.release(e)
		e.clock.Uncertainty = max(e.clock.Uncertainty, e.halfTrip)
		clocks = append(clocks, e.clock)
	}
	return clocks
}
