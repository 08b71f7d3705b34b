package replay

import (
	"time"

	"github.com/tracekit/tracekit/internal/column"
	"github.com/tracekit/tracekit/internal/filter"
	"github.com/tracekit/tracekit/schema"
)

// rowFilter decides on one table's rows, in order.
type rowFilter struct {
	*job
	ids      map[string]bool // nil for all
	boxed    bool
	interval int64            // the number of the present one, for Every
	reported map[string]int64 // when each sensor first did in it
}

func newFilter(j *job, table schema.Table) *rowFilter {
	return &rowFilter{job: j, ids: j.chosen[table], boxed: j.Box != nil && table == schema.Probes, reported: map[string]int64{}}
}

func (f *rowFilter) keepsAll() bool { return f.ids == nil && !f.boxed && f.Every == 0 }

func (f *rowFilter) keeps(b *column.Batch, row int) bool {
	id := b.Column(column.Sensor).Text(row)
	switch {
	case f.ids != nil && !f.ids[id], f.boxed && !filter.FixInBox(f.Box, b, row):
		return false
	case f.Every == 0:
		return true
	}
	millis := b.Times()[row]
	if start := f.intervalStart(time.UnixMilli(millis - 1)).UnixMilli(); start != f.interval {
		f.interval = start
		clear(f.reported)
	}
	// A camera's report is all its rows of one instant.
	if _, seen := f.reported[id]; !seen {
		f.reported[id] = millis
	}
	return f.reported[id] == millis
}

// intervalStart rounds down to a multiple of Every, in simulation time.
func (j *job) intervalStart(t time.Time) time.Time {
	return j.manifest.Date.Add((t.Sub(j.manifest.Date) + j.Every).Truncate(j.Every) - j.Every)
}
