package schema

// FaultKind is the way in which a sensor fails. docs/sensors.md says what each does to each kind of sensor.
type FaultKind string

// The kinds of fault.
const (
	Dead   FaultKind = "dead"
	Stuck  FaultKind = "stuck"
	Biased FaultKind = "bias"
	Noisy  FaultKind = "noisy"
)

// Fault is one entry of a sensors file's faults. It changes rows whose times lie in (BeginMS, EndMS].
type Fault struct {
	Kind  FaultKind `json:"kind"`
	Table Table     `json:"table"`
	// Sensor is empty for every sensor of the table. A fault of Probes has a Box in its place.
	Sensor string  `json:"sensor,omitempty"`
	Box    *Bounds `json:"bbox,omitempty"`
	// These are simulation times. EndMS is 0 for a fault that never ends.
	BeginMS int64 `json:"begin_ms"`
	EndMS   int64 `json:"end_ms,omitempty"`
	// Size is the error of a biased or noisy sensor, as a share of its readings. For Probes it is in metres.
	Size float64 `json:"size,omitempty"`
	// PerHour, unless it is 0, is the rate at which each sensor fails within that time, for DurationMS each time.
	PerHour    float64 `json:"per_hour,omitempty"`
	DurationMS int64   `json:"duration_ms,omitempty"`
}
