package replay

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

const (
	// timerError is how late Go's timers may fire. The last of a wait is slept by the system's.
	timerError = 2 * time.Millisecond
	// shortestSleep keeps a high rate from costing a wake-up for each message.
	shortestSleep = 250 * time.Microsecond
)

// clock ties the schedule to the wall clock. All follows from one origin, which only a pause moves.
type clock struct {
	*job
	origin time.Time     // zero until the first message is ready
	base   time.Duration // the offset at the origin; not 0 after a resume
	woke   time.Duration // the offset at the end of the last sleep
	// realTime is false under testing/synctest, whose clock only timers move.
	realTime bool
	paused   atomic.Bool
	// hurry, once closed, makes every message due at once.
	hurry    <-chan struct{}
	hurrying bool
	lateness *hdrhistogram.Histogram // in microseconds
}

func newClock(j *job) *clock {
	before := time.Now()
	sleepBriefly(time.Microsecond)
	return &clock{job: j, realTime: time.Since(before) > 0, lateness: hdrhistogram.New(1, time.Hour.Microseconds(), 3)}
}

// start is called with the first entry, so that no loading or connecting counts as lateness.
func (c *clock) start(first *entry, resumed bool) {
	now := time.Now()
	if c.origin = now; c.StartAt.IsZero() {
		if resumed {
			c.base = c.offset(first)
		}
		return
	}
	c.origin = now.Add(c.StartAt.Sub(now)) // which keeps the monotonic reading
	switch overdue := now.Sub(c.origin) - c.offset(first); {
	case c.DryRun:
	case overdue < -time.Minute:
		c.Warn(fmt.Sprintf("by --start-at, the first message is due only in %s", -overdue.Round(time.Second)))
	case overdue > time.Second && (c.Rate.kind != unlimited || c.Duration != 0):
		c.Warn(fmt.Sprintf("--start-at is past, so the first message is %s overdue: the replay runs at full speed until it has caught up", overdue.Round(time.Second)))
	}
}

// offset returns how long after the origin an entry leaves.
func (c *clock) offset(e *entry) time.Duration { return c.Rate.offset(e.due, e.slot) - c.base }

func (c *clock) elapsed() time.Duration { return time.Since(c.origin) }

// horizon returns the latest offset that may leave now.
func (c *clock) horizon() time.Duration {
	horizon := c.elapsed()
	if c.DryRun || c.hurrying {
		horizon = forever
	}
	if c.Duration != 0 {
		horizon = min(horizon, c.Duration)
	}
	return horizon
}

// over reports whether Duration ends the replay before an entry. It goes by
// the schedule, so that shards agree, and by the wall clock only for a sender far behind.
func (c *clock) over(e *entry) bool {
	grace := time.Second
	if c.Rate.kind == unlimited {
		grace = 0
	}
	return c.Duration != 0 && (c.offset(e) > c.Duration || !c.DryRun && c.elapsed() > c.Duration+grace)
}

// await sleeps until an offset. It returns false early if asked to pause.
func (c *clock) await(ctx context.Context, offset time.Duration) (reached bool, err error) {
	select {
	case <-c.Pause:
		return false, nil
	case <-c.hurry:
		c.hurrying = true
	default:
	}
	if offset <= c.horizon() {
		return true, context.Cause(ctx)
	}
	var margin time.Duration
	if c.realTime {
		offset, margin = max(offset, c.woke+shortestSleep), timerError
	}
	if wait := offset - c.elapsed() - margin; wait > 0 {
		select {
		case <-time.After(wait):
		case <-c.hurry:
			c.hurrying = true
			return true, context.Cause(ctx)
		case <-c.Pause:
			return false, nil
		case <-ctx.Done():
			return true, context.Cause(ctx)
		}
	}
	for c.woke = c.elapsed(); c.woke < offset; c.woke = c.elapsed() {
		sleepBriefly(offset - c.woke)
	}
	return true, context.Cause(ctx)
}

// rest waits out a pause that began at some time.
func (c *clock) rest(ctx context.Context, since time.Time) {
	c.paused.Store(true)
	select {
	case <-c.Pause:
	case <-c.hurry:
	case <-ctx.Done():
	}
	c.paused.Store(false)
	c.origin = c.origin.Add(time.Since(since))
}

// dueTime returns when an entry should leave, on the wall clock.
func (c *clock) dueTime(e *entry, now time.Time) time.Time {
	if c.Rate.kind == unlimited || c.hurrying {
		return now
	}
	return c.origin.Add(c.offset(e))
}

// wallTime returns when an entry's reading was taken, on the wall clock.
func (c *clock) wallTime(e *entry, now time.Time) int64 {
	switch c.Rate.kind {
	case multiple:
		return c.origin.Add(c.Rate.offset(e.measured, e.slot) - c.base).UnixMilli()
	case perSecond:
		now = c.origin.Add(c.offset(e))
	case unlimited:
	}
	// These rates have no scale for simulated time, so a delay counts in full.
	return now.Add(e.measured - e.due).UnixMilli()
}

// deadline fires when Duration is up, for a sender that has no entry to tell that by.
func (c *clock) deadline() <-chan time.Time {
	if c.Duration == 0 || c.DryRun {
		return nil
	}
	return time.After(time.Until(cmp.Or(c.origin, c.StartAt, time.Now()).Add(c.Duration + time.Second)))
}

// noteLateness records that some entries leave now.
func (c *clock) noteLateness(entries []entry) {
	if c.Rate.kind == unlimited || c.DryRun {
		return
	}
	now := c.elapsed()
	for len(entries) > 0 {
		together := 1
		for c.Rate.kind == multiple && together < len(entries) && entries[together].due == entries[0].due {
			together++
		}
		late := min(max(now-c.offset(&entries[0]), 0), time.Hour)
		_ = c.lateness.RecordValues(late.Microseconds(), int64(together)) // it is within the range
		entries = entries[together:]
	}
}

func (c *clock) summary() *Lateness {
	if c.lateness.TotalCount() == 0 {
		return nil
	}
	at := func(percentile float64) time.Duration {
		return time.Duration(c.lateness.ValueAtPercentile(percentile)) * time.Microsecond
	}
	return &Lateness{at(50), at(99), time.Duration(c.lateness.Max()) * time.Microsecond}
}
