package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/bench"
	"github.com/tracekit/tracekit/internal/bench/plan"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/broker/auth"
)

// defaultBenchDuration is for runs that nothing else would end soon.
const defaultBenchDuration = "30s"

// experiment holds the flags of bench that decide its outcome. They are also
// the settings of a plan and of a result, and so take no address, file or secret.
type experiment struct {
	*sending
	config    bench.Config
	synthetic bench.Synthetic
	flags     *pflag.FlagSet
}

type flagGroup struct {
	title string
	add   func(*pflag.FlagSet)
}

func newExperiment(out *console) *experiment {
	e := &experiment{sending: newSending(out), flags: pflag.NewFlagSet("", pflag.ContinueOnError)}
	e.config.Warmup, e.synthetic = bench.AutomaticWarmup, bench.Synthetic{Hertz: 1, Bytes: 100}
	for _, group := range e.groups() {
		group.add(e.flags)
	}
	return e
}

func (e *experiment) groups() []flagGroup {
	return []flagGroup{
		{"When", except([]string{"start-at"}, e.paceFlags, e.limitFlags, func(flags *pflag.FlagSet) {
			warmupFlag(flags, &e.config.Warmup)
			drainFlag(flags, &e.config.Drain)
		})},
		{"Connections", e.connectionFlags},
		{"Producer and topics", except([]string{"topic", "topic-prefix"}, e.tuningFlags, e.topicFlags, func(flags *pflag.FlagSet) {
			flags.Var(parsed(&e.config.Split, parseCount, "N", ""), "split", "deal each table's partitions out over N topics")
		})},
		{"What to send", except([]string{"shard"}, e.spanFlags, e.selectionFlags)},
		{"Synthetic sensors, in place of a dataset", e.syntheticFlags},
		{"Messages and faults", except([]string{"schema-registry", "pseudonymize"}, e.messageFlags, func(flags *pflag.FlagSet) { e.realismFlags(flags, "seed") })},
	}
}

func (e *experiment) connectionFlags(flags *pflag.FlagSet) {
	flags.Var(parsed(&e.config.Publishers, parseCount, "N", "1"), "publishers", "deal the sensors out over N producers")
	flags.Var(parsed(&e.config.Subscribers, parseCount, "M", "1"), "subscribers", "have M readers that each get everything")
	flags.Var(parsed(&e.config.Consumers, parseConsumers, "N", "1"), "consumers", "make each subscriber a group of N, or per-topic")
}

func (e *experiment) syntheticFlags(flags *pflag.FlagSet) {
	flags.Var(parsed(&e.synthetic.Count, parseCount, "N", ""), "synthetic", "send from N made-up sensors")
	flags.Var(parsed(&e.synthetic.Hertz, parseHertz, "HZ", "1"), "sensor-rate", "messages a second from each; --rate scales or replaces it")
	flags.Var(parsed(&e.synthetic.Bytes, parseBytes, "BYTES", "100"), "sensor-bytes", "the size of each value")
}

func warmupFlag(flags *pflag.FlagSet, target *time.Duration) {
	flags.Var(timeFlag(target), "warmup", "leave this long unmeasured (default: 2s, or a tenth of a shorter run)")
}

func drainFlag(flags *pflag.FlagSet, target *time.Duration) {
	flags.Var(parsed(target, positiveTime, "TIME", bench.DefaultDrain.String()), "drain", "at the end, wait this long for a missing message")
}

func parseConsumers(text string) (int, error) {
	if text == "per-topic" {
		return bench.PerTopic, nil
	}
	n, err := parseCount(text)
	if err != nil {
		return 0, errors.New("write a number, 1 or more, or per-topic")
	}
	return n, nil
}

func parseHertz(text string) (float64, error) {
	hertz, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(text), "hz"), "/s")), 64)
	if err != nil || !(hertz > 0 && hertz <= 1e9) {
		return 0, errors.New("write messages a second, such as 10, or 0.5 for one every two seconds")
	}
	return hertz, nil
}

// set takes a setting as the command line would.
func (e *experiment) set(name, value string) error {
	flag := e.flags.Lookup(name)
	if flag == nil {
		if slices.Contains(plan.CommandLineOnly, name) {
			return fmt.Errorf("%s is no setting of a case: give it on the command line", name)
		}
		var names []string
		e.flags.VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		return fmt.Errorf("there is no setting %q: %s", name, words.Suggest(name, names, "%s"))
	}
	for line := range strings.SplitSeq(value, "\n") {
		if flag.Value.Type() == "bool" {
			line = cmp.Or(map[string]string{"yes": "true", "on": "true", "no": "false", "off": "false"}[strings.ToLower(line)], line)
		}
		if err := flag.Value.Set(line); err != nil {
			return fmt.Errorf("%s: %s: %w", name, line, err)
		}
	}
	return nil
}

// apply takes all the settings of a run, and keeps them for its record. A run that would go on for long gets an end.
func (e *experiment) apply(given plan.Values) error {
	settings := maps.Clone(given)
	has := func(name string) bool { return settings[name] != "" }
	if !has("duration") && !has("messages") && (!has("rate") || has("synthetic") || settings["loop"] == "forever") {
		settings["duration"] = defaultBenchDuration
	}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if err := e.set(name, settings[name]); err != nil {
			return err
		}
	}
	unused := []string{"sensor-rate", "sensor-bytes"}
	if has("synthetic") {
		unused = []string{"begin", "end", "loop", "only", "bbox", "every", "multiply", "pad", "spread", "delay", "event-time", "max-skew"}
	}
	if i := slices.IndexFunc(unused, has); i >= 0 {
		return fmt.Errorf("--%s has no effect %s --synthetic: leave it out", unused[i], map[bool]string{true: "with", false: "without"}[has("synthetic")])
	}
	// A later release may have other defaults.
	e.flags.VisitAll(func(f *pflag.Flag) {
		if !has(f.Name) && !slices.Contains(unused, f.Name) && !slices.Contains([]string{"", "[]", "false"}, f.DefValue) {
			settings[f.Name] = f.DefValue
		}
	})
	e.config.Setup.Settings = settings
	return nil
}

// prepare makes the configuration for one broker. The source is nil unless it is synthetic.
func (e *experiment) prepare(address string, a *auth.Access) (c bench.Config, err error) {
	e.address, e.settings.Access, c = address, a, e.config
	if err := e.resolveBroker("to", &e.options); err != nil {
		return c, err
	}
	if err := e.broker.Kind().Require(broker.Split); err != nil && c.Split > 1 {
		return c, err
	}
	if c.Subscribers > 1 && broker.Queues(e.broker) {
		return c, usage(errors.New("a queue gives each message to one reader, so --subscribers needs as=topic"))
	}
	if e.synthetic.Count > 0 {
		if c.Source, err = e.synthetic.Prepare(&e.options); err != nil {
			return c, usage(err)
		}
	}
	e.options.SchemaRegistry = "" // bench leaves nothing behind
	c.To, c.Options = e.broker, e.options
	maps.Copy(c.Setup.Settings, e.broker.Tuning()) // some may have come from --config
	return c, nil
}

// recordedFlag keeps what a flag was given, as it was typed.
type recordedFlag struct {
	pflag.Value
	name string
	into plan.Values
}

func (f recordedFlag) Set(text string) error {
	if earlier := f.into[f.name]; earlier != "" && f.Type() == "stringArray" {
		f.into[f.name] = earlier + "\n" + text
	} else {
		f.into[f.name] = text
	}
	return f.Value.Set(text)
}

// recordSettings returns where a command's flags will be found, once parsed, if they are an experiment's too.
func recordSettings(flags *pflag.FlagSet) plan.Values {
	given, known := plan.Values{}, newExperiment(nil).flags
	flags.VisitAll(func(f *pflag.Flag) {
		if known.Lookup(f.Name) != nil {
			f.Value = recordedFlag{f.Value, f.Name, given}
		}
	})
	return given
}
