package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/bench"
	"github.com/tracekit/tracekit/internal/bench/plan"
	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/broker/auth"
	"github.com/tracekit/tracekit/internal/setting"
)

func benchCommand(out *console) *cobra.Command {
	in := newDatasetArg(out)
	output := &resultOutput{out: out}
	r := &bench.Request{
		Access:      new(auth.Access),
		Settings:    plan.Values{},
		Progress:    out.replayProgress,
		EndProgress: out.endProgress,
		Finished:    func(label string, run *result.Result) { out.say("%s: %s", label, runLine(run)) },
		Note:        out.note,
		Warn:        out.warn,
	}
	cmd := &cobra.Command{
		Use:   "bench [DATASET] --to HOST:PORT",
		Short: "Replay, read back, and measure a broker's throughput, latency and delivery",
		Long: "Replay into topics of its own, read them back, and remove them.\n" +
			"With no --rate, --duration or --messages, it sends " + plan.DefaultDuration.String() + " in real time.",
		Example: "  tracekit bench rush-hour --to localhost:9092 --rate 60x --compression zstd -o zstd.json\n" +
			"  tracekit bench --synthetic 1000 --publishers 1000 --to localhost:9092\n" +
			"  tracekit bench rush-hour --to localhost:9092 --find-max --bound p99:50ms\n" +
			"  tracekit bench rush-hour --to localhost:9092 --plan examples/study.yaml -o study.json\n" +
			"  tracekit bench --rerun zstd.json --baseline zstd.json --max-regression 20%",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			r.Dataset = args[0]
			return oneArgument("a dataset")(cmd, args)
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := checkGateFlags(cmd.Flags(), r.Gates); err != nil {
				return err
			}
			r.Input = in.options
			return runBench(cmd.Context(), *r, output)
		},
	}
	groupFlags(cmd, "Brokers", benchBrokerFlags(r), accessFlags(r.Access))
	groupFlags(cmd, "Runs and results", seriesFlags(r), output.flags, in.flags)
	groupFlags(cmd, gatesTitle, gateFlags(&r.Gates,
		"a latency from the due time; with --find-max no gate, "+
			"but what the search keeps to (default "+bench.DefaultBound.String()+")"))

	// These flags are only checked and recorded here. Each case reads them again, together with a plan's settings.
	setters := r.Settings.Record(plan.NewSettings().Setters())
	group := func(title string, names ...[]string) {
		groupFlags(cmd, title, settingFlags(setters, slices.Concat(names...)...))
	}
	group("When", paceSettings, limitSettings, []string{"warmup", "drain"})
	group("Connections", []string{"publishers", "subscribers", "consumers"})
	group("Producer and topics", tuningSettings, topicSettings, []string{"split"})
	group("What to send", spanSettings, filterSettings)
	group("Synthetic sensors, in place of a dataset", []string{"synthetic", "sensor-rate", "sensor-bytes"})
	group("Messages and faults", messageSettings, realismSettings, []string{"seed"})
	return cmd
}

func benchBrokerFlags(r *bench.Request) func(*pflag.FlagSet) {
	addAddress := func(text string) error {
		address, err := setting.NonEmpty(text)
		if !slices.Contains(r.Addresses, address) {
			r.Addresses = append(r.Addresses, address)
		}
		return err
	}
	return func(flags *pflag.FlagSet) {
		flags.Func("to", "the `BROKER`, as for replay; repeat it to run on each of several", addAddress)
		flags.Var(addressFlag(&r.Via), "via", "send all but the loops through this broker, and relay them")
		flags.StringVar(&r.ViaConfig, "via-config", "", "read that broker's client properties from `FILE`")
		flags.StringVar(&r.TopicPrefix, "topic-prefix", "",
			"put `TEXT` before the names of the run's topics and groups")
		flags.BoolVar(&r.KeepTopics, "keep-topics", false, "leave the run's topics, to look into them")
	}
}

func seriesFlags(r *bench.Request) func(*pflag.FlagSet) {
	return func(flags *pflag.FlagSet) {
		flags.StringVar(&r.PlanFile, "plan", "", "run the cases in `FILE`; flags win over its settings")
		flags.Var(parsed(&r.Repeats, setting.Count, "N", ""), "repeats",
			"run each case N times, by turns, and give medians")
		flags.StringVar(&r.RerunFile, "rerun", "", "repeat what the result `FILE` records; flags win")
		flags.BoolVar(&r.FindMax, "find-max", false, "search for the highest rate that keeps to --bound")
	}
}

func runBench(ctx context.Context, r bench.Request, output *resultOutput) error {
	job, err := bench.NewJob(r)
	if err != nil {
		return err
	}
	if err := output.check(); err != nil {
		return err
	}
	record, err := job.Run(ctx)
	if record == nil {
		return err
	}
	return errors.Join(err, output.write(record))
}
