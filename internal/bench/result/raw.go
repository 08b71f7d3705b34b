package result

import "slices"

// Raw is the data that a run's figures are worked out from. Figures cannot be merged, but raw data can.
// Its times are microseconds since 1970, on the senders' clock.
type Raw struct {
	// Senders lacks any sender whose closing message no reader has received.
	Senders []*Sender `json:"senders"`
	Readers []*Reader `json:"readers"`
	// Samples has one entry for each topic, over all the readers.
	Samples  []*Samples `json:"samples"`
	Timeline Timeline   `json:"timeline"`
	// Throughput counts from the end of the warm-up to the last arrival.
	From int64 `json:"from_us"`
	To   int64 `json:"to_us"`
}

// Sender is what one shard of a run has sent.
type Sender struct {
	Run      int32     `json:"run"`
	Shard    int32     `json:"shard"`
	Topics   []Sent    `json:"topics"`
	Injected Faults    `json:"injected,omitzero"`
	Lateness Histogram `json:"lateness,omitempty"`
	Invalid  []string  `json:"invalid,omitempty"`
	// Throttled is the longest that quotas have held back any one of its publishers, in microseconds.
	Throttled int64 `json:"throttled_us,omitempty"`
}

// Sent is a sender's part of one topic.
type Sent struct {
	Topic string `json:"topic"`
	// Messages counts as if there were no injected faults. Handed counts what was given to the broker's client.
	Messages     int64     `json:"messages"`
	Handed       int64     `json:"handed"`
	Acknowledged int64     `json:"acknowledged"`
	AckFromDue   Histogram `json:"ack_from_due,omitempty"`
	AckFromSend  Histogram `json:"ack_from_send,omitempty"`
}

// Faults counts the faults that --drop, --duplicate and --late have injected.
type Faults struct {
	Dropped    int64 `json:"dropped"`
	Duplicated int64 `json:"duplicated"`
	Late       int64 `json:"late"`
}

// Reader is one subscriber: whoever should get each message of a run once.
type Reader struct {
	// Name is the group's name, or else a random one. Results with the same name are parts of one subscriber.
	Name string `json:"name"`
	Run  int32  `json:"run"`
	// Partial marks one member of a group, which cannot know what the others got.
	Partial bool `json:"partial,omitempty"`
	// Whole lists the shards that it has followed from their start.
	Whole  []int32     `json:"whole"`
	Topics []*Arrivals `json:"topics"`
}

// Arrivals is what one reader got from one topic.
type Arrivals struct {
	Topic      string    `json:"topic"`
	Duplicated int64     `json:"duplicated"`
	Reordered  int64     `json:"reordered"`
	Streams    []*Stream `json:"streams"`
}

// Samples is what was measured on one topic after the warm-up. Duplicates are left out.
type Samples struct {
	Topic        string    `json:"topic"`
	Messages     int64     `json:"messages"`
	PayloadBytes int64     `json:"payload_bytes"`
	Negative     int64     `json:"negative"`
	Within100ms  int64     `json:"within_100ms"`
	Within2s     int64     `json:"within_2s"`
	FromDue      Histogram `json:"from_due,omitempty"`
	FromSend     Histogram `json:"from_send,omitempty"`
	// WireBytes is the size of WireMessages messages. Both include the warm-up, since batches straddle its end.
	WireBytes    int64 `json:"wire_bytes"`
	WireMessages int64 `json:"wire_messages"`
}

// valid reports whether raw data from a file is safe to compute with.
func (raw *Raw) valid() bool {
	if len(raw.Readers) == 0 || slices.Contains(raw.Senders, nil) || slices.Contains(raw.Samples, nil) {
		return false
	}
	for _, reader := range raw.Readers {
		if reader == nil {
			return false
		}
		for _, topic := range reader.Topics {
			if topic == nil || slices.ContainsFunc(topic.Streams, func(s *Stream) bool { return !s.valid() }) {
				return false
			}
		}
	}
	return raw.Timeline.SliceMicros >= finestSlice && len(raw.Timeline.Slices) <= maxSlices
}
