package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/sensing"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/noise"
	"github.com/tracekit/tracekit/schema"
)

// framesAhead is how many frames may wait, so that the source runs on while a part is being closed.
const framesAhead = 16

// maxNamed is the most sensors that a message names.
const maxNamed = 5

// includeOffRoad is the remedy for sensors that passed over trains, ships or aircraft.
const includeOffRoad = "to include them, list their edges under edges: in a sensors file"

// recorder senses and writes frames.
type recorder struct {
	options  Options
	manifest schema.Manifest
	sensors  *sensing.Sensors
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
	closed := make(chan struct{})
	var sourceErr error
	go func() {
		defer close(closed)
		sourceErr = readFrames(reading, src, span, frames)
		close(frames)
		src.close(reading)
	}()

	err = r.consume(ctx, frames)
	if err == nil {
		err = sourceErr
	} else {
		stop()
	}
	// The dataset is made safe first, since a source may be slow to close.
	dataset, closeErr := r.writer.Close(err == nil)
	<-closed
	switch {
	case dataset != nil:
		r.noteIdleSensors()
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
		options: o, manifest: m, sensors: sensing.New(m.Sensors, noise.New(m.Noise, m.Seed)),
		progress: Progress{Start: src.first}, end: span.End,
	}
	if o.Started != nil {
		if err := o.Started(&m); err != nil {
			return nil, span, err
		}
	}
	create := datasets.CreateOptions{Describe: r.describe, NoTruth: o.NoTruth, Force: o.Force}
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
	r.manifest.Incidents = f.Incidents
	batches := append(r.sensors.Sense(f), f.Vehicles, f.Passages)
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

func (r *recorder) noteIdleSensors() {
	for table, format := range []string{
		schema.Loops:   "no vehicle passed loop %s",
		schema.Cameras: "camera %s saw nothing: check the bearing, fov, range and edges",
		schema.Tolls:   "toll %s saw nothing: check the bearing, fov, range and edges",
		schema.Probes:  "the probes saw nothing of the vehicle type %s: check the spelling",
	} {
		if idle := r.sensors.Idle(schema.Table(table)); len(idle) > 0 {
			r.options.Warn(fmt.Sprintf(format, words.Some(idle, maxNamed)))
		}
	}
	for table, kind := range []string{schema.Cameras: "camera", schema.Tolls: "toll"} {
		if ids := r.sensors.OnlyOffRoad(schema.Table(table)); len(ids) > 0 {
			r.options.Warn(fmt.Sprintf("%s %s saw only trains, ships or aircraft, and passed over them: %s",
				kind, words.Some(ids, maxNamed), includeOffRoad))
		}
	}
	if r.sensors.Bounds() == nil {
		r.options.Warn("no frame has a vehicle in it: check the scenario's demand, --begin, --end and the period")
	} else if r.manifest.Sensors.Probes.Share > 0 && r.sensors.Injected().Probes.Fixes == 0 {
		r.options.Warn("the probes saw nothing: no vehicle was chosen to carry one")
	}
}

func (r *recorder) noteChangedSightings() {
	ids := r.sensors.PassedOver()
	if len(ids) == 0 {
		return
	}
	r.options.Note(fmt.Sprintf("%s was made by a version whose cameras and tolls report trains, ships and aircraft; "+
		"here %s passed over them, which gives fewer rows and another digest: %s",
		r.options.From, words.Some(ids, maxNamed), includeOffRoad))
}
