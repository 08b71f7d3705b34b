// Package broker says what a message broker can do for the rest of tracekit, and finds one by its address.
//
// Each kind of broker has a folder below this one, which implements [Broker] and declares a [Kind].
// Package all registers those, and [Open] then chooses among them by the scheme of an address.
// The rest of this package is what the brokers share: addresses, reconnecting, and counting acknowledgements.
package broker

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/tracekit/tracekit/replay"
)

// ReadyTimeout bounds each step of subscribing.
const ReadyTimeout = time.Minute

// Broker is a broker's address with settings that have been checked. It holds no connection.
type Broker interface {
	// Kind says what this kind of broker supports.
	Kind() *Kind
	// String returns the address, without any secret.
	String() string
	// Tuning returns the settings that are in effect, under the names of their flags.
	Tuning() map[string]string
	// Plain returns the same broker without the user's tuning, notes and warnings.
	Plain() Broker
	// Acknowledges is false if a message counts as settled as soon as it is written.
	Acknowledges() bool

	// Publisher returns a sink with connections of its own.
	Publisher(ctx context.Context) (Publisher, error)
	// Subscribe starts readers, and returns once they can miss no later message. When a connection breaks,
	// they warn and connect again. stop ends them, and waits for the last call of Handle.
	Subscribe(ctx context.Context, s Subscription) (stop func(), err error)
	// Describe asks the broker for its version and for the settings of some topics. It returns no secret.
	Describe(ctx context.Context, topics []string) (Description, error)
	// Remove deletes topics and groups. Those that do not exist are no error.
	Remove(ctx context.Context, topics, groups []string) error
}

// Queues reports whether a broker's topics are queues, which keep each message until just one reader takes it.
func Queues(b Broker) bool {
	queuing, ok := b.(interface{ Queues() bool })
	return ok && queuing.Queues()
}

// CheckHeaders returns a [UsageError] if a broker cannot carry messages' headers.
func CheckHeaders(b Broker) error {
	if limited, ok := b.(interface{ CheckHeaders() error }); ok {
		return Misuse(limited.CheckHeaders())
	}
	return nil
}

// ForEveryReader returns the same broker with topics that give each message to every reader,
// unless its user has asked for queues.
func ForEveryReader(b Broker) Broker {
	if queuing, ok := b.(interface{ ForEveryReader() Broker }); ok {
		return queuing.ForEveryReader()
	}
	return b
}

// Publisher is a sink that has to be closed.
type Publisher interface {
	replay.Sink
	Close()
}

// LastError returns why a sink's messages are still unacknowledged, or nil if it knows no cause.
func LastError(sink replay.Sink) error {
	if retrier, ok := sink.(replay.Retrier); ok {
		return retrier.LastError()
	}
	return nil
}

// Throttled returns how long a broker's quotas have held a sink back, or zero if the sink cannot tell.
func Throttled(sink replay.Sink) time.Duration {
	if throttled, ok := sink.(interface{ Throttled() time.Duration }); ok {
		return throttled.Throttled()
	}
	return 0
}

// Workers returns the best replay.Options.Workers for a sink.
func Workers(sink replay.Sink) int {
	if concurrent, ok := sink.(interface{ Workers() int }); ok {
		return concurrent.Workers()
	}
	return 1
}

// MaxInFlight is for a sink in front of another. It is 0 unless that is a replay.Limiter.
func MaxInFlight(sink replay.Sink) int {
	if limiter, ok := sink.(replay.Limiter); ok {
		return limiter.MaxInFlight()
	}
	return 0
}

// Failures returns how many of a sink's attempts to send or to connect have failed, or zero if it cannot tell.
func Failures(sink replay.Sink) int64 {
	if counting, ok := sink.(interface{ Failures() int64 }); ok {
		return counting.Failures()
	}
	return 0
}

// Path returns the name and a description of the way that a sink sends. Both are empty if it has only one.
func Path(sink replay.Sink) (name, description string) {
	if chooser, ok := sink.(interface{ DescribePath() (string, string) }); ok {
		return chooser.DescribePath()
	}
	return "", ""
}

// Subscription says what to read, and what to do with it.
type Subscription struct {
	Topics []string
	// Group names the readers, here and elsewhere, that share the messages. The broker keeps its progress.
	Group string
	// Members is how many of the group's readers to start. Without a group there is one.
	Members int
	// FromStart also reads what the topics hold already.
	FromStart bool
	// Rebuild is for brokers that support RebuildingGroups. If it is set, the group keeps no progress.
	// Whenever partitions are assigned, it is told this member's by topic, and they are read from their start.
	// It is never called during Handle.
	Rebuild func(assigned map[int][]int32)
	// MaxOutage is how long the broker may stay away before a member fails. Zero stands for five minutes.
	MaxOutage time.Duration

	// Handle is called by each member, with messages that are valid until it returns.
	// Their Topic is an index into Topics. An error ends the member.
	Handle func([]replay.Message) error
	// Wire, if set, is told how many bytes some messages took on the network.
	Wire func(topic, messages, bytes int)
	// Fail is told why a member has ended: an error from Handle, a login that stays refused,
	// or an outage longer than MaxOutage.
	Fail func(error)
}

// Description is a broker as a benchmark's result records it.
type Description struct {
	Kind     string                       `json:"kind"`
	Address  string                       `json:"address"`
	Version  string                       `json:"version,omitempty"`
	Nodes    int                          `json:"nodes,omitempty"`
	Producer map[string]string            `json:"producer,omitempty"`
	Consumer map[string]string            `json:"consumer,omitempty"`
	Topics   map[string]map[string]string `json:"topics,omitempty"`
}

func (d Description) String() string {
	text := strings.TrimSpace(d.Kind+" "+d.Version) + " at " + d.Address
	if d.Nodes > 1 {
		text += fmt.Sprintf(", %d nodes", d.Nodes)
	}
	return text
}
