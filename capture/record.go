package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/sensing"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/sensing/truth"
	"github.com/tracekit/tracekit/schema"
)

// framesAhead is how many frames may wait, so that the source runs on while a part is being closed.
const framesAhead = 16

// recorder senses and writes frames.
type recorder struct {
	options  Options
	manifest schema.Manifest
	sensors  *sensing.Sensors
	truth    *truth.Rows
	roads    frame.Roads // It is nil once they are written.
	writer   *datasets.Writer
	progress Progress
	end      time.Duration // as planned, or 0
}

// record reads a source to its end, and closes it.
func record(ctx context.Context, src *source, o Options) (*datasets.Dataset, error) {
	r, span, err := newRecorder(src, o)
	if err != nil {
		src.close(ctx)
		return nil, err
	}

	reading, stop := context.WithCancel(ctx)
	defer stop()
	frames := make(chan *frame.Frame, framesAhead)
	read := make(chan struct{})
	var sourceErr error
	go func() {
		defer close(read)
		sourceErr = readFrames(reading, src, span, frames)
		close(frames)
	}()

	err = r.consume(ctx, frames)
	if err == nil {
		err = sourceErr
	} else {
		stop()
	}
	// The dataset is made safe first, since a source may be slow to close.
	dataset, closeErr := r.writer.Close(err == nil)
	<-read
	src.close(reading)
	switch {
	case dataset != nil:
		r.noteIdleSensors()
		warnOfIdleFaults(dataset.Manifest(), o)
		if src.predatesOffRoad {
			r.noteChangedSightings()
		}
	case err == nil && closeErr == nil:
		err = fmt.Errorf("the source has %w after the begin: choose an earlier --begin", ErrNoFrames)
	}
	return dataset, errors.Join(err, closeErr)
}

func newRecorder(src *source, o Options) (*recorder, frame.Span, error) {
	span, err := src.plan(o)
	if err != nil {
		return nil, span, err
	}
	m := src.manifest
	r := &recorder{
		options: o, manifest: m, sensors: sensing.New(m), truth: truth.NewRows(m), roads: src.roads,
		progress: Progress{Start: src.first}, end: span.End,
	}
	if o.Started != nil {
		if err := o.Started(&m); err != nil {
			return nil, span, err
		}
	}
	create := datasets.CreateOptions{
		Describe: r.describe, Unfinished: r.truth.Unfinished, NoTruth: o.NoTruth, Force: o.Force,
		SameVehicles: src.sameVehicles(),
	}
	r.writer, err = datasets.Create(o.Output, create)
	return r, span, err
}

// readFrames sends a source's frames to a channel, until the source or ctx ends.
func readFrames(ctx context.Context, src *source, span frame.Span, frames chan<- *frame.Frame) error {
	for f, err := range src.frames(ctx, span) {
		if err != nil {
			return err
		}
		select {
		case frames <- f:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return context.Cause(ctx)
}

func (r *recorder) describe() schema.Manifest {
	m := r.manifest
	m.Sensors = r.sensors.Layout()
	m.Injected = r.sensors.Injected()
	m.Bounds = r.sensors.Bounds()
	return m
}

// consume senses and writes each frame. It returns nil only once the channel is closed.
func (r *recorder) consume(ctx context.Context, frames <-chan *frame.Frame) error {
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case f, more := <-frames:
			if !more {
				return context.Cause(ctx)
			}
			if err := r.add(f); err != nil {
				return err
			}
			r.report(f)
		}
	}
}

func (r *recorder) report(f *frame.Frame) {
	p := &r.progress
	p.Now = f.Time.Sub(r.manifest.Date)
	p.Done = cmp.Or(f.Done, -1)
	if r.end != 0 {
		p.Done = max(p.Done, float64(p.Now-p.Start)/float64(r.end-p.Start))
	}
	if r.options.Progress != nil {
		r.options.Progress(*p)
	}
}

func (r *recorder) add(f *frame.Frame) error {
	if f.Vehicles == nil { // Such a frame comes before the begin, and only shows progress.
		return nil
	}
	if f.Grid != nil {
		r.manifest.Grid.Points = f.Grid
	}
	if f.Lengths != nil {
		r.manifest.VehicleLengths = f.Lengths
	}
	r.manifest.Incidents = f.Incidents
	batches := append(r.sensors.Sense(f), f.Vehicles, f.Passages)
	if err := r.addMoreTruth(f); err != nil {
		return err
	}
	for _, b := range batches {
		b.SetNext(f.Time.Add(r.manifest.Period()).UnixMilli())
		if err := r.writer.Write((*schema.Batch)(b)); err != nil {
			return err
		}
		if !schema.Table(b.Table()).IsTruth() {
			r.progress.Messages += int64(b.Len())
		}
	}
	if err := r.writer.Advance(f.Time); err != nil || r.options.Batch == nil {
		return err
	}
	for _, b := range batches {
		if err := r.options.Batch((*schema.Batch)(b)); err != nil {
			return err
		}
	}
	return nil
}

func (r *recorder) addMoreTruth(f *frame.Frame) error {
	if r.options.NoTruth {
		return nil
	}
	batches, err := r.truth.Add(f, r.sensors.Faults())
	if err != nil {
		return err
	}
	if r.roads != nil {
		roads, err := truth.RoadRows(&r.manifest, r.roads)
		if err != nil {
			return err
		}
		batches = append(batches, roads)
		r.roads = nil
	}
	for _, b := range batches {
		if err := r.writer.Write(b); err != nil {
			return err
		}
	}
	return nil
}
