package gate

import (
	"fmt"
	"math"
	"strings"

	"github.com/tracekit/tracekit/internal/base/verdict"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/bench/result"
)

// figure is something that is compared with a baseline.
type figure struct {
	key, name    string
	format       func(float64) string
	moreIsBetter bool
	// searched says that the range is a search's last gap. It lies to one side, so a ± would mislead.
	searched bool
}

var (
	throughput  = figure{key: "messages_per_second", name: "the rate", format: rate, moreIsBetter: true}
	highestRate = figure{key: "max_rate", name: "the highest rate", format: rate, moreIsBetter: true, searched: true}
	p50         = figure{key: "p50_us", name: "p50", format: micros}
	p99         = figure{key: "p99_us", name: "p99", format: micros}
)

func rate(perSecond float64) string { return words.Rate(perSecond) + "/s" }
func micros(latency float64) string { return words.Number(int64(math.Round(latency))) + " µs" }

// compare passes a median that is within the regression, or else runs whose range meets that of the baseline's.
// Each test asks whether the figure is good, so that a NaN fails them all.
func (f figure) compare(before, now result.Spread, regression float64) verdict.Check {
	side := "at most"
	limit := before.Median + regression*before.Median
	tolerated := now.Median <= limit
	if f.moreIsBetter {
		side = "at least"
		limit = max(0, before.Median-regression*before.Median)
		tolerated = now.Median >= limit
	}
	inNoise := !tolerated && now.Overlaps(before)
	change, _ := now.ChangeFrom(before)
	detail := fmt.Sprintf("%s is %s against %s (%s); %s %s is allowed",
		f.name, f.withSpread(now), f.withSpread(before), change, side, f.format(limit))
	if inNoise {
		detail += ", but the ranges overlap"
	}
	return verdict.Check{
		Gate: baselineGate, Figure: f.key, Passed: tolerated || inNoise, Detail: detail,
		Measured: verdict.Number(now.Median), Allowed: verdict.Number(limit), Baseline: verdict.Number(before.Median),
	}
}

func (f figure) withSpread(s result.Spread) string {
	if f.searched {
		return f.format(s.Median)
	}
	return strings.TrimSpace(f.format(s.Median) + " " + s.String())
}
