package schema

import (
	"errors"
	"fmt"
	"time"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/table"
)

// ErrBadRow is the cause of every error about a row that does not fit its table.
var ErrBadRow = errors.New("bad row")

// Builder makes batches of one table out of records, for a datasets.Writer or a replay.Source.
type Builder struct {
	descriptor *Descriptor
	rows       *table.Batch
	err        error // err says what is wrong with the descriptor.
}

// NewBuilder returns a builder for a table. The descriptor comes from [Manifest.Descriptor].
// If it is nil or unsound, Add says so.
func NewBuilder(d *Descriptor) *Builder {
	if d == nil {
		err := errors.New("the manifest has no such table: beside tables of its own, " +
			"it has the built-in ones only if Sensors lists one of their sensors, or sets Probes.Sources")
		return &Builder{rows: table.New(0, nil), err: err}
	}
	columns := make([]table.Column, len(d.Columns))
	for i, c := range d.Columns {
		columns[i] = table.Column{Type: c.memoryType()}
	}
	b := &Builder{descriptor: d, rows: table.New(int(d.Table), columns)}
	if len(d.Order) == 0 && len(d.Key) > 0 && !d.Real {
		b.err = errors.New("a builder's descriptor must come from Manifest.Descriptor, which fills in its defaults")
	} else if err := errors.Join(d.checkColumns(), d.checkKey(), d.checkPosition()); err != nil {
		b.err = fmt.Errorf("table %q: %w", d.Name, err)
	}
	return b
}

// Add adds a record: a [Row], or the record of a built-in table. Decimals are
// rounded to their column's. After an error the builder is as it was before.
func (b *Builder) Add(record Record) error {
	if b.err != nil {
		return b.err
	}
	row, fits := record.row(b.descriptor.Table)
	if !fits {
		return fmt.Errorf("%w: a %T is no row of %s", ErrBadRow, record, b.descriptor.Name)
	}
	if err := b.check(row); err != nil {
		return fmt.Errorf("%w of %s: %w", ErrBadRow, b.descriptor.Name, err)
	}
	b.rows.AddRow(row.Time.UnixMilli())
	for i, value := range row.Values {
		addValue(b.rows.Column(i), value)
	}
	return nil
}

// Batch returns the rows that were added, sorted into the table's order, and leaves the builder empty.
func (b *Builder) Batch() *Batch {
	added := b.rows
	b.rows = added.Empty(0)
	if added.Len() == 0 {
		return (*Batch)(added)
	}
	sorted := added.Sorted(b.descriptor.Indexes(b.descriptor.Order))
	sorted.SetNext(sorted.Times()[sorted.Len()-1])
	return (*Batch)(sorted)
}

func (b *Builder) check(row Row) error {
	d := b.descriptor
	switch {
	case row.Time.Unix() < 0:
		return errors.New("its time is before 1970, or was not set")
	case row.Time.Nanosecond()%int(time.Millisecond) != 0:
		return errors.New("its time is finer than a millisecond: round or truncate it")
	case len(row.Values) != len(d.Columns):
		return fmt.Errorf("it has %d values, and the table has %d columns", len(row.Values), len(d.Columns))
	}
	for i, c := range d.Columns {
		if !c.takes(row.Values[i]) {
			return fmt.Errorf("column %s takes %s, not the %T %[3]v", c.Name, c.wanted(), row.Values[i])
		}
		if counts, isList := row.Values[i].([]int32); isList && len(counts) == 0 && d.Table == Loops {
			return fmt.Errorf("column %s takes a []int32 that is not empty", c.Name)
		}
	}
	if d.Moving == nil || d.Real {
		return nil
	}
	lat, _ := row.Values[d.Index(d.Moving.Lat)].(float64)
	lon, _ := row.Values[d.Index(d.Moving.Lon)].(float64)
	if !(geo.Point{Lat: lat, Lon: lon}).Valid() {
		return fmt.Errorf("latitude %g and longitude %g are no place on Earth: give degrees", lat, lon)
	}
	return nil
}
