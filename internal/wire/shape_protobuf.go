package wire

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tracekit/tracekit/internal/shape"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

func checkProtobufType(t *valueType, problems *shape.Problems) {
	switch {
	case t.form == shape.Null:
		problems.Add(t.line, "protobuf has no type for null: leave it out")
	case t.item == nil:
	case t.item.form == shape.List:
		problems.Add(t.line, "protobuf has no lists of lists: put each inner list into an object")
	case t.item.nullable && t.item.kind != schema.Double:
		problems.Add(t.line, "an item of this list can be null, which protobuf cannot express: make it an object")
	}
	seen := map[string]string{}
	for _, member := range t.members {
		if other, taken := seen[likeness(member.name)]; taken {
			problems.Add(member.line, "protobuf cannot tell %q from %q: rename one", member.name, other)
		}
		seen[likeness(member.name)] = member.name
	}
}

// fieldNumber numbers a message's fields in their order from 1, and leaves the pad's number free.
func fieldNumber(position int) protowire.Number {
	if position+1 >= table.PadField {
		position++
	}
	return protowire.Number(position + 1)
}

func newShapedProtobuf(s Settings) Encoder {
	const firstMessage = 0
	return sequence(s.header(firstMessage), protobufFields(s.Shape, typeOfShape(s, new(shape.Problems)), s.Table))
}

func protobufFields(n *shape.Node, t *valueType, d *schema.Descriptor) writer {
	var writers []writer
	for i, member := range n.Items {
		if member.Form != shape.Null { // In a list of objects, another item may give it a type.
			writers = append(writers, orElse(protobufField(member, t.members[i], d, fieldNumber(i)), member, d, nil))
		}
	}
	return sequence(nil, writers...)
}

func protobufField(n *shape.Node, t *valueType, d *schema.Descriptor, number protowire.Number) writer {
	if t.form == shape.List {
		return protobufList(n, t.item, d, number)
	}
	tag := protowire.AppendTag(nil, number, wireTypeOf(t))
	write := protobufValue(n, t, d)
	if t.nullable || t.form == shape.Object || t.kind == schema.Timestamp {
		return sequence(tag, write)
	}
	return unlessZero(tag, write)
}

// unlessZero leaves out a field that has its default value, as proto3 does. Such a value is all zero bytes.
func unlessZero(tag []byte, write writer) writer {
	return func(dst []byte, rows Rows, row int, millis int64) []byte {
		start := len(dst)
		dst = write(append(dst, tag...), rows, row, millis)
		for _, b := range dst[start+len(tag):] {
			if b != 0 {
				return dst
			}
		}
		return dst[:start]
	}
}

func wireTypeOf(t *valueType) protowire.Type {
	switch t.kind {
	case schema.Bool, schema.Int, schema.Long:
		return protowire.VarintType
	case schema.Double:
		return protowire.Fixed64Type
	default:
		return protowire.BytesType
	}
}

// protobufList packs numbers into one field, and repeats the field for all else.
func protobufList(n *shape.Node, item *valueType, d *schema.Descriptor, number protowire.Number) writer {
	tag := protowire.AppendTag(nil, number, protowire.BytesType)
	if wireTypeOf(item) == protowire.BytesType {
		return protobufItems(n, item, d, tag)
	}
	return unlessZero(tag, withLength(protobufItems(n, item, d, nil)))
}

// protobufItems writes each item after a tag. A list has no way to leave an item out, so a null is NaN.
func protobufItems(n *shape.Node, t *valueType, d *schema.Descriptor, tag []byte) writer {
	nan := protowire.AppendFixed64(nil, table.QuietNaN)
	if n.Form == shape.List {
		var writers []writer
		for _, item := range n.Items {
			if item.Form == shape.Null {
				writers = append(writers, sequence(nan))
			} else {
				writers = append(writers, orElse(sequence(tag, protobufValue(item, t, d)), item, d, nan))
			}
		}
		return sequence(nil, writers...)
	}
	s := sourceOf(n, d)
	return func(dst []byte, rows Rows, row int, millis int64) []byte {
		c, at := s.get(rows, row, millis)
		from, to := c.Items(at)
		for item := from; item < to; item++ {
			if c.IsNullItem(item) {
				dst = append(dst, nan...)
			} else {
				dst = appendProtobufAs(append(dst, tag...), c, item, t.kind)
			}
		}
		return dst
	}
}

// protobufValue writes all that follows the tag of a value which is no list.
func protobufValue(n *shape.Node, t *valueType, d *schema.Descriptor) writer {
	switch n.Form {
	case shape.Object:
		return withLength(protobufFields(n, t, d))
	case shape.Text:
		return withLength(NewText(n, d).Append)
	default:
		s := sourceOf(n, d)
		return func(dst []byte, rows Rows, row int, millis int64) []byte {
			c, at := s.get(rows, row, millis)
			return appendProtobufAs(dst, c, at, t.kind)
		}
	}
}

func appendProtobufAs(dst []byte, c *table.Column, item int, kind schema.Kind) []byte {
	if kind == schema.Double {
		return protowire.AppendFixed64(dst, math.Float64bits(numberAt(c, item)))
	}
	return appendProtobufItem(dst, c, item)
}

// withLength leaves one byte for the length, and moves what was written only if that takes more.
func withLength(write writer) writer {
	return func(dst []byte, rows Rows, row int, millis int64) []byte {
		start := len(dst)
		dst = write(append(dst, 0), rows, row, millis)
		size := len(dst) - start - 1
		if more := protowire.SizeVarint(uint64(size)) - 1; more > 0 {
			dst = slices.Grow(dst, more)[:len(dst)+more]
			copy(dst[start+1+more:], dst[start+1:])
		}
		binary.PutUvarint(dst[start:], uint64(size))
		return dst
	}
}

// shapedProtobufMessages puts the value's own message first, which is where Confluent's framing points.
func shapedProtobufMessages(s Settings) string {
	var messages []string
	root := typeOfShape(s, new(shape.Problems))
	root.each(func(t *valueType) {
		if t.form != shape.Object {
			return
		}
		var b strings.Builder
		fmt.Fprintf(&b, "message %s {\n", t.record)
		for i, member := range t.members {
			fieldType := protobufLabel(member) + protobufTypeOf(member)
			fmt.Fprintf(&b, "  %s %s = %d;\n", fieldType, member.name, fieldNumber(i))
		}
		if t == root && s.Pad > 0 {
			fmt.Fprintf(&b, "  bytes pad = %d;\n", table.PadField)
		}
		messages = append(messages, b.String()+"}")
	})
	return strings.Join(messages, "\n\n")
}

func protobufLabel(t *valueType) string {
	switch {
	case t.form == shape.List:
		return "repeated "
	case t.nullable:
		return "optional "
	}
	return ""
}

func protobufTypeOf(t *valueType) string {
	switch t.form {
	case shape.List:
		return protobufTypeOf(t.item)
	case shape.Object:
		return t.record
	default:
		return protobufTypes[t.kind]
	}
}
