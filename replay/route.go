package replay

import (
	"hash/crc32"

	"github.com/tracekit/tracekit/internal/wire"
)

// router picks partitions. It must see the messages in the order in which they are sent.
type router struct {
	job *job
	// turns counts each topic's messages under RoundRobin.
	turns []int64
	key   []byte
	// envelopes is nil unless the options give keys or headers.
	envelopes []envelope
}

// newRouter carries on from some turns, which may be nil.
func newRouter(j *job, turns []int64) router {
	const releasedTurns = 4 // The first release stores this many in a checkpoint, whatever the topics.
	r := router{job: j, turns: make([]int64, max(len(j.topics), releasedTurns))}
	copy(r.turns, turns)
	r.envelopes = j.newEnvelopes()
	return r
}

func (r *router) partition(b *block, row int) int32 {
	if r.job.options.hashesKeys() {
		r.setKey(b, row)
	}
	return r.choose(b.topic, b.places[row], r.key)
}

// setKey sets r.key to the key that a row is sent with.
func (r *router) setKey(b *block, row int) {
	if r.envelopes == nil {
		r.key = b.appendKey(r.key[:0], row)
		return
	}
	r.key = r.envelopes[b.topic].appendKey(r.key[:0], b, row, b.rows.Times()[row])
}

func (r *router) choose(topic int, place int32, key []byte) int32 {
	var choice uint32
	count := uint32(r.job.partitions[topic])
	switch r.job.options.Partitioner {
	case BySensor:
		choice = uint32(place)
	case Murmur2:
		choice = wire.Murmur2(key) & 0x7fffffff
	case CRC32:
		choice = crc32.ChecksumIEEE(key)
	case RoundRobin:
		choice = uint32(r.turns[topic] % int64(count))
		r.turns[topic]++
	case Single:
	}
	return int32(choice % count)
}

// owns reports whether a message is this shard's. Under BySensor a shard owns partitions, and otherwise keys.
func (r *router) owns(b *block, row int, partition int32) bool {
	o := &r.job.options
	if o.Shards == 1 {
		return true
	}
	if o.Partitioner != BySensor {
		r.setKey(b, row)
		return int(wire.Murmur2(r.key)%uint32(o.Shards)) == o.Shard
	}
	return r.ownsPartition(b.topic, partition)
}

// ownsPartition deals out the partitions of all topics in turn.
func (r *router) ownsPartition(topic int, partition int32) bool {
	j, o := r.job, &r.job.options
	turn := int(partition)
	for i := 0; j.topics[i].Name != j.topics[topic].Name; i++ {
		turn += j.partitions[i]
	}
	return turn%o.Shards == o.Shard
}
