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
		if c.Nullable {
			c.Nulls = c.Nulls[from:to]
		}
		switch {
		case c.IsList:
			if from > 0 {
				c.start = c.Ends[from-1]
			}
			c.Ends = c.Ends[from:to]
		case c.Kind.HasWords():
			c.Codes = c.Codes[from:to]
		default:
			c.Ints = c.Ints[from:to]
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
		for row, millis := range part.times {
			joined.CopyRow(part, row, millis)
		}
	}
	return joined
}

// CopyRow adds a row of another batch of the same type, and gives it a time.
func (b *Batch) CopyRow(source *Batch, row int, millis int64) {
	b.AddRow(millis)
	for i := range b.columns {
		b.columns[i].copyRow(&source.columns[i], row)
	}
}

// copyRow adds a row of another column of the same type.
func (c *Column) copyRow(source *Column, row int) {
	from, to := source.Items(row)
	for item := from; item < to; item++ {
		if c.Kind.HasWords() {
			c.AddText(source.Text(item))
		} else {
			c.AddInt(source.Ints[item])
		}
	}
	c.endRow(source.IsNull(row))
}

// Gather returns a new batch of some rows, which may repeat. It shares only the words with b.
func (b *Batch) Gather(rows []int32) *Batch {
	g := &Batch{table: b.table, times: pick(b.times, rows), columns: make([]Column, len(b.columns)), next: b.next}
	for i := range b.columns {
		g.columns[i] = b.columns[i].gather(rows)
	}
	return g
}

func (c *Column) gather(rows []int32) Column {
	g := Column{Type: c.Type}
	switch {
	case c.IsList:
		g.Ends = make([]int32, 0, len(rows))
		if !c.Kind.HasWords() {
			g.Ints = make([]int64, 0, c.countItems(rows))
		}
		for _, row := range rows {
			g.copyRow(c, int(row))
		}
		return g
	case c.Kind.HasWords():
		g.Codes = pick(c.Codes, rows)
		g.Words = c.Words
	default:
		g.Ints = pick(c.Ints, rows)
	}
	if c.Nullable {
		g.Nulls = pick(c.Nulls, rows)
	}
	return g
}

func (c *Column) countItems(rows []int32) (items int) {
	for _, row := range rows {
		from, to := c.Items(int(row))
		items += to - from
	}
	return items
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
		for item := range shared.Codes {
			b.columns[i].AddText(strings.Clone(shared.Text(item)))
		}
	}
	return b
}

// Order lists the Text columns that order the rows of one instant.
type Order []int

// Sorted returns a new batch with the rows in some order. Rows that are equal in it stay as they were.
func (b *Batch) Sorted(order Order) *Batch {
	rows := make([]int32, b.Len())
	for i := range rows {
		rows[i] = int32(i)
	}
	slices.SortStableFunc(rows, func(i, k int32) int { return order.Compare(b, int(i), b, int(k)) })
	return b.Gather(rows)
}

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
