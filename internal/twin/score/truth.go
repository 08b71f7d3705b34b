package score

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/filter"
	"github.com/tracekit/tracekit/internal/sensing"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/sensing/truth"
	"github.com/tracekit/tracekit/internal/twin"
	"github.com/tracekit/tracekit/noise"
	"github.com/tracekit/tracekit/schema"
)

// trueEvent is optional if a twin may rightly not have seen it.
type trueEvent struct {
	millis   int64
	optional bool
}

// resolveSpan returns the frames that replay sends under the same begin and end.
func resolveSpan(m *schema.Manifest, s Settings) (frame.Span, error) {
	span, err := filter.SpanOf(m, filter.Limits{Begin: s.Begin, End: s.End})
	return frame.Span{Date: m.Date, Begin: span.Begin, End: span.End, Period: m.Period()}, err
}

// reference is a twin with no margin, whose events count as the true ones.
type reference struct {
	twin   *twin.Twin
	events map[eventKey][]trueEvent
	ended  bool
}

func newReference(s Settings) *reference {
	r := &reference{events: map[eventKey][]trueEvent{}}
	r.twin = twin.New(twin.Settings{Areas: s.Areas, Timeout: s.Timeout, OnAlert: func(twin.Alert) {}, OnEvent: r.add})
	return r
}

func (r *reference) add(e twin.Event) {
	at, _ := time.Parse(time.RFC3339, e.Time)
	p := eventKey{e.VehicleID, e.Area, e.Type}
	r.events[p] = append(r.events[p], trueEvent{at.UnixMilli(), r.ended})
}

// end adds the timeouts that no later fix has shown.
func (r *reference) end() {
	r.ended = true
	r.twin.ForgetAll()
}

// implied returns the true events, by following the probes as they would be without noise.
//
// A twin that starts at the span's begin reports an entry for each vehicle that is already inside an area.
// A twin that started earlier does not, but reports timeouts of vehicles that the first never saw.
// Both are right, so both are run, and the events in which they differ are optional.
func implied(ctx context.Context, d *datasets.Dataset, span frame.Span, s Settings) (map[eventKey][]trueEvent, error) {
	m := d.Manifest()
	longer := span
	probePeriod := time.Duration(m.Sensors.PeriodOf(schema.Probes)) * time.Millisecond
	lead := (s.Timeout + s.Tolerance + 2*probePeriod).Truncate(span.Period)
	longer.Begin = max(span.Begin-lead, m.Begin.Sub(m.Date))
	startsLate := longer.Begin < span.Begin
	begin := m.Date.Add(span.Begin)

	fresh, running := newReference(s), newReference(s)
	onlyProbes := schema.Sensors{PeriodMS: m.Sensors.PeriodMS, Periods: m.Sensors.Periods, Probes: m.Sensors.Probes}
	probes := sensing.New(schema.Manifest{Date: m.Date, Seed: m.Seed, Sensors: onlyProbes, Noise: noise.None()})
	for f, err := range truth.Frames(ctx, d, longer, nil) {
		if err != nil {
			return nil, err
		}
		for fix := range (*schema.Batch)(probes.Sense(f)[schema.Probes]).Fixes() {
			if f.Time.After(begin) {
				fresh.twin.HandleFix(fix.Source, fix)
			}
			if startsLate {
				running.twin.HandleFix(fix.Source, fix)
			}
		}
		s.Progress(float64(f.Time.Sub(m.Date)-longer.Begin) / float64(longer.End-longer.Begin))
	}
	fresh.end()
	if !startsLate {
		return fresh.events, nil
	}
	running.end()
	return merge(fresh.events, running.events), nil
}

// merge returns the events of both. An event is optional unless both require it.
func merge(a, b map[eventKey][]trueEvent) map[eventKey][]trueEvent {
	merged := map[eventKey][]trueEvent{}
	for p, events := range a {
		for _, e := range events {
			merged[p] = append(merged[p], trueEvent{e.millis, e.optional || !slices.Contains(b[p], e)})
		}
	}
	for p, events := range b {
		for _, e := range events {
			if !slices.ContainsFunc(a[p], func(other trueEvent) bool { return other.millis == e.millis }) {
				merged[p] = append(merged[p], trueEvent{e.millis, true})
			}
		}
		slices.SortFunc(merged[p], func(x, y trueEvent) int { return cmp.Compare(x.millis, y.millis) })
	}
	return merged
}
