// Package twin is a small digital twin: one state object for each vehicle and
// sensor, updated in event time. To change what it knows, see rules.go.
package twin

import (
	"container/list"
	"math"
	"sync"
	"time"

	"github.com/tracekit/tracekit/internal/geofence"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

// The defaults.
const (
	// DefaultMargin is the GPS noise of a capture, in metres.
	DefaultMargin  = 10.0
	DefaultTimeout = 30 * time.Second
)

// maxLeap is how far a lone message may move a partition's time on. One with a wrong date would make all after it stale.
const maxLeap = 24 * time.Hour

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
	now        int64 // the latest event time
	leapt      bool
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
	Stale  int64 `json:"stale"`
	Events int64 `json:"events"`
	Alerts int64 `json:"alerts"`
}

// partition has vehicles and a clock of its own, so that how fast the others are read changes nothing in it.
type partition struct {
	index     int32
	watermark int64 // the latest event time
	leapt     bool  // the message before was far ahead of it
	heard     time.Time
	vehicles  map[string]*Vehicle
	byLast    list.List
	counts    map[int32]int // by area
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
	t.partitions, t.sensors, t.now, t.alerts, t.crowding = map[int32]*partition{}, map[[2]string]*Sensor{}, 0, nil, newCrowding(len(t.Areas.All))
	for _, index := range partitions {
		t.partition(index).heard = time.Now()
	}
}

func (t *Twin) partition(index int32) *partition {
	if t.partitions[index] == nil {
		t.partitions[index] = &partition{index: index, vehicles: map[string]*Vehicle{}, counts: map[int32]int{}}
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
			t.takeFix(p, m)
		}
	}
	return nil
}

// HandleFix is Handle for a fix that is no message.
func (t *Twin) HandleFix(partition int32, f schema.Fix) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.takeFix(t.partition(partition), &message{id: f.ProbeID, millis: f.Time.UnixMilli(), Lat: &f.Lat, Lon: &f.Lon, Speed: f.SpeedKMH})
}

// ForgetAll has every vehicle time out.
func (t *Twin) ForgetAll() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, p := range t.partitions {
		t.expire(p, math.MaxInt64)
	}
}

// leaps counts a message that is far ahead of a clock as malformed, unless the one before was too.
func (t *Twin) leaps(leapt *bool, clock int64, m *message) bool {
	if *leapt = !*leapt && clock != 0 && m.millis-clock > maxLeap.Milliseconds(); *leapt {
		t.counters.Malformed++
	}
	return *leapt
}

func (t *Twin) takeFix(p *partition, m *message) {
	if t.leaps(&p.leapt, p.watermark, m) {
		return
	}
	t.advance(p, m.millis)
	v := p.vehicles[m.id]
	if v != nil && m.millis-v.Last > t.Timeout.Milliseconds() { // late fixes have kept advance from getting to it
		t.forget(p, v)
		v = nil
	}
	switch {
	case v != nil && m.millis <= v.Last, p.watermark-m.millis > t.Timeout.Milliseconds():
		t.counters.Stale++
		return
	case v == nil:
		v = &Vehicle{ID: m.id}
		p.vehicles[v.ID], v.turn = v, p.byLast.PushBack(v)
	}
	v.Last = m.millis
	p.byLast.MoveToBack(v.turn)
	t.onFix(p, v, m)
}

// advance moves a partition's clock to a time. All before that is then known.
func (t *Twin) advance(p *partition, millis int64) {
	if millis <= p.watermark {
		return
	}
	if every := t.SnapshotEvery.Milliseconds(); t.OnSnapshot != nil {
		for at := (p.watermark + every - 1) / every * every; at < millis && len(p.vehicles) > 0; at += every {
			t.expire(p, at+1)
			t.OnSnapshot(p.index, at, p.counts)
		}
	}
	t.expire(p, millis)
	p.watermark, t.now = millis, max(t.now, millis)
}

// expire forgets the vehicles whose time ran out before some moment.
func (t *Twin) expire(p *partition, before int64) {
	for first := p.byLast.Front(); first != nil; first = p.byLast.Front() {
		v := first.Value.(*Vehicle)
		if v.Last+t.Timeout.Milliseconds() >= before {
			return
		}
		t.forget(p, v)
	}
}

func (t *Twin) forget(p *partition, v *Vehicle) {
	for _, area := range v.inside {
		t.cross(p, v, geofence.Crossing{Area: area}, v.Last+t.Timeout.Milliseconds(), "timeout")
	}
	p.byLast.Remove(v.turn)
	delete(p.vehicles, v.ID)
}

var sensorKinds = [...]string{schema.Loops: "loop", schema.Cameras: "camera", schema.Tolls: "toll"}

func (t *Twin) takeReport(table schema.Table, m *message, now time.Time) {
	if t.leaps(&t.leapt, t.now, m) {
		return
	}
	key := [2]string{sensorKinds[table], m.id}
	s := t.sensors[key]
	if s == nil {
		s = &Sensor{Kind: key[0], ID: m.id, Last: m.millis - 1, views: map[string]*view{}}
		t.sensors[key] = s
	}
	s.heard = now
	// A toll's two directions have a partition each, and so may be read far apart.
	if v := s.views[m.Direction]; table == schema.Loops && m.millis <= s.Last || v != nil && m.millis < v.time {
		t.counters.Stale++
		return
	}
	if m.millis > s.Last {
		t.onSilence(s, m.millis)
		s.Last, s.silentReported, t.now = m.millis, false, max(t.now, m.millis)
	}
	if table == schema.Loops {
		t.onLoopCount(s, m)
	} else {
		t.onSighting(s, m)
	}
}
