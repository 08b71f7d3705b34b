package record

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/schema"
)

// A log is a file of frames, each of which counts only if it is whole. A frame has its length and its CRC-32C,
// and then items, each after its length. The first frame's one item is the partition's state, as JSON.
// Every other frame has the messages of one delivery, and then as its last item how they change that state.
const (
	frameHeaderBytes = 12
	itemHeaderBytes  = 4
	// An item's first byte says which it is.
	messageItem = 'm'
	stateItem   = 's'
	// maxAhead is how far a sound timestamp can be in the future. It is also Kafka's own default limit.
	maxAhead = time.Hour
	// maxMessageBytes leaves room in a dataset's page.
	maxMessageBytes = 128 << 20
	noTimestamp     = -1
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	order      = binary.LittleEndian
)

// frameBuffer is shared among the logs, of which there may be thousands.
type frameBuffer struct{ frame, headers []byte }

var frameBuffers = sync.Pool{New: func() any { return new(frameBuffer) }}

// partitionLog holds what has arrived for one partition. It is for one goroutine at a time.
type partitionLog struct {
	file     *os.File
	size     int64
	state    schema.RecordedPartition
	messages atomic.Int64
}

// message is one row of a recording. Its times are in Unix milliseconds.
type message struct {
	time, offset, timestamp int64
	key, value, headers     []byte
}

func createLog(path string, state schema.RecordedPartition) (*partitionLog, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	l := &partitionLog{file: file, state: state}
	text, err := json.Marshal(state)
	if err == nil {
		frame := order.AppendUint32(make([]byte, frameHeaderBytes), uint32(len(text)))
		err = l.writeFrame(append(frame, text...))
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return l, nil
}

// writeFrame fills in the header, for which the frame has room at its start.
func (l *partitionLog) writeFrame(frame []byte) error {
	items := frame[frameHeaderBytes:]
	order.PutUint64(frame, uint64(len(items)))
	order.PutUint32(frame[8:], crc32.Checksum(items, castagnoli))
	if _, err := l.file.WriteAt(frame, l.size); err != nil {
		return err
	}
	l.size += int64(len(frame))
	return nil
}

func (l *partitionLog) append(d broker.Delivery) error {
	buffer := frameBuffers.Get().(*frameBuffer)
	defer frameBuffers.Put(buffer)
	frame := append(buffer.frame[:0], make([]byte, frameHeaderBytes)...)
	state := l.state
	now := time.Now()
	for i := range d.Messages {
		received := &d.Messages[i]
		state.Last = paceOf(received.Timestamp, state.Last, now)
		buffer.headers = wire.AppendHeaders(buffer.headers[:0], received.Headers)
		m := message{state.Last.UnixMilli(), received.Offset, noTimestamp, received.Key, received.Value, buffer.headers}
		if !received.Timestamp.IsZero() {
			m.timestamp = received.Timestamp.UnixMilli()
		}
		if len(m.key)+len(m.value)+len(m.headers) > maxMessageBytes {
			return errors.New("a message is past the limit of 128 MiB")
		}
		frame = m.appendTo(frame)
	}
	state.Next = d.Next
	state.Missed += d.Missed
	frame = appendState(frame, state)
	buffer.frame = frame
	if err := l.writeFrame(frame); err != nil {
		return err
	}
	l.state.Next, l.state.Last, l.state.Missed = state.Next, state.Last, state.Missed
	l.messages.Add(int64(len(d.Messages)))
	return nil
}

// paceOf returns a message's time, which never runs backwards. A message with no timestamp has the time of its
// arrival. One from far in the future would stall a replay and then bunch all that follows, so it moves nothing.
func paceOf(timestamp, last, now time.Time) time.Time {
	isSound := timestamp.Sub(now) <= maxAhead
	if timestamp.IsZero() || !isSound && last.IsZero() {
		timestamp, isSound = now, true
	}
	if !isSound || timestamp.Before(last) {
		return last
	}
	return time.UnixMilli(timestamp.UnixMilli()).UTC()
}

func (m *message) appendTo(frame []byte) []byte {
	start := len(frame)
	frame = append(frame, 0, 0, 0, 0, messageItem)
	for _, n := range []int64{m.time, m.offset, m.timestamp} {
		frame = order.AppendUint64(frame, uint64(n))
	}
	for _, field := range [][]byte{m.key, m.value, m.headers} {
		frame = appendField(frame, field)
	}
	return endItem(frame, start)
}

func appendState(frame []byte, state schema.RecordedPartition) []byte {
	start := len(frame)
	frame = append(frame, 0, 0, 0, 0, stateItem)
	frame = order.AppendUint64(frame, uint64(state.Missed))
	return endItem(append(frame, state.Next...), start)
}

func endItem(frame []byte, start int) []byte {
	order.PutUint32(frame[start:], uint32(len(frame)-start-itemHeaderBytes))
	return frame
}

// appendField appends one more than the length and then the bytes, or 0 for null.
func appendField(dst, field []byte) []byte {
	if field == nil {
		return append(dst, 0)
	}
	return append(binary.AppendUvarint(dst, uint64(len(field))+1), field...)
}

func cutField(data []byte) (field, rest []byte) {
	length, size := binary.Uvarint(data)
	if length == 0 {
		return nil, data[size:]
	}
	end := size + int(length) - 1
	return data[size:end], data[end:]
}

// decode takes an item from a frame whose checksum is right. The message shares its memory.
func (m *message) decode(item []byte) {
	m.time, m.offset = int64(order.Uint64(item[1:])), int64(order.Uint64(item[9:]))
	m.timestamp = int64(order.Uint64(item[17:]))
	rest := item[25:]
	m.key, rest = cutField(rest)
	m.value, rest = cutField(rest)
	m.headers, _ = cutField(rest)
}
