package schema

import (
	"bytes"
	"encoding/json"
	"math"
	"reflect"
	"time"
	"unicode/utf8"

	"github.com/tracekit/tracekit/internal/table"
)

// kinds has, for each kind of column, how it is held in memory and what a Row holds for it.
var kinds = map[Kind]struct {
	memory table.Kind
	wanted string
}{
	Text:      {table.Text, "a string in UTF-8"},
	Bytes:     {table.Bytes, "a []byte"},
	JSON:      {table.JSON, "a valid json.RawMessage on one line"},
	Bool:      {table.Bool, "a bool"},
	Int:       {table.Int, "an int32"},
	Long:      {table.Long, "an int64"},
	Decimal:   {table.Decimal, "a float64 of a magnitude below 1e8"},
	Double:    {table.Double, "a float64"},
	Timestamp: {table.Timestamp, "a time.Time in whole milliseconds, of the years 1 to 9999"},
}

func (c Column) memoryType() table.Type {
	return table.Type{
		Kind: kinds[c.Kind].memory, Decimals: c.Decimals, IsList: c.List, Nullable: c.Nullable, NullItems: c.NullItems,
	}
}

// wanted says in words what takes accepts.
func (c Column) wanted() string {
	wanted := kinds[c.Kind].wanted
	if c.NullItems {
		wanted = "nil or a pointer to " + wanted
	}
	if c.List {
		wanted = "a slice, each item " + wanted
	}
	if c.Nullable {
		wanted += ", or nil"
	}
	return wanted
}

// takes reports whether a value of a Row fits the column.
func (c Column) takes(value any) bool {
	if value == nil {
		return c.Nullable
	}
	if !c.List {
		return c.Kind.takes(value)
	}
	list := reflect.ValueOf(value)
	if list.Kind() != reflect.Slice {
		return false
	}
	for _, item := range list.Seq2() {
		if !c.takesItem(item.Interface()) {
			return false
		}
	}
	return true
}

func (c Column) takesItem(item any) bool {
	if number, isPointer := item.(*float64); isPointer && c.NullItems {
		return number == nil || c.Kind.takes(*number)
	}
	return c.Kind.takes(item)
}

func (k Kind) takes(item any) bool {
	switch v := item.(type) {
	case string:
		return k == Text && utf8.ValidString(v)
	case []byte:
		return k == Bytes
	case json.RawMessage:
		return k == JSON && json.Valid(v) && utf8.Valid(v) && !bytes.ContainsAny(v, "\r\n")
	case bool:
		return k == Bool
	case int32:
		return k == Int
	case int64:
		return k == Long
	case int:
		return k == Long || k == Int && v >= math.MinInt32 && v <= math.MaxInt32
	case float64:
		// The margin keeps a value from being rounded up to the limit.
		return k == Double || k == Decimal && math.Abs(v) < table.MaxMagnitude-0.5
	case time.Time:
		year := v.UTC().Year()
		return k == Timestamp && v.Nanosecond()%int(time.Millisecond) == 0 && year >= 1 && year <= 9999
	}
	return false
}

// addValue adds a value that the column takes.
func addValue(c *table.Column, value any) {
	switch {
	case value == nil:
		c.AddNull()
		return
	case c.IsList:
		for _, item := range reflect.ValueOf(value).Seq2() {
			addItem(c, item.Interface())
		}
	default:
		addItem(c, value)
	}
	c.EndRow()
}

func addItem(c *table.Column, item any) {
	switch v := item.(type) {
	case string:
		c.AddText(v)
	case []byte:
		c.AddText(string(v))
	case json.RawMessage:
		c.AddText(string(v))
	case bool:
		c.AddBool(v)
	case int:
		c.AddInt(int64(v))
	case int32:
		c.AddInt(int64(v))
	case int64:
		c.AddInt(v)
	case float64:
		c.AddFloat(v)
	case *float64:
		if v == nil {
			c.AddInt(table.NullItem)
		} else {
			c.AddFloat(*v)
		}
	case time.Time:
		c.AddInt(v.UnixMilli())
	}
}

// valueOf returns what a Row holds for one row of a column.
func valueOf(c *table.Column, row int) any {
	if c.IsNull(row) {
		return nil
	}
	if c.NullItems {
		return collect(c, row, func(i int) *float64 {
			if c.IsNullItem(i) {
				return nil
			}
			return new(c.Float(i))
		})
	}
	switch c.Kind {
	case table.Text:
		return collect(c, row, c.Text)
	case table.Bytes:
		return collect(c, row, func(i int) []byte { return []byte(c.Text(i)) })
	case table.JSON:
		return collect(c, row, func(i int) json.RawMessage { return json.RawMessage(c.Text(i)) })
	case table.Bool:
		return collect(c, row, func(i int) bool { return c.Ints[i] != 0 })
	case table.Int:
		return collect(c, row, func(i int) int32 { return int32(c.Ints[i]) })
	case table.Long:
		return collect(c, row, func(i int) int64 { return c.Ints[i] })
	case table.Timestamp:
		return collect(c, row, func(i int) time.Time { return time.UnixMilli(c.Ints[i]).UTC() })
	default:
		return collect(c, row, c.Float)
	}
}

// collect returns a row's one item, or the slice of its items if the column is of lists.
func collect[T any](c *table.Column, row int, item func(int) T) any {
	if !c.IsList {
		return item(row)
	}
	from, to := c.Items(row)
	items := make([]T, 0, to-from)
	for i := from; i < to; i++ {
		items = append(items, item(i))
	}
	return items
}
