// Package sensing turns frames into sensor rows. A frame's rows depend on that
// frame, the sensors and the noise model, and on nothing else.
package sensing

import (
	"math"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/filter"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/noise"
	"github.com/tracekit/tracekit/schema"
)

// Sensors is a layout at work. It keeps count of what it saw and how it erred.
type Sensors struct {
	layout         schema.Sensors
	loops          *loops
	cameras, tolls *cameras
	probes         *probes
	positions      []geo.Point
	bounds         *schema.Bounds
}

// New sets up sensors.
func New(layout schema.Sensors, model *noise.Model) *Sensors {
	return &Sensors{
		layout:  layout,
		loops:   newLoops(layout.Loops, model),
		cameras: newCameras(schema.Cameras, layout.Cameras, layout.OffRoad, model.Camera),
		tolls:   newCameras(schema.Tolls, layout.Tolls, layout.OffRoad, model.Toll),
		probes:  newProbes(layout.Probes, model),
	}
}

// Sense returns a batch for each sensor table, in their order.
func (s *Sensors) Sense(f *frame.Frame) []*table.Batch {
	s.positions = s.positions[:0]
	lats, lons := f.Vehicles.Column(table.VehicleLat), f.Vehicles.Column(table.VehicleLon)
	for row := range f.Vehicles.Len() {
		p := geo.Point{Lat: lats.Float(row), Lon: lons.Float(row)}
		s.positions = append(s.positions, p)
		s.bounds = filter.Enclose(s.bounds, p)
	}
	return []*table.Batch{
		s.loops.sense(f),
		s.cameras.sense(f, s.positions),
		s.tolls.sense(f, s.positions),
		s.probes.sense(f, s.positions),
	}
}

// Layout returns the layout to store with the rows so far. Readers of format 1 need not know
// OffRoad, so its effect is also put into the cameras' edges, from which they sense the same rows.
func (s *Sensors) Layout() schema.Sensors {
	layout := s.layout
	layout.Cameras, layout.Tolls = s.cameras.withEdges(layout.Cameras), s.tolls.withEdges(layout.Tolls)
	return layout
}

// Bounds encloses the vehicles so far. It is nil before the first.
func (s *Sensors) Bounds() *schema.Bounds {
	if s.bounds == nil {
		return nil
	}
	return new(*s.bounds)
}

// Injected returns the errors made so far.
func (s *Sensors) Injected() schema.Injected {
	errors := schema.Injected{
		Loops: s.loops.errors, Cameras: s.cameras.errors, Tolls: s.tolls.errors, Probes: s.probes.errors,
	}
	errors.Probes.MeanPositionM = s.probes.totalOffset / float64(max(1, errors.Probes.Fixes))
	for _, figure := range []*float64{
		&errors.Cameras.MaxSpeed, &errors.Cameras.MaxDistance, &errors.Tolls.MaxSpeed, &errors.Tolls.MaxDistance,
		&errors.Probes.MeanPositionM, &errors.Probes.MaxPositionM, &errors.Probes.MaxSpeedKMH,
	} {
		*figure = math.Round(*figure*1e6) / 1e6
	}
	return errors
}

// Idle returns the ids of a table's sensors that no vehicle has come by. For
// probes it returns the vehicle types that were asked for and never seen.
func (s *Sensors) Idle(t schema.Table) []string {
	switch t {
	case schema.Loops:
		return s.loops.idle()
	case schema.Cameras:
		return s.cameras.ids((*camera).isIdle)
	case schema.Tolls:
		return s.tolls.ids((*camera).isIdle)
	default:
		return s.probes.idle()
	}
}

// OnlyOffRoad returns the ids of a table's cameras or tolls that have passed over every vehicle in view.
func (s *Sensors) OnlyOffRoad(t schema.Table) []string {
	switch t {
	case schema.Cameras:
		return s.cameras.ids((*camera).sawOnlyOffRoad)
	case schema.Tolls:
		return s.tolls.ids((*camera).sawOnlyOffRoad)
	default:
		return nil
	}
}

// PassedOver returns the ids of the cameras, and then of the tolls, that have passed over a vehicle.
func (s *Sensors) PassedOver() []string {
	return append(s.cameras.ids((*camera).hasPassedOver), s.tolls.ids((*camera).hasPassedOver)...)
}

func speedOf(vehicles *table.Batch, row int) float64 {
	return vehicles.Column(table.VehicleSpeed).Float(row)
}
