package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/bench"
	"github.com/tracekit/tracekit/internal/bench/expect"
	"github.com/tracekit/tracekit/internal/bench/gate"
	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/setting"
)

// measureFlags holds the flags of measure.
type measureFlags struct {
	config               bench.Measuring
	from                 destination
	sender, senderConfig string
	output               resultOutput
	expected             expect.Settings
	gateSettings         gate.Settings
	gates                *gate.Gates
}

func measureCommand(out *console) *cobra.Command {
	f := &measureFlags{
		config: bench.Measuring{Progress: out.measureProgress, Note: out.note, Warn: out.warn},
		from:   newDestination(out),
		output: resultOutput{out: out},
	}
	c := &f.config
	var merge bool
	cmd := &cobra.Command{
		Use:   "measure --from HOST:PORT",
		Short: "Measure a stamped replay, or judge a stream job's output",
		Long:  "Read the messages of replay --stamp until it has ended. Start this first.",
		Example: "  tracekit measure --from kafka:9092 -o result.json\n" +
			"  tracekit measure --from kafka:9092 --topic counts --expect counts.parquet --key id,end --due end\n" +
			"  tracekit measure --merge reader-1.json reader-2.json -o whole.json",
		RunE: func(cmd *cobra.Command, args []string) error {
			if merge != (len(args) > 0) {
				return usage(errors.New("name a broker with --from, or result files with --merge"))
			}
			if err := f.output.check(); err != nil {
				return err
			}
			if err := checkExpectFlags(cmd.Flags(), f.expected); err != nil {
				return err
			}
			if err := f.loadGates(cmd.Flags()); err != nil {
				return err
			}
			if merge {
				return f.merge(args)
			}
			if !isGiven(cmd.Flags(), "sender-prefix") {
				c.SenderPrefix = c.Prefix
			}
			return f.run(cmd.Context())
		},
	}
	groupFlags(cmd, "What to read", func(flags *pflag.FlagSet) {
		flags.Var(addressFlag(&f.from.address), "from", "the broker, as for replay's --to")
		flags.StringSliceVar(&c.Topics, "topic", nil, "read these `NAMES` (default: replay's four)")
		flags.StringVar(&c.Prefix, "topic-prefix", "", "put `TEXT` before each topic's name")
		flags.StringVar(&c.Group, "group", "", "share the messages with the other readers of this `NAME`")
		flags.Int32Var(&c.Run, "run", 0, "follow the run with this `ID` (default: the first to be seen)")
		flags.BoolVar(&c.FromStart, "from-start", false, "count the latest stored run, or judge all that is stored")
		flags.Var(positiveTimeFlag(&c.Duration), "duration", "stop after this long")
		flags.StringVar(&f.from.settings.QoS, "qos", "", "subscribe to MQTT at this `LEVEL`: 0, 1 (default) or 2")
		flags.AddFlag(settingFlag("drain", setting.To(&c.Drain, setting.PositiveTime)))
	}, f.from.accessFlags)
	groupFlags(cmd, "A job's answers", expectFlags(&f.expected))
	groupFlags(cmd, "Where the replay writes, if not there", func(flags *pflag.FlagSet) {
		flags.Var(addressFlag(&f.sender), "sender", "its broker")
		flags.StringVar(&f.senderConfig, "sender-config", "", "read that broker's client properties from `FILE`")
		flags.StringVar(&c.SenderPrefix, "sender-prefix", "", "its --topic-prefix, a `TEXT`")
	})
	groupFlags(cmd, "Results", f.output.flags, func(flags *pflag.FlagSet) {
		flags.BoolVar(&merge, "merge", false, "read nothing, and make one result of the files that follow")
	})
	groupFlags(cmd, gatesTitle, gateFlags(&f.gateSettings, "a latency from the due time, such as p99:50ms"))
	return cmd
}

func (f *measureFlags) loadGates(flags *pflag.FlagSet) (err error) {
	if err := checkGateFlags(flags, f.gateSettings); err != nil {
		return err
	}
	f.gates, err = gate.Load(f.gateSettings, false)
	return err
}

// finish applies the gates to a run that ended with runErr, and then prints and saves it.
func (f *measureFlags) finish(r *result.Result, runErr error) error {
	record := result.NewRecord(r)
	err := f.gates.Apply(record, runErr)
	return errors.Join(err, f.output.write(record))
}

func (f *measureFlags) run(ctx context.Context) (err error) {
	if err := f.from.resolveBroker("from", nil); err != nil {
		return err
	}
	c := f.config
	c.From = f.from.broker
	c.Sender = f.from.broker
	if f.sender != "" || f.senderConfig != "" {
		c.Sender, err = f.from.second("sender", f.sender, f.senderConfig)
		if err != nil {
			return err
		}
	}
	if f.expected.File != "" {
		return f.judge(ctx, c)
	}
	r, err := bench.Measure(ctx, c)
	if r == nil {
		return err
	}
	return f.finish(r, err)
}

func (f *measureFlags) judge(ctx context.Context, c bench.Measuring) error {
	if err := c.CheckJudging(); err != nil {
		return err
	}
	checker, err := expect.Load(ctx, f.expected)
	if err != nil {
		return err
	}
	c.Bounds = f.gateSettings.Bounds
	r, err := bench.Judge(ctx, c, checker)
	if r == nil {
		return err
	}
	if err == nil && !r.AllRight() {
		err = errors.New("the job's output differs from " + f.expected.File)
	}
	return f.finish(r, err)
}

func (f *measureFlags) merge(paths []string) error {
	whole, err := result.MergeFiles(paths)
	if err != nil {
		return err
	}
	if whole.Lost > whole.Injected.Dropped {
		f.output.out.note("what a group's member got counts as lost unless its result is among these")
	}
	return f.finish(whole, nil)
}
