package wire

import (
	"slices"
	"time"

	"github.com/tracekit/tracekit/internal/column"
	"github.com/tracekit/tracekit/schema"
)

type jsonEncoder struct {
	time   stamp
	fields []jsonField
	end    lead
}

type jsonField struct {
	column.Spec
	index int
	// lead is all the punctuation between the value before and this one.
	lead lead
}

// lead is a short text in a fixed space, which is copied with no call.
type lead struct {
	text [24]byte
	size int
}

func newLead(text string) (l lead) {
	l.size = copy(l.text[:len(text)], text)
	return l
}

func (l *lead) append(dst []byte) []byte {
	end := len(dst)
	dst = slices.Grow(dst, len(l.text))
	*(*[len(l.text)]byte)(dst[end : end+len(l.text)]) = l.text
	return dst[:end+l.size]
}

// newJSON returns the encoder of the json format: the columns under their own names.
func newJSON(table schema.Table) Encoder {
	e := &jsonEncoder{time: stamp{format: func(dst []byte, millis int64) []byte {
		return time.UnixMilli(millis).UTC().AppendFormat(append(dst, `{"time":"`...), "2006-01-02T15:04:05.000Z")
	}}}
	closing := `"`
	for i, spec := range column.Layouts[table].Columns {
		if spec.Private {
			continue
		}
		lead := closing + `,"` + spec.Name + `":`
		switch spec.Kind {
		case column.Text:
			lead, closing = lead+`"`, `"`
		case column.List:
			lead, closing = lead+`[`, `]`
		case column.Int, column.Fixed:
			closing = ""
		}
		e.fields = append(e.fields, jsonField{spec, i, newLead(lead)})
	}
	e.end = newLead(closing + "}")
	return e
}

func (e *jsonEncoder) Append(dst []byte, rows Rows, row int, millis int64) []byte {
	dst = e.time.append(dst, millis)
	for i := range e.fields {
		f := &e.fields[i]
		dst = f.lead.append(dst)
		switch f.Kind {
		case column.Text:
			dst = rows.appendWord(dst, f.index, row)
		case column.Int:
			dst = appendInt(dst, rows.Column(f.index).Ints[row])
		case column.Fixed:
			dst = appendFixed(dst, rows.Column(f.index).Ints[row], f.Decimals)
		case column.List:
			for k, item := range rows.Column(f.index).List(row) {
				if k > 0 {
					dst = append(dst, ',')
				}
				dst = appendInt(dst, item)
			}
		}
	}
	return e.end.append(dst)
}
