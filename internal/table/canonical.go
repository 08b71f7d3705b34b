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
		// The two usual kinds of column are spared a call.
		switch c := &b.columns[i]; {
		case c.Nullable || c.IsList:
			dst = c.appendRow(dst, row)
		case c.Kind.HasWords():
			dst = appendWord(dst, c.Text(row))
		default:
			dst = appendInt(dst, c.Ints[row])
		}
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
			dst = appendWord(dst, c.Text(item))
		} else {
			dst = appendInt(dst, c.Ints[item])
		}
	}
	return dst
}

func appendInt(dst []byte, n int64) []byte { return binary.BigEndian.AppendUint64(dst, uint64(n)) }

func appendWord(dst []byte, word string) []byte {
	return append(appendInt(dst, int64(len(word))), word...)
}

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
