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
	// Warnings are what makes a figure doubtful, and Noise says how far the runs can show their own noise.
	Warnings    []string
	Noise       string
	Comparisons []comparison
	LatencyAxis []tick
	Panels      []panel
	// MixesBrokers says that the wire bytes are not all counted alike.
	MixesBrokers bool
	Setup        [][2]string
}

// caseRow is a case's figures, and their places on the axis of latency.
type caseRow struct {
	caseName
	Case   *result.Case
	Colour string
	// Marks are the warnings on the case, in a few words.
	Marks []string
	// Own lists the settings that this case does not share with all the others, unless its name has them.
	Own string

	// These are dashes where nothing was measured.
	Rate, Median, Tail, Wire                            figure
	Payload, WireRate, Quartiles, Within100ms, Within2s string

	P25At, P50At, P75At, P99At float64
}

// figure is a median of the runs, and half their range.
type figure struct{ Median, Spread string }

// panel is the curves of as many cases as can be told apart.
type panel struct {
	Title  string
	Charts []chart
}

// writeResults writes a page that compares runs.
func writeResults(w io.Writer, series *result.Record) error {
	cases, runs := series.Cases, series.Runs
	p := resultsPage{
		Title: cmp.Or(series.Title, "Benchmark results"),
		Lead: fmt.Sprintf("%s in %s, from %s", words.Count(len(cases), "case"), words.Count(len(runs), "run"),
			runs[0].Started.Format("2006-01-02 15:04 MST")),
		Noise: noiseNote(cases),
		Setup: setup(runs),
	}
	shared := sharedSettings(runs)
	for i, name := range nameCases(cases) {
		row := newCaseRow(name, cases[i], shared)
		p.Rows = append(p.Rows, row)
		p.Warnings = append(p.Warnings, row.warnings()...)
		p.MixesBrokers = p.MixesBrokers || cases[i].Runs[0].Broker.Kind != runs[0].Broker.Kind
	}
	for _, name := range series.Failed {
		p.Warnings = append(p.Warnings, name+": could not be run.")
	}
	p.placeRows()
	for _, g := range p.groups() {
		p.addPanels(g)
		if len(g.rows) > 1 {
			p.Comparisons = append(p.Comparisons, compareRows(g.rows))
		}
	}
	return pageTemplate.ExecuteTemplate(w, "results", p)
}

func newCaseRow(name caseName, c *result.Case, shared plan.Values) caseRow {
	const none = "–"
	own := maps.Clone(c.Runs[0].Settings)
	maps.DeleteFunc(own, func(setting, value string) bool {
		return shared[setting] != "" || says(name.Name, setting+"="+value)
	})
	r := caseRow{
		caseName: name, Case: c, Marks: marksOf(c), Own: flagsOf(own),
		Rate: figure{none, ""}, Median: figure{none, ""}, Tail: figure{none, ""}, Wire: figure{none, ""},
		Payload: none, WireRate: none, Quartiles: none, Within100ms: none, Within2s: none,
	}
	if c.Measured == 0 {
		return r
	}
	r.Rate = figure{words.Rate(c.MessagesPerSecond.Median), c.MessagesPerSecond.String()}
	r.Median = figure{micros(c.P50.Median), c.P50.String()}
	r.Tail = figure{micros(c.P99.Median), c.P99.String()}
	r.Payload = size(c.PayloadBytes.Median)
	r.Quartiles = micros(c.P75.Median - c.P25.Median)
	r.Within100ms = words.Share(c.Within100ms.Median)
	r.Within2s = words.Share(c.Within2s.Median)
	if c.WireBytes.Median > 0 {
		r.Wire = figure{size(c.WireBytes.Median), c.WireBytes.String()}
		r.WireRate = size(c.WireBytes.Median*c.MessagesPerSecond.Median) + "/s"
	}
	return r
}

func size(bytes float64) string { return words.Bytes(int64(math.Round(bytes))) }

// placeRows scales the axis of latency to fit all the cases.
func (p *resultsPage) placeRows() {
	least, most := math.Inf(1), 0.0
	for _, r := range p.Rows {
		if r.Case.Measured > 0 {
			least = min(least, r.Case.P25.Median)
			most = max(most, r.Case.P99.Median)
		}
	}
	if math.IsInf(least, 1) {
		return
	}
	ticks, place := narrowLogScale(least, most)
	p.LatencyAxis = ticks
	for i := range p.Rows {
		r := &p.Rows[i]
		r.P25At = place(r.Case.P25.Median)
		r.P50At = place(r.Case.P50.Median)
		r.P75At = place(r.Case.P75.Median)
		r.P99At = place(r.Case.P99.Median)
	}
}

// narrowLogScale is for an axis within a table, which has room for few labels on paper.
func narrowLogScale(least, most float64) (ticks []tick, place func(float64) float64) {
	ticks, place = logScale(least, most)
	const mostTickLabels = 4
	every := (len(ticks) + mostTickLabels - 1) / mostTickLabels
	for i := range ticks {
		if i%every != 0 {
			ticks[i].Label = ""
		}
	}
	return ticks, place
}

// group is cases that are set against each other.
type group struct {
	title string
	rows  []*caseRow
}

// groups has the cases that measured something. Where there are too many for one panel, and several brokers, each of
// the plan's cases is a group, which sets the brokers against each other.
func (p *resultsPage) groups() (groups []*group) {
	otherBroker := func(r caseRow) bool { return r.Case.Broker != p.Rows[0].Case.Broker }
	isNamed := func(r caseRow) bool { return nameInPlan(r.Case) != "" }
	byName := len(p.Rows) > len(palette) && slices.ContainsFunc(p.Rows, otherBroker) &&
		slices.ContainsFunc(p.Rows, isNamed)
	byTitle := map[string]*group{}
	for i := range p.Rows {
		r := &p.Rows[i]
		if r.Case.Measured == 0 {
			continue
		}
		title := ""
		if byName {
			title = nameInPlan(r.Case)
		}
		if byTitle[title] == nil {
			byTitle[title] = &group{title: title}
			groups = append(groups, byTitle[title])
		}
		byTitle[title].rows = append(byTitle[title].rows, r)
	}
	return groups
}

func (p *resultsPage) addPanels(g *group) {
	for rows := range slices.Chunk(g.rows, len(palette)) {
		for i, r := range rows {
			r.Colour = palette[i]
		}
		p.Panels = append(p.Panels, panel{g.title, []chart{
			percentileChart(rows), completionChart(rows), latencyOverTime(rows), throughputOverTime(rows),
		}})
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
			add("Machine", hardware(m)+"; "+flagsOf(m.Versions))
		}
	}
	add("All cases", flagsOf(sharedSettings(runs)))
	return rows
}

func hardware(m result.Machine) string {
	memory := unbroken(words.Bytes(m.MemoryBytes))
	return fmt.Sprintf("%s, %s, %s, %s", m.CPU, words.Count(m.Cores, "core"), memory, m.System)
}
