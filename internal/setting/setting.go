// Package setting reads the settings of a replay and of its broker from text. A flag and a key of a plan have the
// same name and take the same text, so both come here.
package setting

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/base/datetime"
	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

const defaultSeed = 1

// Defaults has the value that is in effect for a setting which is not given, where there is one to name.
var Defaults = map[string]string{
	"loop":        "1",
	"rate":        "1x",
	"max-skew":    replay.DefaultMaxSkew.String(),
	"timeout":     replay.DefaultTimeout.String(),
	"seed":        strconv.Itoa(defaultSeed),
	"format":      string(replay.JSON),
	"event-time":  string(replay.Original),
	"record-time": string(replay.AtSend),
	"partitioner": string(replay.BySensor),
}

// DefaultOptions returns the options of a replay with no setting given.
func DefaultOptions() replay.Options {
	return replay.Options{
		Seed:        defaultSeed,
		Format:      replay.JSON,
		EventTime:   replay.Original,
		RecordTime:  replay.AtSend,
		Partitioner: replay.BySensor,
	}
}

// IsSwitch reports whether a setting is either on or off.
func IsSwitch(name string) bool { return name == "spread" || name == "delay" || name == "pseudonymize" }

// Setter reads a setting's text into its field.
type Setter func(text string) error

// Setters has a Setter for each name.
type Setters map[string]Setter

// To returns the setter of one field.
func To[T any](field *T, parse func(string) (T, error)) Setter {
	return func(text string) (err error) {
		*field, err = parse(text)
		return err
	}
}

// Optional returns the setter of a field that stays nil unless the setting is given.
func Optional[T any](field **T, parse func(string) (T, error)) Setter {
	return func(text string) error {
		value, err := parse(text)
		*field = &value
		return err
	}
}

// verbatim returns the setter of a field whose text is checked later, together with the other settings.
func verbatim[T ~string](field *T) Setter {
	return func(text string) error {
		*field = T(text)
		return nil
	}
}

// Selection returns the setters that choose rows by sensor and by place.
func Selection(only *[]string, bounds **schema.Bounds) Setters {
	return Setters{
		"bbox": To(bounds, box),
		"only": func(text string) error {
			*only = append(*only, text)
			return nil
		},
	}
}

// Span returns the setters of a begin and an end. Each takes a simulation time or a date.
func Span(begin, end *time.Duration, beginAt, endAt *time.Time) Setters {
	return Setters{
		"begin": timeOrDate(begin, beginAt, simtime.Parse),
		"end":   timeOrDate(end, endAt, PositiveTime),
	}
}

var startsAsDate = regexp.MustCompile(`^\s*\d{1,4}[-/.]\d\d?[-/.]\d`)

// timeOrDate sets one of two fields and clears the other, so that the last of several settings counts.
func timeOrDate(since *time.Duration, date *time.Time, parseTime func(string) (time.Duration, error)) Setter {
	return func(text string) error {
		*since = 0
		*date = time.Time{}
		if !startsAsDate.MatchString(text) {
			return To(since, parseTime)(text)
		}
		return To(date, Date)(text)
	}
}

// Date reads a date with any time of day. Without an offset it is UTC.
func Date(text string) (time.Time, error) {
	parser, _ := datetime.New("", nil) // Only a format can be wrong.
	instant, err := parser.Parse(text, "")
	if err != nil {
		return time.Time{}, fmt.Errorf("%w: write a date such as 2024-10-07, or 2024-10-07T06:30+02:00", err)
	}
	return time.UnixMilli(instant.Millis).UTC(), nil
}

// Replay returns the setters of a replay's options.
func Replay(o *replay.Options) Setters {
	setters := Setters{
		"max-gap":  To(&o.MaxGap, PositiveTime),
		"loop":     To(&o.Laps, laps),
		"every":    To(&o.Every, PositiveTime),
		"multiply": To(&o.Multiply, Count),
		"shard":    func(text string) error { return setShard(o, text) },

		"rate":     To(&o.Rate, replay.ParseRate),
		"start-at": To(&o.StartAt, instant),
		"max-skew": To(&o.MaxSkew, PositiveTime),
		"timeout":  To(&o.Timeout, PositiveTime),
		"duration": To(&o.Duration, PositiveTime),
		"messages": To(&o.Messages, messages),

		"spread":       To(&o.Spread, strconv.ParseBool),
		"delay":        To(&o.Delay, strconv.ParseBool),
		"drop":         To(&o.Drop, Share),
		"duplicate":    To(&o.Duplicate, Share),
		"late":         func(text string) error { return setLate(o, text) },
		"pseudonymize": To(&o.Pseudonymize, strconv.ParseBool),
		"seed":         To(&o.Seed, Seed),

		"heartbeat":   To(&o.Heartbeat, PositiveTime),
		"format":      verbatim(&o.Format),
		"shape":       To(&o.Shape, Shape),
		"header":      func(text string) error { return addHeader(o, text) },
		"pad":         To(&o.Pad, Bytes),
		"event-time":  verbatim(&o.EventTime),
		"record-time": verbatim(&o.RecordTime),

		"topic-prefix": verbatim(&o.TopicPrefix),
		"topic":        func(text string) error { return setTopics(o, text) },
		"partitioner":  verbatim(&o.Partitioner),
		"partitions":   To(&o.Partitions, Count),
	}
	maps.Copy(setters, Span(&o.Begin, &o.End, &o.BeginAt, &o.EndAt))
	maps.Copy(setters, Selection(&o.Only, &o.Box))
	return setters
}

// Broker returns the setters of a broker's settings, but for its address and login.
func Broker(s *broker.Settings) Setters {
	return Setters{
		"compression":     To(&s.Compression, NonEmpty),
		"acks":            To(&s.Acks, NonEmpty),
		"linger":          Optional(&s.Linger, linger),
		"batch-bytes":     Optional(&s.BatchBytes, Bytes),
		"request-bytes":   Optional(&s.RequestBytes, Bytes),
		"connections":     To(&s.Connections, Count),
		"qos":             verbatim(&s.QoS),
		"path":            verbatim(&s.Path),
		"replication":     To(&s.Replication, Count),
		"schema-registry": To(&s.SchemaRegistry, NonEmpty),
	}
}

func setShard(o *replay.Options, text string) error {
	// The line end makes Sscanf refuse anything after the second number.
	_, err := fmt.Sscanf(text+"\n", "%d/%d\n", &o.Shard, &o.Shards)
	if err != nil || o.Shards < 1 {
		return errors.New("write I/N, such as 0/3")
	}
	return nil
}

// setLate reads SHARE or SHARE:TIME.
func setLate(o *replay.Options, text string) (err error) {
	part, bound, bounded := strings.Cut(text, ":")
	o.Late, err = Share(part)
	if err == nil && bounded {
		o.LateBy, err = simtime.Parse(bound)
	}
	return err
}

// setTopics reads KIND=NAME, or several of those with commas between.
func setTopics(o *replay.Options, text string) error {
	for pair := range strings.SplitSeq(text, ",") {
		kind, name, _ := strings.Cut(pair, "=")
		if kind == "" || name == "" {
			return errors.New("write KIND=NAME, where KIND is a table, such as loops, cameras, tolls or probes")
		}
		builtin := slices.IndexFunc(schema.Tables(), func(t schema.Table) bool { return t.String() == kind })
		if builtin < 0 {
			o.OwnTopics = with(o.OwnTopics, kind, name)
		} else {
			o.Topics = with(o.Topics, schema.Tables()[builtin], name)
		}
	}
	return nil
}

// with sets an item of a map, which may be nil.
func with[K comparable](m map[K]string, key K, value string) map[K]string {
	if m == nil {
		m = map[K]string{}
	}
	m[key] = value
	return m
}
