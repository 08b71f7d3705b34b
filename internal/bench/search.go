package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"strconv"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
)

const (
	defaultSearchStart    = "1000/s"
	defaultSearchDuration = "5s"

	searchFactor    = 4
	searchPrecision = 1.1
	highestRate     = 1e9
)

// DefaultBound is what a search keeps to unless the request has a bound.
var DefaultBound = result.Bound{Percentile: 99, Micros: 100_000}

// search runs the job's one case at rate after rate, to find the highest that keeps to the bound.
func (j *Job) search(ctx context.Context) (*result.Record, error) {
	settings := maps.Clone(j.plan.Cases[0].Settings)
	start, err := searchStart(cmp.Or(settings["rate"], defaultSearchStart))
	if err != nil {
		return nil, err
	}
	if settings["synthetic"] == "" { // At a high rate the dataset would run out.
		settings["loop"] = "forever"
	}
	settings["duration"] = cmp.Or(settings["duration"], defaultSearchDuration)
	bound := j.bound

	var runs []*result.Result
	outcome, err := findMax(bound, start, func(rate int64) (*result.Result, error) {
		settings["rate"] = fmt.Sprintf("%d/s", rate)
		config, err := j.prepare(ctx, settings, j.request.Addresses[0])
		if err != nil {
			return nil, err
		}
		r, err := j.runOne(ctx, namedRun{words.Number(rate) + "/s", config})
		if err != nil {
			return nil, err
		}
		runs = append(runs, r)
		verb := "fails"
		if bound.HeldBy(r, rate) {
			verb = "keeps to"
		}
		j.request.Finished(fmt.Sprintf("%s %s %s", r.Name, verb, bound), r)
		return r, nil
	})
	if len(runs) == 0 {
		return nil, err
	}
	record := result.NewSeries("The highest rate that keeps to "+bound.String(), runs)
	record.Search = outcome
	return record, err
}

func searchStart(text string) (int64, error) {
	rate, err := replay.ParseRate(text)
	perSecond, ok := rate.PerSecond()
	if err != nil || !ok || perSecond < 1 {
		return 0, broker.Misuse(errors.New("with --find-max, --rate is where the search starts, such as 1000/s"))
	}
	return int64(perSecond), nil
}

// findMax goes up or down by factors of four until the outcome changes, and then halves the gap until it is within
// a tenth. Beside an error, it returns what it knows so far.
func findMax(bound result.Bound, rate int64, try func(rate int64) (*result.Result, error)) (*result.Search, error) {
	s := &result.Search{Bound: bound}
	for rate >= 1 && rate <= highestRate && rate != s.Held && rate != s.Failed {
		r, err := try(rate)
		if err != nil {
			return s, err
		}
		if bound.HeldBy(r, rate) {
			s.Held = rate
		} else {
			s.Failed = rate
			s.OwnLimit = !r.Valid
		}
		switch {
		case s.Failed == 0:
			rate *= searchFactor
		case s.Held == 0:
			rate = max(rate/searchFactor, 1)
		case float64(s.Failed) > searchPrecision*float64(s.Held):
			rate = threeDigits(math.Sqrt(float64(s.Held) * float64(s.Failed)))
		}
	}
	return s, nil
}

// threeDigits rounds to three significant digits.
func threeDigits(x float64) int64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64)
	return int64(math.Round(rounded))
}
