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
	clock
	dates dateCheck
	// On the wall clock: the latest fix, and the latest that made a quorum, or else the first.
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
		index: index, clock: clock{claims: map[string]claim{}}, vehicles: map[string]*Vehicle{},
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
	v.steppedThen = p.stepped
	if v.list == in {
		return
	}
	if v.list != nil {
		v.list.Remove(v.turn)
	}
	v.list, v.turn = in, in.PushBack(v)
}

func (t *Twin) takeFix(p *partition, m *message) {
	if p.dates.refuses(m.millis, p.trusted()) {
		t.counters.Malformed++
		return
	}
	timeout := t.Timeout.Milliseconds()
	if p.now-m.millis > timeout {
		t.counters.Stale++
		return
	}
	v := p.vehicles[m.id]
	if v != nil && v.fixes < minRun && v.Last-m.millis > timeout { // its first fixes had the wrong time
		t.counters.Misdated++
		t.forget(p, v)
		v = nil
	}
	if v != nil && m.millis <= v.Last {
		t.counters.Stale++
		return
	}
	t.observe(p, m)

	// A vehicle that leaps past its timeout has either been away or has the wrong time. The clock will tell.
	v = p.vehicles[m.id]
	if v != nil && v.Last <= p.now+clockStep && p.trusted() && m.millis-v.Last > timeout && m.millis > p.now {
		v.doubted = append(v.doubted, *m)
		return
	}
	if v != nil {
		t.decideDoubted(p, v, m.millis)
	}
	t.applyFix(p, m)
}

// decideDoubted believes a vehicle's doubted fixes if they come before a time that it has reached, and drops the rest.
func (t *Twin) decideDoubted(p *partition, v *Vehicle, reached int64) {
	doubted := v.doubted
	v.doubted = nil
	for i := range doubted {
		if doubted[i].millis < reached {
			t.applyFix(p, &doubted[i])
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
	if v != nil && m.millis-v.Last > t.Timeout.Milliseconds() { // the clock has not got to it
		t.forget(p, v)
		v = nil
	}
	if v == nil {
		v = &Vehicle{ID: m.id}
		p.vehicles[v.ID] = v
	}
	v.interval = min(m.millis-v.Last, t.Timeout.Milliseconds())
	v.Last = m.millis
	v.fixes++
	if v.Last > p.now {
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
	if millis <= p.now {
		return
	}
	if t.OnSnapshot != nil {
		t.takeSnapshots(p, millis)
	}
	p.stepped += min(millis-p.now, clockStep)
	p.now = millis
	t.expire(p, millis)
}

// catchUp moves a clock that no quorum moves to the latest fix, if time has got that far elsewhere.
func (t *Twin) catchUp(p *partition, elsewhere int64) {
	latest := p.now
	for v := range p.eachVehicle {
		if v.Last <= elsewhere {
			latest = max(latest, v.Last)
		}
		for _, m := range v.doubted {
			if m.millis <= elsewhere {
				latest = max(latest, m.millis)
			}
		}
	}
	// Without sensors, a vehicle that has the road to itself is all that can tell when the others time out.
	if len(t.sensors) < minQuorum {
		latest = max(latest, p.byElapsed())
	}
	maps.DeleteFunc(p.claims, func(_ string, run claim) bool { return run.last <= latest })
	t.advance(p, latest)
}

func (t *Twin) noteChange(p *partition, at moment, change int) {
	if t.OnSnapshot != nil {
		p.coming[at] += change
	}
}

// takeSnapshots takes those from the clock's time until before another.
func (t *Twin) takeSnapshots(p *partition, before int64) {
	every := t.SnapshotEvery.Milliseconds()
	roundUp := func(millis int64) int64 { return (millis + every - 1) / every * every }
	for at := roundUp(p.now); at < before; {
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
		if len(p.shown) == 0 && p.inStep.Len() == 0 { // the road may be empty for years
			at = roundUp(nextChange)
			continue
		}
		t.OnSnapshot(p.index, at, p.shown)
		at += every
	}
}

// expire forgets the vehicles whose time ran out before some moment.
func (t *Twin) expire(p *partition, before int64) {
	timeout := t.Timeout.Milliseconds()
	t.reviewAhead(p, before)
	for e := p.inStep.Front(); e != nil; {
		v := e.Value.(*Vehicle)
		e = e.Next()
		for v != nil && v.Last+timeout < before {
			t.forget(p, v)
			t.decideDoubted(p, v, math.MaxInt64) // it has been away indeed
			v = p.vehicles[v.ID]
		}
	}
}

// reviewAhead takes in the vehicles that some time has caught up with. One that
// stays ahead cannot time out by its date, and does so by the time that has passed.
func (t *Twin) reviewAhead(p *partition, now int64) {
	for e := p.ahead.Front(); e != nil; {
		v := e.Value.(*Vehicle)
		e = e.Next()
		switch {
		case v.Last <= now:
			p.place(v, &p.inStep)
		case p.stepped-v.steppedThen > t.Timeout.Milliseconds()+clockStep:
			t.forget(p, v)
		}
	}
}

func (t *Twin) forget(p *partition, v *Vehicle) {
	for _, area := range v.inside {
		t.cross(p, v, geofence.Crossing{Area: area}, v.Last+t.Timeout.Milliseconds(), "timeout")
	}
	v.list.Remove(v.turn)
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
