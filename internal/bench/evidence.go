package bench

// Evidence is what a run's figures are worked out from. Unlike them, it merges.
// Its times are microseconds since 1970, on the senders' clock.
type Evidence struct {
	// Senders lacks those whose end no reader has heard.
	Senders []*Sender `json:"senders"`
	Readers []*Reader `json:"readers"`
	// Samples has each topic's, from all the readers.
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
	// Messages counts as if there were no injected faults. Handed and Acknowledged count what went out.
	Messages     int64     `json:"messages"`
	Handed       int64     `json:"handed"`
	Acknowledged int64     `json:"acknowledged"`
	AckFromDue   Histogram `json:"ack_from_due,omitempty"`
	AckFromSend  Histogram `json:"ack_from_send,omitempty"`
}

// Faults counts those that --drop, --duplicate and --late have injected.
type Faults struct {
	Dropped    int64 `json:"dropped"`
	Duplicated int64 `json:"duplicated"`
	Late       int64 `json:"late"`
}

// Reader is one subscriber: whoever should get each message of a run once.
type Reader struct {
	// Name is a group's, or else made up. The results of one name are parts of one subscriber.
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
	// WireBytes is what WireMessages took. They include the warm-up, since batches straddle its end.
	WireBytes    int64 `json:"wire_bytes"`
	WireMessages int64 `json:"wire_messages"`
}
