// Package capture records a SUMO simulation as a dataset of sensor readings.
package capture

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/layout"
	"github.com/tracekit/tracekit/schema"
)

// DefaultSeed seeds the noise unless Options.Seed does.
const DefaultSeed = 1

// DefaultDate is the day that a simulation falls on unless Options.Date names another.
const DefaultDate = "2020-01-01"

// Options are the settings of a capture.
type Options struct {
	// Scenario is the .sumocfg file to run.
	Scenario string
	// Origin is where to lay a network that has no projection.
	Origin schema.Position

	// Output is the folder to write, which must be new or empty.
	Output string
	// Force lets Output be a dataset, which a complete capture then replaces.
	Force bool

	// Sensors is the path of a sensors file.
	Sensors string
	// Begin and End are simulation times. The scenario runs from its own start
	// either way. Zero stands for the scenario's own begin or end.
	Begin, End time.Duration
	// Date is the instant that simulation time 0 stands for.
	Date time.Time
	// Seed decides the noise and which vehicles are probes. It never reaches SUMO.
	Seed *uint64
	// NoNoise makes the sensors perfect, and keeps the same probes.
	NoNoise bool
	// NoTruth leaves the truth out of the dataset.
	NoTruth bool

	// The callbacks are optional, and are called from Run's own goroutine.

	// Note is told what the user should know and that does not stop the capture.
	Note func(string)
	// Progress is called for every frame.
	Progress func(Progress)
	// Started gets the manifest as it stands before the first frame.
	// Its End is the planned one, or zero if there is none.
	Started func(*schema.Manifest) error
	// Batch gets each frame's rows, one batch for every table, even an empty one.
	// An error from Started or Batch ends the capture.
	Batch func(*schema.Batch) error
}

// Progress is how far a capture has come, in simulation time.
type Progress struct {
	Start, Now time.Duration
	End        time.Duration // 0 where there is none in sight
	Messages   int64
}

// Check returns what is wrong with the options, whatever the scenario. Run checks them too.
func (o Options) Check() error {
	switch {
	case o.Scenario == "":
		return errors.New("there is nothing to capture: name a scenario's .sumocfg file")
	case o.Begin < 0 || o.End < 0:
		return errors.New("--begin and --end cannot be negative")
	case o.End != 0 && o.End <= o.Begin:
		return errors.New("--end must come after --begin")
	case !o.Date.IsZero() && (o.Date.Unix() < 0 || o.Date.Year() > 2150):
		return fmt.Errorf("the date %s is out of range: use one from 1970 to 2150", o.Date.Format(time.DateOnly))
	case !origin(o).Valid():
		return errors.New("the origin is no place on Earth within 85° of the equator: write --origin LAT,LON")
	}
	return nil
}

// Run captures a dataset and returns it opened.
//
// When ctx ends, or the source or the disk fails, Run keeps what it has as an
// incomplete dataset and returns that beside the error. The dataset is nil if
// there was nothing to keep.
func Run(ctx context.Context, options Options) (*datasets.Dataset, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	if options.Output == "" {
		return nil, errors.New("there is nowhere to write: name an output folder with -o")
	}
	if options.Note == nil {
		options.Note = func(string) {}
	}
	if err := datasets.CheckOutput(options.Output, options.Force); err != nil {
		return nil, err
	}
	file, err := layout.Read(options.Sensors)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	src, err := openSimulation(ctx, options, file)
	if err != nil {
		return nil, err
	}
	return record(ctx, src, options)
}
