// Package export writes what other tools want of a capture: figures for each edge,
// counts for SUMO's route builders, and geometries. docs/export.md describes the files.
package export

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/atomicfile"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/schema"
)

// defaultEvery is the interval of edges and counts, unless their period does not divide it.
const defaultEvery = 5 * time.Minute

// Options say what to export.
type Options struct {
	// What is edges, counts, sensors, roads or trajectories.
	What string
	// Path is a new file, whose extension names the format.
	Path string
	// Every is the length of an interval, or 0 for the default.
	Every    time.Duration
	Warn     func(string)
	Progress func(done float64)
}

// job is one export under way.
type job struct {
	Options
	dataset  *datasets.Dataset
	manifest *schema.Manifest
}

// format writes one export in one format, and returns how many rows that has.
type format func(ctx context.Context, j *job, w io.Writer) (rows int, err error)

// formats has those of each export, by extension.
var formats = map[string]map[string]format{
	"edges":        {".csv": edgesAsCSV, ".parquet": edgesAsParquet},
	"counts":       {".xml": countsForRouteSampler, ".csv": countsForFlowrouter},
	"sensors":      withFormat(geographic("Point", sensorFeatures), ".xml", detectorsForFlowrouter),
	"roads":        geographic("LineString", roadFeatures),
	"trajectories": geographic("LineString", trajectoryFeatures),
}

func withFormat(formats map[string]format, extension string, f format) map[string]format {
	formats[extension] = f
	return formats
}

func (o Options) format() format { return formats[o.What][strings.ToLower(filepath.Ext(o.Path))] }

// Check returns what is wrong with the options, whatever the dataset.
func (o Options) Check() error {
	switch {
	case formats[o.What] == nil:
		return fmt.Errorf("there is no export of %q: %s",
			o.What, words.Suggest(o.What, slices.Sorted(maps.Keys(formats)), "%s"))
	case o.format() == nil:
		return fmt.Errorf("the name of a file of %s must end in one of %s",
			o.What, strings.Join(slices.Sorted(maps.Keys(formats[o.What])), ", "))
	case o.Every != 0 && o.What != "edges" && o.What != "counts":
		return fmt.Errorf("%s have no intervals: leave --every out", o.What)
	}
	return nil
}

// Write exports, and returns the number of rows or features. If it fails, it leaves no file.
func Write(ctx context.Context, d *datasets.Dataset, o Options) (rows int, err error) {
	if err := o.Check(); err != nil {
		return 0, err
	}
	j := &job{o, d, d.Manifest()}
	if j.manifest.IsReal() {
		return 0, fmt.Errorf("%s is real data, and export is for captures: DuckDB reads its Parquet files", d.Path())
	}
	err = atomicfile.WriteNew(o.Path, func(w io.Writer) error {
		rows, err = o.format()(ctx, j, w)
		return err
	})
	return rows, err
}

// require fails unless the dataset stores a table of the truth.
func (j *job) require(t schema.Table) error {
	_, stored := j.manifest.Tables[t]
	switch {
	case stored:
		return nil
	case j.manifest.TruthDigest == "":
		return fmt.Errorf("%s come from the truth, and %s has none: use a copy that has it", j.What, j.dataset.Path())
	}
	return fmt.Errorf("%s need %s, which only a capture from SUMO by this version has: capture the scenario again",
		j.What, t)
}

// intervals cuts a dataset's span at the multiples of a length, in simulation time.
type intervals struct {
	date, begin, end time.Time
	every            time.Duration
}

// intervals returns those of rows with some period. They leave out a period that the span has only part of.
func (j *job) intervals(period time.Duration) (intervals, error) {
	m := j.manifest
	roundUp := func(d time.Duration) time.Duration { return (d + period - 1).Truncate(period) }
	every := cmp.Or(j.Every, roundUp(defaultEvery))
	if every%period != 0 {
		return intervals{}, fmt.Errorf("--every %s is not a multiple of the period, %s: use %s",
			every, period, roundUp(every))
	}
	begin, end := roundUp(m.Begin.Sub(m.Date)), m.End.Sub(m.Date).Truncate(period)
	return intervals{m.Date, m.Date.Add(begin), m.Date.Add(end), every}, nil
}

// all yields the bounds of each. The first and the last may be shorter than the others.
func (in intervals) all(yield func(begin, end time.Time) bool) {
	for begin := in.begin; begin.Before(in.end); {
		end := in.date.Add(begin.Sub(in.date).Truncate(in.every) + in.every)
		if end.After(in.end) {
			end = in.end
		}
		if !yield(begin, end) {
			return
		}
		begin = end
	}
}

func (j *job) reached(t time.Time) {
	j.Progress(float64(t.Sub(j.manifest.Begin)) / float64(j.manifest.End.Sub(j.manifest.Begin)))
}
