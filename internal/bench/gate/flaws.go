package gate

import (
	"slices"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/bench/result"
)

// flawsOf returns why some runs' figures cannot be trusted, however good they look. It gives each reason once.
func flawsOf(runs ...*result.Result) (flaws []string) {
	add := func(flaw string) {
		if !slices.Contains(flaws, flaw) {
			flaws = append(flaws, flaw)
		}
	}
	var lost int64
	for _, r := range runs {
		for _, reason := range r.Invalid {
			add("the run is invalid: " + reason)
		}
		hasFigures := r.Latency.EndToEndFromDue != nil && r.MessagesPerSecond > 0
		switch {
		case !hasFigures:
			add("no latency or rate was measured")
		case r.Answers == nil && 2*r.Negative > r.Measured: // A job may answer early, but no message arrives so.
			add("most messages seemed to arrive before they left, so the clocks disagree")
		}
		switch {
		case r.Answers == nil:
			lost += r.LostBeyondDrops()
		case !r.AllRight():
			add("the answers are " + r.Counts() + "; all must be correct")
		case r.Measured < r.Received:
			add(words.Count(r.Received-r.Measured, "answer") + " could not be timed; all must be")
		}
	}
	if lost > 0 {
		add("lost " + words.Count(lost, "message") + "; none may be lost, but for those of --drop")
	}
	return flaws
}
