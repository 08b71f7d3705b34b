package wire

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/tracekit/tracekit/internal/shape"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// These pick a branch of a union whose first is null, and end a list.
const (
	avroNull    = 0
	avroPresent = 2
	avroListEnd = 0
)

func newShapedAvro(s Settings) Encoder {
	return sequence(s.header(), avroWriter(s.Shape, typeOfShape(s, new(shape.Problems)), s.Table))
}

// avroWriter compiles a node. Within a list, its type may be wider than its own.
func avroWriter(n *shape.Node, t *valueType, d *schema.Descriptor) writer {
	switch {
	case t.form == shape.Null:
		return sequence(nil)
	case n.Form == shape.Null:
		return sequence([]byte{avroNull})
	case t.nullable:
		return orElse(sequence([]byte{avroPresent}, avroBareWriter(n, t, d)), n, d, []byte{avroNull})
	}
	return avroBareWriter(n, t, d)
}

func avroBareWriter(n *shape.Node, t *valueType, d *schema.Descriptor) writer {
	var writers []writer
	switch n.Form {
	case shape.Object:
		for i, member := range n.Items {
			writers = append(writers, avroWriter(member, t.members[i], d))
		}
		return sequence(nil, writers...)
	case shape.List:
		for _, item := range n.Items {
			writers = append(writers, avroWriter(item, t.item, d))
		}
		if len(writers) > 0 {
			writers = append(writers, sequence([]byte{avroListEnd}))
		}
		return sequence(binary.AppendVarint(nil, int64(len(n.Items))), writers...)
	case shape.Text:
		return avroTextWriter(NewText(n, d))
	default:
		return avroSourceWriter(sourceOf(n, d), t)
	}
}

func avroTextWriter(text *Text) writer {
	var raw []byte
	return func(dst []byte, rows Rows, row int, millis int64) []byte {
		raw = text.Append(raw[:0], rows, row, millis)
		return append(binary.AppendVarint(dst, int64(len(raw))), raw...)
	}
}

func avroSourceWriter(s *source, t *valueType) writer {
	return func(dst []byte, rows Rows, row int, millis int64) []byte {
		c, at := s.get(rows, row, millis)
		if !c.IsList {
			return appendAvroAs(dst, c, at, t.kind)
		}
		from, to := c.Items(at)
		if from < to {
			dst = binary.AppendVarint(dst, int64(to-from))
		}
		for item := from; item < to; item++ {
			if c.IsNullItem(item) {
				dst = append(dst, avroNull)
				continue
			}
			if t.item.nullable {
				dst = append(dst, avroPresent)
			}
			dst = appendAvroAs(dst, c, item, t.item.kind)
		}
		return append(dst, avroListEnd)
	}
}

func appendAvroAs(dst []byte, c *table.Column, item int, kind schema.Kind) []byte {
	if kind == schema.Double {
		return appendAvroDouble(dst, numberAt(c, item))
	}
	return appendAvroItem(dst, c, item)
}

func shapedAvroRecord(s Settings) string {
	return avroRecordOf(typeOfShape(s, new(shape.Problems)), "", s.Pad > 0)
}

func avroRecordOf(t *valueType, indent string, padded bool) string {
	inner := indent + "  "
	var fields []string
	for _, member := range t.members {
		field := fmt.Sprintf(`%s{"name": %q, "type": %s`, inner, member.name, avroTypeOf(member, inner))
		if member.nullable {
			field += `, "default": null`
		}
		fields = append(fields, field+"}")
	}
	if padded {
		fields = append(fields, avroPadField)
	}
	opening := fmt.Sprintf(`{"type": "record", "name": %q, "namespace": "tracekit", "fields": [`, t.record)
	return opening + "\n" + strings.Join(fields, ",\n") + "\n" + indent + "]}"
}

func avroTypeOf(t *valueType, indent string) string {
	var text string
	switch t.form {
	case shape.Null:
		return `"null"`
	case shape.Object:
		text = avroRecordOf(t, indent, false)
	case shape.List:
		text = fmt.Sprintf(`{"type": "array", "items": %s}`, avroTypeOf(t.item, indent))
	default:
		text = avroTypes[t.kind]
	}
	if t.nullable {
		return fmt.Sprintf(`["null", %s]`, text)
	}
	return text
}
