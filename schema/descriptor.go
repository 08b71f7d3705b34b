package schema

import (
	"cmp"
	"slices"

	"github.com/tracekit/tracekit/internal/table"
)

// Descriptor says all that tracekit needs to know of a table to store, hash,
// filter, partition and encode its rows. Every table starts with a column
// named time, which is not listed.
type Descriptor struct {
	// Table is set by the Manifest's methods that return descriptors.
	Table Table `json:"-"`
	// Name is the table's folder in a dataset.
	Name    string   `json:"name"`
	Columns []Column `json:"columns"`
	// Key names the text columns that make a message's key, joined by slashes. The first holds the sensor's id.
	Key []string `json:"key,omitempty"`
	// Order names the text columns that order the rows of one instant, starting with the id. The default is Key.
	Order []string `json:"order,omitempty"`
	// Repeats allows rows that are equal in time and in Order.
	Repeats bool `json:"repeats,omitempty"`
	// Real marks data that was measured and not simulated. Its sensors are not listed, and keep their ids on every
	// lap. It has no Order: the rows of an instant stay as they were written, and may repeat.
	// Its Key is one text or long column, or none.
	Real bool `json:"real,omitempty"`
	// Broker is set for a recording, and names the kind of broker that its messages came from, such as "Kafka".
	// Such a table is Real, and has the columns that [Recording] gives it. A replay sends its bytes as they are.
	Broker string `json:"broker,omitempty"`

	// Sensors lists the sensors, if they stand still.
	Sensors []Sensor `json:"sensors,omitempty"`
	// Moving is nil unless each row has a position. In a simulation the sensors are then vehicles,
	// which are not listed, and of which each lap of a replay has new ones.
	Moving *Moving `json:"moving,omitempty"`

	// Topic is where a replay sends the rows. The default is Name.
	Topic string `json:"topic"`
	// Record names the Avro record and the Protobuf message. The default is Name.
	Record    string    `json:"record"`
	Partition Partition `json:"partition,omitzero"`
	Delay     Delay     `json:"delay,omitzero"`
	// PeriodMS is the time between one sensor's reports, where that is longer than the manifest's period.
	PeriodMS int64 `json:"period_ms,omitempty"`
}

// Column describes one column of a table.
type Column struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	// Decimals is how many a Decimal keeps, from 0 to 7.
	Decimals int `json:"decimals,omitempty"`
	// List makes each value a slice of the kind's type.
	List bool `json:"list,omitempty"`
	// NullItems lets the items of a list of decimals be missing. A [Row] then holds a []*float64.
	NullItems bool `json:"null_items,omitempty"`
	// Nullable lets a value be missing, which is nil in a [Row].
	Nullable bool `json:"nullable,omitempty"`
	// Private columns are stored, but never sent.
	Private bool `json:"private,omitempty"`
	// Field is the column's field number in Protobuf. The default is the next free one after the column before.
	Field int `json:"field"`
}

// Kind is the type of a column's values.
type Kind string

// The kinds of column, with the Go type that a [Row] holds for each.
const (
	Text      Kind = "text"      // string, in UTF-8
	Bytes     Kind = "bytes"     // []byte
	JSON      Kind = "json"      // json.RawMessage, on one line
	Bool      Kind = "bool"      // bool
	Int       Kind = "int"       // int32
	Long      Kind = "long"      // int64
	Decimal   Kind = "decimal"   // float64, of a magnitude below 1e8
	Double    Kind = "double"    // float64
	Timestamp Kind = "timestamp" // time.Time, in whole milliseconds
)

// Sensor is a sensor that stands still.
type Sensor struct {
	ID string   `json:"id"`
	At Position `json:"at"`
	// Lanes, unless it is 0, is the length of every list in the sensor's rows.
	Lanes int `json:"lanes,omitempty"`
	// Values has what the sensor can report in Partition.Column, where that is known.
	Values []string `json:"values,omitempty"`
}

// Moving names the columns that hold a row's position, in degrees. They are decimals, or in real data doubles.
type Moving struct {
	Lat string `json:"lat"`
	Lon string `json:"lon"`
}

// Partition is a table's rule for a replay that partitions by sensor.
// Its zero value gives each listed sensor a partition, and all moving ones the same.
type Partition struct {
	// Count is the number of partitions for sensors that are not listed. The int Column
	// picks one of them, or where there is no Column, a hash of the id does.
	Count  int    `json:"count,omitempty"`
	Column string `json:"column,omitempty"`
	// Groups gives each listed sensor several partitions, one for each group of
	// values of the text Column. A value that is in no group goes to the first.
	Groups [][]string `json:"groups,omitempty"`
}

// Delay is the range of the time that a real sensor needs to report.
type Delay struct {
	MinMS int64 `json:"min_ms"`
	MaxMS int64 `json:"max_ms"`
}

// Index returns the position of a column in Columns, or -1 if there is none of that name.
func (d *Descriptor) Index(name string) int {
	return slices.IndexFunc(d.Columns, func(c Column) bool { return c.Name == name })
}

// Indexes is Index for several columns, such as those of Key.
func (d *Descriptor) Indexes(names []string) []int {
	indexes := make([]int, len(names))
	for i, name := range names {
		indexes[i] = d.Index(name)
	}
	return indexes
}

// ID returns the position of the column that holds the sensor's id, or -1 if the table has no key.
func (d *Descriptor) ID() int {
	if len(d.Key) == 0 {
		return -1
	}
	return d.Index(d.Key[0])
}

// ListsSensors reports whether Sensors has every id that the rows can have.
func (d *Descriptor) ListsSensors() bool { return d.Moving == nil && !d.Real }

// withDefaults returns a copy of the descriptor in which nothing is left to a default.
func (d *Descriptor) withDefaults(t Table) *Descriptor {
	full := *d
	full.Table = t
	full.Topic = cmp.Or(d.Topic, d.Name)
	full.Record = cmp.Or(d.Record, d.Name)
	full.Key = slices.Clone(d.Key)
	full.Order = slices.Clone(d.Order)
	if len(d.Order) == 0 && !d.Real {
		full.Order = full.Key
	}
	if d.Moving != nil {
		full.Moving = new(*d.Moving)
	}
	if !d.ListsSensors() {
		full.Partition.Count = cmp.Or(d.Partition.Count, 1)
	}
	full.Sensors = slices.Clone(d.Sensors)
	full.Partition.Groups = nil
	for _, group := range d.Partition.Groups {
		full.Partition.Groups = append(full.Partition.Groups, slices.Clone(group))
	}
	full.Columns = slices.Clone(d.Columns)
	next := table.TimeField + 1
	for i := range full.Columns {
		if next == table.PadField {
			next++
		}
		full.Columns[i].Field = cmp.Or(d.Columns[i].Field, next)
		next = full.Columns[i].Field + 1
	}
	return &full
}

// Descriptor returns the descriptor of one of the dataset's tables, or nil if it can have no such table.
// For a built-in table, it lists the manifest's sensors of that kind.
func (m *Manifest) Descriptor(t Table) *Descriptor {
	switch {
	case !m.has(t):
		return nil
	case t.IsOwn():
		return m.Own[t-firstOwnTable].withDefaults(t)
	}
	return m.builtin(t)
}

// has reports whether the dataset can have a table.
func (m *Manifest) has(t Table) bool {
	switch t {
	case Loops, Cameras, Tolls, Probes, Vehicles, Passages:
		return m.hasBuiltins()
	case Plates, Radars, Signals:
		return len(m.Sensors.IDs(t)) > 0
	case Crossings, Events, Roads, SignalStates:
		return m.hasBuiltins() && slices.Contains(m.MoreTruth, t)
	default:
		return t.IsOwn() && int(t-firstOwnTable) < len(m.Own)
	}
}

// Descriptors returns those of all the tables that the dataset can have.
// The truth is among them even where it was left out; Tables tells what is stored.
func (m *Manifest) Descriptors() []*Descriptor {
	var all []*Descriptor
	for _, t := range builtinTables {
		if m.has(t) {
			all = append(all, m.builtin(t))
		}
	}
	for i := range min(len(m.Own), maxOwnTables) {
		all = append(all, m.Descriptor(OwnTable(i)))
	}
	return all
}

// SensorDescriptors returns those of the tables whose rows are messages.
func (m *Manifest) SensorDescriptors() []*Descriptor {
	return slices.DeleteFunc(m.Descriptors(), func(d *Descriptor) bool { return d.Table.IsTruth() })
}

// hasBuiltins is false for a dataset that has tables of its own and no sensor of a built-in kind.
func (m *Manifest) hasBuiltins() bool {
	s := &m.Sensors
	return len(m.Own) == 0 || len(s.Loops)+len(s.Cameras)+len(s.Tolls) > 0 || s.Probes.Sources > 0
}
