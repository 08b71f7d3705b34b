package twin

import (
	"container/list"
	"maps"
	"math"
	"time"

	"github.com/tracekit/tracekit/internal/twin/geofence"
)

// partition has vehicles and a clock of its own, so that how fast the others are read changes nothing in it.
type partition struct {
	index int32
	clock clock
	dates dateCheck
	// heard is when the latest fix came, on the wall clock. agreed is when a quorum
	// last moved the clock or, before any did, when the first fix came.
	heard, agreed time.Time
	vehicles      map[string]*Vehicle
	// Each vehicle is in one of these lists, by whether the clock has reached its latest fix.
	inStep, ahead list.List
	counts        map[int32]int // by area

	// Fixes may be ahead of the clock, so a change waits for its time before it shows in snapshots.
	coming map[moment]int
	shown  map[int32]int
}

func newPartition(index int32) *partition {
	return &partition{
		index: index, clock: clock{runs: map[string]aheadRun{}}, vehicles: map[string]*Vehicle{},
		counts: map[int32]int{}, coming: map[moment]int{}, shown: map[int32]int{},
	}
}

// addCount keeps empty areas out of the map.
func addCount(counts map[int32]int, area int32, change int) {
	counts[area] += change
	if counts[area] == 0 {
		delete(counts, area)
	}
}

// place puts a vehicle in one of the lists.
func (p *partition) place(v *Vehicle, in *list.List) {
	v.elapsedAtFix = p.clock.elapsed
	if v.list == in {
		return
	}
	if v.list != nil {
		v.list.Remove(v.element)
	}
	v.list = in
	v.element = in.PushBack(v)
}

// takeFix checks a fix's time, and then applies the fix, holds it back or drops it.
func (t *Twin) takeFix(p *partition, m *message) {
	plausible := p.dates.check(m.millis, p.clock.trusted())
	if !plausible {
		t.counters.Malformed++
		return
	}
	if p.clock.now-m.millis > t.timeout {
		t.counters.Stale++
		return
	}
	v := p.vehicles[m.id]
	if v != nil && v.fixes < minRun && v.Last-m.millis > t.timeout { // Its first fixes had the wrong time.
		t.counters.Misdated++
		t.forget(p, v)
		v = nil
	}
	if v != nil && m.millis <= v.Last {
		t.counters.Stale++
		return
	}
	before := p.clock.now
	t.observe(p, m)
	if p.clock.now != before { // It may have timed out.
		v = p.vehicles[m.id]
	}

	// A vehicle that leaps past its timeout has either been away or has the wrong time. The clock will tell.
	wasInStep := v != nil && v.Last <= p.clock.now+clockStep
	if wasInStep && p.clock.trusted() && m.millis-v.Last > t.timeout && m.millis > p.clock.now {
		v.pending = append(v.pending, *m)
		return
	}
	if v != nil {
		t.resolvePending(p, v, m.millis)
	}
	t.applyFix(p, m)
}

// resolvePending applies those of a vehicle's pending fixes that come before a time that it has reached.
// It drops the rest as misdated.
func (t *Twin) resolvePending(p *partition, v *Vehicle, reached int64) {
	pending := v.pending
	v.pending = nil
	for i := range pending {
		if pending[i].millis < reached {
			t.applyFix(p, &pending[i])
		} else {
			t.counters.Misdated++
		}
	}
}

func (t *Twin) applyFix(p *partition, m *message) {
	v := p.vehicles[m.id]
	if v != nil && m.millis <= v.Last {
		t.counters.Stale++
		return
	}
	if v != nil && m.millis-v.Last > t.timeout { // It timed out, though the clock has not got that far.
		t.forget(p, v)
		v = nil
	}
	if v == nil {
		v = &Vehicle{ID: m.id}
		p.vehicles[v.ID] = v
	}
	v.interval = min(m.millis-v.Last, t.timeout)
	v.Last = m.millis
	v.fixes++
	if v.Last > p.clock.now {
		p.place(v, &p.ahead)
	} else {
		p.place(v, &p.inStep)
	}
	t.onFix(p, v, m)
}

func (p *partition) eachVehicle(yield func(*Vehicle) bool) {
	for _, vehicles := range []*list.List{&p.inStep, &p.ahead} {
		for e := vehicles.Front(); e != nil; e = e.Next() {
			if !yield(e.Value.(*Vehicle)) {
				return
			}
		}
	}
}

// advance moves a partition's clock to a time. All before that is then known.
func (t *Twin) advance(p *partition, millis int64) {
	if millis <= p.clock.now {
		return
	}
	if t.settings.OnSnapshot != nil {
		t.takeSnapshots(p, millis)
	}
	p.clock.elapsed += min(millis-p.clock.now, clockStep)
	p.clock.now = millis
	t.expire(p, millis)
}

// catchUp is for a clock that no quorum moves. It moves it to the partition's latest
// fix that is not beyond the time reached elsewhere.
func (t *Twin) catchUp(p *partition, elsewhere int64) {
	latest := p.clock.now
	for v := range p.eachVehicle {
		if v.Last <= elsewhere {
			latest = max(latest, v.Last)
		}
		for _, m := range v.pending {
			if m.millis <= elsewhere {
				latest = max(latest, m.millis)
			}
		}
	}
	// Without sensors, a vehicle that has the road to itself is all that can tell when the others time out.
	if len(t.sensors) < minQuorum {
		latest = max(latest, p.clock.byRunLength())
	}
	maps.DeleteFunc(p.clock.runs, func(_ string, run aheadRun) bool { return run.last <= latest })
	t.advance(p, latest)
}

func (t *Twin) noteChange(p *partition, at moment, change int) {
	if t.settings.OnSnapshot != nil {
		p.coming[at] += change
	}
}

// takeSnapshots takes the snapshots that are due from the clock's time up to, but not at, a later one.
func (t *Twin) takeSnapshots(p *partition, before int64) {
	every := t.settings.SnapshotEvery.Milliseconds()
	roundUp := func(millis int64) int64 { return (millis + every - 1) / every * every }
	for at := roundUp(p.clock.now); at < before; {
		t.expire(p, at+1)
		nextChange := before
		maps.DeleteFunc(p.coming, func(m moment, change int) bool {
			if m.millis > at {
				nextChange = min(nextChange, m.millis)
				return false
			}
			addCount(p.shown, m.area, change)
			return true
		})
		if len(p.shown) == 0 && p.inStep.Len() == 0 { // The road may be empty for years.
			at = roundUp(nextChange)
			continue
		}
		t.settings.OnSnapshot(p.index, at, p.shown)
		at += every
	}
}

// expire forgets the vehicles whose time ran out before some moment.
func (t *Twin) expire(p *partition, before int64) {
	t.reviewAhead(p, before)
	for e := p.inStep.Front(); e != nil; {
		v := e.Value.(*Vehicle)
		e = e.Next()
		for v != nil && v.Last+t.timeout < before {
			t.forget(p, v)
			t.resolvePending(p, v, math.MaxInt64) // It has indeed been away.
			v = p.vehicles[v.ID]
		}
	}
}

// reviewAhead moves the vehicles that a time has reached into inStep. A vehicle that stays
// ahead can never time out by its date, so it times out by the clock's elapsed time.
func (t *Twin) reviewAhead(p *partition, now int64) {
	for e := p.ahead.Front(); e != nil; {
		v := e.Value.(*Vehicle)
		e = e.Next()
		switch {
		case v.Last <= now:
			p.place(v, &p.inStep)
		case p.clock.elapsed-v.elapsedAtFix > t.timeout+clockStep:
			t.forget(p, v)
		}
	}
}

func (t *Twin) forget(p *partition, v *Vehicle) {
	for _, area := range v.inside {
		t.cross(p, v, geofence.Crossing{Area: area}, v.Last+t.timeout, "timeout")
	}
	v.list.Remove(v.element)
	delete(p.vehicles, v.ID)
}

// ForgetAll has every vehicle time out.
func (t *Twin) ForgetAll() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, p := range t.partitions {
		t.expire(p, math.MaxInt64)
	}
}
