package schema

import "time"

// Record is a row that a [Builder] takes: a [Row], [LoopCount], [Sighting], [Fix], [Vehicle] or [Passage].
type Record interface {
	// row reports false if the record does not belong in the table.
	row(t Table) (Row, bool)
}

// Row is a row of any table.
type Row struct {
	Time time.Time
	// Values has one value for each of the descriptor's columns, of the type that its [Kind] names.
	// A Builder also takes an int for an int32 or an int64.
	Values []any
}

// LoopCount is a loop set's report on the period that ends at Time.
type LoopCount struct {
	Time   time.Time
	LoopID string
	Counts []int32 // in the set's lane order
}

// Sighting is a vehicle seen by a camera or a toll camera.
type Sighting struct {
	Time         time.Time
	SensorID     string // the camera_id or toll_id
	EdgeID       string
	LaneIndex    int32  // -1 when parked
	Direction    string // N, E, S or W
	DistanceM    float64
	SpeedKMH     float64
	VehicleID    string // the key into the truth; never sent
	VehicleClass string // toll cameras only
}

// Fix is a GPS fix from a probe vehicle.
type Fix struct {
	Time        time.Time
	ProbeID     string // the vehicle's id
	Source      int32  // the data source that carries this probe, from 0
	Lat, Lon    float64
	SpeedKMH    float64
	VehicleType string
}

// Vehicle is a vehicle's true state at one instant.
type Vehicle struct {
	Time         time.Time
	VehicleID    string
	Lat, Lon     float64
	SpeedKMH     float64
	Heading      float64 // degrees from true north
	EdgeID       string
	LaneIndex    int32 // -1 when parked
	VehicleType  string
	VehicleClass string
}

// Passage is a vehicle that left a detector in the period that ends at Time.
type Passage struct {
	Time       time.Time
	DetectorID string
	VehicleID  string
}

func (r Row) row(Table) (Row, bool) { return r, true }

func (c LoopCount) row(t Table) (Row, bool) {
	return Row{c.Time, []any{c.LoopID, c.Counts}}, t == Loops
}

func (s Sighting) row(t Table) (Row, bool) {
	values := []any{s.SensorID, s.EdgeID, s.LaneIndex, s.Direction, s.DistanceM, s.SpeedKMH, s.VehicleID}
	if t == Tolls {
		values = append(values, s.VehicleClass)
	}
	return Row{s.Time, values}, t == Cameras || t == Tolls
}

func (f Fix) row(t Table) (Row, bool) {
	return Row{f.Time, []any{f.ProbeID, f.Source, f.Lat, f.Lon, f.SpeedKMH, f.VehicleType}}, t == Probes
}

func (v Vehicle) row(t Table) (Row, bool) {
	values := []any{
		v.VehicleID, v.Lat, v.Lon, v.SpeedKMH, v.Heading, v.EdgeID, v.LaneIndex, v.VehicleType, v.VehicleClass,
	}
	return Row{v.Time, values}, t == Vehicles
}

func (p Passage) row(t Table) (Row, bool) {
	return Row{p.Time, []any{p.DetectorID, p.VehicleID}}, t == Passages
}
