package main

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/bench/relay"
	"github.com/tracekit/tracekit/internal/setting"
	"github.com/tracekit/tracekit/replay"
)

func relayCommand(out *console) *cobra.Command {
	to := newDestination(out)
	var config relay.Config
	var options replay.Options
	var from, fromConfig, fromPrefix string
	cmd := &cobra.Command{
		Use:   "relay --from HOST:PORT --to HOST:PORT",
		Short: "Republish a third party's topics on another broker, partitioned by sensor",
		Long:  "Republish the topics " + relay.Prefix + "* under their usual names, with their headers, until Ctrl-C.\nA later relay carries on where this one stopped.",
		Example: "  tracekit relay --from enterprise:9092 --to twin:9092 --compression gzip\n" +
			"  tracekit replay rush-hour --to enterprise:9092 --topic-prefix " + relay.Prefix + " --partitions 1 --stamp",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			options.Timeout = config.Timeout
			if err := cmp.Or(to.resolveBroker("to", &options), usage(options.Check(), replay.Options{TopicPrefix: fromPrefix}.Check())); err != nil {
				return err
			}
			if config.From, err = to.second("from", from, fromConfig); err != nil {
				return err
			}
			if config.To = to.broker; fromPrefix == options.TopicPrefix && config.From.String() == config.To.String() {
				return usage(errors.New("that would relay each topic into itself: change --from-prefix or --topic-prefix"))
			}
			config.Routes = relay.StudyRoutes(fromPrefix, options.TopicPrefix, options.Partitions)
			return runRelay(cmd.Context(), out, config)
		},
	}
	groupFlags(cmd, "From", func(flags *pflag.FlagSet) {
		flags.Var(addressFlag(&from), "from", "the third party's broker")
		flags.StringVar(&fromConfig, "from-config", "", "read its client properties from `FILE`")
		flags.StringVar(&fromPrefix, "from-prefix", relay.Prefix, "the `TEXT` before its topics' names")
		flags.StringVar(&config.Group, "group", "tracekit-relay", "keep the progress under `NAME`; relays of one name share the work")
	})
	groupFlags(cmd, "To", func(flags *pflag.FlagSet) {
		flags.Var(addressFlag(&to.address), "to", "the broker to republish on")
		flags.StringVar(&options.TopicPrefix, "topic-prefix", "", "put `TEXT` before each topic's name")
		flags.Var(parsed(&options.Partitions, setting.Count, "N", ""), "partitions", "partitions of new topics (default: 8 for cameras, 10 for probes, else 2)")
		flags.Var(parsed(&to.settings.Replication, setting.Count, "N", ""), "replication", "replicas of new topics (default: the broker's)")
		flags.Var(parsed(&config.Timeout, setting.PositiveTime, "TIME", replay.DefaultTimeout.String()), "timeout", "give up when a message stays unacknowledged this long")
	}, to.tuningFlags, to.accessFlags)
	return cmd
}

// runRelay takes Ctrl-C as its usual end.
func runRelay(ctx context.Context, out *console, config relay.Config) error {
	failed := make(chan error, len(config.Routes))
	config.Fail = func(err error) { failed <- err }
	r, err := relay.Start(ctx, config)
	if err != nil {
		return err
	}
	out.note("relaying until Ctrl-C")
	for err == nil && ctx.Err() == nil {
		select {
		case err = <-failed:
		case <-time.After(redrawInterval):
			out.progress(-1, false, func(time.Duration) string {
				var total int64
				for _, count := range r.Relayed() {
					total += count
				}
				return words.Count(total, "message") + " relayed"
			})
		}
	}
	r.Stop()
	if err == nil && len(failed) > 0 { // What was in flight at Ctrl-C has failed.
		err = <-failed
	}
	rows := [][]string{{"from", "to", "messages"}}
	for i, count := range r.Relayed() {
		rows = append(rows, []string{config.Routes[i].From, config.Routes[i].To.Name, words.Number(count)})
	}
	out.printTable("llr", rows)
	return err
}
