package result

import (
	"math"
	"slices"
)

// Figures describe one topic, or all topics together.
type Figures struct {
	// The counts cover the whole run. Each subscriber should get each message, so Expected = Received + Lost.
	Sent         int64 `json:"sent"`
	Acknowledged int64 `json:"acknowledged"`
	Expected     int64 `json:"expected"`
	Received     int64 `json:"received"`
	Lost         int64 `json:"lost"`
	Duplicated   int64 `json:"duplicated"`
	Reordered    int64 `json:"reordered"`

	// The rest leaves out the warm-up. Rates count what all the subscribers got.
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

// TopicFigures are the figures of one topic, which is named without its prefix.
type TopicFigures struct {
	Name string `json:"name"`
	Figures
}

// source is one topic of one sender.
type source struct{ run, shard, topic int32 }

func (raw *Raw) sent(s source) *Sent {
	for _, sender := range raw.Senders {
		if sender.Run == s.run && sender.Shard == s.shard && uint(s.topic) < uint(len(sender.Topics)) {
			return &sender.Topics[s.topic]
		}
	}
	return nil
}

// expected returns how many messages a reader should have got from each source of a topic. The sources are the
// senders' topics of the same name, and any others whose stamps were seen in it, as behind a stream job. A reader
// that joined late or is one of a group cannot go by the senders' counts, and so expects only what fills its gaps.
func (raw *Raw) expected(r *Reader, a *Arrivals) map[source]int64 {
	counts := map[source]int64{}
	received := map[source]int64{}
	sawAllOf := func(shard int32) bool { return slices.Contains(r.Whole, shard) && !r.Partial }
	for _, stream := range a.Streams {
		first, end := stream.extent()
		if sawAllOf(stream.Shard) {
			first = 0
		}
		s := source{r.Run, stream.Shard, stream.Topic}
		counts[s] += end - first
		received[s] += stream.count()
	}
	for _, sender := range raw.Senders {
		for i, sent := range sender.Topics {
			s := source{sender.Run, sender.Shard, int32(i)}
			_, seen := counts[s]
			if s.run == r.Run && (seen || sent.Topic == a.Topic) && sawAllOf(s.shard) {
				// A surplus from one source must not make up for another's losses.
				counts[s] = max(sent.Messages, received[s])
			}
		}
	}
	return counts
}

// figures works out the figures of the wanted topics together.
func (raw *Raw) figures(wanted func(topic string) bool) Figures {
	var f Figures
	sources := map[source]int64{}
	for _, r := range raw.Readers {
		for _, a := range r.Topics {
			if !wanted(a.Topic) {
				continue
			}
			for s, count := range raw.expected(r, a) {
				f.Expected += count
				sources[s] = max(sources[s], count)
			}
			for _, stream := range a.Streams {
				f.Received += stream.count()
			}
			f.Duplicated += a.Duplicated
			f.Reordered += a.Reordered
		}
	}
	f.Lost = f.Expected - f.Received
	var ackFromDue, ackFromSend []Histogram
	for s, count := range sources {
		f.Sent += count
		if sent := raw.sent(s); sent != nil {
			f.Acknowledged += sent.Acknowledged
			ackFromDue = append(ackFromDue, sent.AckFromDue)
			ackFromSend = append(ackFromSend, sent.AckFromSend)
		}
	}
	f.Latency.AckFromDue = latencyOf(ackFromDue)
	f.Latency.AckFromSend = latencyOf(ackFromSend)
	raw.addSamples(&f, wanted)
	return f
}

// approximate reports whether a repeat may have been taken for a missing message.
func (raw *Raw) approximate() bool {
	for _, r := range raw.Readers {
		for _, a := range r.Topics {
			if slices.ContainsFunc(a.Streams, func(s *Stream) bool { return s.Earlier.Approximate }) {
				return true
			}
		}
	}
	return false
}

func (raw *Raw) addSamples(f *Figures, wanted func(topic string) bool) {
	var payload, wire, within100ms, within2s float64
	var fromDue, fromSend []Histogram
	for _, s := range raw.Samples {
		if !wanted(s.Topic) {
			continue
		}
		f.Measured += s.Messages
		f.Negative += s.Negative
		payload += float64(s.PayloadBytes)
		wire += float64(s.Messages) * float64(s.WireBytes) / float64(max(s.WireMessages, 1))
		within100ms += float64(s.Within100ms)
		within2s += float64(s.Within2s)
		fromDue = append(fromDue, s.FromDue)
		fromSend = append(fromSend, s.FromSend)
	}
	if f.Measured <= 0 {
		return
	}
	f.Latency.EndToEndFromDue = latencyOf(fromDue)
	f.Latency.EndToEndFromSend = latencyOf(fromSend)
	f.Seconds = float64(max(raw.To-raw.From, 1)) / 1e6
	f.MessagesPerSecond = math.Round(100*float64(f.Measured)/f.Seconds) / 100
	f.PayloadBytesPerSecond = int64(payload / f.Seconds)
	f.WireBytesPerSecond = int64(wire / f.Seconds)
	f.Within100ms = within100ms / float64(f.Measured+f.Lost)
	f.Within2s = within2s / float64(f.Measured+f.Lost)
}
