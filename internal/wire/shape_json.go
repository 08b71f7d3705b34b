package wire

import (
	"github.com/tracekit/tracekit/internal/shape"
	"github.com/tracekit/tracekit/schema"
)

// shapedJSON is a shape laid flat: constant text and a row's values by turns, however deep they nest.
type shapedJSON struct {
	steps []jsonStep
	end   literal
	time  timeCache
	// raw holds a text until it is escaped.
	raw []byte
}

// jsonAction is how a step writes its value.
type jsonAction uint8

const (
	writeWord     jsonAction = iota // a stored text, whose quotes are in the prefixes
	writeDecimal                    // a stored decimal
	writeTime                       // the event time
	writeValue                      // anything that a source gives
	writeSafePart                   // a part of a text that can hold nothing to escape
	writePart                       // any part of a text
	writeTextOrNull
)

type jsonStep struct {
	prefix literal
	action jsonAction
	source *source
	part   *textPart
}

// jsonCompiler gathers constant text until a step takes it as its prefix.
type jsonCompiler struct {
	table   *schema.Descriptor
	steps   []jsonStep
	pending []byte
}

func newShapedJSON(s Settings) Encoder {
	c := &jsonCompiler{table: s.Table}
	c.node(s.Shape)
	return &shapedJSON{steps: c.steps, end: newLiteral(string(c.pending)), time: timeCache{format: appendTimestamp}}
}

func (c *jsonCompiler) write(text string) { c.pending = append(c.pending, text...) }

func (c *jsonCompiler) step(action jsonAction, s *source, part *textPart) {
	c.steps = append(c.steps, jsonStep{newLiteral(string(c.pending)), action, s, part})
	c.pending = c.pending[:0]
}

func (c *jsonCompiler) node(n *shape.Node) {
	switch n.Form {
	case shape.Object:
		c.items(n, "{", "}")
	case shape.List:
		c.items(n, "[", "]")
	case shape.Text:
		c.text(NewText(n, c.table))
	case shape.Column:
		c.column(sourceOf(n, c.table))
	default:
		c.write(n.Literal)
	}
}

func (c *jsonCompiler) items(n *shape.Node, opening, closing string) {
	c.write(opening)
	for i, item := range n.Items {
		if i > 0 {
			c.write(",")
		}
		if n.Form == shape.Object {
			c.pending = AppendString(c.pending, item.Name)
			c.write(":")
		}
		c.node(item)
	}
	c.write(closing)
}

func (c *jsonCompiler) column(s *source) {
	plain := s.isStored() && !s.yields.List && !s.yields.Nullable
	switch {
	case plain && s.yields.Kind == schema.Text:
		c.write(`"`)
		c.step(writeWord, s, nil)
		c.write(`"`)
	case plain && s.yields.Kind == schema.Decimal:
		c.step(writeDecimal, s, nil)
	case s.index < 0 && s.convert == "":
		c.step(writeTime, s, nil)
	default:
		c.step(writeValue, s, nil)
	}
}

func (c *jsonCompiler) text(t *Text) {
	if t.isNullable() {
		c.step(writeTextOrNull, t.only, &t.parts[0])
		return
	}
	c.write(`"`)
	for i := range t.parts {
		part := &t.parts[i]
		switch s := part.source; {
		case s == nil:
			c.pending = appendEscaped(c.pending, part.literal)
		case part.spell == shape.URN || part.spell == shape.FIWAREType:
			c.step(writeSafePart, s, part)
		case s.yields.Kind == schema.Text && !s.yields.Nullable:
			c.step(writeWord, s, nil)
		default:
			c.step(writePart, s, part)
		}
	}
	c.write(`"`)
}

func (e *shapedJSON) Append(dst []byte, rows Rows, row int, millis int64) []byte {
	for i := range e.steps {
		step := &e.steps[i]
		dst = step.prefix.append(dst)
		switch step.action {
		case writeWord:
			dst = rows.appendWord(dst, step.source.index, row)
		case writeDecimal:
			c := rows.Column(step.source.index)
			dst = appendDecimal(dst, c.Ints[row], c.Decimals)
		case writeTime:
			dst = e.time.append(dst, millis)
		case writeValue:
			dst = appendJSONValue(dst, step.source, rows, row, millis)
		case writeSafePart:
			dst = step.part.append(dst, rows, row, millis)
		case writePart:
			e.raw = step.part.append(e.raw[:0], rows, row, millis)
			dst = appendEscaped(dst, e.raw)
		case writeTextOrNull:
			if step.source.isNull(rows, row) {
				dst = append(dst, "null"...)
				continue
			}
			e.raw = step.part.append(e.raw[:0], rows, row, millis)
			dst = AppendString(dst, e.raw)
		}
	}
	return e.end.append(dst)
}

func appendJSONValue(dst []byte, s *source, rows Rows, row int, millis int64) []byte {
	if s.isNull(rows, row) {
		return append(dst, "null"...)
	}
	c, at := s.get(rows, row, millis)
	if c.IsList {
		return appendJSONList(dst, c, at)
	}
	return appendJSONItem(dst, c, at)
}
