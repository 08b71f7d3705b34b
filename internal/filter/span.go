package filter

import (
	"fmt"
	"math"
	"time"

	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/schema"
)

// Forever is longer than any dataset or replay, and still safe to add to.
const Forever = time.Duration(math.MaxInt64 / 4)

// Span is the simulation times in (Begin, End].
type Span struct{ Begin, End time.Duration }

// SpanOf returns what lies of a dataset between a begin and an end, of which zero sets no bound. It rounds
// those down to the period, and fails if no frame is left. A dataset that has no end yet lasts Forever.
func SpanOf(m *schema.Manifest, begin, end time.Duration) (Span, error) {
	whole := Span{m.Begin.Sub(m.Date), m.End.Sub(m.Date)}
	if m.End.IsZero() {
		whole.End = Forever
	}
	span := whole
	if begin != 0 {
		span.Begin = max(whole.Begin, begin.Truncate(m.Period()))
	}
	if end != 0 {
		span.End = min(whole.End, end.Truncate(m.Period()))
	}
	if span.End <= span.Begin {
		return span, fmt.Errorf("no frame falls between --begin and --end: "+
			"the dataset runs from %s to %s, in simulation time",
			simtime.Format(whole.Begin), simtime.Format(whole.End))
	}
	return span, nil
}
