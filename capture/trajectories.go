package capture

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tracekit/tracekit/capture/internal/fcd"
	"github.com/tracekit/tracekit/capture/internal/sensorfile"
	"github.com/tracekit/tracekit/capture/internal/sumo"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/schema"
)

// trajectories is an FCD file and, with --net, a SUMO that converts its positions.
type trajectories struct {
	fcd     *fcd.File
	sim     *sumo.Simulation
	network *sumo.Network
	north   map[geo.Tile]float64 // the true heading of the network's north, in each tile met so far
}

func openTrajectories(ctx context.Context, o Options, file *sensorfile.File, size int64) (_ *source, err error) {
	input, err := os.Open(o.From)
	if err != nil {
		return nil, err
	}
	t := &trajectories{network: new(sumo.Network), north: map[geo.Tile]float64{}}
	closeAll := func(ctx context.Context) {
		_ = input.Close()
		if t.sim != nil {
			t.sim.Close(ctx)
		}
	}
	defer func() {
		if err != nil {
			closeAll(ctx)
		}
	}()
	t.fcd, err = fcd.Open(o.From, input, size)
	if err != nil {
		return nil, err
	}
	if t.fcd.First > fcd.UnixTimes && o.Date.IsZero() {
		o.Warn(fmt.Sprintf("the times in %s look like Unix times, and will replay as the year %d: for real data, "+
			"use tracekit import; for a simulation that counts from 1970, add --date 1970-01-01",
			o.From, newManifest().Date.Add(t.fcd.First).Year()))
	}
	if err := t.loadNetwork(ctx, o); err != nil {
		return nil, err
	}

	m, err := t.manifest(o, file)
	if err != nil {
		return nil, err
	}
	return &source{
		// The first time is itself a frame, so the span begins just before it.
		manifest: m, first: roundUp(t.fcd.First, m.Period()) - m.Period(), close: closeAll,
		frames: func(ctx context.Context, span frame.Span) iter.Seq2[*frame.Frame, error] {
			return t.fcd.Frames(ctx, span, t.locate)
		},
	}, nil
}

// manifest resolves the sensors against the trajectories. Without a sensors file, it chooses some.
func (t *trajectories) manifest(o Options, file *sensorfile.File) (m schema.Manifest, err error) {
	m = newManifest()
	m.Provenance = schema.Provenance{
		Source: "fcd", StepMS: t.fcd.Spacing.Milliseconds(), Files: hashFiles(o.From, o.Net),
		Lacks: append([]string{"class"}, t.fcd.Lacks...),
	}
	site := sensorfile.Site{Step: t.fcd.Step, StepName: "the file's step", Edges: t.network.Edges}
	if t.fcd.Step < t.fcd.Spacing {
		site.Period = t.fcd.Step
	}
	var laidAt *geo.Point
	if t.sim != nil {
		site.Locate = locator(t.sim)
		laidAt = t.sim.Origin
	} else {
		site.Locate = func(geo.XY) (geo.Point, error) {
			return geo.Point{}, errors.New("x and y need the network: give lat and lon, or pass --net")
		}
		site.Somewhere = &geo.Point{Lat: t.fcd.Y, Lon: t.fcd.X}
		o.Warn("without --net, headings stay relative to the network's north, " +
			"which is often a degree or two off true north")
	}
	if file == nil {
		file, err = chooseSensors(o, t.network, laidAt, false)
		if err != nil {
			return m, err
		}
		o.Note("FCD holds no loop passages, so it cannot feed loops, and cameras and tolls are placed only with --net")
	}
	dropUnsupported(file, m.Provenance.Lacks, o)
	m.Sensors, err = file.Resolve(site)
	if err != nil {
		return m, err
	}
	if err := t.checkPeriod(m.Period(), o); err != nil {
		return m, err
	}
	m.Sensors.OffRoad.Edges = t.offRoadEdges()
	m.Noise = file.Noise
	if t.sim != nil {
		m.Grid = gridOf(t.sim, o)
	}
	return m, nil
}

// checkPeriod says how the frames, which fall on multiples of the period, meet the file's times.
func (t *trajectories) checkPeriod(period time.Duration, o Options) error {
	times := sourceTimes{name: o.From, first: t.fcd.First, spacing: t.fcd.Spacing}
	if err := times.check(period, t.fcd.Step); err != nil {
		return err
	}
	switch {
	case t.fcd.Step < period:
		o.Note(fmt.Sprintf("only the file's times that are multiples of %s become frames; "+
			"period: in the sensors file changes that", period))
	case t.fcd.Step < t.fcd.Spacing:
		o.Note(fmt.Sprintf("%s, so the period is %s, and the frames between them are empty", times, period))
	}
	return nil
}

// sourceTimes are the times at which trajectories, or a dataset made of them, have vehicles.
type sourceTimes struct {
	name           string
	first, spacing time.Duration
}

func (s sourceTimes) String() string {
	return fmt.Sprintf("the times in %s are %s apart but begin at %s", s.name, s.spacing, simtime.Format(s.first))
}

// check refuses a period that would leave every frame empty, and suggests another.
func (s sourceTimes) check(period, suggested time.Duration) error {
	if fcd.Meets(s.first, s.spacing, period) {
		return nil
	}
	return fmt.Errorf("%s, so none is a multiple of the period of %s: use %s", s, period, suggested)
}

// offRoadEdges lists the railways and waterways. FCD has no classes, so nothing else tells a train from a car.
func (t *trajectories) offRoadEdges() []string {
	var edges []string
	for id, lanes := range t.network.Edges {
		if sumo.IsOffRoad(lanes) {
			edges = append(edges, id)
		}
	}
	slices.Sort(edges)
	return edges
}

func (t *trajectories) loadNetwork(ctx context.Context, o Options) (err error) {
	if o.Net == "" {
		if !t.fcd.Degrees {
			return fmt.Errorf("the positions in %s are metres, not degrees: "+
				"pass the network with --net FILE, or have SUMO write it with --fcd-output.geo", o.From)
		}
		return nil
	}
	t.sim, err = sumo.LoadNetwork(ctx, o.Net, origin(o))
	if err != nil {
		return err
	}
	t.network, err = t.sim.Network()
	if err != nil {
		return err
	}
	// The first vehicle shows that the network is the right one. Later ones may leave it.
	_, _, near := t.sim.Grid.Locate(geo.XY{X: t.fcd.X, Y: t.fcd.Y}, 0)
	if t.fcd.Degrees {
		_, away := t.sim.Grid.NorthNear(geo.Point{Lat: t.fcd.Y, Lon: t.fcd.X})
		near = away < 2*geo.GridSpacing
	}
	if !near {
		return fmt.Errorf("the first vehicle in %s, at x=%g, y=%g, is far from every road of %s: "+
			"pass the network that SUMO ran with, and write FCD without --fcd-output.utm",
			o.From, t.fcd.X, t.fcd.Y, o.Net)
	}
	return nil
}

func (t *trajectories) locate(x, y, angle float64) (geo.Point, float64, error) {
	if !t.fcd.Degrees {
		err := t.sim.Cover(geo.XY{X: x, Y: y})
		at, heading, _ := t.sim.Grid.Locate(geo.XY{X: x, Y: y}, angle)
		return at, heading, err
	}
	at := geo.Point{Lat: y, Lon: x}
	if !at.Valid() {
		return at, 0, fmt.Errorf("x=%g, y=%g is no longitude and latitude within %d° of the equator",
			x, y, geo.MaxLatitude)
	}
	turn, known := t.north[at.Tile()]
	if !known && t.sim != nil {
		turn, _ = t.sim.Grid.NorthNear(at)
		t.north[at.Tile()] = turn
	}
	return at, math.Mod(angle+turn+720, 360), nil
}

// dropUnsupported removes the sensors that trajectories cannot feed, and says so.
func dropUnsupported(file *sensorfile.File, lacks []string, o Options) {
	loops := file.Drop(schema.Loops)
	if loops > 0 {
		o.Warn("FCD holds no loop passages, so it cannot feed loops: " + words.Count(loops, "loop set") + " left out")
	}
	if plates := file.Drop(schema.Plates); plates > 0 {
		o.Warn("FCD holds no passages, so it cannot feed plate cameras: " + words.Number(plates) + " left out")
	}
	file.Drop(schema.Signals)
	if file.Has("signals") {
		o.Warn("FCD holds no traffic lights, so signals are left out")
	}
	missing := slices.DeleteFunc([]string{"angle", "lane"}, func(name string) bool {
		return !slices.Contains(lacks, name)
	})
	if len(missing) > 0 {
		n := file.Drop(schema.Cameras) + file.Drop(schema.Tolls)
		if n > 0 {
			o.Warn(fmt.Sprintf("the FCD has no %s, so it cannot feed cameras and tolls: %d left out",
				strings.Join(missing, " and no "), n))
		}
		if radars := file.Drop(schema.Radars); radars > 0 {
			o.Warn(fmt.Sprintf("the FCD has no %s, so it cannot feed radars: %d left out",
				strings.Join(missing, " and no "), radars))
		}
	}
	if slices.Contains(lacks, "lane") {
		o.Warn("without lanes, persons in CSV or Parquet, and a mesoscopic run, cannot be told from true vehicles")
	}
	if slices.Contains(lacks, "type") {
		o.Warn("the FCD has no type, so vehicle_type is empty")
	}
	o.Note(fmt.Sprintf("FCD holds no vehicle class, so tolls and the truth give %q", fcd.UnknownClass))
}
