package report

import (
	"context"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/column"
	"github.com/tracekit/tracekit/internal/sensing"
	"github.com/tracekit/tracekit/internal/sensing/truth"
	"github.com/tracekit/tracekit/noise"
	"github.com/tracekit/tracekit/schema"
)

const (
	timeBins  = 60
	errorBins = 20
)

// series sums values over equal stretches of the dataset's time.
type series struct{ sums, counts [timeBins]float64 }

// histogram counts errors as a share of their bound.
type histogram struct {
	least        float64 // -1 for a signed error, 0 for a distance
	bins         [errorBins]float64
	count, total float64
	most         float64
}

func (h *histogram) add(value, bound float64) {
	if !(bound > 0) {
		return
	}
	h.bins[int(min(max((value/bound-h.least)/(1-h.least)*errorBins, 0), errorBins-1))]++
	h.count, h.total, h.most = h.count+1, h.total+math.Abs(value), max(h.most, math.Abs(value))
}

// measurements is all that the page shows. Its size does not depend on the dataset's length.
type measurements struct {
	manifest *schema.Manifest
	binWidth time.Duration
	messages [4]series
	sensors  map[schema.Table]map[string]*series // loops' counts and cameras' speeds
	traffic  *raster

	// Against the truth.
	exact, reported                       [4]float64
	speed, distance, position, probeSpeed histogram
}

func measure(ctx context.Context, d *datasets.Dataset, progress func(float64)) (*measurements, error) {
	m := d.Manifest()
	frames := int64(m.End.Sub(m.Begin) / m.Period())
	ms := &measurements{
		manifest: m, binWidth: time.Duration((max(frames, 1)+timeBins-1)/timeBins) * m.Period(), traffic: newRaster(m),
		sensors: map[schema.Table]map[string]*series{schema.Loops: {}, schema.Cameras: {}},
		speed:   histogram{least: -1}, distance: histogram{least: -1}, probeSpeed: histogram{least: -1},
	}
	for table, byID := range ms.sensors {
		for _, id := range m.Sensors.IDs(table) {
			byID[id] = new(series)
		}
	}
	if m.TruthDigest == "" {
		return ms, ms.readSensors(ctx, d, progress)
	}
	perfect := sensing.New(m.Sensors, noise.New(noise.None(), m.Seed))
	for instant, err := range truth.Instants(ctx, d) {
		if err != nil {
			return nil, err
		}
		for v := range (*schema.Batch)(instant.Vehicles).Vehicles() {
			ms.traffic.add(geo.Point{Lat: v.Lat, Lon: v.Lon}, v.SpeedKMH)
		}
		for table, exact := range perfect.Sense(instant.Frame) {
			ms.tally(instant.Stored[table])
			ms.compare(exact, instant.Stored[table])
		}
		progress(float64(instant.Time.Sub(m.Begin)) / float64(m.End.Sub(m.Begin)))
	}
	return ms, nil
}

// readSensors is for a dataset without its truth, whose map comes from the probes.
func (ms *measurements) readSensors(ctx context.Context, d *datasets.Dataset, progress func(float64)) error {
	var rows int
	for _, table := range schema.SensorTables() {
		for batch, err := range d.Batches(ctx, table, time.Time{}, time.Time{}) {
			if err != nil {
				return err
			}
			ms.tally((*column.Batch)(batch))
			for fix := range batch.Fixes() {
				ms.traffic.add(geo.Point{Lat: fix.Lat, Lon: fix.Lon}, fix.SpeedKMH)
			}
			rows += batch.Len()
			progress(float64(rows) / float64(ms.manifest.Messages()))
		}
	}
	return nil
}

func (ms *measurements) tally(b *column.Batch) {
	table := schema.Table(b.Table())
	for row, millis := range b.Times() {
		bin := min((millis-1-ms.manifest.Begin.UnixMilli())/ms.binWidth.Milliseconds(), timeBins-1)
		ms.messages[table].sums[bin]++
		s := ms.sensors[table][b.Column(column.Sensor).Text(row)]
		if s == nil {
			continue
		}
		if s.counts[bin]++; table == schema.Loops {
			s.sums[bin] += total(b.Column(column.LoopCounts).List(row))
		} else {
			s.sums[bin] += value(b, column.SightingSpeed, row)
		}
	}
}

func total(counts []int64) (sum float64) {
	for _, count := range counts {
		sum += float64(count)
	}
	return sum
}

func value(b *column.Batch, col, row int) float64 {
	return column.Unscale(b.Column(col).Ints[row], b.Layout().Columns[col].Decimals)
}

// pairs yields each row of exact that stored has too, with its place there.
func pairs(exact, stored *column.Batch) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		k := 0
		for i := range exact.Len() {
			for k < stored.Len() && column.Compare(stored, k, exact, i) < 0 {
				k++
			}
			if k < stored.Len() && column.Compare(stored, k, exact, i) == 0 && !yield(i, k) {
				return
			}
		}
	}
}

// compare measures the stored rows against a perfect sensor's.
func (ms *measurements) compare(exact, stored *column.Batch) {
	// Near zero, rounding would swamp a relative error.
	const leastCompared = 10
	table, model := schema.Table(exact.Table()), ms.manifest.Noise
	if table != schema.Loops {
		ms.exact[table], ms.reported[table] = ms.exact[table]+float64(exact.Len()), ms.reported[table]+float64(stored.Len())
	}
	for i, k := range pairs(exact, stored) {
		both := func(col int) (float64, float64) { return value(exact, col, i), value(stored, col, k) }
		switch table {
		case schema.Loops:
			ms.exact[table] += total(exact.Column(column.LoopCounts).List(i))
			ms.reported[table] += total(stored.Column(column.LoopCounts).List(k))
		case schema.Cameras:
			if want, got := both(column.SightingSpeed); want > leastCompared {
				ms.speed.add(100*(got/want-1), 100*model.Cameras.Speed)
			}
			if want, got := both(column.SightingDistance); want > leastCompared {
				ms.distance.add(100*(got/want-1), 100*model.Cameras.Distance)
			}
		case schema.Probes:
			var want, got geo.Point
			want.Lat, got.Lat = both(column.ProbeLat)
			want.Lon, got.Lon = both(column.ProbeLon)
			ms.position.add(want.Distance(got), model.Probes.PositionM)
			if want, got := both(column.ProbeSpeed); want > leastCompared {
				ms.probeSpeed.add(got-want, model.Probes.SpeedKMH)
			}
		default:
		}
	}
}

// busiest returns the ids of the sensors that saw most, in the manifest's order.
func (ms *measurements) busiest(table schema.Table, count int) []string {
	ids, weights := ms.manifest.Sensors.IDs(table), map[string]float64{}
	for id, s := range ms.sensors[table] {
		vehicles := s.counts
		if table == schema.Loops {
			vehicles = s.sums
		}
		for _, n := range vehicles {
			weights[id] += n
		}
	}
	top := slices.Clone(ids)
	slices.SortStableFunc(top, func(a, b string) int { return int(weights[b] - weights[a]) })
	return slices.DeleteFunc(ids, func(id string) bool { return !slices.Contains(top[:min(count, len(top))], id) })
}
