package column

import "slices"

// Batch is consecutive rows of one table. Once handed on it is read-only.
// Its fields are unexported so that schema.Batch, which has the same
// underlying type, shows none of them.
type Batch struct {
	table   int
	times   []int64
	columns []Column
	next    int64
}

// Column is one column's values. Its Kind decides which fields are in use.
type Column struct {
	Ints  []int64  // Int and Fixed: a value a row. List: all rows' items.
	Ends  []int32  // List: where each row's items end.
	Codes []int32  // Text: each row's place in Words.
	Words []string // Text: the dictionary, which may repeat a word.
}

// New returns an empty batch of Layouts[table] with room for some rows.
func New(table, rows int) *Batch {
	specs := Layouts[table].Columns
	b := &Batch{table: table, times: make([]int64, 0, rows), columns: make([]Column, len(specs))}
	for i, spec := range specs {
		if spec.Kind == Text {
			b.columns[i].Codes = make([]int32, 0, rows)
		} else {
			b.columns[i].Ints = make([]int64, 0, rows)
		}
	}
	return b
}

// Table returns the batch's place in Layouts.
func (b *Batch) Table() int { return b.table }

// Layout returns the layout of the batch's table.
func (b *Batch) Layout() *Layout { return &Layouts[b.table] }

// Len returns the number of rows.
func (b *Batch) Len() int { return len(b.times) }

// Times returns each row's time in Unix milliseconds.
func (b *Batch) Times() []int64 { return b.times }

// SetTimes replaces the time column.
func (b *Batch) SetTimes(times []int64) { b.times = times }

// Next returns the earliest time that a later batch of the same stream may
// hold. It lets a reader move past a quiet sensor without waiting for a row.
func (b *Batch) Next() int64 { return b.next }

// SetNext sets what Next returns.
func (b *Batch) SetNext(millis int64) { b.next = millis }

// Column returns the i-th column after the time.
func (b *Batch) Column(i int) *Column { return &b.columns[i] }

// AddRow starts a row. The caller then adds one value to each column.
func (b *Batch) AddRow(millis int64) { b.times = append(b.times, millis) }

// Slice returns rows [from, to), sharing their memory.
func (b *Batch) Slice(from, to int) *Batch {
	s := &Batch{table: b.table, times: b.times[from:to], columns: slices.Clone(b.columns), next: b.next}
	for i, spec := range b.Layout().Columns {
		c := &s.columns[i]
		switch spec.Kind {
		case Text:
			c.Codes = c.Codes[from:to]
		case Int, Fixed:
			c.Ints = c.Ints[from:to]
		case List:
			*c = Column{}
			for row := from; row < to; row++ {
				c.AddList(b.columns[i].List(row))
			}
		}
	}
	return s
}

// AddInt adds a value to an Int or Fixed column.
func (c *Column) AddInt(value int64) { c.Ints = append(c.Ints, value) }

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

// List returns a row of a List column.
func (c *Column) List(row int) []int64 {
	var start int32
	if row > 0 {
		start = c.Ends[row-1]
	}
	return c.Ints[start:c.Ends[row]]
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
