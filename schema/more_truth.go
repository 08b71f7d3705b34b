package schema

import "github.com/tracekit/tracekit/internal/table"

// These describe the tables of Manifest.MoreTruth. docs/format.md says what each column holds.
// A row's time is when it begins to hold, and endColumn, in the tables that have it, is when it ceases to.

var endColumn = Column{Name: "end", Kind: Timestamp, Nullable: true}

var crossingsDescriptor = Descriptor{
	Name: "truth/crossings",
	Columns: []Column{
		endColumn,
		{Name: "detector_id", Kind: Text},
		{Name: "vehicle_id", Kind: Text},
		{Name: "entry_s", Kind: Double},
		{Name: "leave_s", Kind: Double, Nullable: true},
		{Name: "passed", Kind: Bool},
		{Name: "length_m", Kind: Double},
		{Name: "vehicle_class", Kind: Text},
		{Name: "interpolated", Kind: Bool},
	},
	Key:     []string{"detector_id", "vehicle_id"},
	Repeats: true,
}

var eventsDescriptor = Descriptor{
	Name: "truth/events",
	Columns: []Column{
		endColumn,
		{Name: "kind", Kind: Text},
		{Name: "subject", Kind: Text},
		{Name: "detail", Kind: Text, Nullable: true},
		{Name: "sensor_table", Kind: Text, Nullable: true},
		{Name: "edge_id", Kind: Text, Nullable: true},
		{Name: "lane_index", Kind: Int, Nullable: true},
		{Name: "pos_m", Kind: Decimal, Decimals: table.MeasureDecimals, Nullable: true},
		{Name: "lat", Kind: Decimal, Decimals: table.TruthDecimals, Nullable: true},
		{Name: "lon", Kind: Decimal, Decimals: table.TruthDecimals, Nullable: true},
	},
	Key:     []string{"kind", "subject"},
	Repeats: true,
}

var roadsDescriptor = Descriptor{
	Name: "truth/roads",
	Columns: []Column{
		{Name: "edge_id", Kind: Text},
		{Name: "lane_index", Kind: Int},
		{Name: "length_m", Kind: Decimal, Decimals: table.MeasureDecimals},
		{Name: "speed_limit_kmh", Kind: Decimal, Decimals: table.MeasureDecimals},
		{Name: "geometry", Kind: Bytes},
	},
	Key:     []string{"edge_id"},
	Repeats: true,
}

var signalStatesDescriptor = Descriptor{
	Name:    "truth/signals",
	Columns: []Column{{Name: "signal_id", Kind: Text}, {Name: "state", Kind: Text}},
	Key:     []string{"signal_id"},
}
