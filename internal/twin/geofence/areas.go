// Package geofence says which areas a vehicle is in, and when that changes.
package geofence

import (
	"fmt"
	"math"
	"slices"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"
	"github.com/peterstace/simplefeatures/rtree"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/schema"
)

// Area is one geofence.
type Area struct {
	ID string `json:"id"`
	// Threshold is the most vehicles that it may hold without an alert, or nil.
	Threshold *int             `json:"threshold,omitempty"`
	Shape     orb.MultiPolygon `json:"shape"`
}

// Areas is a set of areas with their index. The zero value has none.
type Areas struct {
	All    []Area
	file   string
	index  rtree.RTree
	bounds orb.Bound
}

func newAreas(file string, all []Area) *Areas {
	a := &Areas{All: all, file: file, bounds: all[0].Shape.Bound()}
	var items []rtree.BulkItem
	for i, area := range all {
		b := area.Shape.Bound()
		a.bounds = a.bounds.Union(b)
		box := rtree.Box{MinX: b.Min[0], MinY: b.Min[1], MaxX: b.Max[0], MaxY: b.Max[1]}
		items = append(items, rtree.BulkItem{Box: box, RecordID: i})
	}
	a.index = *rtree.BulkLoad(items)
	return a
}

// Crossing is a vehicle entering or leaving an area, given as its index in All.
type Crossing struct {
	Area  int32
	Enter bool
}

// Move updates the areas that a vehicle is in, and appends what has changed, exits first.
//
// A crossing counts only once the vehicle is more than margin metres past the
// border. So noise of up to that much cannot make a vehicle that stands there flap.
func (a *Areas) Move(inside []int32, to geo.Point, margin float64, crossings []Crossing) ([]int32, []Crossing) {
	p := orb.Point{to.Lon, to.Lat}
	inside = slices.DeleteFunc(inside, func(i int32) bool {
		left := !a.All[i].contains(p) && !a.All[i].borders(p, margin)
		if left {
			crossings = append(crossings, Crossing{i, false})
		}
		return left
	})
	_ = a.index.RangeSearch(rtree.Box{MinX: p[0], MinY: p[1], MaxX: p[0], MaxY: p[1]}, func(i int) error {
		if !slices.Contains(inside, int32(i)) && a.All[i].contains(p) && !a.All[i].borders(p, margin) {
			inside = append(inside, int32(i))
			crossings = append(crossings, Crossing{int32(i), true})
		}
		return nil
	})
	return inside, crossings
}

// contains takes the border to be inside, that of a hole too.
func (a *Area) contains(p orb.Point) bool {
	for _, polygon := range a.Shape {
		inside := side(polygon[0], p) >= 0
		for i := 1; inside && i < len(polygon); i++ {
			inside = side(polygon[i], p) <= 0
		}
		if inside {
			return true
		}
	}
	return false
}

// side is 1 within a closed ring, 0 on it and -1 outside. The library's test works
// out the ring's bounds on every call, which took a quarter of a twin's time.
func side(ring orb.Ring, p orb.Point) int {
	result := -1
	for i := 1; i < len(ring); i++ {
		a, b := ring[i-1], ring[i]
		if a[1] < p[1] && b[1] < p[1] || a[1] > p[1] && b[1] > p[1] {
			continue
		}
		turn := float64((b[0]-a[0])*(p[1]-a[1])) - float64((b[1]-a[1])*(p[0]-a[0]))
		if turn == 0 && min(a[0], b[0]) <= p[0] && p[0] <= max(a[0], b[0]) {
			return 0
		}
		// Count the edges that cross the ray from p to the east.
		rises := b[1] > p[1]
		if rises != (a[1] > p[1]) && rises == (turn > 0) {
			result = -result
		}
	}
	return result
}

// borders reports whether a border is within some metres.
func (a *Area) borders(p orb.Point, margin float64) bool {
	if margin == 0 {
		return false
	}
	east, north := geo.MetresPerDegree(p[1])
	local := func(q orb.Point) orb.Point { return orb.Point{(q[0] - p[0]) * east, (q[1] - p[1]) * north} }
	for _, polygon := range a.Shape {
		for _, ring := range polygon {
			for i := 1; i < len(ring); i++ {
				if planar.DistanceFromSegmentSquared(local(ring[i-1]), local(ring[i]), orb.Point{}) <= margin*margin {
					return true
				}
			}
		}
	}
	return false
}

// CheckAgainst fails if the areas are far from some traffic,
// and would be near it with latitudes and longitudes swapped.
func (a *Areas) CheckAgainst(traffic schema.Bounds) error {
	const near = 0.5 // degrees
	around := a.bounds.Pad(near)
	right := orb.Bound{Min: orb.Point{traffic.West, traffic.South}, Max: orb.Point{traffic.East, traffic.North}}
	swapped := orb.Bound{Min: orb.Point{traffic.South, traffic.West}, Max: orb.Point{traffic.North, traffic.East}}
	if len(a.All) == 0 || around.Intersects(right) || !around.Intersects(swapped) {
		return nil
	}
	return fmt.Errorf("%s: %w, such as [%.4f, %.4f] for this traffic", a.file, errSwapped, traffic.West, traffic.South)
}

func within(p orb.Point, x, y float64) bool { return math.Abs(p[0]) <= x && math.Abs(p[1]) <= y }
