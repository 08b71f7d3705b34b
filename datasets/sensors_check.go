package datasets

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/schema"
)

// checkSensors bounds the work that sensing the truth again can be made to do.
func checkSensors(m *schema.Manifest) error {
	s := &m.Sensors
	for _, c := range slices.Concat(s.Cameras, s.Tolls, s.Radars) {
		inRange := c.RangeM >= 0 && c.RangeM <= geo.MaxRange
		if !geo.Point(c.At).Valid() || !inRange || c.Bearing < 0 || c.Bearing >= 360 {
			return fmt.Errorf("the place, range or bearing of %q is impossible", c.ID)
		}
	}
	var places []schema.Position
	if b := m.Bounds; b != nil {
		places = []schema.Position{{Lat: b.South, Lon: b.West}, {Lat: b.North, Lon: b.East}}
	}
	for _, d := range m.Detectors {
		places = append(places, d.At)
	}
	for _, signal := range slices.Concat(m.Signals, s.Signals) {
		places = append(places, signal.At)
	}
	if slices.ContainsFunc(places, func(at schema.Position) bool { return !geo.Point(at).Valid() }) {
		return errors.New("its bounds, a detector or a signal are no place on Earth")
	}
	if !slices.IsSorted(s.Probes.IDs) {
		return errors.New("its probe ids are out of order")
	}
	for t, period := range s.Periods {
		if !isTime(period) || period == 0 || period%s.PeriodMS != 0 {
			return fmt.Errorf("the period of %s is no multiple of the truth's", t)
		}
	}
	if !isTime(m.Noise.Probes.DriftMS) {
		return errors.New("its drift is no time")
	}
	if i := slices.IndexFunc(s.Faults, isImpossible); i >= 0 {
		return fmt.Errorf("its fault number %d is impossible", i+1)
	}
	const maxTableFaults = 1000 // Each is worked out for every sensor of a table.
	namesOne := func(f schema.Fault) bool { return f.Sensor != "" || f.Box != nil }
	if len(slices.DeleteFunc(slices.Clone(s.Faults), namesOne)) > maxTableFaults {
		return fmt.Errorf("more than %d of its faults name no sensor", maxTableFaults)
	}
	return nil
}

func isTime(millis int64) bool { return millis >= 0 && millis <= simtime.Max.Milliseconds() }

func isImpossible(f schema.Fault) bool {
	known := slices.Contains([]schema.FaultKind{schema.Dead, schema.Stuck, schema.Biased, schema.Noisy}, f.Kind)
	timed := isTime(f.BeginMS) && isTime(f.EndMS) && isTime(f.DurationMS)
	tooBrief := f.PerHour != 0 && f.DurationMS < time.Second.Milliseconds()
	return !known || !timed || tooBrief || (f.Table == schema.Probes) != (f.Box != nil)
}
