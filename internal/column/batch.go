package column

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
	start int32    // List: where the first row's items start.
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
	start := c.start
	if row > 0 {
		start = c.Ends[row-1]
	}
	return c.Ints[start:c.Ends[row]]
}
