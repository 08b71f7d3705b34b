package capture

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/column"
	"github.com/tracekit/tracekit/internal/frame"
	"github.com/tracekit/tracekit/internal/geo"
	"github.com/tracekit/tracekit/internal/layout"
	"github.com/tracekit/tracekit/noise"
	"github.com/tracekit/tracekit/schema"
)

// openTruth takes frames from a dataset. Its sensors, noise, seed and date stand unless others are given.
func openTruth(o Options, file *layout.File) (*source, error) {
	parent, err := datasets.Open(o.From)
	if err != nil {
		return nil, err
	}
	old := parent.Manifest()
	switch {
	case old.TruthDigest == "":
		return nil, fmt.Errorf("%s has no truth, as it was made with --no-truth: use a copy that has it, or capture the scenario again", o.From)
	case o.Net != "" || o.Origin != (schema.Position{}):
		return nil, fmt.Errorf("%s already holds latitudes and longitudes: leave out --net and --origin", o.From)
	case !old.Complete:
		o.Warn(o.From + " is incomplete: its capture ended early")
	}
	m := schema.Manifest{
		Date: old.Date, Seed: old.Seed, Sensors: old.Sensors, Noise: noise.Default(),
		Provenance: old.Provenance, Detectors: old.Detectors, Grid: old.Grid,
	}
	m.Provenance.Parent = old.Digest
	if file != nil {
		if m.Provenance.Source == "fcd" {
			dropUnfed(file, m.Provenance.Lacks, o)
		}
		if m.Sensors, err = file.Resolve(siteOf(old)); err != nil {
			return nil, err
		}
	}
	switch {
	case file != nil && file.SetsNoise:
		m.Noise = file.Noise
	case !old.Noise.IsNone():
		m.Noise = old.Noise
	case !o.NoNoise:
		o.Note(o.From + " has no noise, and this capture has the default; --noise none keeps it off")
	}
	return &source{
		manifest: m, first: old.Begin.Sub(old.Date), last: old.End.Sub(old.Date), close: func(context.Context) {},
		frames: func(ctx context.Context, span frame.Span) iter.Seq2[*frame.Frame, error] {
			return truthFrames(ctx, parent, span)
		},
	}, nil
}

func siteOf(m *schema.Manifest) layout.Site {
	grid, gridErr := geo.GridOf(m.Grid.Points)
	return layout.Site{
		Name: "the truth", Step: m.Period(), StepName: "the period that the truth was stored with",
		Bounds: m.Bounds, Detectors: m.Detectors,
		NoNewLoops: "the truth holds passages only where its capture had detectors: capture the scenario again",
		Locate: func(xy geo.XY) (geo.Point, error) {
			if gridErr != nil {
				return geo.Point{}, gridErr
			}
			at, _, ok := grid.Locate(xy, 0)
			if !ok {
				return at, errors.New("its x and y lie off the dataset's roads: move it, or give lat and lon")
			}
			return at, nil
		},
	}
}

func truthFrames(ctx context.Context, parent *datasets.Dataset, span frame.Span) iter.Seq2[*frame.Frame, error] {
	return func(yield func(*frame.Frame, error) bool) {
		date := parent.Manifest().Date
		open := func(table schema.Table) *truthReader {
			r := &truthReader{rest: column.New(int(table), 0)}
			r.next, r.stop = iter.Pull2(parent.Batches(ctx, table, date.Add(span.Begin), date.Add(span.End)))
			return r
		}
		vehicles, passages := open(schema.Vehicles), open(schema.Passages)
		defer vehicles.stop()
		defer passages.stop()
		for t := span.Begin + span.Period; t <= span.End; t += span.Period {
			stored := date.Add(t)
			present, vehiclesErr := vehicles.take(stored.Add(-time.Millisecond), stored)
			passed, passagesErr := passages.take(stored.Add(-span.Period), stored)
			if err := errors.Join(vehiclesErr, passagesErr); err != nil {
				yield(nil, err)
				return
			}
			if !yield(relabel(span.Date.Add(t), present, passed), nil) {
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

// truthReader cuts one table's batches at the frames.
type truthReader struct {
	next func() (*schema.Batch, error, bool)
	stop func()
	rest *column.Batch
}

// take returns the rows in (after, through], and passes over those before.
func (r *truthReader) take(after, through time.Time) (*column.Batch, error) {
	taken := r.rest.Slice(0, 0)
	for {
		from, to := r.rest.Between(after.UnixMilli(), through.UnixMilli())
		taken = column.Concat(taken, r.rest.Slice(from, to))
		if r.rest = r.rest.Slice(to, r.rest.Len()); r.rest.Len() > 0 {
			return taken, nil
		}
		batch, err, more := r.next()
		if !more || err != nil {
			return taken, err
		}
		r.rest = (*column.Batch)(batch)
	}
}
