// Package transport gives each kind of broker one face, for the commands that read as well as send.
package transport

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/tracekit/tracekit/replay"
)

// readyTimeout bounds each step of getting ready.
const readyTimeout = time.Minute

// Broker is a broker's address and settings. It holds no connection.
type Broker interface {
	// String returns the address, without any secret.
	String() string
	// Tuning returns the settings that are in effect, as flags by name.
	Tuning() map[string]string
	// Publisher returns a sink with connections of its own.
	Publisher(ctx context.Context) (Publisher, error)
	// Subscribe returns once no later message can be missed. stop waits for the last call of Handle.
	// The readers tell the Warn of the broker's settings when a connection breaks, and connect again.
	Subscribe(ctx context.Context, s Subscription) (stop func(), err error)
	// Describe returns the settings that are in effect for some topics, with no secret among them.
	Describe(ctx context.Context, topics []string) (Description, error)
	// Remove deletes topics and groups. Those that do not exist are no error.
	Remove(ctx context.Context, topics, groups []string) error
	// Plain returns the same broker without the user's tuning, and with nothing to tell.
	Plain() Broker
	// Acknowledges is false where a message counts as settled once it is written.
	Acknowledges() bool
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

// Throttled returns how long the brokers' quotas have held a sink back. Only Kafka tells.
func Throttled(sink replay.Sink) time.Duration {
	if throttled, ok := sink.(interface{ Throttled() time.Duration }); ok {
		return throttled.Throttled()
	}
	return 0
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
	// Rebuild, if set, has a Kafka group keep no progress. Whenever partitions are dealt out it is told
	// this member's, by topic, and they are read from their start. It is never called during Handle.
	Rebuild func(assigned map[int][]int32)
	// MaxOutage is how long the broker may stay away before a member fails. Zero stands for five minutes.
	MaxOutage time.Duration

	// Handle is called by each member, with messages that are valid until it
	// returns. Their Topic is a place in Topics. An error ends the member.
	Handle func([]replay.Message) error
	// Wire, if set, is told how many bytes some messages took on their way here.
	Wire func(topic, messages, bytes int)
	// Fail is told why a member has ended: an error from Handle, a login
	// that stays refused, or an outage longer than MaxOutage.
	Fail func(error)
}

// Description is a broker as a result records it.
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

// until polls a condition.
func until(ctx context.Context, interval time.Duration, holds func() bool) error {
	for !holds() {
		select {
		case <-time.After(interval):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}
