package truth

import (
	"context"
	"fmt"
	"time"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/encoding/wkb"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

const kmhPerMS = 3.6

// RoadRows returns the table of roads for a manifest that has one.
func RoadRows(m *schema.Manifest, roads frame.Roads) (*schema.Batch, error) {
	builder := schema.NewBuilder(m.Descriptor(schema.Roads))
	for edge, lanes := range roads {
		for index, lane := range lanes {
			geometry, err := wkb.Marshal(lineOf(lane.Shape))
			if err == nil {
				values := []any{edge, index, lane.Length, lane.MaxSpeed * kmhPerMS, geometry}
				err = builder.Add(schema.Row{Time: m.Begin, Values: values})
			}
			if err != nil {
				return nil, fmt.Errorf("cannot store lane %d of edge %q: %w", index, edge, err)
			}
		}
	}
	return builder.Batch(), nil
}

func lineOf(shape []geo.Point) orb.LineString {
	round := func(degrees float64) float64 {
		return table.Unscale(table.Scale(degrees, table.TruthDecimals), table.TruthDecimals)
	}
	var line orb.LineString
	for _, p := range shape {
		line = append(line, orb.Point{round(p.Lon), round(p.Lat)})
	}
	if len(line) == 1 { // A line needs two points.
		line = append(line, line[0])
	}
	return line
}

// ReadRoads returns the roads of a dataset that has them.
func ReadRoads(ctx context.Context, d *datasets.Dataset) (frame.Roads, error) {
	roads := frame.Roads{}
	for batch, err := range d.Batches(ctx, schema.Roads, time.Time{}, time.Time{}) {
		if err != nil {
			return nil, err
		}
		for row := range batch.Rows() {
			v := row.Values
			edge := orZero[string](v[0])
			geometry, _ := wkb.Unmarshal(orZero[[]byte](v[4])) // Without a line, the error is the one below.
			lane := frame.Lane{Length: orZero[float64](v[2]), MaxSpeed: orZero[float64](v[3]) / kmhPerMS}
			for _, p := range orZero[orb.LineString](geometry) {
				lane.Shape = append(lane.Shape, geo.Point{Lat: p.Lat(), Lon: p.Lon()})
			}
			if len(lane.Shape) == 0 || int(orZero[int32](v[1])) != len(roads[edge]) {
				return nil, fmt.Errorf("%s: in %s, edge %q lacks a lane or its line: get the dataset again",
					d.Path(), schema.Roads, edge)
			}
			roads[edge] = append(roads[edge], lane)
		}
	}
	return roads, nil
}
