package wire

import (
	"strconv"

	"github.com/tracekit/tracekit/internal/shape"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

const (
	kmhPerMPH = 1.609344
	kmhPerMPS = 3.6
	// leastSpeedDecimals keeps a converted speed from losing its fraction.
	leastSpeedDecimals = 2
)

// source gives the values of one place in a shape. What it computes goes into a column of one row, which it reuses.
// So the code that encodes a table's own columns serves here too.
type source struct {
	// yields describes the values, after any conversion.
	yields schema.Column
	// index is -1 for the event time and for a constant.
	index    int
	convert  shape.Filter
	constant bool
	scratch  table.Column
}

func newSource(r *shape.Ref, d *schema.Descriptor) *source {
	c, index := r.Column(d)
	s := &source{index: index, convert: r.Convert}
	s.scratch.Kind = table.Timestamp
	switch {
	case r.Convert == "":
	case c.Kind == schema.Timestamp:
		c.Kind = schema.Long
		s.scratch.Kind = table.Long
	case c.Kind == schema.Int || c.Kind == schema.Decimal:
		c.Kind = schema.Decimal
		s.scratch.Kind = table.Decimal
		s.scratch.Decimals = max(c.Decimals, leastSpeedDecimals)
	default:
		c.Kind = schema.Double
		s.scratch.Kind = table.Double
	}
	s.yields = c
	s.scratch.IsList = c.List
	s.scratch.NullItems = c.NullItems
	return s
}

// sourceOf takes a Column, a Number or a Bool.
func sourceOf(n *shape.Node, d *schema.Descriptor) *source {
	if n.Form == shape.Column {
		return newSource(n.Parts[0].Ref, d)
	}
	s := &source{index: -1, constant: true}
	whole, err := strconv.ParseInt(n.Literal, 10, 64)
	switch {
	case n.Form == shape.Bool:
		s.yields.Kind = schema.Bool
		s.scratch.Kind = table.Bool
		s.scratch.AddBool(n.Literal == "true")
	case err == nil:
		s.yields.Kind = schema.Long
		s.scratch.Kind = table.Long
		s.scratch.AddInt(whole)
	default:
		number, _ := strconv.ParseFloat(n.Literal, 64) // The shape's parser has tried it.
		s.yields.Kind = schema.Double
		s.scratch.Kind = table.Double
		s.scratch.AddFloat(number)
	}
	return s
}

// isStored reports whether the values are a batch's own.
func (s *source) isStored() bool { return s.index >= 0 && s.convert == "" }

func (s *source) isNull(rows Rows, row int) bool {
	return s.yields.Nullable && rows.Column(s.index).IsNull(row)
}

// get returns the column and the row that hold a value which is not null. They are valid until the next call.
func (s *source) get(rows Rows, row int, millis int64) (*table.Column, int) {
	switch {
	case s.isStored():
		return rows.Column(s.index), row
	case s.constant:
		return &s.scratch, 0
	case s.index < 0:
		s.scratch.Ints = append(s.scratch.Ints[:0], s.convertTime(millis))
		return &s.scratch, 0
	}
	s.scratch.Ints = s.scratch.Ints[:0]
	s.scratch.Ends = s.scratch.Ends[:0]
	c := rows.Column(s.index)
	from, to := c.Items(row)
	for item := from; item < to; item++ {
		switch {
		case c.IsNullItem(item):
			s.scratch.AddInt(table.NullItem)
		case s.convert == shape.MPH:
			s.scratch.AddFloat(numberAt(c, item) / kmhPerMPH)
		case s.convert == shape.MPS:
			s.scratch.AddFloat(numberAt(c, item) / kmhPerMPS)
		default:
			s.scratch.AddInt(s.convertTime(c.Ints[item]))
		}
	}
	s.scratch.EndRow()
	return &s.scratch, 0
}

func (s *source) convertTime(millis int64) int64 {
	if s.convert != shape.EpochS {
		return millis
	}
	if millis < 0 { // A time before 1970 is rounded down too.
		millis -= 999
	}
	return millis / 1000
}

// numberAt returns an item of any column of numbers.
func numberAt(c *table.Column, item int) float64 {
	if c.Kind == table.Int || c.Kind == table.Long {
		return float64(c.Ints[item])
	}
	return c.Float(item)
}
