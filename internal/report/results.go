package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/bench/plan"
	"github.com/tracekit/tracekit/internal/bench/result"
)

type resultsPage struct {
	Title, Lead string
	Rows        []caseRow
	LatencyAxis []tick
	Panels      []panel
	Invalid     []string
	Caveats     []string
	Setup       [][2]string
}

// caseRow is a case's figures, and their places on the two axes, in percent.
type caseRow struct {
	*result.Case
	Name, Colour                       string
	Rate, Median, Quartiles, Tail, Own string
	Timely                             [2]string
	RateAt, P25At, P50At, P75At, P99At float64
}

// panel is the curves of as many cases as can be told apart.
type panel struct {
	Title  string
	Charts []chart
}

// WriteResults writes a page that compares runs.
func WriteResults(w io.Writer, title string, runs []*result.Result) error {
	cases := result.Compare(runs)
	p := resultsPage{
		Title: cmp.Or(title, "Benchmark results"), Setup: setup(runs), Caveats: result.CaveatsOf(cases),
		Lead: fmt.Sprintf("%s in %s, from %s", words.Count(len(cases), "case"), words.Count(len(runs), "run"), runs[0].Started.Format("2006-01-02 15:04 MST")),
	}
	shared := sharedSettings(runs)
	for i, name := range result.Labels(cases) {
		c := cases[i]
		own := maps.Clone(c.Runs[0].Settings)
		maps.DeleteFunc(own, func(name, _ string) bool { return shared[name] != "" })
		p.Rows = append(p.Rows, caseRow{
			Case: c, Name: name, Own: flagsOf(own), Rate: words.Rate(c.MessagesPerSecond.Median) + " " + c.MessagesPerSecond.String(),
			Median: micros(c.P50.Median) + " " + c.P50.String(), Quartiles: micros(c.P75.Median - c.P25.Median), Tail: micros(c.P99.Median) + " " + c.P99.String(),
			Timely: [2]string{words.Share(c.Within100ms.Median), words.Share(c.Within2s.Median)},
		})
		for _, r := range c.Runs {
			for _, reason := range r.Invalid {
				p.Invalid = append(p.Invalid, name+": "+reason)
			}
		}
	}
	p.placeRows()
	p.addPanels()
	return pageTemplate.ExecuteTemplate(w, "results", p)
}

func (p *resultsPage) placeRows() {
	least, most, fastest := math.Inf(1), 0.0, 1.0
	for _, r := range p.Rows {
		least, most, fastest = min(least, r.P25.Median), max(most, r.P99.Median), max(fastest, r.MessagesPerSecond.Median)
	}
	var place func(float64) float64
	p.LatencyAxis, place = logScale(least, most, 100)
	for i := range p.Rows {
		r := &p.Rows[i]
		r.RateAt, r.P25At, r.P50At, r.P75At, r.P99At = 100*r.MessagesPerSecond.Median/fastest, place(r.P25.Median), place(r.P50.Median), place(r.P75.Median), place(r.P99.Median)
	}
}

// addPanels sets the brokers against each other, case by case, where there are too many curves for one panel.
func (p *resultsPage) addPanels() {
	byName := len(p.Rows) > len(palette) && slices.ContainsFunc(p.Rows, func(r caseRow) bool { return r.Broker != p.Rows[0].Broker })
	groups, order := map[string][]*caseRow{}, []string(nil)
	for i := range p.Rows {
		title := ""
		if byName {
			title = p.Rows[i].Case.Name
		}
		if groups[title] == nil {
			order = append(order, title)
		}
		groups[title] = append(groups[title], &p.Rows[i])
	}
	for _, title := range order {
		for rows := range slices.Chunk(groups[title], len(palette)) {
			for i, r := range rows {
				r.Colour = palette[i]
			}
			p.Panels = append(p.Panels, panel{title, []chart{percentileChart(rows), completionChart(rows), latencyOverTime(rows), throughputOverTime(rows)}})
		}
	}
}

func sharedSettings(runs []*result.Result) plan.Values {
	shared := maps.Clone(runs[0].Settings)
	for _, r := range runs {
		maps.DeleteFunc(shared, func(name, value string) bool { return r.Settings[name] != value })
	}
	return shared
}

func flagsOf(settings plan.Values) string {
	var flags []string
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		flags = append(flags, name+"="+settings[name])
	}
	return strings.Join(flags, ", ")
}

func setup(runs []*result.Result) (rows [][2]string) {
	add := func(what, text string) {
		if row := [2]string{what, text}; strings.TrimSpace(text) != "" && !slices.Contains(rows, row) {
			rows = append(rows, row)
		}
	}
	for _, r := range runs {
		add("Dataset", r.Digest)
		add("Broker", r.Broker.String())
		if r.Via != nil {
			add("Relayed from", r.Via.String())
		}
		for _, m := range r.Machines {
			add("Machine", fmt.Sprintf("%s, %s, %s, %s; %s", m.CPU, words.Count(m.Cores, "core"), words.Bytes(m.MemoryBytes), m.System, flagsOf(m.Versions)))
		}
	}
	add("All cases", flagsOf(sharedSettings(runs)))
	return rows
}
