package wire

import (
	"slices"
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

// jsonBrackets has what opens and closes the values that are not numbers.
var jsonBrackets = map[schema.Kind]struct{ opening, closing string }{
	schema.Text:    {`"`, `"`},
	schema.IntList: {`[`, `]`},
}

// newJSON returns the encoder of the json format, which has the columns under their own names.
func newJSON(s Settings) Encoder {
	e := &jsonEncoder{time: timeCache{format: appendJSONTime}}
	closing := `"`
	for _, f := range fieldsOf(s.Table) {
		name := string(AppendString(nil, f.Name))
		prefix := closing + "," + name + ":" + jsonBrackets[f.Kind].opening
		e.fields = append(e.fields, jsonField{f.index, newLiteral(prefix)})
		closing = jsonBrackets[f.Kind].closing
	}
	e.end = newLiteral(closing + "}")
	return e
}

func appendJSONTime(dst []byte, millis int64) []byte {
	dst = append(dst, `{"time":"`...)
	return time.UnixMilli(millis).UTC().AppendFormat(dst, "2006-01-02T15:04:05.000Z")
}

func (e *jsonEncoder) Append(dst []byte, rows Rows, row int, millis int64) []byte {
	dst = e.time.append(dst, millis)
	for i := range e.fields {
		f := &e.fields[i]
		dst = f.prefix.append(dst)
		c := rows.Column(f.index)
		switch c.Kind {
		case table.Text:
			dst = rows.appendWord(dst, f.index, row)
		case table.Int:
			dst = appendInt(dst, c.Ints[row])
		case table.Decimal:
			dst = appendDecimal(dst, c.Ints[row], c.Decimals)
		case table.List:
			for k, item := range c.List(row) {
				if k > 0 {
					dst = append(dst, ',')
				}
				dst = appendInt(dst, item)
			}
		}
	}
	return e.end.append(dst)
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
