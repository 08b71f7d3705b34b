package twin

import (
	"container/list"
	"time"
)

// Times are event times, in Unix milliseconds.

// Vehicle is what is known of one probe.
type Vehicle struct {
	ID, Type        string
	Source          int
	Lat, Lon, Speed float64
	Last            int64 // its latest fix
	stoppedSince    int64 // 0 while it moves
	stopReported    bool
	inside          []int32 // the areas that it is in

	fixes        int
	interval     int64         // before its latest fix, and at most the timeout
	list         *list.List    // one of its partition's
	element      *list.Element // its place in that list
	elapsedAtFix int64         // its partition's clock.elapsed, at its latest fix
	pending      []message     // fixes that leapt ahead, and wait for the clock to reach them
}

// Sensor is what is known of one loop set, camera or toll camera.
type Sensor struct {
	Kind, ID string
	Last     int64
	// Vehicles is a loop set's total, or how many a camera had in its latest whole report.
	Vehicles int

	heard          time.Time // on the wall clock
	confirmed      int64     // the latest time that is believed
	unconfirmed    []int64   // the times since, up to Last
	gap, period    int64     // a loop set's latest time between reports, and the longer of its last two
	silentReported bool
	views          map[string]*view // a camera's, by direction
}

func (s *Sensor) place() alertPlace { return alertPlace{Kind: s.Kind, ID: s.ID} }

func (s *Sensor) view(direction string) *view {
	if s.views[direction] == nil {
		s.views[direction] = new(view)
	}
	return s.views[direction]
}

// view is one direction of a camera. A report is several messages, and is whole once the next begins.
type view struct {
	open, whole   Stats
	time          int64 // of the open report
	slowSince     int64
	queueReported bool
}

// Stats sums up some speeds.
type Stats struct {
	Count int     `json:"count"`
	Mean  float64 `json:"mean"`
	Min   float64 `json:"min"`
	Max   float64 `json:"max"`
}

func (s *Stats) add(value float64) { s.merge(Stats{1, value, value, value}) }

func (s *Stats) merge(other Stats) {
	switch {
	case s.Count == 0:
		*s = other
	case other.Count > 0:
		s.Count += other.Count
		s.Mean += (other.Mean - s.Mean) * float64(other.Count) / float64(s.Count)
		s.Min, s.Max = min(s.Min, other.Min), max(s.Max, other.Max)
	}
}
