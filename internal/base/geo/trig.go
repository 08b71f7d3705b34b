package geo

import "math"

const radiansPerDegree = math.Pi / 180

// SinCos returns the sine and cosine of an angle in degrees.
func SinCos(degrees float64) (sin, cos float64) {
	quarters := math.Round(degrees / 90)
	x := (degrees - float64(90*quarters)) * radiansPerDegree
	square := x * x
	// Taylor series. Within 45° the first term left out is below 1e-16.
	sin = float64(x * polynomial(square, sinTerms))
	cos = polynomial(square, cosTerms)
	switch int64(quarters) & 3 {
	case 1:
		return cos, -sin
	case 2:
		return -sin, -cos
	case 3:
		return -cos, sin
	}
	return sin, cos
}

// Bearing returns the direction of a vector in degrees from north, in [0, 360).
func Bearing(east, north float64) float64 {
	across, along := math.Abs(east), math.Abs(north)
	var angle float64
	switch {
	case across > along:
		angle = 90 - atan(along/across)
	case along > 0:
		angle = atan(across / along)
	}
	if north < 0 {
		angle = 180 - angle
	}
	if east < 0 && 360-angle < 360 {
		angle = 360 - angle
	}
	return angle
}

// atan returns the arc tangent of x in [0, 1], in degrees.
func atan(x float64) float64 {
	// Two halvings bring the angle under 12°, where the series is short.
	for range 2 {
		x /= 1 + math.Sqrt(1+float64(x*x))
	}
	return float64(x * polynomial(x*x, atanTerms) * (4 / radiansPerDegree))
}

// Coefficients, highest power first.
var (
	sinTerms = []float64{
		-1.0 / 1307674368000, 1.0 / 6227020800, -1.0 / 39916800, 1.0 / 362880,
		-1.0 / 5040, 1.0 / 120, -1.0 / 6, 1,
	}
	cosTerms = []float64{
		1.0 / 20922789888000, -1.0 / 87178291200, 1.0 / 479001600, -1.0 / 3628800,
		1.0 / 40320, -1.0 / 720, 1.0 / 24, -1.0 / 2, 1,
	}
	atanTerms = []float64{
		-1.0 / 19, 1.0 / 17, -1.0 / 15, 1.0 / 13,
		-1.0 / 11, 1.0 / 9, -1.0 / 7, 1.0 / 5, -1.0 / 3, 1,
	}
)

func polynomial(x float64, terms []float64) float64 {
	sum := terms[0]
	for _, term := range terms[1:] {
		sum = float64(sum*x) + term
	}
	return sum
}
