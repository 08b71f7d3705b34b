package twin

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"sort"
	"strconv"
	"time"

	"github.com/tracekit/tracekit/internal/twin/geofence"
	"github.com/tracekit/tracekit/schema"
)

// The topics that a twin writes, after the prefix.
const (
	EventsTopic = "geofence_events"
	AlertsTopic = "twin_alerts"
)

const keptAlerts = 100

// Event is a vehicle entering or leaving an area.
type Event struct {
	ID        string `json:"id"`
	Time      string `json:"time"`
	Type      string `json:"type"` // enter or exit
	VehicleID string `json:"vehicle_id"`
	Area      string `json:"area"`
	// Reason is "timeout" for the exit of a vehicle that fell silent.
	Reason string `json:"reason,omitempty"`
}

// Alert is something that an operator should know.
type Alert struct {
	ID      string `json:"id"`
	Time    string `json:"time"`
	Type    string `json:"type"`
	Subject string `json:"subject"`
	Text    string `json:"text"`
}

// shownAlert is an alert as the page gets it.
type shownAlert struct {
	Alert
	Place alertPlace `json:"place"`
}

// alertPlace names what an alert is about: an area, a probe or a kind of sensor, and its id.
type alertPlace struct {
	Kind string `json:"kind"`
	ID   string `json:"id"`
	// At is where a probe was, since it may have left by the time that someone looks.
	At *schema.Position `json:"at,omitempty"`
}

func formatTime(millis int64) string {
	return time.UnixMilli(millis).UTC().Format("2006-01-02T15:04:05.000Z")
}

// stableID depends only on what happened, so an instance that reads the same messages again gives the same id.
func stableID(millis int64, parts ...string) string {
	text := strconv.AppendInt(make([]byte, 0, 128), millis, 10)
	for _, part := range parts {
		text = append(append(text, 0), part...)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:12])
}

// cross counts a vehicle into or out of an area, and publishes the event.
func (t *Twin) cross(p *partition, v *Vehicle, c geofence.Crossing, millis int64, reason string) {
	area := &t.settings.Areas.All[c.Area]
	kind, change := "exit", -1
	if c.Enter {
		kind, change = "enter", 1
	}
	addCount(p.counts, c.Area, change)
	t.noteChange(p, moment{millis, c.Area}, change)
	if area.Threshold != nil {
		t.crowding.changes[moment{millis, c.Area}] += change
	}
	t.counters.Events++
	if millis != t.lastEvent.millis || t.lastEvent.text == "" {
		t.lastEvent.millis, t.lastEvent.text = millis, formatTime(millis)
	}
	t.settings.OnEvent(Event{
		ID: stableID(millis, kind, v.ID, area.ID), Time: t.lastEvent.text,
		Type: kind, VehicleID: v.ID, Area: area.ID, Reason: reason,
	})
}

func (t *Twin) alert(kind, subject string, about alertPlace, millis int64, text string) {
	a := Alert{ID: stableID(millis, kind, subject), Time: formatTime(millis), Type: kind, Subject: subject, Text: text}
	// Partitions are read at their own pace, so alerts are raised out of order.
	index := sort.Search(len(t.alerts), func(i int) bool { return t.alerts[i].Time > a.Time })
	t.alerts = slices.Insert(t.alerts, index, shownAlert{a, about})
	t.alerts = t.alerts[max(0, len(t.alerts)-keptAlerts):]
	t.alertsTotal++
	t.counters.Alerts++
	t.settings.OnAlert(a)
}
