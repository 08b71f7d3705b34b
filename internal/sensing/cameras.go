package sensing

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tracekit/tracekit/internal/base/draw"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/noise"
	"github.com/tracekit/tracekit/schema"
)

// cameras is all the cameras, all the toll cameras, or all the radars.
type cameras struct {
	reporting
	all    []*camera // They are sorted by id.
	byTile map[geo.Tile][]*camera
	tracks draw.Key
	errors schema.CameraErrors

	offRoadClasses, offRoadEdges map[string]bool
}

type camera struct {
	schema.Camera
	edges       map[string]bool // Nil stands for all edges.
	east, north float64         // This is the unit vector of the bearing.
	leastCosine float64         // This bounds the angle between the bearing and a vehicle in view.
	inView      []vehicleInView
	addNoise    func(schema.Sighting) (schema.Sighting, bool)
	// These hold the edges of the vehicles in view so far.
	reported, passedOver map[string]bool
}

// NoEdge fills a list of edges that must match nothing. No id in SUMO has a space.
const NoEdge = "no edge"

type vehicleInView struct {
	row      int
	distance float64
}

func newCameras(m *schema.Manifest, t schema.Table,
	addNoise func(*noise.Model, schema.Sighting) (schema.Sighting, bool),
) *cameras {
	cs := &cameras{reporting: newReporting(m, t), byTile: map[geo.Tile][]*camera{}, tracks: draw.New(m.Seed, "track")}
	cs.offRoadClasses, cs.offRoadEdges = setOf(m.Sensors.OffRoad.Classes), setOf(m.Sensors.OffRoad.Edges)
	for _, spec := range m.Sensors.CamerasOf(t) {
		model := noise.New(withOwn(m.Noise, t, spec.Noise), m.Seed)
		c := &camera{Camera: spec, edges: setOf(spec.Edges), reported: map[string]bool{}, passedOver: map[string]bool{}}
		c.addNoise = func(s schema.Sighting) (schema.Sighting, bool) { return addNoise(model, s) }
		c.east, c.north = geo.SinCos(spec.Bearing)
		_, c.leastCosine = geo.SinCos(spec.FOV / 2)
		cs.all = append(cs.all, c)
		for tile := range geo.Point(spec.At).TilesWithin(spec.RangeM) {
			cs.byTile[tile] = append(cs.byTile[tile], c)
		}
	}
	slices.SortFunc(cs.all, func(a, b *camera) int { return strings.Compare(a.ID, b.ID) })
	return cs
}

// setOf returns nil for an empty list.
func setOf(names []string) map[string]bool {
	if len(names) == 0 {
		return nil
	}
	set := map[string]bool{}
	for _, name := range names {
		set[name] = true
	}
	return set
}

func (c *camera) sees(p geo.Point, edge string) (distance float64, seen bool) {
	// No degree of latitude is shorter than this, so most vehicles need no exact distance.
	const leastMetresPerDegree = 110_000
	if math.Abs(p.Lat-c.At.Lat)*leastMetresPerDegree > c.RangeM || c.edges != nil && !c.edges[edge] {
		return 0, false
	}
	east, north := geo.Point(c.At).Offset(p)
	distance = geo.Length(east, north)
	ahead := float64(east*c.east) + float64(north*c.north)
	return distance, distance <= c.RangeM && (c.FOV >= 360 || ahead >= distance*c.leastCosine)
}

// direction returns the compass letter of the bearing or of its opposite,
// whichever a heading is nearer.
func (c *camera) direction(heading float64) string {
	quarter := int(c.Bearing+45) / 90
	if apart := math.Abs(heading - c.Bearing); apart > 90 && apart < 270 {
		quarter += 2
	}
	quarter %= 4
	return "NESW"[quarter : quarter+1]
}

func (cs *cameras) sense(f *frame.Frame, positions []geo.Point) *table.Batch {
	if len(cs.all) == 0 || !cs.isDue(f) {
		return cs.newBatch(0)
	}
	total := 0
	edges := f.Vehicles.Column(table.VehicleEdge)
	classes := f.Vehicles.Column(table.VehicleClass)
	for row, p := range positions {
		for _, c := range cs.byTile[p.Tile()] {
			edge := edges.Text(row)
			distance, seen := c.sees(p, edge)
			switch {
			case !seen:
			case c.edges == nil && (cs.offRoadClasses[classes.Text(row)] || cs.offRoadEdges[edge]):
				c.passedOver[edge] = true
			default:
				c.reported[edge] = true
				c.inView = append(c.inView, vehicleInView{row, distance})
				total++
			}
		}
	}
	b := cs.newBatch(total)
	for _, c := range cs.all {
		for _, v := range c.inView {
			cs.report(b, f, c, v)
		}
		c.inView = c.inView[:0]
	}
	return b
}

func (cs *cameras) report(b *table.Batch, f *frame.Frame, c *camera, v vehicleInView) {
	const decimals = table.MeasureDecimals
	vehicles := f.Vehicles
	// Noise goes on top of what a perfect camera would store.
	exact := schema.Sighting{
		Time:      f.Time,
		SensorID:  c.ID,
		VehicleID: vehicles.Column(table.VehicleID).Text(v.row),
		DistanceM: table.Unscale(table.Scale(v.distance, decimals), decimals),
		SpeedKMH:  speedOf(vehicles, v.row),
	}
	cs.errors.Sightings++
	seen, noticed := c.addNoise(exact)
	if !noticed {
		cs.errors.Missed++
		return
	}
	cs.errors.MaxSpeed = max(cs.errors.MaxSpeed, relativeError(seen.SpeedKMH, exact.SpeedKMH))
	cs.errors.MaxDistance = max(cs.errors.MaxDistance, relativeError(seen.DistanceM, exact.DistanceM))

	b.AddRow(f.Time.UnixMilli())
	b.Column(table.SensorID).AddText(c.ID)
	b.Column(table.SightingEdge).AddText(vehicles.Column(table.VehicleEdge).Text(v.row))
	b.Column(table.SightingLane).AddInt(vehicles.Column(table.VehicleLane).Ints[v.row])
	b.Column(table.SightingDirection).AddText(c.direction(vehicles.Column(table.VehicleHeading).Float(v.row)))
	b.Column(table.SightingDistance).AddFloat(seen.DistanceM)
	b.Column(table.SightingSpeed).AddFloat(seen.SpeedKMH)
	b.Column(table.SightingVehicle).AddText(seen.VehicleID)
	if cs.table != schema.Cameras {
		b.Column(table.SightingClass).AddText(vehicles.Column(table.VehicleClass).Text(v.row))
	}
	if cs.table == schema.Radars { // No other radar has the same id for the vehicle.
		const bits = 48
		track := uint64(cs.tracks.Text(c.ID).Text(seen.VehicleID)) >> (64 - bits)
		b.Column(table.SightingTrack).AddText(fmt.Sprintf("%012x", track))
	}
}

func relativeError(measured, exact float64) float64 {
	if exact == 0 {
		return 0
	}
	return math.Abs(measured/exact - 1)
}

// withEdges gives each camera that has passed over a vehicle the edges on which it has reported one,
// provided that these alone tell the two kinds apart.
func (cs *cameras) withEdges(specs []schema.Camera) []schema.Camera {
	edgesOf := map[string][]string{}
	for _, c := range cs.all {
		edges := slices.Sorted(maps.Keys(c.reported))
		shared := slices.ContainsFunc(edges, func(edge string) bool { return c.passedOver[edge] })
		switch {
		case len(c.passedOver) == 0 || shared:
		case len(edges) == 0:
			edgesOf[c.ID] = []string{NoEdge}
		default:
			edgesOf[c.ID] = edges
		}
	}
	specs = slices.Clone(specs)
	for i := range specs {
		if edges, found := edgesOf[specs[i].ID]; found {
			specs[i].Edges = edges
		}
	}
	return specs
}

func (c *camera) hasPassedOver() bool { return len(c.passedOver) > 0 }

// sawOnlyOffRoad also holds for a camera that a dataset stores with NoEdge, which it does for that reason.
func (c *camera) sawOnlyOffRoad() bool {
	return len(c.reported) == 0 && (c.hasPassedOver() || c.edges[NoEdge])
}

func (c *camera) isIdle() bool { return len(c.reported) == 0 && !c.sawOnlyOffRoad() }

func (cs *cameras) ids(matches func(*camera) bool) (ids []string) {
	for _, c := range cs.all {
		if matches(c) {
			ids = append(ids, c.ID)
		}
	}
	return ids
}
