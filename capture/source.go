package capture

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tracekit/tracekit/capture/internal/sensorfile"
	"github.com/tracekit/tracekit/capture/internal/sumo"
	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/sensing"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/schema"
)

// source is an opened source of frames, with the sensors resolved against it.
type source struct {
	// manifest has the sensors, the noise, and what the source knows of itself.
	manifest schema.Manifest
	// first and last bound the times that the source has. last is 0 if unknown.
	first, last time.Duration
	frames      func(context.Context, frame.Span) iter.Seq2[*frame.Frame, error]
	close       func(context.Context)
	// roads is nil unless the manifest's MoreTruth lists them.
	roads frame.Roads
	// parent is nil unless the frames come from a dataset.
	parent *datasets.Dataset
	// predatesOffRoad marks a dataset from a version whose cameras report trains and ships too.
	predatesOffRoad bool
}

// open opens the source that the options name.
func open(ctx context.Context, o Options) (_ *source, err error) {
	file := o.layout
	if file == nil && o.Sensors != "" {
		file, err = sensorfile.Read(o.Sensors)
		if err != nil {
			return nil, err
		}
	}
	switch {
	case o.Scenario != "" && isDataset(o.Scenario):
		return nil, fmt.Errorf("%s is a dataset: sense its traffic anew with --from, "+
			"or fetch it into a folder and capture the recipe.yaml there, if it has one", o.Scenario)
	case o.Scenario != "":
		return launch(ctx, o, file)
	case o.Attach != "":
		return attach(ctx, o, file)
	}
	info, err := os.Stat(o.From)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no dataset or FCD file at %s: check the path", o.From)
	case err != nil:
		return nil, err
	case datasets.Recognise(o.From):
		return openTruth(ctx, o, file)
	default:
		return openTrajectories(ctx, o, file, info.Size())
	}
}

func isDataset(path string) bool {
	d, err := datasets.Open(path)
	return err == nil && d.Close() == nil
}

// readNoise returns the figures of Options.NoiseFile, or nil if there is none.
func readNoise(o Options) (*schema.Noise, error) {
	if o.NoiseFile == "" || o.figures != nil {
		return o.figures, nil
	}
	file, err := sensorfile.Read(o.NoiseFile)
	switch {
	case err != nil:
		return nil, err
	case !file.Has("noise"):
		return nil, fmt.Errorf("%s has no noise key: put the figures under noise:, as in a sensors file", o.NoiseFile)
	case !file.HasOnly("noise") && o.NoiseFile != o.Sensors:
		o.Note("--noise takes only the noise from " + o.NoiseFile + "; --sensors would take its sensors too")
	}
	return &file.Noise, nil
}

func origin(o Options) geo.Point { return geo.Point(o.Origin) }

// newManifest holds the defaults that the options may override.
func newManifest() schema.Manifest {
	date, _ := time.Parse(time.DateOnly, DefaultDate)
	return schema.Manifest{Date: date, Seed: DefaultSeed, Noise: sensing.DefaultNoise(), Detectors: []schema.Detector{}}
}

func roundUp(t, period time.Duration) time.Duration {
	if t <= 0 {
		return t.Truncate(period)
	}
	return (t + period - 1).Truncate(period)
}

// plan settles the span, and completes the manifest with it and with the options.
func (s *source) plan(o Options) (frame.Span, error) {
	m := &s.manifest
	if !o.Date.IsZero() {
		m.Date = o.Date.UTC().Truncate(time.Millisecond)
	}
	m.About = o.About
	if o.orphan {
		m.Provenance.Parent = ""
	}
	if o.Seed != nil {
		m.Seed = *o.Seed
	}
	if o.NoNoise {
		*m = sensing.WithoutNoise(*m)
	}
	// Figures for sensors that it does not have would only puzzle a dataset's reader.
	m.Noise = sensing.ReplaceUnused(m.Noise, schema.Noise{}, m.Sensors)
	if len(m.Sensors.Faults) > 0 && !slices.Contains(m.MoreTruth, schema.Events) {
		m.MoreTruth = append(m.MoreTruth, schema.Events)
	}
	m.Sensors.OffRoad.Classes = sumo.OffRoadClasses()

	span := frame.Span{Date: m.Date, Period: m.Period(), End: cmp.Or(o.End, s.last)}
	// A loop row covers a whole period, so the first cannot begin before the source does.
	span.Begin = roundUp(s.first, span.Period)
	if o.Begin != 0 {
		span.Begin = max(span.Begin, o.Begin.Truncate(span.Period))
	}
	if s.last != 0 && span.End > s.last {
		span.End = s.last
		o.Warn(fmt.Sprintf("the source ends at %s, before --end, and so does the capture", simtime.Format(s.last)))
	}
	if span.End != 0 && span.End < span.Begin+span.Period {
		has := "begins at " + simtime.Format(s.first)
		if s.last != 0 {
			has += " and ends at " + simtime.Format(s.last)
		}
		return span, fmt.Errorf("%w falls between %s and %s with a period of %s (the source %s): "+
			"change --begin or --end",
			ErrNoFrames, simtime.Format(span.Begin), simtime.Format(span.End), span.Period, has)
	}
	if o.Begin != 0 && o.Begin < s.first {
		o.Warn(fmt.Sprintf("the source begins at %s, after --begin, and so does the capture", simtime.Format(s.first)))
	}
	m.Begin = m.Date.Add(span.Begin)
	if span.End != 0 {
		m.End = m.Date.Add(span.End.Truncate(span.Period))
	}
	return span, nil
}

// hashFiles names each file without its folder, so that a shared dataset shows no private path.
// A file that cannot be read, such as one on another host, gets no hash.
func hashFiles(paths ...string) []schema.File {
	var files []schema.File
	for _, path := range paths {
		if path != "" {
			files = append(files, schema.File{Name: filepath.Base(path), SHA256: hashFile(path)})
		}
	}
	return files
}

func hashFile(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil))
}
