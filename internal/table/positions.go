package table

// These are the positions of the built-in tables' columns, for the code that knows one kind of sensor.
// Code that serves every table finds its columns through the table's descriptor.

// SensorID is the first column of loops, cameras, tolls and probes.
const SensorID = 0

// LoopCounts is the second column of loops.
const LoopCounts = 1

// Columns of cameras and tolls. Only tolls have the class.
const (
	SightingEdge = iota + 1
	SightingLane
	SightingDirection
	SightingDistance
	SightingSpeed
	SightingVehicle
	SightingClass
)

// Columns of probes.
const (
	ProbeSource = iota + 1
	ProbeLat
	ProbeLon
	ProbeSpeed
	ProbeType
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
