package filter

import (
	"iter"
	"slices"
	"time"

	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// Holding takes all the rows of a table of schema.Manifest.MoreTruth, and yields those
// that hold at some time in [begin, end). A row that began earlier gets the time begin.
func Holding(
	d *schema.Descriptor, batches iter.Seq2[*schema.Batch, error], begin, end time.Time,
) iter.Seq2[*schema.Batch, error] {
	return func(yield func(*schema.Batch, error) bool) {
		from, to := begin.UnixMilli(), end.UnixMilli()
		early := (*table.Batch)(schema.NewBuilder(d).Batch())
		for batch, err := range batches {
			if err != nil {
				yield(nil, err)
				return
			}
			rows := (*table.Batch)(batch)
			first, last := rows.Between(from, to-1)
			if first > 0 {
				early = stillHolding(d, table.Concat(early, rows.Slice(0, first)), from)
			}
			if first == rows.Len() {
				continue
			}
			if !yield((*schema.Batch)(table.Concat(movedTo(d, early, from), rows.Slice(first, last))), nil) {
				return
			}
			early = early.Slice(0, 0)
			if last < rows.Len() {
				return
			}
		}
		yield((*schema.Batch)(movedTo(d, early, from)), nil)
	}
}

// stillHolding keeps the rows that hold at a time, of some that began no later.
func stillHolding(d *schema.Descriptor, rows *table.Batch, millis int64) *table.Batch {
	if d.Table == schema.SignalStates {
		ids := rows.Column(d.ID())
		latest := map[string]int{}
		for row := range rows.Len() {
			latest[ids.Text(row)] = row
		}
		return rows.Filter(func(row int) bool { return latest[ids.Text(row)] == row })
	}
	column := d.Index("end")
	if column < 0 {
		return rows
	}
	ends := rows.Column(column)
	return rows.Filter(func(row int) bool {
		return ends.IsNull(row) || ends.Ints[row] > millis || rows.Times()[row] == millis
	})
}

// movedTo gives rows one time, and puts them in the table's order.
func movedTo(d *schema.Descriptor, rows *table.Batch, millis int64) *table.Batch {
	moved := rows.Slice(0, rows.Len())
	moved.SetTimes(slices.Repeat([]int64{millis}, rows.Len()))
	return moved.Sorted(d.Indexes(d.Order))
}
