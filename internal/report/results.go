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
	Case         *result.Case
	Name, Colour string
	// Own lists the settings that this case does not share with all the others.
	Own string

	Rate, Median, Quartiles, Tail string
	Within100ms, Within2s         string

	RateAt, P25At, P50At, P75At, P99At float64
}

// panel is the curves of as many cases as can be told apart.
type panel struct {
	Title  string
	Charts []chart
}

// writeResults writes a page that compares runs.
func writeResults(w io.Writer, title string, runs []*result.Result) error {
	cases := result.Compare(runs)
	p := resultsPage{
		Title: cmp.Or(title, "Benchmark results"),
		Lead: fmt.Sprintf("%s in %s, from %s", words.Count(len(cases), "case"), words.Count(len(runs), "run"),
			runs[0].Started.Format("2006-01-02 15:04 MST")),
		Setup:   setup(runs),
		Caveats: result.CaveatsOf(cases),
	}
	shared := sharedSettings(runs)
	for i, name := range result.Labels(cases) {
		c := cases[i]
		p.Rows = append(p.Rows, newCaseRow(name, c, shared))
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

func newCaseRow(name string, c *result.Case, shared plan.Values) caseRow {
	own := maps.Clone(c.Runs[0].Settings)
	maps.DeleteFunc(own, func(name, _ string) bool { return shared[name] != "" })
	return caseRow{
		Case:        c,
		Name:        name,
		Own:         flagsOf(own),
		Rate:        words.Rate(c.MessagesPerSecond.Median) + " " + c.MessagesPerSecond.String(),
		Median:      micros(c.P50.Median) + " " + c.P50.String(),
		Quartiles:   micros(c.P75.Median - c.P25.Median),
		Tail:        micros(c.P99.Median) + " " + c.P99.String(),
		Within100ms: words.Share(c.Within100ms.Median),
		Within2s:    words.Share(c.Within2s.Median),
	}
}

// placeRows scales the axes of rate and latency to fit all the cases.
func (p *resultsPage) placeRows() {
	least, most := math.Inf(1), 0.0
	fastest := 1.0
	for _, r := range p.Rows {
		least = min(least, r.Case.P25.Median)
		most = max(most, r.Case.P99.Median)
		fastest = max(fastest, r.Case.MessagesPerSecond.Median)
	}
	ticks, place := logScale(least, most, 100)
	p.LatencyAxis = ticks
	for i := range p.Rows {
		r := &p.Rows[i]
		r.RateAt = 100 * r.Case.MessagesPerSecond.Median / fastest
		r.P25At = place(r.Case.P25.Median)
		r.P50At = place(r.Case.P50.Median)
		r.P75At = place(r.Case.P75.Median)
		r.P99At = place(r.Case.P99.Median)
	}
}

// addPanels draws the curves. Where there are too many for one panel, and several brokers, each of the plan's cases
// gets a panel that sets the brokers against each other.
func (p *resultsPage) addPanels() {
	otherBroker := func(r caseRow) bool { return r.Case.Broker != p.Rows[0].Case.Broker }
	byName := len(p.Rows) > len(palette) && slices.ContainsFunc(p.Rows, otherBroker)
	groups := map[string][]*caseRow{}
	var order []string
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
			p.Panels = append(p.Panels, panel{title, []chart{
				percentileChart(rows), completionChart(rows), latencyOverTime(rows), throughputOverTime(rows),
			}})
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

// flagsOf lists names with their values, in order.
func flagsOf(settings map[string]string) string {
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
			add("Machine", fmt.Sprintf("%s, %s, %s, %s; %s",
				m.CPU, words.Count(m.Cores, "core"), words.Bytes(m.MemoryBytes), m.System, flagsOf(m.Versions)))
		}
	}
	add("All cases", flagsOf(sharedSettings(runs)))
	return rows
}
