package sensing

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/schema"
)

// drawnOver returns the faults of a hundred loop sets that each fail twice an hour, for five minutes.
func drawnOver(begin, end, period time.Duration, sizes ...float64) (events []frame.Event) {
	date := time.Unix(0, 0)
	m := &schema.Manifest{Date: date, Begin: date.Add(begin), Seed: 1}
	for i := range 100 {
		m.Sensors.Loops = append(m.Sensors.Loops, schema.LoopSet{ID: fmt.Sprint(i)})
	}
	for _, size := range append(sizes, 0.2) {
		fault := schema.Fault{Kind: schema.Biased, Table: schema.Loops, Size: size, PerHour: 2, DurationMS: 300_000}
		m.Sensors.Faults = append(m.Sensors.Faults, fault)
	}
	o := newOutages(m)
	for now := begin + period; now <= end; now += period {
		o.advance(date.Add(now))
		events = append(events, o.begun...)
	}
	slices.SortFunc(events, frame.CompareEvents)
	return events
}

func TestFaultsAreDrawnAtTheirRate(t *testing.T) {
	events := drawnOver(0, 24*time.Hour, 10*time.Second)
	const want, tolerance = 4800, 220 // That is three and a half standard deviations.
	if len(events) < want-tolerance || len(events) > want+tolerance {
		t.Errorf("there are %d faults, want about %d", len(events), want)
	}
	for _, e := range events {
		if e.End.Sub(e.Begin) != 5*time.Minute {
			t.Fatalf("got the fault %+v", e)
		}
	}
}

func TestDrawnFaultsDependOnNeitherBeginNorPeriod(t *testing.T) {
	const begin = 77 * time.Minute
	ends := func(events []frame.Event) (lines []string) {
		for _, e := range events {
			if e.End.After(time.Unix(0, 0).Add(begin)) {
				lines = append(lines, fmt.Sprint(e.Subject, " ", e.End.Unix()))
			}
		}
		return slices.Sorted(slices.Values(lines))
	}
	got, want := ends(drawnOver(begin, 154*time.Minute, 11*time.Minute)), ends(drawnOver(0, 154*time.Minute, time.Second))
	if !slices.Equal(got, want) || len(want) < 200 {
		t.Errorf("got %v,\nwant %v", got, want)
	}
}

func TestFaultsOfTwoSizesAreDrawnApart(t *testing.T) {
	events := drawnOver(0, time.Hour, time.Minute, -0.2)
	all := len(events)
	apart := len(slices.CompactFunc(events, func(a, b frame.Event) bool { return frame.CompareEvents(a, b) == 0 }))
	if all < 300 || apart < all-3 {
		t.Errorf("of %d faults, %d are at a time of their own", all, apart)
	}
}
