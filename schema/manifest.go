package schema

import "time"

// FormatVersion is the version of the format of a dataset that has only the sensors and noise of the M50 study.
// Any other has version 2.
const FormatVersion = 1

// Manifest is a dataset's manifest.json.
type Manifest struct {
	FormatVersion int `json:"format_version"`
	// Digest names the sensor data: it covers all that decides a replay.
	Digest string `json:"digest"`
	// TruthDigest is empty where the truth was left out.
	TruthDigest string `json:"truth_digest,omitempty"`
	// MoreTruthDigest names the tables of MoreTruth, where those are stored.
	MoreTruthDigest string `json:"more_truth_digest,omitempty"`
	// Complete is false where a capture ended early. What is listed is whole all the same.
	Complete bool `json:"complete"`

	About About `json:"about,omitzero"`

	// Date is the instant that stands for simulation time 0.
	Date time.Time `json:"date"`
	// Frames fall on the multiples of the period in (Begin, End].
	Begin time.Time `json:"begin"`
	End   time.Time `json:"end"`
	// Cut marks a slice of format 2 that begins after its sensors did, so that some rows rest on a truth that it lacks.
	Cut bool `json:"cut,omitempty"`
	// SpacingMS is set only for real data, whose period is a millisecond and whose Date is just before its first row.
	// Every gap between two rows is a multiple of it.
	SpacingMS int64 `json:"spacing_ms,omitempty"`

	TracekitVersion string     `json:"tracekit_version"`
	Provenance      Provenance `json:"provenance"`
	// Scenario lists the recipe and the scenario's files, where a pack includes them. They have no rows.
	Scenario []Part `json:"scenario,omitempty"`

	// Seed decides the noise and which vehicles are probes.
	Seed    uint64  `json:"seed"`
	Sensors Sensors `json:"sensors"`
	Noise   Noise   `json:"noise"`
	// Injected is zero in a slice.
	Injected Injected `json:"injected,omitzero"`
	// Incidents is nil where they are not known, as in a slice.
	Incidents *Incidents `json:"incidents,omitempty"`

	// Detectors are all those whose passages the truth holds.
	Detectors []Detector `json:"detectors"`
	// Signals are all the traffic lights whose states the truth holds.
	Signals []Signal `json:"signals,omitempty"`
	// VehicleLengths has the length in metres of each type of vehicle in the truth, where that is known.
	VehicleLengths map[string]float64 `json:"vehicle_lengths,omitempty"`
	// MoreTruth lists the tables that the truth has beside Vehicles and Passages. In the file, their
	// contents stand under a key of their own, which readers of format 1 ignore.
	MoreTruth []Table `json:"-"`
	// Bounds encloses every true position. It is nil where there was no vehicle.
	Bounds *Bounds `json:"bounds,omitempty"`
	Grid   Grid    `json:"grid"`

	// Own describes the tables that the dataset has beside the built-in ones. If
	// Sensors holds nothing but the period, they are its only tables.
	Own []Descriptor `json:"descriptors,omitempty"`

	Tables map[Table]Contents `json:"tables"`
}

// Period returns the time between frames.
func (m *Manifest) Period() time.Duration {
	return time.Duration(m.Sensors.PeriodMS) * time.Millisecond
}

// IsReal reports whether the dataset holds real data, whose times are dates and not those of a simulation.
func (m *Manifest) IsReal() bool { return m.SpacingMS > 0 }

// Spacing returns the least time that there can be between two instants with rows.
func (m *Manifest) Spacing() time.Duration {
	return max(m.Period(), time.Duration(m.SpacingMS)*time.Millisecond)
}

// Messages returns the number of rows in the sensor tables.
func (m *Manifest) Messages() int64 {
	var total int64
	for t, contents := range m.Tables {
		if !t.IsTruth() {
			total += contents.Rows
		}
	}
	return total
}

// Incidents counts what happened during a dataset's span, and shows in no table.
type Incidents struct {
	// Teleports and Collisions are nil for recorded trajectories, which do not tell.
	Teleports  *int64 `json:"teleports,omitempty"`
	Collisions *int64 `json:"collisions,omitempty"`
	// Pedestrians is the number of SUMO's persons, all of whom are left out.
	Pedestrians int64 `json:"pedestrians"`
}

// About is what a dataset's publisher says of it.
type About struct {
	Title string `json:"title,omitempty"`
	// Author may hold several names, with semicolons between them.
	Author  string `json:"author,omitempty"`
	License string `json:"license,omitempty"`
	// DOI is given when a dataset is packed. A dataset that is made from it does not keep it.
	DOI string `json:"doi,omitempty"`
}

// Provenance says where the frames came from.
type Provenance struct {
	// Source is "sumo" for a simulation, "fcd" for its recorded trajectories, "import" for files of real data,
	// and "record" for a broker's topics or a feed. A program that writes rows of its own may name itself.
	Source      string `json:"source"`
	SUMOVersion string `json:"sumo_version,omitempty"`
	// SUMOSeed is SUMO's own seed, or "random".
	SUMOSeed string   `json:"sumo_seed,omitempty"`
	SUMOArgs []string `json:"sumo_args,omitempty"`
	StepMS   int64    `json:"step_ms"`
	Files    []File   `json:"files,omitempty"`
	// MoreFiles counts those of an import that has too many to list.
	MoreFiles int `json:"more_files,omitempty"`
	// From is the address of the broker or feed that was recorded, without any secret.
	From       string              `json:"from,omitempty"`
	Partitions []RecordedPartition `json:"partitions,omitempty"`
	// Lacks lists what the source did not hold: "class", "angle", "lane", "type".
	Lacks []string `json:"lacks,omitempty"`
	// Parent is the digest of the dataset that this one was made from.
	Parent string `json:"parent,omitempty"`
}

// IsCapture reports whether tracekit's own sensors made the rows, and not some other program.
func (p Provenance) IsCapture() bool { return p.Source == "sumo" || p.Source == "fcd" }

// File is one input file of a scenario or an import.
type File struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
}

// Position is a point on WGS84, in degrees.
type Position struct {
	Lat float64 `json:"lat"`
	Lon float64 `json:"lon"`
}

// Bounds is a box of latitudes and longitudes.
type Bounds struct {
	South float64 `json:"south"`
	West  float64 `json:"west"`
	North float64 `json:"north"`
	East  float64 `json:"east"`
}

// Detector is one of SUMO's induction loops, on one lane.
type Detector struct {
	ID        string   `json:"id"`
	EdgeID    string   `json:"edge_id"`
	LaneIndex int      `json:"lane_index"`
	PosM      float64  `json:"pos_m"`
	At        Position `json:"at"`
	// Interpolated marks one that SUMO did not have. The truth has its crossings, and none of its passages.
	Interpolated bool `json:"interpolated,omitempty"`
}

// Grid ties the network's own metres to latitude and longitude.
type Grid struct {
	// Origin is set where the network has no projection and its x=0, y=0 was
	// laid there. Positions then are not real places.
	Origin *Position `json:"origin,omitempty"`
	// Points holds x, y, latitude and longitude of each control point.
	Points [][4]float64 `json:"points"`
}

// Contents lists what one table holds.
type Contents struct {
	Rows  int64  `json:"rows"`
	Parts []Part `json:"parts"`
	// Windows hashes the rows in format 1, and those of Vehicles and Passages.
	// Otherwise SHA256 is the hash of them all.
	Windows []Window `json:"windows,omitzero"`
	SHA256  string   `json:"sha256,omitempty"`
}

// Part is one Parquet file, or one file of an included scenario.
type Part struct {
	Path   string    `json:"path"`
	Rows   int64     `json:"rows"`
	First  time.Time `json:"first,omitzero"`
	Last   time.Time `json:"last,omitzero"`
	Bytes  int64     `json:"bytes"`
	SHA256 string    `json:"sha256"`
}

// Window is the hash of a table's rows in the five minutes up to and including End.
type Window struct {
	End    time.Time `json:"end"`
	Rows   int64     `json:"rows"`
	SHA256 string    `json:"sha256"`
}
