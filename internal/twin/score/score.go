// Package score compares a twin's geofence events with those that a dataset's truth implies.
package score

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/base/verdict"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/twin/geofence"
	"github.com/tracekit/tracekit/schema"
)

// DefaultTolerance is how far from a true event a reported one may be.
const DefaultTolerance = 10 * time.Second

// Settings say what is true, and what counts as right.
type Settings struct {
	Areas *geofence.Areas
	// Timeout is the twin's: a vehicle that ends in an area exits that long after.
	Timeout, Tolerance time.Duration
	// Begin and End are simulation times, as in replay.Options. Zero stands for the dataset's own.
	Begin, End time.Duration
	Thresholds Thresholds
	Progress   func(done float64)
	Warn       func(string)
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
	// Gates is nil unless there is a threshold.
	Gates *verdict.Verdict `json:"gates,omitempty"`
}

// CheckTruth fails if a dataset has nothing to score against.
func CheckTruth(m *schema.Manifest) error {
	switch {
	case m.IsReal():
		return errors.New("the dataset is real data, so it has no truth to score against: " +
			"use one that tracekit capture wrote")
	case m.TruthDigest == "":
		return errors.New("the dataset has no truth to score against, as it was made with --no-truth: " +
			"use a copy that has it")
	}
	return nil
}

// Compare scores events.
func Compare(ctx context.Context, d *datasets.Dataset, reported *Events, s Settings) (*Score, error) {
	m := d.Manifest()
	if err := CheckTruth(m); err != nil {
		return nil, err
	}
	if m.Bounds != nil {
		if err := s.Areas.CheckAgainst(*m.Bounds); err != nil {
			return nil, err
		}
	}
	span, err := resolveSpan(m, s)
	if err != nil {
		return nil, err
	}
	truths, err := implied(ctx, d, span, s)
	if err != nil {
		return nil, err
	}
	// What a longer replay gave outside the span is neither right nor wrong.
	outside := func(millis int64) bool {
		at := time.UnixMilli(millis).Sub(m.Date)
		return s.Begin != 0 && at <= span.Begin || s.End != 0 && at > span.End
	}
	score := &Score{Repeats: reported.Repeats, Malformed: reported.Malformed}
	for _, times := range reported.times {
		for millis := range times {
			if !outside(millis) {
				score.Reported++
			}
		}
	}
	var offsets []float64
	var missed []int64
	for p, events := range truths {
		matched := match(events, slices.Sorted(maps.Keys(reported.times[p])), s.Tolerance.Milliseconds())
		for i, e := range events {
			at, found := matched[i]
			switch {
			case !found && !e.optional:
				missed = append(missed, e.millis)
			case !found, outside(at) && e.optional:
			case outside(at):
				score.Reported++
				fallthrough
			default:
				offsets = append(offsets, float64(at-e.millis)/1000)
			}
		}
	}
	score.Matched = len(offsets)
	score.True = len(offsets) + len(missed)
	score.Precision = share(score.Matched, score.Reported)
	score.Recall = share(score.Matched, score.True)
	score.setTiming(offsets)
	score.Gates = s.Thresholds.judge(score, s.Tolerance)
	if score.Matched > 0 {
		hintAtSpan(reported, missed, score.True, span, s)
	}
	return score, nil
}

// hintAtSpan warns if many of the missed events lie before the first report or after the last.
func hintAtSpan(reported *Events, missed []int64, all int, span frame.Span, s Settings) {
	const fewest, leastShare = 3, 0.05
	first, last := int64(math.MaxInt64), int64(math.MinInt64)
	for _, times := range reported.times {
		for millis := range times {
			first, last = min(first, millis), max(last, millis)
		}
	}
	beyond := 0
	for _, millis := range missed {
		if millis < first || millis > last {
			beyond++
		}
	}
	if beyond < fewest || float64(beyond) < leastShare*float64(all) {
		return
	}
	format := func(millis int64) string { return simtime.Format(time.UnixMilli(millis).Sub(span.Date)) }
	s.Warn(fmt.Sprintf("the events run only from %s to %s, and the truth from %s to %s, with %s outside that time: "+
		"if only a part was replayed, give score the same --begin and --end",
		format(first), format(last), simtime.Format(span.Begin), simtime.Format(span.End),
		words.Count(beyond, "true event")))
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
	matched := map[int]int64{}
	for i, e := range events {
		for len(reports) > 1 && prefersSecond(events[i:], reports, tolerance) {
			reports = reports[1:]
		}
		if len(reports) == 0 || apart(reports[0], e.millis) > tolerance {
			continue
		}
		if e.optional && i+1 < len(events) && apart(reports[0], events[i+1].millis) < apart(reports[0], e.millis) {
			continue
		}
		matched[i], reports = reports[0], reports[1:]
	}
	return matched
}

// prefersSecond reports whether the first of some events should pass over the first report for the second.
// The second must be nearer. If the first would do as well, the second is left to a next event that is as near to it.
func prefersSecond(events []trueEvent, reports []int64, tolerance int64) bool {
	toFirst, toSecond := apart(reports[0], events[0].millis), apart(reports[1], events[0].millis)
	if toSecond >= toFirst {
		return false
	}
	return len(events) == 1 || toFirst > tolerance || toSecond < apart(reports[1], events[1].millis)
}

func apart(a, b int64) int64 { return max(a-b, b-a) }

func (s *Score) setTiming(offsets []float64) {
	if len(offsets) == 0 {
		return
	}
	slices.Sort(offsets) // so that the sums do not depend on a map's order
	var sum, sumAbs float64
	for i, offset := range offsets {
		sum += offset
		sumAbs += math.Abs(offset)
		offsets[i] = math.Abs(offset)
	}
	slices.Sort(offsets)
	n := float64(len(offsets))
	s.Timing.Mean = math.Round(1000*sum/n) / 1000
	s.Timing.MeanAbs = math.Round(1000*sumAbs/n) / 1000
	s.Timing.P95Abs = offsets[int(math.Ceil(0.95*n))-1]
	s.Timing.MaxAbs = offsets[len(offsets)-1]
}
