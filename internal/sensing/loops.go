package sensing

import (
	"math"
	"slices"
	"strings"

	"github.com/tracekit/tracekit/internal/base/draw"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/noise"
	"github.com/tracekit/tracekit/schema"
)

// heavyClasses are SUMO's classes that count as heavy vehicles.
var heavyClasses = setOf([]string{
	"bus", "coach", "truck", "trailer", "tram", "rail", "rail_electric", "rail_fast", "rail_urban", "subway",
})

type loops struct {
	reporting
	measures             schema.Measures
	sets                 []*loopSet // They are sorted by id.
	byDetector           map[string][]*loop
	vehicles, occupation draw.Key
	errors               schema.LoopErrors
}

type loopSet struct {
	id      string
	lanes   []loop
	figures schema.LoopNoise
	model   *noise.Model
	busy    bool
}

// loop is one lane of a set.
type loop struct {
	set      *loopSet
	detector string
	sums     loopSums
}

// loopSums is what a loop has gathered since its last report.
type loopSums struct {
	count, heavy int64
	// speeds is the sum in km/h over the vehicles that were timed.
	timed  int
	speeds float64
	// occupied is in whole microseconds, so that its sum does not depend on where the frames fall.
	occupied int64
}

func newLoops(m *schema.Manifest) *loops {
	l := &loops{
		reporting: newReporting(m, schema.Loops), measures: m.Sensors.Measures, byDetector: map[string][]*loop{},
		vehicles: draw.New(m.Seed, "measure"), occupation: draw.New(m.Seed, "occupancy"),
	}
	for _, spec := range m.Sensors.Loops {
		figures := withOwn(m.Noise, schema.Loops, spec.Noise)
		set := &loopSet{id: spec.ID, figures: figures.Loops, model: noise.New(figures, m.Seed)}
		set.lanes = make([]loop, len(spec.Detectors))
		for i, detector := range spec.Detectors {
			set.lanes[i] = loop{set: set, detector: detector}
			l.byDetector[detector] = append(l.byDetector[detector], &set.lanes[i])
		}
		l.sets = append(l.sets, set)
	}
	slices.SortFunc(l.sets, func(a, b *loopSet) int { return strings.Compare(a.id, b.id) })
	return l
}

func (l *loops) sense(f *frame.Frame) *table.Batch {
	for passage := range (*schema.Batch)(f.Passages).Passages() {
		l.count(passage)
	}
	for i := range f.Crossings {
		c := &f.Crossings[i]
		if c.Interpolated && c.Passed { // The truth's passages are SUMO's alone.
			l.count(passageOf(f, c))
		}
		if l.measures.OfLoops() {
			l.measure(f, c)
		}
	}
	l.addSpurious(f)
	if !l.isDue(f) {
		return l.newBatch(0)
	}
	b := l.newBatch(len(l.sets))
	for _, set := range l.sets {
		// A period that began before the capture did would give too low a count.
		if millis := f.Time.UnixMilli(); millis-l.period >= l.begin {
			l.report(b, set, millis)
		}
		for i := range set.lanes {
			set.lanes[i].sums = loopSums{}
		}
	}
	return b
}

func passageOf(f *frame.Frame, c *frame.Crossing) schema.Passage {
	return schema.Passage{Time: f.Time, DetectorID: c.Detector, VehicleID: c.Vehicle}
}

func passageKey(key draw.Key, sensorID string, p schema.Passage) draw.Key {
	return key.Text(sensorID).Text(p.DetectorID).Text(p.VehicleID).Int(p.Time.UnixMilli())
}

func (l *loops) count(passage schema.Passage) {
	for _, lane := range l.byDetector[passage.DetectorID] {
		lane.set.busy = true
		l.errors.Passages++
		if lane.set.model.Counted(lane.set.id, passage) {
			lane.sums.count++
		} else {
			l.errors.Missed++
		}
	}
}

func (l *loops) addSpurious(f *frame.Frame) {
	for _, set := range l.sets {
		for i := range set.lanes {
			if set.model.Spurious(set.id, set.lanes[i].detector, f.Time) {
				set.lanes[i].sums.count++
				l.errors.Spurious++
			}
		}
	}
}

// measure adds the part of a stay that falls in a frame's period, and the vehicle if it has passed and was counted.
func (l *loops) measure(f *frame.Frame, c *frame.Crossing) {
	const microsPerMilli, kmhPerMS = 1000, 3.6
	micros := func(seconds float64) int64 { return int64(math.Round(seconds * 1e6)) }
	until := (f.Time.UnixMilli() - l.date) * microsPerMilli
	since := max(until-l.framePeriod*microsPerMilli, micros(c.Entry))
	if c.Left {
		until = min(until, micros(c.Leave))
	}
	passage := passageOf(f, c)
	for _, lane := range l.byDetector[c.Detector] {
		set, sums := lane.set, &lane.sums
		sums.occupied += max(0, until-since)
		if !c.Passed || !set.model.Counted(set.id, passage) {
			continue
		}
		key := passageKey(l.vehicles, set.id, passage)
		sums.timed++
		sums.speeds += float64(c.Speed() * kmhPerMS * (1 + float64(set.figures.Speed*key.Signed(0))))
		if mistaken := key.Uniform(1) < set.figures.Class; heavyClasses[c.Class] != mistaken {
			sums.heavy++
		}
	}
}

func (l *loops) report(b *table.Batch, set *loopSet, millis int64) {
	b.AddRow(millis)
	b.Column(table.SensorID).AddText(set.id)
	next := table.LoopCounts
	addList := func(wanted bool, addItem func(*table.Column, *loop)) {
		if !wanted {
			return
		}
		for i := range set.lanes {
			addItem(b.Column(next), &set.lanes[i])
		}
		b.Column(next).EndRow()
		next++
	}
	addList(true, func(c *table.Column, lane *loop) { c.AddInt(lane.sums.count) })
	addList(l.measures.Occupancy, func(c *table.Column, lane *loop) { c.AddFloat(l.occupancy(lane, millis)) })
	addList(l.measures.Speed, addMeanSpeed)
	addList(l.measures.Class, func(c *table.Column, lane *loop) { c.AddInt(lane.sums.heavy) })
}

// occupancy returns the percentage that a loop reports for the period that ends at a time.
func (l *loops) occupancy(lane *loop, millis int64) float64 {
	exact := float64(lane.sums.occupied) / float64(10*l.period)
	key := l.occupation.Text(lane.set.id).Text(lane.detector).Int(millis)
	// Without noise it is SUMO's own figure, which passes 100 where vehicles overlap.
	return min(exact*(1+float64(lane.set.figures.Occupancy*key.Signed(0))), max(exact, 100))
}

func addMeanSpeed(c *table.Column, lane *loop) {
	if lane.sums.timed == 0 {
		c.AddInt(table.NullItem)
		return
	}
	c.AddFloat(lane.sums.speeds / float64(lane.sums.timed))
}

func (l *loops) idle() (ids []string) {
	for _, set := range l.sets {
		if !set.busy {
			ids = append(ids, set.id)
		}
	}
	return ids
}
