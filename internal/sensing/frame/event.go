package frame

import (
	"cmp"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/base/geo"
)

// The kinds of event.
const (
	Stop        = "stop"
	Teleport    = "teleport"
	Collision   = "collision"
	SensorFault = "sensor_fault"
)

// Event is a row of truth/events. A text that is empty, a zero time and a nil pointer are null there.
type Event struct {
	Begin, End                         time.Time
	Kind, Subject, Detail, SensorTable string
	Place
	// Ongoing says that a later frame may have the event again, with its end.
	Ongoing bool
}

// Place is where an event took place, as far as that is known.
type Place struct {
	Edge string
	Lane *int32
	Pos  *float64 // This is in metres along the lane.
	At   *geo.Point
}

// CompareEvents gives the order of truth/events.
func CompareEvents(a, b Event) int {
	return cmp.Or(a.Begin.Compare(b.Begin), strings.Compare(a.Kind, b.Kind), strings.Compare(a.Subject, b.Subject))
}

// SignalChange is a traffic light that takes on a state.
type SignalChange struct {
	Time      time.Time
	ID, State string
}
