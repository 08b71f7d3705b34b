package report

import (
	"fmt"
	"slices"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/bench/result"
)

// marksOf returns what is wrong with a case, in a few words each.
func marksOf(c *result.Case) (marks []string) {
	inRuns := func(what string, count int) string {
		if count == c.Repeats {
			return what
		}
		return fmt.Sprintf("%s in %d of %d runs", what, count, c.Repeats)
	}
	if c.Measured < c.Repeats {
		marks = append(marks, inRuns("measured nothing", c.Repeats-c.Measured))
	}
	if c.Lost > 0 {
		marks = append(marks, "lost "+words.Number(c.Lost))
	}
	if c.Invalid > 0 {
		marks = append(marks, inRuns("invalid", c.Invalid))
	}
	return marks
}

// warnings explains a case's marks, and adds its runs' caveats.
func (r *caseRow) warnings() (warnings []string) {
	add := func(text string) {
		if text = r.Name + ": " + text; !slices.Contains(warnings, text) {
			warnings = append(warnings, text)
		}
	}
	c := r.Case
	var dropped int64
	for _, run := range c.Runs {
		dropped += run.Injected.Dropped
		if run.Received == 0 {
			add("no message arrived, so nothing was measured.")
		}
		for _, reason := range run.Invalid {
			add("invalid: " + reason + ".")
		}
		for _, caveat := range run.Caveats() {
			add(caveat)
		}
	}
	if c.Lost > 0 {
		expected := c.Lost + c.Received
		text := fmt.Sprintf("lost %s of %s deliveries (%s), which the latencies leave out.",
			words.Number(c.Lost), words.Number(expected), words.Percent(float64(c.Lost)/float64(expected)))
		if dropped > 0 {
			text += fmt.Sprintf(" The sender dropped %s on purpose.", words.Count(dropped, "message"))
		}
		add(text)
	}
	return warnings
}

// noiseNote is empty where every case with figures has them from several runs.
func noiseNote(cases []*result.Case) string {
	var once, measured int
	for _, c := range cases {
		if c.Measured > 0 {
			measured++
		}
		if c.Measured == 1 {
			once++
		}
	}
	const remedy = " Measure again with --repeats 3."
	switch {
	case once == 0:
		return ""
	case measured == 1:
		return "One run cannot show the noise: the next may give other figures." + remedy
	case once == measured:
		return "Each case has one run, which cannot show the noise: a difference may be chance." + remedy
	default:
		return fmt.Sprintf("One run cannot show the noise, and that is all there is of %d of the %d cases.%s",
			once, measured, remedy)
	}
}
