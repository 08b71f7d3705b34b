package schema

// Sensors is a sensor layout with every default filled in.
type Sensors struct {
	PeriodMS int64     `json:"period_ms"`
	Loops    []LoopSet `json:"loops"`
	Cameras  []Camera  `json:"cameras"`
	Tolls    []Camera  `json:"tolls"`
	Probes   Fleet     `json:"probes"`
	// OffRoad is the traffic that cameras, tolls and radars pass over, unless they name its edge.
	OffRoad OffRoad `json:"off_road,omitzero"`

	// Any of the rest makes a dataset one of format 2.

	// Periods has, in milliseconds, those of the tables whose sensors report less often than in every frame.
	Periods  map[Table]int64 `json:"periods_ms,omitempty"`
	Measures Measures        `json:"measures,omitzero"`
	Plates   []LoopSet       `json:"plates,omitempty"`
	Radars   []Camera        `json:"radars,omitempty"`
	Signals  []Signal        `json:"signals,omitempty"`
	Faults   []Fault         `json:"faults,omitempty"`
}

// OffRoad tells trains, ships and aircraft from road traffic.
type OffRoad struct {
	Classes []string `json:"classes,omitempty"`
	// Edges stands in for Classes where the source has no vehicle classes.
	Edges []string `json:"edges,omitempty"`
}

// PeriodOf returns the time between the reports of a built-in table's sensors, in milliseconds.
func (s *Sensors) PeriodOf(table Table) int64 { return max(s.PeriodMS, s.Periods[table]) }

// SetsOf returns the sensors of Loops or Plates, and none for any other table.
func (s *Sensors) SetsOf(table Table) []LoopSet {
	return map[Table][]LoopSet{Loops: s.Loops, Plates: s.Plates}[table]
}

// CamerasOf returns the sensors of Cameras, Tolls or Radars, and none for any other table.
func (s *Sensors) CamerasOf(table Table) []Camera {
	return map[Table][]Camera{Cameras: s.Cameras, Tolls: s.Tolls, Radars: s.Radars}[table]
}

// IDs returns the ids of a built-in table's fixed sensors, in order. Probes have none.
func (s *Sensors) IDs(table Table) []string {
	var ids []string
	for _, set := range s.SetsOf(table) {
		ids = append(ids, set.ID)
	}
	for _, camera := range s.CamerasOf(table) {
		ids = append(ids, camera.ID)
	}
	if table == Signals {
		for _, signal := range s.Signals {
			ids = append(ids, signal.ID)
		}
	}
	return ids
}

// LoopSet is the induction loops across one road, or a plate camera over them.
type LoopSet struct {
	ID string `json:"id"`
	// Detectors has one entry a lane, in the order of the counts.
	Detectors []string `json:"detectors"`
	// Interpolated marks a sensor that was placed after the simulation, and fed from its trajectories.
	Interpolated bool        `json:"interpolated,omitempty"`
	Noise        SensorNoise `json:"noise,omitzero"`
}

// Camera is a camera, a toll camera or a radar.
type Camera struct {
	ID      string      `json:"id"`
	At      Position    `json:"at"`
	Bearing float64     `json:"bearing"` // degrees from true north
	FOV     float64     `json:"fov"`     // degrees, centred on the bearing
	RangeM  float64     `json:"range_m"`
	Edges   []string    `json:"edges,omitempty"` // empty means all
	Noise   SensorNoise `json:"noise,omitzero"`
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
