package column

import (
	"cmp"
	"slices"
	"strings"
)

// Slice returns rows [from, to), sharing their memory.
func (b *Batch) Slice(from, to int) *Batch {
	s := &Batch{table: b.table, times: b.times[from:to], columns: slices.Clone(b.columns), next: b.next}
	for i, spec := range b.Layout().Columns {
		switch c := &s.columns[i]; spec.Kind {
		case Text:
			c.Codes = c.Codes[from:to]
		case Int, Fixed:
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
	joined := New(a.table, a.Len()+b.Len())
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
		switch c, source := &b.columns[i], &from.columns[i]; b.Layout().Columns[i].Kind {
		case Text:
			c.AddText(source.Text(row))
		case Int, Fixed:
			c.AddInt(source.Ints[row])
		case List:
			c.AddList(source.List(row))
		}
	}
}

// Gather returns a new batch of some rows, which may repeat. It shares only the words.
func (b *Batch) Gather(rows []int32) *Batch {
	g := &Batch{table: b.table, times: pick(b.times, rows), columns: make([]Column, len(b.columns)), next: b.next}
	for i, spec := range b.Layout().Columns {
		switch c, source := &g.columns[i], &b.columns[i]; spec.Kind {
		case Text:
			c.Codes, c.Words = pick(source.Codes, rows), source.Words
		case Int, Fixed:
			c.Ints = pick(source.Ints, rows)
		case List:
			for _, row := range rows {
				c.AddList(source.List(int(row)))
			}
		}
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

// Compare orders a row of a against a row of b, as their table is sorted.
func Compare(a *Batch, i int, b *Batch, k int) int {
	order := cmp.Compare(a.times[i], b.times[k])
	for _, col := range a.Layout().Order {
		if order == 0 {
			order = strings.Compare(a.columns[col].Text(i), b.columns[col].Text(k))
		}
	}
	return order
}

// Equal reports whether two batches of one table hold the same rows.
func Equal(a, b *Batch) bool {
	if !slices.Equal(a.times, b.times) {
		return false
	}
	for i, spec := range a.Layout().Columns {
		x, y := &a.columns[i], &b.columns[i]
		for row := range a.times {
			switch spec.Kind {
			case Text:
				if x.Text(row) != y.Text(row) {
					return false
				}
			case Int, Fixed:
				if x.Ints[row] != y.Ints[row] {
					return false
				}
			case List:
				if !slices.Equal(x.List(row), y.List(row)) {
					return false
				}
			}
		}
	}
	return true
}
