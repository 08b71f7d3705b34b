package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/bench"
	"github.com/tracekit/tracekit/internal/describe"
	"github.com/tracekit/tracekit/replay"
)

func replayCommand(out *console) *cobra.Command {
	s := newSending(out)
	o := &s.options
	in := newDatasetArg(out)
	var asJSON, stamped bool
	stamping := bench.Stamping{Warmup: bench.AutomaticWarmup, Note: out.note}
	cmd := &cobra.Command{
		Use:   "replay DATASET",
		Short: "Send a dataset's messages to a broker or to standard output",
		Example: "  tracekit replay rush-hour --rate max | head\n" +
			"  tracekit replay rush-hour --to localhost:9092 --rate 60x --compression zstd\n" +
			"  tracekit replay rush-hour --config client.properties --loop forever --spread --late 1%:30s --resume soak",
		Args: oneArgument("a dataset"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := s.resolve(); err != nil {
				return err
			}
			if stamped {
				if err := usage(bench.CheckStamping(*o)); err != nil {
					return err
				}
			} else if cmd.Flags().Changed("warmup") {
				return usage(errors.New("--warmup goes with --stamp"))
			}
			dataset, err := in.open(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			defer dataset.Close()
			if m := dataset.Manifest(); !m.Complete {
				out.warn(fmt.Sprintf("%s is incomplete: its capture ended early, and it holds %s", in.name, describe.Span(m)))
			}
			sink, disconnect, err := s.connect(cmd.Context(), o.DryRun)
			if err != nil {
				return err
			}
			defer disconnect()
			o.Progress = out.replayProgress
			if o.StartAt.IsZero() && !o.DryRun {
				o.Pause = out.spaceBar(s.toStdout())
			}
			var summary replay.Summary
			if stamped {
				stamping.Broker, stamping.Setup.Dataset, stamping.Setup.Digest = s.broker, in.name, dataset.Manifest().Digest
				summary, err = bench.Replay(cmd.Context(), dataset, sink, *o, stamping)
			} else {
				summary, err = replay.Run(cmd.Context(), dataset, sink, *o)
			}
			if err != nil && summary.Sent == 0 {
				return err
			}
			return errors.Join(err, s.printSummary(summary, asJSON))
		},
	}
	groupFlags(cmd, "What to send", s.spanFlags, s.selectionFlags, in.flags)
	groupFlags(cmd, "When", s.paceFlags, s.limitFlags)
	groupFlags(cmd, "Realism and faults", func(flags *pflag.FlagSet) { s.realismFlags(flags, "seed") })
	groupFlags(cmd, "Messages", s.messageFlags)
	groupFlags(cmd, "Topics", s.topicFlags)
	groupFlags(cmd, "Broker", s.brokerFlags)
	groupFlags(cmd, "Running", func(flags *pflag.FlagSet) {
		flags.StringVar(&o.Resume, "resume", "", "commit progress under `NAME`; the same command then carries on, exactly once")
		flags.BoolVar(&stamped, "stamp", false, "put a number and the time into a header of each message, for tracekit measure")
		warmupFlag(flags, &stamping.Warmup)
		flags.BoolVar(&o.DryRun, "dry-run", false, "print the plan and check the topics, but send and create nothing")
		flags.BoolVar(&asJSON, "json", false, "print the summary as JSON")
	})
	stamping.Setup.Settings = recordSettings(cmd.Flags())
	return cmd
}
