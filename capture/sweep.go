package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tracekit/tracekit/capture/internal/sensorfile"
	"github.com/tracekit/tracekit/internal/base/dirlock"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/schema"
)

// Variant is one dataset of a sweep.
type Variant struct {
	// Name is its folder within Options.Output.
	Name string `json:"dataset"`
	// Values has the value of each key that the recipe varies, as that writes it.
	Values   map[string]string `json:"values"`
	Digest   string            `json:"digest"`
	Messages int64             `json:"messages"`
}

// sweep is the state of one call of Sweep.
type sweep struct {
	options  Options // They have the recipe's values.
	axes     []sensorfile.Axis
	variants []sensorfile.Variant
	index    []Variant
	// simulated is the last progress of the simulation.
	simulated Progress
}

// Sweep runs a recipe's simulation once, and makes a dataset of it for each combination in the recipe's vary.
// Each has the digest that a capture of its own would have. They go into folders in Options.Output, beside
// an index.csv that is written last. The callbacks are never called at once, and Started and Batch not at all.
func Sweep(ctx context.Context, options Options) ([]Variant, error) {
	s, err := newSweep(ctx, options)
	if err != nil {
		return nil, err
	}
	dir := s.options.Output
	if err := os.MkdirAll(filepath.Dir(filepath.Clean(dir)), 0o777); err != nil {
		return nil, fmt.Errorf("cannot write to %s (%w): choose another output folder", dir, err)
	}
	unlock, err := dirlock.Lock(dir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := s.checkOutput(); err != nil {
		return nil, err
	}
	simulation := filepath.Join(dir, simulationName)
	defer os.RemoveAll(simulation)
	err = s.simulate(ctx, simulation)
	if err == nil {
		err = s.senseAll(ctx, simulation)
	}
	if err != nil {
		return nil, err
	}
	s.warnOfEqualVariants()
	return s.index, s.writeIndex()
}

func newSweep(ctx context.Context, given Options) (*sweep, error) {
	if err := given.prepare(); err != nil {
		return nil, err
	}
	recipe, o, err := readRecipe(given)
	if err != nil {
		return nil, err
	}
	if err := checkVary(recipe.Vary, given); err != nil {
		return nil, err
	}
	sensors, err := sensorsOf(ctx, recipe, o)
	if err != nil {
		return nil, err
	}
	o.figures, err = readNoise(o)
	if err != nil {
		return nil, err
	}
	o.Started, o.Batch = nil, nil
	s := &sweep{options: o, axes: recipe.Vary}
	s.variants, err = sensors.Variants(s.axes)
	for i := range s.variants {
		s.index = append(s.index, s.entry(i))
	}
	return s, err
}

func sensorsOf(ctx context.Context, recipe *sensorfile.Recipe, o Options) (*sensorfile.Text, error) {
	sensors, err := recipe.Sensors(o.Sensors)
	if sensors != nil || err != nil {
		return sensors, err
	}
	automatic, err := AutomaticSensors(ctx, o)
	if err != nil {
		return nil, err
	}
	return sensorfile.AutomaticText(automatic)
}

// checkVary refuses an option that would make some variants the same.
func checkVary(axes []sensorfile.Axis, given Options) error {
	if len(axes) == 0 {
		return fmt.Errorf("%s varies nothing: capture it as one dataset", given.Scenario)
	}
	for _, axis := range axes {
		if axis.Key == "seed" && given.Seed != nil {
			return errors.New("the recipe varies the seed: leave --seed out")
		}
		if strings.HasPrefix(axis.Key, "noise") && (given.NoNoise || given.NoiseFile != "") {
			return fmt.Errorf("the recipe varies %s: leave --noise out", axis.Key)
		}
	}
	return nil
}

// simulate stores a truth from which every variant can be sensed.
func (s *sweep) simulate(ctx context.Context, dir string) error {
	o := s.options
	var period time.Duration
	for _, v := range s.variants {
		period = gcd(period, v.File.Period())
		if v.File.Period() != 0 { // Each variant rounds the begin down to its own period.
			o.Begin = min(o.Begin, s.options.Begin.Truncate(v.File.Period()))
		}
	}
	o.layout = s.variants[0].File.WithPeriod(period)
	o.Output, o.NoTruth = dir, false
	o.Progress = func(p Progress) {
		s.simulated = p
		if s.options.Progress != nil {
			s.options.Progress(p)
		}
	}
	o.Started = func(m *schema.Manifest) error {
		for _, v := range s.variants {
			if _, err := v.File.Resolve(siteOf(m)); err != nil {
				return fmt.Errorf("with %s: %w", v.Describe(s.axes), err)
			}
		}
		return nil
	}
	dataset, err := run(ctx, o)
	if dataset == nil {
		return err
	}
	return errors.Join(err, dataset.Close())
}

func gcd(a, b time.Duration) time.Duration {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// senseAll makes the variants, one on each core.
func (s *sweep) senseAll(ctx context.Context, simulation string) error {
	// An index from before would misname the datasets if this sweep broke off.
	if err := os.Remove(filepath.Join(s.options.Output, indexName)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	s.options.Note(fmt.Sprintf("sensing %s", words.Count(len(s.variants), "variant")))
	var mu sync.Mutex
	progress := Progress{Start: s.simulated.Start, Now: s.simulated.Now}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range s.variants {
		group.Go(func() error {
			warnings, err := s.sense(ctx, simulation, i)
			mu.Lock()
			defer mu.Unlock()
			for _, warning := range warnings {
				s.options.Warn(warning)
			}
			progress.Done += 1 / float64(len(s.variants))
			progress.Messages += s.index[i].Messages
			if s.options.Progress != nil && err == nil {
				s.options.Progress(progress)
			}
			return err
		})
	}
	return group.Wait()
}

func (s *sweep) sense(ctx context.Context, simulation string, i int) (warnings []string, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	o, v := s.options, s.variants[i]
	dataset, err := run(ctx, Options{
		From: simulation, Output: filepath.Join(o.Output, s.index[i].Name), Force: o.Force,
		Begin: o.Begin, Seed: cmp.Or(v.Seed, o.Seed), About: o.About,
		NoiseFile: o.NoiseFile, NoNoise: o.NoNoise, NoTruth: o.NoTruth,
		Note: func(string) {}, Warn: func(warning string) { warnings = append(warnings, warning) },
		layout: v.File, figures: o.figures, orphan: true,
	})
	if dataset == nil {
		return warnings, err
	}
	s.index[i].Digest, s.index[i].Messages = dataset.Manifest().Digest, dataset.Manifest().Messages()
	return warnings, errors.Join(err, dataset.Close())
}

func (s *sweep) warnOfEqualVariants() {
	first := map[string]string{}
	for _, v := range s.index {
		if other, repeated := first[v.Digest]; repeated {
			s.options.Warn(fmt.Sprintf("%s and %s have the same rows, and so may others: "+
				"check that each varied key belongs to a sensor that is there", other, v.Name))
			return
		}
		first[v.Digest] = v.Name
	}
}
