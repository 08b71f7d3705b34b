package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/bench/result"
)

// comparison says by how much some cases differ from one of them.
type comparison struct {
	Baseline *caseRow
	Others   []difference
}

type difference struct {
	*caseRow
	Changes []change
}

// change is one figure against the baseline's. It is clear if the runs' ranges lie apart.
type change struct {
	Figure, Text     string
	IsClear, InNoise bool
}

// compareRows takes the first case without a warning as the baseline, or else the first.
func compareRows(rows []*caseRow) comparison {
	base := rows[max(0, slices.IndexFunc(rows, func(r *caseRow) bool { return len(r.Marks) == 0 }))]
	c := comparison{Baseline: base}
	for _, r := range rows {
		if r == base {
			continue
		}
		from, to := base.Case, r.Case
		repeated := from.Measured > 1 && to.Measured > 1
		c.Others = append(c.Others, difference{r, []change{
			changeOf("Messages/s", from.MessagesPerSecond, to.MessagesPerSecond, repeated),
			changeOf("Median", from.P50, to.P50, repeated),
			changeOf("p99", from.P99, to.P99, repeated),
			changeOf("Wire bytes", from.WireBytes, to.WireBytes, repeated),
		}})
	}
	return c
}

func changeOf(figure string, from, to result.Spread, repeated bool) change {
	c := change{Figure: figure}
	ratio := to.Median / from.Median
	switch {
	case from.Median <= 0 || to.Median <= 0:
		c.Text = "–"
		return c
	case ratio >= 2:
		c.Text = times(ratio) + " higher"
	case ratio <= 0.5:
		c.Text = times(1/ratio) + " lower"
	case ratio > 1.005:
		c.Text = fmt.Sprintf("%.0f%% higher", 100*(ratio-1))
	case ratio < 0.995:
		c.Text = fmt.Sprintf("%.0f%% lower", 100*(1-ratio))
	default:
		c.Text = "the same"
		return c
	}
	overlap := from.Min <= to.Max && to.Min <= from.Max
	c.IsClear = repeated && !overlap
	c.InNoise = repeated && overlap
	return c
}

func times(ratio float64) string {
	if ratio >= 10 {
		return words.Number(int64(math.Round(ratio))) + "×"
	}
	return fmt.Sprintf("%.1f×", ratio)
}

// hasClearChange reports whether the page has to explain a bold figure.
func hasClearChange(comparisons []comparison) bool {
	for _, c := range comparisons {
		for _, d := range c.Others {
			if slices.ContainsFunc(d.Changes, func(c change) bool { return c.IsClear }) {
				return true
			}
		}
	}
	return false
}
