// Package twin is a small digital twin: one state object for each vehicle and
// sensor, updated in event time. To change what it knows, see rules.go.
package twin

import (
	"math"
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

// idleAfter is how long, on the wall clock, a partition or sensor may send nothing before the others' time counts for it.
const idleAfter = 3 * time.Second

// Settings say how a twin judges, and whom it tells. The callbacks run under its lock.
type Settings struct {
	Areas  *geofence.Areas
	Margin float64
	// Timeout is how long after its last fix a vehicle has left.
	Timeout time.Duration
	OnEvent func(Event)
	OnAlert func(Alert)
	// OnSnapshot, if set, gets one partition's counts by area at each multiple of SnapshotEvery.
	OnSnapshot    func(partition int32, millis int64, counts map[int32]int)
	SnapshotEvery time.Duration
}

// Twin is the state. Its methods may be called from any goroutine.
type Twin struct {
	Settings

	mu         sync.Mutex
	partitions map[int32]*partition // of the probes' topic
	sensors    map[[2]string]*Sensor
	dates      dateCheck // of the sensors
	alerts     []Alert
	counters   Counters
	crowding
	checked bool // the areas, against a first fix

	decoded   []message
	crossings []geofence.Crossing
}

// Counters are a twin's since it started. What it reads again after a rebalance counts again.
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
	t := &Twin{Settings: s}
	t.Reset(nil)
	return t
}

// Reset forgets all state, before some partitions of the probes are read from their start.
func (t *Twin) Reset(partitions []int32) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.partitions, t.sensors = map[int32]*partition{}, map[[2]string]*Sensor{}
	t.dates, t.alerts, t.crowding = dateCheck{}, nil, newCrowding(len(t.Areas.All))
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
	t.decoded = decodeAll(t.decoded, messages)
	for i := range messages {
		m := &t.decoded[i]
		t.counters.Messages++
		switch table := schema.Table(messages[i].Topic); {
		case !m.sound:
			t.counters.Malformed++
		case table != schema.Probes:
			t.takeReport(table, m, now)
		default:
			if !t.checked {
				t.checked = true
				if err := t.Areas.CheckAgainst(schema.Bounds{South: *m.Lat, North: *m.Lat, West: *m.Lon, East: *m.Lon}); err != nil {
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
	return nil
}

// HandleFix takes a fix that is no message, and whose time is known to be right.
func (t *Twin) HandleFix(partition int32, f schema.Fix) {
	t.mu.Lock()
	defer t.mu.Unlock()
	p := t.partition(partition)
	t.advance(p, f.Time.UnixMilli())
	t.applyFix(p, &message{id: f.ProbeID, millis: f.Time.UnixMilli(), Lat: &f.Lat, Lon: &f.Lon, Speed: f.SpeedKMH})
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
		if p.trusted() { // so what lies far beyond has the wrong date
			passed = min(passed, eventTime+t.Timeout.Milliseconds())
		}
		reached := p.now
		if now.Sub(p.agreed) > idleAfter {
			t.catchUp(p, agreed)
			reached = max(p.now, agreed-t.Timeout.Milliseconds()) // its only vehicle may have the wrong date
		}
		if now.Sub(p.heard) <= idleAfter {
			passed = min(passed, reached)
		}
	}
	t.judgeBefore(passed, elsewhere)
}

// Finish is for when no more messages will come. It believes the times in doubt that have been reached elsewhere.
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
	// Vehicles that report in turn leave the last few fixes with no other to bear them out.
	end := t.eventTime() + t.usualInterval()
	for _, p := range t.partitions {
		t.catchUp(p, end)
	}
}
