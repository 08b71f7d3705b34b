package report

import (
	"context"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/filter"
	"github.com/tracekit/tracekit/internal/sensing"
	"github.com/tracekit/tracekit/internal/sensing/truth"
	"github.com/tracekit/tracekit/internal/table"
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
	least        float64 // It is -1 for a signed error, and 0 for a distance.
	bins         [errorBins]float64
	count, total float64
	most         float64
}

func (h *histogram) add(value, bound float64) {
	if !(bound > 0) {
		return
	}
	h.bins[int(min(max((value/bound-h.least)/(1-h.least)*errorBins, 0), errorBins-1))]++
	h.count++
	h.total += math.Abs(value)
	h.most = max(h.most, math.Abs(value))
}

// measurements is all that the page shows. Its size does not depend on the dataset's length.
type measurements struct {
	manifest *schema.Manifest
	// span is the length of the charts. In real data it includes the spacing that follows the last row.
	span, binWidth time.Duration
	tables         []*schema.Descriptor
	messages       map[schema.Table]*series
	// sensors has each loop set's counts and each camera's speeds.
	sensors map[schema.Table]map[string]*series
	traffic *raster

	// These are measured against the truth, for the built-in tables.
	exact, reported                       map[schema.Table]float64
	speed, distance, position, probeSpeed histogram
}

func measure(ctx context.Context, d *datasets.Dataset, progress func(float64)) (*measurements, error) {
	m := d.Manifest()
	bounds, err := boundsOf(ctx, d)
	if err != nil {
		return nil, err
	}
	frames := int64((m.End.Sub(m.Begin) + m.Spacing() - 1) / m.Spacing())
	ms := &measurements{
		manifest:   m,
		span:       time.Duration(frames) * m.Spacing(),
		binWidth:   binWidth(m, frames),
		tables:     m.SensorDescriptors(),
		messages:   map[schema.Table]*series{},
		sensors:    map[schema.Table]map[string]*series{schema.Loops: {}, schema.Cameras: {}},
		traffic:    newRaster(bounds),
		exact:      map[schema.Table]float64{},
		reported:   map[schema.Table]float64{},
		speed:      histogram{least: -1},
		distance:   histogram{least: -1},
		probeSpeed: histogram{least: -1},
	}
	for _, d := range ms.tables {
		ms.messages[d.Table] = new(series)
	}
	for t, byID := range ms.sensors {
		for _, id := range m.Sensors.IDs(t) {
			byID[id] = new(series)
		}
	}
	unread := ms.tables
	if truth.Explains(m) {
		if err := ms.readWithTruth(ctx, d, progress); err != nil {
			return nil, err
		}
		unread = ms.tables[len(ms.tables)-len(m.Own):]
	}
	return ms, ms.readTables(ctx, d, unread, progress)
}

// binWidth is a whole number of the longest period, since in shorter bins a slow sensor would come and go.
func binWidth(m *schema.Manifest, frames int64) time.Duration {
	span := time.Duration(max(frames, 1)) * m.Spacing()
	unit := m.Spacing()
	for t, period := range m.Sensors.Periods {
		if t != schema.Probes {
			unit = max(unit, min(span, time.Duration(period)*time.Millisecond))
		}
	}
	units := int64((span-1)/unit)/timeBins + 1
	return time.Duration(units) * unit
}

// withKindsNoise returns a filter that drops the rows of a table's sensors that have figures of their own.
func withKindsNoise(m *schema.Manifest, d *schema.Descriptor) *filter.Rows {
	if d.Moving != nil {
		return filter.NewRows(d, nil)
	}
	usual := map[string]bool{}
	for _, set := range m.Sensors.SetsOf(d.Table) {
		usual[set.ID] = set.Noise == schema.SensorNoise{}
	}
	for _, camera := range m.Sensors.CamerasOf(d.Table) {
		usual[camera.ID] = camera.Noise == schema.SensorNoise{}
	}
	return filter.NewRows(d, usual)
}

// readWithTruth reads the built-in tables beside what perfect sensors make of the truth.
func (ms *measurements) readWithTruth(ctx context.Context, d *datasets.Dataset, progress func(float64)) error {
	m := ms.manifest
	perfect := sensing.New(sensing.WithoutNoise(*m)) // These have the same faults, so only the noise is measured.
	var usual []*filter.Rows
	for _, t := range ms.tables {
		usual = append(usual, withKindsNoise(m, t))
	}
	for instant, err := range truth.Instants(ctx, d) {
		if err != nil {
			return err
		}
		for v := range (*schema.Batch)(instant.Vehicles).Vehicles() {
			ms.traffic.add(geo.Point{Lat: v.Lat, Lon: v.Lon}, v.SpeedKMH)
		}
		for t, exact := range perfect.Sense(instant.Frame) {
			ms.tally(instant.Stored[t])
			ms.compare(ms.tables[t], usual[t].Apply(exact), usual[t].Apply(instant.Stored[t]))
		}
		progress(float64(instant.Time.Sub(m.Begin)) / float64(m.End.Sub(m.Begin)))
	}
	return nil
}

// readTables reads tables that have no truth. Without it, the map comes from the moving sensors.
func (ms *measurements) readTables(
	ctx context.Context, d *datasets.Dataset, tables []*schema.Descriptor, progress func(float64),
) error {
	var rows int
	for _, t := range tables {
		for batch, err := range d.Batches(ctx, t.Table, time.Time{}, time.Time{}) {
			if err != nil {
				return err
			}
			ms.tally((*table.Batch)(batch))
			for at, speed := range positions(t, batch) {
				ms.traffic.add(at, speed)
			}
			rows += batch.Len()
			progress(float64(rows) / float64(ms.manifest.Messages()))
		}
	}
	return nil
}

func (ms *measurements) tally(b *table.Batch) {
	t := schema.Table(b.Table())
	messages, sensors := ms.messages[t], ms.sensors[t]
	for row, millis := range b.Times() {
		bin := min((millis-1-ms.manifest.Begin.UnixMilli())/ms.binWidth.Milliseconds(), timeBins-1)
		messages.sums[bin]++
		if sensors == nil {
			continue
		}
		s := sensors[b.Column(table.SensorID).Text(row)]
		if s == nil {
			continue
		}
		s.counts[bin]++
		if t == schema.Loops {
			s.sums[bin] += total(b.Column(table.LoopCounts).List(row))
		} else {
			s.sums[bin] += b.Column(table.SightingSpeed).Float(row)
		}
	}
}

func total(counts []int64) (sum float64) {
	for _, count := range counts {
		sum += float64(count)
	}
	return sum
}

// pairs yields each row of exact that stored has too, with its index there.
func pairs(order table.Order, exact, stored *table.Batch) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		k := 0
		for i := range exact.Len() {
			for k < stored.Len() && order.Compare(stored, k, exact, i) < 0 {
				k++
			}
			if k < stored.Len() && order.Compare(stored, k, exact, i) == 0 && !yield(i, k) {
				return
			}
		}
	}
}

// compare measures the stored rows against a perfect sensor's.
func (ms *measurements) compare(d *schema.Descriptor, exact, stored *table.Batch) {
	// Near zero, rounding would swamp a relative error.
	const leastCompared = 10
	t, model := d.Table, ms.manifest.Noise
	if t != schema.Loops {
		ms.exact[t] += float64(exact.Len())
		ms.reported[t] += float64(stored.Len())
	}
	for i, k := range pairs(d.Indexes(d.Order), exact, stored) {
		both := func(column int) (float64, float64) {
			return exact.Column(column).Float(i), stored.Column(column).Float(k)
		}
		switch t {
		case schema.Loops:
			ms.exact[t] += total(exact.Column(table.LoopCounts).List(i))
			ms.reported[t] += total(stored.Column(table.LoopCounts).List(k))
		case schema.Cameras:
			if want, got := both(table.SightingSpeed); want > leastCompared {
				ms.speed.add(100*(got/want-1), 100*model.Cameras.Speed)
			}
			if want, got := both(table.SightingDistance); want > leastCompared {
				ms.distance.add(100*(got/want-1), 100*model.Cameras.Distance)
			}
		case schema.Probes:
			var want, got geo.Point
			want.Lat, got.Lat = both(table.ProbeLat)
			want.Lon, got.Lon = both(table.ProbeLon)
			ms.position.add(want.Distance(got), model.Probes.PositionM)
			if want, got := both(table.ProbeSpeed); want > leastCompared {
				ms.probeSpeed.add(got-want, model.Probes.SpeedKMH)
			}
		default:
		}
	}
}

// busiest returns the ids of the sensors that saw most, in the manifest's order.
func (ms *measurements) busiest(t schema.Table, count int) []string {
	ids := ms.manifest.Sensors.IDs(t)
	weights := map[string]float64{}
	for id, s := range ms.sensors[t] {
		vehicles := s.counts
		if t == schema.Loops {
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
