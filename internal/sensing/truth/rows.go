package truth

import (
	"errors"
	"slices"
	"time"

	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/schema"
)

// Rows turns frames into the rows of a manifest's MoreTruth, apart from the roads.
// A crossing or an event is stored in the order of its begin, so it waits until it and all before it have ended.
type Rows struct {
	manifest  *schema.Manifest
	builders  map[schema.Table]*schema.Builder
	crossings backlog[crossingKey]
	events    backlog[eventKey]
}

type crossingKey struct {
	detector, vehicle string
	entry             float64
}

func keyOf(c frame.Crossing) crossingKey { return crossingKey{c.Detector, c.Vehicle, c.Entry} }

// longestCrossing is when a stay goes on in a new row. Otherwise one parked car would keep all later rows in memory.
const longestCrossing = 15 * time.Minute

type eventKey struct {
	begin                 int64
	kind, subject, detail string
}

// NewRows starts at a manifest's begin.
func NewRows(m schema.Manifest) *Rows {
	r := &Rows{manifest: &m, builders: map[schema.Table]*schema.Builder{}}
	for _, t := range m.MoreTruth {
		r.builders[t] = schema.NewBuilder(m.Descriptor(t))
	}
	return r
}

// Add takes the next frame, and returns the rows that can no longer change.
// faults replace those of the frame, which belong to the sensors of another dataset.
func (r *Rows) Add(f *frame.Frame, faults []frame.Event) ([]*schema.Batch, error) {
	for _, c := range f.Crossings {
		key := keyOf(c)
		since, isOpen := r.crossings.openSince(key)
		if isOpen && !c.Left && f.Time.Sub(since) >= longestCrossing {
			c.Leave, c.Left = f.Time.Sub(r.manifest.Date).Seconds(), true
		}
		if c.Left || !isOpen {
			r.crossings.put(key, crossingRow(c, f.Time.Add(-r.manifest.Period()), f.Time), c.Left)
		}
	}
	events := slices.Concat(slices.DeleteFunc(slices.Clone(f.Events), isFault), faults)
	slices.SortStableFunc(events, frame.CompareEvents)
	for _, e := range events {
		r.events.put(eventKey{e.Begin.UnixMilli(), e.Kind, e.Subject, e.Detail}, eventRow(e), !e.Ongoing)
	}
	var states []schema.Row
	for _, change := range f.Signals {
		states = append(states, schema.Row{Time: change.Time, Values: []any{change.ID, change.State}})
	}
	return r.batches(r.crossings.takeEnded(), r.events.takeEnded(), states)
}

func isFault(e frame.Event) bool { return e.Kind == frame.SensorFault }

// Unfinished returns the rows that still wait.
func (r *Rows) Unfinished() ([]*schema.Batch, error) {
	return r.batches(r.crossings.waiting(), r.events.waiting(), nil)
}

func (r *Rows) batches(crossings, events, states []schema.Row) (batches []*schema.Batch, err error) {
	add := func(t schema.Table, rows []schema.Row) {
		builder := r.builders[t]
		if builder == nil || len(rows) == 0 {
			return
		}
		for _, row := range rows {
			err = errors.Join(err, builder.Add(row))
		}
		batches = append(batches, builder.Batch())
	}
	add(schema.Crossings, crossings)
	add(schema.Events, events)
	add(schema.SignalStates, states)
	return batches, err
}

// backlog holds rows in the order in which they began. The zero value is ready for use.
type backlog[K comparable] struct {
	queue []*pendingRow
	open  map[K]*pendingRow
}

type pendingRow struct {
	row   schema.Row
	ended bool
}

// openSince returns the time of a row that has not ended, if there is one.
func (b *backlog[K]) openSince(key K) (since time.Time, isOpen bool) {
	if pending := b.open[key]; pending != nil {
		return pending.row.Time, true
	}
	return time.Time{}, false
}

// put adds a row, or gives new values to one that has not ended. That keeps its time.
func (b *backlog[K]) put(key K, row schema.Row, ended bool) {
	pending := b.open[key]
	if pending == nil {
		pending = &pendingRow{row: row}
		b.queue = append(b.queue, pending)
	}
	pending.row.Values, pending.ended = row.Values, ended
	if ended {
		delete(b.open, key)
		return
	}
	if b.open == nil {
		b.open = map[K]*pendingRow{}
	}
	b.open[key] = pending
}

// takeEnded removes the rows before the first that has not ended.
func (b *backlog[K]) takeEnded() (rows []schema.Row) {
	for ; len(b.queue) > 0 && b.queue[0].ended; b.queue = b.queue[1:] {
		rows = append(rows, b.queue[0].row)
	}
	return rows
}

func (b *backlog[K]) waiting() (rows []schema.Row) {
	for _, pending := range b.queue {
		rows = append(rows, pending.row)
	}
	return rows
}
