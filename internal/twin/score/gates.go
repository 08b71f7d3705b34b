package score

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/base/verdict"
	"github.com/tracekit/tracekit/internal/base/words"
)

// Thresholds are what a score must reach. Those that are nil are not checked.
type Thresholds struct {
	Precision, Recall *float64
	Timing            []TimingLimit
}

// TimingLimit is the most that one statistic of the timing error may be.
type TimingLimit struct {
	statistic string
	most      time.Duration
}

// ParseTimingLimit reads "p95:2s" or "max:5s", or "1s" for the mean.
func ParseTimingLimit(text string) (TimingLimit, error) {
	statistic, limit, found := strings.Cut(strings.ToLower(text), ":")
	if !found {
		statistic, limit = "mean", statistic
	}
	most, err := simtime.Parse(limit)
	known := statistic == "mean" || statistic == "p95" || statistic == "max"
	if err != nil || !known {
		return TimingLimit{}, errors.New("write a time for the mean error, such as 0.5s, or p95:2s, or max:5s")
	}
	return TimingLimit{statistic, most}, nil
}

// judge returns the verdict on a score, or nil if there is no threshold.
func (t Thresholds) judge(s *Score, tolerance time.Duration) *verdict.Verdict {
	var checks []verdict.Check
	var warnings []string
	if t.Precision != nil {
		checks = append(checks, checkShare("precision", s.Precision, *t.Precision, s.Reported, "reported"))
	}
	if t.Recall != nil {
		checks = append(checks, checkShare("recall", s.Recall, *t.Recall, s.True, "true"))
	}
	for _, limit := range t.Timing {
		checks = append(checks, limit.check(s))
		if limit.most >= tolerance {
			warnings = append(warnings, fmt.Sprintf("only events within --tolerance (%s) are timed, "+
				"so no timing error can exceed %s: lower --max-timing-error", tolerance, limit.most))
		}
	}
	if len(checks) == 0 {
		return nil
	}
	v := verdict.Of(checks)
	v.Warnings = warnings
	return v
}

// checkShare fails a share of no events, which a score gives as 100%.
func checkShare(name string, measured, least float64, events int, kind string) verdict.Check {
	check := verdict.Check{Gate: "threshold", Figure: name, Allowed: verdict.Number(least)}
	allowed := "at least " + words.Share(least) + " is allowed"
	if events == 0 {
		check.Detail = fmt.Sprintf("%s was not measured, since there is no %s event; %s", name, kind, allowed)
		return check
	}
	check.Passed = measured >= least
	check.Measured = verdict.Number(measured)
	check.Detail = fmt.Sprintf("%s is %s; %s", name, words.Share(measured), allowed)
	return check
}

func (l TimingLimit) check(s *Score) verdict.Check {
	// One division gives the very number that a score has for the same time, which Seconds may not.
	most := float64(l.most) / float64(time.Second)
	check := verdict.Check{
		Gate: "threshold", Figure: "timing_error_s." + l.statistic + "_abs", Allowed: verdict.Number(most),
	}
	name := "the " + l.statistic + " timing error"
	allowed := fmt.Sprintf("at most %g s is allowed", most)
	if s.Matched == 0 {
		check.Detail = name + " was not measured, since no event matches; " + allowed
		return check
	}
	statistics := map[string]float64{"mean": s.Timing.MeanAbs, "p95": s.Timing.P95Abs, "max": s.Timing.MaxAbs}
	measured := statistics[l.statistic]
	check.Passed = measured <= most
	check.Measured = verdict.Number(measured)
	check.Detail = fmt.Sprintf("%s is %g s; %s", name, measured, allowed)
	return check
}
