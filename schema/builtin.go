package schema

import (
	"slices"

	"github.com/tracekit/tracekit/internal/table"
)

// builtins describes the tables that a capture writes. Digests and messages rest on
// them, so nothing here may change. The delays of format 1's are those of the M50 study.
var builtins = map[Table]Descriptor{
	Loops: {
		Name:    "loops",
		Columns: []Column{text("loop_id", 2), {Name: "counts", Kind: Int, List: true, Field: 3}},
		Key:     []string{"loop_id"},
		Topic:   "inductive_loops",
		Record:  "LoopCount",
		Delay:   Delay{MaxMS: 10},
	},
	Cameras: {
		Name:    "cameras",
		Columns: sightingColumns("camera_id"),
		Key:     []string{"camera_id"},
		Order:   []string{"camera_id", "vehicle_id"},
		Topic:   "motorway_cameras",
		Record:  "CameraSighting",
		Delay:   Delay{MinMS: 950, MaxMS: 1050},
	},
	Tolls: {
		Name:      "tolls",
		Columns:   append(sightingColumns("toll_id"), text("vehicle_class", 9)),
		Key:       []string{"toll_id", "direction"},
		Order:     []string{"toll_id", "vehicle_id"},
		Topic:     "toll_bridge_cameras",
		Record:    "TollSighting",
		Partition: Partition{Column: "direction", Groups: [][]string{{"N", "E"}, {"S", "W"}}},
		Delay:     Delay{MinMS: 950, MaxMS: 1050},
	},
	Probes: {
		Name: "probes",
		Columns: []Column{
			text("probe_id", 2),
			integer("source", 3),
			decimal("lat", table.FixDecimals, 4),
			decimal("lon", table.FixDecimals, 5),
			decimal("speed_kmh", table.MeasureDecimals, 6),
			text("vehicle_type", 7),
		},
		Key:       []string{"probe_id"},
		Moving:    &Moving{Lat: "lat", Lon: "lon"},
		Topic:     "probe_vehicles",
		Record:    "ProbeFix",
		Partition: Partition{Column: "source"},
		Delay:     Delay{MaxMS: 100},
	},
	Vehicles: {
		Name: "truth/vehicles",
		Columns: []Column{
			text("vehicle_id", 2),
			decimal("lat", table.TruthDecimals, 3),
			decimal("lon", table.TruthDecimals, 4),
			decimal("speed_kmh", table.MeasureDecimals, 5),
			decimal("heading", table.MeasureDecimals, 6),
			text("edge_id", 7),
			integer("lane_index", 8),
			text("vehicle_type", 9),
			text("vehicle_class", 10),
		},
		Key:    []string{"vehicle_id"},
		Moving: &Moving{Lat: "lat", Lon: "lon"},
	},
	Passages: {
		Name:    "truth/passages",
		Columns: []Column{text("detector_id", 2), text("vehicle_id", 3)},
		Key:     []string{"detector_id", "vehicle_id"},
		Repeats: true, // A vehicle may pass twice in a long period.
	},
	Plates:       platesDescriptor,
	Radars:       radarsDescriptor,
	Signals:      signalsDescriptor,
	Crossings:    crossingsDescriptor,
	Events:       eventsDescriptor,
	Roads:        roadsDescriptor,
	SignalStates: signalStatesDescriptor,
}

func sightingColumns(id string) []Column {
	return []Column{
		text(id, 2),
		text("edge_id", 3),
		integer("lane_index", 4),
		text("direction", 5),
		decimal("distance_m", table.MeasureDecimals, 6),
		decimal("speed_kmh", table.MeasureDecimals, 7),
		{Name: "vehicle_id", Kind: Text, Field: 8, Private: true},
	}
}

func text(name string, field int) Column    { return Column{Name: name, Kind: Text, Field: field} }
func integer(name string, field int) Column { return Column{Name: name, Kind: Int, Field: field} }

func decimal(name string, decimals, field int) Column {
	return Column{Name: name, Kind: Decimal, Decimals: decimals, Field: field}
}

// builtin returns a built-in descriptor with the manifest's sensors in it.
func (m *Manifest) builtin(t Table) *Descriptor {
	plain := builtins[t]
	plain.Columns = slices.Concat(plain.Columns, m.Sensors.Measures.columns(t))
	d := plain.withDefaults(t)
	d.PeriodMS = m.Sensors.Periods[t]
	switch t {
	case Loops, Plates:
		d.Sensors = m.loopSensors(t)
	case Cameras, Radars:
		for _, camera := range m.Sensors.CamerasOf(t) {
			d.Sensors = append(d.Sensors, Sensor{ID: camera.ID, At: camera.At})
		}
	case Signals:
		for _, signal := range m.Sensors.Signals {
			d.Sensors = append(d.Sensors, Sensor{ID: signal.ID, At: signal.At})
		}
	case Tolls:
		for _, toll := range m.Sensors.Tolls {
			d.Sensors = append(d.Sensors, Sensor{ID: toll.ID, At: toll.At, Values: directions(toll.Bearing)})
		}
	case Probes:
		d.Partition.Count = m.Sensors.Probes.Sources
		if m.hasNoFixes() {
			d.Partition.Count = 0
		}
	default:
	}
	return d
}

// hasNoFixes reports whether the table of probes is known to be empty. A program's own source
// has neither a list of tables nor a share of vehicles, and may have fixes all the same.
func (m *Manifest) hasNoFixes() bool {
	contents, stored := m.Tables[Probes]
	return m.Sensors.Probes.Share == 0 && contents.Rows == 0 && (stored || m.Provenance.IsCapture())
}

// loopSensors puts each loop set, or each plate camera, where its first detector is.
func (m *Manifest) loopSensors(t Table) []Sensor {
	sets := m.Sensors.SetsOf(t)
	detectors := map[string]Position{}
	for _, detector := range m.Detectors {
		detectors[detector.ID] = detector.At
	}
	sensors := make([]Sensor, len(sets))
	for i, set := range sets {
		sensors[i] = Sensor{ID: set.ID, Lanes: len(set.Detectors)}
		if len(set.Detectors) > 0 {
			sensors[i].At = detectors[set.Detectors[0]]
		}
	}
	return sensors
}

// directions returns the two compass letters that a camera with some bearing reports.
func directions(bearing float64) []string {
	if quarter := int(bearing+45) / 90; quarter%2 != 0 {
		return []string{"E", "W"}
	}
	return []string{"N", "S"}
}
