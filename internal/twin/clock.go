package twin

import (
	"slices"
	"time"
)

const (
	// minQuorum is the fewest senders that must agree on a time before it is believed.
	minQuorum = 3
	// minRun is the fewest messages in a row that show a sender's clock to be running.
	minRun = 4
	// clockStep is the most that one move of a clock adds to its elapsed time, in milliseconds.
	clockStep = 1000
	// trustedAfter is the elapsed time from which a clock is trusted enough to doubt a fix that is far ahead.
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
	// elapsed is a lower bound on the time that has passed. It holds even if the clock began on a wrong date.
	elapsed int64
	// runs has the vehicles that have been ahead since a quorum last moved the clock.
	runs map[string]aheadRun
}

// aheadRun is one vehicle's run of fixes that are ahead of the clock.
type aheadRun struct {
	from     int64 // the time when the first came, by the clock or by another vehicle
	last     int64 // the time of the latest
	interval int64 // the shortest time between two
	fixes    int64
}

func (c *clock) trusted() bool { return c.elapsed >= trustedAfter }

// noteAhead notes a fix that is ahead of the clock.
func (c *clock) noteAhead(id string, millis int64) {
	run, known := c.runs[id]
	switch step := millis - run.last; {
	case !known || step <= 0:
		run = aheadRun{from: c.now}
		if c.previous.id != id {
			run.from = max(c.now, c.previous.millis)
		}
	case run.fixes == 1 || step < run.interval:
		run.interval = step
	}
	run.last = millis
	run.fixes++
	c.runs[id] = run
	c.previous.id, c.previous.millis = id, millis
}

// timesAhead returns the latest time of each run, in order.
func (c *clock) timesAhead() []int64 {
	times := make([]int64, 0, len(c.runs))
	for _, run := range c.runs {
		times = append(times, run.last)
	}
	slices.Sort(times)
	return times
}

// byRunLength estimates the time from how long single vehicles have been reporting, whatever their dates.
func (c *clock) byRunLength() int64 {
	latest := c.now
	for _, run := range c.runs {
		if run.fixes >= minRun && run.from != 0 {
			latest = max(latest, min(run.last, run.from+(run.fixes-1)*run.interval))
		}
	}
	return latest
}

// observe moves a partition's clock if, with one more fix, a quorum of its vehicles is ahead.
func (t *Twin) observe(p *partition, m *message) {
	if m.millis <= p.clock.now {
		return
	}
	p.clock.noteAhead(m.id, m.millis)
	if len(p.clock.runs) < max(minQuorum, p.inStep.Len()/2+1) {
		return
	}
	times := p.clock.timesAhead()
	latest, second := times[len(times)-1], times[len(times)-2]
	if latest != m.millis && latest-second > t.timeout {
		t.counters.Misdated++
	}
	clear(p.clock.runs)
	p.agreed = p.heard
	// Taking a low time keeps fast clocks from deciding. Taking not the very lowest does the same for a slow one.
	t.advance(p, times[len(times)/4])
}

// agreedTime is the latest time that a partition's clock, several sensors or several
// vehicles have reached. It is 0 if there is none.
func (t *Twin) agreedTime() int64 {
	var agreed int64
	var believed, ahead []int64
	vehicles := 0
	for _, p := range t.partitions {
		agreed = max(agreed, p.clock.now)
		if p.clock.now != 0 {
			believed = append(believed, p.clock.now)
		}
		vehicles += len(p.vehicles)
		for _, run := range p.clock.runs {
			ahead = append(ahead, run.last)
		}
		for e := p.ahead.Front(); e != nil; e = e.Next() {
			v := e.Value.(*Vehicle)
			if _, counted := p.clock.runs[v.ID]; !counted {
				ahead = append(ahead, v.Last)
			}
		}
	}
	for _, s := range t.sensors {
		if s.confirmed != 0 {
			believed = append(believed, s.confirmed)
		}
		if len(s.unconfirmed) > 0 {
			ahead = append(ahead, s.Last)
		}
	}
	return max(agreed,
		reachedBy(believed, min(minQuorum, (len(believed)+1)/2)),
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
	leapt  bool // the previous message was far ahead
}

// check notes a time, and refuses it if it is far ahead of all earlier ones. A second one in a row is accepted.
// So is every time until the earlier ones are trusted, since it may be they that are wrong.
func (d *dateCheck) check(millis int64, trusted bool) (ok bool) {
	d.leapt = trusted && !d.leapt && millis-d.latest > maxLeap.Milliseconds()
	if !d.leapt {
		d.latest = max(d.latest, millis)
	}
	return !d.leapt
}
