package twin

import (
	"context"
	"encoding/xml"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/paulmach/orb"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/sensing/truth"
	"github.com/tracekit/tracekit/schema"
)

// Roads has a line for each lane, for the map.
type Roads []orb.LineString

// DatasetRoads returns the roads in a dataset's truth, or none if it lacks that table.
func DatasetRoads(ctx context.Context, d *datasets.Dataset) (Roads, error) {
	if _, stored := d.Manifest().Tables[schema.Roads]; !stored {
		return nil, nil
	}
	edges, err := truth.ReadRoads(ctx, d)
	if err != nil {
		return nil, err
	}
	var roads Roads
	for _, edge := range slices.Sorted(maps.Keys(edges)) {
		for _, lane := range edges[edge] {
			roads = append(roads, lineOf(lane.Shape))
		}
	}
	return roads, nil
}

// NetworkRoads returns the roads in a SUMO network file, placed by the grid of a capture on that network.
// It is for the demo, whose dataset has no truth.
func NetworkRoads(path string, captured schema.Grid) (Roads, error) {
	grid, err := geo.GridOf(captured.Points)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var network struct {
		Lanes []struct {
			Shape string `xml:"shape,attr"`
		} `xml:"edge>lane"`
	}
	if err := xml.Unmarshal(text, &network); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var roads Roads
	for _, lane := range network.Lanes {
		shape, err := locateShape(lane.Shape, grid)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		roads = append(roads, lineOf(shape))
	}
	return roads, nil
}

// locateShape reads SUMO's "x,y x,y".
func locateShape(text string, grid *geo.Grid) (shape []geo.Point, err error) {
	for pair := range strings.FieldsSeq(text) {
		var xy geo.XY
		if _, err := fmt.Sscanf(pair, "%f,%f", &xy.X, &xy.Y); err != nil {
			return nil, fmt.Errorf("a lane has the point %q: %w", pair, err)
		}
		at, _, onGrid := grid.Locate(xy, 0)
		if !onGrid {
			return nil, fmt.Errorf("a lane's point %s lies outside the dataset's grid", pair)
		}
		shape = append(shape, at)
	}
	return shape, nil
}

// lineOf rounds to about ten centimetres, which keeps a city's JSON small.
func lineOf(shape []geo.Point) orb.LineString {
	line := make(orb.LineString, len(shape))
	for i, p := range shape {
		line[i] = orb.Point{math.Round(p.Lon*1e6) / 1e6, math.Round(p.Lat*1e6) / 1e6}
	}
	return line
}
