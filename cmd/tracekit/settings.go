package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/bench/plan"
	"github.com/tracekit/tracekit/internal/setting"
	"github.com/tracekit/tracekit/replay/kafka"
)

// Several commands share these groups of settings.
var (
	spanSettings    = []string{"begin", "end", "loop"}
	filterSettings  = []string{"only", "bbox", "every", "multiply"}
	paceSettings    = []string{"rate", "max-gap", "start-at", "max-skew", "timeout"}
	limitSettings   = []string{"duration", "messages"}
	realismSettings = []string{"spread", "delay", "drop", "duplicate", "late", "pseudonymize"}
	messageSettings = []string{
		"format", "shape", "header", "schema-registry", "pad", "event-time", "record-time", "heartbeat",
	}
	topicSettings  = []string{"topic-prefix", "topic", "partitioner", "partitions", "replication"}
	tuningSettings = []string{
		"compression", "acks", "linger", "batch-bytes", "request-bytes", "connections", "qos", "path",
	}
)

// settingHelp has the placeholder and the usage of each setting's flag. Where there is no placeholder,
// pflag takes the word in backquotes.
var settingHelp = map[string]struct{ placeholder, usage string }{
	"begin":    {"TIME", "start after this simulation time (32400, 9h, 09:00), or at a date (2024-10-07T06:30)"},
	"end":      {"TIME", "stop at this simulation time or date"},
	"loop":     {"N", "play N laps, or forever, with new vehicle ids on each"},
	"only":     {"", "only these `NAMES`: tables or sensor ids, with commas or repeated"},
	"bbox":     {"W,S,E,N", "only what lies within these longitudes and latitudes"},
	"every":    {"TIME", "thin each sensor to its first report in each such interval"},
	"multiply": {"N", "have N of each sensor and vehicle, under distinct ids"},
	"shard":    {"", "send part `I/N` of the replay, with I from 0"},

	"rate": {"RATE", "a multiple of real time (60x, 0.5x), messages a second (5000/s), max, " +
		"a ramp (1x..60x:10m) or steps (1x:1m,60x:10s,repeat)"},
	"max-gap":  {"TIME", "shorten each longer silence to this much of the data's time"},
	"start-at": {"RFC3339", "start the clock at this time, as shards should"},
	"max-skew": {"TIME", "simulated time that sending may run ahead of an unacknowledged message"},
	"timeout":  {"TIME", "give up when a message stays unacknowledged this long"},
	"duration": {"TIME", "stop after this much wall-clock time"},
	"messages": {"N", "stop after N messages"},

	"spread":       {"", "give each sensor its own phase within the period"},
	"delay":        {"", "hold messages back by real sensors' delays"},
	"drop":         {"SHARE", "leave out this share of messages: 1%"},
	"duplicate":    {"SHARE", "send this share twice"},
	"late":         {"", "hold some back by up to a bound, `SHARE:TIME`, as in 1%:30s"},
	"pseudonymize": {"", "replace vehicle ids, or an import's, with hashes under the seed"},
	"seed":         {"N", "seed of phases, delays, faults, pseudonyms and filler"},

	"format":          {"", "`NAME`: json, m50-json, avro or protobuf"},
	"shape":           {"", "give tables the topic, key, headers or value that `FILE` describes"},
	"header":          {"", "add the header `NAME=VALUE` to every message; may be repeated"},
	"schema-registry": {"", "register the schemas at `URL`, and use Confluent's framing"},
	"pad":             {"BYTES", "grow smaller values to this size with random filler"},
	"event-time":      {"", "the time in a message, `NAME`: original, shifted or wall"},
	"record-time":     {"", "Kafka's timestamp, `NAME`: send or event"},
	"heartbeat":       {"TIME", "tell the time in each partition that has been quiet this long, and at the end"},

	"topic-prefix": {"", "put `TEXT` before each topic's name"},
	"topic":        {"", "name a table's topic, `KIND=NAME`, as in probes=gps; may be repeated"},
	"partitioner":  {"", "`NAME`: sensor, murmur2, crc32, round-robin or single"},
	"partitions":   {"N", "partitions of new topics (default: one a sensor, up to 64)"},
	"replication":  {"N", "replicas of new topics (default: the broker's)"},

	"compression": {"", "`CODEC`: none (default), gzip, snappy, lz4 or zstd, with an optional :LEVEL; " +
		"Pulsar has zlib for gzip"},
	"acks":   {"", "`WHO` must acknowledge: all (default), 1 or 0"},
	"linger": {"", "wait this `TIME` for a fuller batch (default 0)"},
	"batch-bytes": {"",
		fmt.Sprintf("largest batch before compression, in `BYTES` (default %d)", kafka.DefaultBatchBytes)},
	"request-bytes": {"", "largest request to a Kafka broker, in `BYTES` (default 100MiB)"},
	"connections":   {"N", "to each broker, for the batches path (default 1; at --rate max, one a core up to 4)"},
	"qos":           {"", "MQTT's quality of service, `LEVEL`: 0, 1 (default) or 2"},
	"path":          {"", "produce by `NAME`: batches (default, where it applies) or records"},

	"warmup":       {"TIME", "leave this long unmeasured (default: 2s, or a tenth of a shorter run)"},
	"drain":        {"TIME", "at the end, wait this long for a missing message"},
	"publishers":   {"N", "deal the sensors out over N producers"},
	"subscribers":  {"M", "have M readers that each get everything"},
	"consumers":    {"N", "make each subscriber a group of N, or per-topic"},
	"split":        {"N", "deal each table's partitions out over N topics"},
	"synthetic":    {"N", "send from N made-up sensors"},
	"sensor-rate":  {"HZ", "messages a second from each; --rate scales or replaces it"},
	"sensor-bytes": {"BYTES", "the size of each value"},
}

// settingFlags returns the adder of a flag for each name. It passes over the names that have no setter.
func settingFlags(setters setting.Setters, names ...string) func(*pflag.FlagSet) {
	return func(flags *pflag.FlagSet) {
		for _, name := range names {
			if set := setters[name]; set != nil {
				flags.AddFlag(settingFlag(name, set))
			}
		}
	}
}

func settingFlag(name string, set setting.Setter) *pflag.Flag {
	help := settingHelp[name]
	value := &flagValue{set: set, placeholder: cmp.Or(help.placeholder, "string"), text: plan.Defaults[name]}
	flag := &pflag.Flag{Name: name, Usage: help.usage, Value: value, DefValue: value.text}
	if setting.IsSwitch(name) {
		value.placeholder = "bool"
		flag.NoOptDefVal = "true"
	}
	return flag
}
