package replay

import (
	"time"

	"github.com/tracekit/tracekit/internal/filter"
	"github.com/tracekit/tracekit/internal/table"
)

// rowFilter applies Only, Box and Every to one lap of a table's rows, in order.
type rowFilter struct {
	job    *job
	chosen *filter.Rows
	table  *sentTable
	// interval is the start of the present interval of Every, and reported has when each sensor first reported in it.
	interval int64
	reported map[string]int64
}

func newRowFilter(j *job, t *sentTable) *rowFilter {
	chosen := j.chosen.Rows(t.descriptor, j.options.Box)
	return &rowFilter{job: j, chosen: chosen, table: t, reported: map[string]int64{}}
}

func (f *rowFilter) keepsAll() bool { return f.chosen.KeepsAll() && f.job.options.Every == 0 }

func (f *rowFilter) keeps(b *table.Batch, row int) bool {
	if !f.chosen.Keeps(b, row) {
		return false
	}
	return f.job.options.Every == 0 || f.inFirstReport(f.table.sensorID(b, row), b.Times()[row])
}

// inFirstReport takes all of a sensor's rows of one instant as one report, as a camera's are.
func (f *rowFilter) inFirstReport(id string, millis int64) bool {
	if start := f.job.intervalStart(time.UnixMilli(millis - 1)).UnixMilli(); start != f.interval {
		f.interval = start
		clear(f.reported)
	}
	if _, seen := f.reported[id]; !seen {
		f.reported[id] = millis
	}
	return f.reported[id] == millis
}

// intervalStart rounds down to a multiple of Every, in simulation time, which may be just below zero.
func (j *job) intervalStart(t time.Time) time.Time {
	date, every := j.manifest.Date, j.options.Every
	return date.Add((t.Sub(date) + every).Truncate(every) - every)
}
