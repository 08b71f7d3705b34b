package datasets

import (
	"unsafe"

	"github.com/parquet-go/parquet-go"

	"github.com/tracekit/tracekit/internal/table"
)

// appendValues converts the rows [from, to) of the Parquet column at an index, of which the time is the first.
func appendValues(values []parquet.Value, b *table.Batch, index, from, to int) []parquet.Value {
	c := &table.Column{Type: table.Type{Kind: table.Timestamp}, Ints: b.Times()}
	if index > 0 {
		c = b.Column(index - 1)
	}
	if c.IsList {
		for row := from; row < to; row++ {
			values = appendList(values, c, index, row)
		}
		return values
	}
	first := len(values)
	values = appendItems(values, c, from, to)
	if c.Nullable {
		markNulls(values[first:], c.Nulls[from:to], index)
	}
	return values
}

func markNulls(values []parquet.Value, nulls []bool, index int) {
	for i, isNull := range nulls {
		if isNull {
			values[i] = parquet.NullValue().Level(0, 0, index)
		} else {
			values[i] = values[i].Level(0, 1, index)
		}
	}
}

func appendList(values []parquet.Value, c *table.Column, index, row int) []parquet.Value {
	present := definitionLevel(c.Type)
	from, to := c.Items(row)
	switch {
	case c.IsNull(row):
		return append(values, parquet.NullValue().Level(0, 0, index))
	case from == to:
		return append(values, parquet.NullValue().Level(0, itemLevel(c.Type)-1, index))
	}
	first := len(values)
	values = appendItems(values, c, from, to)
	for i := first; i < len(values); i++ {
		if c.IsNullItem(from + i - first) {
			values[i] = parquet.NullValue().Level(min(i-first, 1), present-1, index)
		} else {
			values[i] = values[i].Level(min(i-first, 1), present, index)
		}
	}
	return values
}

// appendItems converts the items [from, to) of a column.
func appendItems(values []parquet.Value, c *table.Column, from, to int) []parquet.Value {
	switch c.Kind {
	case table.Text, table.Bytes, table.JSON:
		for _, code := range c.Codes[from:to] {
			// The writer only reads the bytes; a copy would cost an allocation a value.
			word := c.Words[code]
			values = append(values, parquet.ByteArrayValue(unsafe.Slice(unsafe.StringData(word), len(word))))
		}
	case table.Bool:
		for _, n := range c.Ints[from:to] {
			values = append(values, parquet.BooleanValue(n != 0))
		}
	case table.Int:
		for _, n := range c.Ints[from:to] {
			values = append(values, parquet.Int32Value(int32(n)))
		}
	case table.Long, table.Timestamp:
		for _, n := range c.Ints[from:to] {
			values = append(values, parquet.Int64Value(n))
		}
	case table.Decimal, table.Double:
		for item := from; item < to; item++ {
			values = append(values, parquet.DoubleValue(c.Float(item)))
		}
	}
	return values
}
