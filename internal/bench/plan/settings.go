package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/setting"
	"github.com/tracekit/tracekit/replay"
)

const (
	// DefaultDuration ends a run that nothing else would end soon.
	DefaultDuration = 30 * time.Second
	// DefaultDrain is long enough for a Kafka cluster to choose a new leader.
	DefaultDrain = 10 * time.Second
	// AutomaticWarmup lasts two seconds, or a tenth of the run if that is less.
	AutomaticWarmup time.Duration = -1
	// PerTopic is the number of consumers that gives each topic one of its own.
	PerTopic = -1

	defaultSensorRate  = 1
	defaultSensorBytes = 100
)

// Settings are all that decides the outcome of a run. They are stored in plans and results, which get passed around,
// so they hold no address, path or secret.
type Settings struct {
	Replay replay.Options
	Broker broker.Settings

	Publishers, Subscribers, Consumers int
	Split                              int
	Warmup, Drain                      time.Duration

	// Synthetic is how many made-up sensors send in place of a dataset.
	// Each sends SensorRate messages a second, of SensorBytes each.
	Synthetic   int
	SensorRate  float64
	SensorBytes int
}

// Defaults has the value that is in effect for a setting which is not given, where there is one to name.
var Defaults = func() Values {
	defaults := Values{
		"publishers":   "1",
		"subscribers":  "1",
		"consumers":    "1",
		"drain":        DefaultDrain.String(),
		"sensor-rate":  strconv.Itoa(defaultSensorRate),
		"sensor-bytes": strconv.Itoa(defaultSensorBytes),
	}
	maps.Copy(defaults, setting.Defaults)
	return defaults
}()

var (
	// replayOnly names the settings of replay that a benchmark has no use for, or must not store.
	replayOnly = []string{"start-at", "shard", "topic", "topic-prefix", "schema-registry", "pseudonymize"}
	// commandLineOnly names the flags that people may look for among the settings.
	commandLineOnly = []string{
		"dataset", "to", "via", "config", "user", "topic-prefix", "keep-topics", "output", "json", "find-max",
		"bound", "baseline", "max-regression", "digest",
	}

	syntheticOnly = []string{"sensor-rate", "sensor-bytes"}
	datasetOnly   = []string{
		"begin", "end", "loop", "only", "bbox", "every", "multiply", "pad", "spread", "delay", "event-time", "max-skew",
		"max-gap", "shape",
	}
)

// NewSettings returns the settings of a run with none given.
func NewSettings() *Settings {
	return &Settings{
		Replay:      setting.DefaultOptions(),
		Warmup:      AutomaticWarmup,
		SensorRate:  defaultSensorRate,
		SensorBytes: defaultSensorBytes,
	}
}

// Setters returns a setter for each stored name. Old plans and results rely on these names, so none may change.
func (s *Settings) Setters() setting.Setters {
	setters := setting.Setters{
		"publishers":   setting.To(&s.Publishers, setting.Count),
		"subscribers":  setting.To(&s.Subscribers, setting.Count),
		"consumers":    setting.To(&s.Consumers, parseConsumers),
		"split":        setting.To(&s.Split, setting.Count),
		"warmup":       setting.To(&s.Warmup, simtime.Parse),
		"drain":        setting.To(&s.Drain, setting.PositiveTime),
		"synthetic":    setting.To(&s.Synthetic, setting.Count),
		"sensor-rate":  setting.To(&s.SensorRate, parseHertz),
		"sensor-bytes": setting.To(&s.SensorBytes, setting.Bytes),
	}
	maps.Copy(setters, setting.Replay(&s.Replay))
	maps.Copy(setters, setting.Broker(&s.Broker))
	for _, name := range replayOnly {
		delete(setters, name)
	}
	return setters
}

// Resolve reads the settings of one run. It also returns them as its result is to store them: with an end for a run
// that would go on for long, and with the defaults, since a later release may have others.
func Resolve(given Values) (*Settings, Values, error) {
	stored := maps.Clone(given)
	has := func(name string) bool { return stored[name] != "" }
	endless := has("synthetic") || stored["loop"] == "forever"
	if !has("duration") && !has("messages") && (endless || !has("rate")) {
		stored["duration"] = DefaultDuration.String()
	}
	s := NewSettings()
	for _, name := range slices.Sorted(maps.Keys(stored)) {
		if err := s.set(name, stored[name]); err != nil {
			return nil, nil, err
		}
	}
	unused, when := syntheticOnly, "without"
	if has("synthetic") {
		unused, when = datasetOnly, "with"
	}
	if i := slices.IndexFunc(unused, has); i >= 0 {
		return nil, nil, fmt.Errorf("--%s has no effect %s --synthetic: leave it out", unused[i], when)
	}
	for name, value := range Defaults {
		if !has(name) && !slices.Contains(unused, name) {
			stored[name] = value
		}
	}
	return s, stored, nil
}

// set reads one stored setting.
func (s *Settings) set(name, value string) error {
	setters := s.Setters()
	set := setters[name]
	if set == nil {
		if slices.Contains(commandLineOnly, name) {
			return fmt.Errorf("%s is no setting of a case: give it on the command line", name)
		}
		hint := words.Suggest(name, slices.Sorted(maps.Keys(setters)), "%s")
		return fmt.Errorf("there is no setting %q: %s", name, hint)
	}
	for line := range strings.SplitSeq(value, "\n") {
		if setting.IsSwitch(name) {
			line = yamlBool(line)
		}
		if err := set(line); err != nil {
			return fmt.Errorf("%s: %s: %w", name, line, err)
		}
	}
	return nil
}

// check returns what is wrong with one stored setting on its own.
func check(name, value string) error { return NewSettings().set(name, value) }

// yamlBool translates the other words that people write in YAML for true and false.
func yamlBool(text string) string {
	switch strings.ToLower(text) {
	case "yes", "on":
		return "true"
	case "no", "off":
		return "false"
	}
	return text
}

func parseConsumers(text string) (int, error) {
	if text == "per-topic" {
		return PerTopic, nil
	}
	n, err := setting.Count(text)
	if err != nil {
		return 0, errors.New("write a number, 1 or more, or per-topic")
	}
	return n, nil
}

func parseHertz(text string) (float64, error) {
	digits := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(text), "hz"), "/s")
	hertz, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	inRange := hertz > 0 && hertz <= 1e9
	if err != nil || !inRange {
		return 0, errors.New("write messages a second, such as 10, or 0.5 for one every two seconds")
	}
	return hertz, nil
}
