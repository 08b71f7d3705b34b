package twin

import (
	"context"
	"fmt"
	"time"

	"github.com/segmentio/encoding/json"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/replay"
)

// maxUnsettled is how many events may await their acknowledgement before the twin stops reading.
const maxUnsettled = 50_000

// maxDelay is how long the broker may acknowledge nothing while fewer events than that are waiting.
// It is long enough for the broker to restart.
const maxDelay = 5 * time.Minute

// The indexes of the topics in the plan.
const (
	toEvents = iota
	toAlerts
)

// output publishes what the twin says. Its pending messages are under the twin's lock.
type output struct {
	publisher  broker.Publisher
	partitions []int
	acks       broker.Acks

	// These are the messages of the next Send, the memory behind them, and when the first was added.
	pending []replay.Message
	data    []byte
	began   time.Time
}

func openOutput(ctx context.Context, to broker.Broker, prefix string) (o *output, err error) {
	o = new(output)
	o.publisher, err = to.Plain().Publisher(ctx)
	if err != nil {
		return nil, err
	}
	plan := replay.Plan{Topics: []replay.Topic{
		toEvents: {Name: prefix + EventsTopic, Partitions: 1},
		toAlerts: {Name: prefix + AlertsTopic, Partitions: 1},
	}}
	o.partitions, err = o.publisher.Open(ctx, plan)
	if err != nil {
		o.publisher.Close()
		return nil, err
	}
	return o, nil
}

func (o *output) add(topic int, key string, value any) {
	if len(o.pending) == 0 {
		o.began = time.Now()
	}
	// If data has to grow, the earlier messages keep its old memory, which stays valid.
	start := len(o.data)
	o.data = append(o.data, key...)
	middle := len(o.data)
	o.data, _ = json.Append(o.data, value, 0) // A struct of strings cannot fail.
	m := replay.Message{Topic: topic, Key: o.data[start:middle], Value: o.data[middle:], Timestamp: o.began}
	m.Partition = int32(wire.Murmur2(m.Key) & 0x7fffffff % uint32(o.partitions[topic]))
	o.pending = append(o.pending, m)
}

func (o *output) send() {
	if len(o.pending) == 0 {
		return
	}
	o.acks.Send(o.publisher, o.pending)
	o.pending = o.pending[:0]
	o.data = o.data[:0]
}

// check returns how many messages are unsettled.
// It fails if one was refused, or if the broker has acknowledged none within the timeout.
func (o *output) check(timeout time.Duration) (unsettled int, err error) {
	count := o.acks.Count()
	if count.Err != nil {
		return count.Pending, fmt.Errorf("cannot publish the twin's events: %w", count.Err)
	}
	if count.Pending > 0 && time.Since(count.Since) > timeout {
		return count.Pending, o.timeoutError(timeout)
	}
	return count.Pending, nil
}

func (o *output) timeoutError(waited time.Duration) error {
	what := fmt.Sprintf("the twin's events have had no acknowledgement for %s", waited)
	if cause := broker.LastError(o.publisher); cause != nil {
		return fmt.Errorf("%s: %w", what, cause)
	}
	return fmt.Errorf("%s: check that the brokers are up", what)
}

// blocked returns why the twin has stopped reading until its events are acknowledged, or nil if it has not.
func (o *output) blocked() error {
	count := o.acks.Count()
	if count.Pending <= maxUnsettled || time.Since(count.Since) <= idleAfter {
		return nil
	}
	return o.timeoutError(time.Since(count.Since).Truncate(time.Second))
}

// await waits until at most that many messages are unsettled.
func (o *output) await(most int) error {
	for {
		unsettled, err := o.check(replay.DefaultTimeout)
		if err != nil || unsettled <= most {
			return err
		}
		time.Sleep(time.Millisecond)
	}
}
