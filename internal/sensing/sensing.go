// Package sensing turns frames into sensor rows. The rows depend on the
// frames so far, the sensors, the noise and the seed, and on nothing else.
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
	layout                 schema.Sensors
	begin                  int64
	loops                  *loops
	cameras, tolls, radars *cameras
	probes                 *probes
	plates                 *plates
	signals                *signals
	faults                 *faults
	positions              []geo.Point
	bounds                 *schema.Bounds
}

// New sets up a manifest's sensors, for the frames that follow its begin.
func New(m schema.Manifest) *Sensors {
	faults := newFaults(&m)
	return &Sensors{
		layout:  m.Sensors,
		begin:   m.Begin.UnixMilli(),
		loops:   newLoops(&m),
		cameras: newCameras(&m, schema.Cameras, (*noise.Model).Camera),
		tolls:   newCameras(&m, schema.Tolls, (*noise.Model).Toll),
		radars:  newCameras(&m, schema.Radars, (*noise.Model).Radar),
		probes:  newProbes(&m, faults),
		plates:  newPlates(&m),
		signals: newSignals(&m),
		faults:  faults,
	}
}

// Sense returns a batch for each built-in sensor table that the manifest has, in their order.
func (s *Sensors) Sense(f *frame.Frame) []*table.Batch {
	s.positions = s.positions[:0]
	lats, lons := f.Vehicles.Column(table.VehicleLat), f.Vehicles.Column(table.VehicleLon)
	for row := range f.Vehicles.Len() {
		p := geo.Point{Lat: lats.Float(row), Lon: lons.Float(row)}
		s.positions = append(s.positions, p)
		s.bounds = filter.Enclose(s.bounds, p)
	}
	s.faults.advance(f)
	batches := []*table.Batch{
		s.faults.apply(&s.loops.reporting, f, s.loops.sense(f)),
		s.faults.apply(&s.cameras.reporting, f, s.cameras.sense(f, s.positions)),
		s.faults.apply(&s.tolls.reporting, f, s.tolls.sense(f, s.positions)),
		s.probes.sense(f, s.positions),
	}
	if len(s.layout.Plates) > 0 {
		batches = append(batches, s.faults.apply(&s.plates.reporting, f, s.plates.sense(f)))
	}
	if len(s.layout.Radars) > 0 {
		batches = append(batches, s.faults.apply(&s.radars.reporting, f, s.radars.sense(f, s.positions)))
	}
	if len(s.layout.Signals) > 0 {
		batches = append(batches, s.faults.apply(&s.signals.reporting, f, s.signals.sense(f)))
	}
	return batches
}

// Faults returns those that have begun in the period of the last frame.
func (s *Sensors) Faults() []frame.Event { return s.faults.outages.begun }

// Memoryless keeps those of the last frame's rows that would be the same had the sensors begun earlier.
func (s *Sensors) Memoryless(b *table.Batch) *table.Batch {
	t := schema.Table(b.Table())
	gathers := t == schema.Loops || t == schema.Plates || t == schema.Signals
	return b.Filter(func(row int) bool {
		isFirst := gathers && b.Times()[row]-s.layout.PeriodOf(t) <= s.begin
		return !isFirst && !s.faults.stuck[sensorKey{t, b.Column(table.SensorID).Text(row)}]
	})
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
		Plates: s.plates.errors, Radars: s.radars.errors,
	}
	errors.Probes.MeanPositionM = s.probes.totalOffset / float64(max(1, errors.Probes.Fixes))
	for _, figure := range []*float64{
		&errors.Cameras.MaxSpeed, &errors.Cameras.MaxDistance, &errors.Tolls.MaxSpeed, &errors.Tolls.MaxDistance,
		&errors.Radars.MaxSpeed, &errors.Radars.MaxDistance,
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
	case schema.Radars:
		return s.radars.ids((*camera).isIdle)
	case schema.Plates:
		return s.plates.idle()
	default:
		return s.probes.idle()
	}
}

// OnlyOffRoad returns the ids of a table's cameras, tolls or radars that have passed over every vehicle in view.
func (s *Sensors) OnlyOffRoad(t schema.Table) []string {
	switch t {
	case schema.Cameras:
		return s.cameras.ids((*camera).sawOnlyOffRoad)
	case schema.Tolls:
		return s.tolls.ids((*camera).sawOnlyOffRoad)
	case schema.Radars:
		return s.radars.ids((*camera).sawOnlyOffRoad)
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
