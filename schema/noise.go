package schema

// Noise holds the figures of the error models. All zero is no noise.
type Noise struct {
	// Version names the way that errors are drawn.
	Version int         `json:"version"`
	Loops   LoopNoise   `json:"loops"`
	Cameras CameraNoise `json:"cameras"`
	Tolls   CameraNoise `json:"tolls"`
	Probes  ProbeNoise  `json:"probes"`
	Plates  PlateNoise  `json:"plates,omitzero"`
	Radars  CameraNoise `json:"radars,omitzero"`
}

// IsNone reports whether every figure is zero.
func (n Noise) IsNone() bool { return n == Noise{Version: n.Version} }

// LoopNoise is the error model of induction loops.
type LoopNoise struct {
	Miss     float64 `json:"miss"`     // chance that a passage is not counted
	Spurious float64 `json:"spurious"` // chance of one false count, per lane and frame
	// These belong to the loops' measures.
	Occupancy float64 `json:"occupancy,omitempty"` // bound of the uniform error, as a share of the true value
	Speed     float64 `json:"speed,omitempty"`     // likewise, for each vehicle
	Class     float64 `json:"class,omitempty"`     // chance that a vehicle is put in the wrong class
}

// CameraNoise is the error model of cameras, toll cameras and radars.
type CameraNoise struct {
	Miss     float64 `json:"miss"`     // chance that a sighting is lost
	Speed    float64 `json:"speed"`    // bound of the uniform error, as a share of the true speed
	Distance float64 `json:"distance"` // likewise
}

// ProbeNoise is the error model of GPS probes.
type ProbeNoise struct {
	PositionM float64 `json:"position_m"` // radius of the disc that a fix falls in
	SpeedKMH  float64 `json:"speed_kmh"`  // bound of the uniform error
	// DriftMS is the correlation time of the error in position. With zero, each fix has an error of its own.
	DriftMS    int64   `json:"drift_ms,omitempty"`
	HeadingDeg float64 `json:"heading_deg,omitempty"` // bound of the uniform error
}

// PlateNoise is the error model of plate cameras.
type PlateNoise struct {
	Miss    float64 `json:"miss"`    // chance that a passage is lost
	Misread float64 `json:"misread"` // chance that one character of a plate is wrong
}

// SensorNoise holds one sensor's own figures. Where one is nil, that of its kind holds.
type SensorNoise struct {
	Miss      *float64 `json:"miss,omitempty"`
	Spurious  *float64 `json:"spurious,omitempty"`
	Occupancy *float64 `json:"occupancy,omitempty"`
	Speed     *float64 `json:"speed,omitempty"`
	Class     *float64 `json:"class,omitempty"`
	Distance  *float64 `json:"distance,omitempty"`
	Misread   *float64 `json:"misread,omitempty"`
}

// Injected counts the errors that a capture really made, before rounding and before any fault.
type Injected struct {
	Loops   LoopErrors   `json:"loops"`
	Cameras CameraErrors `json:"cameras"`
	Tolls   CameraErrors `json:"tolls"`
	Probes  ProbeErrors  `json:"probes"`
	Plates  PlateErrors  `json:"plates,omitzero"`
	Radars  CameraErrors `json:"radars,omitzero"`
}

// PlateErrors counts the errors of all plate cameras.
type PlateErrors struct {
	Passages int64 `json:"passages"`
	Missed   int64 `json:"missed"`
	Misread  int64 `json:"misread"`
}

// LoopErrors counts the errors of all loop sets.
type LoopErrors struct {
	Passages int64 `json:"passages"`
	Missed   int64 `json:"missed"`
	Spurious int64 `json:"spurious"`
}

// CameraErrors counts the errors of all cameras, of all toll cameras, or of all radars.
type CameraErrors struct {
	Sightings   int64   `json:"sightings"` // the missed ones too
	Missed      int64   `json:"missed"`
	MaxSpeed    float64 `json:"max_speed"` // as a share of the true value
	MaxDistance float64 `json:"max_distance"`
}

// ProbeErrors sums up the errors of all probes.
type ProbeErrors struct {
	Fixes         int64   `json:"fixes"`
	MeanPositionM float64 `json:"mean_position_m"`
	MaxPositionM  float64 `json:"max_position_m"`
	MaxSpeedKMH   float64 `json:"max_speed_kmh"`
}
