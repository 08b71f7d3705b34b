package bench

import (
	"context"
	"math"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/tracekit/tracekit/internal/bench/stamp"
	"github.com/tracekit/tracekit/internal/transport"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

func newRunID() int32 { return 1 + rand.Int32N(math.MaxInt32) }

// outlet is one stamped topic, and the way to it.
type outlet struct {
	name       string        // without its prefix
	publishers []replay.Sink // each sensor keeps to one
	topic      int           // its place in their plan
	// funnel sends all to partition 0, as on the way to a relay.
	funnel bool
	// byKey is for probes, whose places are few.
	byKey bool

	handed                  int64
	acknowledged            int64 // this and the rest under the stamper's lock
	ackFromDue, ackFromSend recorder
}

func newOutlet(name string, table schema.Table, publishers []replay.Sink, topic int) *outlet {
	return &outlet{
		name: name, publishers: publishers, topic: topic, byKey: table == schema.Probes,
		ackFromDue: newRecorder(fineDigits), ackFromSend: newRecorder(fineDigits),
	}
}

// stamper is the sink that stamps messages, deals them out to the real sinks, and times their acknowledgements.
type stamper struct {
	run, shard int32
	clock      wallClock
	// split is how many outlets share each of the replay's topics, partition by partition.
	split int
	// connect opens the real sinks.
	connect      func(context.Context, replay.Plan) (outlets []*outlet, partitions []int, err error)
	acknowledges bool
	warmup       *warmup
	pace         *pace

	outlets []*outlet
	sinks   []replay.Sink // the outlets' publishers, each once; connect adds them
	// bundles keeps its entries, and their memory, from one Send to the next. open lists those in use.
	bundles map[bundleKey]*bundle
	open    []*bundle
	mu      sync.Mutex
}

// bundleKey names messages that are acknowledged in order, so that a count says which.
type bundleKey struct{ outlet, partition, publisher int32 }

// bundle is the messages of one call to a real sink.
type bundle struct {
	bundleKey
	messages []replay.Message
	headers  []replay.Header
	text     []byte
	receipt  *receipt
}

// receipt is what is kept of a bundle until it is settled.
type receipt struct {
	outlet *outlet
	sent   time.Time
	parent func(int, error)
	bursts []burst
}

// burst is messages that were due together.
type burst struct {
	due      time.Time
	messages int
	warmup   bool
}

// Open implements replay.Sink.
func (s *stamper) Open(ctx context.Context, plan replay.Plan) (partitions []int, err error) {
	plan.Topics = append([]replay.Topic(nil), plan.Topics...)
	for i := range plan.Topics {
		plan.Topics[i].Largest += stamp.MaxBytes
	}
	s.outlets, partitions, err = s.connect(ctx, plan)
	s.bundles = map[bundleKey]*bundle{}
	s.warmup.plan(plan)
	return partitions, err
}

// Send implements replay.Sink.
func (s *stamper) Send(messages []replay.Message, settle func(int, error)) {
	now := time.Now()
	s.pace.resume(now, messages[0].Due)
	mark := stamp.Stamp{Stream: stamp.Stream{Run: s.run, Shard: s.shard}, Sent: s.clock.micros(now)}
	var b *bundle
	for len(messages) > 0 {
		due, together := messages[0].Due, 1
		for together < len(messages) && messages[together].Due.Equal(due) {
			together++
		}
		late := max(0, now.Sub(due))
		mark.Late = late.Microseconds()
		if together, mark.Warmup = s.warmup.take(due, together); !mark.Warmup {
			s.pace.note(late, together)
		}
		for i := range messages[:together] {
			if key := s.route(&messages[i]); b == nil || key != b.bundleKey {
				b = s.bundle(key)
			}
			b.add(&messages[i], &mark)
		}
		messages = messages[together:]
	}
	for _, b := range s.open {
		r := b.receipt
		r.sent, r.parent, r.outlet.handed, b.receipt = now, settle, r.outlet.handed+int64(len(b.messages)), nil
		r.outlet.publishers[b.publisher].Send(b.messages, func(count int, err error) { s.settle(r, count, err) })
	}
	s.open = s.open[:0]
}

func (s *stamper) route(m *replay.Message) bundleKey {
	key := bundleKey{outlet: int32(m.Topic), partition: m.Partition}
	if split := int32(s.split); split > 1 {
		key = bundleKey{outlet: key.outlet*split + m.Partition%split, partition: m.Partition / split}
	}
	switch o := s.outlets[key.outlet]; {
	case len(o.publishers) == 1:
	case o.byKey:
		key.publisher = int32(wire.Murmur2(m.Key) % uint32(len(o.publishers)))
	default:
		key.publisher = m.Place % int32(len(o.publishers))
	}
	return key
}

func (s *stamper) bundle(key bundleKey) *bundle {
	b := s.bundles[key]
	if b == nil {
		b = &bundle{bundleKey: key}
		s.bundles[key] = b
	}
	if b.receipt == nil {
		b.messages, b.headers, b.text, b.receipt = b.messages[:0], b.headers[:0], b.text[:0], &receipt{outlet: s.outlets[key.outlet]}
		s.open = append(s.open, b)
	}
	return b
}

// add may move the stamps to more memory. The earlier messages keep the old, which stays valid.
func (b *bundle) add(m *replay.Message, mark *stamp.Stamp) {
	mark.Topic, mark.Partition, mark.Publisher, mark.Place, mark.Number = b.outlet, b.partition, b.publisher, m.Place, m.Number
	r, start := b.receipt, len(b.text)
	b.text = mark.Append(b.text)
	b.headers = append(b.headers, replay.Header{Key: stamp.Key, Value: b.text[start:]})
	b.messages = append(b.messages, *m)
	added := &b.messages[len(b.messages)-1]
	if added.Topic, added.Partition, added.Headers = r.outlet.topic, b.partition, b.headers[len(b.headers)-1:]; r.outlet.funnel {
		added.Partition = 0
	}
	if last := len(r.bursts) - 1; last < 0 || !r.bursts[last].due.Equal(m.Due) || r.bursts[last].warmup != mark.Warmup {
		r.bursts = append(r.bursts, burst{due: m.Due, warmup: mark.Warmup})
	}
	r.bursts[len(r.bursts)-1].messages++
}

func (s *stamper) settle(r *receipt, count int, err error) {
	now := time.Now()
	s.mu.Lock()
	for left := count; left > 0; {
		first := &r.bursts[0]
		taken := min(left, first.messages)
		if o := r.outlet; err == nil && s.acknowledges {
			if o.acknowledged += int64(taken); !first.warmup {
				o.ackFromSend.add(now.Sub(r.sent).Microseconds(), int64(taken))
				o.ackFromDue.add(now.Sub(first.due).Microseconds(), int64(taken))
			}
		}
		if left, first.messages = left-taken, first.messages-taken; first.messages == 0 {
			r.bursts = r.bursts[1:]
		}
	}
	s.mu.Unlock()
	r.parent(count, err)
}

// Flush implements replay.Flusher. It is called for just as long as the replay waits for the broker.
func (s *stamper) Flush(ctx context.Context) {
	s.pace.wait(ctx)
	for _, sink := range s.sinks {
		if flusher, ok := sink.(replay.Flusher); ok {
			flusher.Flush(ctx)
		}
	}
}

// LastError implements replay.Retrier. Of several sinks, it gives the first cause that any knows.
func (s *stamper) LastError() error {
	for _, sink := range s.sinks {
		if err := transport.LastError(sink); err != nil {
			return err
		}
	}
	return nil
}

// account returns what was sent, given how the replay ended.
func (s *stamper) account(summary replay.Summary, err error) *Sender {
	sender := &Sender{
		Run: s.run, Shard: s.shard, Injected: Faults{summary.Dropped, summary.Duplicated, summary.Late},
		Lateness: s.pace.lateness.save(), Invalid: s.pace.verdict(err),
	}
	for _, sink := range s.sinks {
		sender.Throttled = max(sender.Throttled, transport.Throttled(sink).Microseconds())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, o := range s.outlets {
		sender.Topics = append(sender.Topics, Sent{
			Topic: o.name, Handed: o.handed, Acknowledged: o.acknowledged, AckFromDue: o.ackFromDue.save(), AckFromSend: o.ackFromSend.save(),
		})
	}
	for i, topic := range summary.Topics {
		for partition, count := range topic.Distinct {
			sender.Topics[i*s.split+partition%s.split].Messages += count
		}
	}
	return sender
}

// Confirm implements replay.Confirmer. The sinks share their topics, so one of them can tell.
func (s *stamper) Confirm(ctx context.Context) error {
	for _, sink := range s.sinks {
		if confirmer, ok := sink.(replay.Confirmer); ok {
			return confirmer.Confirm(ctx)
		}
	}
	return nil
}
