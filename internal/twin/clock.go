package twin

import (
	"slices"
	"time"
)

const (
	// clockStep is how far one fix may move a partition's clock, in milliseconds.
	clockStep = 1000
	// minQuorum is the fewest vehicles that can move it further.
	minQuorum = 3
	// minRun is the fewest messages in a row that show a sender's clock to be running.
	minRun = 4
	// fixesToTrust is how many fixes must come while a quorum is in step, before the clock cannot be set back.
	fixesToTrust = 30
)

// clock is a partition's event time, which decides when silent vehicles time out.
// Any vehicle's own clock may be wrong, so it does not simply follow the latest fix.
type clock struct {
	now int64
	// stepped is how far it has gone in small steps, which is never more than the time that has passed.
	stepped int64
	agreed  int // counts up to fixesToTrust
	// claims are the vehicles that have been ahead since the last small step.
	claims map[string]claim
}

// claim is one vehicle's run of fixes that are ahead of the clock.
type claim struct {
	last, step int64 // the latest fix, and its distance from the one before
	fixes      int
	elapsed    int64
	clockThen  int64 // at the first
}

func (c *clock) trusted() bool { return c.agreed >= fixesToTrust }

func (c *clock) isAhead(millis int64) bool { return millis > c.now+clockStep }

// observe returns what the time is, given one more fix. inStep is how many vehicles are not ahead.
func (c *clock) observe(id string, millis int64, inStep int, timeout time.Duration) int64 {
	if !c.isAhead(millis) {
		if inStep >= minQuorum {
			c.agreed = min(c.agreed+1, fixesToTrust)
		}
		if millis > c.now {
			c.stepped += millis - c.now
			clear(c.claims)
		}
		return max(c.now, millis)
	}

	run, known := c.claims[id]
	if !known || millis < run.last || millis-run.last > timeout.Milliseconds() {
		run = claim{last: millis, clockThen: c.now}
	}
	// A step that is longer than the one before may be the vehicle's clock jumping.
	step := millis - run.last
	run.elapsed += min(step, run.step)
	run.last, run.step = millis, step
	run.fixes++
	c.claims[id] = run

	if len(c.claims) >= max(minQuorum, inStep/2+1) {
		// A low one is safe from those that are ahead, and not the lowest is safe from one that is behind.
		agreed := c.claimed()[len(c.claims)/4]
		clear(c.claims)
		return max(c.now, agreed)
	}
	// A vehicle that has the road to itself may have the wrong date, but it can tell how much time has passed.
	if run.fixes >= minRun && run.elapsed > timeout.Milliseconds() {
		return max(c.now, run.clockThen+run.elapsed)
	}
	return c.now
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

// eventTime is the twin's own time: that of a trusted partition, or one that
// several sensors and other partitions have reached. It is 0 before any message.
func (t *Twin) eventTime() int64 {
	var agreed, latest int64
	var witnesses []int64
	for _, p := range t.partitions {
		latest = max(latest, p.now)
		if p.trusted() {
			agreed = max(agreed, p.now)
		}
		if p.stepped > 0 {
			witnesses = append(witnesses, p.now)
		}
	}
	for _, s := range t.sensors {
		latest = max(latest, s.Last)
		if s.confirmed != 0 {
			witnesses = append(witnesses, s.confirmed)
		}
	}
	if len(witnesses) == 0 && agreed == 0 {
		return latest
	}
	if len(witnesses) > 0 {
		slices.Sort(witnesses)
		quorum := min(minQuorum, (len(witnesses)+1)/2)
		agreed = max(agreed, witnesses[len(witnesses)-quorum])
	}
	return agreed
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
