// Package stamp writes and reads the header by which a message is timed and
// counted. It is text, since not every broker carries binary headers.
// docs/bench.md gives the format.
package stamp

import (
	"math"
	"strconv"

	"github.com/tracekit/tracekit/replay"
)

// Key is the header's name.
const Key = "tracekit"

// MaxBytes bounds what a stamp adds to a message.
const MaxBytes = 100

// Stream is the messages that one shard of a run sends to one partition.
type Stream struct{ Run, Shard, Topic, Partition int32 }

// Stamp says which message this is, and when it left.
type Stamp struct {
	Stream
	Publisher, Place int32
	Number           int64
	// Sent is in microseconds since 1970, on the sender's clock, and Late is how many after it was due.
	Sent, Late int64
	Warmup     bool
}

// Append appends the header's value.
func (s *Stamp) Append(dst []byte) []byte {
	for _, field := range [...]int64{
		int64(s.Run), int64(s.Shard), int64(s.Topic), int64(s.Partition), int64(s.Publisher), int64(s.Place),
		s.Number, s.Sent, s.Late,
	} {
		dst = append(strconv.AppendInt(dst, field, 10), ' ')
	}
	if s.Warmup {
		return append(dst, '1')
	}
	return append(dst, '0')
}

// Read takes the stamp from a message's headers, and reports whether there is a valid one.
func (s *Stamp) Read(headers []replay.Header) bool {
	for i := range headers {
		if headers[i].Key == Key {
			return s.parse(headers[i].Value)
		}
	}
	return false
}

// parse ignores what follows the fields that it knows, so that later versions can add some.
func (s *Stamp) parse(text []byte) bool {
	const maxDigits = 16 // This keeps all sums of times far from overflow.
	const int32Fields = 6
	var fields [10]int64
	at := 0
	for i := range fields {
		start := at
		var value int64
		for ; at < len(text) && text[at]-'0' <= 9; at++ {
			value = 10*value + int64(text[at]-'0')
		}
		if at == start || at-start > maxDigits || at < len(text) && text[at] != ' ' {
			return false
		}
		if i < int32Fields && value > math.MaxInt32 {
			return false
		}
		fields[i] = value
		at++
	}
	*s = Stamp{
		Stream:    Stream{int32(fields[0]), int32(fields[1]), int32(fields[2]), int32(fields[3])},
		Publisher: int32(fields[4]), Place: int32(fields[5]),
		Number: fields[6], Sent: fields[7], Late: fields[8], Warmup: fields[9] != 0,
	}
	return true
}
