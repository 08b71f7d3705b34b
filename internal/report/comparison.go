package report

import (
	"slices"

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
	text, differs := to.ChangeFrom(from)
	c := change{Figure: figure, Text: text}
	if differs && repeated {
		c.InNoise = to.Overlaps(from)
		c.IsClear = !c.InNoise
	}
	return c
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
