package frame

import (
	"math"

	"github.com/tracekit/tracekit/internal/base/geo"
)

// Lane is one lane of an edge.
type Lane struct {
	Length   float64 // This is as SUMO counts it, which may differ from the shape's.
	MaxSpeed float64 // This is in metres a second.
	Shape    []geo.Point
}

// Roads has each edge's lanes in order, by the edge's id.
type Roads map[string][]Lane

// At returns the point some metres along the lane, and the lane's heading there.
func (l Lane) At(pos float64) (geo.Point, float64) {
	var total float64
	for i := 1; i < len(l.Shape); i++ {
		total += l.Shape[i-1].Distance(l.Shape[i])
	}
	left := float64(total * min(1, pos/l.Length))
	for i := 1; i < len(l.Shape); i++ {
		east, north := l.Shape[i-1].Offset(l.Shape[i])
		length := geo.Length(east, north)
		if length > 0 && (left <= length || i == len(l.Shape)-1) {
			return l.Shape[i-1].Move(east*left/length, north*left/length), geo.Bearing(east, north)
		}
		left -= length
	}
	return l.Shape[len(l.Shape)-1], 0
}

// Pos returns how many metres along the lane it comes nearest to a point.
func (l Lane) Pos(p geo.Point) float64 {
	var total, best float64
	least := math.Inf(1)
	for i := 1; i < len(l.Shape); i++ {
		east, north := l.Shape[i-1].Offset(l.Shape[i])
		length := geo.Length(east, north)
		if length == 0 {
			continue
		}
		x, y := l.Shape[i-1].Offset(p)
		along := min(max((float64(x*east)+float64(y*north))/length, 0), length)
		if away := geo.Length(x-east*along/length, y-north*along/length); away < least {
			least, best = away, total+along
		}
		total += length
	}
	if total == 0 {
		return 0
	}
	return best * l.Length / total
}
