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

// The built-in tables: four of sensors, whose rows are messages, and two of the truth.
const (
	Loops Table = iota
	Cameras
	Tolls
	Probes
	Vehicles
	Passages

	firstOwnTable
)

// OwnTable returns the table that [Manifest.Own] describes at an index.
func OwnTable(index int) Table { return firstOwnTable + Table(index) }

// SensorTables returns the built-in tables whose rows are messages.
func SensorTables() []Table { return []Table{Loops, Cameras, Tolls, Probes} }

// Tables returns the built-in sensor tables and then those of the truth.
func Tables() []Table { return append(SensorTables(), Vehicles, Passages) }

// IsTruth reports whether t belongs to the truth.
func (t Table) IsTruth() bool { return t == Vehicles || t == Passages }

// String returns a built-in table's folder in a dataset, such as "truth/vehicles".
// Only its descriptor knows the name of a dataset's own table.
func (t Table) String() string {
	if t >= firstOwnTable {
		return fmt.Sprintf("table %d", uint8(t))
	}
	return builtins[t].Name
}

// MarshalText returns the same as String.
func (t Table) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (t *Table) UnmarshalText(name []byte) error {
	for _, builtin := range Tables() {
		if builtin.String() == string(name) {
			*t = builtin
			return nil
		}
	}
	number, found := strings.CutPrefix(string(name), "table ")
	if own, err := strconv.ParseUint(number, 10, 8); found && err == nil && Table(own) >= firstOwnTable {
		*t = Table(own)
		return nil
	}
	return fmt.Errorf("there is no table %q", name)
}
