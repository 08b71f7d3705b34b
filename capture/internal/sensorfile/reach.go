package sensorfile

import (
	"maps"
	"math"
	"slices"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/base/words"
)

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
	case r.isByARoad(c.at.value, c.reach+verge):
		return
	case r.site.Edges != nil:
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

func (r *resolver) isByARoad(at geo.Point, metres float64) bool {
	if r.roads == nil && r.site.Edges != nil {
		r.roads = newRoadIndex(r.site.Edges)
	} else if r.roads == nil {
		r.roads = newRoadIndex(r.site.Roads)
	}
	return r.roads.within(at, metres)
}

func metres(d float64) string {
	if d < 10000 {
		return words.Number(int(math.Round(d))) + " m"
	}
	return words.Number(int(math.Round(d/1000))) + " km"
}
