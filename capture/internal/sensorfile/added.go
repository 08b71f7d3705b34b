package sensorfile

import (
	"fmt"
	"math"
	"slices"

	"github.com/tracekit/tracekit/capture/internal/sumo"
	"github.com/tracekit/tracekit/schema"
)

// AddsLoops reports whether any loop is placed by edge and pos.
func (f *File) AddsLoops() bool {
	return slices.ContainsFunc(f.loops, func(l loop) bool { return l.edge.value != "" })
}

// AddedLoops returns the induction loops that SUMO must be given, one for each lane.
func (f *File) AddedLoops(network *sumo.Network) ([]sumo.Loop, error) {
	r := resolver{problems: problems{file: f.name}, site: Site{Edges: network.Edges}}
	var loops []sumo.Loop
	added := map[string]bool{}
	for _, l := range f.loops {
		name := fmt.Sprintf("loop %q", l.id.value)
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

// Drop removes the loops, cameras or tolls, for a source that cannot feed them. It returns how many there were.
func (f *File) Drop(table schema.Table) (count int) {
	switch table {
	case schema.Loops:
		count = len(f.loops)
		f.loops = nil
	case schema.Cameras:
		count = len(f.cameras)
		f.cameras = nil
	case schema.Tolls:
		count = len(f.tolls)
		f.tolls = nil
	default:
	}
	return count
}
