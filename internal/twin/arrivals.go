package twin

import (
	"slices"
	"time"
)

// minPause is the shortest gap between messages that can belong to a feed's own rhythm.
const minPause = time.Second

// tally counts messages by what the twin did with them.
type tally struct {
	Used      int64 `json:"used"`
	Stale     int64 `json:"stale"`
	Malformed int64 `json:"malformed"`
}

func (c *tally) add(other tally) {
	c.Used += other.Used
	c.Stale += other.Stale
	c.Malformed += other.Malformed
}

// tallyBetween counts the messages that came between two readings of the counters.
func tallyBetween(before, after Counters) tally {
	c := tally{Stale: after.Stale - before.Stale, Malformed: after.Malformed - before.Malformed}
	// A fix that was held back may turn out stale only now.
	c.Used = max(0, after.Messages-before.Messages-c.Stale-c.Malformed)
	return c
}

// arrival is some messages that came at about the same time on the wall clock.
type arrival struct {
	at time.Time
	tally
	lag time.Duration // since they were sent, or zero if they do not tell
}

// arrivals follows the messages on the wall clock, so that the page can tell whether it is live.
type arrivals struct {
	// recent has those within patience of the latest, one for each tickInterval.
	recent     []arrival
	last       time.Time
	burstBegan time.Time
	pauses     [2]time.Duration // before the last two bursts
}

func (a *arrivals) note(next arrival) {
	switch gap := next.at.Sub(a.last); {
	case a.last.IsZero():
		a.burstBegan = next.at
	case gap >= minPause:
		a.pauses = [2]time.Duration{a.pauses[1], gap}
		a.burstBegan = next.at
	case next.at.Sub(a.burstBegan) > idleAfter:
		a.pauses = [2]time.Duration{}
	}
	a.last = next.at

	a.recent = slices.DeleteFunc(a.recent, func(old arrival) bool { return next.at.Sub(old.at) > a.patience() })
	if n := len(a.recent); n > 0 && next.at.Sub(a.recent[n-1].at) < tickInterval {
		a.recent[n-1].add(next.tally)
		a.recent[n-1].lag = max(a.recent[n-1].lag, next.lag)
		return
	}
	a.recent = append(a.recent, next)
}

// patience is how long a feed may send nothing and still be live. A feed that comes in bursts, as sensors with
// long periods do in real time, gets half as much again as its pause. That takes two pauses that are alike,
// since others are outages or the time between replays.
func (a *arrivals) patience() time.Duration {
	shorter, longer := min(a.pauses[0], a.pauses[1]), max(a.pauses[0], a.pauses[1])
	if longer-shorter > longer/5 {
		return idleAfter
	}
	return max(idleAfter, longer+longer/2)
}

// sum returns the tally of the recent messages, and their greatest lag.
func (a *arrivals) sum() (total tally, lag time.Duration) {
	for _, one := range a.recent {
		total.add(one.tally)
		lag = max(lag, one.lag)
	}
	return total, lag
}

// lagOf returns how long ago a message was sent, or zero if the broker's timestamp does not tell.
// One that equals the event time may be a dataset's own date, or the wall clock in both. A recent one is the latter.
func lagOf(timestamp time.Time, eventMillis int64, now time.Time) time.Duration {
	const recent = 7 * 24 * time.Hour // By default Kafka keeps messages this long.
	isEventTime := timestamp.Sub(time.UnixMilli(eventMillis)).Abs() < time.Second
	if timestamp.Unix() <= 0 || isEventTime && now.Sub(timestamp) > recent {
		return 0
	}
	return max(0, now.Sub(timestamp))
}
