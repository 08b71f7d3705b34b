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
	var choice uint32
	count := uint32(r.partitions[b.topic])
	switch r.Partitioner {
	case BySensor:
		choice = uint32(b.places[row])
	case Murmur2:
		r.key = b.appendKey(r.key[:0], row)
		choice = murmur2(r.key) & 0x7fffffff
	case CRC32:
		r.key = b.appendKey(r.key[:0], row)
		choice = crc32.ChecksumIEEE(r.key)
	case RoundRobin:
		choice = uint32(r.turns[b.topic] % int64(count))
		r.turns[b.topic]++
	case Single:
	}
	return int32(choice % count)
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
