package table

import (
	"bytes"
	"encoding/binary"
)

// AppendRow appends the bytes that stand for a row in a digest. docs/format.md gives them.
// Two rows of a table are equal exactly if these are.
func (b *Batch) AppendRow(dst []byte, row int) []byte {
	dst = appendInt(dst, b.times[row])
	for i := range b.columns {
		dst = b.columns[i].appendRow(dst, row)
	}
	return dst
}

func (c *Column) appendRow(dst []byte, row int) []byte {
	if c.Nullable {
		if c.Nulls[row] {
			return appendInt(dst, 0)
		}
		dst = appendInt(dst, 1)
	}
	from, to := c.Items(row)
	if c.IsList {
		dst = appendInt(dst, int64(to-from))
	}
	for item := from; item < to; item++ {
		if c.Kind.HasWords() {
			word := c.Text(item)
			dst = appendInt(dst, int64(len(word)))
			dst = append(dst, word...)
		} else {
			dst = appendInt(dst, c.Ints[item])
		}
	}
	return dst
}

func appendInt(dst []byte, n int64) []byte { return binary.BigEndian.AppendUint64(dst, uint64(n)) }

// Equal reports whether two batches of one table hold the same rows.
func Equal(a, b *Batch) bool {
	if a.Len() != b.Len() {
		return false
	}
	var x, y []byte
	for row := range a.times {
		x = a.AppendRow(x[:0], row)
		y = b.AppendRow(y[:0], row)
		if !bytes.Equal(x, y) {
			return false
		}
	}
	return true
}
