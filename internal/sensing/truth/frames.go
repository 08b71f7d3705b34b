// Package truth turns a dataset's truth back into frames, and holds its sensor rows against them.
package truth

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/column"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/schema"
)

// Frames yields a span's frames, whose date and period may differ from the dataset's.
func Frames(ctx context.Context, d *datasets.Dataset, span frame.Span) iter.Seq2[*frame.Frame, error] {
	return func(yield func(*frame.Frame, error) bool) {
		m := d.Manifest()
		date := m.Date
		open := func(table schema.Table) *frame.Cutter {
			return frame.NewCutter(table, d.Batches(ctx, table, date.Add(span.Begin), date.Add(span.End)))
		}
		vehicles, passages := open(schema.Vehicles), open(schema.Passages)
		defer vehicles.Stop()
		defer passages.Stop()
		for t := span.Begin + span.Period; t <= span.End; t += span.Period {
			stored := date.Add(t)
			present, vehiclesErr := vehicles.Take(stored.Add(-time.Millisecond), stored)
			passed, passagesErr := passages.Take(stored.Add(-span.Period), stored)
			if err := cmp.Or(ctx.Err(), vehiclesErr, passagesErr); err != nil {
				yield(nil, err)
				return
			}
			f := relabel(span.Date.Add(t), present, passed)
			if date.Add(span.Begin).Equal(m.Begin) && stored.Equal(m.End) { // only the whole span's are stored
				f.Incidents = m.Incidents
			}
			if !yield(f, nil) {
				return
			}
		}
	}
}

// relabel gives stored rows a frame's time, which differs under another date or period.
func relabel(t time.Time, vehicles, passages *column.Batch) *frame.Frame {
	if vehicles.Len() > 0 && vehicles.Times()[0] != t.UnixMilli() {
		vehicles.SetTimes(slices.Repeat([]int64{t.UnixMilli()}, vehicles.Len()))
	}
	var passed []frame.Passage
	for p := range (*schema.Batch)(passages).Passages() {
		passed = append(passed, frame.Passage{Detector: p.DetectorID, Vehicle: p.VehicleID})
	}
	return &frame.Frame{Time: t, Vehicles: vehicles, Passages: frame.PassageBatch(t, passed)}
}

// Instant is one frame with the dataset's sensor rows of that time, by table.
type Instant struct {
	*frame.Frame
	Stored []*column.Batch
}

// Instants yields the whole of a dataset that has its truth.
func Instants(ctx context.Context, d *datasets.Dataset) iter.Seq2[Instant, error] {
	return func(yield func(Instant, error) bool) {
		m := d.Manifest()
		var cutters []*frame.Cutter
		for _, table := range schema.SensorTables() {
			cutter := frame.NewCutter(table, d.Batches(ctx, table, time.Time{}, time.Time{}))
			defer cutter.Stop()
			cutters = append(cutters, cutter)
		}
		for f, err := range Frames(ctx, d, frame.Span{Date: m.Date, Begin: m.Begin.Sub(m.Date), End: m.End.Sub(m.Date), Period: m.Period()}) {
			instant := Instant{f, make([]*column.Batch, len(cutters))}
			for i := 0; err == nil && i < len(cutters); i++ {
				instant.Stored[i], err = cutters[i].Take(f.Time.Add(-m.Period()), f.Time)
			}
			if !yield(instant, err) || err != nil {
				return
			}
		}
	}
}
