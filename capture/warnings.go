package capture

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/describe"
	"github.com/tracekit/tracekit/internal/filter"
	"github.com/tracekit/tracekit/schema"
)

// maxNamed is the most sensors that a message names.
const maxNamed = 5

// includeOffRoad is the remedy for sensors that passed over trains, ships or aircraft.
const includeOffRoad = "to include them, list their edges under edges: in a sensors file"

func (r *recorder) noteIdleSensors() {
	const unseen = " %s saw nothing: check the bearing, fov, range and edges"
	for _, kind := range []struct {
		table  schema.Table
		format string
	}{
		{schema.Loops, "no vehicle passed loop %s"},
		{schema.Cameras, "camera" + unseen},
		{schema.Tolls, "toll" + unseen},
		{schema.Probes, "the probes saw nothing of the vehicle type %s: check the spelling"},
		{schema.Plates, "no vehicle passed plate camera %s"},
		{schema.Radars, "radar" + unseen},
	} {
		if idle := r.sensors.Idle(kind.table); len(idle) > 0 {
			r.options.Warn(fmt.Sprintf(kind.format, words.Some(idle, maxNamed)))
		}
	}
	for _, table := range []schema.Table{schema.Cameras, schema.Tolls, schema.Radars} {
		if ids := r.sensors.OnlyOffRoad(table); len(ids) > 0 {
			r.options.Warn(fmt.Sprintf("%s %s saw only trains, ships or aircraft, and passed over them: %s",
				strings.TrimSuffix(table.String(), "s"), words.Some(ids, maxNamed), includeOffRoad))
		}
	}
	if r.sensors.Bounds() == nil {
		r.options.Warn("no frame has a vehicle in it: check the scenario's demand, --begin, --end and the period")
	} else if r.manifest.Sensors.Probes.Share > 0 && r.sensors.Injected().Probes.Fixes == 0 {
		r.options.Warn("the probes saw nothing: no vehicle was chosen to carry one")
	}
}

func (r *recorder) noteChangedSightings() {
	ids := r.sensors.PassedOver()
	if len(ids) == 0 {
		return
	}
	r.options.Note(fmt.Sprintf("%s was made by a version whose cameras and tolls report trains, ships and aircraft; "+
		"here %s passed over them, which gives fewer rows and another digest: %s",
		r.options.From, words.Some(ids, maxNamed), includeOffRoad))
}

// warnOfIdleFaults tells of the faults that can have changed no row, and of the loops that have made none.
func warnOfIdleFaults(m *schema.Manifest, o Options) {
	begin, end := m.Begin.Sub(m.Date).Milliseconds(), m.End.Sub(m.Date).Milliseconds()
	var untimely, brief []string
	var misplaced error
	for _, f := range m.Sensors.Faults {
		name, period := cmp.Or(f.Sensor, f.Table.String()), m.Sensors.PeriodOf(f.Table)
		switch {
		case f.BeginMS >= end || f.EndMS != 0 && f.EndMS <= begin:
			untimely = append(untimely, name)
		case f.Box != nil:
			misplaced = cmp.Or(misplaced, filter.CheckOverlap("a fault's bbox", f.Box, m.Bounds))
		case f.EndMS != 0 && f.BeginMS/period == f.EndMS/period, f.PerHour > 0 && f.DurationMS < period:
			brief = append(brief, name)
		}
		if f.Box != nil && m.Sensors.Probes.Share == 0 {
			misplaced = errors.New("a fault has a bbox, and there are no probes for it to strike: raise their share")
		}
	}
	if len(untimely) > 0 && m.Complete {
		o.Warn(fmt.Sprintf("a fault of %s lies outside the capture, which runs from %s: "+
			"its begin and end are simulation times", words.Some(untimely, maxNamed), describe.Span(m)))
	}
	if len(brief) > 0 {
		o.Warn(fmt.Sprintf("a fault of %s can fall between two reports, and then changes no row though the truth "+
			"lists it: make it at least a period long", words.Some(brief, maxNamed)))
	}
	if misplaced != nil {
		o.Warn(misplaced.Error())
	}
	if period := m.Sensors.PeriodOf(schema.Loops); len(m.Sensors.Loops) > 0 && end/period*period-period < begin {
		o.Warn("the capture holds no whole period of the loops, so they have no rows: shorten it, or capture longer")
	}
}
