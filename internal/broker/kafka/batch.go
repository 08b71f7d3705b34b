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
	// The batch's length and its checksum each cover what follows their own field.
	batchLengthEnd = 12
	batchCRCEnd    = 21
	batchMagic     = 2
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// batch holds records of one partition, in Kafka's own form.
// Once it is finished its bytes never change, so a broker knows it again when it is sent twice.
type batch struct {
	data                   []byte // room for the header, and then the records
	count                  int32
	firstMillis, maxMillis int64
	callbacks              []callback
	sequence               int32 // that of its first record

	// These are set by finish. plainBytes is the size before compression.
	finished   bool
	codec      kgo.CompressionCodecType
	plainBytes int

	// These describe the last time that it was sent. pipelined says that an earlier batch was in flight then.
	pipelined    bool
	acknowledged bool
	err          error
	offset       int64 // It is negative if the broker did not say where it stored the batch.
}

// callback is how to settle the records of a batch that came from one call of Send.
type callback struct {
	count  int
	settle func(int, error)
}

// spareBatches keeps settled batches by their size class, so that a steady sender allocates nothing.
var spareBatches [bits.UintSize]sync.Pool

// sizeClass returns the exponent of the power of two that holds some bytes.
func sizeClass(bytes int) int { return bits.Len(uint(max(bytes, minBatchBytes) - 1)) }

// newBatch returns an empty batch with room for some bytes.
func newBatch(bytes int) *batch {
	class := sizeClass(bytes)
	b, found := spareBatches[class].Get().(*batch)
	if !found {
		return &batch{data: make([]byte, batchHeaderBytes, 1<<class)}
	}
	*b = batch{data: b.data[:batchHeaderBytes], callbacks: b.callbacks[:0]}
	return b
}

func (b *batch) recycle() {
	clear(b.callbacks)
	spareBatches[sizeClass(cap(b.data))].Put(b)
}

// move gives the batch other memory, with some records in it and room for some bytes in all.
func (b *batch) move(records []byte, bytes int) {
	other := newBatch(bytes)
	other.data = append(other.data, records...)
	b.data, other.data = other.data, b.data
	other.recycle()
}

// varintBytes returns the size of a zigzag varint, which has seven bits in each byte.
func varintBytes(n int64) int { return (bits.Len64(uint64(n<<1^n>>63)|1) + 6) / 7 }

// appendVarint is binary.AppendVarint, without its loop for the usual sizes.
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

// add appends a message as a record, or returns false if that would take the batch past a limit.
// The first message always fits.
func (b *batch) add(m *replay.Message, limit int) bool {
	millis := m.Timestamp.UnixMilli()
	if b.count == 0 {
		b.firstMillis, b.maxMillis = millis, millis
	}
	timeDelta := millis - b.firstMillis
	size := 1 + varintBytes(timeDelta) + varintBytes(int64(b.count)) +
		fieldBytes(len(m.Key)) + fieldBytes(len(m.Value)) + varintBytes(int64(len(m.Headers)))
	for i := range m.Headers {
		size += fieldBytes(len(m.Headers[i].Key)) + fieldBytes(len(m.Headers[i].Value))
	}
	total := len(b.data) + fieldBytes(size)
	if b.count > 0 && total > limit {
		return false
	}
	if total > cap(b.data) {
		b.move(b.data[batchHeaderBytes:], total)
	}
	data := appendVarint(b.data, int64(size))
	data = append(data, 0) // no attributes
	data = appendVarint(data, timeDelta)
	data = appendVarint(data, int64(b.count))
	data = appendField(data, m.Key)
	data = appendField(data, m.Value)
	data = appendVarint(data, int64(len(m.Headers)))
	for i := range m.Headers {
		h := &m.Headers[i]
		data = appendVarint(data, int64(len(h.Key)))
		data = append(data, h.Key...)
		data = appendField(data, h.Value)
	}
	b.data = data
	b.count++
	b.maxMillis = max(b.maxMillis, millis)
	return true
}

// producerID is how a broker knows an idempotent producer.
type producerID struct {
	id    int64
	epoch int16
}

// finish compresses the records, if there is a compressor, and writes the header.
func (b *batch) finish(producer producerID, compressor kgo.Compressor) error {
	b.plainBytes = len(b.data)
	if compressor != nil {
		if err := b.compress(compressor); err != nil {
			return err
		}
	}
	b.writeHeader(producer)
	b.finished = true
	return nil
}

var compressionBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// compress leaves the records as they are if they would not shrink.
func (b *batch) compress(compressor kgo.Compressor) error {
	buffer := compressionBuffers.Get().(*bytes.Buffer)
	defer compressionBuffers.Put(buffer)
	buffer.Reset()
	records := b.data[batchHeaderBytes:]
	compressed, codec := compressor.Compress(buffer, records)
	if codec == kgo.CodecError {
		return errors.New("the compressor failed")
	}
	if len(compressed) < len(records) {
		b.move(compressed, batchHeaderBytes+len(compressed))
		b.codec = codec
	}
	return nil
}

// writeHeader fills the room at the start of data.
func (b *batch) writeHeader(producer producerID) {
	order := binary.BigEndian
	header := b.data[:0]
	header = order.AppendUint64(header, 0) // the first offset, which the broker sets
	header = order.AppendUint32(header, uint32(len(b.data)-batchLengthEnd))
	header = order.AppendUint32(header, ^uint32(0)) // the leader's epoch, which the broker sets
	header = append(header, batchMagic)
	header = order.AppendUint32(header, 0) // the checksum, which is set below
	header = order.AppendUint16(header, uint16(b.codec))
	header = order.AppendUint32(header, uint32(b.count-1))
	header = order.AppendUint64(header, uint64(b.firstMillis))
	header = order.AppendUint64(header, uint64(b.maxMillis))
	header = order.AppendUint64(header, uint64(producer.id))
	header = order.AppendUint16(header, uint16(producer.epoch))
	header = order.AppendUint32(header, uint32(b.sequence))
	header = order.AppendUint32(header, uint32(b.count))
	order.PutUint32(header[batchCRCEnd-4:], crc32.Checksum(b.data[batchCRCEnd:], castagnoli))
}
