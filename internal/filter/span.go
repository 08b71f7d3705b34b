package filter

import (
	"fmt"
	"math"
	"time"

	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/describe"
	"github.com/tracekit/tracekit/schema"
)

// Forever is longer than any dataset or replay, and still safe to add to.
const Forever = time.Duration(math.MaxInt64 / 4)

// Span is the simulation times in (Begin, End].
type Span struct{ Begin, End time.Duration }

// Limits are where a user has asked to begin and end: as simulation times, or as dates. Zero sets no limit.
// In real data, Begin and End count from its start.
type Limits struct {
	Begin, End     time.Duration
	BeginAt, EndAt time.Time
}

// SpanOf returns what lies of a dataset within some limits. It rounds those down to the period,
// and fails if no frame is left. A dataset that has no end yet lasts Forever.
func SpanOf(m *schema.Manifest, l Limits) (Span, error) {
	span := Span{m.Begin.Sub(m.Date), m.End.Sub(m.Date)}
	if m.End.IsZero() {
		span.End = Forever
	}
	whole := span
	if begin, given := limit(m, l.Begin, l.BeginAt); given {
		span.Begin = max(whole.Begin, begin)
	}
	if end, given := limit(m, l.End, l.EndAt); given {
		span.End = min(whole.End, end)
	}
	switch {
	case span.End > span.Begin:
		return span, nil
	case m.IsReal():
		return span, fmt.Errorf("no row falls between --begin and --end: the dataset runs from %s, "+
			"and a time without a date counts from its start", describe.Span(m))
	}
	return span, fmt.Errorf("no frame falls between --begin and --end: "+
		"the dataset runs from %s to %s, in simulation time on %s",
		simtime.Format(whole.Begin), simtime.Format(whole.End), m.Date.Format(time.DateOnly))
}

// limit returns one limit as a simulation time. A simulated row reports on the period that ends at its time, but
// people take a day of real data to start at midnight. So there a row at a limit's date lies after the limit.
func limit(m *schema.Manifest, since time.Duration, at time.Time) (_ time.Duration, given bool) {
	switch {
	case at.IsZero() && m.IsReal():
		// A slice keeps its parent's Date, which its users never see.
		return m.Begin.Sub(m.Date) + min(since, simtime.Max).Truncate(m.Period()), since != 0
	case at.IsZero():
		return since.Truncate(m.Period()), since != 0
	case m.IsReal():
		at = at.Add(-time.Nanosecond)
	}
	if at.Before(m.Date) {
		return -m.Period(), true
	}
	return at.Sub(m.Date).Truncate(m.Period()), true
}
