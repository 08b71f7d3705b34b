package capture

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/tracekit/tracekit/capture/internal/sensorfile"
	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/describe"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/sensing/truth"
	"github.com/tracekit/tracekit/noise"
	"github.com/tracekit/tracekit/schema"
)

// openTruth takes frames from a dataset. It keeps its sensors, noise, seed and date unless others are given.
func openTruth(o Options, file *sensorfile.File) (_ *source, err error) {
	parent, err := datasets.Open(o.From)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = parent.Close()
		}
	}()
	old := parent.Manifest()
	switch {
	case old.IsReal():
		return nil, fmt.Errorf("%s is real data, so it has %w to sense again: "+
			"replay it as it is, or cut it with tracekit slice", o.From, ErrNoTruth)
	case old.TruthDigest == "":
		return nil, fmt.Errorf("%s has %w, as it was made with --no-truth: "+
			"use a copy that has it, or capture the scenario again", o.From, ErrNoTruth)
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
			dropUnsupported(file, m.Provenance.Lacks, o)
		}
		m.Sensors, err = file.Resolve(siteOf(old))
		if err != nil {
			return nil, err
		}
		if err := checkTruthPeriod(old, m.Period(), o); err != nil {
			return nil, err
		}
		m.Sensors.OffRoad = old.Sensors.OffRoad
		warnOfLostSensors(file, old, o)
	}
	switch {
	case file != nil && file.Has("noise"):
		m.Noise = file.Noise
	case !old.Noise.IsNone():
		m.Noise = old.Noise
	case !o.NoNoise && o.NoiseFile == "":
		o.Note(o.From + " has no noise, and this capture has the default; --noise none keeps it off")
	}
	return &source{
		manifest: m, first: old.Begin.Sub(old.Date), last: old.End.Sub(old.Date),
		close:           func(context.Context) { _ = parent.Close() },
		predatesOffRoad: len(old.Sensors.OffRoad.Classes) == 0,
		frames: func(ctx context.Context, span frame.Span) iter.Seq2[*frame.Frame, error] {
			return truth.Frames(ctx, parent, span)
		},
	}, nil
}

// checkTruthPeriod refuses a period that meets none of the times at which the truth has vehicles.
func checkTruthPeriod(old *schema.Manifest, period time.Duration, o Options) error {
	spacing := time.Duration(old.Provenance.StepMS) * time.Millisecond
	for _, part := range old.Tables[schema.Vehicles].Parts {
		if part.Rows > 0 && spacing > 0 {
			times := sourceTimes{name: o.From, first: part.First.Sub(old.Date), spacing: spacing}
			return times.check(period, old.Period())
		}
	}
	return nil
}

// warnOfLostSensors names the dataset's sensors of the kinds that a sensors file does not mention.
func warnOfLostSensors(file *sensorfile.File, old *schema.Manifest, o Options) {
	var lost []string
	for _, table := range schema.SensorTables() {
		if len(old.Sensors.IDs(table)) > 0 && !file.Has(table.String()) {
			lost = append(lost, describe.Sensors(old, table))
		}
	}
	warning := o.Sensors + " replaces all the sensors of " + o.From
	if len(lost) > 0 {
		warning += ", and leaves out its " + strings.Join(lost, ", ")
	}
	switch {
	case file.HasOnly("noise"):
		o.Warn(warning + ": to change the noise alone, pass it as --noise " + o.Sensors)
	case len(lost) > 0:
		o.Warn(warning + ": list those that should stay")
	}
}

func siteOf(m *schema.Manifest) sensorfile.Site {
	var period time.Duration
	// Where some frames are empty, a longer period might meet only those.
	if m.Provenance.StepMS > m.Sensors.PeriodMS {
		period = m.Period()
	}
	grid, gridErr := geo.GridOf(m.Grid.Points)
	return sensorfile.Site{
		Name: "the truth", Step: m.Period(), StepName: "the period that the truth was stored with",
		Period: period, Bounds: m.Bounds, Detectors: m.Detectors,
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
