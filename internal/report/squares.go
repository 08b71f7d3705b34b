package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

const (
	squaresAcross = 40
	squareSide    = mapSide / squaresAcross
	mostSquares   = 10
)

// squares has the speeds in each square of the map. They stand in for routes where no row names an edge.
type squares [squaresAcross * squaresAcross]*square

type square struct {
	traffic
	bins [timeBins]traffic
	// sum adds up the positions, whose mean lies nearer the road than the square's middle does.
	sum point
}

func (s *square) middle() point { return point{s.sum.x / s.samples, s.sum.y / s.samples} }

func (s *squares) add(onMap point, bin int, kmh float64) {
	if math.IsNaN(kmh) {
		return
	}
	i := int(onMap.y/squareSide)*squaresAcross + int(onMap.x/squareSide)
	if s[i] == nil {
		s[i] = new(square)
	}
	s[i].add(kmh)
	s[i].bins[bin].add(kmh)
	s[i].sum = point{s[i].sum.x + onMap.x, s[i].sum.y + onMap.y}
}

// slowest returns those with the most slow vehicles, or else the most vehicles.
func (s *squares) slowest() []*square {
	used := slices.DeleteFunc(slices.Clone(s[:]), func(s *square) bool { return s == nil })
	slices.SortStableFunc(used, func(a, b *square) int {
		return cmp.Or(cmp.Compare(b.slow, a.slow), cmp.Compare(b.samples, a.samples))
	})
	return used[:min(len(used), mostSquares)]
}

// jamsBySquare draws one diagram, with a row for each of the slowest squares of the map.
func (ms *measurements) jamsBySquare(scale speedScale) (jams, error) {
	slowest := ms.squares.slowest()
	if len(slowest) == 0 {
		return jams{}, nil
	}
	isJammed := slowest[0].slow > 0
	// In this order, the squares of one road read like a route.
	slices.SortStableFunc(slowest, func(a, b *square) int {
		if ms.traffic.height > ms.traffic.width {
			return cmp.Compare(a.middle().y, b.middle().y)
		}
		return cmp.Compare(a.middle().x, b.middle().x)
	})
	g := grid{rows: len(slowest), columns: timeBins, columnWidth: ms.binWidth}
	for _, s := range slices.Backward(slowest) {
		g.cells = append(g.cells, s.bins[:]...)
	}
	d, err := ms.newDiagram(&g, scale)
	if err != nil {
		return jams{}, err
	}
	d.Title = "Slowest places"
	d.Unit = "mean speed in squares of " + distance(squareSide/ms.traffic.scale)
	var j jams
	for i, s := range slowest {
		y := full * (float64(i) + 0.5) / float64(len(slowest))
		d.YTicks = append(d.YTicks, tick{y, letter(i)})
		d.Sensors = append(d.Sensors, tick{y, fmt.Sprintf("%.0f", s.meanSpeed())})
		j.markers = append(j.markers, routeMarker(letter(i), s.middle()))
	}
	d.Note = "On the right is each place's mean speed in km/h."
	j.Diagrams = []diagram{d}
	j.Summary = fmt.Sprintf("This dataset does not say which road a vehicle was on. The diagram shows the places "+
		"with the most positions under %s, by their letters on the map.", speed(slowKMH))
	if !isJammed {
		j.Diagrams[0].Title = "Busiest places"
		j.Summary = fmt.Sprintf("No position has a speed under %s. The diagram shows the places with the most "+
			"positions, by their letters on the map.", speed(slowKMH))
	}
	return j, nil
}
