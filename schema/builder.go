package schema

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/table"
)

// ErrBadRow is the cause of every error about a row that does not fit its table.
var ErrBadRow = errors.New("bad row")

var memoryKinds = map[Kind]table.Kind{Text: table.Text, Int: table.Int, Decimal: table.Decimal, IntList: table.List}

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
		columns[i] = table.Column{Kind: memoryKinds[c.Kind], Decimals: c.Decimals}
	}
	b := &Builder{descriptor: d, rows: table.New(int(d.Table), columns)}
	if len(d.Order) == 0 && len(d.Key) > 0 {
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
	rows := make([]int32, added.Len())
	for i := range rows {
		rows[i] = int32(i)
	}
	order := table.Order(b.descriptor.Indexes(b.descriptor.Order))
	slices.SortStableFunc(rows, func(i, k int32) int { return order.Compare(added, int(i), added, int(k)) })
	sorted := added.Gather(rows)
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
		if wanted, fits := checkValue(c.Kind, row.Values[i]); !fits {
			return fmt.Errorf("column %s takes %s, not the %T %[3]v", c.Name, wanted, row.Values[i])
		}
	}
	if d.Moving == nil {
		return nil
	}
	lat, _ := row.Values[d.Index(d.Moving.Lat)].(float64)
	lon, _ := row.Values[d.Index(d.Moving.Lon)].(float64)
	if !(geo.Point{Lat: lat, Lon: lon}).Valid() {
		return fmt.Errorf("latitude %g and longitude %g are no place on Earth: give degrees", lat, lon)
	}
	return nil
}

// checkValue reports whether a value fits a kind of column, and says what does.
func checkValue(kind Kind, value any) (wanted string, fits bool) {
	switch kind {
	case Text:
		text, isText := value.(string)
		return "a string in UTF-8", isText && utf8.ValidString(text)
	case Int:
		_, isInt32 := value.(int32)
		n, isInt := value.(int)
		return "an int32", isInt32 || isInt && n >= math.MinInt32 && n <= math.MaxInt32
	case Decimal:
		x, isFloat := value.(float64)
		// The margin keeps a value from being rounded up to the limit.
		return "a float64 of a magnitude below 1e8", isFloat && math.Abs(x) < table.MaxMagnitude-0.5
	case IntList:
		list, _ := value.([]int32)
		return "a []int32 that is not empty", len(list) > 0
	}
	return "no value, since it has no known kind", false
}

func addValue(c *table.Column, value any) {
	switch v := value.(type) {
	case string:
		c.AddText(v)
	case int:
		c.AddInt(int64(v))
	case int32:
		c.AddInt(int64(v))
	case float64:
		c.AddFloat(v)
	case []int32:
		items := make([]int64, len(v))
		for i, item := range v {
			items[i] = int64(item)
		}
		c.AddList(items)
	}
}
