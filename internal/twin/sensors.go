package twin

import (
	"cmp"
	"slices"
	"time"

	"github.com/tracekit/tracekit/schema"
)

// sensorLeap is the longest gap in a sensor's times that is believed at once, in milliseconds.
const sensorLeap = 10_000

var sensorKinds = [...]string{schema.Loops: "loop", schema.Cameras: "camera", schema.Tolls: "toll"}

// takeReport checks the time of a message from a loop set, camera or toll, and applies it.
func (t *Twin) takeReport(table schema.Table, m *message, now time.Time) {
	plausible := t.dates.check(m.millis, len(t.sensors) >= minQuorum)
	if !plausible {
		t.counters.Malformed++
		return
	}
	key := [2]string{sensorKinds[table], m.id}
	s := t.sensors[key]
	if s == nil {
		s = &Sensor{Kind: key[0], ID: m.id, views: map[string]*view{}}
		t.sensors[key] = s
	}
	s.heard = now
	// A toll's two directions have a partition each, and so may be read far apart.
	latest := s.Last
	if table != schema.Loops {
		latest = s.view(m.Direction).time
	}
	switch {
	case len(s.unconfirmed) > 0 && m.millis >= s.confirmed && latest-m.millis > sensorLeap:
		t.takeBack(s, m.millis)
	case m.millis < latest, m.millis == latest && table == schema.Loops:
		t.counters.Stale++
		return
	}
	if m.millis > s.Last {
		t.moveOn(s, m.millis)
	}
	if table == schema.Loops {
		t.onLoopCount(s, m)
	} else {
		t.onSighting(s, m)
	}
}

// moveOn gives a sensor a later time. Its first time may be wrong, and so may one after a gap.
// Those stay unconfirmed until more have followed.
func (t *Twin) moveOn(s *Sensor, millis int64) {
	leaps := millis-s.Last > sensorLeap
	s.Last = millis
	s.unconfirmed = append(s.unconfirmed, millis)
	if len(s.unconfirmed) == 1 && !leaps || len(s.unconfirmed) >= minRun {
		t.confirm(s, millis)
	}
}

// confirm believes a sensor's times up to some moment, and so the silences between them.
func (t *Twin) confirm(s *Sensor, until int64) {
	believed := 0
	for _, millis := range s.unconfirmed {
		if millis > until {
			break
		}
		if s.confirmed != 0 {
			t.onSilence(s, millis)
			t.noteGap(s, millis-s.confirmed)
		}
		s.confirmed = millis
		s.silentReported = false
		believed++
	}
	s.unconfirmed = append(s.unconfirmed[:0], s.unconfirmed[believed:]...)
}

// noteGap takes the time between two of a sensor's reports.
func (t *Twin) noteGap(s *Sensor, gap int64) {
	if s.Kind != "loop" || gap <= 0 {
		return
	}
	// One gap may be short, as it is between two laps of a replay.
	s.period = max(s.gap, gap)
	s.gap = gap
	t.latestLoopPeriod = s.period
}

// loopPeriod returns the milliseconds between a loop set's reports, or 0 while nothing tells.
// Messages do not give it, so without a dataset it comes from this set's reports, or else from another's.
func (t *Twin) loopPeriod(s *Sensor) int64 {
	return cmp.Or(t.settings.LoopPeriod.Milliseconds(), s.period, t.latestLoopPeriod)
}

// takeBack drops the unconfirmed times from millis on. A message of that earlier time has shown them to be wrong.
func (t *Twin) takeBack(s *Sensor, millis int64) {
	t.counters.Misdated++
	s.unconfirmed = slices.DeleteFunc(s.unconfirmed, func(at int64) bool { return at >= millis })
	s.Last = s.confirmed
	if n := len(s.unconfirmed); n > 0 {
		s.Last = s.unconfirmed[n-1]
	}
	for _, v := range s.views {
		if v.time-millis > sensorLeap {
			v.open = v.whole
			v.time = s.Last
		}
	}
}
