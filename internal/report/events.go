package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/sensing/frame"
)

// Of each kind of event, the diagrams mark the longest mostMarked, and the table lists the longest mostListed.
const mostMarked, mostListed = 200, 5

// eventLog has the events by their kind.
type eventLog map[string]*eventsOfKind

type eventsOfKind struct {
	count   int
	longest []*event
}

// event ends with the dataset at the latest.
type event struct {
	frame.Event
	// number is its row in the table, or 0.
	number int
}

func (l eventLog) add(events []frame.Event, end time.Time) {
	for _, e := range events {
		if e.End.IsZero() || e.End.After(end) {
			e.End = end
		}
		if l[e.Kind] == nil {
			l[e.Kind] = new(eventsOfKind)
		}
		k := l[e.Kind]
		k.count++
		shorter := sort.Search(len(k.longest), func(i int) bool {
			return k.longest[i].End.Sub(k.longest[i].Begin) < e.End.Sub(e.Begin)
		})
		k.longest = slices.Insert(k.longest, shorter, &event{Event: e})
		k.longest = k.longest[:min(len(k.longest), mostMarked)]
	}
}

// longest returns up to some events of each kind, in order of time.
func (l eventLog) longest(count int) (events []*event) {
	for _, k := range l {
		events = append(events, k.longest[:min(len(k.longest), count)]...)
	}
	slices.SortStableFunc(events, func(a, b *event) int { return frame.CompareEvents(a.Event, b.Event) })
	return events
}

type eventsView struct {
	Summary string
	Kinds   []eventKind
	Rows    []eventRow
	// markers are for the listed events that no diagram shows.
	markers []marker
}

type eventKind struct{ Kind, Name string }

type eventRow struct {
	Number                  int
	Begin, End, What, Where string
}

// listEvents makes the table, and gives its events their numbers.
func (ms *measurements) listEvents() eventsView {
	var v eventsView
	var counts []string
	most := 0
	for _, kind := range slices.Sorted(maps.Keys(ms.events)) {
		name := strings.ReplaceAll(kind, "_", " ")
		v.Kinds = append(v.Kinds, eventKind{kind, name})
		counts = append(counts, words.Count(ms.events[kind].count, name))
		most = max(most, ms.events[kind].count)
	}
	v.Summary = strings.Join(counts, ", ") + ". An event's number is in its route's diagram, or else on the map."
	if most > mostListed {
		v.Summary += fmt.Sprintf(" The table lists the longest %d of each kind.", mostListed)
	}
	if most > mostMarked {
		v.Summary += fmt.Sprintf(" The charts mark the longest %d.", mostMarked)
	}
	for i, e := range ms.events.longest(mostListed) {
		e.number = i + 1
		v.Rows = append(v.Rows, eventRow{e.number, ms.clock(e.Begin), ms.clock(e.End), ms.what(e), ms.where(e)})
		isOn := func(r *route) bool {
			_, ok := ms.locateEvent(e, r)
			return ok
		}
		if e.At != nil && !slices.ContainsFunc(ms.network.routes, isOn) {
			label := strconv.Itoa(e.number)
			onMap := ms.traffic.project(metresFrom(ms.traffic.centre, *e.At))
			v.markers = append(v.markers, marker{Label: label, ID: label, Kind: "event", onMap: onMap})
		}
	}
	return v
}

func (e *event) sensor() sensorKey { return sensorKey{e.SensorTable, e.Subject} }

func (ms *measurements) what(e *event) string {
	switch e.Kind {
	case frame.SensorFault:
		if e.SensorTable == "probes" && e.At != nil { // Of the probes' faults, only one within a box has a place.
			return "probes within a box: " + e.Detail
		}
		return strings.TrimSpace(ms.labels[e.sensor()] + " " + e.Subject + ": " + e.Detail)
	case frame.Collision:
		return e.Subject + " runs into " + e.Detail
	case frame.Stop:
		if e.Lane != nil {
			return fmt.Sprintf("%s stops in lane\u00a0%d", e.Subject, *e.Lane)
		}
		return e.Subject + " stops"
	default:
		return e.Subject + ": " + e.Kind
	}
}

func (ms *measurements) where(e *event) string {
	var places []string
	for _, r := range ms.network.routes {
		if metres, ok := ms.locateEvent(e, r); ok {
			places = append(places, fmt.Sprintf("route\u00a0%s at\u00a0%s", r.label, distance(metres)))
		}
	}
	if e.Edge != "" {
		places = append(places, "edge "+e.Edge)
	}
	return strings.Join(places, ", ")
}

// locateEvent returns how far along a route an event took place, if it did.
func (ms *measurements) locateEvent(e *event, r *route) (metres float64, ok bool) {
	if e.At == nil {
		return 0, false
	}
	var edges []string
	if isRoad(e.Edge) {
		edges = []string{e.Edge}
	}
	i := slices.IndexFunc(ms.sites, func(s site) bool { return s.sensorKey == e.sensor() })
	if i >= 0 {
		edges = ms.sites[i].edges
	}
	return r.locate(metresFrom(ms.traffic.centre, *e.At), edges)
}

// eventMark is an event in a diagram.
type eventMark struct {
	Kind, Title, Number string
	Begin, End, Y       float64
	// NumberX is where the number stands, which is further on where another is in the way.
	NumberX float64
}

func (ms *measurements) eventMarks(r *route) (marks []eventMark) {
	const numberWidth, numberHeight = 7, 10 // These are in percent of the smallest plot.
	for _, e := range ms.events.longest(mostMarked) {
		metres, ok := ms.locateEvent(e, r)
		if !ok {
			continue
		}
		mark := eventMark{Kind: e.Kind, Title: ms.what(e), Y: r.y(metres)}
		mark.Begin, mark.End = ms.eventSpan(e)
		mark.NumberX = min(mark.Begin, full-numberWidth)
		inTheWay := func(other eventMark) bool {
			return other.Number != "" && math.Abs(other.Y-mark.Y) < numberHeight &&
				math.Abs(other.NumberX-mark.NumberX) < numberWidth
		}
		for e.number > 0 && slices.ContainsFunc(marks, inTheWay) {
			mark.NumberX++
		}
		if e.number > 0 && mark.NumberX <= full {
			mark.Number = strconv.Itoa(e.number)
		}
		marks = append(marks, mark)
	}
	return marks
}

func (ms *measurements) eventSpan(e *event) (begin, end float64) {
	return ms.timeX(e.Begin.Sub(ms.manifest.Begin)), ms.timeX(e.End.Sub(ms.manifest.Begin))
}

// faultPath marks a sensor's faults along the top of a chart, on a level for each of the chart's lines.
func (ms *measurements) faultPath(sensor sensorKey, level int) string {
	var b strings.Builder
	for _, e := range cmp.Or(ms.events[frame.SensorFault], &eventsOfKind{}).longest {
		if e.sensor() == sensor {
			begin, end := ms.eventSpan(e)
			fmt.Fprintf(&b, "M%.2f %dH%.2f", begin, 2*level, end)
		}
	}
	return b.String()
}
