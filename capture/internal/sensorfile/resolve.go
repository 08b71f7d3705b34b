package sensorfile

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/tracekit/tracekit/capture/internal/sumo"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/schema"
)

// Site is what a source of frames knows about the place where the sensors stand.
type Site struct {
	// Name is how messages call the source, such as "the scenario".
	Name string
	// Step is the time between the instants that the source has, and StepName what to call it.
	Step     time.Duration
	StepName string
	// Period is the default period, if it is not the usual one.
	Period time.Duration
	// Edges is nil where there is no road network. Cameras are then checked against Bounds,
	// which encloses the traffic, or failing that against Somewhere, which is where one vehicle was.
	Edges     map[string][]sumo.Lane
	Bounds    *schema.Bounds
	Somewhere *geo.Point
	Detectors []schema.Detector
	// NoNewLoops says why loops cannot be added here, and what to do about it.
	NoNewLoops string
	// Locate converts the network's metres.
	Locate func(geo.XY) (geo.Point, error)
}

// Resolve checks the file against a site and returns its sensors.
func (f *File) Resolve(site Site) (schema.Sensors, error) {
	r := resolver{problems: problems{file: f.name}, site: site, detectors: map[string]bool{}}
	for _, d := range site.Detectors {
		r.detectors[d.ID] = true
	}
	sensors := schema.Sensors{
		PeriodMS: r.period(f.period).Milliseconds(), Probes: f.probes,
		Loops: []schema.LoopSet{}, Cameras: r.cameras("camera", f.cameras), Tolls: r.cameras("toll", f.tolls),
	}
	for _, l := range f.loops {
		sensors.Loops = append(sensors.Loops, r.loop(l))
	}
	return sensors, r.problems.err()
}

type resolver struct {
	problems  problems
	site      Site
	detectors map[string]bool
	roads     *roadIndex
}

func (r *resolver) period(period located[time.Duration]) time.Duration {
	step := r.site.Step
	atLeast := func(d time.Duration) time.Duration { return (d + step - 1).Truncate(step) }
	if period.value == 0 {
		return cmp.Or(r.site.Period, atLeast(time.Second))
	}
	if period.value%step != 0 {
		r.problems.add(period.line, "the period of %s is not a multiple of %s, %s: use %s",
			period.value, r.site.StepName, step, atLeast(period.value))
	}
	return period.value
}

// suggest ends a message about an unknown id.
func (r *resolver) suggest(id string, known func() []string) string {
	if r.problems.full() {
		return ""
	}
	return ": " + words.Suggest(id, known(), "%q")
}

func (r *resolver) loop(l loop) schema.LoopSet {
	set := schema.LoopSet{ID: l.id.value, Detectors: values(l.detectors)}
	if l.edge.value != "" {
		for lane := 0; r.detectors[l.detectorID(lane)]; lane++ {
			set.Detectors = append(set.Detectors, l.detectorID(lane))
		}
		if len(set.Detectors) == 0 {
			r.problems.add(l.edge.line, "loop %q is new, and %s", l.id.value, r.site.NoNewLoops)
		}
	}
	listed := map[string]bool{}
	for _, d := range l.detectors {
		switch {
		case !r.detectors[d.value]:
			r.problems.add(d.line, "loop %q names detector %q, which %s does not have%s",
				l.id.value, d.value, r.site.Name,
				r.suggest(d.value, func() []string { return slices.Sorted(maps.Keys(r.detectors)) }))
		case listed[d.value]:
			r.problems.add(d.line, "loop %q names detector %q twice: list each lane once", l.id.value, d.value)
		}
		listed[d.value] = true
	}
	return set
}

// checkEdge reports whether the network has an edge, and notes a problem if not.
func (r *resolver) checkEdge(owner string, edge located[string]) bool {
	if _, ok := r.site.Edges[edge.value]; ok || r.site.Edges == nil {
		return true
	}
	r.problems.add(edge.line, "%s names edge %q, which the network does not have%s", owner, edge.value,
		r.suggest(edge.value, func() []string { return slices.Sorted(maps.Keys(r.site.Edges)) }))
	return false
}

func (r *resolver) cameras(kind string, cameras []camera) []schema.Camera {
	resolved := []schema.Camera{}
	for _, c := range cameras {
		name := fmt.Sprintf("%s %q", kind, c.id.value)
		sound := true
		if c.xy != nil {
			var err error
			c.at.value, err = r.site.Locate(*c.xy)
			if err != nil {
				r.problems.add(c.at.line, "%s cannot be placed: %v", name, err)
				sound = false
			}
		}
		for _, edge := range c.edges {
			if !r.checkEdge(name, edge) {
				sound = false
			}
		}
		if sound && !r.problems.full() {
			r.checkReach(name, c)
		}
		resolved = append(resolved, schema.Camera{
			ID: c.id.value, At: sumo.Position(c.at.value),
			Bearing: c.bearing, FOV: c.fov, RangeM: c.reach, Edges: values(c.edges),
		})
	}
	return resolved
}

// checkReach names a camera that no vehicle can come within range of.
func (r *resolver) checkReach(name string, c camera) {
	// Vehicles park beside a lane, and its shape is only its middle.
	const verge = 10
	const widestScenario = 1_000_000 // metres
	var target string
	var distance func(geo.Point) float64
	switch {
	case r.site.Edges != nil && len(c.edges) > 0:
		target = "the nearest of its edges"
		distance = func(p geo.Point) float64 { return distanceToEdges(p, r.site.Edges, values(c.edges)) }
	case r.site.Edges != nil:
		if r.roads == nil {
			r.roads = newRoadIndex(r.site.Edges)
		}
		if r.roads.within(c.at.value, c.reach+verge) {
			return
		}
		target = "any road"
		distance = func(p geo.Point) float64 {
			return distanceToEdges(p, r.site.Edges, slices.Collect(maps.Keys(r.site.Edges)))
		}
	case r.site.Bounds != nil:
		target = "the recorded traffic"
		distance = func(p geo.Point) float64 {
			b := r.site.Bounds
			return p.Distance(geo.Point{Lat: min(max(p.Lat, b.South), b.North), Lon: min(max(p.Lon, b.West), b.East)})
		}
	case r.site.Somewhere != nil && c.at.value.Distance(*r.site.Somewhere) > widestScenario:
		target = "the recorded traffic"
		distance = r.site.Somewhere.Distance
	default:
		return
	}
	away := distance(c.at.value)
	if away <= c.reach+verge {
		return
	}
	remedy := "move it, or widen its range"
	swapped := distance(geo.Point{Lat: c.at.value.Lon, Lon: c.at.value.Lat})
	if c.xy == nil && swapped < away && swapped < max(c.reach+verge, away/100) {
		remedy = "its lat and lon look swapped"
	}
	r.problems.add(c.at.line, "%s is %s from %s, beyond its range of %g m: %s",
		name, metres(away), target, c.reach, remedy)
}

func metres(d float64) string {
	if d < 10000 {
		return words.Number(int(math.Round(d))) + " m"
	}
	return words.Number(int(math.Round(d/1000))) + " km"
}
