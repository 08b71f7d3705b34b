package replay

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/words"
	"github.com/tracekit/tracekit/schema"
)

// Partitioner says which partition a message goes to.
type Partitioner string

// The partitioners.
const (
	BySensor   Partitioner = "sensor"  // one for each loop set, camera, toll direction and probe source
	Murmur2    Partitioner = "murmur2" // by key, as Kafka's Java producer does
	CRC32      Partitioner = "crc32"   // by key, as librdkafka does
	RoundRobin Partitioner = "round-robin"
	Single     Partitioner = "single" // all to partition 0
)

// Format says how a row is encoded. docs/messages.md shows each.
type Format string

// The formats.
const (
	JSON    Format = "json"
	M50JSON Format = "m50-json"
)

// Defaults for the options that are zero.
const (
	DefaultMaxSkew = 5 * time.Minute
	DefaultTimeout = 30 * time.Second
)

// Options are the settings of a replay. The zero value sends everything once,
// in real time, as JSON, with a partition for each sensor.
type Options struct {
	Rate        Rate
	Partitioner Partitioner
	Format      Format
	// TopicPrefix goes before each topic's name.
	TopicPrefix string

	// MaxSkew is how far, in simulated time, sending may run ahead of the oldest unacknowledged message.
	MaxSkew time.Duration
	// Timeout is how long to wait for an acknowledgement before giving up.
	Timeout time.Duration

	// Progress, if set, is called several times a second, from another goroutine.
	Progress func(Progress)
}

// Progress is how far a replay has come.
type Progress struct {
	Sent int64
	Done float64 // from 0 to 1; negative where there is no end in sight
}

func (o Options) withDefaults() Options {
	o.Partitioner, o.Format = cmp.Or(o.Partitioner, BySensor), cmp.Or(o.Format, JSON)
	o.MaxSkew, o.Timeout = cmp.Or(o.MaxSkew, DefaultMaxSkew), cmp.Or(o.Timeout, DefaultTimeout)
	return o
}

// Check returns what is wrong with the options, whatever the dataset. Run checks them too.
func (o Options) Check() error {
	o = o.withDefaults()
	return errors.Join(
		oneOf("partitioner", o.Partitioner, BySensor, Murmur2, CRC32, RoundRobin, Single),
		oneOf("format", o.Format, JSON, M50JSON),
		o.checkTopics(),
		refuse(o.MaxSkew < 0 || o.Timeout < 0, "--max-skew and --timeout cannot be negative"),
	)
}

func refuse(wrong bool, format string, args ...any) error {
	if !wrong {
		return nil
	}
	return fmt.Errorf(format, args...)
}

func oneOf[S ~string](what string, value S, valid ...S) error {
	if slices.Contains(valid, value) {
		return nil
	}
	names := make([]string, len(valid))
	for i, name := range valid {
		names[i] = string(name)
	}
	return fmt.Errorf("there is no %s %q: did you mean %s? The choices are %s",
		what, value, words.Nearest(string(value), names), strings.Join(names, ", "))
}

var (
	topicNames = [...]string{"inductive_loops", "motorway_cameras", "toll_bridge_cameras", "probe_vehicles"}
	// validTopic is Kafka's rule, the strictest among brokers.
	validTopic = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,249}$`)
)

func (o Options) topicName(table schema.Table) string { return o.TopicPrefix + topicNames[table] }

func (o Options) checkTopics() error {
	for _, table := range schema.SensorTables() {
		if name := o.topicName(table); !validTopic.MatchString(name) {
			return fmt.Errorf("%q cannot name a topic: use up to 249 letters, digits, dots, hyphens and underscores", name)
		}
	}
	return nil
}
