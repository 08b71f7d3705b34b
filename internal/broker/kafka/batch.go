package kafka

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math/bits"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tracekit/tracekit/replay"
)

// The layout of a record batch, version 2, as Kafka's protocol guide gives it.
const (
	batchHeaderBytes = 61
	batchLengthEnd   = 12 // the length counts what follows it
	batchCRCEnd      = 21 // and so does the checksum
	batchMagic       = 2
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// batch is records of one partition, in Kafka's own form. Once finished its
// bytes never change, so a broker knows it again when it is sent twice.
type batch struct {
	data                   []byte // room for the header, and then the records
	count                  int32
	firstMillis, maxMillis int64
	owners                 []owner

	sequence int32
	finished bool
	// These are set when it is finished. plainBytes is its size before compression.
	codec      kgo.CompressionCodecType
	plainBytes int
	// The outcome of its last sending, and whether an earlier batch was under way then.
	acknowledged, pipelined bool
	err                     error
	offset                  int64 // where it was stored, or negative if the broker did not say
}

// owner is the call to Send that some of a batch's records came from.
type owner struct {
	call   uint64
	count  int
	settle func(int, error)
}

// spares keeps settled batches' memory, up to a bound. The last one in is the likeliest to be in the processor's cache.
type spares struct {
	batches []*batch
	bytes   int
}

func (s *spares) get() *batch {
	b := new(batch)
	if last := len(s.batches) - 1; last >= 0 {
		b, s.batches = s.batches[last], s.batches[:last]
		s.bytes -= cap(b.data)
	}
	*b = batch{data: append(b.data[:0], make([]byte, batchHeaderBytes)...), owners: b.owners[:0]}
	return b
}

func (s *spares) put(b *batch) {
	const bound = 16 << 20
	if clear(b.owners); s.bytes+cap(b.data) <= bound {
		s.batches, s.bytes = append(s.batches, b), s.bytes+cap(b.data)
	}
}

func varintBytes(n int64) int { return (bits.Len64(uint64(n<<1^n>>63)|1) + 6) / 7 }

// appendVarint has no loop for the usual sizes.
func appendVarint(dst []byte, n int64) []byte {
	switch {
	case uint64(n) < 1<<6:
		return append(dst, byte(2*n))
	case uint64(n) < 1<<13:
		return append(dst, byte(2*n)|0x80, byte(n>>6))
	}
	return binary.AppendVarint(dst, n)
}

func fieldBytes(length int) int { return varintBytes(int64(length)) + length }

func appendField(dst, field []byte) []byte {
	if field == nil {
		return appendVarint(dst, -1)
	}
	return append(appendVarint(dst, int64(len(field))), field...)
}

// add returns false if the message would take the batch past a limit. The first always fits.
func (b *batch) add(m *replay.Message, limit int) bool {
	millis := m.Timestamp.UnixMilli()
	if b.count == 0 {
		b.firstMillis, b.maxMillis = millis, millis
	}
	size := 1 + varintBytes(millis-b.firstMillis) + varintBytes(int64(b.count)) + fieldBytes(len(m.Key)) + fieldBytes(len(m.Value)) + varintBytes(int64(len(m.Headers)))
	for i := range m.Headers {
		size += fieldBytes(len(m.Headers[i].Key)) + fieldBytes(len(m.Headers[i].Value))
	}
	if b.count > 0 && len(b.data)+fieldBytes(size) > limit {
		return false
	}
	data := append(appendVarint(b.data, int64(size)), 0) // no attributes
	data = appendVarint(appendVarint(data, millis-b.firstMillis), int64(b.count))
	data = appendVarint(appendField(appendField(data, m.Key), m.Value), int64(len(m.Headers)))
	for i := range m.Headers {
		h := &m.Headers[i]
		data = appendField(append(appendVarint(data, int64(len(h.Key))), h.Key...), h.Value)
	}
	b.data, b.count, b.maxMillis = data, b.count+1, max(b.maxMillis, millis)
	return true
}

// identity is what makes a producer idempotent.
type identity struct {
	id    int64
	epoch int16
}

var scratch = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// finish compresses the records, if that shrinks them, and writes the header.
func (b *batch) finish(who identity, compressor kgo.Compressor) error {
	b.plainBytes = len(b.data)
	if compressor != nil {
		buffer := scratch.Get().(*bytes.Buffer)
		defer scratch.Put(buffer)
		buffer.Reset()
		packed, used := compressor.Compress(buffer, b.data[batchHeaderBytes:])
		if used == kgo.CodecError {
			return errors.New("the compressor failed")
		}
		if len(packed) < len(b.data)-batchHeaderBytes {
			b.data, b.codec = append(b.data[:batchHeaderBytes], packed...), used
		}
	}
	order := binary.BigEndian
	header := order.AppendUint64(b.data[:0], 0) // the broker gives the offset
	header = order.AppendUint32(header, uint32(len(b.data)-batchLengthEnd))
	header = append(order.AppendUint32(header, ^uint32(0)), batchMagic) // and the leader's epoch
	header = order.AppendUint16(order.AppendUint32(header, 0), uint16(b.codec))
	header = order.AppendUint32(header, uint32(b.count-1))
	header = order.AppendUint64(order.AppendUint64(header, uint64(b.firstMillis)), uint64(b.maxMillis))
	header = order.AppendUint16(order.AppendUint64(header, uint64(who.id)), uint16(who.epoch))
	order.AppendUint32(order.AppendUint32(header, uint32(b.sequence)), uint32(b.count))
	order.PutUint32(b.data[batchCRCEnd-4:], crc32.Checksum(b.data[batchCRCEnd:], castagnoli))
	b.finished = true
	return nil
}
