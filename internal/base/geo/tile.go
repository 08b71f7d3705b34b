package geo

import (
	"iter"
	"math"
)

const (
	tilesPerDegree = 256 // some 430 m
	tilesAround    = 360 * tilesPerDegree
)

// Tile is a small box of latitude and longitude, for use as a map key.
type Tile int64

func tileAt(row, col int64) Tile { return Tile(row*tilesAround + (col+tilesAround)%tilesAround) }

func tileIndex(degrees float64) int64 { return int64(math.Floor(degrees * tilesPerDegree)) }

// Tile returns the tile that holds p.
func (p Point) Tile() Tile { return tileAt(tileIndex(p.Lat), tileIndex(p.Lon)) }

// TilesWithin yields at least the tiles that come within some metres of p.
func (p Point) TilesWithin(metres float64) iter.Seq[Tile] {
	const slack = 1.02 // degrees of longitude shrink towards the pole
	east, north := MetresPerDegree(p.Lat)
	lats, lons := metres*slack/north, metres*slack/east
	return func(yield func(Tile) bool) {
		for row := tileIndex(p.Lat - lats); row <= tileIndex(p.Lat+lats); row++ {
			for col := tileIndex(p.Lon - lons); col <= tileIndex(p.Lon+lons); col++ {
				if !yield(tileAt(row, col)) {
					return
				}
			}
		}
	}
}
