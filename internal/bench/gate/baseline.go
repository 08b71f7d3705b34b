package gate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tracekit/tracekit/internal/base/verdict"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/bench/result"
)

// baseline is an earlier result, and the share by which a later one may be worse.
type baseline struct {
	record     *result.Record
	cases      []*result.Case
	regression float64
}

func newBaseline(record *result.Record, regression float64, isSearch bool) (*baseline, error) {
	runs := record.All()
	search := record.Search
	switch {
	case isSearch && search == nil:
		return nil, errors.New("it is no search, so it has no highest rate: give a result of --find-max")
	case !isSearch && search != nil:
		return nil, errors.New("it is a search, and compares only with another: use bench --find-max")
	case isSearch && search.Held <= 0:
		return nil, errors.New("no rate kept to its bound, so any rate would pass: record it with a wider --bound")
	case isSearch && regression >= 1:
		return nil, errors.New("any rate is within 100% of a search's: give a smaller --max-regression")
	case !isSearch && len(soundRuns(runs)) == 0:
		return nil, fmt.Errorf("it has no figures to trust (%s): record it again", strings.Join(flawsOf(runs...), "; "))
	}
	return &baseline{record: record, cases: result.Compare(runs), regression: regression}, nil
}

// soundRuns leaves out the flawed runs, whose figures would let a regression pass for noise.
func soundRuns(runs []*result.Result) []*result.Result {
	return slices.DeleteFunc(slices.Clone(runs), func(r *result.Result) bool { return len(flawsOf(r)) > 0 })
}

// match returns the baseline's case for one of a result's cases, or nil. It goes by the name. Where a name is on
// several brokers it goes by their kind too, and only then by their address, which often changes from build to build.
func (b *baseline) match(c *result.Case, all []*result.Case) *result.Case {
	broker := c.Runs[0].Broker
	ours := slices.Clone(all)
	theirs := slices.Clone(b.cases)
	for _, differs := range []func(*result.Case) bool{
		func(other *result.Case) bool { return other.Name != c.Name },
		func(other *result.Case) bool { return other.Runs[0].Broker.Kind != broker.Kind },
		func(other *result.Case) bool { return other.Runs[0].Broker.Address != broker.Address },
	} {
		ours = slices.DeleteFunc(ours, differs)
		theirs = slices.DeleteFunc(theirs, differs)
		if len(ours) == 1 && len(theirs) == 1 {
			return theirs[0]
		}
	}
	return nil
}

func (b *baseline) checkCase(c *result.Case, all []*result.Case) []verdict.Check {
	const namesShown = 5
	matched := b.match(c, all)
	if matched == nil {
		known := words.Some(result.Labels(b.cases), namesShown)
		detail := "the baseline has no such case, only " + known + ": record a new baseline"
		return []verdict.Check{{Gate: baselineGate, Detail: detail}}
	}
	sound := soundRuns(matched.Runs)
	if len(sound) == 0 {
		flaws := strings.Join(flawsOf(matched.Runs...), "; ")
		detail := "the baseline has no figures to trust for this case (" + flaws + "): record a new baseline"
		return []verdict.Check{{Gate: baselineGate, Detail: detail}}
	}
	before := result.Compare(sound)[0]
	return []verdict.Check{
		throughput.compare(before.MessagesPerSecond, c.MessagesPerSecond, b.regression),
		p50.compare(before.P50, c.P50, b.regression),
		p99.compare(before.P99, c.P99, b.regression),
	}
}

// checkSearch compares only the highest rates. The steps above them are meant to fail, and are often invalid.
func (b *baseline) checkSearch(record *result.Record) (checks []verdict.Check, warnings []string) {
	before, now := b.record.Search, record.Search
	check := highestRate.compare(limitOf(before), limitOf(now), b.regression)
	if now.Held == 0 {
		check.Passed = false
		check.Detail = fmt.Sprintf("no rate kept to %s; the baseline reached %s", now.Bound, rate(float64(before.Held)))
	}
	if before.Bound != now.Bound {
		warnings = append(warnings, fmt.Sprintf("the baseline kept to %s, not %s", before.Bound, now.Bound))
	}
	warnings = append(warnings, differences(b.record.All()[0], record.All()[0], "rate")...)
	return []verdict.Check{check}, warnings
}

// limitOf returns where a search has placed the limit: at the rate that held, or short of the one that failed.
func limitOf(s *result.Search) result.Spread {
	held := float64(s.Held)
	limit := result.Spread{Median: held, Min: held, Max: held}
	if !s.OwnLimit {
		limit.Max = max(held, float64(s.Failed-1))
	}
	return limit
}
