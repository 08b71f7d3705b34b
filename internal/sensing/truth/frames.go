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
// With an interpolator, which may be nil, they also have the crossings of its detectors.
func Frames(
	ctx context.Context, d *datasets.Dataset, span frame.Span, interpolator *Interpolator,
) iter.Seq2[*frame.Frame, error] {
	return func(yield func(*frame.Frame, error) bool) {
		r := newFrameReader(ctx, d, span, interpolator)
		defer r.stop()
		if err := r.warmUp(ctx, d); err != nil {
			yield(nil, err)
			return
		}
		for t := span.Begin + span.Period; t <= span.End; t += span.Period {
			f, err := r.read(t)
			err = cmp.Or(ctx.Err(), err)
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(f, nil) {
				return
			}
		}
	}
}

type frameReader struct {
	manifest           *schema.Manifest
	span               frame.Span
	vehicles, passages *frame.Cutter
	more               *moreReader
	interpolator       *Interpolator
}

func newFrameReader(ctx context.Context, d *datasets.Dataset, span frame.Span, in *Interpolator) *frameReader {
	m := d.Manifest()
	open := func(t schema.Table) *frame.Cutter {
		return frame.NewCutter(m.Descriptor(t), d.Batches(ctx, t, m.Date.Add(span.Begin), m.Date.Add(span.End)))
	}
	return &frameReader{m, span, open(schema.Vehicles), open(schema.Passages), newMoreReader(ctx, d, span), in}
}

// warmUp shows the interpolator the frames before the span, so that its crossings do not depend on the begin.
func (r *frameReader) warmUp(ctx context.Context, d *datasets.Dataset) error {
	m := r.manifest
	if r.interpolator == nil {
		return nil
	}
	begin := m.Date.Add(r.span.Begin)
	earlier := frame.NewCutter(m.Descriptor(schema.Vehicles), d.Batches(ctx, schema.Vehicles, m.Begin, begin))
	defer earlier.Stop()
	for at := m.Begin.Add(m.Period()); !at.After(begin); at = at.Add(m.Period()) {
		vehicles, err := earlier.Take(at.Add(-time.Millisecond), at)
		if err != nil {
			return err
		}
		r.interpolator.add(at.Sub(m.Date).Seconds(), vehicles)
		r.interpolator.take()
	}
	return nil
}

func (r *frameReader) stop() {
	r.vehicles.Stop()
	r.passages.Stop()
	r.more.stop()
}

// read returns the frame at the next simulation time.
func (r *frameReader) read(t time.Duration) (*frame.Frame, error) {
	m := r.manifest
	after, stored := m.Date.Add(t-r.span.Period), m.Date.Add(t)
	present, vehiclesErr := r.readVehicles(t)
	passed, passagesErr := r.passages.Take(after, stored)
	if err := cmp.Or(vehiclesErr, passagesErr); err != nil {
		return nil, err
	}
	f := relabel(r.span.Date.Add(t), present, passed)
	if r.interpolator != nil {
		f.Crossings = r.interpolator.take()
	}
	// A dataset stores only the incidents of its whole span.
	if m.Date.Add(r.span.Begin).Equal(m.Begin) && stored.Equal(m.End) {
		f.Incidents = m.Incidents
	}
	return f, r.more.fill(f, after, stored)
}

// readVehicles shows the interpolator every stored frame on the way, even those that a longer period leaves out.
func (r *frameReader) readVehicles(t time.Duration) (vehicles *table.Batch, err error) {
	m := r.manifest
	first := t
	if r.interpolator != nil {
		first = t - r.span.Period + m.Period()
	}
	for at := first; at <= t && err == nil; at += m.Period() {
		vehicles, err = r.vehicles.Take(m.Date.Add(at-time.Millisecond), m.Date.Add(at))
		if r.interpolator != nil {
			r.interpolator.add(at.Seconds(), vehicles)
		}
	}
	return vehicles, err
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
		for _, t := range m.SensorDescriptors() {
			if t.Table.IsOwn() {
				continue
			}
			cutter := frame.NewCutter(t, d.Batches(ctx, t.Table, time.Time{}, time.Time{}))
			defer cutter.Stop()
			cutters = append(cutters, cutter)
		}
		span := frame.Span{Date: m.Date, Begin: m.Begin.Sub(m.Date), End: m.End.Sub(m.Date), Period: m.Period()}
		for f, err := range Frames(ctx, d, span, nil) {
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
