// Package capture records traffic as a dataset of sensor readings. The traffic
// comes from a SUMO simulation, from recorded trajectories, or from the truth
// of another dataset.
package capture

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tracekit/tracekit/capture/internal/sensorfile"
	"github.com/tracekit/tracekit/capture/internal/standard"
	"github.com/tracekit/tracekit/capture/internal/sumo"
	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/dirlock"
	"github.com/tracekit/tracekit/schema"
)

// DefaultSeed seeds the noise unless Options.Seed does.
const DefaultSeed = 1

// DefaultDate is the day that a simulation falls on unless Options.Date names another.
const DefaultDate = "2020-01-01"

// ErrNoFrames is the cause of the error where the source has no frame between Options.Begin and Options.End.
var ErrNoFrames = errors.New("no frame")

// ErrNoTruth is the cause of the error where Options.From is a dataset that was made without its truth.
var ErrNoTruth = errors.New("no truth")

// ErrSweep is the cause of the error where Run is given a recipe that varies something, which is one for Sweep.
var ErrSweep = errors.New("the recipe makes several datasets")

// ErrNoSUMO is the cause of the error where a scenario is to be run and SUMO is not installed.
var ErrNoSUMO = sumo.ErrNotInstalled

// Options are the settings of a capture.
type Options struct {
	// Exactly one of Scenario, Attach and From names the source.

	// Scenario is a .sumocfg file to launch SUMO with, or a recipe that names one, in a .yaml, .yml or .json file.
	// "standard:NAME" is a built-in recipe. Any other option that is set replaces the recipe's value.
	Scenario string
	// SUMOArgs are more arguments for that SUMO, and GUI launches sumo-gui in its place.
	SUMOArgs []string
	GUI      bool
	// Attach is the HOST:PORT of a SUMO that already runs.
	Attach string
	// Order is tracekit's place among that SUMO's clients. With zero, it comes after any usual controller.
	Order int
	// From is a dataset with its truth, or a file of SUMO's FCD output.
	From string
	// Net is the network that the FCD was made on. Positions in metres need it.
	Net string
	// Origin is where to lay a network that has no projection.
	Origin schema.Position

	// Output is the folder to write, which must be new or empty.
	Output string
	// Force lets Output be a dataset, which a complete capture then replaces.
	Force bool

	// Sensors is the path of a sensors file. Without one, a dataset keeps its
	// sensors, and for any other source they are chosen automatically.
	Sensors string
	// Begin and End are simulation times. The scenario runs from its own start
	// either way. Zero stands for the scenario's own begin or end.
	Begin, End time.Duration
	// Date is the instant that simulation time 0 stands for. In a capture from a
	// dataset, Date and Seed default to that dataset's.
	Date time.Time
	// Seed decides the noise and which vehicles are probes. It never reaches SUMO.
	Seed *uint64
	// NoiseFile is the path of a sensors file whose noise alone is taken, in place of any other.
	NoiseFile string
	// NoNoise takes all noise from the sensors, and keeps the same probes. The sensors file's faults stay.
	NoNoise bool
	// NoTruth leaves the truth out of the dataset.
	NoTruth bool

	// About goes into the manifest.
	About schema.About

	// The callbacks are optional, and are called from Run's own goroutine.

	// Note is told what tracekit chose, and Warn what may not be as the user meant it.
	Note, Warn func(string)
	// Progress is called for every frame.
	Progress func(Progress)
	// Started gets the manifest as it stands before the first frame.
	// Its End is the planned one, or zero if there is none.
	Started func(*schema.Manifest) error
	// Batch gets each frame's rows: one batch, even an empty one, for every table but those of MoreTruth.
	// An error from Started or Batch ends the capture.
	Batch func(*schema.Batch) error

	// layout, if it is set, stands for the file Sensors.
	layout *sensorfile.File
	// figures, if they are set, stand for the file NoiseFile.
	figures *schema.Noise
	// orphan leaves out the parent's digest, for a capture from a dataset that is not kept.
	orphan bool
}

// Progress is how far a capture has come, in simulation time.
type Progress struct {
	Start, Now time.Duration
	Done       float64 // from 0 to 1; negative where there is no end in sight
	Messages   int64
}

// Check returns what is wrong with the options, whatever the scenario. Run checks them too.
func (o Options) Check() error {
	sources := slices.DeleteFunc([]string{o.Scenario, o.Attach, o.From}, func(s string) bool { return s == "" })
	_, port, _ := net.SplitHostPort(o.Attach)
	_, portErr := strconv.ParseUint(port, 10, 16)
	switch {
	case len(sources) != 1:
		return errors.New("name one source: " +
			"a scenario's .sumocfg file or a recipe, --attach HOST:PORT, or --from a dataset or FCD file")
	case o.Scenario == "" && (o.GUI || len(o.SUMOArgs) > 0):
		return errors.New("--gui and SUMO's arguments are for a scenario that tracekit launches: leave them out")
	case o.Attach != "" && portErr != nil:
		return fmt.Errorf("%q is no address to attach to: write HOST:PORT, such as localhost:8813", o.Attach)
	case o.Order != 0 && (o.Attach == "" || o.Order < 0 || o.Order > sumo.DefaultOrder):
		return fmt.Errorf("--order goes with --attach, and is a number from 1 to %d", sumo.DefaultOrder)
	case o.Net != "" && o.From == "":
		return errors.New("--net is for --from with an FCD file: a scenario names its own network")
	case o.NoNoise && o.NoiseFile != "":
		return errors.New("choose either no noise or a noise file")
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
// there was nothing to keep. Where a recipe states another digest than the dataset
// has, Run returns it beside an error whose cause is datasets.ErrWrongDigest.
func Run(ctx context.Context, options Options) (*datasets.Dataset, error) {
	if err := options.prepare(); err != nil {
		return nil, err
	}
	if name, isStandard := strings.CutPrefix(options.Scenario, standard.Prefix); isStandard {
		return runStandard(ctx, name, options)
	}
	if isRecipe(options.Scenario) {
		return runRecipe(ctx, options.Scenario, options)
	}
	return run(ctx, options)
}

// prepare checks the options, and fills in the callbacks.
func (o *Options) prepare() error {
	if err := o.Check(); err != nil {
		return err
	}
	if o.Output == "" {
		return errors.New("there is nowhere to write: name an output folder with -o")
	}
	if o.Note == nil {
		o.Note = func(string) {}
	}
	if o.Warn == nil {
		o.Warn = func(string) {}
	}
	return nil
}

func run(ctx context.Context, options Options) (*datasets.Dataset, error) {
	if err := dirlock.Check(options.Output); err != nil {
		return nil, err
	}
	if err := datasets.CheckOutput(options.Output, options.Force); err != nil {
		return nil, err
	}
	figures, err := readNoise(options)
	if err != nil {
		return nil, err
	}
	src, err := open(ctx, options)
	if err != nil {
		return nil, err
	}
	if figures != nil {
		src.manifest.Noise = *figures
	}
	return record(ctx, src, options)
}
