package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	template "github.com/DataDog/datadog-agent/pkg/template/html"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/base/words"
)

// jams is the part of the page that shows when and where traffic was slow.
type jams struct {
	Summary  string
	Diagrams []diagram
	// markers tie the diagrams to the map.
	markers []marker
}

// diagram shows speed by time and place.
type diagram struct {
	chart
	Image template.URL
	// ImageWidth passes the plot's where the last column is only part full.
	ImageWidth float64
	// Sensors labels the right side.
	Sensors []tick
	Events  []eventMark
	Locator *locator
}

// locator is a small map of a route among the roads around it, in the large map's units.
type locator struct {
	ViewBox, Path, Start string
}

func (ms *measurements) jams(scale speedScale) (jams, error) {
	n := &ms.network
	if len(n.routes) == 0 {
		return ms.jamsBySquare(scale)
	}
	var j jams
	var shown traffic
	for _, r := range n.routes {
		d, err := ms.routeDiagram(r, scale)
		if err != nil {
			return jams{}, err
		}
		j.Diagrams = append(j.Diagrams, d)
		j.markers = append(j.markers, routeMarker(r.label, ms.traffic.project(r.legs[0].line.points[0])))
		shown.merge(r.traffic)
	}
	j.Summary = fmt.Sprintf("No vehicle was slower than %s.", speed(slowKMH))
	if n.slow > 0 {
		j.Summary = fmt.Sprintf("Vehicles spent %s of their time under %s, and %s of that on the routes below.",
			words.Percent(n.slow/n.samples), speed(slowKMH), words.Percent(shown.slow/n.slow))
	}
	j.Summary += " A route starts at its letter on the map, and runs up its diagram."
	return j, nil
}

func (ms *measurements) newDiagram(g *grid, scale speedScale) (diagram, error) {
	image, err := g.image(scale)
	width := full * float64(g.columnWidth) * float64(g.columns) / float64(ms.span)
	return diagram{chart: chart{XTicks: ms.timeAxis()}, Image: image, ImageWidth: width}, err
}

func (ms *measurements) routeDiagram(r *route, scale speedScale) (diagram, error) {
	d, err := ms.newDiagram(&r.grid, scale)
	if err != nil {
		return diagram{}, err
	}
	d.Title = "Route " + r.label
	d.Unit = fmt.Sprintf("%s %s, %s", distance(r.length), r.direction(), unbroken("mean "+speed(r.meanSpeed())))
	slowest := r.slowestLeg()
	d.Note = fmt.Sprintf("Slowest edge: %s, with a mean of %s over the whole time.",
		slowest.id, speed(slowest.meanSpeed()))
	if column, share, ok := r.grid.worst(); ok {
		when := ms.clock(ms.manifest.Begin.Add(time.Duration(column) * r.grid.columnWidth))
		d.Note += fmt.Sprintf(" Worst at %s, around %s.", when, distance(share*r.length))
	}
	step := niceStep(r.length / 6)
	for i := 0.0; i*step <= r.length; i++ {
		label := fmt.Sprintf("%.4g m", i*step)
		if r.length >= 1000 {
			label = fmt.Sprintf("%.4g km", i*step/1000)
		}
		d.YTicks = append(d.YTicks, tick{r.y(i * step), label})
	}
	d.Sensors = sensorTicks(r, ms.sites)
	d.Events = ms.eventMarks(r)
	d.Locator = ms.locator(r)
	return d, nil
}

// y places a distance along the route in its diagram.
func (r *route) y(metres float64) float64 { return full * (1 - metres/r.length) }

func (r *route) direction() string {
	way := r.legs[len(r.legs)-1].line.end().minus(r.legs[0].line.points[0])
	if way.length() < r.length/3 {
		return "in a loop"
	}
	names := []string{"north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west"}
	return "to the " + names[int(math.Round(geo.Bearing(way.x, way.y)/45))%len(names)]
}

func distance(metres float64) string {
	if metres < 999.5 {
		return fmt.Sprintf("%.0f\u00a0m", metres)
	}
	return fmt.Sprintf("%.1f\u00a0km", metres/1000)
}

func speed(kmh float64) string { return fmt.Sprintf("%.0f\u00a0km/h", kmh) }

// clock writes a simulation time to the second.
func (ms *measurements) clock(t time.Time) string {
	return simtime.Format(t.Sub(ms.manifest.Date).Truncate(time.Second))
}

// sensorTicks labels the sensors along a route. Where they crowd, a line takes two and the rest are left out.
func sensorTicks(r *route, sites []site) []tick {
	const lineHeight, mostApart = 9, 6 // These are in percent of the lowest plot.
	const mostCharacters = 6
	var all, ticks []tick
	for _, s := range sites {
		if s.label == "" {
			continue
		}
		if metres, ok := r.locate(s.at, s.edges); ok {
			all = append(all, tick{r.y(metres), s.label})
		}
	}
	slices.SortStableFunc(all, func(a, b tick) int { return cmp.Compare(b.At, a.At) })
	for _, t := range all {
		if len(ticks) == 0 || ticks[len(ticks)-1].At-t.At >= lineHeight {
			ticks = append(ticks, t)
			continue
		}
		last := &ticks[len(ticks)-1]
		if last.At-t.At < mostApart && len(last.Label)+len(t.Label) < mostCharacters {
			last.Label += " " + t.Label
		}
	}
	return ticks
}

func (ms *measurements) locator(r *route) *locator {
	var points []point
	for _, l := range r.legs {
		for _, p := range l.line.points {
			points = append(points, ms.traffic.project(p))
		}
	}
	least, most := extent([][]point{points})
	size := most.minus(least)
	side := max(size.x, size.y)*1.2 + 200*ms.traffic.scale
	return &locator{
		ViewBox: fmt.Sprintf("%.2f %.2f %.2f %.2[3]f", least.x+(size.x-side)/2, least.y+(size.y-side)/2, side),
		Path:    path(points),
		Start:   path(points[:1]),
	}
}
