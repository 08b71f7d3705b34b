package wire

import (
	"encoding/binary"
	"math"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tracekit/tracekit/internal/column"
)

// General-purpose encoders take a value or a map for each message. These two
// write straight from the columns, and allocate nothing.

type avroEncoder struct{ header []byte }

func (e avroEncoder) Append(dst []byte, rows Rows, row int, millis int64) []byte {
	dst = binary.AppendVarint(append(dst, e.header...), millis)
	specs := rows.Layout().Columns
	for i := range specs {
		switch c, spec := rows.Column(i), &specs[i]; {
		case spec.Private:
		case spec.Kind == column.Text:
			dst = append(binary.AppendVarint(dst, int64(len(c.Text(row)))), c.Text(row)...)
		case spec.Kind == column.Int:
			dst = binary.AppendVarint(dst, c.Ints[row])
		case spec.Kind == column.Fixed:
			dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(column.Unscale(c.Ints[row], spec.Decimals)))
		default: // a list, which is never empty: one block, then the end
			dst = binary.AppendVarint(dst, int64(len(c.List(row))))
			for _, item := range c.List(row) {
				dst = binary.AppendVarint(dst, item)
			}
			dst = append(dst, 0)
		}
	}
	return dst
}

type protobufEncoder struct{ header []byte }

// Field numbers follow the columns, and leave room for more before the pad.
const (
	timeField        = 1
	firstColumnField = 2
	padField         = 15
)

func (e protobufEncoder) Append(dst []byte, rows Rows, row int, millis int64) []byte {
	var scratch [64]byte
	timestamp := appendVarintField(appendVarintField(scratch[:0], 1, millis/1000), 2, millis%1000*1e6)
	dst = protowire.AppendBytes(protowire.AppendTag(append(dst, e.header...), timeField, protowire.BytesType), timestamp)
	specs := rows.Layout().Columns
	for i := range specs {
		// As in all proto3, a field at its default value is left out.
		switch c, spec, field := rows.Column(i), &specs[i], protowire.Number(firstColumnField+i); {
		case spec.Private:
		case spec.Kind == column.Int:
			dst = appendVarintField(dst, field, c.Ints[row])
		case spec.Kind == column.Text && c.Text(row) != "":
			dst = protowire.AppendString(protowire.AppendTag(dst, field, protowire.BytesType), c.Text(row))
		case spec.Kind == column.Fixed && c.Ints[row] != 0:
			dst = protowire.AppendFixed64(protowire.AppendTag(dst, field, protowire.Fixed64Type), math.Float64bits(column.Unscale(c.Ints[row], spec.Decimals)))
		case spec.Kind == column.List:
			packed := scratch[:0]
			for _, item := range c.List(row) {
				packed = protowire.AppendVarint(packed, uint64(item))
			}
			dst = protowire.AppendBytes(protowire.AppendTag(dst, field, protowire.BytesType), packed)
		}
	}
	return dst
}

func appendVarintField(dst []byte, field protowire.Number, value int64) []byte {
	if value == 0 {
		return dst
	}
	return protowire.AppendVarint(protowire.AppendTag(dst, field, protowire.VarintType), uint64(value))
}
