// Package wire turns rows into message values. docs/messages.md fixes the bytes.
package wire

import (
	"encoding/binary"
	"slices"

	"github.com/tracekit/tracekit/internal/column"
	"github.com/tracekit/tracekit/schema"
)

// Rows is a batch made ready for encoding.
type Rows struct {
	*column.Batch
	// plain says that no word needs escaping in JSON, which spares a look at each for every message.
	plain bool
}

// Prepare looks a batch over once.
func Prepare(b *column.Batch) Rows {
	for i, spec := range b.Layout().Columns {
		if !spec.Private && slices.ContainsFunc(b.Column(i).Words, needsEscape) {
			return Rows{b, false}
		}
	}
	return Rows{b, true}
}

// Encoder encodes the rows of one table. It is for one goroutine at a time.
type Encoder interface {
	// Append appends the value of a row, showing the given time in Unix milliseconds.
	Append(dst []byte, rows Rows, row int, millis int64) []byte
}

// Format is a way to encode rows.
type Format string

// The formats.
const (
	JSON     Format = "json"
	M50JSON  Format = "m50-json"
	Avro     Format = "avro"
	Protobuf Format = "protobuf"
)

// Binary reports whether the format is one with a schema, and not JSON text.
func (f Format) Binary() bool { return f == Avro || f == Protobuf }

// Settings say how to encode one table.
type Settings struct {
	Format Format
	Table  schema.Table
	// Framed puts Confluent's header, with SchemaID in it, before a binary value.
	Framed   bool
	SchemaID int
	// Pad is the size that smaller values are grown to, with filler that Seed decides.
	Pad  int
	Seed uint64
}

// NewEncoder returns the encoder for some settings.
func NewEncoder(s Settings) Encoder {
	var header []byte
	if s.Framed {
		header = binary.BigEndian.AppendUint32([]byte{0}, uint32(s.SchemaID))
	}
	var e Encoder
	switch s.Format {
	case M50JSON:
		e = newM50(s.Table)
	case Avro:
		e = avroEncoder{header}
	case Protobuf:
		if s.Framed {
			header = append(header, 0) // the schema's first message
		}
		e = protobufEncoder{header}
	default:
		e = newJSON(s.Table)
	}
	if s.Pad > 0 {
		return padder{e, s}
	}
	return e
}
