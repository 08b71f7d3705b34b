package table

import (
	"cmp"
	"slices"
	"strings"
)

// Slice returns the rows [from, to), which share their memory with b.
func (b *Batch) Slice(from, to int) *Batch {
	s := &Batch{table: b.table, times: b.times[from:to], columns: slices.Clone(b.columns), next: b.next}
	for i := range s.columns {
		c := &s.columns[i]
		switch c.Kind {
		case Text:
			c.Codes = c.Codes[from:to]
		case Int, Decimal:
			c.Ints = c.Ints[from:to]
		case List:
			if from > 0 {
				c.start = c.Ends[from-1]
			}
			c.Ends = c.Ends[from:to]
		}
	}
	return s
}

// Between returns the rows [from, to) whose times lie in (after, through].
func (b *Batch) Between(after, through int64) (from, to int) {
	from, _ = slices.BinarySearch(b.times, after+1)
	to, _ = slices.BinarySearch(b.times, through+1)
	return min(from, to), to
}

// Concat returns the rows of a and then those of b. It copies only if both have some.
func Concat(a, b *Batch) *Batch {
	switch {
	case a.Len() == 0:
		return b
	case b.Len() == 0:
		return a
	}
	joined := a.Empty(a.Len() + b.Len())
	for _, part := range []*Batch{a, b} {
		for row := range part.times {
			joined.copyRow(part, row)
		}
	}
	return joined
}

// copyRow adds a row of another batch of the same table.
func (b *Batch) copyRow(from *Batch, row int) {
	b.AddRow(from.times[row])
	for i := range b.columns {
		c, source := &b.columns[i], &from.columns[i]
		switch c.Kind {
		case Text:
			c.AddText(source.Text(row))
		case Int, Decimal:
			c.AddInt(source.Ints[row])
		case List:
			c.AddList(source.List(row))
		}
	}
}

// Gather returns a new batch of some rows, which may repeat. It shares only the words with b.
func (b *Batch) Gather(rows []int32) *Batch {
	g := &Batch{table: b.table, times: pick(b.times, rows), columns: make([]Column, len(b.columns)), next: b.next}
	for i := range b.columns {
		source := &b.columns[i]
		c := source.empty()
		switch c.Kind {
		case Text:
			c.Codes = pick(source.Codes, rows)
			c.Words = source.Words
		case Int, Decimal:
			c.Ints = pick(source.Ints, rows)
		case List:
			for _, row := range rows {
				c.AddList(source.List(int(row)))
			}
		}
		g.columns[i] = c
	}
	return g
}

func pick[T any](values []T, rows []int32) []T {
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = values[row]
	}
	return picked
}

// Filter returns the rows that a function keeps.
func (b *Batch) Filter(keeps func(row int) bool) *Batch {
	var rows []int32
	for row := range b.times {
		if keeps(row) {
			rows = append(rows, int32(row))
		}
	}
	return b.Gather(rows)
}

// Detach gives a gathered batch its own copy of just the words that it uses, and returns it.
func (b *Batch) Detach() *Batch {
	for i := range b.columns {
		shared := b.columns[i]
		b.columns[i].Codes, b.columns[i].Words = nil, nil
		for row := range shared.Codes {
			b.columns[i].AddText(strings.Clone(shared.Text(row)))
		}
	}
	return b
}

// Order lists the Text columns that order the rows of one instant.
type Order []int

// Compare orders row i of a against row k of b: by time, and then by the order's columns.
func (o Order) Compare(a *Batch, i int, b *Batch, k int) int {
	result := cmp.Compare(a.times[i], b.times[k])
	for _, column := range o {
		if result == 0 {
			result = strings.Compare(a.columns[column].Text(i), b.columns[column].Text(k))
		}
	}
	return result
}

// Equal reports whether two batches of one table hold the same rows.
func Equal(a, b *Batch) bool {
	if !slices.Equal(a.times, b.times) {
		return false
	}
	for i := range a.columns {
		for row := range a.times {
			if !equalValues(&a.columns[i], &b.columns[i], row) {
				return false
			}
		}
	}
	return true
}

func equalValues(x, y *Column, row int) bool {
	switch x.Kind {
	case Text:
		return x.Text(row) == y.Text(row)
	case List:
		return slices.Equal(x.List(row), y.List(row))
	default:
		return x.Ints[row] == y.Ints[row]
	}
}
