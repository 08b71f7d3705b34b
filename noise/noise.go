// Package noise holds the sensors' error models.
//
// Every error is a pure function of the seed, the sensor, the vehicle and the
// time, and is the same on every CPU. docs/format.md gives the arithmetic.
package noise

import (
	"time"

	"github.com/tracekit/tracekit/internal/base/draw"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/schema"
)

// version changes whenever the same inputs would give other errors.
const version = 1

// Default returns the figures of the M50 study.
func Default() schema.Noise {
	camera := schema.CameraNoise{Miss: 0.07, Speed: 0.02, Distance: 0.05}
	return schema.Noise{
		Version: version,
		Loops:   schema.LoopNoise{Miss: 0.05},
		Cameras: camera,
		Tolls:   camera,
		Probes:  schema.ProbeNoise{PositionM: 10, SpeedKMH: 0.2},
	}
}

// None returns the figures of perfect sensors.
func None() schema.Noise { return schema.Noise{Version: version} }

// Model applies one set of figures under one seed. It is safe for concurrent use.
type Model struct {
	figures                                                 schema.Noise
	loop, spurious, camera, toll, radar, gps, wander, fleet draw.Key
}

// New returns the model for some figures and a seed.
func New(figures schema.Noise, seed uint64) *Model {
	return &Model{
		figures: figures,
		loop:    draw.New(seed, "loop"), spurious: draw.New(seed, "spurious"),
		camera: draw.New(seed, "camera"), toll: draw.New(seed, "toll"), radar: draw.New(seed, "radar"),
		gps: draw.New(seed, "gps"), wander: draw.New(seed, "drift"), fleet: draw.New(seed, "fleet"),
	}
}

// Counted reports whether a loop set notices a passage.
func (m *Model) Counted(loopID string, p schema.Passage) bool {
	key := m.loop.Text(loopID).Text(p.DetectorID).Text(p.VehicleID).Int(p.Time.UnixMilli())
	return key.Uniform(0) >= m.figures.Loops.Miss
}

// Spurious reports whether a detector counts a vehicle that was not there, in
// the period that ends at t.
func (m *Model) Spurious(loopID, detectorID string, t time.Time) bool {
	return m.spurious.Text(loopID).Text(detectorID).Int(t.UnixMilli()).Uniform(0) < m.figures.Loops.Spurious
}

// Camera returns a true sighting as a camera reports it, or false if the camera misses it.
func (m *Model) Camera(s schema.Sighting) (schema.Sighting, bool) {
	return sight(m.camera, m.figures.Cameras, s)
}

// Toll is Camera for a toll camera.
func (m *Model) Toll(s schema.Sighting) (schema.Sighting, bool) {
	return sight(m.toll, m.figures.Tolls, s)
}

// Radar is Camera for a radar.
func (m *Model) Radar(s schema.Sighting) (schema.Sighting, bool) {
	return sight(m.radar, m.figures.Radars, s)
}

func sight(key draw.Key, figures schema.CameraNoise, s schema.Sighting) (schema.Sighting, bool) {
	key = key.Text(s.SensorID).Text(s.VehicleID).Int(s.Time.UnixMilli())
	s.SpeedKMH *= 1 + float64(figures.Speed*key.Signed(1))
	s.DistanceM *= 1 + float64(figures.Distance*key.Signed(2))
	return s, key.Uniform(0) >= figures.Miss
}

// Probe returns a true fix as a GPS receiver reports it.
func (m *Model) Probe(f schema.Fix) schema.Fix {
	key := m.gps.Text(f.ProbeID).Int(f.Time.UnixMilli())
	f.SpeedKMH = max(0, f.SpeedKMH+float64(m.figures.Probes.SpeedKMH*key.Signed(0)))
	east, north := key.InDisc()
	if m.figures.Probes.DriftMS > 0 {
		east, north = m.drift(f.ProbeID, f.Time)
	}
	radius := m.figures.Probes.PositionM
	at := geo.Point{Lat: f.Lat, Lon: f.Lon}.Move(radius*east, radius*north)
	f.Lat, f.Lon = at.Lat, at.Lon
	return f
}

// drift returns a point that moves in straight lines between random points of the unit disc, and so never leaves it.
func (m *Model) drift(probeID string, t time.Time) (east, north float64) {
	leg := m.figures.Probes.DriftMS
	key := m.wander.Text(probeID)
	millis := t.UnixMilli() + int64(key.Uniform(-1)*float64(leg))
	fromEast, fromNorth := key.Int(millis / leg).InDisc()
	toEast, toNorth := key.Int(millis/leg + 1).InDisc()
	done := float64(millis%leg) / float64(leg)
	return fromEast + float64(done*(toEast-fromEast)), fromNorth + float64(done*(toNorth-fromNorth))
}

// Source returns the data source that a vehicle reports through, or false if
// it carries no probe. The figures play no part, and a larger share keeps all
// the probes of a smaller one. The fleet's Types are left to the caller.
func (m *Model) Source(vehicleID string, fleet schema.Fleet) (int32, bool) {
	key := m.fleet.Text(vehicleID)
	if key.Uniform(0) >= fleet.Share {
		return 0, false
	}
	return int32(key.Uniform(1) * float64(fleet.Sources)), true
}
