package twin

import (
	"fmt"
	"time"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/schema"
)

// This file is the twin's knowledge of traffic: one function for each kind of
// message. Each gets the state object of the message's sender, in order of event time.

// Speeds are in km/h, and times in milliseconds.
const (
	stoppedSpeed = 1.0
	stoppedFor   = 60_000

	// A queue is some vehicles that are slow for a while. It ends at a higher speed, so that its alert does not flap.
	queueVehicles = 4
	queueSpeed    = 25.0
	queueFor      = 15_000
	flowingSpeed  = 45.0

	// A loop set reports even on an empty road, and a camera does not.
	loopSilence   = 60_000
	cameraSilence = 600_000
)

func (t *Twin) onFix(p *partition, v *Vehicle, m *message) {
	v.Type = m.VehicleType
	v.Source = m.Source
	v.Lat, v.Lon = m.Lat, m.Lon
	v.Speed = m.Speed

	at := geo.Point{Lat: v.Lat, Lon: v.Lon}
	v.inside, t.crossings = t.settings.Areas.Move(v.inside, at, t.settings.Margin, t.crossings[:0])
	for _, crossing := range t.crossings {
		t.cross(p, v, crossing, m.millis, "")
	}

	switch {
	case v.Speed >= stoppedSpeed:
		v.stoppedSince = 0
		v.stopReported = false
	case v.stoppedSince == 0:
		v.stoppedSince = m.millis
	case m.millis-v.stoppedSince >= stoppedFor && !v.stopReported:
		v.stopReported = true
		place := alertPlace{Kind: "probe", ID: v.ID, At: &schema.Position{Lat: v.Lat, Lon: v.Lon}}
		t.alert("stopped_vehicle", v.ID, place, m.millis,
			fmt.Sprintf("has stood still for %s", duration(m.millis-v.stoppedSince)))
	}
}

func (t *Twin) onLoopCount(s *Sensor, m *message) {
	for _, count := range m.Counts {
		s.Vehicles += count
	}
}

// onSighting serves cameras and toll cameras.
func (t *Twin) onSighting(s *Sensor, m *message) {
	v := s.view(m.Direction)
	if m.millis > v.time {
		switch report := v.open; {
		case report.Count < queueVehicles || report.Mean >= queueSpeed:
			v.slowSince = 0
			v.queueReported = v.queueReported && report.Mean < flowingSpeed
		case v.slowSince == 0:
			v.slowSince = v.time
		case v.time-v.slowSince >= queueFor && !v.queueReported:
			v.queueReported = true
			t.alert("queue", s.ID+"/"+m.Direction, s.place(), v.time,
				fmt.Sprintf("sees a queue: %d vehicles at %.0f km/h", report.Count, report.Mean))
		}
		s.Vehicles += v.open.Count - v.whole.Count
		v.whole = v.open
		v.open = Stats{}
		v.time = m.millis
	}
	v.open.add(m.Speed)
}

// onSilence is called with the time of a sensor's next message, or with the twin's own while none comes.
func (t *Twin) onSilence(s *Sensor, now int64) {
	limit := int64(cameraSilence)
	if s.Kind == "loop" {
		period := t.loopPeriod(s)
		if period == 0 {
			return // Its next report may not be due yet.
		}
		limit = loopSilence
		if period >= loopSilence {
			limit += period
		}
	}
	if now-s.confirmed > limit && !s.silentReported {
		s.silentReported = true
		t.alert("silent_sensor", s.ID, s.place(), s.confirmed+limit,
			fmt.Sprintf("has been silent for %s", duration(limit)))
	}
}

func duration(millis int64) time.Duration { return time.Duration(millis) * time.Millisecond }
