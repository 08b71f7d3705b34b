package replay

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

// clock ties the schedule to the wall clock. All follows from one origin, which only a pause moves.
// An offset is a length of wall-clock time after the origin.
type clock struct {
	options *Options
	// origin is zero until the first message is ready.
	origin time.Time
	// rate has been in effect since the mark from, which left at the offset shift. In a resumed replay the shift is
	// negative, since that goes on as if it had never stopped.
	rate  Rate
	from  mark
	shift time.Duration
	// passed is the mark of the last message that has left, or where the rate has changed since.
	passed mark
	// skipped is that of the chunk that is being sent.
	skipped time.Duration
	// woke is the offset at the end of the last sleep.
	woke   time.Duration
	paused atomic.Bool
	// Once unpace is closed, every message is due at once, and unpaced says so.
	unpace  <-chan struct{}
	unpaced bool
	// lateness is in microseconds.
	lateness *hdrhistogram.Histogram
}

// mark is a place in the schedule, as a rate sees it.
type mark struct {
	due  time.Duration // This leaves out the silence that has been skipped.
	slot int64
}

func newClock(o *Options) *clock {
	return &clock{options: o, rate: o.Rate, lateness: hdrhistogram.New(1, time.Hour.Microseconds(), 3)}
}

// start is called with the first entry, so that no loading or connecting counts as lateness.
func (c *clock) start(first *entry, resumed bool) {
	o := c.options
	now := time.Now()
	c.origin = now
	if o.StartAt.IsZero() {
		if resumed {
			c.shift = -c.offset(first)
			c.pass(first)
		}
		return
	}
	c.origin = now.Add(o.StartAt.Sub(now)) // This keeps the monotonic reading, which StartAt lacks.
	overdue := now.Sub(c.origin) - c.offset(first)
	switch {
	case o.DryRun:
	case overdue < -time.Minute:
		o.Warn(fmt.Sprintf("by --start-at, the first message is due only in %s", -overdue.Round(time.Second)))
	case overdue > time.Second && (!c.rate.IsMax() || o.Duration != 0):
		o.Warn(fmt.Sprintf("--start-at is past, so the first message is %s overdue: "+
			"the replay runs at full speed until it has caught up", overdue.Round(time.Second)))
	}
}

// offset returns how long after the origin an entry leaves.
func (c *clock) offset(e *entry) time.Duration { return c.offsetAt(c.markOf(e)) }

func (c *clock) offsetAt(m mark) time.Duration {
	return c.shift + c.rate.offset(m.due-c.from.due, m.slot-c.from.slot)
}

func (c *clock) markOf(e *entry) mark { return mark{e.due - c.skipped, e.slot} }

// pass notes that an entry has left.
func (c *clock) pass(e *entry) { c.passed = c.markOf(e) }

// changeRate starts a rate at some offset, part of the way to the next entry.
// A sender that is behind starts it at that entry, and so does not have to catch up.
func (c *clock) changeRate(rate Rate, now time.Duration, next *entry) {
	from := c.markOf(next)
	if last, due := c.offsetAt(c.passed), c.offset(next); due > now && due > last {
		left := min(1, float64(due-now)/float64(due-last))
		from.due -= time.Duration(left * float64(from.due-c.passed.due))
	}
	c.rate = rate
	c.from = from
	c.passed = from
	c.shift = now
}

func (c *clock) elapsed() time.Duration { return time.Since(c.origin) }

// horizon returns the latest offset that may leave now.
func (c *clock) horizon() time.Duration {
	horizon := c.elapsed()
	if c.options.DryRun || c.unpaced {
		horizon = forever
	}
	if c.options.Duration != 0 {
		horizon = min(horizon, c.options.Duration)
	}
	return horizon
}

// over reports whether Duration ends the replay before an entry. It goes by
// the schedule, so that shards agree, and by the wall clock only for a sender far behind.
func (c *clock) over(e *entry) bool {
	o := c.options
	if o.Duration == 0 {
		return false
	}
	grace := time.Second
	if c.rate.IsMax() {
		grace = 0
	}
	if c.offset(e) > o.Duration {
		// A new rate may yet bring the entry within the duration.
		mayChange := o.Rates != nil && !o.DryRun && !c.unpaced
		return !mayChange || c.elapsed() >= o.Duration
	}
	return !o.DryRun && c.elapsed() > o.Duration+grace
}

// waking is why a wait has ended.
type waking int

const (
	isDue waking = iota
	isPaused
	hasNewRate
	durationIsUp
)

// await sleeps until an entry is due, unless a pause, a new rate or the end of Duration comes first.
func (c *clock) await(ctx context.Context, e *entry) (waking, error) {
	select {
	case <-c.options.Pause:
		return isPaused, nil
	case rate := <-c.options.Rates:
		c.changeRate(rate, c.elapsed(), e)
		return hasNewRate, nil
	case <-c.unpace:
		c.unpaced = true
	default:
	}
	offset := c.offset(e)
	if offset <= c.horizon() {
		return isDue, context.Cause(ctx)
	}
	outcome := isDue
	if limit := c.options.Duration; limit != 0 && offset > limit {
		offset, outcome = limit, durationIsUp
	}
	sleeper := c.options.sleeper
	offset = max(offset, c.woke+sleeper.shortest)
	if wait := offset - c.elapsed() - sleeper.timerError; wait > 0 {
		select {
		case <-time.After(wait):
		case <-c.unpace:
			c.unpaced = true
			return outcome, context.Cause(ctx)
		case <-c.options.Pause:
			return isPaused, nil
		case rate := <-c.options.Rates:
			c.changeRate(rate, c.elapsed(), e)
			return hasNewRate, nil
		case <-ctx.Done():
			return isDue, context.Cause(ctx)
		}
	}
	if left := offset - c.elapsed(); left > 0 {
		sleeper.sleep(left)
	}
	c.woke = c.elapsed()
	return outcome, context.Cause(ctx)
}

// pause waits out a pause that began at some time, before an entry.
func (c *clock) pause(ctx context.Context, since time.Time, next *entry) {
	c.paused.Store(true)
	for c.paused.Load() {
		select {
		case rate := <-c.options.Rates:
			c.changeRate(rate, since.Sub(c.origin), next)
			continue
		case <-c.options.Pause:
		case <-c.unpace:
		case <-ctx.Done():
		}
		c.paused.Store(false)
	}
	c.origin = c.origin.Add(time.Since(since))
}

// dueTime returns when an entry should leave, on the wall clock.
func (c *clock) dueTime(e *entry, now time.Time) time.Time {
	if c.rate.IsMax() || c.unpaced {
		return now
	}
	return c.origin.Add(c.offset(e))
}

// wallTime returns when an entry's reading was taken, on the wall clock.
func (c *clock) wallTime(e *entry, now time.Time) int64 {
	switch c.rate.kind {
	case multiple:
		return c.origin.Add(c.offsetAt(mark{e.measured - c.skipped, e.slot})).UnixMilli()
	case perSecond:
		now = c.origin.Add(c.offset(e))
	case unlimited:
	}
	// These rates have no scale for simulated time, so a delay counts in full.
	return now.Add(e.measured - e.due).UnixMilli()
}

// deadline fires when Duration is up, for a sender that has no entry to tell that by.
func (c *clock) deadline() <-chan time.Time {
	if c.options.Duration == 0 || c.options.DryRun {
		return nil
	}
	origin := cmp.Or(c.origin, c.options.StartAt, time.Now())
	return time.After(time.Until(origin.Add(c.options.Duration + time.Second)))
}

// noteLateness records that some entries leave now.
func (c *clock) noteLateness(entries []entry) {
	if c.rate.IsMax() || c.options.DryRun {
		return
	}
	now := c.elapsed()
	for len(entries) > 0 {
		together := 1
		for c.rate.kind == multiple && together < len(entries) && entries[together].due == entries[0].due {
			together++
		}
		late := min(max(now-c.offset(&entries[0]), 0), time.Hour)
		_ = c.lateness.RecordValues(late.Microseconds(), int64(together)) // It is within the range.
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
