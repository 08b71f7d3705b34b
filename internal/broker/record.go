package broker

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"net"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

// Recorder is a broker whose topics can be recorded.
type Recorder interface {
	Broker
	// Record passes messages to the recording's Take until ctx ends or it has reached the recording's end.
	// Neither is an error. When a connection breaks, it warns and connects again.
	Record(ctx context.Context, r Recording) error
}

// Recording says what to record. Only a broker that supports FromStart is asked for any of the range.
type Recording struct {
	// Topics has names and patterns.
	Topics []string
	// A partition is read from its present end, unless FromStart or Since is set.
	FromStart bool
	Since     time.Time
	// A partition ends before its first message from Until on, or under UntilNow at its present end.
	Until    time.Time
	UntilNow bool
	// Earlier says where to carry on. If Resumed, any other partition has appeared since, and is read whole.
	Earlier []schema.RecordedPartition
	Resumed bool

	// Ready is called once no later message can be missed.
	Ready func() error
	// Take may be called from several goroutines. The messages are safe once it returns, and need be valid no longer.
	Take func(Delivery) error
	// Progress is told how much of a range that has an end has been read, from 0 to 1.
	Progress func(done float64)
}

// Delivery is the next messages of one partition. It may have none, and only say where to carry on.
// Where a broker keeps a log, a partition's very first is such a one.
type Delivery struct {
	Topic, TopicID string
	Partition      int32
	Messages       []Received
	// Next and Missed are as in schema.RecordedPartition, but Missed counts only since the last delivery.
	Next   string
	Missed int64
}

// NoOffset is the offset of a message from a broker that gives none.
const NoOffset = -1

// Received is a message as a broker has given it. A nil key or value is null, and so is a zero timestamp.
type Received struct {
	Offset     int64
	Timestamp  time.Time
	Key, Value []byte
	Headers    []replay.Header
}

// SortedHeaders gives an order to the headers of a broker that has them as a map.
func SortedHeaders[V any](values map[string]V, toBytes func(V) []byte) []replay.Header {
	var headers []replay.Header
	for _, name := range slices.Sorted(maps.Keys(values)) {
		headers = append(headers, replay.Header{Key: name, Value: toBytes(values[name])})
	}
	return headers
}

// Find returns how far an earlier run has come with a partition.
func (r *Recording) Find(topic string, partition int32) (schema.RecordedPartition, bool) {
	i := slices.IndexFunc(r.Earlier, func(p schema.RecordedPartition) bool {
		return p.Topic == topic && p.Partition == partition
	})
	if i < 0 {
		return schema.RecordedPartition{}, false
	}
	return r.Earlier[i], true
}

// IsOver reports whether the recording's end has come, so that no message sent from now on belongs to it.
func (r *Recording) IsOver() bool {
	return r.UntilNow || !r.Until.IsZero() && time.Now().After(r.Until)
}

// IsPastEnd reports whether a message with some timestamp ends its partition. One from the future does not.
func (r *Recording) IsPastEnd(timestamp time.Time) bool {
	return !r.Until.IsZero() && !timestamp.Before(r.Until) && !timestamp.After(time.Now())
}

// FarBehind is more than the disorder that is usual among a partition's timestamps.
const FarBehind = time.Minute

// IsPattern reports whether a topic's name stands for several: ^ starts a regular expression, and * is any text.
func IsPattern(name string) bool { return strings.HasPrefix(name, "^") || strings.Contains(name, "*") }

// Choose returns those of a broker's topics that the recording names. A name that has none is an error
// if the recording is over, and otherwise worth a warning, since its topic may yet come.
func (r *Recording) Choose(existing []string, warn func(string)) ([]string, error) {
	if len(r.Topics) == 0 {
		return nil, Misuse(fmt.Errorf("name a topic with --topic, or all with --topic '*': the broker has %s",
			describeTopics(existing)))
	}
	var chosen []string
	for _, name := range r.Topics {
		matches, err := match(name, existing)
		switch {
		case err != nil:
			return nil, Misuse(fmt.Errorf("--topic %s: %w", name, err))
		case len(matches) == 0 && r.IsOver() && !r.Resumed:
			return nil, fmt.Errorf("there is no topic %s that this user may see: the broker has %s",
				name, describeTopics(existing))
		case len(matches) == 0:
			warn(fmt.Sprintf("there is no topic %s yet that this user may see", name))
		}
		chosen = append(chosen, matches...)
	}
	slices.Sort(chosen)
	return slices.Compact(chosen), nil
}

func describeTopics(names []string) string {
	const most = 20
	if len(names) == 0 {
		return "none"
	}
	return words.Some(names, most)
}

// match leaves a broker's own topics, whose names start with two underscores, out of a pattern.
func match(name string, existing []string) ([]string, error) {
	expression := name
	if !strings.HasPrefix(name, "^") {
		expression = "^" + strings.ReplaceAll(regexp.QuoteMeta(name), `\*`, ".*") + "$"
	}
	pattern, err := regexp.Compile(expression)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(existing), func(topic string) bool {
		return !pattern.MatchString(topic) || IsPattern(name) && strings.HasPrefix(topic, "__")
	}), nil
}

// TopicID tells a topic of the broker at this address from all others, and reveals neither.
func (e Endpoint) TopicID(topic string) string {
	host := strings.ToLower(e.URL.Hostname())
	if host == "localhost" || net.ParseIP(host).IsLoopback() {
		host, _ = os.Hostname() // Somebody else's localhost is another broker.
	}
	sum := sha256.Sum256([]byte(net.JoinHostPort(host, e.URL.Port()) + "/" + topic))
	return hex.EncodeToString(sum[:16])
}

// CheckTargets is replay.Plan's CheckTarget for all of a plan's topics.
func CheckTargets(plan replay.Plan, topicID func(topic string) string) error {
	for _, topic := range plan.Topics {
		if err := plan.CheckTarget(topic.Name, topicID(topic.Name)); err != nil {
			return err
		}
	}
	return nil
}

// RecordMember implements Recorder for a broker that keeps no log, and so has only what arrives from now on.
func RecordMember(ctx context.Context, r Recording, address string, warn func(string), member Member) error {
	if err := member.Connect(ctx); err != nil {
		return err
	}
	defer member.Leave()
	if err := r.Ready(); err != nil {
		return err
	}
	return keepReading(ctx, member, NewOutage(address, 0, warn))
}
