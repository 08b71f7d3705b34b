package schema

import "time"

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
