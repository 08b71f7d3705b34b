package capture

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/tracekit/tracekit/capture/internal/sensorfile"
	"github.com/tracekit/tracekit/capture/internal/sumo"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/schema"
)

func scenarioOf(o Options) sumo.Scenario {
	return sumo.Scenario{Config: o.Scenario, Args: o.SUMOArgs, GUI: o.GUI}
}

// chooseSensors is for a capture without a sensors file.
func chooseSensors(o Options, network *sumo.Network, laidAt *geo.Point, mayAddLoops bool) (*sensorfile.File, error) {
	chosen := sensorfile.Choose(network, laidAt, mayAddLoops)
	o.Note("with no --sensors, the layout is automatic: " + chosen.Summary +
		"; tracekit sensors prints a scenario's for editing")
	return chosen.File()
}

func launch(ctx context.Context, o Options, file *sensorfile.File) (*source, error) {
	scenario := scenarioOf(o)
	var addedFile string
	if file == nil || file.AddsLoops() {
		survey, err := scenario.Survey(ctx, origin(o))
		if err == nil && file == nil {
			file, err = chooseSensors(o, survey.Network, survey.Origin, true)
		}
		if err != nil {
			return nil, err
		}
		loops, err := file.AddedLoops(survey.Network)
		if err != nil {
			return nil, err
		}
		if len(loops) > 0 {
			dir, err := os.MkdirTemp("", "tracekit-")
			if err != nil {
				return nil, fmt.Errorf("found no place for the added loops (%w): set TMPDIR", err)
			}
			defer os.RemoveAll(dir) // SUMO has read the file by the time that it answers.
			addedFile = filepath.Join(dir, "loops.add.xml")
			scenario, err = survey.WithLoops(loops, addedFile)
			if err != nil {
				return nil, err
			}
		}
	}
	sim, err := sumo.Launch(ctx, scenario, origin(o))
	if err != nil {
		return nil, err
	}
	return simulationSource(ctx, sim, o, file, addedFile)
}

func attach(ctx context.Context, o Options, file *sensorfile.File) (*source, error) {
	sim, err := sumo.Attach(ctx, o.Attach, cmp.Or(o.Order, sumo.DefaultOrder), origin(o), func() {
		o.Note("waiting for SUMO, which answers once it has loaded and all its --num-clients have connected; " +
			"to be killed before then would end it")
	})
	if err != nil {
		return nil, err
	}
	return simulationSource(ctx, sim, o, file, "")
}

// simulationSource takes over a simulation, and closes it if it fails.
func simulationSource(
	ctx context.Context, sim *sumo.Simulation, o Options, file *sensorfile.File, addedFile string,
) (_ *source, err error) {
	defer func() {
		if err != nil {
			sim.Close(ctx)
		}
	}()
	if sim.Start%sim.Step != 0 {
		return nil, fmt.Errorf("the scenario begins at %s, between two multiples of its %s step, "+
			"so no frame would fall on a multiple of the period: have it begin at %s",
			simtime.Format(sim.Start), sim.Step, simtime.Format(sim.Start.Truncate(sim.Step)))
	}
	network, err := sim.Network()
	if err == nil && file == nil {
		file, err = chooseSensors(o, network, sim.Origin, false)
	}
	if err != nil {
		return nil, err
	}
	m := newManifest()
	m.Noise = file.Noise
	m.Detectors, m.Signals = network.Detectors, network.Signals
	m.MoreTruth = []schema.Table{schema.Crossings, schema.Events, schema.Roads, schema.SignalStates}
	m.Sensors, err = file.Resolve(sensorfile.Site{
		Name: "the scenario", Step: sim.Step, StepName: "the simulation's step",
		Edges: network.Edges, Detectors: network.Detectors, Signals: network.Signals, Locate: locator(sim),
		NoNewLoops: "no loop can be added to a SUMO that already runs: " +
			"name its own detectors, or let tracekit launch it, or place it afterwards with capture --from",
	})
	if err != nil {
		return nil, err
	}
	inputs := slices.DeleteFunc(sim.InputFiles(), func(path string) bool { return path == addedFile })
	m.Provenance = schema.Provenance{
		Source: "sumo", SUMOVersion: sim.Version, SUMOSeed: sim.Seed(), SUMOArgs: o.SUMOArgs,
		StepMS: sim.Step.Milliseconds(), Files: hashFiles(inputs...),
	}
	m.Grid = gridOf(sim, o)
	return &source{
		manifest: m, first: sim.Start, last: sim.End, close: sim.Close, roads: network.Roads(),
		frames: func(ctx context.Context, span frame.Span) iter.Seq2[*frame.Frame, error] {
			return sim.Frames(ctx, span, network)
		},
	}, nil
}

func locator(sim *sumo.Simulation) func(geo.XY) (geo.Point, error) {
	return func(xy geo.XY) (geo.Point, error) {
		err := sim.Cover(xy)
		at, _, _ := sim.Grid.Locate(xy, 0)
		return at, err
	}
}

func gridOf(sim *sumo.Simulation, o Options) schema.Grid {
	grid := schema.Grid{Points: sim.Grid.Points()}
	if sim.Origin != nil {
		grid.Origin = &o.Origin
		o.Warn(fmt.Sprintf("the network has no projection, so its x=0, y=0 is laid at latitude %g, longitude %g "+
			"and positions are not real places; --origin LAT,LON moves it",
			o.Origin.Lat, o.Origin.Lon))
	} else if o.Origin != (schema.Position{}) {
		o.Warn("the network has a projection of its own, so --origin has no effect")
	}
	return grid
}
