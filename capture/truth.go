package capture

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/tracekit/tracekit/capture/internal/sensorfile"
	"github.com/tracekit/tracekit/capture/internal/sumo"
	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/describe"
	"github.com/tracekit/tracekit/internal/sensing"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/sensing/truth"
	"github.com/tracekit/tracekit/schema"
)

// openTruth takes frames from a dataset. It keeps its sensors, noise, seed and date unless others are given.
func openTruth(ctx context.Context, o Options, file *sensorfile.File) (_ *source, err error) {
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
	src := &source{
		manifest: inherit(old), first: old.Begin.Sub(old.Date), last: old.End.Sub(old.Date),
		close:           func(context.Context) { _ = parent.Close() },
		parent:          parent,
		predatesOffRoad: len(old.Sensors.OffRoad.Classes) == 0,
	}
	if slices.Contains(old.MoreTruth, schema.Roads) {
		src.roads, err = truth.ReadRoads(ctx, parent)
		if err != nil {
			return nil, err
		}
	}
	var interpolator *truth.Interpolator
	if file != nil {
		interpolator, err = src.replaceSensors(ctx, parent, file, o)
		if err != nil {
			return nil, err
		}
	}
	switch {
	case file != nil && file.Has("noise"):
		src.manifest.Noise = file.Noise
	case !old.Noise.IsNone():
		src.manifest.Noise = sensing.ReplaceUnused(old.Noise, sensing.DefaultNoise(), old.Sensors)
	case !o.NoNoise && o.NoiseFile == "":
		o.Note(o.From + " has no noise, and this capture has the default; --noise none keeps it off")
	}
	unused := dropUnusedDetectors(&src.manifest)
	src.frames = func(ctx context.Context, span frame.Span) iter.Seq2[*frame.Frame, error] {
		return withoutCrossings(truth.Frames(ctx, parent, span, interpolator), unused)
	}
	return src, nil
}

// sameVehicles returns the parent if its vehicles' rows will be written unchanged, and otherwise nil.
// The manifest must be complete by then.
func (s *source) sameVehicles() *datasets.Dataset {
	if s.parent == nil {
		return nil
	}
	m, old := &s.manifest, s.parent.Manifest()
	if !m.Date.Equal(old.Date) || m.Period() != old.Period() {
		return nil
	}
	return s.parent
}

// inherit returns what a capture from a dataset keeps of its manifest.
func inherit(old *schema.Manifest) schema.Manifest {
	m := schema.Manifest{
		Date: old.Date, Seed: old.Seed, Sensors: old.Sensors, Noise: sensing.DefaultNoise(),
		Provenance: old.Provenance, Detectors: old.Detectors, Signals: old.Signals, Grid: old.Grid,
		VehicleLengths: old.VehicleLengths,
	}
	m.Provenance.Parent = old.Digest
	if slices.Contains(old.MoreTruth, schema.Crossings) { // Any other has no events but its own sensors' faults.
		m.MoreTruth = slices.Clone(old.MoreTruth)
	}
	return m
}

// replaceSensors takes those of a file in place of a dataset's. It returns nil unless some need new detectors.
func (s *source) replaceSensors(
	ctx context.Context, parent *datasets.Dataset, file *sensorfile.File, o Options,
) (*truth.Interpolator, error) {
	m, old := &s.manifest, parent.Manifest()
	if m.Provenance.Source == "fcd" {
		dropUnsupported(file, m.Provenance.Lacks, o)
	}
	interpolator, err := s.addDetectors(ctx, parent, file, o)
	if err != nil {
		return nil, err
	}
	site := siteOf(old)
	site.Detectors, site.Roads = m.Detectors, sumo.NetworkOf(s.roads).Edges
	m.Sensors, err = file.Resolve(site)
	if err != nil {
		return nil, err
	}
	if err := checkTruthPeriod(old, m.Period(), o); err != nil {
		return nil, err
	}
	m.Sensors.OffRoad = old.Sensors.OffRoad
	warnOfLostSensors(file, old, o)
	return interpolator, nil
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
	for _, d := range old.SensorDescriptors() {
		if len(old.Sensors.IDs(d.Table)) > 0 && !file.Has(d.Name) {
			lost = append(lost, describe.Sensors(old, d.Table))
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
	var noCrossings string
	if !slices.Contains(m.MoreTruth, schema.Crossings) {
		noCrossings = "an earlier tracekit made the dataset, and its truth lacks what that needs: " +
			"capture the scenario again"
	}
	return sensorfile.Site{
		Name: "the truth", Step: m.Period(), StepName: "the period that the truth was stored with",
		Period: period, Bounds: m.Bounds, Detectors: m.Detectors, Signals: m.Signals, NoCrossings: noCrossings,
		NoNewLoops: "the truth holds passages only where its capture had detectors, and has no roads to place it on: " +
			"capture the scenario again",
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
