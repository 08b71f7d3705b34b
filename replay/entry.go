package replay

import (
	"sync"
	"time"
)

const (
	chunkEntries = 2048
	// chunksAhead is how far the schedule may run ahead of the sender.
	chunksAhead = 4
)

// entry is one message to be sent.
type entry struct {
	block *block
	// due is in simulated time since the begin. measured is the same before any delay.
	due, measured time.Duration
	// slot is how many messages come before it, in all shards. Until it is emitted, slot is its order of arrival.
	slot      int64
	number    int64
	row       int32
	partition int32
	faults    fault
}

// position is a point in the sequence of messages, from which the schedule can start again.
type position struct {
	// Due is the start of a period or of a stretch of heartbeats, and Slot and Turns are the counters there.
	Due   time.Duration `json:"due_ns"`
	Slot  int64         `json:"slot"`
	Turns []int64       `json:"turns"`
	// Next is the first slot that is still to be sent.
	Next int64 `json:"next"`
	// Silences stands as it did at Due.
	Silences silences `json:"silences,omitzero"`
}

// silences keeps count for Options.MaxGap.
type silences struct {
	// Since is when the last entry was due, and Skipped is how much time has been cut out before it.
	Since   time.Duration `json:"since_ns"`
	Skipped time.Duration `json:"skipped_ns"`
}

// chunk is consecutive entries on their way from the schedule to the sender, or the error that ends them.
type chunk struct {
	entries []entry
	// from is at or before the first entry.
	from position
	// skipped is how much time MaxGap has cut out before the entries.
	skipped time.Duration
	err     error
}

var spareEntries = sync.Pool{New: func() any { return new([chunkEntries]entry) }}

func newChunk(from position) chunk {
	return chunk{entries: spareEntries.Get().(*[chunkEntries]entry)[:0], from: from}
}

// recycle takes back the entries of a chunk, as it was received.
func recycle(entries []entry) {
	clear(entries) // Otherwise they would keep their blocks in memory.
	spareEntries.Put((*[chunkEntries]entry)(entries[:chunkEntries]))
}
