package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

const defaultReplaySeed = 1

// sending holds the flags that replay and a live capture share.
type sending struct {
	options replay.Options
	destination
}

func newSending(out *console) *sending {
	return &sending{options: replay.Options{Seed: defaultReplaySeed, Warn: out.warn}, destination: newDestination(out)}
}

func choiceFlags(flags *pflag.FlagSet, only *[]string, box **schema.Bounds) {
	flags.StringArrayVar(only, "only", nil, "only these `NAMES`: tables or sensor ids, with commas or repeated")
	flags.Var(parsed(box, parseBox, "W,S,E,N", ""), "bbox", "only what lies within these longitudes and latitudes")
}

func (s *sending) spanFlags(flags *pflag.FlagSet) {
	o := &s.options
	flags.Var(timeFlag(&o.Begin), "begin", "start after this simulation time: 32400, 9h or 09:00")
	flags.Var(parsed(&o.End, positiveTime, "TIME", ""), "end", "stop at this simulation time")
	flags.Var(parsed(&o.Laps, parseLaps, "N", "1"), "loop", "play N laps, or forever, with new vehicle ids on each")
}

func (s *sending) limitFlags(flags *pflag.FlagSet) {
	flags.Var(parsed(&s.options.Duration, positiveTime, "TIME", ""), "duration", "stop after this much wall-clock time")
	flags.Var(parsed(&s.options.Messages, parseMessages, "N", ""), "messages", "stop after N messages")
}

func (s *sending) selectionFlags(flags *pflag.FlagSet) {
	o := &s.options
	choiceFlags(flags, &o.Only, &o.Box)
	flags.Var(parsed(&o.Every, positiveTime, "TIME", ""), "every", "thin each sensor to its first report in each such interval")
	flags.Var(parsed(&o.Multiply, parseCount, "N", ""), "multiply", "have N of each sensor and vehicle, under distinct ids")
	flags.Func("shard", "send part `I/N` of the replay, with I from 0", func(text string) (err error) {
		if _, err = fmt.Sscanf(text+"\n", "%d/%d\n", &o.Shard, &o.Shards); err != nil || o.Shards < 1 {
			return errors.New("write I/N, such as 0/3")
		}
		return nil
	})
}

func (s *sending) paceFlags(flags *pflag.FlagSet) {
	o := &s.options
	flags.Var(parsed(&o.Rate, replay.ParseRate, "RATE", "1x"), "rate", "a multiple of real time (60x, 0.5x), messages a second (5000/s), or max")
	flags.Var(parsed(&o.StartAt, parseInstant, "RFC3339", ""), "start-at", "start the clock at this time, as shards should")
	flags.Var(parsed(&o.MaxSkew, positiveTime, "TIME", replay.DefaultMaxSkew.String()), "max-skew", "simulated time that sending may run ahead of an unacknowledged message")
	flags.Var(parsed(&o.Timeout, positiveTime, "TIME", replay.DefaultTimeout.String()), "timeout", "give up when a message stays unacknowledged this long")
}

func (s *sending) realismFlags(flags *pflag.FlagSet, seedName string) {
	o := &s.options
	flags.BoolVar(&o.Spread, "spread", false, "give each sensor its own phase within the period")
	flags.BoolVar(&o.Delay, "delay", false, "hold messages back by real sensors' delays")
	flags.Var(parsed(&o.Drop, parseShare, "SHARE", ""), "drop", "leave out this share of messages: 1%")
	flags.Var(parsed(&o.Duplicate, parseShare, "SHARE", ""), "duplicate", "send this share twice")
	flags.Func("late", "hold some back by up to a bound, `SHARE:TIME`, as in 1%:30s", func(text string) (err error) {
		share, bound, bounded := strings.Cut(text, ":")
		if o.Late, err = parseShare(share); err == nil && bounded {
			o.LateBy, err = simtime.Parse(bound)
		}
		return err
	})
	flags.BoolVar(&o.Pseudonymize, "pseudonymize", false, "replace vehicle ids with hashes under the seed")
	flags.Var(parsed(&o.Seed, parseSeed, "N", fmt.Sprint(defaultReplaySeed)), seedName, "seed of phases, delays, faults, pseudonyms and filler")
}

func (s *sending) messageFlags(flags *pflag.FlagSet) {
	o := &s.options
	flags.StringVar((*string)(&o.Format), "format", string(replay.JSON), "`NAME`: json, m50-json, avro or protobuf")
	flags.Func("schema-registry", "register the schemas at `URL`, and use Confluent's framing", nonEmpty(&s.settings.SchemaRegistry))
	flags.Var(parsed(&o.Pad, parseBytes, "BYTES", ""), "pad", "grow smaller values to this size with random filler")
	flags.StringVar((*string)(&o.EventTime), "event-time", string(replay.Original), "the time in a message, `NAME`: original, shifted or wall")
	flags.StringVar((*string)(&o.RecordTime), "record-time", string(replay.AtSend), "Kafka's timestamp, `NAME`: send or event")
}

func (s *sending) topicFlags(flags *pflag.FlagSet) {
	o := &s.options
	flags.StringVar(&o.TopicPrefix, "topic-prefix", "", "put `TEXT` before each topic's name")
	flags.Func("topic", "name a table's topic, `KIND=NAME`, as in probes=gps; may be repeated", func(text string) error {
		for pair := range strings.SplitSeq(text, ",") {
			var table schema.Table
			kind, name, _ := strings.Cut(pair, "=")
			if table.UnmarshalText([]byte(kind)) != nil || name == "" {
				return errors.New("write KIND=NAME, where KIND is loops, cameras, tolls or probes")
			}
			if o.Topics == nil {
				o.Topics = map[schema.Table]string{}
			}
			o.Topics[table] = name
		}
		return nil
	})
	flags.StringVar((*string)(&o.Partitioner), "partitioner", string(replay.BySensor), "`NAME`: sensor, murmur2, crc32, round-robin or single")
	flags.Var(parsed(&o.Partitions, parseCount, "N", ""), "partitions", "partitions of new topics (default: one a sensor, up to 64)")
	flags.Var(parsed(&s.settings.Replication, parseCount, "N", ""), "replication", "replicas of new topics (default: the broker's)")
}

// resolve reads the files that the flags name, and checks all that needs no dataset or broker.
func (s *sending) resolve() error {
	if err := s.destination.resolve(&s.options); err != nil {
		return err
	}
	return usage(s.options.Check())
}
