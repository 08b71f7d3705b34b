package report

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"
)

const (
	mostRoutes = 6
	// mainRoutes are shown for their traffic alone: both directions of a motorway, whether they jam or not.
	mainRoutes = 2
	// reach is how many metres from a road's line a vehicle or a sensor may be, and still count as on it.
	reach = 40
)

// route is a chain of edges that gets a time-space diagram. No two routes share an edge.
type route struct {
	traffic
	label string
	legs  []*leg
	// length is in metres, and includes the junctions.
	length float64
	grid   grid
}

// leg is an edge's part of a route. It takes in the junction that follows, so that the diagram has no gaps.
type leg struct {
	*edge
	route    *route
	from, to float64
}

// locate returns how far along the route a point on the leg lies.
func (l *leg) locate(p point) (metres, away float64) {
	along, away := l.line.nearest(p)
	return l.from + (l.to-l.from)*along/max(l.line.length(), 1), away
}

// network is the roads, and the routes that were chosen among them.
type network struct {
	traffic
	edges  []*edge
	routes []*route
	legs   map[string]*leg
}

func newNetwork(edges []*edge, period, span time.Duration) network {
	n := network{edges: edges, legs: map[string]*leg{}}
	var all []*route
	for _, chain := range chains(edges) {
		r := newRoute(chain)
		n.merge(r.traffic)
		if r.samples > 0 && r.length > 0 {
			all = append(all, r)
		}
	}
	n.routes = chooseRoutes(all, n.traffic)
	for i, r := range n.routes {
		r.label = letter(i)
		r.grid = newGrid(r.length, period, span)
		for _, l := range r.legs {
			n.legs[l.id] = l
		}
	}
	return n
}

func letter(index int) string { return string(rune('A' + index)) }

// chains joins the edges by the turns that most vehicles took. A main road so runs on through its junctions, and each
// ramp or side street is left as a chain of its own.
func chains(edges []*edge) (all [][]*edge) {
	type turn struct {
		from, to *edge
		count    int
	}
	var turns []turn
	otherEnd := map[*edge]*edge{} // This is valid for the first and the last edge of each chain.
	for _, e := range edges {
		otherEnd[e] = e
		for to, count := range e.turns {
			turns = append(turns, turn{e, to, count})
		}
	}
	slices.SortFunc(turns, func(a, b turn) int {
		return cmp.Or(b.count-a.count, strings.Compare(a.from.id, b.from.id), strings.Compare(a.to.id, b.to.id))
	})
	next, follows := map[*edge]*edge{}, map[*edge]bool{}
	for _, t := range turns {
		first, last := otherEnd[t.from], otherEnd[t.to]
		if closesRing := first == t.to; closesRing || next[t.from] != nil || follows[t.to] {
			continue
		}
		next[t.from], follows[t.to] = t.to, true
		otherEnd[first], otherEnd[last] = last, first
	}
	for _, first := range edges {
		if follows[first] {
			continue
		}
		var chain []*edge
		for e := first; e != nil; e = next[e] {
			chain = append(chain, e)
		}
		all = append(all, chain)
	}
	return all
}

func newRoute(chain []*edge) *route {
	r := new(route)
	for _, e := range chain {
		r.merge(e.traffic)
		if e.line.length() == 0 {
			continue
		}
		if len(r.legs) > 0 {
			before := r.legs[len(r.legs)-1]
			r.length += e.line.points[0].minus(before.line.end()).length()
			before.to = r.length
		}
		r.legs = append(r.legs, &leg{edge: e, route: r, from: r.length, to: r.length + e.line.length()})
		r.length += e.line.length()
	}
	return r
}

// chooseRoutes takes those on which the most was driven, and then those on which vehicles were slow for longest.
func chooseRoutes(all []*route, whole traffic) []*route {
	slices.SortStableFunc(all, func(a, b *route) int { return cmp.Compare(b.speeds, a.speeds) })
	main := min(mainRoutes, len(all))
	others := all[main:]
	slices.SortStableFunc(others, func(a, b *route) int { return cmp.Compare(b.slow, a.slow) })
	others = slices.DeleteFunc(others, func(r *route) bool { return r.slow <= whole.slow/100 })
	return all[:min(main+len(others), mostRoutes)]
}

// add takes a vehicle in the frame at some time since the begin.
func (n *network) add(edgeID string, at point, since time.Duration, kmh float64) {
	l := n.legs[edgeID]
	if l == nil {
		return
	}
	if metres, away := l.locate(at); away <= reach {
		l.route.grid.add(metres/l.route.length, since, kmh)
	}
}

// locate returns how far along the route a point lies, if it is on one of some edges. None means any.
func (r *route) locate(p point, edgeIDs []string) (metres float64, ok bool) {
	least := math.Inf(1)
	for _, l := range r.legs {
		if len(edgeIDs) > 0 && !slices.Contains(edgeIDs, l.id) {
			continue
		}
		if along, away := l.locate(p); away < least {
			least, metres = away, along
		}
	}
	return metres, least <= reach
}

// slowestLeg returns the one with the lowest mean speed.
func (r *route) slowestLeg() *leg {
	return slices.MinFunc(r.legs, func(a, b *leg) int { return cmp.Compare(a.meanSpeed(), b.meanSpeed()) })
}
