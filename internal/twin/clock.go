package twin

import (
	"slices"
	"time"
)

const (
	// minQuorum is the fewest senders whose word is taken for the time.
	minQuorum = 3
	// minRun is the fewest messages in a row that show a sender's clock to be running.
	minRun = 4
	// clockStep is the most that one move of a clock adds to the time that has surely passed, in milliseconds.
	clockStep = 1000
	// trustedAfter is how much must surely have passed, before a fix is doubted for being far ahead.
	trustedAfter = 10 * clockStep
)

// clock is a partition's event time, which decides when silent vehicles time out. Any vehicle's
// own clock may be wrong, so it takes several to start it or move it. It never goes back.
type clock struct {
	now int64 // 0 until it starts
	// previous is the fix that came last of those that were ahead.
	previous struct {
		id     string
		millis int64
	}
	// stepped is never more than the time that has passed, even if the clock began on a wrong date.
	stepped int64
	// claims are the vehicles that have been ahead since a quorum last moved the clock.
	claims map[string]claim
}

// claim is one vehicle's run of fixes that are ahead of the clock.
type claim struct {
	from           int64 // the time at the first, by the clock or another vehicle
	last, interval int64 // the latest, and the shortest time between two
	fixes          int64
}

func (c *clock) trusted() bool { return c.stepped >= trustedAfter }

// claim notes a fix that is ahead of the clock.
func (c *clock) claim(id string, millis int64) {
	run, known := c.claims[id]
	switch step := millis - run.last; {
	case !known || step <= 0:
		run = claim{from: c.now}
		if c.previous.id != id {
			run.from = max(c.now, c.previous.millis)
		}
	case run.fixes == 1 || step < run.interval:
		run.interval = step
	}
	run.last = millis
	run.fixes++
	c.claims[id] = run
	c.previous.id, c.previous.millis = id, millis
}

// claimed returns the latest time of each claim, in order.
func (c *clock) claimed() []int64 {
	times := make([]int64, 0, len(c.claims))
	for _, run := range c.claims {
		times = append(times, run.last)
	}
	slices.Sort(times)
	return times
}

// byElapsed returns the time by how long single vehicles have been reporting, whatever their dates.
func (c *clock) byElapsed() int64 {
	latest := c.now
	for _, run := range c.claims {
		if run.fixes >= minRun && run.from != 0 {
			latest = max(latest, min(run.last, run.from+(run.fixes-1)*run.interval))
		}
	}
	return latest
}

// observe moves a partition's clock if, with one more fix, a quorum of its vehicles is ahead.
func (t *Twin) observe(p *partition, m *message) {
	if m.millis <= p.now {
		return
	}
	p.claim(m.id, m.millis)
	if len(p.claims) < max(minQuorum, p.inStep.Len()/2+1) {
		return
	}
	times := p.claimed()
	latest, second := times[len(times)-1], times[len(times)-2]
	if latest != m.millis && latest-second > t.Timeout.Milliseconds() {
		t.counters.Misdated++
	}
	clear(p.claims)
	p.agreed = p.heard
	// A low one is safe from those that are ahead, and not the lowest is safe from one that is behind.
	t.advance(p, times[len(times)/4])
}

// agreedTime is the latest time of a partition, or that several sensors or vehicles have reached. It is 0 without one.
func (t *Twin) agreedTime() int64 {
	var agreed int64
	var witnesses, ahead []int64
	vehicles := 0
	for _, p := range t.partitions {
		agreed = max(agreed, p.now)
		if p.now != 0 {
			witnesses = append(witnesses, p.now)
		}
		vehicles += len(p.vehicles)
		for _, run := range p.claims {
			ahead = append(ahead, run.last)
		}
		for e := p.ahead.Front(); e != nil; e = e.Next() {
			v := e.Value.(*Vehicle)
			if _, counted := p.claims[v.ID]; !counted {
				ahead = append(ahead, v.Last)
			}
		}
	}
	for _, s := range t.sensors {
		if s.confirmed != 0 {
			witnesses = append(witnesses, s.confirmed)
		}
		if len(s.unconfirmed) > 0 {
			ahead = append(ahead, s.Last)
		}
	}
	return max(agreed,
		reachedBy(witnesses, min(minQuorum, (len(witnesses)+1)/2)),
		reachedBy(ahead, max(minQuorum, vehicles/10)))
}

// reachedBy returns the latest time that some number of the times have reached, or 0. It sorts them.
func reachedBy(times []int64, quorum int) int64 {
	if quorum == 0 || len(times) < quorum {
		return 0
	}
	slices.Sort(times)
	return times[len(times)-quorum]
}

// eventTime is the twin's own time: the agreed one, or else the latest message's. It is 0 before any.
func (t *Twin) eventTime() int64 {
	latest := t.agreedTime()
	if latest != 0 {
		return latest
	}
	for _, p := range t.partitions {
		for v := range p.eachVehicle {
			latest = max(latest, v.Last)
		}
	}
	for _, s := range t.sensors {
		latest = max(latest, s.Last)
	}
	return latest
}

// usualInterval is the median time between a vehicle's fixes.
func (t *Twin) usualInterval() int64 {
	var intervals []int64
	for _, p := range t.partitions {
		for v := range p.eachVehicle {
			intervals = append(intervals, v.interval)
		}
	}
	return reachedBy(intervals, len(intervals)/2+1)
}

// maxLeap is how far a lone message may be ahead of all before it, and still be taken for a message.
const maxLeap = 24 * time.Hour

// dateCheck finds a lone message of the wrong day.
type dateCheck struct {
	latest int64
	leapt  bool
}

// refuses reports whether a time is far ahead of all earlier ones, unless the one before was too.
// It refuses none until the earlier ones are trusted, since it may be they that are wrong.
func (d *dateCheck) refuses(millis int64, trusted bool) bool {
	d.leapt = trusted && !d.leapt && millis-d.latest > maxLeap.Milliseconds()
	if !d.leapt {
		d.latest = max(d.latest, millis)
	}
	return d.leapt
}
