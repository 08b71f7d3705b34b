package export

import (
	"context"
	"encoding/csv"
	"io"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/sensing/truth"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// edgeRow is the traffic on one edge, all lanes together, in one interval.
type edgeRow struct {
	Begin   time.Time `parquet:"begin,timestamp(millisecond)"`
	End     time.Time `parquet:"end,timestamp(millisecond)"`
	EdgeID  string    `parquet:"edge_id,dict"`
	Speed   *float64  `parquet:"speed_kmh"`
	Density float64   `parquet:"density_veh_km"`
	Flow    float64   `parquet:"flow_veh_h"`
}

// edgeSums counts a vehicle once for each frame that has it on the edge.
type edgeSums struct{ vehicles, speeds float64 }

// edgeRows follows Edie's definitions: density is the time spent, and flow the distance driven, over length and time.
func edgeRows(ctx context.Context, j *job) iter.Seq2[edgeRow, error] {
	return func(yield func(edgeRow, error) bool) {
		m := j.manifest
		roads, err := j.roads(ctx)
		if err != nil {
			yield(edgeRow{}, err)
			return
		}
		in, err := j.intervals(m.Period())
		if err != nil {
			yield(edgeRow{}, err)
			return
		}
		inJunction := func(edge string) bool { return strings.HasPrefix(edge, ":") }
		edges := slices.DeleteFunc(slices.Sorted(maps.Keys(roads)), inJunction)
		vehicles := j.cutter(ctx, schema.Vehicles)
		defer vehicles.Stop()
		for begin, end := range in.all {
			sums, err := sumEdges(vehicles, begin, end, m.Period())
			if err != nil {
				yield(edgeRow{}, err)
				return
			}
			frames := float64(end.Sub(begin) / m.Period())
			for _, edge := range edges {
				row := edgeRow{Begin: begin, End: end, EdgeID: edge}
				if s := sums[edge]; s.vehicles > 0 {
					km := roads[edge][0].Length / 1000
					row.Speed = new(round(s.speeds / s.vehicles))
					row.Density, row.Flow = round(s.vehicles/frames/km), round(s.speeds/frames/km)
				}
				if !yield(row, nil) {
					return
				}
			}
			j.reached(end)
		}
	}
}

func (j *job) roads(ctx context.Context) (frame.Roads, error) {
	if err := j.require(schema.Roads); err != nil {
		return nil, err
	}
	return truth.ReadRoads(ctx, j.dataset)
}

func (j *job) cutter(ctx context.Context, t schema.Table) *frame.Cutter {
	return frame.NewCutter(j.manifest.Descriptor(t), j.dataset.Batches(ctx, t, time.Time{}, time.Time{}))
}

// sumEdges goes a frame at a time, so that a long interval takes no more memory. It leaves parked vehicles out.
func sumEdges(vehicles *frame.Cutter, begin, end time.Time, period time.Duration) (map[string]edgeSums, error) {
	sums := map[string]edgeSums{}
	for after := begin; after.Before(end); after = after.Add(period) {
		b, err := vehicles.Take(after, after.Add(period))
		if err != nil {
			return nil, err
		}
		for row := range b.Len() {
			if edge := b.Column(table.VehicleEdge).Text(row); b.Column(table.VehicleLane).Ints[row] >= 0 {
				s := sums[edge]
				sums[edge] = edgeSums{s.vehicles + 1, s.speeds + b.Column(table.VehicleSpeed).Float(row)}
			}
		}
	}
	return sums, nil
}

func round(x float64) float64 { return math.Round(100*x) / 100 }

func number(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

func edgesAsParquet(ctx context.Context, j *job, w io.Writer) (int, error) {
	return writeParquet(w, edgeRows(ctx, j))
}

func edgesAsCSV(ctx context.Context, j *job, w io.Writer) (rows int, err error) {
	out := csv.NewWriter(w)
	if err := out.Write([]string{"begin", "end", "edge_id", "speed_kmh", "density_veh_km", "flow_veh_h"}); err != nil {
		return 0, err
	}
	for row, err := range edgeRows(ctx, j) {
		if err != nil {
			return 0, err
		}
		speed := ""
		if row.Speed != nil {
			speed = number(*row.Speed)
		}
		begin, end := row.Begin.Format(time.RFC3339Nano), row.End.Format(time.RFC3339Nano)
		cells := []string{begin, end, idCell(row.EdgeID), speed, number(row.Density), number(row.Flow)}
		if err := out.Write(cells); err != nil {
			return 0, err
		}
		rows++
	}
	out.Flush()
	return rows, out.Error()
}

// idCell also guards an id that a spreadsheet would read as a number or a date, and show as something else.
func idCell(id string) string {
	const mostDigits = 11 // A longer number is shown with an exponent.
	n, err := strconv.ParseUint(id, 10, 64)
	staysTheSame := err == nil && strconv.FormatUint(n, 10) == id && len(id) <= mostDigits
	if !staysTheSame && strings.Trim(id, "0123456789.,:/-+eE%") == "" && strings.ContainsAny(id, "0123456789") {
		return "'" + id
	}
	return words.Cell(id)
}
