package replay

import (
	"encoding/binary"
	"hash/crc32"
)

// router picks partitions. It must see the messages in the order in which they are sent.
type router struct {
	*job
	turns [len(topicNames)]int64 // messages so far, by topic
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
		choice = murmur2(key) & 0x7fffffff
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
		return int(murmur2(r.key)%uint32(r.Shards)) == r.Shard
	}
	turn := int(partition)
	for i := 0; r.topics[i].Name != r.topics[b.topic].Name; i++ {
		turn += r.partitions[i]
	}
	return turn%r.Shards == r.Shard
}

// murmur2 is 32-bit MurmurHash2 with the seed that Kafka uses.
func murmur2(key []byte) uint32 {
	const seed, multiplier = 0x9747b28c, 0x5bd1e995
	h := seed ^ uint32(len(key))
	for ; len(key) >= 4; key = key[4:] {
		word := binary.LittleEndian.Uint32(key) * multiplier
		h = h*multiplier ^ (word^word>>24)*multiplier
	}
	if len(key) > 0 {
		var tail [4]byte
		copy(tail[:], key)
		h = (h ^ binary.LittleEndian.Uint32(tail[:])) * multiplier
	}
	h = (h ^ h>>13) * multiplier
	return h ^ h>>15
}
