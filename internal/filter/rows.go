package filter

import (
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// Rows decides on the rows of one table.
type Rows struct {
	ids          map[string]bool // Nil keeps every sensor.
	boxes        []schema.Bounds
	id, lat, lon int // These are columns.
}

// NewRows keeps the rows of some ids, or of all if ids is nil.
// Of moving sensors, it keeps only the rows that lie within every box.
func NewRows(d *schema.Descriptor, ids map[string]bool, boxes ...schema.Bounds) *Rows {
	r := &Rows{ids: ids, id: d.ID()}
	if d.Moving != nil {
		r.boxes = boxes
		r.lat, r.lon = d.Index(d.Moving.Lat), d.Index(d.Moving.Lon)
	}
	return r
}

// Rows returns the filter for one table's rows, given the box that Choose was given.
func (s Sensors) Rows(d *schema.Descriptor, box *schema.Bounds) *Rows {
	if box == nil {
		return NewRows(d, s[d.Table])
	}
	return NewRows(d, s[d.Table], *box)
}

// KeepsAll reports whether there is nothing to filter.
func (r *Rows) KeepsAll() bool { return r.ids == nil && len(r.boxes) == 0 }

// Keeps reports whether a row is left.
func (r *Rows) Keeps(b *table.Batch, row int) bool {
	if r.ids != nil && !r.ids[b.Column(r.id).Label(row)] {
		return false
	}
	for i := range r.boxes {
		lat, lon := b.Column(r.lat), b.Column(r.lon)
		if lat.IsNull(row) || lon.IsNull(row) || !InBox(&r.boxes[i], lat.Float(row), lon.Float(row)) {
			return false
		}
	}
	return true
}

// Apply returns the rows that are left of a batch.
func (r *Rows) Apply(b *table.Batch) *table.Batch {
	if r.KeepsAll() {
		return b
	}
	return b.Filter(func(row int) bool { return r.Keeps(b, row) })
}
