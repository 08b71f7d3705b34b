// Package geo does geometry on WGS84 with the same result on every CPU.
//
// Go fuses a product and a sum into one instruction on arm64, in package math
// too, and the last bit then differs from amd64's. So the trigonometry is our
// own, and every product that feeds a sum is wrapped in float64(), which
// forbids fusing.
package geo

import "math"

const (
	equatorRadius       = 6378137.0
	eccentricitySquared = 6.69437999014e-3
)

// MaxLatitude bounds the positions that tracekit takes. Nearer the poles,
// east and west lose their meaning within a camera's range.
const MaxLatitude = 85

// MaxRange is the farthest that a camera sees, in metres. Up to there, Offset is exact.
const MaxRange = 2000

// Point is a position in degrees.
type Point struct{ Lat, Lon float64 }

// Valid reports whether p is a latitude and longitude that tracekit can work with.
func (p Point) Valid() bool { return math.Abs(p.Lat) <= MaxLatitude && math.Abs(p.Lon) <= 180 }

// MetresPerDegree returns the length of a degree of longitude and of latitude.
func MetresPerDegree(lat float64) (east, north float64) {
	sin, cos := SinCos(lat)
	w := 1 - float64(eccentricitySquared*sin*sin)
	across := equatorRadius * radiansPerDegree / math.Sqrt(w)
	return across * cos, across * (1 - eccentricitySquared) / w
}

// Offset returns the metres from p to q. Within 2 km its length differs from
// the geodesic's by less than a centimetre.
func (p Point) Offset(q Point) (east, north float64) {
	east, north = MetresPerDegree((p.Lat + q.Lat) / 2)
	return float64(east * WrapLongitude(q.Lon-p.Lon)), float64(north * (q.Lat - p.Lat))
}

// Distance returns the length of Offset.
func (p Point) Distance(q Point) float64 { return Length(p.Offset(q)) }

// Move is the inverse of Offset.
func (p Point) Move(east, north float64) Point {
	_, perLat := MetresPerDegree(p.Lat)
	perLon, perLat := MetresPerDegree(p.Lat + north/(2*perLat))
	return Point{p.Lat + north/perLat, WrapLongitude(p.Lon + east/perLon)}
}

// Length returns the length of a vector.
func Length(east, north float64) float64 {
	return math.Sqrt(float64(east*east) + float64(north*north))
}

// WrapLongitude brings an angle within one turn of [-180, 180] into that range.
func WrapLongitude(degrees float64) float64 {
	switch {
	case degrees > 180:
		return degrees - 360
	case degrees < -180:
		return degrees + 360
	}
	return degrees
}
