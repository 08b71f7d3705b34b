package geo

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// GridSpacing is the distance between control points in metres. Interpolating
// between them stays within 2 cm of any usual projection.
const GridSpacing = 500

// maxCoordinate is more than the Earth's circumference. Past it lies only
// TraCI's "invalid" value.
const maxCoordinate = 1e8

// XY is a position in a network's own metres.
type XY struct{ X, Y float64 }

// Valid reports whether p can be a position at all.
func (p XY) Valid() bool { return math.Abs(p.X) < maxCoordinate && math.Abs(p.Y) < maxCoordinate }

// Node names the control point at (I, J) times GridSpacing.
type Node struct{ I, J int32 }

// XY returns where the control point lies.
func (n Node) XY() XY { return XY{float64(n.I) * GridSpacing, float64(n.J) * GridSpacing} }

// Grid turns a network's metres into degrees. It grows on demand: ask Need
// about each position, have the answers converted, and Set them.
// The zero value is an empty grid.
type Grid struct {
	points map[Node]Point
	asked  map[Node]bool // control points that Need has returned
	served map[Node]bool // cells that Need has dealt with
	cells  map[Node]*cell
}

type cell struct {
	corner, alongX, alongY, twist Point
	eastX, northX, eastY, northY  float64 // where the network's axes point on the ground
}

func cellOf(p XY) Node {
	return Node{int32(math.Floor(p.X / GridSpacing)), int32(math.Floor(p.Y / GridSpacing))}
}

// Need appends the control points that p calls for and that nobody has been
// asked for yet. They cover the neighbouring cells too, so that a stored grid
// can later place a camera beside the road.
func (g *Grid) Need(nodes []Node, p XY) []Node {
	home := cellOf(p)
	if g.served[home] {
		return nodes
	}
	if g.served == nil {
		g.served, g.asked = map[Node]bool{}, map[Node]bool{}
	}
	g.served[home] = true
	for i := home.I - 1; i <= home.I+2; i++ {
		for j := home.J - 1; j <= home.J+2; j++ {
			if n := (Node{i, j}); !g.asked[n] {
				g.asked[n] = true
				nodes = append(nodes, n)
			}
		}
	}
	return nodes
}

// Set records a control point. It keeps nine decimals (0.1 mm), which hides
// the last-bit differences between builds of the projection library.
func (g *Grid) Set(n Node, p Point) error {
	if !p.Valid() {
		at := n.XY()
		return fmt.Errorf("x=%.0f, y=%.0f converts to latitude %g, longitude %g, "+
			"and tracekit works within %d° of the equator: check the network's projection",
			at.X, at.Y, p.Lat, p.Lon, MaxLatitude)
	}
	if g.points == nil {
		g.points, g.cells = map[Node]Point{}, map[Node]*cell{}
	}
	g.points[n] = Point{math.Round(p.Lat*1e9) / 1e9, math.Round(p.Lon*1e9) / 1e9}
	return nil
}

// Len returns the number of control points.
func (g *Grid) Len() int { return len(g.points) }

// Points returns each control point as x, y, latitude and longitude, in order.
func (g *Grid) Points() [][4]float64 {
	points := make([][4]float64, 0, len(g.points))
	for n, p := range g.points {
		points = append(points, [4]float64{n.XY().X, n.XY().Y, p.Lat, p.Lon})
	}
	slices.SortFunc(points, func(a, b [4]float64) int {
		return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1]))
	})
	return points
}

// GridOf is the inverse of Points.
func GridOf(points [][4]float64) (*Grid, error) {
	g := new(Grid)
	for _, p := range points {
		if err := g.Set(cellOf(XY{p[0], p[1]}), Point{p[2], p[3]}); err != nil {
			return nil, err
		}
	}
	return g, nil
}

// Locate converts a position, and an angle from the network's north into a
// heading from true north. It reports false where control points are missing.
func (g *Grid) Locate(p XY, angle float64) (at Point, heading float64, ok bool) {
	home := cellOf(p)
	c := g.cell(home)
	if c == nil {
		return Point{}, 0, false
	}
	u, v := p.X/GridSpacing-float64(home.I), p.Y/GridSpacing-float64(home.J)
	at.Lat = c.corner.Lat + float64(u*c.alongX.Lat) + float64(v*c.alongY.Lat) + float64(u*v*c.twist.Lat)
	at.Lon = WrapLongitude(c.corner.Lon + float64(u*c.alongX.Lon) + float64(v*c.alongY.Lon) + float64(u*v*c.twist.Lon))
	x, y := SinCos(angle)
	return at, Bearing(float64(x*c.eastX)+float64(y*c.eastY), float64(x*c.northX)+float64(y*c.northY)), true
}

func (g *Grid) cell(home Node) *cell {
	if c := g.cells[home]; c != nil {
		return c
	}
	var corners [4]Point
	for k := range int32(4) {
		p, ok := g.points[Node{home.I + k&1, home.J + k>>1}]
		if !ok {
			return nil
		}
		corners[k] = p
	}
	minus := func(a, b Point) Point { return Point{a.Lat - b.Lat, WrapLongitude(a.Lon - b.Lon)} }
	c := &cell{corner: corners[0], alongX: minus(corners[1], corners[0]), alongY: minus(corners[2], corners[0])}
	c.twist = minus(minus(corners[3], corners[2]), c.alongX)
	c.eastX, c.northX = corners[0].Offset(corners[1])
	c.eastY, c.northY = corners[0].Offset(corners[2])
	g.cells[home] = c
	return c
}

// Place is the projection of a network that has none: it lays the network's
// x=0, y=0 on origin, with y to the north.
func Place(origin Point, p XY) Point {
	onMeridian := origin.Move(0, p.Y)
	return onMeridian.Move(p.X, 0)
}

// NorthNear returns the heading of the network's north at the nearest control
// point that has neighbours, and how many metres away that is.
func (g *Grid) NorthNear(p Point) (heading, away float64) {
	away = math.Inf(1)
	for node, at := range g.points {
		above, ok := g.points[Node{node.I, node.J + 1}]
		if d := p.Distance(at); ok && d < away {
			heading, away = Bearing(at.Offset(above)), d
		}
	}
	return heading, away
}
