package bench

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/bench/stamp"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

func newRunID() int32 { return 1 + rand.Int32N(math.MaxInt32) }

// output is one stamped topic, with the publishers that write to it.
type output struct {
	name       string        // without its prefix
	publishers []replay.Sink // Each sensor keeps to one of them.
	topic      int           // the topic's index in the publishers' plan
	// onePartition sends everything to partition 0, as on the way to a relay.
	onePartition bool
	// byKey chooses the publisher by a message's key. Probes need it, since many vehicles share each place.
	byKey bool

	handed int64
	// The stamper's lock guards the rest.
	acknowledged            int64
	ackFromDue, ackFromSend result.Recorder
}

func newOutput(name string, table schema.Table, publishers []replay.Sink, topic int) *output {
	return &output{
		name: name, publishers: publishers, topic: topic, byKey: table == schema.Probes,
		ackFromDue: result.NewRecorder(), ackFromSend: result.NewRecorder(),
	}
}

// stamper is the sink that stamps messages, deals them out to the real sinks, and times their acknowledgements.
type stamper struct {
	run, shard int32
	clock      wallClock
	// split is how many outputs share each of the replay's topics, partition by partition.
	split int
	// connect opens the real sinks.
	connect      func(context.Context, replay.Plan) (outputs []*output, partitions []int, err error)
	acknowledges bool
	warmup       *warmup
	pace         *pace
	clockLog     clockLog

	outputs []*output
	// sinks has each of the outputs' publishers once.
	sinks []replay.Sink
	// batches keeps its entries, and so their memory, from one Send to the next. filling lists those in use.
	batches map[batchKey]*batch
	filling []*batch
	mu      sync.Mutex
}

// newStamper returns a stamper for a broker, which is nil where the messages go elsewhere.
func newStamper(run int32, source replay.Source, o replay.Options, warmup time.Duration, to broker.Broker) *stamper {
	return &stamper{
		run:          run,
		shard:        int32(o.Shard),
		clock:        newWallClock(0),
		split:        1,
		acknowledges: to == nil || to.Acknowledges(),
		warmup:       newWarmup(warmup, source.Manifest(), o),
		pace:         &pace{unlimited: o.Rate.IsMax(), lateness: result.NewRecorder()},
		batches:      map[batchKey]*batch{},
	}
}

// batchKey names messages that are acknowledged in order, so that a count of acknowledgements says which they are.
type batchKey struct{ output, partition, publisher int32 }

// batch is the messages of one call to a real sink.
type batch struct {
	key      batchKey
	messages []replay.Message
	headers  []replay.Header
	stamps   []byte
	inFlight *inFlight // It is nil unless the batch is being filled.
}

// inFlight is what is kept of a batch until it is acknowledged.
type inFlight struct {
	output *output
	sent   time.Time
	settle func(int, error) // the replay's callback
	bursts []burst
}

// burst is messages that were due together.
type burst struct {
	due      time.Time
	messages int
	warmup   bool
	// A heartbeat is neither counted nor timed.
	heartbeat bool
}

// Open implements replay.Sink.
func (s *stamper) Open(ctx context.Context, plan replay.Plan) (partitions []int, err error) {
	plan.Topics = slices.Clone(plan.Topics)
	for i := range plan.Topics {
		if plan.Topics[i].RecordedFrom == "" { // A recording's sizes are not known.
			plan.Topics[i].Largest += stamp.MaxBytes
		}
	}
	s.outputs, partitions, err = s.connect(ctx, plan)
	s.warmup.setPlan(plan)
	return partitions, err
}

// Send implements replay.Sink.
func (s *stamper) Send(messages []replay.Message, settle func(int, error)) {
	now := time.Now()
	s.pace.resume(now, messages[0].Due)
	next := stamp.Stamp{Stream: stamp.Stream{Run: s.run, Shard: s.shard}, Sent: s.clock.micros(now)}
	s.clockLog.note(messages, s.clock)
	var b *batch
	for len(messages) > 0 {
		if messages[0].IsHeartbeat() {
			s.batchFor(s.route(&messages[0])).addHeartbeat(&messages[0])
			messages = messages[1:]
			continue
		}
		due := messages[0].Due
		together := 1
		for together < len(messages) && messages[together].Due.Equal(due) && !messages[together].IsHeartbeat() {
			together++
		}
		late := max(0, now.Sub(due))
		next.Late = late.Microseconds()
		together, next.Warmup = s.warmup.take(due, together)
		if !next.Warmup {
			s.pace.record(late, together)
		}
		for i := range messages[:together] {
			if key := s.route(&messages[i]); b == nil || key != b.key {
				b = s.batchFor(key)
			}
			b.add(&messages[i], &next)
		}
		messages = messages[together:]
	}
	for _, b := range s.filling {
		f := b.inFlight
		b.inFlight = nil
		f.sent = now
		f.settle = settle
		f.output.publishers[b.key.publisher].Send(b.messages, func(count int, err error) { s.settle(f, count, err) })
	}
	s.filling = s.filling[:0]
}

func (s *stamper) route(m *replay.Message) batchKey {
	key := batchKey{output: int32(m.Topic), partition: m.Partition}
	if split := int32(s.split); split > 1 {
		key = batchKey{output: key.output*split + m.Partition%split, partition: m.Partition / split}
	}
	o := s.outputs[key.output]
	switch {
	case len(o.publishers) == 1:
	case o.byKey:
		key.publisher = int32(wire.Murmur2(m.Key) % uint32(len(o.publishers)))
	default:
		key.publisher = m.Place % int32(len(o.publishers))
	}
	return key
}

// batchFor returns the batch that is being filled for a key, and starts one if there is none.
func (s *stamper) batchFor(key batchKey) *batch {
	b := s.batches[key]
	if b == nil {
		b = &batch{key: key}
		s.batches[key] = b
	}
	if b.inFlight == nil {
		b.messages, b.headers, b.stamps = b.messages[:0], b.headers[:0], b.stamps[:0]
		b.inFlight = &inFlight{output: s.outputs[key.output]}
		s.filling = append(s.filling, b)
	}
	return b
}

// add completes the stamp for a message, and appends a copy of the message with that stamp. Appending may move the
// stamps to new memory. Earlier messages then point into the old memory, which stays valid.
func (b *batch) add(m *replay.Message, s *stamp.Stamp) {
	s.Topic = b.key.output
	s.Partition = b.key.partition
	s.Publisher = b.key.publisher
	s.Place = m.Place
	s.Number = m.Number
	start := len(b.stamps)
	b.stamps = s.Append(b.stamps)
	firstHeader := len(b.headers)
	for _, h := range m.Headers {
		if h.Key != stamp.Key { // A recording may hold the stamps of an earlier run.
			b.headers = append(b.headers, h)
		}
	}
	b.headers = append(b.headers, replay.Header{Key: stamp.Key, Value: b.stamps[start:]})

	b.addCopy(m).Headers = b.headers[firstHeader:]

	f := b.inFlight
	f.output.handed++
	last := len(f.bursts) - 1
	if last < 0 || f.bursts[last].heartbeat || !f.bursts[last].due.Equal(m.Due) || f.bursts[last].warmup != s.Warmup {
		f.bursts = append(f.bursts, burst{due: m.Due, warmup: s.Warmup})
		last++
	}
	f.bursts[last].messages++
}

// addHeartbeat appends a copy of a heartbeat, which gets no stamp.
func (b *batch) addHeartbeat(m *replay.Message) {
	b.addCopy(m)
	b.inFlight.bursts = append(b.inFlight.bursts, burst{messages: 1, heartbeat: true})
}

// addCopy appends a copy of a message, addressed to the batch's output, and returns it.
func (b *batch) addCopy(m *replay.Message) *replay.Message {
	output := b.inFlight.output
	b.messages = append(b.messages, *m)
	added := &b.messages[len(b.messages)-1]
	added.Topic = output.topic
	added.Partition = b.key.partition
	if output.onePartition {
		added.Partition = 0
	}
	return added
}

// settle times the broker's answer for the next count messages of a batch, and passes it on to the replay.
func (s *stamper) settle(f *inFlight, count int, err error) {
	now := time.Now()
	s.mu.Lock()
	for left := count; left > 0; {
		first := &f.bursts[0]
		taken := min(left, first.messages)
		if err == nil && s.acknowledges && !first.heartbeat {
			f.output.acknowledged += int64(taken)
			if !first.warmup {
				f.output.ackFromSend.Add(now.Sub(f.sent).Microseconds(), int64(taken))
				f.output.ackFromDue.Add(now.Sub(first.due).Microseconds(), int64(taken))
			}
		}
		left -= taken
		first.messages -= taken
		if first.messages == 0 {
			f.bursts = f.bursts[1:]
		}
	}
	s.mu.Unlock()
	f.settle(count, err)
}

// Flush implements replay.Flusher. Its context lasts for just as long as the replay waits for the broker.
func (s *stamper) Flush(ctx context.Context) {
	s.pace.wait(ctx)
	for _, sink := range s.sinks {
		if flusher, ok := sink.(replay.Flusher); ok {
			flusher.Flush(ctx)
		}
	}
}

// MaxInFlight implements replay.Limiter.
func (s *stamper) MaxInFlight() (messages int) {
	for _, sink := range s.sinks {
		messages += broker.MaxInFlight(sink)
	}
	return messages
}

// LastError implements replay.Retrier. Of several sinks, it gives the first cause that any knows.
func (s *stamper) LastError() error {
	for _, sink := range s.sinks {
		if err := broker.LastError(sink); err != nil {
			return err
		}
	}
	return nil
}

// summary returns what was sent, given how the replay ended.
func (s *stamper) summary(summary replay.Summary, err error) *result.Sender {
	sender := &result.Sender{
		Run:      s.run,
		Shard:    s.shard,
		Injected: result.Faults{Dropped: summary.Dropped, Duplicated: summary.Duplicated, Late: summary.Late},
		Lateness: s.pace.lateness.Histogram(),
		Invalid:  s.pace.finish(err),
	}
	for _, sink := range s.sinks {
		sender.Throttled = max(sender.Throttled, broker.Throttled(sink).Microseconds())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, o := range s.outputs {
		sender.Topics = append(sender.Topics, result.Sent{
			Topic: o.name, Handed: o.handed, Acknowledged: o.acknowledged,
			AckFromDue: o.ackFromDue.Histogram(), AckFromSend: o.ackFromSend.Histogram(),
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
