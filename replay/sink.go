package replay

import (
	"context"
	"time"

	"github.com/tracekit/tracekit/schema"
)

// Sink is where messages go. Run calls its methods from one goroutine at a
// time, unless Options.Workers asks for more. Whoever made a sink closes it.
type Sink interface {
	// Open gets the plan's topics ready, and returns how many partitions each has.
	Open(ctx context.Context, plan Plan) (partitions []int, err error)
	// Send delivers messages, keeping their order within each partition. It
	// need not wait: Run bounds what is in flight. From any goroutine, it must
	// settle every message exactly once, alone or with others, with a nil error
	// for those acknowledged. Their memory is reused once it returns.
	Send(messages []Message, settle func(count int, err error))
}

// Flusher is a Sink that waits for fuller batches.
type Flusher interface {
	Sink
	// Flush stops that waiting until ctx ends. Run calls it, from another
	// goroutine, while it can send nothing more.
	Flush(ctx context.Context)
}

// Limiter is a Sink that takes much memory for each message, however small.
type Limiter interface {
	Sink
	// MaxInFlight returns at how many unsettled messages Run should wait, or 0 to leave that to their bytes.
	// It is called after Open.
	MaxInFlight() int
}

// Retrier is a Sink that sends again after a failure, and remembers the cause.
type Retrier interface {
	Sink
	// LastError returns why messages are still unacknowledged, or nil if no cause
	// is known. Run calls it from another goroutine, and adds it to a timeout's error.
	LastError() error
}

// Confirmer is a Sink that can find out that acknowledged messages have been lost since.
type Confirmer interface {
	Sink
	// Confirm returns an error if they have. Run calls it at the end, once all are acknowledged.
	Confirm(ctx context.Context) error
}

// Checkpointer is a Sink that can store progress in the same transaction as
// the messages. Options.Resume needs one.
type Checkpointer interface {
	Sink
	// Settings returns what Resume has stored under a name, or nil. It is called before Open.
	Settings(ctx context.Context, name string) ([]byte, error)
	// Resume stores settings under the plan's name, shuts out any earlier sender
	// of the plan's shard, and returns that shard's last checkpoint, or nil.
	Resume(ctx context.Context, settings []byte) (checkpoint []byte, err error)
	// Commit makes the checkpoint and the messages since the last one take
	// effect together. All of them have been settled.
	Commit(ctx context.Context, checkpoint []byte) error
}

// Message is one sensor row, encoded.
type Message struct {
	Topic     int // a place in Plan.Topics
	Partition int32
	// Place is the partition that BySensor gives it, where there are enough.
	Place int32
	// A nil key or value is null, which a broker may tell from an empty one.
	Key, Value []byte
	Timestamp  time.Time
	// Headers travel beside the value. Run sets those of a recording or a heartbeat, and then those that the options
	// give. A sink in front of another may add more.
	Headers []Header
	// EventMillis is the time that its value shows, in Unix milliseconds.
	EventMillis int64
	// Due is when it should leave. At the maximum rate, that is when it was encoded.
	Due time.Time
	// Number counts this run's messages for the partition, from 0, as if there were
	// no faults: a dropped one leaves a gap, a duplicate repeats, and a late one is out of turn.
	Number int64
}

// Header is a name and a value. Only Kafka carries every value as it is.
type Header struct {
	Key   string
	Value []byte
}

// Plan tells a sink what is coming.
type Plan struct {
	Topics []Topic
	// Binary says that values are not JSON.
	Binary bool
	// EventTimestamps says that timestamps are event times, which may then be
	// up to Ahead in the future and up to Behind in the past.
	EventTimestamps bool
	Ahead, Behind   time.Duration
	// Resume and Shard are the options of those names.
	Resume string
	Shard  int
	// DryRun asks Open to check all and change nothing. No Send follows.
	DryRun bool

	// sources is for CheckTarget.
	sources map[string]string
	// These tell Lines, which waits within Send, when to give up.
	interrupted  <-chan struct{}
	writeTimeout time.Duration
}

// Topic is where one table's messages go. Two may have the same name.
type Topic struct {
	Name  string
	Table schema.Table
	// Partitions is how many the topic should get, if it has to be created.
	Partitions int
	// Largest is the size of key, value and headers of the largest among the first messages.
	Largest int
	// RecordedFrom is set if the messages are a recording's, and names their kind of broker. They may be any bytes.
	RecordedFrom string
}
