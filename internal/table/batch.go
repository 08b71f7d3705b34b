// Package table holds rows in memory, column by column. It is the inside of
// schema.Batch, which users see only as an opaque value.
package table

import "slices"

// Batch is consecutive rows of one table. It is read-only once it has been handed on.
// Its fields are unexported so that schema.Batch, which has the same underlying type, shows none of them.
type Batch struct {
	table   int
	times   []int64
	columns []Column
	next    int64
}

// New returns an empty batch of the table with some number. The columns give only their Type.
func New(table int, columns []Column) *Batch { return &Batch{table: table, columns: columns} }

// Empty returns a new batch of the same table, with room for some rows.
func (b *Batch) Empty(rows int) *Batch {
	empty := &Batch{table: b.table, times: make([]int64, 0, rows), columns: make([]Column, len(b.columns))}
	for i := range b.columns {
		c := Column{Type: b.columns[i].Type}
		if c.Kind.HasWords() {
			c.Codes = make([]int32, 0, rows)
		} else {
			c.Ints = make([]int64, 0, rows)
		}
		empty.columns[i] = c
	}
	return empty
}

// SameType reports whether two batches are of one table, with the same types of column.
func SameType(a, b *Batch) bool {
	same := func(x, y Column) bool { return x.Type == y.Type }
	return a.table == b.table && slices.EqualFunc(a.columns, b.columns, same)
}

// Table returns the number of the batch's table, which is its schema.Table.
func (b *Batch) Table() int { return b.table }

// Len returns the number of rows.
func (b *Batch) Len() int { return len(b.times) }

// Size returns about how many bytes the rows would take if no word were shared.
func (b *Batch) Size() int {
	size := 8 * b.Len()
	for i := 0; i < len(b.columns) && b.Len() > 0; i++ {
		c := &b.columns[i]
		from, _ := c.Items(0)
		_, to := c.Items(b.Len() - 1)
		size += 8 * (to - from)
		if c.Kind.HasWords() {
			for _, code := range c.Codes[from:to] {
				size += len(c.Words[code])
			}
		}
	}
	return size
}

// Width returns the number of columns after the time.
func (b *Batch) Width() int { return len(b.columns) }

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
