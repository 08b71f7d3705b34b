package schema

// Sensors is a sensor layout with every default filled in.
type Sensors struct {
	PeriodMS int64     `json:"period_ms"`
	Loops    []LoopSet `json:"loops"`
	Cameras  []Camera  `json:"cameras"`
	Tolls    []Camera  `json:"tolls"`
	Probes   Fleet     `json:"probes"`
	// OffRoad is the traffic that cameras and tolls pass over, unless they name its edge.
	OffRoad OffRoad `json:"off_road,omitzero"`
}

// OffRoad tells trains, ships and aircraft from road traffic.
type OffRoad struct {
	Classes []string `json:"classes,omitempty"`
	// Edges stands in for Classes where the source has no vehicle classes.
	Edges []string `json:"edges,omitempty"`
}

// IDs returns the ids of a built-in table's fixed sensors, in order. Probes have none.
func (s *Sensors) IDs(table Table) []string {
	var ids []string
	var cameras []Camera
	switch table {
	case Loops:
		for _, loop := range s.Loops {
			ids = append(ids, loop.ID)
		}
	case Cameras:
		cameras = s.Cameras
	case Tolls:
		cameras = s.Tolls
	default:
	}
	for _, camera := range cameras {
		ids = append(ids, camera.ID)
	}
	return ids
}

// LoopSet is the induction loops across one road.
type LoopSet struct {
	ID string `json:"id"`
	// Detectors has one entry a lane, in the order of the counts.
	Detectors []string `json:"detectors"`
}

// Camera is a camera or a toll camera.
type Camera struct {
	ID      string   `json:"id"`
	At      Position `json:"at"`
	Bearing float64  `json:"bearing"` // degrees from true north
	FOV     float64  `json:"fov"`     // degrees, centred on the bearing
	RangeM  float64  `json:"range_m"`
	Edges   []string `json:"edges,omitempty"` // empty means all
}

// Fleet says which vehicles carry a GPS probe.
type Fleet struct {
	Share   float64  `json:"share"`
	Sources int      `json:"sources"`
	Types   []string `json:"types,omitempty"` // empty means all
	// A slice may keep only some probes, sorted, and only the fixes within all of some boxes.
	IDs    []string `json:"ids,omitempty"`
	Within []Bounds `json:"within,omitempty"`
}

// Noise holds the figures of the error models. All zero is no noise.
type Noise struct {
	// Version names the way that errors are drawn.
	Version int         `json:"version"`
	Loops   LoopNoise   `json:"loops"`
	Cameras CameraNoise `json:"cameras"`
	Tolls   CameraNoise `json:"tolls"`
	Probes  ProbeNoise  `json:"probes"`
}

// IsNone reports whether every figure is zero.
func (n Noise) IsNone() bool { return n == Noise{Version: n.Version} }

// LoopNoise is the error model of induction loops.
type LoopNoise struct {
	Miss     float64 `json:"miss"`     // chance that a passage is not counted
	Spurious float64 `json:"spurious"` // chance of one false count, per lane and period
}

// CameraNoise is the error model of cameras and toll cameras.
type CameraNoise struct {
	Miss     float64 `json:"miss"`     // chance that a sighting is lost
	Speed    float64 `json:"speed"`    // bound of the uniform error, as a share of the true speed
	Distance float64 `json:"distance"` // likewise
}

// ProbeNoise is the error model of GPS probes.
type ProbeNoise struct {
	PositionM float64 `json:"position_m"` // radius of the disc that a fix falls in
	SpeedKMH  float64 `json:"speed_kmh"`  // bound of the uniform error
}

// Injected counts the errors that a capture really made, before rounding.
type Injected struct {
	Loops   LoopErrors   `json:"loops"`
	Cameras CameraErrors `json:"cameras"`
	Tolls   CameraErrors `json:"tolls"`
	Probes  ProbeErrors  `json:"probes"`
}

// LoopErrors counts the errors of all loop sets.
type LoopErrors struct {
	Passages int64 `json:"passages"`
	Missed   int64 `json:"missed"`
	Spurious int64 `json:"spurious"`
}

// CameraErrors counts the errors of all cameras, or of all toll cameras.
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
