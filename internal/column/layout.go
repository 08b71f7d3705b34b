// Package column holds rows column by column. It is the inside of
// schema.Batch, which users see only as an opaque value.
package column

import "math"

// Kind says how a column is stored.
type Kind uint8

// The kinds of column.
const (
	Text  Kind = iota // a string
	Int               // an int32
	Fixed             // a double on disk; in memory an integer, scaled by its decimals
	List              // a list of int32
)

// Spec describes one column.
type Spec struct {
	Name     string
	Kind     Kind
	Decimals int  // of a Fixed column
	Private  bool // stored, but never sent
}

// Layout describes one table. Every table starts with a time, which is not listed.
type Layout struct {
	Name    string
	Columns []Spec
	Order   []int // the columns that order the rows of one instant
}

// The decimals that measurements are stored with.
const (
	MeasureDecimals = 2
	FixDecimals     = 6
	TruthDecimals   = 7
)

// Sensor is the first column of every sensor table: the id of the sensor.
const Sensor = 0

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

// Layouts lists the tables in the order of schema's Table constants.
var Layouts = [...]Layout{
	{"loops", []Spec{text("loop_id"), {Name: "counts", Kind: List}}, []int{Sensor}},
	{"cameras", sighting("camera_id"), []int{Sensor, SightingVehicle}},
	{"tolls", append(sighting("toll_id"), text("vehicle_class")), []int{Sensor, SightingVehicle}},
	{"probes", []Spec{
		text("probe_id"), integer("source"), fixed("lat", FixDecimals), fixed("lon", FixDecimals),
		fixed("speed_kmh", MeasureDecimals), text("vehicle_type"),
	}, []int{Sensor}},
	{"truth/vehicles", []Spec{
		text("vehicle_id"), fixed("lat", TruthDecimals), fixed("lon", TruthDecimals),
		fixed("speed_kmh", MeasureDecimals), fixed("heading", MeasureDecimals),
		text("edge_id"), integer("lane_index"), text("vehicle_type"), text("vehicle_class"),
	}, []int{VehicleID}},
	{"truth/passages", []Spec{text("detector_id"), text("vehicle_id")}, []int{PassageDetector, PassageVehicle}},
}

func sighting(id string) []Spec {
	return []Spec{
		text(id), text("edge_id"), integer("lane_index"), text("direction"),
		fixed("distance_m", MeasureDecimals), fixed("speed_kmh", MeasureDecimals),
		{Name: "vehicle_id", Kind: Text, Private: true},
	}
}

func text(name string) Spec                { return Spec{Name: name, Kind: Text} }
func integer(name string) Spec             { return Spec{Name: name, Kind: Int} }
func fixed(name string, decimals int) Spec { return Spec{Name: name, Kind: Fixed, Decimals: decimals} }

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7}

// Scale rounds a measurement to the integer that stands for it.
func Scale(value float64, decimals int) int64 {
	return int64(math.Round(value * powersOfTen[decimals]))
}

// Unscale returns the double nearest to the decimal that scaled stands for.
func Unscale(scaled int64, decimals int) float64 {
	return float64(scaled) / powersOfTen[decimals]
}
