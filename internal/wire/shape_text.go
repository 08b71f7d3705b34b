package wire

import (
	"encoding/base64"
	"time"

	"github.com/tracekit/tracekit/internal/shape"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// Text writes a shape's key, one of its headers, or a text in its value. It is for one goroutine at a time.
type Text struct {
	parts []textPart
	null  bool
	// only is set where the text is one column and nothing else, and so is null if that is.
	only *source
}

// textPart is a column's value or, where source is nil, literal.
type textPart struct {
	literal string
	source  *source
	spell   shape.Filter
	time    timeCache
	// raw holds a value on its way through spell.
	raw []byte
}

// NewText compiles a node of the form Text or Null. It returns nil for nil.
func NewText(n *shape.Node, d *schema.Descriptor) *Text {
	if n == nil {
		return nil
	}
	t := &Text{null: n.Form == shape.Null}
	for _, part := range n.Parts {
		compiled := textPart{literal: part.Literal, time: timeCache{format: appendBareTime}}
		if part.Ref != nil {
			compiled.source = newSource(part.Ref, d)
			compiled.spell = part.Ref.Spell
		}
		t.parts = append(t.parts, compiled)
	}
	if len(t.parts) == 1 {
		t.only = t.parts[0].source
	}
	return t
}

func (t *Text) isNullable() bool { return t.only != nil && t.only.yields.Nullable }

// IsNull reports whether a row has no such text, which is not the same as an empty one.
func (t *Text) IsNull(rows Rows, row int) bool {
	return t.null || t.only != nil && t.only.isNull(rows, row)
}

// Append appends a row's text, showing the given time in Unix milliseconds.
func (t *Text) Append(dst []byte, rows Rows, row int, millis int64) []byte {
	for i := range t.parts {
		dst = t.parts[i].append(dst, rows, row, millis)
	}
	return dst
}

func (p *textPart) append(dst []byte, rows Rows, row int, millis int64) []byte {
	if p.source == nil || p.source.isNull(rows, row) {
		return append(dst, p.literal...)
	}
	c, item := p.source.get(rows, row, millis)
	switch {
	case p.spell == shape.FIWAREType:
		return append(dst, fiwareType(c.Text(item))...)
	case p.spell == shape.URN && c.Kind == table.Text:
		return appendPercentEncoded(dst, c.Text(item))
	case p.spell == shape.URN:
		p.raw = p.appendItem(p.raw[:0], c, item)
		return appendPercentEncoded(dst, p.raw)
	}
	return p.appendItem(dst, c, item)
}

// appendItem writes an item as JSON does, but with no quotes or escapes.
func (p *textPart) appendItem(dst []byte, c *table.Column, item int) []byte {
	switch c.Kind {
	case table.Text:
		return append(dst, c.Text(item)...)
	case table.Bytes:
		return base64.StdEncoding.AppendEncode(dst, []byte(c.Text(item)))
	case table.Timestamp:
		return p.time.append(dst, c.Ints[item])
	default:
		return appendJSONItem(dst, c, item)
	}
}

func appendBareTime(dst []byte, millis int64) []byte {
	return time.UnixMilli(millis).UTC().AppendFormat(dst, "2006-01-02T15:04:05.000Z")
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// appendPercentEncoded keeps only the characters that RFC 3986 leaves unreserved, so distinct texts stay distinct.
func appendPercentEncoded[S string | []byte](dst []byte, s S) []byte {
	const hex = "0123456789ABCDEF"
	for i := range len(s) {
		c := s[i]
		if isLetter(c) || '0' <= c && c <= '9' || c == '-' || c == '.' || c == '_' || c == '~' {
			dst = append(dst, c)
		} else {
			dst = append(dst, '%', hex[c>>4], hex[c&15])
		}
	}
	return dst
}
