package report

import (
	"math"

	"github.com/tracekit/tracekit/internal/base/geo"
)

type point struct{ x, y float64 }

// metresFrom returns how far east and north of an origin a position lies.
func metresFrom(origin, p geo.Point) point {
	east, north := origin.Offset(p)
	return point{east, north}
}

func (p point) minus(q point) point { return point{p.x - q.x, p.y - q.y} }
func (p point) dot(q point) float64 { return p.x*q.x + p.y*q.y }
func (p point) length() float64     { return math.Sqrt(p.dot(p)) }

// polyline is a line in metres.
type polyline struct {
	points []point
	// along has each point's distance from the start.
	along []float64
}

func (l *polyline) add(p point) {
	along := 0.0
	if len(l.points) > 0 {
		along = l.length() + p.minus(l.end()).length()
	}
	l.points = append(l.points, p)
	l.along = append(l.along, along)
}

func (l *polyline) end() point { return l.points[len(l.points)-1] }

func (l *polyline) length() float64 {
	if len(l.along) == 0 {
		return 0
	}
	return l.along[len(l.along)-1]
}

// nearest returns how far along the line it comes nearest to a point, and how near.
func (l *polyline) nearest(p point) (along, away float64) {
	least := math.Inf(1)
	for i := 1; i < len(l.points); i++ {
		length := l.along[i] - l.along[i-1]
		if length == 0 {
			continue
		}
		step, offset := l.points[i].minus(l.points[i-1]), p.minus(l.points[i-1])
		share := min(max(offset.dot(step)/(length*length), 0), 1)
		aside := point{offset.x - share*step.x, offset.y - share*step.y}
		if square := aside.dot(aside); square < least {
			least = square
			along = l.along[i-1] + share*length
		}
	}
	return along, math.Sqrt(least)
}
