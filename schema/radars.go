package schema

import "github.com/tracekit/tracekit/internal/table"

// radarsDescriptor has a toll's columns, in the same positions, and then the track. The delay is the M50 study's.
var radarsDescriptor = Descriptor{
	Name: "radars",
	Columns: []Column{
		{Name: "radar_id", Kind: Text},
		{Name: "edge_id", Kind: Text},
		{Name: "lane_index", Kind: Int},
		{Name: "direction", Kind: Text},
		{Name: "range_m", Kind: Decimal, Decimals: table.MeasureDecimals},
		{Name: "speed_kmh", Kind: Decimal, Decimals: table.MeasureDecimals},
		{Name: "vehicle_id", Kind: Text, Private: true},
		{Name: "vehicle_class", Kind: Text},
		{Name: "track_id", Kind: Text},
	},
	Key:    []string{"radar_id"},
	Order:  []string{"radar_id", "vehicle_id"},
	Topic:  "roadside_radars",
	Record: "RadarTrack",
	Delay:  Delay{MinMS: 200, MaxMS: 220},
}
