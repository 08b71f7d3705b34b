package replay

import (
	"hash/crc32"

	"github.com/tracekit/tracekit/internal/wire"
)

// router picks partitions. It must see the messages in the order in which they are sent.
type router struct {
	*job
	turns [len(wire.Topics)]int64 // messages so far, by topic
	key   []byte
}

func (r *router) partition(b *block, row int) int32 {
	if r.Partitioner == Murmur2 || r.Partitioner == CRC32 {
		r.key = b.appendKey(r.key[:0], row)
	}
	return r.choose(b.topic, b.places[row], r.key)
}

func (r *router) choose(topic int, place int32, key []byte) int32 {
	var choice uint32
	count := uint32(r.partitions[topic])
	switch r.Partitioner {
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

// owns reports whether a message is this shard's. Under BySensor the
// partitions of all topics are dealt out in turn; otherwise keys are hashed.
func (r *router) owns(b *block, row int, partition int32) bool {
	if r.Shards == 1 {
		return true
	}
	if r.Partitioner != BySensor {
		r.key = b.appendKey(r.key[:0], row)
		return int(wire.Murmur2(r.key)%uint32(r.Shards)) == r.Shard
	}
	turn := int(partition)
	for i := 0; r.topics[i].Name != r.topics[b.topic].Name; i++ {
		turn += r.partitions[i]
	}
	return turn%r.Shards == r.Shard
}
