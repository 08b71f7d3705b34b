// Package schema defines what a tracekit dataset holds: its tables and their
// descriptors, their records, the batches that carry them, and the manifest.
// docs/format.md gives the same for readers in other languages.
//
// To read rows, ask a [Batch] for its records. To make a batch of your own rows, use a [Builder].
package schema

import (
	"fmt"
	"strconv"
	"strings"
)

// Table names one table of a dataset. [Manifest.Descriptor] says what it holds.
type Table uint8

// The tables of format 1: four of sensors, whose rows are messages, and two of the truth.
const (
	Loops Table = iota
	Cameras
	Tolls
	Probes
	Vehicles
	Passages

	firstOwnTable
)

// The built-in tables that only some captures have. They are numbered after all of a dataset's own.
const (
	Plates Table = firstOwnTable + maxOwnTables + iota
	Radars
	Signals
)

// The tables that [Manifest.MoreTruth] can list.
const (
	Crossings Table = 240 + iota
	Events
	Roads
	SignalStates
)

// builtinTables has those of sensors and then those of the truth, in the order in which a dataset lists them.
var builtinTables = []Table{
	Loops, Cameras, Tolls, Probes, Plates, Radars, Signals,
	Vehicles, Passages, Crossings, Events, Roads, SignalStates,
}

// OwnTable returns the table that [Manifest.Own] describes at an index.
func OwnTable(index int) Table { return firstOwnTable + Table(index) }

// SensorTables returns the tables of format 1 whose rows are messages.
func SensorTables() []Table { return []Table{Loops, Cameras, Tolls, Probes} }

// Tables returns the sensor tables of format 1, and then its two of the truth.
func Tables() []Table { return append(SensorTables(), Vehicles, Passages) }

// IsTruth reports whether t belongs to the truth.
func (t Table) IsTruth() bool { return t == Vehicles || t == Passages || t.IsMoreTruth() }

// IsMoreTruth reports whether t is one of the tables that [Manifest.MoreTruth] can list.
// A row of those holds from its time on, and is no part of the truth's digest.
func (t Table) IsMoreTruth() bool { return t >= Crossings && t <= SignalStates }

// IsOwn reports whether t is one of a dataset's own tables.
func (t Table) IsOwn() bool { return t >= firstOwnTable && t < Plates }

// String returns a built-in table's folder in a dataset, such as "truth/vehicles".
// Only its descriptor knows the name of a dataset's own table.
func (t Table) String() string {
	if d, builtin := builtins[t]; builtin {
		return d.Name
	}
	return fmt.Sprintf("table %d", uint8(t))
}

// MarshalText returns the same as String.
func (t Table) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (t *Table) UnmarshalText(name []byte) error {
	for _, builtin := range builtinTables {
		if builtin.String() == string(name) {
			*t = builtin
			return nil
		}
	}
	number, found := strings.CutPrefix(string(name), "table ")
	if own, err := strconv.ParseUint(number, 10, 8); found && err == nil && Table(own).IsOwn() {
		*t = Table(own)
		return nil
	}
	return fmt.Errorf("there is no table %q", name)
}
