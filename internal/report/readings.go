package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/describe"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// reading is one figure that a kind of sensor reports, with its course at each of those sensors.
type reading struct {
	table       schema.Table
	title, unit string
	// take returns what a row adds to a sum and to its count. The chart shows the one over the other.
	// It is nil for the signals, whose state lasts from row to row.
	take func(b *table.Batch, row int) (sum, count float64)
	// isRate says that the chart shows the sum over the time instead.
	isRate   bool
	bySensor map[string]*series
}

// readingsOf returns those that a dataset's sensors have. The first of each table counts its vehicles.
func readingsOf(m *schema.Manifest) []*reading {
	const secondsPerHour = 3600
	speed := func(b *table.Batch, row int) (float64, float64) { return b.Column(table.SightingSpeed).Float(row), 1 }
	passage := func(*table.Batch, int) (float64, float64) { return secondsPerHour, 1 }
	all := append(loopReadings(m),
		&reading{table: schema.Cameras, title: "Camera speeds", unit: "mean km/h", take: speed},
		&reading{table: schema.Tolls, title: "Toll speeds", unit: "mean km/h", take: speed},
		&reading{table: schema.Radars, title: "Radar speeds", unit: "mean km/h", take: speed},
		&reading{table: schema.Plates, title: "Plates read", unit: "an hour", take: passage, isRate: true},
		&reading{table: schema.Signals, title: "Signals at green", unit: "% of the time, over all their links"},
	)
	for _, r := range all {
		r.bySensor = map[string]*series{}
		for _, id := range m.Sensors.IDs(r.table) {
			r.bySensor[id] = new(series)
		}
	}
	return slices.DeleteFunc(all, func(r *reading) bool { return len(r.bySensor) == 0 })
}

func loopReadings(m *schema.Manifest) (all []*reading) {
	d := m.Descriptor(schema.Loops)
	if d == nil {
		return nil
	}
	add := func(name, title, unit string, take func(c, counts *table.Column, row int) (float64, float64)) {
		column := d.Index(name)
		if column < 0 {
			return
		}
		r := &reading{table: schema.Loops, title: title, unit: unit}
		r.take = func(b *table.Batch, row int) (float64, float64) {
			return take(b.Column(column), b.Column(table.LoopCounts), row)
		}
		all = append(all, r)
	}
	hours := (time.Duration(m.Sensors.PeriodOf(schema.Loops)) * time.Millisecond).Hours()
	add("counts", "Loop counts", "vehicles an hour", func(c, _ *table.Column, row int) (float64, float64) {
		return total(c.List(row)) / hours, 1
	})
	add("speed_kmh", "Loop speeds", "mean km/h", speedOverLanes)
	add("occupancy_pct", "Loop occupancy", "%, mean of the lanes", occupancyOverLanes)
	add("heavy_counts", "Heavy vehicles", "% of those counted", heavyOverLanes)
	return all
}

func heavyOverLanes(heavy, counts *table.Column, row int) (sum, vehicles float64) {
	return 100 * total(heavy.List(row)), total(counts.List(row))
}

// speedOverLanes weights each lane's speed by its count.
func speedOverLanes(speeds, counts *table.Column, row int) (sum, vehicles float64) {
	from, to := speeds.Items(row)
	for lane, count := range counts.List(row) {
		if item := from + lane; item < to && !speeds.IsNullItem(item) {
			sum += float64(count) * speeds.Float(item)
			vehicles += float64(count)
		}
	}
	return sum, vehicles
}

func occupancyOverLanes(occupancies, _ *table.Column, row int) (sum, lanes float64) {
	from, to := occupancies.Items(row)
	for item := from; item < to; item++ {
		sum += occupancies.Float(item)
	}
	return sum, float64(to - from)
}

func total[N int64 | float64](values []N) (sum float64) {
	for _, value := range values {
		sum += float64(value)
	}
	return sum
}

// tally adds a sensor table's rows to its charts.
func (ms *measurements) tally(b *table.Batch) {
	t := schema.Table(b.Table())
	messages := ms.messages[t]
	for row, millis := range b.Times() {
		bin := ms.bin(millis)
		messages.sums[bin]++
		for _, r := range ms.readings {
			if r.table != t || r.take == nil {
				continue
			}
			if s := r.bySensor[b.Column(table.SensorID).Text(row)]; s != nil {
				sum, count := r.take(b, row)
				s.add(bin, sum, count)
			}
		}
		if t == schema.Signals {
			changed := time.UnixMilli(millis - b.Column(table.SignalAge).Ints[row]).Sub(ms.manifest.Begin)
			ms.switchLight(b.Column(table.SensorID).Text(row), b.Column(table.SignalState).Text(row), changed)
		}
	}
}

// light is a signal's last reported state, in SUMO's letters.
type light struct {
	state string
	since time.Duration
}

// switchLight gives a signal a new state, and adds the time of its old one to the chart.
func (ms *measurements) switchLight(id, state string, at time.Duration) {
	old := ms.lights[id]
	at = min(max(at, old.since), ms.span)
	ms.lights[id] = light{state, at}
	s := ms.firstReading(schema.Signals).bySensor[id]
	if s == nil || old.state == "" {
		return
	}
	green := 100 * float64(strings.Count(strings.ToLower(old.state), "g")) / float64(len(old.state))
	for from := old.since; from < at; {
		bin := int(from / ms.binWidth)
		to := min(at, time.Duration(bin+1)*ms.binWidth)
		seconds := (to - from).Seconds()
		s.add(bin, green*seconds, seconds)
		from = to
	}
}

func (ms *measurements) firstReading(t schema.Table) *reading {
	return ms.readings[slices.IndexFunc(ms.readings, func(r *reading) bool { return r.table == t })]
}

// charted returns the ids of the sensors that a table's charts show: those that saw most, in the manifest's order.
func (ms *measurements) charted(t schema.Table) []string {
	ids := ms.manifest.Sensors.IDs(t)
	weights := map[string]float64{}
	for id, s := range ms.firstReading(t).bySensor {
		switch t {
		case schema.Loops:
			weights[id] = total(s.sums[:])
		case schema.Signals: // These see no vehicles, so the first are shown.
		default:
			weights[id] = total(s.counts[:])
		}
	}
	top := slices.Clone(ids)
	slices.SortStableFunc(top, func(a, b string) int { return cmp.Compare(weights[b], weights[a]) })
	top = top[:min(len(palette), len(top))]
	return slices.DeleteFunc(ids, func(id string) bool { return !slices.Contains(top, id) })
}

func (ms *measurements) timelines() []chart {
	var charts []chart
	for _, r := range ms.readings {
		if ms.manifest.Tables[r.table].Rows > 0 {
			charts = append(charts, ms.readingChart(r))
		}
	}
	return append(charts, ms.messageChart())
}

func (ms *measurements) readingChart(r *reading) chart {
	var lines []line
	for _, id := range ms.charted(r.table) {
		key := sensorKey{r.table.String(), id}
		lines = append(lines, line{Label: ms.labels[key], Name: id, Faults: ms.faultPath(key, len(lines))})
	}
	unit := r.unit
	if all := len(r.bySensor); all > len(lines) {
		which := "busiest"
		if r.table == schema.Signals {
			which = "first"
		}
		unit = fmt.Sprintf("%s; the %s %d of %d", unit, which, len(lines), all)
	}
	c := ms.timeChart(r.title, unit, lines, func(i, bin int, seconds float64) float64 {
		s := r.bySensor[lines[i].Name]
		if r.isRate {
			return s.sums[bin] / seconds
		}
		if s.counts[bin] == 0 {
			return math.NaN() // The line has a gap where the sensor reported nothing.
		}
		return s.sums[bin] / s.counts[bin]
	})
	if slices.ContainsFunc(lines, func(l line) bool { return l.Faults != "" }) {
		c.Note = "Dashes along the top mark a sensor's faults."
	}
	return c
}

func (ms *measurements) messageChart() chart {
	var lines []line
	var counts []*series
	for _, d := range ms.tables {
		if ms.manifest.Tables[d.Table].Rows > 0 {
			lines = append(lines, line{Name: d.Name})
			counts = append(counts, ms.messages[d.Table])
		}
	}
	length, unit := time.Second, "a second"
	if ms.manifest.IsReal() {
		length, unit = describe.RateUnit(ms.manifest)
		unit += "; times are in UTC"
	}
	return ms.timeChart("Messages", unit, lines, func(i, bin int, seconds float64) float64 {
		return counts[i].sums[bin] / seconds * length.Seconds()
	})
}
