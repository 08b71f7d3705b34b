package replay

import (
	"cmp"
	"net/http"
	"time"

	"github.com/tracekit/tracekit/internal/filter"
	"github.com/tracekit/tracekit/internal/shape"
	"github.com/tracekit/tracekit/internal/wire"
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

// The formats. M50JSON has messages only for the built-in tables.
const (
	JSON     Format = wire.JSON     // "json"
	M50JSON  Format = wire.M50JSON  // "m50-json"
	Avro     Format = wire.Avro     // "avro"
	Protobuf Format = wire.Protobuf // "protobuf"
)

// EventTime says which time a message shows.
type EventTime string

// The event times.
const (
	Original EventTime = "original" // the dataset's
	Shifted  EventTime = "shifted"  // begins when the replay starts, and keeps the gaps
	Wall     EventTime = "wall"     // when the message is due, before any delay
)

// RecordTime says which timestamp the broker is given.
type RecordTime string

// The record times.
const (
	AtSend  RecordTime = "send"
	AtEvent RecordTime = "event"
)

// Forever is the number of laps that never ends.
const Forever = -1

// Defaults for the options that are zero.
const (
	DefaultMaxSkew = 5 * time.Minute
	DefaultTimeout = 30 * time.Second
)

// Options are the settings of a replay. The zero value sends everything once,
// in real time, as JSON, with a partition for each sensor. docs/replay.md says more on each.
type Options struct {
	// Begin and End are simulation times, or in real data times since its first row. Zero stands for the source's own.
	Begin, End time.Duration
	// BeginAt and EndAt take their place where they are set. Of real data they keep the rows in [BeginAt, EndAt).
	BeginAt, EndAt time.Time
	// Only names tables and sensors to send. Empty means all.
	Only []string
	// Box keeps the sensors, and the probes' fixes, that lie within it.
	Box *schema.Bounds
	// Every keeps only each sensor's first report in each such interval.
	Every time.Duration
	// Laps is how often to play. Time moves on, and each lap has new vehicle ids.
	Laps int
	// Multiply is how many there are of each sensor and vehicle.
	Multiply int
	// Shard, from 0, is the part of the replay to send, out of Shards.
	Shard, Shards int

	Rate Rate
	// MaxGap shortens each longer silence to this much of the data's time. It changes no time in a message.
	MaxGap time.Duration
	// StartAt fixes when the clock starts, so that shards need not talk.
	StartAt time.Time
	// Duration ends the replay after that much wall-clock time, pauses aside.
	Duration time.Duration
	// Messages ends the replay after that many, counted over all shards.
	Messages int64
	// Pause toggles between paused and running at each value. StartAt turns it off.
	Pause <-chan struct{}
	// Rates takes the place of Rate at each value, from where the replay then is. StartAt turns it off.
	// What is sent stays the same, except that Duration then ends it at another message.
	Rates <-chan Rate

	// Heartbeat gives a message that only tells the time to each partition that has had none for that much
	// event time, and at the end to all. So a consumer's watermarks move on. See HeartbeatHeader.
	Heartbeat time.Duration

	// Spread gives each sensor a phase of its own within the period.
	Spread bool
	// Delay holds each message back by the time that a real sensor needs.
	Delay bool
	// Drop, Duplicate and Late are the shares of messages that meet each fault.
	// A late one is held back by up to LateBy of simulated time.
	Drop, Duplicate, Late float64
	LateBy                time.Duration
	// Pseudonymize replaces the ids of vehicles, and those in real data, with hashes under Seed.
	Pseudonymize bool
	// Seed decides phases, delays, faults, pseudonyms and filler.
	Seed uint64

	Format Format
	// Shape is the text of a shape file, which gives tables' messages another topic, key, headers or value.
	// docs/shapes.md describes it.
	Shape string
	// Headers go with every message, in place of any that Shape gives the same name.
	Headers []Header
	// SchemaRegistry is a URL. With it, Avro and Protobuf values get Confluent's framing.
	SchemaRegistry string
	// RegistryClient, if set, makes the registry's requests. It can bring certificates or a token.
	RegistryClient *http.Client
	// LookUpSchemas takes only ids that the registry has already. Without it, that happens if registering is denied.
	LookUpSchemas bool
	// Pad is the size in bytes that smaller values are grown to.
	Pad        int
	EventTime  EventTime
	RecordTime RecordTime

	// Topics names tables' topics.
	Topics map[schema.Table]string
	// OwnTopics does the same for a dataset's own tables, by their names.
	OwnTopics map[string]string
	// TopicPrefix goes before those and the usual names.
	TopicPrefix string
	Partitioner Partitioner
	// Partitions is how many a new topic gets, in place of one for each sensor.
	Partitions int

	// MaxSkew is how far, in simulated time, sending may run ahead of the oldest unacknowledged message.
	// For sparse real data its default is longer than DefaultMaxSkew.
	MaxSkew time.Duration
	// Timeout is how long to wait for an acknowledgement before giving up.
	// If it is zero, Lines waits for its writer without limit, since that may be a pager.
	Timeout time.Duration
	// Workers is how many goroutines encode messages when many are due. With more than one, the sink gets several
	// calls of Send at once, of which no two have messages with the same Partition. Kafka's sink allows that.
	// Resume turns it off.
	Workers int
	// Resume is a name under which a Checkpointer keeps the progress.
	Resume string
	// DryRun counts what would be sent, at once, and changes nothing. Of an endless replay it counts one lap.
	DryRun bool
	// CreateOnly opens the sink, which creates the topics, and sends nothing.
	CreateOnly bool

	// Progress, if set, is called several times a second, from another goroutine.
	Progress func(Progress)
	// Warn, if set, is told what may not be as the user meant it.
	Warn func(string)

	sleeper *sleeper
	shape   *shape.File
}

// Progress is how far a replay has come.
type Progress struct {
	Sent   int64
	Done   float64 // from 0 to 1; negative where there is no end in sight
	Paused bool
}

func (o Options) withDefaults() Options {
	o.Partitioner = cmp.Or(o.Partitioner, BySensor)
	o.Format = cmp.Or(o.Format, JSON)
	o.EventTime = cmp.Or(o.EventTime, Original)
	o.RecordTime = cmp.Or(o.RecordTime, AtSend)
	o.Laps = cmp.Or(o.Laps, 1)
	o.Multiply = cmp.Or(o.Multiply, 1)
	o.Shards = cmp.Or(o.Shards, 1)
	o.MaxSkew = cmp.Or(o.MaxSkew, DefaultMaxSkew)
	o.Timeout = cmp.Or(o.Timeout, DefaultTimeout)
	o.sleeper = cmp.Or(o.sleeper, &systemSleeper)
	if o.Warn == nil {
		o.Warn = func(string) {}
	}
	if o.CreateOnly {
		o.Resume = "" // Reading the checkpoint would shut out a sender that is running.
	}
	if o.Workers < 1 || o.Resume != "" {
		o.Workers = 1
	}
	if !o.StartAt.IsZero() {
		o.Pause = nil
		o.Rates = nil
	}
	return o
}

func (o Options) limits() filter.Limits {
	return filter.Limits{Begin: o.Begin, End: o.End, BeginAt: o.BeginAt, EndAt: o.EndAt}
}

func (o Options) topicName(d *schema.Descriptor) string {
	return o.TopicPrefix + cmp.Or(o.givenTopic(d), o.shape.Table(d.Name).Topic, d.Topic)
}

// givenTopic returns the topic that the options name for a table, if they do.
func (o Options) givenTopic(d *schema.Descriptor) string {
	var namesake schema.Table // A table of real data may be called probes.
	if namesake.UnmarshalText([]byte(d.Name)) != nil {
		namesake = d.Table
	}
	return cmp.Or(o.Topics[d.Table], o.Topics[namesake], o.OwnTopics[d.Name])
}
