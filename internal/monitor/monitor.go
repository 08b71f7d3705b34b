// Package monitor shows a running command over HTTP, as Prometheus metrics and as JSON, and lets a user steer a
// replay. docs/monitoring.md describes the routes.
package monitor

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
)

// stallTime is how long messages have to wait for an answer before the status names a cause.
const stallTime = 2 * time.Second

// Monitor counts what one command does. Any goroutine may use it.
type Monitor struct {
	command string
	began   time.Time

	mu       sync.Mutex
	sinks    []*Sink
	topics   map[string]*Topic
	lateness histogram
	// position is the time of the latest message.
	position time.Time
	// done is negative while there is no end in sight.
	done              float64
	refused, warnings int64
	lastWarning       string
	finished          bool
}

// New returns the monitor of a command, which starts now.
func New(command string) *Monitor {
	return &Monitor{command: command, began: time.Now(), topics: map[string]*Topic{}, done: -1}
}

// Topic counts the messages that have been sent to one topic, or recorded from it.
type Topic struct {
	Name     string `json:"name"`
	Messages int64  `json:"messages"`
	// Bytes counts keys and values.
	Bytes int64 `json:"bytes"`
}

// Status is the answer of /status.
type Status struct {
	Command string `json:"command"`
	// State is running, paused or finished.
	State   string  `json:"state"`
	Rate    string  `json:"rate,omitempty"`
	Seconds float64 `json:"seconds"`

	Messages     int64 `json:"messages"`
	Bytes        int64 `json:"bytes"`
	Acknowledged int64 `json:"acknowledged"`
	InFlight     int64 `json:"in_flight"`
	Errors       int64 `json:"errors"`
	Warnings     int64 `json:"warnings"`

	// LatenessSeconds is that of the latest message.
	LatenessSeconds  float64   `json:"lateness_seconds"`
	ThrottledSeconds float64   `json:"throttled_seconds"`
	Position         time.Time `json:"position,omitzero"`
	Done             *float64  `json:"done,omitempty"`
	// StalledBy is why messages are waiting for the broker, if they are and the cause is known.
	StalledBy   string  `json:"stalled_by,omitempty"`
	LastWarning string  `json:"last_warning,omitempty"`
	Topics      []Topic `json:"topics"`

	lateness histogram
}

const running, paused, finished = "running", "paused", "finished"

func (m *Monitor) status() Status {
	m.mu.Lock()
	s := Status{
		Command: m.command, State: running, Seconds: time.Since(m.began).Seconds(),
		Errors: m.refused, Warnings: m.warnings, LastWarning: m.lastWarning,
		LatenessSeconds: m.lateness.latest, lateness: m.lateness,
		Position: m.position.UTC(), Topics: []Topic{},
	}
	if m.finished {
		s.State = finished
	}
	if m.done >= 0 {
		s.Done = new(m.done)
	}
	for _, name := range slices.Sorted(maps.Keys(m.topics)) {
		topic := *m.topics[name]
		s.Topics = append(s.Topics, topic)
		s.Messages += topic.Messages
		s.Bytes += topic.Bytes
	}
	sinks := slices.Clone(m.sinks)
	m.mu.Unlock()

	// A sink may hold a lock of its own while it warns, so ours must be free by now.
	for _, sink := range sinks {
		sink.addTo(&s)
	}
	return s
}

// topic needs the lock.
func (m *Monitor) topic(name string) *Topic {
	name = strings.ToValidUTF8(name, "\ufffd") // Prometheus refuses any other label.
	if m.topics[name] == nil {
		m.topics[name] = &Topic{Name: name}
	}
	return m.topics[name]
}

// Recorded counts messages that a recording has taken.
func (m *Monitor) Recorded(d broker.Delivery) {
	now := time.Now()
	m.mu.Lock()
	defer m.mu.Unlock()
	topic := m.topic(d.Topic)
	for i := range d.Messages {
		message := &d.Messages[i]
		topic.Messages++
		topic.Bytes += int64(len(message.Key) + len(message.Value))
		m.position = cmp.Or(message.Timestamp, now)
		m.lateness.add(now.Sub(m.position))
	}
}

// sent counts messages that are handed to a sink. Those of a relay have no due time, and count by their timestamps.
func (m *Monitor) sent(messages []replay.Message, topics []*Topic) {
	now := time.Now()
	m.mu.Lock()
	defer m.mu.Unlock()
	for i := range messages {
		message := &messages[i]
		topic := topics[message.Topic]
		topic.Messages++
		topic.Bytes += int64(len(message.Key) + len(message.Value))
		m.lateness.add(now.Sub(cmp.Or(message.Due, message.Timestamp)))
	}
	for _, message := range slices.Backward(messages) {
		switch {
		case message.IsHeartbeat(): // The closing ones lie far past the end.
			continue
		case message.Due.IsZero():
			m.position = message.Timestamp
		default:
			m.position = time.UnixMilli(message.EventMillis)
		}
		break
	}
}

// SetDone takes the share of the work that is done, or a negative number if that is unknown.
func (m *Monitor) SetDone(done float64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.done = min(done, 1)
}

// Warned counts a warning.
func (m *Monitor) Warned(text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.warnings++
	m.lastWarning = text
}

func (m *Monitor) countRefused(messages int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.refused += int64(messages)
}

func (m *Monitor) finish() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.finished = true
}
