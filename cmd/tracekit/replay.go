package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/bench"
	"github.com/tracekit/tracekit/internal/bench/plan"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/describe"
	"github.com/tracekit/tracekit/internal/monitor"
	"github.com/tracekit/tracekit/internal/setting"
	"github.com/tracekit/tracekit/replay"
)

// replayFlags holds the flags of replay.
type replayFlags struct {
	sending         *sending
	in              *datasetArg
	stamping        bench.Stamping
	listening       listening
	stamped, asJSON bool
}

func replayCommand(out *console) *cobra.Command {
	s := newSending(out)
	f := &replayFlags{sending: s, in: newDatasetArg(out)}
	f.stamping = bench.Stamping{Warmup: plan.AutomaticWarmup, Note: out.note}
	f.stamping.Setup.Settings = plan.Values{}
	s.setters["warmup"] = setting.To(&f.stamping.Warmup, simtime.Parse)
	s.setters = f.stamping.Setup.Settings.Record(s.setters) // A stamped replay tells its readers how it was run.
	cmd := &cobra.Command{
		Use:   "replay DATASET",
		Short: "Send a dataset's messages to a broker or to standard output",
		Example: "  tracekit replay rush-hour --rate max | head\n" +
			"  tracekit replay rush-hour --to localhost:9092 --rate 60x --compression zstd\n" +
			"  tracekit replay rush-hour --config client.properties " +
			"--loop forever --spread --late 1%:30s --resume soak",
		Args: oneArgument("a dataset"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := s.resolve(); err != nil {
				return err
			}
			if s.options.CreateOnly && s.to.toStdout() {
				return usage(errors.New("--create-only needs a broker: name it with --to"))
			}
			if f.listening.tokenFile != "" && f.listening.address == "" {
				return usage(errors.New("--listen-token-file goes with --listen"))
			}
			if f.stamped {
				if err := usage(bench.CheckStamping(s.options), broker.CheckHeaders(s.to.broker)); err != nil {
					return err
				}
			} else if cmd.Flags().Changed("warmup") {
				return usage(errors.New("--warmup goes with --stamp"))
			}
			return f.run(cmd.Context(), args[0])
		},
	}
	groupFlags(cmd, "What to send", s.flags(spanSettings...), s.flags(filterSettings...), s.flags("shard"), f.in.flags)
	groupFlags(cmd, "When", s.flags(paceSettings...), s.flags(limitSettings...))
	groupFlags(cmd, "Realism and faults", s.flags(realismSettings...), s.flags("seed"))
	groupFlags(cmd, "Messages", s.flags(messageSettings...))
	groupFlags(cmd, "Topics", s.flags(topicSettings...))
	groupFlags(cmd, "Broker", s.brokerFlags)
	groupFlags(cmd, "Watching and steering", f.listening.flags, f.listening.steeringFlags)
	groupFlags(cmd, "Running", func(flags *pflag.FlagSet) {
		flags.StringVar(&s.options.Resume, "resume", "",
			"commit progress under `NAME`; the same command then carries on, exactly once")
		flags.BoolVar(&f.stamped, "stamp", false,
			"put a number and the time into a header of each message, for tracekit measure")
		s.flags("warmup")(flags)
		flags.BoolVar(&s.options.DryRun, "dry-run", false,
			"print the plan and check the topics, but send and create nothing")
		flags.BoolVar(&s.options.CreateOnly, "create-only", false,
			"create the topics and send nothing, so that a job can start first")
		flags.BoolVar(&f.asJSON, "json", false, "print the summary as JSON")
	})
	return cmd
}

func (f *replayFlags) run(ctx context.Context, name string) error {
	s := f.sending
	dataset, err := f.in.open(ctx, name)
	if err != nil {
		return err
	}
	defer dataset.Close()
	m := dataset.Manifest()
	if !m.Complete {
		s.out.warn(fmt.Sprintf("%s is incomplete: its capture ended early, and it holds %s",
			f.in.name, describe.Span(m)))
	}
	sink, disconnect, err := s.to.connect(ctx, s.options.DryRun)
	if err != nil {
		return err
	}
	defer disconnect()
	s.options.Progress = s.out.replayProgress
	if s.options.StartAt.IsZero() && !s.options.DryRun {
		s.options.Pause = s.out.spaceBar(s.to.toStdout())
	}
	if !f.stamped { // A measurement keeps to one worker, and to fewer pauses for the collector.
		s.options.Workers = broker.Workers(sink)
		collectSooner()
	}
	sink, stopListening, err := f.listen(ctx, sink)
	if err != nil {
		return err
	}
	defer stopListening()
	var summary replay.Summary
	if f.stamped && !s.options.CreateOnly {
		f.stamping.Broker = s.to.broker
		f.stamping.Setup.Dataset = f.in.name
		f.stamping.Setup.Digest = m.Digest
		summary, err = bench.Replay(ctx, dataset, sink, s.options, f.stamping)
	} else {
		summary, err = replay.Run(ctx, dataset, sink, s.options)
	}
	if err == nil && f.listening.monitor != nil {
		f.listening.monitor.SetDone(1)
	}
	if err != nil && summary.Sent == 0 {
		return err
	}
	return errors.Join(err, s.printSummary(summary, f.asJSON))
}

// listen serves the replay's monitor, if that is asked for, and returns the sink to use.
func (f *replayFlags) listen(ctx context.Context, sink replay.Sink) (_ replay.Sink, stop func(), err error) {
	if f.listening.address == "" {
		return sink, func() {}, nil
	}
	s := f.sending
	stop, err = f.listening.start(ctx, s.out, "replay", monitor.Steer(&s.options, f.stamped))
	if err != nil {
		return nil, nil, err
	}
	s.options.Progress = func(p replay.Progress) {
		f.listening.monitor.SetDone(p.Done)
		s.out.replayProgress(p)
	}
	return f.listening.monitor.Watch(sink, s.to.acknowledges()), stop, nil
}
