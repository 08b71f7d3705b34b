package bench

import (
	"math"
	"slices"
	"sync"
	"time"

	"github.com/tracekit/tracekit/internal/bench/stamp"
	"github.com/tracekit/tracekit/replay"
)

// tally counts and times one run's messages as they arrive, for any number of subscribers.
type tally struct {
	clock wallClock

	mu      sync.Mutex
	run     int32 // 0 until the first is seen
	topics  []*topicTally
	readers []*readerTally
	// offsets is nil where the sender is this process.
	offsets  *offsets
	timeline *timeline
	// Due times: the last of the warm-up and the first after it. Then the last arrival after it.
	warmupEnd, firstDue, lastArrival int64

	deliveries, ignored int64
	active              time.Time // when one of the run's messages last came
}

type topicTally struct {
	Samples
	fromDue, fromSend recorder
}

// readerTally keeps one subscriber's account.
type readerTally struct {
	Reader
	streams map[streamKey]*Stream
	lanes   map[laneKey]*lane
}

type streamKey struct {
	topic int
	stamp.Stream
}

// laneKey names messages that every broker keeps in order: those that one
// publisher sent to one partition, and that were read from one partition.
type laneKey struct {
	streamKey
	publisher, partition int32
}

type lane struct {
	stream  *Stream
	highest int64
}

// sample is some messages that were due, left and arrived together.
type sample struct {
	topic           int
	shard           int32
	due, sent, came int64
	messages, bytes int64
}

func newTally(run int32, topics []string, clock wallClock) *tally {
	t := &tally{clock: clock, run: run, timeline: newTimeline(), firstDue: math.MaxInt64}
	for _, name := range topics {
		t.topics = append(t.topics, &topicTally{Samples{Topic: name}, newRecorder(fineDigits), newRecorder(fineDigits)})
	}
	return t
}

func (t *tally) addReader(reader Reader) *readerTally {
	r := &readerTally{reader, map[streamKey]*Stream{}, map[laneKey]*lane{}}
	for _, topic := range t.topics {
		r.Topics = append(r.Topics, &Arrivals{Topic: topic.Topic})
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.readers = append(t.readers, r)
	return r
}

func (r *readerTally) lane(key laneKey) *lane {
	if l := r.lanes[key]; l != nil {
		return l
	}
	stream := r.streams[key.streamKey]
	if stream == nil {
		stream = &Stream{Shard: key.Shard, Topic: key.Topic, Partition: key.Partition}
		r.streams[key.streamKey] = stream
		r.Topics[key.topic].Streams = append(r.Topics[key.topic].Streams, stream)
	}
	r.lanes[key] = &lane{stream: stream}
	return r.lanes[key]
}

// take counts messages whose topics are numbered from first on.
func (t *tally) take(r *readerTally, first int, messages []replay.Message) {
	now := time.Now()
	came := t.clock.micros(now)
	t.mu.Lock()
	defer t.mu.Unlock()
	var s stamp.Stamp
	var lastKey laneKey
	var l *lane
	var open sample
	for i := range messages {
		m := &messages[i]
		if !s.Read(m.Headers) || !t.follows(s.Run) {
			t.ignored++
			continue
		}
		t.deliveries, t.active = t.deliveries+1, now
		topic := first + m.Topic
		if key := (laneKey{streamKey{topic, s.Stream}, s.Publisher, m.Partition}); l == nil || key != lastKey {
			l, lastKey = r.lane(key), key
		}
		if !l.stream.add(s.Number) {
			r.Topics[topic].Duplicated++
			continue
		}
		if s.Number < l.highest {
			r.Topics[topic].Reordered++
		}
		l.highest = max(l.highest, s.Number)
		due := s.Sent - s.Late
		if s.Warmup {
			t.warmupEnd = max(t.warmupEnd, due)
			continue
		}
		if due != open.due || s.Sent != open.sent || topic != open.topic || s.Shard != open.shard {
			t.submit(open)
			open = sample{topic: topic, shard: s.Shard, due: due, sent: s.Sent, came: came}
		}
		open.messages++
		open.bytes += int64(len(m.Key) + len(m.Value))
	}
	t.submit(open)
}

// follows takes up the first run that it is asked about.
func (t *tally) follows(run int32) bool {
	if t.run == 0 {
		t.run = run
	}
	return run == t.run
}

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
	topic, latency := t.topics[s.topic], s.came-s.due
	topic.Messages, topic.PayloadBytes = topic.Messages+s.messages, topic.PayloadBytes+s.bytes
	topic.fromDue.add(latency, s.messages)
	topic.fromSend.add(s.came-s.sent, s.messages)
	if s.came < s.sent {
		topic.Negative += s.messages
	}
	if latency <= 100_000 {
		topic.Within100ms += s.messages
	}
	if latency <= 2_000_000 {
		topic.Within2s += s.messages
	}
	t.timeline.at(s.due).fromDue.add(latency, s.messages)
	t.timeline.at(s.came).arrived += s.messages
	t.firstDue, t.lastArrival = min(t.firstDue, s.due), max(t.lastArrival, s.came)
}

func (t *tally) noteWire(topic, messages, bytes int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.topics[topic].WireMessages += int64(messages)
	t.topics[topic].WireBytes += int64(bytes)
}

// progress returns the deliveries so far, duplicates included, and the time of the last.
func (t *tally) progress() (deliveries int64, active time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.deliveries, t.active
}

// evidence is for when the readers have stopped.
func (t *tally) evidence(senders []*Sender) *Evidence {
	e := &Evidence{Senders: senders, Timeline: t.timeline.save()}
	if t.firstDue != math.MaxInt64 {
		if e.From, e.To = t.firstDue, t.lastArrival; t.warmupEnd != 0 {
			e.From = min(t.warmupEnd, t.firstDue) // a burst stands for the time since the one before
		}
	}
	for _, topic := range t.topics {
		topic.FromDue, topic.FromSend = topic.fromDue.save(), topic.fromSend.save()
		e.Samples = append(e.Samples, new(topic.Samples))
	}
	for _, r := range t.readers {
		r.Run = t.run
		slices.Sort(r.Whole)
		e.Readers = append(e.Readers, new(r.Reader))
	}
	return e
}

// distinct returns the deliveries so far, without duplicates.
func (t *tally) distinct() int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	count := t.deliveries
	for _, r := range t.readers {
		for _, a := range r.Topics {
			count -= a.Duplicated
		}
	}
	return count
}
