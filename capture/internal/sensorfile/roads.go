package sensorfile

import (
	"math"
	"slices"

	"github.com/tracekit/tracekit/capture/internal/sumo"
	"github.com/tracekit/tracekit/internal/base/geo"
)

// segment is a straight piece of a lane.
type segment struct{ from, to geo.Point }

func (s segment) distance(p geo.Point) float64 {
	x, y := s.from.Offset(p)
	dx, dy := s.from.Offset(s.to)
	along := 0.0
	if squared := float64(dx*dx) + float64(dy*dy); squared > 0 {
		along = min(max((float64(x*dx)+float64(y*dy))/squared, 0), 1)
	}
	return geo.Length(x-float64(along*dx), y-float64(along*dy))
}

func segments(lanes []sumo.Lane) []segment {
	var all []segment
	for _, lane := range lanes {
		for i, to := range lane.Shape {
			all = append(all, segment{lane.Shape[max(i-1, 0)], to})
		}
	}
	return all
}

func distanceToEdges(p geo.Point, edges map[string][]sumo.Lane, ids []string) float64 {
	least := math.Inf(1)
	for _, id := range ids {
		for _, s := range segments(edges[id]) {
			least = min(least, s.distance(p))
		}
	}
	return least
}

// roadIndex finds the roads near a point, so that a camera is not compared with every road.
type roadIndex struct{ byTile map[geo.Tile][]segment }

func newRoadIndex(edges map[string][]sumo.Lane) *roadIndex {
	index := &roadIndex{map[geo.Tile][]segment{}}
	for _, lanes := range edges {
		for _, s := range segments(lanes) {
			index.byTile[s.from.Tile()] = append(index.byTile[s.from.Tile()], s)
		}
	}
	return index
}

func (index *roadIndex) within(p geo.Point, metres float64) bool {
	// No segment is longer than the grid's spacing.
	for tile := range p.TilesWithin(metres + geo.GridSpacing) {
		if slices.ContainsFunc(index.byTile[tile], func(s segment) bool { return s.distance(p) <= metres }) {
			return true
		}
	}
	return false
}
