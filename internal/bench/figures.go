package bench

import (
	"math"
	"slices"
)

// Figures are those of one topic, or of all.
type Figures struct {
	// The counts cover the whole run. Each subscriber should get each message, so Expected = Received + Lost.
	Sent         int64 `json:"sent"`
	Acknowledged int64 `json:"acknowledged"`
	Expected     int64 `json:"expected"`
	Received     int64 `json:"received"`
	Lost         int64 `json:"lost"`
	Duplicated   int64 `json:"duplicated"`
	Reordered    int64 `json:"reordered"`

	// The rest leaves out the warm-up. Rates are of what all the subscribers got.
	Measured              int64     `json:"measured"`
	Negative              int64     `json:"negative"`
	Seconds               float64   `json:"seconds"`
	MessagesPerSecond     float64   `json:"messages_per_second"`
	PayloadBytesPerSecond int64     `json:"payload_bytes_per_second"`
	WireBytesPerSecond    int64     `json:"wire_bytes_per_second"`
	Within100ms           float64   `json:"within_100ms"`
	Within2s              float64   `json:"within_2s"`
	Latency               Latencies `json:"latency_us"`
}

// Latencies are nil where nothing was measured.
type Latencies struct {
	AckFromDue       *Latency `json:"ack_from_due"`
	AckFromSend      *Latency `json:"ack_from_send"`
	EndToEndFromDue  *Latency `json:"end_to_end_from_due"`
	EndToEndFromSend *Latency `json:"end_to_end_from_send"`
}

// TopicFigures names a topic without its prefix.
type TopicFigures struct {
	Name string `json:"name"`
	Figures
}

// source is one topic of one sender.
type source struct{ run, shard, topic int32 }

func (e *Evidence) sent(s source) *Sent {
	for _, sender := range e.Senders {
		if sender.Run == s.run && sender.Shard == s.shard && uint(s.topic) < uint(len(sender.Topics)) {
			return &sender.Topics[s.topic]
		}
	}
	return nil
}

// expected returns how many messages a reader should have got from each source
// of a topic. Those are the senders' topics of its name, and any others that
// were seen in it. Where the senders' counts do not apply, only gaps can show.
func (e *Evidence) expected(r *Reader, a *Arrivals) map[source]int64 {
	counts, received := map[source]int64{}, map[source]int64{}
	for _, stream := range a.Streams {
		first, end := stream.extent()
		if slices.Contains(r.Whole, stream.Shard) && !r.Partial {
			first = 0
		}
		s := source{r.Run, stream.Shard, stream.Topic}
		counts[s] += end - first
		received[s] += stream.count()
	}
	for _, sender := range e.Senders {
		for i, sent := range sender.Topics {
			s := source{sender.Run, sender.Shard, int32(i)}
			_, seen := counts[s]
			if s.run == r.Run && (seen || sent.Topic == a.Topic) && slices.Contains(r.Whole, s.shard) && !r.Partial {
				// A surplus from one source must not make up for another's losses.
				counts[s] = max(sent.Messages, received[s])
			}
		}
	}
	return counts
}

// figures works out those of the topics that pass a test.
func (e *Evidence) figures(wanted func(topic string) bool) Figures {
	var f Figures
	sources := map[source]int64{}
	for _, r := range e.Readers {
		for _, a := range r.Topics {
			if !wanted(a.Topic) {
				continue
			}
			for s, count := range e.expected(r, a) {
				f.Expected, sources[s] = f.Expected+count, max(sources[s], count)
			}
			for _, stream := range a.Streams {
				f.Received += stream.count()
			}
			f.Duplicated, f.Reordered = f.Duplicated+a.Duplicated, f.Reordered+a.Reordered
		}
	}
	f.Lost = f.Expected - f.Received
	var ackFromDue, ackFromSend []Histogram
	for s, count := range sources {
		f.Sent += count
		if sent := e.sent(s); sent != nil {
			f.Acknowledged += sent.Acknowledged
			ackFromDue, ackFromSend = append(ackFromDue, sent.AckFromDue), append(ackFromSend, sent.AckFromSend)
		}
	}
	f.Latency.AckFromDue, f.Latency.AckFromSend = latencyOf(ackFromDue), latencyOf(ackFromSend)
	e.addSamples(&f, wanted)
	return f
}

// approximate reports whether a repeat may have been taken for a missing message.
func (e *Evidence) approximate() bool {
	for _, r := range e.Readers {
		for _, a := range r.Topics {
			if slices.ContainsFunc(a.Streams, func(s *Stream) bool { return s.Earlier.Approximate }) {
				return true
			}
		}
	}
	return false
}

func (e *Evidence) addSamples(f *Figures, wanted func(topic string) bool) {
	var payload, wire, fast, timely float64
	var fromDue, fromSend []Histogram
	for _, s := range e.Samples {
		if wanted(s.Topic) {
			f.Measured, f.Negative = f.Measured+s.Messages, f.Negative+s.Negative
			payload, wire = payload+float64(s.PayloadBytes), wire+float64(s.Messages)*float64(s.WireBytes)/float64(max(s.WireMessages, 1))
			fast, timely = fast+float64(s.Within100ms), timely+float64(s.Within2s)
			fromDue, fromSend = append(fromDue, s.FromDue), append(fromSend, s.FromSend)
		}
	}
	if f.Measured <= 0 {
		return
	}
	f.Latency.EndToEndFromDue, f.Latency.EndToEndFromSend = latencyOf(fromDue), latencyOf(fromSend)
	f.Seconds = float64(max(e.To-e.From, 1)) / 1e6
	f.MessagesPerSecond = math.Round(100*float64(f.Measured)/f.Seconds) / 100
	f.PayloadBytesPerSecond, f.WireBytesPerSecond = int64(payload/f.Seconds), int64(wire/f.Seconds)
	f.Within100ms, f.Within2s = fast/float64(f.Measured+f.Lost), timely/float64(f.Measured+f.Lost)
}
