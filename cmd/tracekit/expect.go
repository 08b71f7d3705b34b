package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/bench/expect"
	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/setting"
)

func expectFlags(s *expect.Settings) func(*pflag.FlagSet) {
	return func(flags *pflag.FlagSet) {
		flags.Var(parsed(&s.File, setting.NonEmpty, "FILE", ""), "expect",
			"compare the JSON output with these rows: Parquet, CSV or JSON lines")
		flags.StringSliceVar(&s.Key, "key", nil, "the `COLUMNS` that tell one row from another")
		flags.StringVar(&s.Due, "due", "", "time each row from when the replay reached the time in this `COLUMN`")
		flags.Var(parsed(&s.Tolerance, expect.ParseTolerance, "AMOUNT", ""), "tolerance",
			"how far a number may be off: 0.01, or 0.5%")
		flags.BoolVar(&s.Updates, "updates", false, "the job updates its results, so a key's last message counts")
	}
}

func checkExpectFlags(flags *pflag.FlagSet, s expect.Settings) error {
	for _, name := range []string{"key", "due", "tolerance", "updates"} {
		if s.File == "" && flags.Changed(name) {
			return usage(fmt.Errorf("--%s goes with --expect FILE", name))
		}
	}
	switch {
	case s.File == "":
	case isGiven(flags, "merge"):
		return usage(errors.New("--merge reads no messages, so leave --expect out"))
	case result.IsCSV(flags.Lookup("output").Value.String()):
		return usage(errors.New("a .csv has no columns for the verdict of --expect: write a .json"))
	case len(s.Key) == 0:
		return usage(errors.New("--expect needs --key: the columns that tell one row from another"))
	}
	return nil
}

func printAnswers(out *console, run *result.Result) {
	out.print("Expected %s: %s.", words.Count(run.Rows(), "row"), run.Counts())
	printDifferences(out, "The first differences", run.Answers)
	l := run.Latency.EndToEndFromDue
	if l == nil {
		return
	}
	out.print("\nFrom when the replay reached a row's time until the row came: p50 %s, p99 %s, max %s.",
		briefMicros(l.P50), briefMicros(l.P99), briefMicros(l.Max))
	if run.Negative > 0 {
		out.print("%s came before that, and counted with a latency of zero.", words.Count(run.Negative, "row"))
	}
}

func printDifferences(out *console, title string, answers *result.Answers) {
	if len(answers.Differences) == 0 {
		return
	}
	out.print("\n%s:", title)
	var rows [][]string
	for _, d := range answers.Differences {
		rows = append(rows, []string{d.Kind, d.Key, d.Detail})
	}
	out.printTable("lll", rows)
}

func briefMicros(micros int64) string {
	return brief(time.Duration(micros) * time.Microsecond).String()
}
