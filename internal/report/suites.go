package report

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/bench/result"
)

// suitesPage sets engines side by side.
type suitesPage struct {
	Title, Lead string
	Warnings    []string
	Ratings     []ratingRow
	Queries     []queryRows
	LatencyAxis []tick
	Setup       [][2]string
}

type ratingRow struct {
	Name, Colour, Text string
	Queries            int
	Multiply           int64
	Width              float64
}

// queryRows is one query, with a row for each engine that was asked it.
type queryRows struct {
	Name string
	Rows []*trialRow
}

type trialRow struct {
	Name, Colour, Verdict, Detail string
	Failed                        bool
	Multiply, Median, Tail        string

	Latency                    *result.Latency
	P25At, P50At, P75At, P99At float64
}

func writeSuites(w io.Writer, suites []*result.Suite) error {
	p := suitesPage{Title: "Stream engines", Warnings: suiteWarnings(suites)}
	for i, s := range suites {
		colour := palette[i%len(palette)]
		p.addTrials(s, colour)
		p.addRating(s, colour, suites)
		m := s.Machine
		p.Setup = append(p.Setup, [2]string{s.Engine, fmt.Sprintf("%s (%s) at %s, through %s, from %s with %s; %s",
			s.Dataset, s.Digest, s.Rate, s.Broker, m.CPU, words.Count(m.Cores, "core"),
			s.Started.Format("2006-01-02 15:04 MST"))})
	}
	p.Lead = fmt.Sprintf("%s on %s, judged by DuckDB's answers",
		words.Count(len(suites), "engine"), suites[0].Dataset)
	p.placeTrials()
	return pageTemplate.ExecuteTemplate(w, "suites", p)
}

// suiteWarnings names what keeps the figures from being compared.
func suiteWarnings(suites []*result.Suite) (warnings []string) {
	differs := func(what string, of func(*result.Suite) any) {
		if slices.ContainsFunc(suites, func(s *result.Suite) bool { return of(s) != of(suites[0]) }) {
			warnings = append(warnings, "The engines were not given the same "+what+".")
		}
	}
	differs("dataset", func(s *result.Suite) any { return s.Digest })
	differs("rate", func(s *result.Suite) any { return s.Rate })
	differs("bound", func(s *result.Suite) any { return s.Bound })
	differs("machine", func(s *result.Suite) any { return fmt.Sprint(s.Machine.CPU, s.Machine.Cores) })
	return warnings
}

func (p *suitesPage) addRating(s *result.Suite, colour string, all []*result.Suite) {
	if s.Rating == nil {
		return
	}
	highest := 1
	for _, other := range all {
		if other.Rating != nil {
			highest = max(highest, other.Rating.Multiply)
		}
	}
	p.Ratings = append(p.Ratings, ratingRow{
		Name: s.Engine, Colour: colour, Text: s.DescribeRating(), Queries: len(s.Best()),
		Multiply: int64(s.Rating.Multiply), Width: full * float64(s.Rating.Multiply) / float64(highest),
	})
}

func (p *suitesPage) addTrials(s *result.Suite, colour string) {
	const none = "–"
	for _, t := range s.Best() {
		row := &trialRow{
			Name: s.Engine, Colour: colour, Verdict: t.Verdict(), Detail: t.DescribeScores(), Failed: !t.Passed,
			Multiply: words.Number(t.Multiply), Median: none, Tail: none, Latency: t.Latency,
		}
		if !t.AllRight() {
			row.Detail = t.Counts()
		}
		if t.Latency != nil {
			row.Median, row.Tail = micros(float64(t.Latency.P50)), micros(float64(t.Latency.P99))
		}
		p.addRow(t.Query, row)
	}
	for _, skipped := range s.Skipped {
		p.addRow(skipped.Query, &trialRow{
			Name: s.Engine, Colour: colour, Verdict: "skipped", Detail: skipped.Reason,
			Multiply: none, Median: none, Tail: none,
		})
	}
}

func (p *suitesPage) addRow(query string, row *trialRow) {
	i := slices.IndexFunc(p.Queries, func(q queryRows) bool { return q.Name == query })
	if i < 0 {
		i = len(p.Queries)
		p.Queries = append(p.Queries, queryRows{Name: query})
	}
	p.Queries[i].Rows = append(p.Queries[i].Rows, row)
}

// placeTrials scales the axis of latency to fit all the trials.
func (p *suitesPage) placeTrials() {
	var timed []*trialRow
	least, most := math.Inf(1), 0.0
	for _, q := range p.Queries {
		for _, row := range q.Rows {
			if row.Latency != nil {
				timed = append(timed, row)
				least = min(least, float64(row.Latency.P25))
				most = max(most, float64(row.Latency.P99))
			}
		}
	}
	if len(timed) == 0 {
		return
	}
	ticks, place := narrowLogScale(least, most)
	p.LatencyAxis = ticks
	for _, row := range timed {
		row.P25At = place(float64(row.Latency.P25))
		row.P50At = place(float64(row.Latency.P50))
		row.P75At = place(float64(row.Latency.P75))
		row.P99At = place(float64(row.Latency.P99))
	}
}
