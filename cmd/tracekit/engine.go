package main

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/engine"
	"github.com/tracekit/tracekit/internal/wire"
)

// sourceFlags adds the flags that go into an engine's table definitions.
func sourceFlags(flags *pflag.FlagSet, s *engine.Source) {
	flags.StringVar(&s.Brokers, "brokers", engine.DefaultBrokers, "for flink or spark: Kafka's `ADDRESSES`")
	flags.StringVar(&s.TopicPrefix, "topic-prefix", "", "for flink or spark: the replay's --topic-prefix, a `TEXT`")
	flags.Var(timeFlag(&s.Lateness), "lateness", "for flink or spark: how far the watermarks lag, as --late needs")
}

func checkSourceFlags(flags *pflag.FlagSet, forEngine bool, s engine.Source) error {
	for _, name := range []string{"brokers", "topic-prefix", "lateness"} {
		if flags.Changed(name) && !forEngine {
			return usage(fmt.Errorf("--%s goes with --schema flink or --schema spark", name))
		}
	}
	if s.TopicPrefix == "" {
		return nil
	}
	return usage(wire.CheckTopic(s.TopicPrefix + wire.Topics[0]))
}
