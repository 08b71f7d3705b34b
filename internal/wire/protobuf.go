package wire

import (
	"fmt"
	"math"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// protobufEncoder writes straight from the columns, and allocates nothing.
// As everywhere in proto3, it leaves out a field that has its default value.
type protobufEncoder struct {
	header []byte
	fields []field
}

func newProtobuf(s Settings) Encoder {
	const firstMessage = 0
	return &protobufEncoder{s.header(firstMessage), fieldsOf(s.Table)}
}

func (e *protobufEncoder) Append(dst []byte, rows Rows, row int, millis int64) []byte {
	const secondsNumber, nanosNumber = 1, 2 // These are the fields of google.protobuf.Timestamp.
	var scratch [64]byte
	timestamp := appendVarintField(scratch[:0], secondsNumber, millis/1000)
	timestamp = appendVarintField(timestamp, nanosNumber, millis%1000*1e6)
	dst = append(dst, e.header...)
	dst = protowire.AppendTag(dst, table.TimeField, protowire.BytesType)
	dst = protowire.AppendBytes(dst, timestamp)

	for i := range e.fields {
		c := rows.Column(e.fields[i].index)
		number := protowire.Number(e.fields[i].Field)
		switch {
		case c.Kind == table.Int:
			dst = appendVarintField(dst, number, c.Ints[row])
		case c.Kind == table.Text && c.Text(row) != "":
			dst = protowire.AppendTag(dst, number, protowire.BytesType)
			dst = protowire.AppendString(dst, c.Text(row))
		case c.Kind == table.Decimal && c.Ints[row] != 0:
			dst = protowire.AppendTag(dst, number, protowire.Fixed64Type)
			dst = protowire.AppendFixed64(dst, math.Float64bits(c.Float(row)))
		case c.Kind == table.List:
			packed := scratch[:0]
			for _, item := range c.List(row) {
				packed = protowire.AppendVarint(packed, uint64(item))
			}
			dst = protowire.AppendTag(dst, number, protowire.BytesType)
			dst = protowire.AppendBytes(dst, packed)
		}
	}
	return dst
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
	schema.Text:    "string",
	schema.Int:     "int32",
	schema.Decimal: "double",
	schema.IntList: "repeated int32",
}

func protobufSchema(padded bool, tables []*schema.Descriptor) string {
	parts := []string{`syntax = "proto3";`, "package tracekit;", `import "google/protobuf/timestamp.proto";`}
	for _, d := range tables {
		parts = append(parts, protobufMessage(d, padded))
	}
	return strings.Join(parts, "\n\n")
}

func protobufMessage(d *schema.Descriptor, padded bool) string {
	var b strings.Builder
	fmt.Fprintf(&b, "message %s {\n  google.protobuf.Timestamp time = %d;\n", d.Record, table.TimeField)
	for _, f := range fieldsOf(d) {
		fmt.Fprintf(&b, "  %s %s = %d;\n", protobufTypes[f.Kind], f.Name, f.Field)
	}
	if padded {
		fmt.Fprintf(&b, "  bytes pad = %d;\n", table.PadField)
	}
	return b.String() + "}"
}
