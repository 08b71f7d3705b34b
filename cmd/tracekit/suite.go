package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/base/atomicfile"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/bench/suite"
	"github.com/tracekit/tracekit/internal/setting"
)

// suiteFlags holds the flags of suite.
type suiteFlags struct {
	out                  *console
	request              suite.Request
	to                   destination
	output, rerun, write string
	list, asJSON         bool
}

func suiteCommand(out *console) *cobra.Command {
	f := &suiteFlags{out: out, to: newDestination(out)}
	r := &f.request
	r.Note, r.Warn = out.note, out.warn
	r.Running = out.atExit
	r.Step = func(step string) { out.stepProgress(step)(-1) }
	r.Finished = func(t *result.Trial) {
		out.endProgress()
		out.say("%s at --multiply %d: %s", t.Query, t.Multiply, trialLine(t))
	}
	cmd := &cobra.Command{
		Use:   "suite DATASET --to HOST:PORT --job COMMAND",
		Short: "Put standard queries to a stream engine, and judge its answers and their latency",
		Long: "For each query, make the topics, start the job, replay, and compare its output with DuckDB's answer.\n" +
			"The job finds the query's files in $TRACEKIT_QUERY, and prints the line \"ready\" once it reads.",
		Example: "  tracekit suite minute --to localhost:9092 \\\n" +
			"    --job 'scripts/flink run \"$TRACEKIT_QUERY/tables.sql\" \"$TRACEKIT_QUERY/flink.sql\"'\n" +
			"  tracekit suite minute --to localhost:9092 --job ./my-engine --find-max -o rating.json\n" +
			"  tracekit suite --list",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 && (f.list || f.write != "" || f.rerun != "") {
				return nil
			}
			return oneArgument("a dataset")(cmd, args)
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			r.Dataset = cmd.Flags().Arg(0)
			return f.run(cmd.Context())
		},
	}
	groupFlags(cmd, "Queries", func(flags *pflag.FlagSet) {
		flags.StringSliceVar(&r.Queries, "query", nil, "run only these `NAMES`")
		flags.StringVar(&r.QueryDir, "queries", "", "take the queries from the folders in `DIR`")
		flags.BoolVar(&f.list, "list", false, "run nothing, and list the queries")
		flags.StringVar(&f.write, "write", "", "run nothing, and copy the standard queries into `DIR`")
	})
	groupFlags(cmd, "Engine and broker", func(flags *pflag.FlagSet) {
		flags.StringVar(&r.Job, "job", "", "the shell `COMMAND` that runs one query")
		flags.StringVar(&r.Engine, "engine", "", "the engine's `NAME` in the result")
		flags.Var(addressFlag(&f.to.address), "to", "the broker, as for replay")
		flags.StringVar(&r.TopicPrefix, "topic-prefix", "", "put `TEXT` before the names of the topics")
		flags.BoolVar(&r.KeepTopics, "keep-topics", false, "leave the topics, to look into them")
	}, f.to.accessFlags)
	groupFlags(cmd, "Load and results", f.loadFlags)
	return cmd
}

func (f *suiteFlags) loadFlags(flags *pflag.FlagSet) {
	r := &f.request
	flags.StringVar(&r.Rate, "rate", "", "replay at this `RATE` (default "+suite.DefaultRate+")")
	flags.AddFlag(settingFlag("multiply", setting.To(&r.Multiply, setting.Count)))
	flags.AddFlag(settingFlag("drain", setting.To(&r.Drain, setting.PositiveTime)))
	flags.Var(parsed(&r.Bound, result.ParseBound, "BOUND", ""), "bound",
		"a latency that each query must keep to (with --find-max, default "+suite.DefaultBound.String()+")")
	flags.BoolVar(&r.FindMax, "find-max", false, "find the rating: the largest --multiply at which all pass")
	flags.StringVar(&f.rerun, "rerun", "", "repeat what the result `FILE` records, with your own --job and --to")
	flags.StringVarP(&f.output, "output", "o", "", "write the result to `FILE`, which must be new")
	flags.BoolVar(&f.asJSON, "json", false, "print the result as JSON")
}

func (f *suiteFlags) run(ctx context.Context) error {
	switch {
	case f.write != "":
		if err := suite.WriteStandard(f.write); err != nil {
			return err
		}
		f.out.print("Wrote the standard queries. To run those, add --queries %s.", words.Shell(f.write))
		return nil
	case f.list:
		return f.printQueries()
	}
	if err := f.resolve(); err != nil {
		return err
	}
	record, err := suite.Run(ctx, f.request)
	if record == nil {
		return err
	}
	if failed := record.Failed(); err == nil && len(failed) > 0 {
		err = errors.New("not every query has passed: " + strings.Join(failed, ", "))
	}
	if f.output != "" {
		err = errors.Join(err, record.Save(f.output))
	}
	if f.asJSON {
		return errors.Join(err, f.out.printJSON(record))
	}
	printSuite(f.out, record)
	return err
}

func (f *suiteFlags) resolve() error {
	if strings.TrimSpace(f.request.Job) == "" {
		return usage(errors.New("give the command that runs a query with --job"))
	}
	if f.output != "" && !hasExtension(f.output, ".json") {
		return usage(errors.New("a suite's result is a .json, which tracekit report draws"))
	}
	if err := f.to.resolveBroker("to", nil); err != nil {
		return err
	}
	f.request.Broker = f.to.broker
	if f.rerun != "" {
		earlier, err := result.ReadSuite(f.rerun)
		if err != nil {
			return err
		}
		f.request.Repeat(earlier)
	}
	if f.output == "" {
		return nil
	}
	return atomicfile.CheckNew(f.output)
}

func (f *suiteFlags) printQueries() error {
	queries, err := suite.ReadQueries(f.request.QueryDir, f.request.Queries)
	if err != nil {
		return err
	}
	if f.asJSON {
		return f.out.printJSON(queries)
	}
	var rows [][]string
	for _, q := range queries {
		rows = append(rows, []string{q.Name, q.Question})
	}
	f.out.printTable("ll", rows)
	return nil
}

func trialLine(t *result.Trial) string {
	if t.Latency == nil {
		return t.Verdict()
	}
	return fmt.Sprintf("%s, p99 %s", t.Verdict(), briefMicros(t.Latency.P99))
}

func printSuite(out *console, s *result.Suite) {
	rows := [][]string{{"query", "multiply", "sent", "correct", "wrong", "missing", "extra", "p50", "p99", ""}}
	for _, t := range s.Best() {
		p50, p99 := "-", "-"
		if t.Latency != nil {
			p50, p99 = briefMicros(t.Latency.P50), briefMicros(t.Latency.P99)
		}
		rows = append(rows, []string{
			t.Query, words.Number(t.Multiply), words.Number(t.Sent), words.Number(t.Correct), words.Number(t.Wrong),
			words.Number(t.Missing), words.Number(t.Extra), p50, p99, t.Verdict(),
		})
	}
	out.printTable("lrrrrrrrrl", rows)
	for _, t := range s.Best() {
		if len(t.Scores) > 0 {
			out.print("\nThe score of %s: %s.", t.Query, t.DescribeScores())
		}
		printDifferences(out, "The first differences in "+t.Query, &t.Answers)
		for _, reason := range t.Invalid {
			out.warn("the trial of " + t.Query + " is invalid: " + reason)
		}
	}
	for _, skipped := range s.Skipped {
		out.print("\nSkipped %s: %s.", skipped.Query, skipped.Reason)
	}
	if s.Rating != nil {
		out.print("\n%s", s.DescribeRating())
	}
}
