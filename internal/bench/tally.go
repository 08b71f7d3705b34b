package bench

import (
	"slices"
	"sync"
	"time"

	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/bench/stamp"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
)

// tally counts and times one run's messages as they arrive, for any number of subscribers.
type tally struct {
	clock wallClock

	mu      sync.Mutex
	run     int32 // It is 0 until the first run is seen.
	topics  []*topicTally
	readers []*readerTally
	// offsets is nil where the sender is this process.
	offsets  *offsets
	timeline *result.TimelineBuilder
	window   window

	deliveries, ignored int64
	active              time.Time // when one of the run's messages last came
}

type topicTally struct {
	samples           result.Samples
	fromDue, fromSend result.Recorder
}

// readerTally has what one subscriber has got.
type readerTally struct {
	counts    result.Reader
	streams   map[streamKey]*result.Stream
	sequences map[sequenceKey]*sequence
}

// streamKey names the messages of one of the sender's partitions, in one of the topics that are read.
type streamKey struct {
	topic  int
	source stamp.Stream
}

// sequenceKey names messages that every broker keeps in order: those that one publisher sent to one partition, and
// that were read from one partition.
type sequenceKey struct {
	stream               streamKey
	publisher, partition int32
}

type sequence struct {
	stream  *result.Stream
	highest int64
}

// sample is some messages that were due, left and arrived together. Its times are in microseconds.
type sample struct {
	topic              int
	shard              int32
	due, sent, arrived int64
	messages, bytes    int64
}

func newTally(run int32, topics []string, clock wallClock) *tally {
	t := &tally{clock: clock, run: run, timeline: result.NewTimelineBuilder(), window: newWindow()}
	for _, name := range topics {
		t.topics = append(t.topics, &topicTally{
			samples: result.Samples{Topic: name}, fromDue: result.NewRecorder(), fromSend: result.NewRecorder(),
		})
	}
	return t
}

func (t *tally) addReader(reader result.Reader) *readerTally {
	for _, topic := range t.topics {
		reader.Topics = append(reader.Topics, &result.Arrivals{Topic: topic.samples.Topic})
	}
	r := &readerTally{counts: reader, streams: map[streamKey]*result.Stream{}, sequences: map[sequenceKey]*sequence{}}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.readers = append(t.readers, r)
	return r
}

// subscription feeds a reader from some of the tally's topics, from index first on. topics has their full names.
func (t *tally) subscription(r *readerTally, first int, topics []string, fail func(error)) broker.Subscription {
	return broker.Subscription{
		Topics: topics,
		Fail:   fail,
		Handle: func(messages []replay.Message) error {
			t.count(r, first, messages)
			return nil
		},
		Wire: func(topic, messages, bytes int) { t.countWire(first+topic, messages, bytes) },
	}
}

func (r *readerTally) sequenceFor(key sequenceKey) *sequence {
	if seq := r.sequences[key]; seq != nil {
		return seq
	}
	stream := r.streams[key.stream]
	if stream == nil {
		source := key.stream.source
		stream = &result.Stream{Shard: source.Shard, Topic: source.Topic, Partition: source.Partition}
		r.streams[key.stream] = stream
		topic := r.counts.Topics[key.stream.topic]
		topic.Streams = append(topic.Streams, stream)
	}
	r.sequences[key] = &sequence{stream: stream}
	return r.sequences[key]
}

// count takes in messages that have just arrived. Their topic 0 is the tally's topic with the index first.
func (t *tally) count(r *readerTally, first int, messages []replay.Message) {
	now := time.Now()
	arrived := t.clock.micros(now)
	t.mu.Lock()
	defer t.mu.Unlock()
	var s stamp.Stamp
	var lastKey sequenceKey
	var seq *sequence
	var current sample
	var measured, warmup int64
	for i := range messages {
		m := &messages[i]
		stamped := s.Read(m.Headers)
		if stamped && t.run == 0 {
			t.run = s.Run
		}
		if !stamped && m.IsHeartbeat() {
			continue
		}
		if !stamped || s.Run != t.run {
			t.ignored++
			continue
		}
		t.deliveries++
		t.active = now
		topic := first + m.Topic
		key := sequenceKey{streamKey{topic, s.Stream}, s.Publisher, m.Partition}
		if seq == nil || key != lastKey {
			seq = r.sequenceFor(key)
			lastKey = key
		}
		isNew := seq.stream.Add(s.Number)
		if !isNew {
			r.counts.Topics[topic].Duplicated++
			continue
		}
		if s.Number < seq.highest {
			r.counts.Topics[topic].Reordered++
		}
		seq.highest = max(seq.highest, s.Number)
		due := s.Sent - s.Late
		if s.Warmup {
			warmup++
			t.window.addWarmup(due)
			continue
		}
		measured++
		if due != current.due || s.Sent != current.sent || topic != current.topic || s.Shard != current.shard {
			t.submit(current)
			current = sample{topic: topic, shard: s.Shard, due: due, sent: s.Sent, arrived: arrived}
		}
		current.messages++
		current.bytes += int64(len(m.Key) + len(m.Value))
	}
	t.submit(current)
	t.window.addDeliveries(arrived, measured, warmup)
}

// submit records a sample, by way of the clock correction if there is one.
func (t *tally) submit(s sample) {
	switch {
	case s.messages == 0:
	case t.offsets == nil:
		t.record(s)
	default:
		t.offsets.correct(s)
	}
}

// record takes a sample whose times are all on the sender's clock.
func (t *tally) record(s sample) {
	topic := t.topics[s.topic]
	latency := s.arrived - s.due
	topic.samples.Messages += s.messages
	topic.samples.PayloadBytes += s.bytes
	topic.fromDue.Add(latency, s.messages)
	topic.fromSend.Add(s.arrived-s.sent, s.messages)
	if s.arrived < s.sent {
		topic.samples.Negative += s.messages
	}
	if latency <= 100_000 {
		topic.samples.Within100ms += s.messages
	}
	if latency <= 2_000_000 {
		topic.samples.Within2s += s.messages
	}
	t.timeline.Add(s.due, s.arrived, s.messages)
	t.window.addSample(s)
}

func (t *tally) countWire(topic, messages, bytes int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.topics[topic].samples.WireMessages += int64(messages)
	t.topics[topic].samples.WireBytes += int64(bytes)
}

// progress returns the deliveries so far, duplicates included, and the time of the last.
func (t *tally) progress() (deliveries int64, active time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.deliveries, t.active
}

// raw returns all that was counted. The readers must have stopped.
func (t *tally) raw(senders []*result.Sender) *result.Raw {
	raw := &result.Raw{Senders: senders, Timeline: t.timeline.Timeline()}
	raw.From, raw.To = t.window.bounds()
	for _, topic := range t.topics {
		samples := topic.samples
		samples.FromDue = topic.fromDue.Histogram()
		samples.FromSend = topic.fromSend.Histogram()
		raw.Samples = append(raw.Samples, &samples)
	}
	for _, r := range t.readers {
		counts := r.counts
		counts.Run = t.run
		slices.Sort(counts.Whole)
		raw.Readers = append(raw.Readers, &counts)
	}
	return raw
}

// distinct returns the deliveries so far, without duplicates.
func (t *tally) distinct() int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	count := t.deliveries
	for _, r := range t.readers {
		for _, a := range r.counts.Topics {
			count -= a.Duplicated
		}
	}
	return count
}
