package report

import (
	"context"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/sensing"
	"github.com/tracekit/tracekit/internal/sensing/truth"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

const timeBins = 60

// series sums values over equal stretches of the dataset's time.
type series struct{ sums, counts [timeBins]float64 }

func (s *series) add(bin int, sum, count float64) {
	s.sums[bin] += sum
	s.counts[bin] += count
}

// measurements is all that the page shows. Its size does not depend on the dataset's length.
type measurements struct {
	manifest *schema.Manifest
	// span is the length of the charts. In real data it includes the spacing that follows the last row.
	span, binWidth time.Duration
	tables         []*schema.Descriptor
	sites          []site
	labels         map[sensorKey]string
	messages       map[schema.Table]*series
	readings       []*reading
	lights         map[string]light
	traffic        *raster
	squares        squares

	// These stay empty without the truth.
	network network
	events  eventLog
	noise   *noiseMeter
}

func measure(ctx context.Context, d *datasets.Dataset, progress func(float64)) (*measurements, error) {
	m := d.Manifest()
	bounds, err := boundsOf(ctx, d)
	if err != nil {
		return nil, err
	}
	frames := int64((m.End.Sub(m.Begin) + m.Spacing() - 1) / m.Spacing())
	ms := &measurements{
		manifest: m,
		span:     time.Duration(frames) * m.Spacing(),
		binWidth: binWidth(m, frames),
		tables:   m.SensorDescriptors(),
		messages: map[schema.Table]*series{},
		readings: readingsOf(m),
		lights:   map[string]light{},
		traffic:  newRaster(bounds),
		events:   eventLog{},
		noise:    newNoiseMeter(m),
	}
	ms.labels = sensorLabels(ms.tables)
	for _, d := range ms.tables {
		ms.messages[d.Table] = new(series)
	}
	unread := ms.tables
	if truth.Explains(m) {
		if err := ms.readTruth(ctx, d, progress); err != nil {
			return nil, err
		}
		unread = ms.tables[len(ms.tables)-len(m.Own):]
	}
	if err := ms.readTables(ctx, d, unread, progress); err != nil {
		return nil, err
	}
	for id := range ms.lights {
		ms.switchLight(id, "", ms.span)
	}
	ms.sites = ms.findSites()
	return ms, nil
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

// bin returns the bin of a row's time, in Unix milliseconds.
func (ms *measurements) bin(millis int64) int {
	return int(min(max((millis-1-ms.manifest.Begin.UnixMilli())/ms.binWidth.Milliseconds(), 0), timeBins-1))
}

// readTruth reads the vehicles twice: first to choose the routes, so that only those need a grid of speeds, and then
// beside the built-in tables and what perfect sensors would have reported.
func (ms *measurements) readTruth(ctx context.Context, d *datasets.Dataset, progress func(float64)) error {
	const surveyShare = 0.3
	m := ms.manifest
	done := func(t time.Time) float64 { return float64(t.Sub(m.Begin)) / float64(ms.span) }
	edges, err := surveyEdges(ctx, d, ms.traffic.centre, func(t time.Time) { progress(surveyShare * done(t)) })
	if err != nil {
		return err
	}
	ms.network = newNetwork(edges, m.Period(), ms.span)

	perfect := sensing.New(sensing.WithoutNoise(*m)) // These have the same faults, so only the noise is measured.
	for instant, err := range truth.Instants(ctx, d) {
		if err != nil {
			return err
		}
		ms.addVehicles(instant.Time, instant.Vehicles)
		ms.events.add(instant.Events, m.End)
		for t, exact := range perfect.Sense(instant.Frame) {
			ms.tally(instant.Stored[t])
			ms.noise.compare(ms.tables[t], exact, instant.Stored[t])
		}
		progress(surveyShare + (1-surveyShare)*done(instant.Time))
	}
	return nil
}

func (ms *measurements) addVehicles(t time.Time, vehicles *table.Batch) {
	bin := ms.bin(t.UnixMilli())
	since := t.Sub(ms.manifest.Begin)
	for v := range (*schema.Batch)(vehicles).Vehicles() {
		if isParked := v.LaneIndex < 0; isParked {
			continue
		}
		at := metresFrom(ms.traffic.centre, geo.Point{Lat: v.Lat, Lon: v.Lon})
		ms.addSpeed(at, bin, v.SpeedKMH)
		ms.network.add(v.EdgeID, at, since, v.SpeedKMH)
	}
}

func (ms *measurements) addSpeed(at point, bin int, kmh float64) {
	if onMap := ms.traffic.project(at); ms.traffic.covers(onMap) {
		ms.traffic.add(onMap, kmh)
		ms.squares.add(onMap, bin, kmh)
	}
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
			b := (*table.Batch)(batch)
			ms.tally(b)
			for f := range fixes(t, b) {
				ms.addSpeed(metresFrom(ms.traffic.centre, f.at), ms.bin(f.millis), f.kmh)
			}
			rows += batch.Len()
			progress(float64(rows) / float64(ms.manifest.Messages()))
		}
	}
	return nil
}
