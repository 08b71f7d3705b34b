package twin

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/segmentio/encoding/json"

	"github.com/tracekit/tracekit/internal/transport"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/replay"
)

// maxUnsettled is where reading waits for the broker to take our events.
const maxUnsettled = 50_000

// The places of the topics in the plan.
const (
	toEvents = iota
	toAlerts
)

// output publishes what the twin says. Its pending messages are under the twin's lock.
type output struct {
	publisher  transport.Publisher
	partitions []int
	fail       func(error)
	pending    []replay.Message
	unsettled  atomic.Int64
}

func openOutput(ctx context.Context, broker transport.Broker, prefix string, fail func(error)) (o *output, err error) {
	o = &output{fail: fail}
	if o.publisher, err = broker.Plain().Publisher(ctx); err != nil {
		return nil, err
	}
	plan := replay.Plan{Topics: []replay.Topic{toEvents: {Name: prefix + EventsTopic, Partitions: 1}, toAlerts: {Name: prefix + AlertsTopic, Partitions: 1}}}
	if o.partitions, err = o.publisher.Open(ctx, plan); err != nil {
		o.publisher.Close()
		return nil, err
	}
	return o, nil
}

func (o *output) add(topic int, key string, value any) {
	m := replay.Message{Topic: topic, Key: []byte(key), Timestamp: time.Now()}
	m.Value, _ = json.Append(nil, value, 0) // it is only strings
	m.Partition = int32(wire.Murmur2(m.Key) & 0x7fffffff % uint32(o.partitions[topic]))
	o.pending = append(o.pending, m)
}

func (o *output) send() {
	if len(o.pending) == 0 {
		return
	}
	o.unsettled.Add(int64(len(o.pending)))
	o.publisher.Send(o.pending, func(count int, err error) {
		if o.unsettled.Add(-int64(count)); err != nil {
			o.fail(err)
		}
	})
	o.pending = o.pending[:0]
}

// await waits until no more than some messages are unsettled.
func (o *output) await(most int64) error {
	for began := time.Now(); o.unsettled.Load() > most; time.Sleep(time.Millisecond) {
		if time.Since(began) > replay.DefaultTimeout {
			return fmt.Errorf("the twin's events have had no acknowledgement for %s: check that the brokers are up, and start it again", replay.DefaultTimeout)
		}
	}
	return nil
}
