package wire

import (
	"encoding/base64"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

type jsonEncoder struct {
	time   timeCache
	fields []jsonField
	end    literal
}

type jsonField struct {
	index int
	// plain says that each row has just one item. The quotes of such a text are in the prefixes.
	plain bool
	// prefix is all the text between the value before and this one.
	prefix literal
}

// literal is text that every message holds. If it is short, it is copied as a fixed array, which needs no call.
type literal struct {
	text  string
	short [24]byte
}

func newLiteral(text string) literal {
	l := literal{text: text}
	copy(l.short[:], text)
	return l
}

func (l *literal) append(dst []byte) []byte {
	if len(l.text) > len(l.short) {
		return append(dst, l.text...)
	}
	end := len(dst)
	dst = slices.Grow(dst, len(l.short))
	*(*[len(l.short)]byte)(dst[end : end+len(l.short)]) = l.short
	return dst[:end+len(l.text)]
}

// newJSON returns the encoder of the json format, which has the columns under their own names.
func newJSON(s Settings) Encoder {
	e := &jsonEncoder{time: timeCache{format: appendJSONTime}}
	closing := ""
	for _, f := range fieldsOf(s.Table) {
		prefix := closing + "," + string(AppendString(nil, f.Name)) + ":"
		plain := !f.List && !f.Nullable
		closing = ""
		if plain && f.Kind == schema.Text {
			prefix += `"`
			closing = `"`
		}
		e.fields = append(e.fields, jsonField{f.index, plain, newLiteral(prefix)})
	}
	e.end = newLiteral(closing + "}")
	return e
}

func appendJSONTime(dst []byte, millis int64) []byte {
	return appendTimestamp(append(dst, `{"time":`...), millis)
}

func appendTimestamp(dst []byte, millis int64) []byte {
	return time.UnixMilli(millis).UTC().AppendFormat(dst, `"2006-01-02T15:04:05.000Z"`)
}

func (e *jsonEncoder) Append(dst []byte, rows Rows, row int, millis int64) []byte {
	dst = e.time.append(dst, millis)
	for i := range e.fields {
		f := &e.fields[i]
		dst = f.prefix.append(dst)
		c := rows.Column(f.index)
		// The first cases are nearly all of a simulation's columns, and are spared a call.
		switch {
		case f.plain && c.Kind == table.Text:
			dst = rows.appendWord(dst, f.index, row)
		case f.plain && c.Kind == table.Decimal:
			dst = appendDecimal(dst, c.Ints[row], c.Decimals)
		case f.plain && c.Kind == table.Int:
			dst = appendInt(dst, c.Ints[row])
		case c.IsNull(row):
			dst = append(dst, "null"...)
		case c.IsList:
			dst = appendJSONList(dst, c, row)
		default:
			dst = appendJSONItem(dst, c, row)
		}
	}
	return e.end.append(dst)
}

func appendJSONList(dst []byte, c *table.Column, row int) []byte {
	dst = append(dst, '[')
	from, to := c.Items(row)
	for item := from; item < to; item++ {
		if item > from {
			dst = append(dst, ',')
		}
		if c.IsNullItem(item) {
			dst = append(dst, "null"...)
		} else {
			dst = appendJSONItem(dst, c, item)
		}
	}
	return append(dst, ']')
}

func appendJSONItem(dst []byte, c *table.Column, item int) []byte {
	switch c.Kind {
	case table.Int, table.Long:
		dst = appendInt(dst, c.Ints[item])
	case table.Text:
		dst = AppendString(dst, c.Text(item))
	case table.Bytes:
		dst = append(dst, '"')
		dst = base64.StdEncoding.AppendEncode(dst, []byte(c.Text(item)))
		dst = append(dst, '"')
	case table.JSON:
		dst = append(dst, c.Text(item)...)
	case table.Bool:
		dst = strconv.AppendBool(dst, c.Ints[item] != 0)
	case table.Decimal:
		dst = appendDecimal(dst, c.Ints[item], c.Decimals)
	case table.Double:
		dst = appendDouble(dst, c.Float(item))
	case table.Timestamp:
		dst = appendTimestamp(dst, c.Ints[item])
	}
	return dst
}

// appendDouble writes the fewest digits that read back as the same double, and never as an integer.
func appendDouble(dst []byte, x float64) []byte {
	switch size := math.Abs(x); {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return append(dst, "null"...) // JSON has no such numbers.
	case size >= 1e15 || size < 1e-6 && x != 0:
		return strconv.AppendFloat(dst, x, 'e', -1, 64)
	case x == math.Trunc(x):
		return strconv.AppendFloat(dst, x, 'f', 1, 64)
	}
	return strconv.AppendFloat(dst, x, 'f', -1, 64)
}

// jsonPad adds a last member to an object, if there is room for any of it.
type jsonPad struct{ opening string }

func (p jsonPad) sizes(room int) (field, filler int) {
	if room <= 0 {
		return 0, 0
	}
	punctuation := len(p.opening) + len(`"`)
	filler = max(0, room-punctuation)
	return punctuation + filler, filler
}

func (p jsonPad) append(dst []byte, filler filler) []byte {
	dst = append(dst[:len(dst)-len("}")], p.opening...)
	start := len(dst)
	dst = filler.append(dst)
	for i := start; i < len(dst); i++ {
		dst[i] = printable[dst[i]]
	}
	return append(dst, `"}`...)
}

// printable spreads the bytes over the 92 characters that a JSON string takes as they are.
var printable = func() (characters [256]byte) {
	var alphabet []byte
	for c := byte('!'); c <= '~'; c++ {
		if c != '"' && c != '\\' {
			alphabet = append(alphabet, c)
		}
	}
	for i := range characters {
		characters[i] = alphabet[i%len(alphabet)]
	}
	return characters
}()
