package wire

import (
	"fmt"
	"math"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// protobufEncoder writes straight from the columns, and allocates nothing.
// As everywhere in proto3, it leaves out a field that has its default value, unless that is optional.
type protobufEncoder struct {
	header []byte
	fields []field
}

func newProtobuf(s Settings) Encoder {
	const firstMessage = 0
	return &protobufEncoder{s.header(firstMessage), fieldsOf(s.Table)}
}

func (e *protobufEncoder) Append(dst []byte, rows Rows, row int, millis int64) []byte {
	dst = append(dst, e.header...)
	dst = protowire.AppendTag(dst, table.TimeField, protowire.BytesType)
	dst = appendProtobufTime(dst, millis)
	for i := range e.fields {
		c := rows.Column(e.fields[i].index)
		number := protowire.Number(e.fields[i].Field)
		switch {
		case c.IsList:
			dst = appendProtobufList(dst, number, c, row)
		case c.IsNull(row), !c.Nullable && isProtobufDefault(c, row):
		default:
			dst = protowire.AppendTag(dst, number, wireType(c.Kind))
			dst = appendProtobufItem(dst, c, row)
		}
	}
	return dst
}

func isProtobufDefault(c *table.Column, row int) bool {
	if c.Kind.HasWords() {
		return c.Text(row) == ""
	}
	return c.Ints[row] == 0 && c.Kind != table.Timestamp
}

func wireType(k table.Kind) protowire.Type {
	switch k {
	case table.Bool, table.Int, table.Long:
		return protowire.VarintType
	case table.Decimal, table.Double:
		return protowire.Fixed64Type
	default:
		return protowire.BytesType
	}
}

// appendProtobufList packs numbers into one field, and repeats the field for all else.
func appendProtobufList(dst []byte, number protowire.Number, c *table.Column, row int) []byte {
	from, to := c.Items(row)
	if wireType(c.Kind) == protowire.BytesType || from == to {
		for item := from; item < to; item++ {
			dst = protowire.AppendTag(dst, number, protowire.BytesType)
			dst = appendProtobufItem(dst, c, item)
		}
		return dst
	}
	var scratch [64]byte
	packed := scratch[:0]
	for item := from; item < to; item++ {
		if c.IsNullItem(item) { // A repeated field has no way to leave an item out.
			packed = protowire.AppendFixed64(packed, table.QuietNaN)
		} else {
			packed = appendProtobufItem(packed, c, item)
		}
	}
	dst = protowire.AppendTag(dst, number, protowire.BytesType)
	return protowire.AppendBytes(dst, packed)
}

func appendProtobufItem(dst []byte, c *table.Column, item int) []byte {
	switch c.Kind {
	case table.Text, table.Bytes, table.JSON:
		dst = protowire.AppendString(dst, c.Text(item))
	case table.Bool, table.Int, table.Long:
		dst = protowire.AppendVarint(dst, uint64(c.Ints[item]))
	case table.Decimal, table.Double:
		dst = protowire.AppendFixed64(dst, math.Float64bits(c.Float(item)))
	case table.Timestamp:
		dst = appendProtobufTime(dst, c.Ints[item])
	}
	return dst
}

// appendProtobufTime writes a google.protobuf.Timestamp, after its length.
func appendProtobufTime(dst []byte, millis int64) []byte {
	const secondsNumber, nanosNumber = 1, 2
	t := time.UnixMilli(millis)
	var scratch [24]byte
	message := appendVarintField(scratch[:0], secondsNumber, t.Unix())
	message = appendVarintField(message, nanosNumber, int64(t.Nanosecond()))
	return protowire.AppendBytes(dst, message)
}

func appendVarintField(dst []byte, number protowire.Number, value int64) []byte {
	if value == 0 {
		return dst
	}
	dst = protowire.AppendTag(dst, number, protowire.VarintType)
	return protowire.AppendVarint(dst, uint64(value))
}

type protobufPad struct{}

func (protobufPad) sizes(room int) (field, filler int) {
	if room <= 0 {
		return 0, 0
	}
	tag := protowire.SizeTag(table.PadField)
	filler = fillerSize(room-tag, 1)
	return tag + protowire.SizeBytes(filler), filler
}

func (protobufPad) append(dst []byte, filler filler) []byte {
	dst = protowire.AppendTag(dst, table.PadField, protowire.BytesType)
	dst = protowire.AppendVarint(dst, uint64(filler.size))
	return filler.append(dst)
}

var protobufTypes = map[schema.Kind]string{
	schema.Text:      "string",
	schema.Bytes:     "bytes",
	schema.JSON:      "string",
	schema.Bool:      "bool",
	schema.Int:       "int32",
	schema.Long:      "int64",
	schema.Decimal:   "double",
	schema.Double:    "double",
	schema.Timestamp: "google.protobuf.Timestamp",
}

func protobufType(f field) string {
	switch {
	case f.List:
		return "repeated " + protobufTypes[f.Kind]
	case f.Nullable:
		return "optional " + protobufTypes[f.Kind]
	}
	return protobufTypes[f.Kind]
}

func protobufSchema(tables []Settings) string {
	parts := []string{`syntax = "proto3";`, "package tracekit;", `import "google/protobuf/timestamp.proto";`}
	for _, s := range tables {
		if s.Shape != nil {
			parts = append(parts, shapedProtobufMessages(s))
		} else {
			parts = append(parts, protobufMessage(s.Table, s.Pad > 0))
		}
	}
	return strings.Join(parts, "\n\n")
}

func protobufMessage(d *schema.Descriptor, padded bool) string {
	var b strings.Builder
	fmt.Fprintf(&b, "message %s {\n  google.protobuf.Timestamp time = %d;\n", d.Record, table.TimeField)
	for _, f := range fieldsOf(d) {
		fmt.Fprintf(&b, "  %s %s = %d;\n", protobufType(f), f.identifier, f.Field)
	}
	if padded {
		fmt.Fprintf(&b, "  bytes pad = %d;\n", table.PadField)
	}
	return b.String() + "}"
}
