// Package schema defines what a tracekit dataset holds: its tables, their
// records, the batches that carry them, and the manifest.
// docs/format.md gives the same for readers in other languages.
package schema

import (
	"fmt"

	"github.com/tracekit/tracekit/internal/column"
)

// Table names one table of a dataset.
type Table uint8

// The four sensor tables, whose rows are messages, and the two of the truth.
const (
	Loops Table = iota
	Cameras
	Tolls
	Probes
	Vehicles
	Passages
)

// SensorTables returns the tables whose rows are messages.
func SensorTables() []Table { return []Table{Loops, Cameras, Tolls, Probes} }

// Tables returns the sensor tables and then those of the truth.
func Tables() []Table { return append(SensorTables(), Vehicles, Passages) }

// IsTruth reports whether t belongs to the truth.
func (t Table) IsTruth() bool { return t >= Vehicles }

// String returns the table's folder in a dataset, such as "truth/vehicles".
func (t Table) String() string {
	if int(t) >= len(column.Layouts) {
		return fmt.Sprintf("table %d", uint8(t))
	}
	return column.Layouts[t].Name
}

// MarshalText returns the table's name.
func (t Table) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads a table's name.
func (t *Table) UnmarshalText(name []byte) error {
	for _, table := range Tables() {
		if table.String() == string(name) {
			*t = table
			return nil
		}
	}
	return fmt.Errorf("there is no table %q", name)
}
