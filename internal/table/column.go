package table

import (
	"math"
	"strconv"
)

// Kind is the type of a column's values. It mirrors schema.Kind.
type Kind uint8

// The kinds of column. The first three are codes into a dictionary of words, and the others are integers.
const (
	Text Kind = iota
	Bytes
	JSON
	Int
	Long
	Decimal   // 1234 stands for 12.34
	Double    // the bits of IEEE 754
	Bool      // 0 or 1
	Timestamp // Unix milliseconds
)

// HasWords reports whether a kind's values are in Codes and Words, and not in Ints.
func (k Kind) HasWords() bool { return k <= JSON }

// A decimal within these limits is exact both as a scaled integer and as a double.
const (
	MaxDecimals  = 7
	MaxMagnitude = 1e8
)

// Type is all that a column is, apart from its values.
type Type struct {
	Kind     Kind
	Decimals int
	IsList   bool
	Nullable bool
	// NullItems lets the items of a list of decimals be NullItem.
	NullItems bool
}

// NullItem stands for a missing item in a list of decimals. No decimal is nearly so large.
const NullItem = math.MinInt64

// Column is one column's values. A row has one item, unless the column is of lists.
// A null is held as a zero, an empty word or an empty list.
type Column struct {
	Type

	Ints  []int64
	Codes []int32  // Codes has each item's index in Words.
	Words []string // Words may repeat a word.
	Ends  []int32  // Ends says at which item each row's list ends.
	start int32    // start says at which item the first row's starts.
	Nulls []bool   // Nulls has an entry for each row of a Nullable column.
}

// QuietNaN is the bits that every NaN is held as, so that all hash alike.
const QuietNaN = 0x7ff8 << 48

// AddInt adds an item to a column that is held as integers.
func (c *Column) AddInt(value int64) { c.Ints = append(c.Ints, value) }

// AddFloat adds an item to a Double column, or rounds it and adds it to a Decimal one.
func (c *Column) AddFloat(value float64) {
	switch {
	case c.Kind == Decimal:
		c.AddInt(Scale(value, c.Decimals))
	case math.IsNaN(value):
		c.AddInt(QuietNaN)
	default:
		c.AddInt(int64(math.Float64bits(value)))
	}
}

// AddBool adds an item to a Bool column.
func (c *Column) AddBool(value bool) {
	if value {
		c.AddInt(1)
	} else {
		c.AddInt(0)
	}
}

// AddText adds an item to a column that is held as words.
func (c *Column) AddText(word string) {
	if n := len(c.Words); n == 0 || c.Words[n-1] != word {
		c.Words = append(c.Words, word)
	}
	c.Codes = append(c.Codes, int32(len(c.Words)-1))
}

// AddList adds a whole row to a column of lists of integers.
func (c *Column) AddList(items []int64) {
	c.Ints = append(c.Ints, items...)
	c.EndRow()
}

// EndRow follows the items of a row that is not null. Only lists and nullable columns need it.
func (c *Column) EndRow() { c.endRow(false) }

// AddNull adds a whole row to a Nullable column.
func (c *Column) AddNull() {
	switch {
	case c.IsList:
	case c.Kind.HasWords():
		c.AddText("")
	default:
		c.AddInt(0)
	}
	c.endRow(true)
}

func (c *Column) endRow(null bool) {
	if c.IsList {
		c.Ends = append(c.Ends, int32(c.items()))
	}
	if c.Nullable {
		c.Nulls = append(c.Nulls, null)
	}
}

func (c *Column) items() int { return len(c.Ints) + len(c.Codes) }

// Len returns the number of rows.
func (c *Column) Len() int {
	if c.IsList {
		return len(c.Ends)
	}
	return c.items()
}

// IsNull reports whether a row has no value.
func (c *Column) IsNull(row int) bool { return c.Nullable && c.Nulls[row] }

// IsNullItem reports whether an item of a list is missing.
func (c *Column) IsNullItem(item int) bool { return c.NullItems && c.Ints[item] == NullItem }

// Items returns the items [from, to) of a row.
func (c *Column) Items(row int) (from, to int) {
	switch {
	case !c.IsList:
		return row, row + 1
	case row == 0:
		return int(c.start), int(c.Ends[0])
	}
	return int(c.Ends[row-1]), int(c.Ends[row])
}

// Text returns an item of a column that is held as words.
func (c *Column) Text(item int) string { return c.Words[c.Codes[item]] }

// Float returns an item of a Decimal or Double column.
func (c *Column) Float(item int) float64 {
	if c.Kind == Double {
		return math.Float64frombits(uint64(c.Ints[item]))
	}
	return Unscale(c.Ints[item], c.Decimals)
}

// List returns a row of a column of lists of integers.
func (c *Column) List(row int) []int64 {
	from, to := c.Items(row)
	return c.Ints[from:to]
}

// Label returns a row of a column of ids, which may be words or Long, as text. A null is empty.
func (c *Column) Label(row int) string {
	switch {
	case c.Kind.HasWords():
		return c.Text(row)
	case c.IsNull(row):
		return ""
	}
	return strconv.FormatInt(c.Ints[row], 10)
}

// AppendLabel appends what Label returns, and allocates nothing.
func (c *Column) AppendLabel(dst []byte, row int) []byte {
	switch {
	case c.Kind.HasWords():
		return append(dst, c.Text(row)...)
	case c.IsNull(row):
		return dst
	}
	return strconv.AppendInt(dst, c.Ints[row], 10)
}

// Labels returns a column of ids as words.
func (c *Column) Labels() Column {
	if c.Kind.HasWords() {
		return *c
	}
	labels := Column{Type: Type{Kind: Text, Nullable: c.Nullable}, Nulls: c.Nulls}
	for row := range c.Ints {
		labels.AddText(c.Label(row))
	}
	return labels
}

var powersOfTen = [MaxDecimals + 1]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7}

// Scale rounds a measurement to the integer that stands for it.
func Scale(value float64, decimals int) int64 {
	return int64(math.Round(value * powersOfTen[decimals]))
}

// Unscale returns the double that is nearest to the decimal that scaled stands for.
func Unscale(scaled int64, decimals int) float64 {
	return float64(scaled) / powersOfTen[decimals]
}
