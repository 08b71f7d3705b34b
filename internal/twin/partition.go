package twin

import (
	"container/list"
	"maps"
	"math"
	"time"

	"github.com/tracekit/tracekit/internal/geofence"
)

// partition has vehicles and a clock of its own, so that how fast the others are read changes nothing in it.
type partition struct {
	index int32
	clock
	dates    dateCheck
	heard    time.Time
	vehicles map[string]*Vehicle
	// Each vehicle is in one of these lists, in the order of their latest fixes' arrival.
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

// place puts a vehicle at the back of one of the lists.
func (p *partition) place(v *Vehicle, in *list.List) {
	v.steppedThen = p.stepped
	if v.list == in {
		in.MoveToBack(v.turn)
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
	if p.trusted() && p.now-m.millis > timeout {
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
	if p.now == 0 || v == nil && !p.trusted() && m.millis < p.now-clockStep {
		t.setClock(p, m.millis)
	}
	t.advance(p, p.observe(m.id, m.millis, p.inStep.Len(), t.Timeout))

	// A vehicle that leaps past its timeout has either been away or has the wrong time. The clock will tell.
	v = p.vehicles[m.id]
	if v != nil && v.list == &p.inStep && p.trusted() && m.millis-v.Last > timeout && p.isAhead(m.millis) {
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
	v.Last = m.millis
	v.fixes++
	if v.Last > p.now {
		p.place(v, &p.ahead)
	} else {
		p.place(v, &p.inStep)
	}
	t.onFix(p, v, m)
}

// setClock starts a partition's clock, or sets it back. Until it is trusted it keeps to the
// earliest vehicle, since a slow clock only delays timeouts, where a fast one would invent them.
func (t *Twin) setClock(p *partition, millis int64) {
	p.clock = clock{now: millis, claims: map[string]claim{}}
	clear(p.shown)
	clear(p.coming)
	var known []*Vehicle
	for v := range p.eachVehicle {
		known = append(known, v)
	}
	for _, v := range known {
		if v.Last > millis {
			p.place(v, &p.ahead)
		}
		for _, area := range v.inside {
			t.noteChange(p, moment{v.Last, area}, 1)
		}
	}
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
	p.now = millis
	t.expire(p, millis)
}

// catchUp moves the clock of a partition that has nothing more to read to its latest fix, if time has got that far elsewhere.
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
	if latest > p.now {
		clear(p.claims)
		t.advance(p, latest)
	}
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
	for first := p.inStep.Front(); first != nil; first = p.inStep.Front() {
		v := first.Value.(*Vehicle)
		if v.Last+timeout >= before {
			return
		}
		t.forget(p, v)
		t.decideDoubted(p, v, math.MaxInt64) // it has been away indeed
		if back := p.vehicles[v.ID]; back != nil && back.Last <= before {
			p.place(back, &p.inStep)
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
