package filter

import (
	"errors"
	"fmt"
	"iter"
	"math"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// CheckBox refuses bounds that are no box on Earth. Nil stands for no box, and passes.
func CheckBox(b *schema.Bounds) error {
	if b == nil {
		return nil
	}
	latitudes := -90 <= b.South && b.South <= b.North && b.North <= 90
	longitudes := math.Abs(b.West) <= 180 && math.Abs(b.East) <= 180
	if !latitudes || !longitudes {
		return errors.New("--bbox is no box on Earth: write WEST,SOUTH,EAST,NORTH in degrees")
	}
	return nil
}

// InBox reports whether a box holds a position. A box whose west lies east of its east crosses the antimeridian.
func InBox(b *schema.Bounds, lat, lon float64) bool {
	if !(lat >= b.South && lat <= b.North) { // A real latitude may be NaN.
		return false
	}
	if b.West > b.East {
		return lon >= b.West || lon <= b.East
	}
	return lon >= b.West && lon <= b.East
}

// CheckOverlap fails if a box, which messages call name, misses all the traffic, where that is known.
func CheckOverlap(name string, box, traffic *schema.Bounds) error {
	if traffic == nil || overlap(box, traffic) {
		return nil
	}
	remedy := fmt.Sprintf("the traffic lies within %g,%g,%g,%g",
		traffic.West, traffic.South, traffic.East, traffic.North)
	swapped := &schema.Bounds{South: box.West, West: box.South, North: box.East, East: box.North}
	if overlap(swapped, traffic) {
		remedy = "latitudes and longitudes look swapped"
	}
	return fmt.Errorf("%s, which is WEST,SOUTH,EAST,NORTH, holds no traffic: %s", name, remedy)
}

func overlap(a, b *schema.Bounds) bool {
	lat := max(a.South, b.South)
	return lat <= min(a.North, b.North) && (InBox(a, lat, b.West) || InBox(b, lat, a.West))
}

// Positions yields the rows of a batch that have a position, with that position.
// In real data, one that is null, off the Earth or 0,0 stands for none.
func Positions(d *schema.Descriptor, b *table.Batch) iter.Seq2[int, geo.Point] {
	return func(yield func(int, geo.Point) bool) {
		if d.Moving == nil {
			return
		}
		lats, lons := b.Column(d.Index(d.Moving.Lat)), b.Column(d.Index(d.Moving.Lon))
		for row := range b.Len() {
			at := geo.Point{Lat: lats.Float(row), Lon: lons.Float(row)}
			noFix := lats.IsNull(row) || lons.IsNull(row) || !at.Valid() || at == geo.Point{}
			if d.Real && noFix {
				continue
			}
			if !yield(row, at) {
				return
			}
		}
	}
}

// Enclose widens some bounds to hold a point, and returns them. Given nil, it makes new ones.
func Enclose(b *schema.Bounds, p geo.Point) *schema.Bounds {
	if b == nil {
		return &schema.Bounds{South: p.Lat, West: p.Lon, North: p.Lat, East: p.Lon}
	}
	b.South, b.North = min(b.South, p.Lat), max(b.North, p.Lat)
	b.West, b.East = min(b.West, p.Lon), max(b.East, p.Lon)
	return b
}
