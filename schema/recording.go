package schema

import (
	"errors"
	"slices"
	"time"
)

// Recording returns the descriptor of a table that holds the messages of a topic, which has some partitions.
func Recording(name, broker, topic string, partitions int) Descriptor {
	return Descriptor{
		Name: name,
		Columns: []Column{
			{Name: "partition", Kind: Int, Field: 2},
			{Name: "offset", Kind: Long, Nullable: true, Field: 3},
			{Name: "timestamp", Kind: Timestamp, Nullable: true, Field: 4},
			{Name: "key", Kind: Bytes, Nullable: true, Field: 5},
			{Name: "value", Kind: Bytes, Nullable: true, Field: 6},
			{Name: "headers", Kind: JSON, Field: 7},
		},
		Key:       []string{"key"},
		Real:      true,
		Broker:    broker,
		Topic:     topic,
		Record:    "Message",
		Partition: Partition{Count: partitions},
	}
}

// IsRecording reports whether the table holds a broker's messages.
func (d *Descriptor) IsRecording() bool { return d.Broker != "" }

func (d *Descriptor) checkRecording() error {
	want := Recording(d.Name, d.Broker, d.Topic, d.Partition.Count)
	if !d.Real || d.Moving != nil || !slices.Equal(d.Columns, want.Columns) || !slices.Equal(d.Key, want.Key) {
		return errors.New("a recording's columns and key are fixed: take its descriptor from schema.Recording")
	}
	return nil
}

// RecordedPartition says how far one partition of a topic has been recorded.
type RecordedPartition struct {
	Topic string `json:"topic"`
	// TopicID tells the topic from any other of its name.
	TopicID   string `json:"topic_id,omitempty"`
	Partition int32  `json:"partition"`
	// Next is where to carry on, in the broker's own terms. It is empty where a broker keeps no log.
	Next string `json:"next,omitempty"`
	// Last is the time of its last row.
	Last time.Time `json:"last,omitzero"`
	// Missed counts the offsets that the broker deleted before they could be read.
	Missed int64 `json:"missed,omitempty"`
}
