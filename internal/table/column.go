package table

import "math"

// Kind says how a column is held in memory.
type Kind uint8

// The kinds of column.
const (
	Text    Kind = iota // codes into a dictionary of words
	Int                 // integers
	Decimal             // integers that stand for decimals, as 1234 does for 12.34
	List                // lists of integers
)

// A decimal within these limits is exact both as a scaled integer and as a double.
const (
	MaxDecimals  = 7
	MaxMagnitude = 1e8
)

// Column is one column's values. Its Kind decides which fields are in use.
type Column struct {
	Kind     Kind
	Decimals int

	Ints  []int64  // Int and Decimal have one value a row. List has the items of all rows.
	Ends  []int32  // Ends says where in Ints each row of a List ends.
	start int32    // start says where its first row starts.
	Codes []int32  // Codes has the index in Words of each row of Text.
	Words []string // Words may repeat a word.
}

// empty returns a column of the same type, with no rows.
func (c *Column) empty() Column { return Column{Kind: c.Kind, Decimals: c.Decimals} }

// AddInt adds a value to an Int column, or a scaled one to a Decimal column.
func (c *Column) AddInt(value int64) { c.Ints = append(c.Ints, value) }

// AddFloat rounds a value and adds it to a Decimal column.
func (c *Column) AddFloat(value float64) { c.AddInt(Scale(value, c.Decimals)) }

// AddList adds a value to a List column.
func (c *Column) AddList(items []int64) {
	c.Ints = append(c.Ints, items...)
	c.Ends = append(c.Ends, int32(len(c.Ints)))
}

// AddText adds a value to a Text column.
func (c *Column) AddText(word string) {
	if n := len(c.Words); n == 0 || c.Words[n-1] != word {
		c.Words = append(c.Words, word)
	}
	c.Codes = append(c.Codes, int32(len(c.Words)-1))
}

// Text returns a row of a Text column.
func (c *Column) Text(row int) string { return c.Words[c.Codes[row]] }

// Float returns a row of a Decimal column.
func (c *Column) Float(row int) float64 { return Unscale(c.Ints[row], c.Decimals) }

// List returns a row of a List column.
func (c *Column) List(row int) []int64 {
	start := c.start
	if row > 0 {
		start = c.Ends[row-1]
	}
	return c.Ints[start:c.Ends[row]]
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
