package sensorfile

import (
	"cmp"
	"fmt"
	"maps"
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
	// Roads are a dataset's. They only excuse a camera that stands by a road which no vehicle has taken.
	Roads     map[string][]sumo.Lane
	Detectors []schema.Detector
	Signals   []schema.Signal
	// NoCrossings, unless it is empty, says why there are no crossings and signals here, and what to do about it.
	NoCrossings string
	// NoNewLoops says why loops cannot be added here, and what to do about it.
	NoNewLoops string
	// Locate converts the network's metres.
	Locate func(geo.XY) (geo.Point, error)
}

// Resolve checks the file against a site and returns its sensors.
func (f *File) Resolve(site Site) (schema.Sensors, error) {
	r := resolver{problems: problems{file: f.name}, file: f, site: site, detectors: map[string]schema.Detector{}}
	for _, d := range site.Detectors {
		r.detectors[d.ID] = d
	}
	period := r.period(f.period)
	sensors := schema.Sensors{
		PeriodMS: period.Milliseconds(), Periods: r.periods(period), Measures: f.measures, Probes: f.probes,
		Loops: r.loops(schema.Loops), Cameras: r.cameras(schema.Cameras), Tolls: r.cameras(schema.Tolls),
		Signals: r.signals(),
	}
	// These two stay nil where there are none, as they are in a manifest that was read.
	sensors.Plates = append(sensors.Plates, r.loops(schema.Plates)...)
	sensors.Radars = append(sensors.Radars, r.cameras(schema.Radars)...)
	sensors.Faults = r.faults(&sensors)
	if site.NoCrossings != "" && f.measures.OfLoops() && len(sensors.Loops) > 0 {
		r.problems.add(f.keys["measures"], "the loops can only count, since %s", site.NoCrossings)
	}
	if site.NoCrossings != "" && len(sensors.Plates) > 0 {
		r.problems.add(f.keys["plates"], "there can be no plate cameras, since %s", site.NoCrossings)
	}
	return sensors, r.problems.err()
}

type resolver struct {
	problems  problems
	file      *File
	site      Site
	detectors map[string]schema.Detector
	roads     *roadIndex
}

func (r *resolver) period(period located[time.Duration]) time.Duration {
	step := r.site.Step
	if period.value == 0 {
		return cmp.Or(r.site.Period, roundUp(time.Second, step))
	}
	if period.value%step != 0 {
		r.problems.add(period.line, "the period of %s is not a multiple of %s, %s: use %s",
			period.value, r.site.StepName, step, roundUp(period.value, step))
	}
	return period.value
}

func roundUp(d, step time.Duration) time.Duration { return (d + step - 1).Truncate(step) }

// periods returns those that are longer than the truth's.
func (r *resolver) periods(truth time.Duration) (periods map[schema.Table]int64) {
	for t, period := range r.file.periods {
		remedy := fmt.Sprintf("use %s", roundUp(period.value, truth))
		if period.value%r.site.Step == 0 {
			remedy += fmt.Sprintf(", or set period: %s", r.site.Step)
		}
		switch {
		case period.value%truth != 0:
			r.problems.add(period.line, "the period of %s, %s, is not a multiple of the truth's, %s: %s",
				t, period.value, truth, remedy)
		case period.value > truth && periods == nil:
			periods = map[schema.Table]int64{t: period.value.Milliseconds()}
		case period.value > truth:
			periods[t] = period.value.Milliseconds()
		}
	}
	return periods
}

func (r *resolver) signals() (signals []schema.Signal) {
	f := r.file
	switch {
	case f.dropped[schema.Signals] || !f.allSignals && len(f.signals) == 0:
		return nil
	case r.site.NoCrossings != "":
		r.problems.add(f.keys["signals"], "there can be no signals, since %s", r.site.NoCrossings)
		return nil
	case len(r.site.Signals) == 0:
		r.problems.add(f.keys["signals"], "%s has no traffic lights: leave signals out", r.site.Name)
		return nil
	case f.allSignals:
		return r.site.Signals
	}
	known, listed := map[string]schema.Signal{}, map[string]bool{}
	for _, signal := range r.site.Signals {
		known[signal.ID] = signal
	}
	for _, id := range f.signals {
		signal, found := known[id.value]
		switch {
		case !found:
			r.problems.add(id.line, "signals names %q, which is neither all nor a traffic light of %s%s",
				id.value, r.site.Name,
				r.suggest(id.value, func() []string { return slices.Sorted(maps.Keys(known)) }))
		case listed[id.value]:
			r.problems.add(id.line, "signals names %q twice: list each once", id.value)
		}
		listed[id.value] = true
		signals = append(signals, signal)
	}
	return signals
}

// suggest ends a message about an unknown id.
func (r *resolver) suggest(id string, known func() []string) string {
	if r.problems.full() {
		return ""
	}
	return ": " + words.Suggest(id, known(), "%q")
}

func (r *resolver) loops(t schema.Table) []schema.LoopSet {
	sets := []schema.LoopSet{}
	if r.file.dropped[t] {
		return sets
	}
	for _, l := range r.file.loopsOf(t) {
		sets = append(sets, r.loop(l))
	}
	return sets
}

func (r *resolver) loop(l loop) schema.LoopSet {
	has := func(id string) bool { return r.detectors[id].ID != "" }
	set := schema.LoopSet{ID: l.id.value, Detectors: values(l.detectors), Noise: l.noise}
	if l.edge.value != "" {
		for lane := 0; has(l.detectorID(lane)); lane++ {
			set.Detectors = append(set.Detectors, l.detectorID(lane))
		}
		if len(set.Detectors) == 0 {
			r.problems.add(l.edge.line, "%s is new, and %s", l.name(), r.site.NoNewLoops)
		}
	}
	listed := map[string]bool{}
	for _, d := range l.detectors {
		switch {
		case !has(d.value):
			r.problems.add(d.line, "%s names detector %q, which %s does not have%s",
				l.name(), d.value, r.site.Name,
				r.suggest(d.value, func() []string { return slices.Sorted(maps.Keys(r.detectors)) }))
		case listed[d.value]:
			r.problems.add(d.line, "%s names detector %q twice: list each lane once", l.name(), d.value)
		}
		listed[d.value] = true
	}
	set.Interpolated = slices.ContainsFunc(set.Detectors, func(id string) bool { return r.detectors[id].Interpolated })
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

func (r *resolver) cameras(t schema.Table) []schema.Camera {
	resolved := []schema.Camera{}
	if r.file.dropped[t] {
		return resolved
	}
	for _, c := range r.file.camerasOf(t) {
		name := fmt.Sprintf("%s %q", nouns[t], c.id.value)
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
			Bearing: c.bearing, FOV: c.fov, RangeM: c.reach, Edges: values(c.edges), Noise: c.noise,
		})
	}
	return resolved
}
