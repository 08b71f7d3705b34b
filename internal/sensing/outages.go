package sensing

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/tracekit/tracekit/internal/base/draw"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/schema"
)

// never is the end of an outage that has none.
const never = math.MaxInt64

// sensorKey names a sensor. The id is empty for the probes, which fail by where they are.
type sensorKey struct {
	table schema.Table
	id    string
}

// outage is one sensor's fault over the simulation times in (begin, end], in milliseconds.
type outage struct {
	fault      *schema.Fault
	sensor     sensorKey
	begin, end int64
}

// outages works out from a layout's faults which sensors fail when.
type outages struct {
	date   time.Time
	begin  int64
	key    draw.Key
	places map[sensorKey]frame.Place
	drawn  []*drawnFault
	coming []outage // They are sorted by begin.
	active []outage
	// These two tell of the last frame.
	bySensor map[sensorKey][]outage
	begun    []frame.Event
}

// drawnFault is a fault with a rate. Time is cut into slots as long as the fault lasts,
// and in each a sensor fails once or not at all, so that no draw depends on an earlier one.
type drawnFault struct {
	fault    *schema.Fault
	sensors  []sensorKey
	nextSlot int64
}

func newOutages(m *schema.Manifest) *outages {
	o := &outages{
		date: m.Date, begin: m.Begin.Sub(m.Date).Milliseconds(), key: draw.New(m.Seed, "failure"),
		bySensor: map[sensorKey][]outage{},
	}
	if len(m.Sensors.Faults) > 0 {
		o.places = placesOf(m)
	}
	for i := range m.Sensors.Faults {
		fault := &m.Sensors.Faults[i]
		sensors := o.sensorsOf(fault, m)
		if fault.PerHour > 0 {
			// An outage from the slot before may last into this one.
			firstSlot := max(0, max(o.begin, fault.BeginMS)/fault.DurationMS-1)
			o.drawn = append(o.drawn, &drawnFault{fault, sensors, firstSlot})
			continue
		}
		for _, sensor := range sensors {
			o.coming = append(o.coming, outage{fault, sensor, fault.BeginMS, cmp.Or(fault.EndMS, never)})
		}
	}
	o.sortComing()
	return o
}

// sensorsOf leaves out a sensor that a slice has dropped.
func (o *outages) sensorsOf(fault *schema.Fault, m *schema.Manifest) (sensors []sensorKey) {
	ids := []string{fault.Sensor}
	if fault.Sensor == "" && fault.Box == nil {
		ids = m.Sensors.IDs(fault.Table)
	}
	for _, id := range ids {
		sensor := sensorKey{fault.Table, id}
		if _, listed := o.places[sensor]; listed || fault.Box != nil {
			sensors = append(sensors, sensor)
		}
	}
	return sensors
}

// placesOf returns where each listed sensor stands.
func placesOf(m *schema.Manifest) map[sensorKey]frame.Place {
	places := map[sensorKey]frame.Place{}
	detectors := map[string]schema.Detector{}
	for _, d := range m.Detectors {
		detectors[d.ID] = d
	}
	for _, d := range m.SensorDescriptors() {
		sets := m.Sensors.SetsOf(d.Table)
		for i, sensor := range d.Sensors {
			place := frame.Place{At: new(geo.Point(sensor.At))}
			if i < len(sets) && len(sets[i].Detectors) > 0 {
				first := detectors[sets[i].Detectors[0]]
				place.Edge, place.Pos = first.EdgeID, &first.PosM
			}
			places[sensorKey{d.Table, sensor.ID}] = place
		}
	}
	return places
}

func (o *outages) sortComing() {
	slices.SortStableFunc(o.coming, func(a, b outage) int { return cmp.Compare(a.begin, b.begin) })
}

// advance moves on to the next frame.
func (o *outages) advance(t time.Time) {
	now := t.Sub(o.date).Milliseconds()
	known := len(o.coming)
	for _, d := range o.drawn {
		for ; d.nextSlot*d.fault.DurationMS < now; d.nextSlot++ {
			o.drawSlot(d)
		}
	}
	if len(o.coming) > known {
		o.sortComing()
	}
	o.begun = nil
	for ; len(o.coming) > 0 && o.coming[0].begin < now; o.coming = o.coming[1:] {
		if next := o.coming[0]; next.end > o.begin {
			o.active = append(o.active, next)
			o.begun = append(o.begun, o.event(next))
		}
	}
	o.active = slices.DeleteFunc(o.active, func(a outage) bool { return a.end < now })
	clear(o.bySensor)
	for _, a := range o.active {
		o.bySensor[a.sensor] = append(o.bySensor[a.sensor], a)
	}
}

func (o *outages) drawSlot(d *drawnFault) {
	const second, hour = 1000, 3_600_000
	fault := d.fault
	key := o.key.Text(fault.Table.String()).Text(string(fault.Kind)).Int(fault.DurationMS)
	key = key.Int(int64(math.Float64bits(fault.Size)))
	last := cmp.Or(fault.EndMS, never)
	for _, sensor := range d.sensors {
		slot := key.Text(sensor.id).Int(d.nextSlot)
		fails := slot.Uniform(0) < fault.PerHour*float64(fault.DurationMS)/hour
		begin := d.nextSlot*fault.DurationMS + second*int64(slot.Index(1, int(fault.DurationMS/second)))
		if fails && begin >= fault.BeginMS && begin < last {
			o.coming = append(o.coming, outage{fault, sensor, begin, min(begin+fault.DurationMS, last)})
		}
	}
}

func (o *outages) event(a outage) frame.Event {
	at := func(millis int64) time.Time { return o.date.Add(time.Duration(millis) * time.Millisecond) }
	e := frame.Event{
		Begin: at(max(a.begin, o.begin)), Kind: frame.SensorFault, Subject: a.sensor.id,
		Detail: string(a.fault.Kind), SensorTable: a.sensor.table.String(), Place: o.places[a.sensor],
	}
	if a.end != never {
		e.End = at(a.end)
	}
	if box := a.fault.Box; box != nil {
		e.Subject = e.SensorTable
		e.At = &geo.Point{Lat: (box.South + box.North) / 2, Lon: (box.West + box.East) / 2}
	}
	return e
}
