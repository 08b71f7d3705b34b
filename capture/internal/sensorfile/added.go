package sensorfile

import (
	"fmt"
	"math"
	"slices"

	"github.com/tracekit/tracekit/capture/internal/sumo"
	"github.com/tracekit/tracekit/schema"
)

// AddsLoops reports whether any loop or plate camera is placed by edge and pos.
func (f *File) AddsLoops() bool {
	return slices.ContainsFunc(slices.Concat(f.loops, f.plates), func(l loop) bool { return l.edge.value != "" })
}

// AddedLoops returns the induction loops that those need, one for each lane.
func (f *File) AddedLoops(network *sumo.Network) ([]sumo.Loop, error) {
	r := resolver{problems: problems{file: f.name}, site: Site{Edges: network.Edges}}
	var loops []sumo.Loop
	added := map[string]bool{}
	for _, l := range slices.Concat(f.loops, f.plates) {
		name := l.name()
		if l.edge.value == "" {
			continue
		}
		r.checkEdge(name, l.edge)
		for index, lane := range network.Edges[l.edge.value] {
			if math.Abs(l.pos.value) > lane.Length {
				r.problems.add(l.pos.line, "%s is at pos %g, but edge %q is %.2f m long: choose a pos on it",
					name, l.pos.value, l.edge.value, lane.Length)
				break
			}
			if id := l.detectorID(index); !added[id] {
				added[id] = true
				loops = append(loops, sumo.Loop{ID: id, Lane: lane.ID, Pos: l.pos.value})
			}
		}
	}
	return loops, r.problems.err()
}

// detectorID names the detector that tracekit adds for one lane of a loop placed by edge and pos.
func (l loop) detectorID(lane int) string {
	return fmt.Sprintf("tracekit_%s_%d@%g", l.edge.value, lane, l.pos.value)
}

// Drop has Resolve leave out a table's sensors and their faults, for a source that cannot feed them.
// It returns how many sensors the file lists for it.
func (f *File) Drop(table schema.Table) int {
	if f.dropped == nil {
		f.dropped = map[schema.Table]bool{}
	}
	f.dropped[table] = true
	return len(f.listed(table))
}

// listed returns the ids that the file gives a table's sensors.
func (f *File) listed(table schema.Table) (ids []string) {
	for _, l := range f.loopsOf(table) {
		ids = append(ids, l.id.value)
	}
	for _, c := range f.camerasOf(table) {
		ids = append(ids, c.id.value)
	}
	if table == schema.Signals {
		return values(f.signals)
	}
	return ids
}

func (f *File) loopsOf(table schema.Table) []loop {
	return map[schema.Table][]loop{schema.Loops: f.loops, schema.Plates: f.plates}[table]
}

func (f *File) camerasOf(table schema.Table) []camera {
	return map[schema.Table][]camera{schema.Cameras: f.cameras, schema.Tolls: f.tolls, schema.Radars: f.radars}[table]
}
