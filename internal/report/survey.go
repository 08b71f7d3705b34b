package report

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/sensing/truth"
	"github.com/tracekit/tracekit/schema"
)

// slowKMH is the speed under which a vehicle counts as being in a jam.
const slowKMH = 30

// traffic counts a vehicle once for each frame. As in Edie's definitions, the samples stand for the time spent and
// their speeds for the distance driven.
type traffic struct{ samples, speeds, slow float64 }

func (t *traffic) add(kmh float64) {
	t.samples++
	t.speeds += kmh
	if kmh < slowKMH {
		t.slow++
	}
}

func (t *traffic) merge(other traffic) {
	t.samples += other.samples
	t.speeds += other.speeds
	t.slow += other.slow
}

// meanSpeed is NaN where there was no vehicle.
func (t *traffic) meanSpeed() float64 { return t.speeds / t.samples }

// edge is a road between two junctions, in one direction.
type edge struct {
	traffic
	id   string
	line polyline
	// turns counts the vehicles that went on to each other edge.
	turns map[*edge]int
}

// survey follows the vehicles from edge to edge, since the truth does not say which edges join.
type survey struct {
	origin geo.Point
	period time.Duration
	// hasRoads is false where an edge's line has to come from the longest drive along it.
	hasRoads bool
	edges    map[string]*edge
	drives   map[string]*drive
}

// drive is a vehicle's stay on one edge.
type drive struct {
	edge *edge
	line polyline
	at   point
	seen time.Time
}

// surveyEdges returns the edges of a dataset that has its truth, in the order of their ids.
func surveyEdges(
	ctx context.Context, d *datasets.Dataset, origin geo.Point, reached func(time.Time),
) ([]*edge, error) {
	m := d.Manifest()
	s := &survey{origin: origin, period: m.Period(), edges: map[string]*edge{}, drives: map[string]*drive{}}
	if err := s.readRoads(ctx, d); err != nil {
		return nil, err
	}
	var now time.Time
	for batch, err := range d.Batches(ctx, schema.Vehicles, time.Time{}, time.Time{}) {
		if err != nil {
			return nil, err
		}
		for v := range batch.Vehicles() {
			s.add(v)
			now = v.Time
		}
		s.endDrives(func(d *drive) bool { return now.Sub(d.seen) > s.period })
		reached(now)
	}
	return s.finish(), nil
}

func (s *survey) finish() []*edge {
	s.endDrives(func(*drive) bool { return true })
	byID := func(a, b *edge) int { return strings.Compare(a.id, b.id) }
	return slices.SortedFunc(maps.Values(s.edges), byID)
}

// isRoad is false within a junction, and where recorded trajectories name no edge.
func isRoad(edgeID string) bool { return edgeID != "" && edgeID[0] != ':' }

func (s *survey) readRoads(ctx context.Context, d *datasets.Dataset) error {
	s.hasRoads = d.Manifest().Tables[schema.Roads].Rows > 0
	if !s.hasRoads {
		return nil
	}
	roads, err := truth.ReadRoads(ctx, d)
	if err != nil {
		return err
	}
	for id, lanes := range roads {
		if !isRoad(id) {
			continue
		}
		e := s.edge(id)
		for _, p := range lanes[len(lanes)/2].Shape {
			e.line.add(metresFrom(s.origin, p))
		}
	}
	return nil
}

func (s *survey) edge(id string) *edge {
	e := s.edges[id]
	if e == nil {
		e = &edge{id: id, turns: map[*edge]int{}}
		s.edges[id] = e
	}
	return e
}

func (s *survey) add(v schema.Vehicle) {
	const (
		fastest   = 100 // A vehicle that covers more metres a second has teleported.
		leastStep = 15  // A line needs no points that lie fewer metres apart.
	)
	if v.LaneIndex < 0 { // It is parked.
		return
	}
	at := metresFrom(s.origin, geo.Point{Lat: v.Lat, Lon: v.Lon})
	d := s.drives[v.VehicleID]
	if d == nil {
		d = new(drive)
		s.drives[v.VehicleID] = d
	}
	if v.Time.Sub(d.seen) > s.period || at.minus(d.at).length() > fastest*s.period.Seconds() {
		d.end()
	}
	d.at, d.seen = at, v.Time
	if !isRoad(v.EdgeID) {
		return
	}
	if d.edge == nil || d.edge.id != v.EdgeID {
		next := s.edge(v.EdgeID)
		if d.edge != nil {
			d.edge.turns[next]++
		}
		d.end()
		d.edge = next
	}
	d.edge.add(v.SpeedKMH)
	if !s.hasRoads && (len(d.line.points) == 0 || at.minus(d.line.end()).length() >= leastStep) {
		d.line.add(at)
	}
}

func (d *drive) end() {
	if d.edge != nil && d.line.length() > d.edge.line.length() {
		d.edge.line = d.line
	}
	d.edge, d.line = nil, polyline{}
}

// endDrives forgets some vehicles. It goes in order, so that a tie between two drives always has the same winner.
func (s *survey) endDrives(isOver func(*drive) bool) {
	var gone []string
	for id, d := range s.drives {
		if isOver(d) {
			gone = append(gone, id)
		}
	}
	slices.Sort(gone)
	for _, id := range gone {
		s.drives[id].end()
		delete(s.drives, id)
	}
}
