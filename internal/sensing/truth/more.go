package truth

import (
	"context"
	"slices"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/filter"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/schema"
)

// moreReader puts a dataset's crossings, events and signal states back into its frames.
type moreReader struct {
	cutters map[schema.Table]*frame.Cutter
	// shift is how much later the frames' date is than the dataset's.
	shift   time.Duration
	date    time.Time // This is the frames' date.
	staying []storedCrossing
}

type storedCrossing struct {
	frame.Crossing
	end time.Time
}

func newMoreReader(ctx context.Context, d *datasets.Dataset, span frame.Span) *moreReader {
	m := d.Manifest()
	r := &moreReader{cutters: map[schema.Table]*frame.Cutter{}, shift: span.Date.Sub(m.Date), date: span.Date}
	begin, end := m.Date.Add(span.Begin), m.Date.Add(span.End)
	for _, t := range m.MoreTruth {
		if t != schema.Roads {
			rows := filter.Holding(m.Descriptor(t), d.Batches(ctx, t, time.Time{}, end), begin, end)
			r.cutters[t] = frame.NewCutter(m.Descriptor(t), rows)
		}
	}
	return r
}

func (r *moreReader) stop() {
	for _, cutter := range r.cutters {
		cutter.Stop()
	}
}

// fill gives a frame what began in [from, to), which are the dataset's own times.
func (r *moreReader) fill(f *frame.Frame, from, to time.Time) error {
	for t, cutter := range r.cutters {
		rows, err := cutter.Take(from.Add(-time.Millisecond), to.Add(-time.Millisecond))
		if err != nil {
			return err
		}
		for row := range (*schema.Batch)(rows).Rows() {
			r.add(f, t, row)
		}
	}
	hasLeft := func(c storedCrossing) bool { return c.Left && !c.end.After(to) }
	for _, c := range r.staying {
		if !hasLeft(c) {
			c.Leave, c.Left, c.Passed = 0, false, false
		}
		f.Crossings = append(f.Crossings, c.Crossing)
	}
	r.staying = slices.DeleteFunc(r.staying, hasLeft)
	frame.SortCrossings(f.Crossings)
	return nil
}

func (r *moreReader) add(f *frame.Frame, t schema.Table, row schema.Row) {
	row.Time = row.Time.Add(r.shift)
	switch t {
	case schema.Crossings:
		c, end := crossingOf(row)
		if c.Entry < row.Time.Sub(r.date).Seconds() { // It may go on from a row that was cut short.
			r.staying = slices.DeleteFunc(r.staying, func(earlier storedCrossing) bool {
				return !earlier.Passed && keyOf(earlier.Crossing) == keyOf(c)
			})
		}
		r.staying = append(r.staying, storedCrossing{c, end})
	case schema.Events:
		e := eventOf(row)
		if !e.End.IsZero() {
			e.End = e.End.Add(r.shift)
		}
		f.Events = append(f.Events, e)
	default:
		id, state := orZero[string](row.Values[0]), orZero[string](row.Values[1])
		f.Signals = append(f.Signals, frame.SignalChange{Time: row.Time, ID: id, State: state})
	}
}
