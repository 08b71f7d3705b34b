package ingest

import (
	"encoding/binary"
	"iter"
)

// hint is what a file's format says of a value.
type hint uint8

const (
	absent hint = iota // The row does not have the column at all.
	null
	untyped // It may be a number, a boolean or text, as in CSV.
	number
	quoted // It is text, whatever it looks like.
	boolean
	nested // It is a JSON array.
	opaque // It is bytes that are not UTF-8.
)

// cell is one value, as text.
type cell struct {
	text string
	hint hint
}

func (c cell) hasValue() bool { return c.hint > null }

// row is one row of a file. Its cells stand at their columns' indexes, and may stop short of the last.
type row struct {
	columns *columns
	cells   []cell
	// place is its line, or where there are no lines its number. raw is its text, if it has any.
	place int
	raw   string
	// fault says why the row is bad, if it is.
	fault error
}

// start empties the row for its next use.
func (r *row) start(place int, raw string) {
	clear(r.cells)
	r.place, r.raw, r.fault = place, raw, nil
}

func (r *row) at(index int) cell {
	if index < 0 || index >= len(r.cells) {
		return cell{}
	}
	return r.cells[index]
}

func (r *row) put(index int, c cell) {
	for len(r.cells) <= index {
		r.cells = append(r.cells, cell{})
	}
	r.cells[index] = c
}

// set puts a cell under a name, or if the row has that already, under the name with a number.
func (r *row) set(name string, c cell) {
	r.put(r.columns.index(name, func(index int) bool { return r.at(index).hint != absent }), c)
}

// appendCell encodes a cell for the sorter: one more than its length and then its text, or 0 for none.
func appendCell(dst []byte, c cell) []byte {
	if !c.hasValue() {
		return append(dst, 0)
	}
	dst = binary.AppendUvarint(dst, uint64(len(c.text))+1)
	return append(dst, c.text...)
}

// cutCell decodes a cell, and returns what follows it. Past the end of a row, every cell is without a value.
func cutCell(encoded []byte) (text []byte, hasValue bool, rest []byte) {
	length, size := binary.Uvarint(encoded)
	if length == 0 {
		return nil, false, encoded[size:]
	}
	end := size + int(length) - 1
	return encoded[size:end], true, encoded[end:]
}

// rowsOf yields a file's rows, or an error that ends them. It yields the same row each time.
type rowsOf = iter.Seq2[*row, error]
