package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/bench"
	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
)

type measuring struct {
	*resultOutput
	config               bench.Measuring
	from                 destination
	sender, senderConfig string
}

func measureCommand(out *console) *cobra.Command {
	m := &measuring{resultOutput: &resultOutput{out: out}, from: newDestination(out), config: bench.Measuring{Note: out.note, Warn: out.warn}}
	c := &m.config
	var merge bool
	cmd := &cobra.Command{
		Use:   "measure --from HOST:PORT",
		Short: "Read a stamped replay, or a stream job's output, and measure it",
		Long:  "Read the messages of replay --stamp until it has ended. Start this first.",
		Example: "  tracekit measure --from kafka:9092 -o result.json\n" +
			"  tracekit measure --from kafka:9092 --topic my_job_output\n" +
			"  tracekit measure --merge reader-1.json reader-2.json -o whole.json",
		RunE: func(cmd *cobra.Command, args []string) error {
			if merge != (len(args) > 0) {
				return usage(errors.New("name a broker with --from, or result files with --merge"))
			}
			if err := m.check(); err != nil {
				return err
			}
			if merge {
				return m.merge(args)
			}
			if !cmd.Flags().Changed("sender-prefix") {
				c.SenderPrefix = c.Prefix
			}
			return m.run(cmd.Context())
		},
	}
	groupFlags(cmd, "What to read", func(flags *pflag.FlagSet) {
		flags.Var(addressFlag(&m.from.address), "from", "the broker, as for replay's --to")
		flags.StringSliceVar(&c.Topics, "topic", nil, "read these `NAMES` (default: replay's four)")
		flags.StringVar(&c.Prefix, "topic-prefix", "", "put `TEXT` before each topic's name")
		flags.StringVar(&c.Group, "group", "", "share the messages with the other readers of this `NAME`")
		flags.Int32Var(&c.Run, "run", 0, "follow the run with this `ID` (default: the first to be seen)")
		flags.BoolVar(&c.FromStart, "from-start", false, "count the latest run that the topics already hold")
		flags.Var(parsed(&c.Duration, positiveTime, "TIME", ""), "duration", "stop after this long")
		flags.StringVar(&m.from.settings.QoS, "qos", "", "subscribe to MQTT at this `LEVEL`: 0, 1 (default) or 2")
		drainFlag(flags, &c.Drain)
	}, m.from.accessFlags)
	groupFlags(cmd, "Where the replay writes, if not there", func(flags *pflag.FlagSet) {
		flags.Var(addressFlag(&m.sender), "sender", "its broker")
		flags.StringVar(&m.senderConfig, "sender-config", "", "read that broker's client properties from `FILE`")
		flags.StringVar(&c.SenderPrefix, "sender-prefix", "", "its --topic-prefix, a `TEXT`")
	})
	groupFlags(cmd, "Results", m.flags, func(flags *pflag.FlagSet) {
		flags.BoolVar(&merge, "merge", false, "read nothing, and make one result of the files that follow")
	})
	return cmd
}

func (m *measuring) run(ctx context.Context) (err error) {
	c := m.config
	if err := m.from.resolveBroker("from", &replay.Options{}); err != nil {
		return err
	}
	if c.FromStart && !broker.Queues(m.from.broker) {
		if err := m.from.broker.Kind().Require(broker.FromStart); err != nil {
			return err
		}
	}
	if c.From, c.Sender = m.from.broker, m.from.broker; cmp.Or(m.sender, m.senderConfig) != "" {
		if c.Sender, err = m.from.second("sender", m.sender, m.senderConfig); err != nil {
			return err
		}
	}
	if err := c.Check(); err != nil {
		return usage(err)
	}
	c.Progress = m.out.measureProgress
	res, err := bench.Measure(ctx, c)
	if res == nil {
		return err
	}
	return errors.Join(err, m.write(result.NewRecord(res)))
}

func (m *measuring) merge(paths []string) error {
	whole, err := result.MergeFiles(paths)
	if err != nil {
		return err
	}
	if whole.Lost > whole.Injected.Dropped {
		m.out.note("what a group's member got counts as lost unless its result is among these")
	}
	return m.write(result.NewRecord(whole))
}
