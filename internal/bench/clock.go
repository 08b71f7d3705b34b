package bench

import (
	"maps"
	"slices"
	"time"
)

// wallClock reads the wall clock once and the monotonic one from then on, so that a step in the first harms no figure.
type wallClock struct {
	origin       time.Time
	originMicros int64
}

// newWallClock runs ahead of the system's by some time.
func newWallClock(ahead time.Duration) wallClock {
	now := time.Now()
	return wallClock{now, now.Add(ahead).UnixMicro()}
}

func (c wallClock) micros(t time.Time) int64 { return c.originMicros + t.Sub(c.origin).Microseconds() }

// Clock says how far a sender's clock was ahead of a reader's. The true offset is within the uncertainty of it.
type Clock struct {
	Shard int32 `json:"shard"`
	// With no round trip the offset is unknown, and was taken as zero.
	RoundTrips  int   `json:"round_trips"`
	Offset      int64 `json:"offset_us"`
	Uncertainty int64 `json:"uncertainty_us"`
}

const (
	// firstRoundTrips are made back to back.
	firstRoundTrips = 24
	// driftDivisor allows for clocks that part by 50 parts in a million.
	driftDivisor = 20_000
	// Samples wait for a first estimate up to these bounds.
	maxHeldMicros  = 3_000_000
	maxHeldSamples = 1 << 20
)

// offsets moves samples onto their senders' clocks.
type offsets struct {
	record func(sample)
	shards map[int32]*estimate
}

// estimate rests on the shortest round trip, since the answer was written at
// some time within it. As that one ages, a longer one may take its place.
type estimate struct {
	Clock
	halfTrip, taken int64
	inUse           bool
	held            []sample
}

func (e *estimate) uncertainty(now int64) int64 { return e.halfTrip + max(0, now-e.taken)/driftDivisor }

func (o *offsets) of(shard int32) *estimate {
	if o.shards[shard] == nil {
		o.shards[shard] = &estimate{Clock: Clock{Shard: shard}}
	}
	return o.shards[shard]
}

// note takes a round trip, and reports whether another should follow at once.
func (o *offsets) note(shard int32, asked, answered, heard int64) (more bool) {
	e := o.of(shard)
	if half := (heard - asked + 1) / 2; e.RoundTrips == 0 || half < e.uncertainty(heard) {
		e.Offset, e.halfTrip, e.taken = answered-(asked+half), half, heard
	}
	if e.RoundTrips++; e.RoundTrips == firstRoundTrips {
		o.release(e)
	}
	return e.RoundTrips < firstRoundTrips
}

func (o *offsets) correct(s sample) {
	e := o.of(s.shard)
	if !e.inUse {
		if e.held = append(e.held, s); s.came-e.held[0].came > maxHeldMicros || len(e.held) == maxHeldSamples {
			o.release(e)
		}
		return
	}
	if e.RoundTrips > 0 {
		e.Uncertainty = max(e.Uncertainty, e.uncertainty(s.came))
	}
	s.came += e.Offset
	o.record(s)
}

func (o *offsets) release(e *estimate) {
	e.inUse = true
	for _, s := range e.held {
		o.correct(s)
	}
	e.held = nil
}

// finish records what is still held. A clock's uncertainty is the widest that any sample had.
func (o *offsets) finish() (clocks []Clock) {
	for _, shard := range slices.Sorted(maps.Keys(o.shards)) {
		e := o.shards[shard]
		o.release(e)
		e.Uncertainty = max(e.Uncertainty, e.halfTrip)
		clocks = append(clocks, e.Clock)
	}
	return clocks
}
