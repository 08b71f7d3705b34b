package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/bench/relay"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/setting"
	"github.com/tracekit/tracekit/replay"
)

// relayFlags holds the flags of relay.
type relayFlags struct {
	to                           destination
	from, fromConfig, fromPrefix string
	group                        string
	listening                    listening
	// options has the destination's prefix, partitions and timeout, so that they are checked as a replay's are.
	options replay.Options
}

func relayCommand(out *console) *cobra.Command {
	r := &relayFlags{to: newDestination(out)}
	cmd := &cobra.Command{
		Use:   "relay --from HOST:PORT --to HOST:PORT",
		Short: "Republish a third party's topics on another broker, partitioned by sensor",
		Long: "Republish the topics " + relay.Prefix + "* under their usual names, with their headers, " +
			"until Ctrl-C.\n" +
			"A later relay carries on where this one stopped.",
		Example: "  tracekit relay --from enterprise:9092 --to twin:9092 --compression gzip\n" +
			"  tracekit replay rush-hour --to enterprise:9092 --topic-prefix " + relay.Prefix +
			" --partitions 1 --stamp",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			config, err := r.config()
			if err != nil {
				return err
			}
			if r.listening.address != "" {
				stop, err := r.listening.start(cmd.Context(), out, "relay", nil)
				if err != nil {
					return err
				}
				defer stop()
				config.Watch = func(p broker.Publisher) broker.Publisher {
					return r.listening.monitor.Watch(p, config.To.Acknowledges())
				}
			}
			return runRelay(cmd.Context(), out, config)
		},
	}
	groupFlags(cmd, "From", r.fromFlags)
	groupFlags(cmd, "To", r.toFlags, r.to.tuningFlags, r.to.accessFlags)
	groupFlags(cmd, "Watching", r.listening.flags)
	return cmd
}

func (r *relayFlags) fromFlags(flags *pflag.FlagSet) {
	flags.Var(addressFlag(&r.from), "from", "the third party's broker")
	flags.StringVar(&r.fromConfig, "from-config", "", "read its client properties from `FILE`")
	flags.StringVar(&r.fromPrefix, "from-prefix", relay.Prefix, "the `TEXT` before its topics' names")
	flags.StringVar(&r.group, "group", "tracekit-relay",
		"keep the progress under `NAME`; relays of one name share the work")
}

func (r *relayFlags) toFlags(flags *pflag.FlagSet) {
	flags.Var(addressFlag(&r.to.address), "to", "the broker to republish on")
	flags.StringVar(&r.options.TopicPrefix, "topic-prefix", "", "put `TEXT` before each topic's name")
	flags.Var(parsed(&r.options.Partitions, setting.Count, "N", ""), "partitions",
		"partitions of new topics (default: 8 for cameras, 10 for probes, else 2)")
	flags.Var(parsed(&r.to.settings.Replication, setting.Count, "N", ""), "replication",
		"replicas of new topics (default: the broker's)")
	flags.Var(parsed(&r.options.Timeout, setting.PositiveTime, "TIME", replay.DefaultTimeout.String()), "timeout",
		"give up when a message stays unacknowledged this long")
}

// config opens both brokers, and checks all that needs no network.
func (r *relayFlags) config() (relay.Config, error) {
	if err := r.to.resolveBroker("to", &r.options); err != nil {
		return relay.Config{}, err
	}
	if err := usage(r.options.Check()); err != nil {
		return relay.Config{}, err
	}
	from, err := r.to.second("from", r.from, r.fromConfig)
	if err != nil {
		return relay.Config{}, err
	}
	config := relay.Config{
		From:    from,
		To:      r.to.broker,
		Routes:  relay.StudyRoutes(r.fromPrefix, r.options.TopicPrefix, r.options.Partitions),
		Group:   r.group,
		Timeout: r.options.Timeout,
	}
	return config, usage(config.Check())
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
				return words.Count(r.Total(), "message") + " relayed"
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
