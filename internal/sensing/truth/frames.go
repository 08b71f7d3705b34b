// Package truth turns a dataset's truth back into frames, and holds its sensor rows against them.
package truth

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// Frames yields a span's frames, whose date and period may differ from the dataset's.
func Frames(ctx context.Context, d *datasets.Dataset, span frame.Span) iter.Seq2[*frame.Frame, error] {
	return func(yield func(*frame.Frame, error) bool) {
		m := d.Manifest()
		date := m.Date
		open := func(t schema.Table) *frame.Cutter {
			return frame.NewCutter(m.Descriptor(t), d.Batches(ctx, t, date.Add(span.Begin), date.Add(span.End)))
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
			// A dataset stores only the incidents of its whole span.
			if date.Add(span.Begin).Equal(m.Begin) && stored.Equal(m.End) {
				f.Incidents = m.Incidents
			}
			if !yield(f, nil) {
				return
			}
		}
	}
}

// relabel gives stored rows a frame's time, which differs under another date or period.
func relabel(t time.Time, vehicles, passages *table.Batch) *frame.Frame {
	if vehicles.Len() > 0 && vehicles.Times()[0] != t.UnixMilli() {
		vehicles.SetTimes(slices.Repeat([]int64{t.UnixMilli()}, vehicles.Len()))
	}
	var passed []frame.Passage
	for p := range (*schema.Batch)(passages).Passages() {
		passed = append(passed, frame.Passage{Detector: p.DetectorID, Vehicle: p.VehicleID})
	}
	return &frame.Frame{Time: t, Vehicles: vehicles, Passages: frame.PassageBatch(t, passed)}
}

// Instant is one frame with the rows of the built-in sensor tables at that time.
type Instant struct {
	*frame.Frame
	Stored []*table.Batch
}

// Instants yields the whole of a dataset that has its truth.
func Instants(ctx context.Context, d *datasets.Dataset) iter.Seq2[Instant, error] {
	return func(yield func(Instant, error) bool) {
		m := d.Manifest()
		var cutters []*frame.Cutter
		for _, t := range schema.SensorTables() {
			cutter := frame.NewCutter(m.Descriptor(t), d.Batches(ctx, t, time.Time{}, time.Time{}))
			defer cutter.Stop()
			cutters = append(cutters, cutter)
		}
		span := frame.Span{Date: m.Date, Begin: m.Begin.Sub(m.Date), End: m.End.Sub(m.Date), Period: m.Period()}
		for f, err := range Frames(ctx, d, span) {
			instant := Instant{f, make([]*table.Batch, len(cutters))}
			for i := 0; err == nil && i < len(cutters); i++ {
				instant.Stored[i], err = cutters[i].Take(f.Time.Add(-m.Period()), f.Time)
			}
			if !yield(instant, err) || err != nil {
				return
			}
		}
	}
}
