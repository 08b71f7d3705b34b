// Package wire turns rows into message values. docs/messages.md fixes the bytes.
package wire

import (
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/tracekit/tracekit/internal/shape"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// Rows is a batch that is ready for encoding.
type Rows struct {
	*table.Batch
	// plain says that no word needs escaping in JSON, which spares a look at each word for every message.
	plain bool
}

// Prepare looks a batch over once.
func Prepare(b *table.Batch) Rows {
	for i := range b.Width() {
		if slices.ContainsFunc(b.Column(i).Words, needsEscape) {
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

// The names of the formats, which are the values of replay.Format.
const (
	JSON     = "json"
	M50JSON  = "m50-json"
	Avro     = "avro"
	Protobuf = "protobuf"
)

// codec is all that the rest of tracekit needs of one format.
type codec struct {
	newEncoder func(s Settings) Encoder
	// newShaped is nil for a format whose values cannot be shaped.
	newShaped func(s Settings) Encoder
	// takes is nil for a format that can encode every table.
	takes func(d *schema.Descriptor) bool
	// schema is nil for a format whose values are JSON text.
	schema func(tables []Settings) string
	pad    padField
}

var codecs = map[string]codec{
	JSON:     {newEncoder: newJSON, newShaped: newShapedJSON, pad: jsonPad{opening: `,"pad":"`}},
	M50JSON:  {newEncoder: newM50, takes: inM50Study, pad: jsonPad{opening: `, "pad": "`}},
	Avro:     {newEncoder: newAvro, newShaped: newShapedAvro, schema: avroSchema, pad: avroPad{}},
	Protobuf: {newEncoder: newProtobuf, newShaped: newShapedProtobuf, schema: protobufSchema, pad: protobufPad{}},
}

// Formats lists the formats, with the default first.
func Formats() []string { return []string{JSON, M50JSON, Avro, Protobuf} }

// IsBinary reports whether a format has a schema, and so is not JSON text.
func IsBinary(format string) bool { return codecs[format].schema != nil }

// Check fails if a table cannot be encoded with some settings.
func Check(s Settings) error {
	if s.Shape != nil {
		return checkShape(s)
	}
	d := s.Table
	if takes := codecs[s.Format].takes; takes != nil && !takes(d) {
		return fmt.Errorf("the format %s has no message for the table %s: "+
			"choose another format, or leave the table out with --only", s.Format, d.Name)
	}
	if s.Pad > 0 && !IsBinary(s.Format) && d.Index("pad") >= 0 {
		return fmt.Errorf("--pad adds a field named pad, which %s has already: leave it out", d.Name)
	}
	return nil
}

// SchemaOf is Schema for one or more settings that have passed Check, and share their format.
func SchemaOf(all ...Settings) string { return codecs[all[0].Format].schema(all) }

// Settings say how to encode one table.
type Settings struct {
	Format string
	Table  *schema.Descriptor
	// Shape, unless it is nil, is the value in place of the table's columns. It has been checked against Table.
	Shape *shape.Node
	// Framed puts Confluent's header, with SchemaID in it, before a binary value.
	Framed   bool
	SchemaID int
	// Pad is the size that smaller values are grown to, with filler that Seed decides.
	Pad  int
	Seed uint64
}

// NewEncoder returns the encoder for settings that have passed Check.
func NewEncoder(s Settings) Encoder {
	if s.Table.IsRecording() {
		return recordedEncoder{}
	}
	c := codecs[s.Format]
	newEncoder := c.newEncoder
	if s.Shape != nil {
		newEncoder = c.newShaped
	}
	if s.Pad > 0 {
		return padder{encoder: newEncoder(s), field: c.pad, size: s.Pad, seed: s.Seed}
	}
	return newEncoder(s)
}

// header returns what goes before each binary value. index is the path to a Protobuf message in its schema.
func (s Settings) header(index ...int) []byte {
	if !s.Framed {
		return nil
	}
	header, _ := new(sr.ConfluentHeader).AppendEncode(nil, s.SchemaID, index) // It never fails.
	return header
}
