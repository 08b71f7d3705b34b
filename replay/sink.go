package replay

import (
	"context"
	"time"

	"github.com/tracekit/tracekit/schema"
)

// Sink is where messages go. Run calls its methods from one goroutine.
// Whoever made a sink closes it.
type Sink interface {
	// Open gets the plan's topics ready, and returns how many partitions each has.
	Open(ctx context.Context, plan Plan) (partitions []int, err error)
	// Send delivers messages, keeping their order within each partition. It
	// need not wait: Run bounds what is in flight. From any goroutine, it must
	// settle every message exactly once, alone or with others, with a nil error
	// for those acknowledged. The messages are its own until the last is settled.
	Send(messages []Message, settle func(count int, err error))
}

// Message is one sensor row, encoded.
type Message struct {
	Topic      int // a place in Plan.Topics
	Partition  int32
	Key, Value []byte
	Timestamp  time.Time
}

// Plan tells a sink what is coming.
type Plan struct {
	Topics []Topic
}

// Topic is where one table's messages go.
type Topic struct {
	Name  string
	Table schema.Table
	// Partitions is how many the topic should get, if it has to be created.
	Partitions int
}

// wantedPartitions is what Open returns from a sink that has no say in the matter.
func (p Plan) wantedPartitions() []int {
	partitions := make([]int, len(p.Topics))
	for i, topic := range p.Topics {
		partitions[i] = topic.Partitions
	}
	return partitions
}
