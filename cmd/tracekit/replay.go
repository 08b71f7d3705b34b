package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/words"
	"github.com/tracekit/tracekit/replay"
)

func replayCommand(out *console) *cobra.Command {
	s := newSending(out)
	o := &s.options
	in := &input{out: out}
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "replay DATASET",
		Short: "Send a dataset's messages to Kafka or to standard output",
		Example: "  tracekit replay rush-hour --rate max | head\n" +
			"  tracekit replay rush-hour --to localhost:9092 --rate 60x --compression zstd\n" +
			"  tracekit replay rush-hour --config client.properties --loop forever --spread --late 1%:30s --resume soak",
		Args: oneArgument("a dataset"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := s.resolve(); err != nil {
				return err
			}
			dataset, err := in.open(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			defer dataset.Close()
			if m := dataset.Manifest(); !m.Complete {
				out.warn(fmt.Sprintf("%s is incomplete: its capture ended early, and it holds %s", in.name, words.Span(m)))
			}
			sink, disconnect, err := s.connect(cmd.Context(), o.DryRun)
			if err != nil {
				return err
			}
			defer disconnect()
			o.Progress = replayProgress(out)
			if o.StartAt.IsZero() && !o.DryRun {
				o.Pause = out.spaceBar(s.toStdout())
			}
			summary, err := replay.Run(cmd.Context(), dataset, sink, *o)
			if err != nil && summary.Sent == 0 {
				return err
			}
			return errors.Join(err, s.printSummary(summary, asJSON))
		},
	}
	groupFlags(cmd, "What to send", func(flags *pflag.FlagSet) {
		flags.Var(timeFlag(&o.Begin), "begin", "start after this simulation time: 32400, 9h or 09:00")
		flags.Var(parsed(&o.End, positiveTime, "TIME", ""), "end", "stop at this simulation time")
		flags.Var(parsed(&o.Laps, parseLaps, "N", "1"), "loop", "play N laps, or forever, with new vehicle ids on each")
	}, s.selectionFlags, in.flags)
	groupFlags(cmd, "When", s.paceFlags, func(flags *pflag.FlagSet) {
		flags.Var(parsed(&o.Duration, positiveTime, "TIME", ""), "duration", "stop after this much wall-clock time")
	})
	groupFlags(cmd, "Realism and faults", func(flags *pflag.FlagSet) { s.realismFlags(flags, "seed") })
	groupFlags(cmd, "Messages", s.messageFlags)
	groupFlags(cmd, "Topics", s.topicFlags)
	groupFlags(cmd, "Kafka", s.kafkaFlags)
	groupFlags(cmd, "Running", func(flags *pflag.FlagSet) {
		flags.StringVar(&o.Resume, "resume", "", "commit progress under `NAME`; the same command then carries on, exactly once")
		flags.BoolVar(&o.DryRun, "dry-run", false, "print the plan and check the topics, but send and create nothing")
		flags.BoolVar(&asJSON, "json", false, "print the summary as JSON")
	})
	return cmd
}
