package capture

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"

	"github.com/tracekit/tracekit/internal/frame"
	"github.com/tracekit/tracekit/internal/geo"
	"github.com/tracekit/tracekit/internal/layout"
	"github.com/tracekit/tracekit/internal/simtime"
	"github.com/tracekit/tracekit/internal/sumo"
	"github.com/tracekit/tracekit/schema"
)

func openSimulation(ctx context.Context, o Options, file *layout.File) (*source, error) {
	sim, err := sumo.Launch(ctx, sumo.Scenario{Config: o.Scenario}, origin(o))
	if err != nil {
		return nil, err
	}
	src, err := simulationSource(sim, o, file)
	if err != nil {
		sim.Close(ctx)
	}
	return src, err
}

func simulationSource(sim *sumo.Simulation, o Options, file *layout.File) (*source, error) {
	if sim.Start%sim.Step != 0 {
		return nil, fmt.Errorf("the scenario begins at %s, between two multiples of its %s step, so no frame would fall on a multiple of the period: begin at %s",
			simtime.Format(sim.Start), sim.Step, simtime.Format(sim.Start.Truncate(sim.Step)))
	}
	network, err := sim.Network()
	if err != nil {
		return nil, err
	}
	m := newManifest()
	m.Noise, m.Detectors = file.Noise, network.Detectors
	m.Sensors, err = file.Resolve(layout.Site{
		Name: "the scenario", Step: sim.Step, StepName: "the simulation's step",
		Edges: network.Edges, Detectors: network.Detectors, Locate: locator(sim),
		NoNewLoops: "tracekit cannot add it: name the scenario's own detectors",
	})
	if err != nil {
		return nil, err
	}
	m.Provenance = schema.Provenance{
		Source: "sumo", SUMOVersion: sim.Version, SUMOSeed: sim.Seed(), StepMS: sim.Step.Milliseconds(), Files: hashFiles(sim.InputFiles()),
	}
	m.Grid = gridOf(sim, o)
	return &source{
		manifest: m, first: sim.Start, last: sim.End, close: sim.Close,
		frames: func(ctx context.Context, span frame.Span) iter.Seq2[*frame.Frame, error] {
			return sim.Frames(ctx, span, network.Detectors)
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
		o.Note(fmt.Sprintf("the network has no projection, so its x=0, y=0 is laid at latitude %g, longitude %g and positions are not real places; --origin LAT,LON moves it",
			o.Origin.Lat, o.Origin.Lon))
	} else if o.Origin != (schema.Position{}) {
		o.Note("the network has a projection of its own, so --origin has no effect")
	}
	return grid
}

// hashFiles names each file without its folder, which is nobody else's business.
// A file out of our reach, as on another host, gets no hash.
func hashFiles(paths []string) []schema.File {
	var files []schema.File
	for _, path := range paths {
		files = append(files, schema.File{Name: filepath.Base(path), SHA256: hashFile(path)})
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
