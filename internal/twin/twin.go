// Package twin is a small digital twin: one state object for each vehicle and
// sensor, updated in event time. To change what it knows, see rules.go.
package twin

import (
	"math"
	"slices"
	"sync"
	"time"

	"github.com/tracekit/tracekit/internal/twin/geofence"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

// The defaults.
const (
	// DefaultMargin is the GPS noise of a capture, in metres.
	DefaultMargin  = 10.0
	DefaultTimeout = 30 * time.Second
)

// idleAfter is how long a partition or sensor may send nothing, on the wall clock.
// After that, it is taken to have reached the time of the others.
const idleAfter = 3 * time.Second

// Settings say how a twin judges, and whom it tells. The callbacks run under its lock.
type Settings struct {
	Areas  *geofence.Areas
	Margin float64
	// Timeout is how long after its last fix a vehicle has left.
	Timeout time.Duration
	// LoopPeriod is the time between a loop set's reports. If it is zero, the twin works it out from them.
	LoopPeriod time.Duration
	OnEvent    func(Event)
	OnAlert    func(Alert)
	// OnSnapshot, if set, gets one partition's counts by area at each multiple of SnapshotEvery.
	OnSnapshot    func(partition int32, millis int64, counts map[int32]int)
	SnapshotEvery time.Duration
}

// Twin is the state. Its methods may be called from any goroutine.
type Twin struct {
	settings Settings
	timeout  int64 // settings.Timeout in milliseconds

	mu           sync.Mutex
	partitions   map[int32]*partition // of the probes' topic
	sensors      map[[2]string]*Sensor
	dates        dateCheck    // of the sensors
	alerts       []shownAlert // the latest, in order of time
	alertsTotal  int
	arrivals     arrivals
	counters     Counters
	crowding     crowding
	areasChecked bool // against the first fix
	// latestLoopPeriod stands in for the period of a loop set that has reported only once.
	latestLoopPeriod int64

	decoded   []message
	crossings []geofence.Crossing
	// lastEvent has the time of the latest event, which most others share.
	lastEvent struct {
		millis int64
		text   string
	}
}

// Counters count from a twin's start. What it reads again after a rebalance counts again.
type Counters struct {
	Messages  int64 `json:"messages"`
	Malformed int64 `json:"malformed"`
	// Stale messages are no newer than what was known, as repeats and late ones are.
	Stale int64 `json:"stale"`
	// Misdated counts the times that a sender was ahead, as the messages that followed showed.
	Misdated int64 `json:"misdated"`
	Events   int64 `json:"events"`
	Alerts   int64 `json:"alerts"`
}

// New returns a twin that knows nothing yet.
func New(s Settings) *Twin {
	t := &Twin{settings: s, timeout: s.Timeout.Milliseconds()}
	t.Reset(nil)
	return t
}

// Reset forgets all state, before some partitions of the probes are read from their start.
func (t *Twin) Reset(partitions []int32) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.partitions = map[int32]*partition{}
	t.sensors = map[[2]string]*Sensor{}
	t.dates = dateCheck{}
	t.latestLoopPeriod = 0
	t.alerts = nil
	t.alertsTotal = 0
	t.crowding = newCrowding(len(t.settings.Areas.All))
	for _, index := range partitions {
		t.partition(index).heard = time.Now()
	}
}

func (t *Twin) partition(index int32) *partition {
	if t.partitions[index] == nil {
		t.partitions[index] = newPartition(index)
	}
	return t.partitions[index]
}

// Handle takes messages whose Topic is their table. It fails only if the areas cannot be meant for this traffic.
func (t *Twin) Handle(messages []replay.Message) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	t.decoded = slices.Grow(t.decoded[:0], len(messages))[:len(messages)]
	before := t.counters
	for i, m := range decodeAhead(t.decoded, messages) {
		if messages[i].IsHeartbeat() {
			continue
		}
		t.counters.Messages++
		switch table := schema.Table(messages[i].Topic); {
		case !m.valid:
			t.counters.Malformed++
		case table != schema.Probes:
			t.takeReport(table, m, now)
		default:
			if !t.areasChecked {
				t.areasChecked = true
				at := schema.Bounds{South: m.Lat, North: m.Lat, West: m.Lon, East: m.Lon}
				if err := t.settings.Areas.CheckAgainst(at); err != nil {
					return err
				}
			}
			p := t.partition(messages[i].Partition)
			p.heard = now
			if p.agreed.IsZero() {
				p.agreed = now
			}
			t.takeFix(p, m)
		}
	}
	if last := len(messages) - 1; t.counters.Messages > before.Messages {
		lag := lagOf(messages[last].Timestamp, t.decoded[last].millis, now)
		t.arrivals.note(arrival{now, tallyBetween(before, t.counters), lag})
	}
	return nil
}

// HandleFix takes a fix that is no message, and whose time is known to be right.
func (t *Twin) HandleFix(partition int32, f schema.Fix) {
	t.mu.Lock()
	defer t.mu.Unlock()
	p := t.partition(partition)
	t.advance(p, f.Time.UnixMilli())
	t.applyFix(p, &message{id: f.ProbeID, millis: f.Time.UnixMilli(), Lat: f.Lat, Lon: f.Lon, Speed: f.SpeedKMH})
}

// Tick does what no single message can decide. elsewhere, which may be nil, has other instances' counts by area.
func (t *Twin) Tick(now time.Time, elsewhere []int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	agreed, eventTime := t.agreedTime(), t.eventTime()
	for _, s := range t.sensors {
		if now.Sub(s.heard) > idleAfter {
			t.confirm(s, eventTime)
			if len(s.unconfirmed) == 0 {
				t.onSilence(s, eventTime)
			}
		}
	}
	passed := int64(math.MaxInt64)
	for _, p := range t.partitions {
		if p.clock.trusted() { // A change far beyond the twin's time then has the wrong date.
			passed = min(passed, eventTime+t.timeout)
		}
		reached := p.clock.now
		if now.Sub(p.agreed) > idleAfter {
			t.catchUp(p, agreed)
			reached = max(p.clock.now, agreed-t.timeout) // Its only vehicle may have the wrong date.
		}
		if now.Sub(p.heard) <= idleAfter {
			passed = min(passed, reached)
		}
	}
	t.judgeBefore(passed, elsewhere)
}

// Finish is for when no more messages will come. It accepts each unconfirmed time that others have reached.
func (t *Twin) Finish() {
	t.mu.Lock()
	defer t.mu.Unlock()
	eventTime := t.eventTime()
	for _, s := range t.sensors {
		t.confirm(s, eventTime)
	}
	for _, p := range t.partitions {
		t.catchUp(p, eventTime)
	}
	// Vehicles that report in turn leave the last few fixes with no other fix to confirm them.
	end := t.eventTime() + t.usualInterval()
	for _, p := range t.partitions {
		t.catchUp(p, end)
	}
}
