package report

import (
	"iter"
	"maps"
	"math"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/filter"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

const (
	errorBins = 20
	// leastCompared leaves out readings near zero, where rounding would swamp a relative error.
	leastCompared = 10
)

// histogram counts errors as a share of their bound.
type histogram struct {
	bound float64
	// isDistance is false for an error that has a sign.
	isDistance   bool
	bins         [errorBins]float64
	count, total float64
	most         float64
}

func (h *histogram) add(value float64) {
	if !(h.bound > 0) {
		return
	}
	share := value / h.bound
	if !h.isDistance {
		share = (share + 1) / 2
	}
	h.bins[int(min(max(share*errorBins, 0), errorBins-1))]++
	h.count++
	h.total += math.Abs(value)
	h.most = max(h.most, math.Abs(value))
}

// addRelative adds a reading's error in percent.
func (h *histogram) addRelative(want, got float64) {
	if want > leastCompared {
		h.add(100 * (got/want - 1))
	}
}

// noiseMeter measures the rows of the built-in tables against those of perfect sensors.
type noiseMeter struct {
	manifest *schema.Manifest
	// usual drops the rows of the sensors that have figures of their own.
	usual           map[schema.Table]*filter.Rows
	exact, reported map[schema.Table]float64
	// speeds and distances are those of the cameras, the tolls and the radars.
	speeds, distances                        map[schema.Table]*histogram
	occupancy, position, probeSpeed, heading histogram
	misread                                  float64
	drift                                    drift
}

func newNoiseMeter(m *schema.Manifest) *noiseMeter {
	model := m.Noise
	n := &noiseMeter{
		manifest:   m,
		usual:      map[schema.Table]*filter.Rows{},
		exact:      map[schema.Table]float64{},
		reported:   map[schema.Table]float64{},
		speeds:     map[schema.Table]*histogram{},
		distances:  map[schema.Table]*histogram{},
		occupancy:  histogram{bound: 100 * model.Loops.Occupancy},
		position:   histogram{bound: model.Probes.PositionM, isDistance: true},
		probeSpeed: histogram{bound: model.Probes.SpeedKMH},
		heading:    histogram{bound: model.Probes.HeadingDeg},
		drift:      drift{periodMS: m.Sensors.PeriodOf(schema.Probes), last: map[string]fixError{}},
	}
	for t, figures := range map[schema.Table]schema.CameraNoise{
		schema.Cameras: model.Cameras, schema.Tolls: model.Tolls, schema.Radars: model.Radars,
	} {
		n.speeds[t] = &histogram{bound: 100 * figures.Speed}
		n.distances[t] = &histogram{bound: 100 * figures.Distance}
	}
	return n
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

// rowPair is one row, as a perfect sensor would have reported it and as it is stored.
type rowPair struct {
	exact, stored       *table.Batch
	exactRow, storedRow int
}

func (p rowPair) floats(column int) (want, got float64) {
	return p.exact.Column(column).Float(p.exactRow), p.stored.Column(column).Float(p.storedRow)
}

// compare takes a table's rows of one frame.
func (n *noiseMeter) compare(d *schema.Descriptor, exact, stored *table.Batch) {
	t := d.Table
	if n.usual[t] == nil {
		n.usual[t] = withKindsNoise(n.manifest, d)
	}
	exact, stored = n.usual[t].Apply(exact), n.usual[t].Apply(stored)
	if t != schema.Loops {
		n.exact[t] += float64(exact.Len())
		n.reported[t] += float64(stored.Len())
	}
	speeds, distances := n.speeds[t], n.distances[t]
	for i, k := range pairs(d.Indexes(d.Order), exact, stored) {
		pair := rowPair{exact, stored, i, k}
		switch t {
		case schema.Loops:
			n.compareLoops(pair, d.Index("occupancy_pct"))
		case schema.Cameras, schema.Tolls, schema.Radars:
			speeds.addRelative(pair.floats(table.SightingSpeed))
			distances.addRelative(pair.floats(table.SightingDistance))
		case schema.Plates:
			if exact.Column(table.PlateText).Text(i) != stored.Column(table.PlateText).Text(k) {
				n.misread++
			}
		case schema.Probes:
			n.compareFixes(pair)
		default:
		}
	}
}

func (n *noiseMeter) compareLoops(p rowPair, occupancy int) {
	n.exact[schema.Loops] += total(p.exact.Column(table.LoopCounts).List(p.exactRow))
	n.reported[schema.Loops] += total(p.stored.Column(table.LoopCounts).List(p.storedRow))
	if occupancy < 0 {
		return
	}
	want, got := p.exact.Column(occupancy), p.stored.Column(occupancy)
	wantFrom, wantTo := want.Items(p.exactRow)
	gotFrom, gotTo := got.Items(p.storedRow)
	for lane := range min(wantTo-wantFrom, gotTo-gotFrom) {
		if reported := got.Float(gotFrom + lane); reported < 100 { // An error is cut off at 100%.
			n.occupancy.addRelative(want.Float(wantFrom+lane), reported)
		}
	}
}

func (n *noiseMeter) compareFixes(p rowPair) {
	var want, got geo.Point
	want.Lat, got.Lat = p.floats(table.ProbeLat)
	want.Lon, got.Lon = p.floats(table.ProbeLon)
	off := metresFrom(want, got)
	n.position.add(off.length())
	if n.manifest.Noise.Probes.DriftMS > 0 {
		n.drift.add(p.exact.Column(table.SensorID).Text(p.exactRow), fixError{off, p.exact.Times()[p.exactRow]})
	}
	if want, got := p.floats(table.ProbeSpeed); want > leastCompared {
		n.probeSpeed.add(got - want)
	}
	if n.manifest.Sensors.Measures.Heading {
		want, got := p.floats(table.ProbeHeading)
		n.heading.add(math.Remainder(got-want, 360))
	}
}

// drift measures how much a fix's error resembles that of the same probe's fix before.
type drift struct {
	periodMS, prunedMS       int64
	last                     map[string]fixError
	products, squares, count float64
}

type fixError struct {
	off    point
	millis int64
}

func (d *drift) add(probe string, now fixError) {
	if before, ok := d.last[probe]; ok && now.millis-before.millis == d.periodMS {
		d.products += now.off.dot(before.off)
		d.squares += (now.off.dot(now.off) + before.off.dot(before.off)) / 2
		d.count++
	}
	d.last[probe] = now
	if now.millis-d.prunedMS > d.periodMS {
		maps.DeleteFunc(d.last, func(_ string, e fixError) bool { return now.millis-e.millis > d.periodMS })
		d.prunedMS = now.millis
	}
}
