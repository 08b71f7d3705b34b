package schema

import "github.com/tracekit/tracekit/internal/table"

// Measures says which optional columns the loops and the probes have.
type Measures struct {
	Occupancy bool `json:"occupancy,omitempty"`
	Speed     bool `json:"speed,omitempty"`
	Class     bool `json:"class,omitempty"`
	// Heading is the probes'. The others are the loops'.
	Heading bool `json:"heading,omitempty"`
}

// OfLoops reports whether the loops measure more than their counts.
func (m Measures) OfLoops() bool { return m.Occupancy || m.Speed || m.Class }

// columns returns those that follow a table's usual ones. Each has one field number, whichever others there are.
func (m Measures) columns(t Table) []Column {
	const decimals = table.MeasureDecimals
	var columns []Column
	if t == Loops && m.Occupancy {
		occupancy := Column{Name: "occupancy_pct", Kind: Decimal, Decimals: decimals, List: true, Field: 4}
		columns = append(columns, occupancy)
	}
	if t == Loops && m.Speed {
		speed := Column{Name: "speed_kmh", Kind: Decimal, Decimals: decimals, List: true, NullItems: true, Field: 5}
		columns = append(columns, speed)
	}
	if t == Loops && m.Class {
		columns = append(columns, Column{Name: "heavy_counts", Kind: Int, List: true, Field: 6})
	}
	if t == Probes && m.Heading {
		columns = append(columns, decimal("heading", decimals, 8))
	}
	return columns
}
