package datasets

import (
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// emptyBatch returns a batch with a table's columns and no rows.
func emptyBatch(d *schema.Descriptor) *table.Batch {
	return (*table.Batch)(schema.NewBuilder(d).Batch())
}

// storedTables returns the descriptors of the tables that a manifest lists.
func storedTables(m *schema.Manifest) []*schema.Descriptor {
	var stored []*schema.Descriptor
	for _, d := range m.Descriptors() {
		if _, listed := m.Tables[d.Table]; listed {
			stored = append(stored, d)
		}
	}
	return stored
}
