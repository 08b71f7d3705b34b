package table

// These are the positions of the built-in tables' columns, for the code that knows one kind of sensor.
// Code that serves every table finds its columns through the table's descriptor.

// SensorID is the first column of every built-in sensor table.
const SensorID = 0

// LoopCounts is the second column of loops.
const LoopCounts = 1

// Columns of cameras, tolls and radars. Cameras lack the class, and only radars have the track.
const (
	SightingEdge = iota + 1
	SightingLane
	SightingDirection
	SightingDistance
	SightingSpeed
	SightingVehicle
	SightingClass
	SightingTrack
)

// Columns of probes.
const (
	ProbeSource = iota + 1
	ProbeLat
	ProbeLon
	ProbeSpeed
	ProbeType
	ProbeHeading
)

// Columns of plates.
const (
	PlateText = iota + 1
	PlateLane
	PlateAge
	PlateVehicle
)

// Columns of signals.
const (
	SignalState = iota + 1
	SignalAge
)

// Columns of truth/vehicles.
const (
	VehicleID = iota
	VehicleLat
	VehicleLon
	VehicleSpeed
	VehicleHeading
	VehicleEdge
	VehicleLane
	VehicleType
	VehicleClass
)

// Columns of truth/passages.
const (
	PassageDetector = iota
	PassageVehicle
)

// The decimals that the built-in tables store.
const (
	MeasureDecimals = 2
	FixDecimals     = 6
	TruthDecimals   = 7
)

// These Protobuf field numbers are the same in every table's messages, so no column can have them.
const (
	TimeField = 1
	PadField  = 15
)

// Columns of a recording.
const (
	RecordedPartition = iota
	RecordedOffset
	RecordedTimestamp
	RecordedKey
	RecordedValue
	RecordedHeaders
)
