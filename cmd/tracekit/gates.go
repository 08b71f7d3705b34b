package main

import (
	"errors"

	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/base/verdict"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/bench/gate"
	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/setting"
	"github.com/tracekit/tracekit/internal/twin/score"
)

const gatesTitle = "Gates, which exit 1 if missed"

// gateFlags adds the gates of bench and measure. boundUsage is the help for --bound.
func gateFlags(s *gate.Settings, boundUsage string) func(*pflag.FlagSet) {
	s.Regression = gate.DefaultRegression
	return func(flags *pflag.FlagSet) {
		flags.Var(repeated(&s.Bounds, result.ParseBound, "BOUND"), "bound", boundUsage)
		flags.Var(parsed(&s.Baseline, setting.NonEmpty, "FILE", ""), "baseline",
			"be no worse than this result in rate, p50 and p99")
		flags.Var(parsed(&s.Regression, setting.Increase, "SHARE", words.Percent(s.Regression)), "max-regression",
			"how much worse than the baseline a figure may be")
	}
}

func checkGateFlags(flags *pflag.FlagSet, s gate.Settings) error {
	switch {
	case s.Baseline == "" && flags.Changed("max-regression"):
		return usage(errors.New("--max-regression goes with --baseline FILE"))
	case !s.Any():
	case isGiven(flags, "expect") && !isGiven(flags, "due"):
		return usage(errors.New("--bound and --baseline need the answers to be timed: name a column with --due"))
	case isGiven(flags, "group"):
		return usage(errors.New("a member of a --group cannot tell what was lost: " +
			"give --bound and --baseline to measure --merge"))
	}
	return nil
}

func thresholdFlags(t *score.Thresholds) func(*pflag.FlagSet) {
	return func(flags *pflag.FlagSet) {
		flags.Func("min-precision", "the least `SHARE` of reported events that are right, such as 95%",
			setting.Optional(&t.Precision, setting.Share))
		flags.Func("min-recall", "the least `SHARE` of true events that are reported",
			setting.Optional(&t.Recall, setting.Share))
		flags.Var(repeated(&t.Timing, score.ParseTimingLimit, "TIME"), "max-timing-error",
			"the most on average; or p95:TIME, or max:TIME")
	}
}

// printVerdict prints any verdict. Beside JSON, which has it already, it prints only the warnings.
func printVerdict(out *console, v *verdict.Verdict, asJSON bool) {
	if v == nil {
		return
	}
	for _, warning := range v.Warnings {
		out.warn(warning)
	}
	if asJSON {
		return
	}
	var rows [][]string
	for _, check := range v.Checks {
		outcome := "MISSED"
		if check.Passed {
			outcome = "passed"
		}
		rows = append(rows, []string{outcome, check.Case, check.Gate, check.Detail})
	}
	out.print("\nGates:")
	out.printTable("llll", rows)
}
