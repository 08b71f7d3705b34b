package sensing

import (
	"math"
	"slices"

	"github.com/tracekit/tracekit/internal/base/draw"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// faults changes the rows of failing sensors that stand still. The probes' faults are in gps_faults.go.
type faults struct {
	outages *outages
	key     draw.Key
	// failing has, in order, the sensors of each table that has a fault.
	failing map[schema.Table][]string
	// lastReports has what each such sensor would repeat if it got stuck.
	lastReports map[sensorKey]*table.Batch
	// stuck has the sensors, probes too, that were stuck in the last frame.
	stuck map[sensorKey]bool
}

func newFaults(m *schema.Manifest) *faults {
	fs := &faults{
		outages: newOutages(m), key: draw.New(m.Seed, "fault"), failing: map[schema.Table][]string{},
		lastReports: map[sensorKey]*table.Batch{}, stuck: map[sensorKey]bool{},
	}
	for _, fault := range m.Sensors.Faults {
		if fs.failing[fault.Table] == nil {
			fs.failing[fault.Table] = slices.Sorted(slices.Values(m.Sensors.IDs(fault.Table)))
		}
	}
	return fs
}

func (fs *faults) advance(f *frame.Frame) {
	fs.outages.advance(f.Time)
	clear(fs.stuck)
}

func has(outages []outage, kind schema.FaultKind) bool {
	return slices.ContainsFunc(outages, func(o outage) bool { return o.fault.Kind == kind })
}

// apply returns a frame's rows of one table as the faults leave them.
func (fs *faults) apply(r *reporting, f *frame.Frame, b *table.Batch) *table.Batch {
	if len(fs.failing[r.table]) == 0 || !r.isDue(f) {
		return b
	}
	result := r.newBatch(b.Len())
	ids, next := b.Column(table.SensorID), 0
	for _, id := range fs.failing[r.table] {
		first := next
		for next < b.Len() && ids.Text(next) == id {
			next++
		}
		sensor := sensorKey{r.table, id}
		outages := fs.outages.bySensor[sensor]
		report := r.newBatch(next - first)
		for row := first; row < next; row++ {
			report.CopyRow(b, row, f.Time.UnixMilli())
		}
		for _, o := range outages {
			fs.distort(r, report, o)
		}
		report = fs.repeatIfStuck(sensor, report, has(outages, schema.Stuck))
		for row := 0; row < report.Len() && !has(outages, schema.Dead); row++ {
			result.CopyRow(report, row, f.Time.UnixMilli())
		}
	}
	return result
}

// repeatIfStuck returns a stuck sensor's last report in place of this one.
// One that is stuck from the start repeats its first.
func (fs *faults) repeatIfStuck(sensor sensorKey, report *table.Batch, stuck bool) *table.Batch {
	// A camera's empty picture is a report. A loop set or a plate camera without a row has made none.
	if report.Len() == 0 && (sensor.table == schema.Loops || sensor.table == schema.Plates) {
		return report
	}
	if !stuck || fs.lastReports[sensor] == nil {
		fs.lastReports[sensor] = report
	}
	if !stuck {
		return report
	}
	fs.stuck[sensor] = true
	last := fs.lastReports[sensor]
	if sensor.table != schema.Plates {
		return last
	}
	// A plate camera still fires for each vehicle, and repeats only the plate.
	plate := last.Column(table.PlateText).Text(last.Len() - 1)
	setTexts(report.Column(table.PlateText), func(int) string { return plate })
	return report
}

func setTexts(c *table.Column, text func(row int) string) {
	changed := table.Column{Type: c.Type}
	for row := range c.Len() {
		changed.AddText(text(row))
	}
	*c = changed
}

// measurements are the columns that a biased or noisy sensor gets wrong.
var measurements = setOf([]string{"counts", "heavy_counts", "occupancy_pct", "speed_kmh", "distance_m", "range_m"})

// distort puts the error of a biased or noisy sensor into its report.
func (fs *faults) distort(r *reporting, report *table.Batch, o outage) {
	if o.fault.Kind != schema.Biased && o.fault.Kind != schema.Noisy {
		return
	}
	vehicles := r.descriptor.Index("vehicle_id")
	rowKey := func(row int) draw.Key {
		key := fs.key.Text(r.descriptor.Name).Text(o.sensor.id).Int(report.Times()[row])
		if vehicles >= 0 {
			key = key.Text(report.Column(vehicles).Text(row))
		}
		return key
	}
	if r.table == schema.Plates {
		plates := report.Column(table.PlateText)
		setTexts(plates, func(row int) string {
			if key := rowKey(row); key.Uniform(1) < o.fault.Size {
				return misread(plates.Text(row), key)
			}
			return plates.Text(row)
		})
		return
	}
	for i, column := range r.descriptor.Columns {
		if !measurements[column.Name] {
			continue
		}
		for row := range report.Len() {
			distortValue(report.Column(i), row, column, o.fault, rowKey(row))
		}
	}
}

func distortValue(c *table.Column, row int, column schema.Column, fault *schema.Fault, key draw.Key) {
	// The two kinds of count share their draws, so that no lane has more heavy vehicles than vehicles.
	if column.Kind == schema.Decimal {
		key = key.Text(column.Name)
	}
	from, to := c.Items(row)
	for item := from; item < to; item++ {
		if c.IsNullItem(item) {
			continue
		}
		lane := key.Int(int64(item - from))
		size := fault.Size
		if fault.Kind == schema.Noisy {
			size = float64(size * lane.Signed(0))
		}
		value := float64(float64(c.Ints[item]) * (1 + size))
		switch {
		case column.Kind == schema.Int: // Plain rounding would leave small counts as they were.
			value = math.Floor(value + lane.Uniform(1))
		case column.Name == "occupancy_pct":
			value = min(value, float64(table.Scale(100, column.Decimals)))
		}
		c.Ints[item] = int64(math.Round(value))
	}
}
