// Package score holds a twin's geofence events against those that a dataset's truth implies.
package score

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/frame"
	"github.com/tracekit/tracekit/internal/geofence"
	"github.com/tracekit/tracekit/internal/sense"
	"github.com/tracekit/tracekit/internal/truth"
	"github.com/tracekit/tracekit/internal/twin"
	"github.com/tracekit/tracekit/noise"
	"github.com/tracekit/tracekit/schema"
)

// DefaultTolerance is how far from a true event a reported one may be.
const DefaultTolerance = 10 * time.Second

// Settings say what is true, and what counts as right.
type Settings struct {
	Areas *geofence.Areas
	// Timeout is the twin's: a vehicle that ends in an area exits that long after.
	Timeout, Tolerance time.Duration
	Progress           func(done float64)
}

// Score is how right a twin was.
type Score struct {
	True      int     `json:"true"`
	Reported  int     `json:"reported"`
	Matched   int     `json:"matched"`
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	// Timing is of the matched events. A positive mean is late.
	Timing struct {
		Mean    float64 `json:"mean"`
		MeanAbs float64 `json:"mean_abs"`
		P95Abs  float64 `json:"p95_abs"`
		MaxAbs  float64 `json:"max_abs"`
	} `json:"timing_error_s"`
	Repeats   int `json:"repeats"`
	Malformed int `json:"malformed"`
}

// trueEvent is optional if it is a timeout that a twin may not have had the time to see.
type trueEvent struct {
	millis   int64
	optional bool
}

// implied has a twin with no margin follow the probes, as they would be without noise.
func implied(ctx context.Context, d *datasets.Dataset, s Settings) (map[passage][]trueEvent, error) {
	m, events, ended := d.Manifest(), map[passage][]trueEvent{}, false
	perfect := twin.New(twin.Settings{Areas: s.Areas, Timeout: s.Timeout, OnAlert: func(twin.Alert) {}, OnEvent: func(e twin.Event) {
		at, _ := time.Parse(time.RFC3339, e.Time)
		p := passage{e.VehicleID, e.Area, e.Type}
		events[p] = append(events[p], trueEvent{at.UnixMilli(), ended})
	}})
	probes := sense.New(schema.Sensors{PeriodMS: m.Sensors.PeriodMS, Probes: m.Sensors.Probes}, noise.New(noise.None(), m.Seed))
	for f, err := range truth.Frames(ctx, d, frame.Span{Date: m.Date, Begin: m.Begin.Sub(m.Date), End: m.End.Sub(m.Date), Period: m.Period()}) {
		if err != nil {
			return nil, err
		}
		for fix := range (*schema.Batch)(probes.Sense(f)[schema.Probes]).Fixes() {
			perfect.HandleFix(fix.Source, fix)
		}
		s.Progress(float64(f.Time.Sub(m.Begin)) / float64(m.End.Sub(m.Begin)))
	}
	ended = true
	perfect.ForgetAll()
	return events, nil
}

// Compare scores events.
func Compare(ctx context.Context, d *datasets.Dataset, reported *Events, s Settings) (*Score, error) {
	m := d.Manifest()
	if m.TruthDigest == "" {
		return nil, errors.New("the dataset has no truth to score against, as it was made with --no-truth: use a copy that has it")
	}
	if m.Bounds != nil {
		if err := s.Areas.CheckAgainst(*m.Bounds); err != nil {
			return nil, err
		}
	}
	truths, err := implied(ctx, d, s)
	if err != nil {
		return nil, err
	}
	score := &Score{Repeats: reported.Repeats, Malformed: reported.Malformed}
	var offsets []float64
	for _, times := range reported.times {
		score.Reported += len(times)
	}
	for p, events := range truths {
		matched := match(events, slices.Sorted(maps.Keys(reported.times[p])), s.Tolerance.Milliseconds())
		for i, e := range events {
			if at, found := matched[i]; found {
				offsets = append(offsets, float64(at-e.millis)/1000)
			} else if e.optional {
				continue
			}
			score.True++
		}
	}
	score.Matched = len(offsets)
	score.Precision, score.Recall = share(score.Matched, score.Reported), share(score.Matched, score.True)
	score.time(offsets)
	return score, nil
}

// share is 1 where there was nothing to get wrong.
func share(part, whole int) float64 {
	if whole == 0 {
		return 1
	}
	return float64(part) / float64(whole)
}

// match pairs each true event with the nearest report that is left, and keeps their order.
func match(events []trueEvent, reports []int64, tolerance int64) map[int]int64 {
	apart := func(a, b int64) int64 { return max(a-b, b-a) }
	matched := map[int]int64{}
	for i, e := range events {
		for len(reports) > 1 && apart(reports[1], e.millis) < apart(reports[0], e.millis) &&
			(i+1 == len(events) || apart(reports[0], e.millis) > tolerance || apart(reports[1], e.millis) < apart(reports[1], events[i+1].millis)) {
			reports = reports[1:]
		}
		if len(reports) > 0 && apart(reports[0], e.millis) <= tolerance {
			matched[i], reports = reports[0], reports[1:]
		}
	}
	return matched
}

func (s *Score) time(offsets []float64) {
	if len(offsets) == 0 {
		return
	}
	slices.Sort(offsets) // so that the sums do not depend on a map's order
	var sum, sumAbs float64
	for i, offset := range offsets {
		sum, sumAbs, offsets[i] = sum+offset, sumAbs+math.Abs(offset), math.Abs(offset)
	}
	slices.Sort(offsets)
	n := float64(len(offsets))
	s.Timing.Mean, s.Timing.MeanAbs = math.Round(1000*sum/n)/1000, math.Round(1000*sumAbs/n)/1000
	s.Timing.P95Abs, s.Timing.MaxAbs = offsets[int(math.Ceil(0.95*n))-1], offsets[len(offsets)-1]
}
