package sensing

import (
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// reporting says into which table, and when, the sensors of one kind report.
type reporting struct {
	table      schema.Table
	descriptor *schema.Descriptor // It is nil where the dataset lacks the table.
	empty      *table.Batch
	// These are in milliseconds. period is the kind's own, and framePeriod the truth's.
	date, begin, period, framePeriod int64
}

func newReporting(m *schema.Manifest, t schema.Table) reporting {
	d := m.Descriptor(t)
	return reporting{
		table: t, descriptor: d, empty: (*table.Batch)(schema.NewBuilder(d).Batch()),
		date: m.Date.UnixMilli(), begin: m.Begin.UnixMilli(),
		period: m.Sensors.PeriodOf(t), framePeriod: m.Sensors.PeriodMS,
	}
}

func (r *reporting) newBatch(rows int) *table.Batch { return r.empty.Empty(rows) }

// isDue reports whether a frame ends one of the kind's periods.
func (r *reporting) isDue(f *frame.Frame) bool { return (f.Time.UnixMilli()-r.date)%r.period == 0 }
