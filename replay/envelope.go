package replay

import (
	"slices"

	"github.com/tracekit/tracekit/internal/wire"
)

// envelope gives one table's messages the key and the headers that the options ask for.
// It is for one goroutine at a time.
type envelope struct {
	// key is nil where the table's own stays.
	key     *wire.Text
	headers []shapedHeader
	given   []Header
}

type shapedHeader struct {
	name string
	text *wire.Text
}

// newEnvelopes returns one for each topic, or nil if none would do anything.
func (j *job) newEnvelopes() []envelope {
	envelopes := make([]envelope, len(j.tables))
	for topic := range envelopes {
		envelopes[topic] = j.newEnvelope(topic)
	}
	works := func(e envelope) bool { return e.key != nil || len(e.headers)+len(e.given) > 0 }
	if !slices.ContainsFunc(envelopes, works) {
		return nil
	}
	return envelopes
}

func (j *job) newEnvelope(topic int) envelope {
	t, d := j.shapeOf(topic), j.asSent(j.tables[topic])
	e := envelope{key: wire.NewText(t.Key, d), given: j.options.Headers}
	for _, header := range t.Headers {
		if !hasHeader(e.given, header.Name) {
			e.headers = append(e.headers, shapedHeader{header.Name, wire.NewText(header, d)})
		}
	}
	return e
}

// appendKey appends the key that a row is sent with.
func (e *envelope) appendKey(dst []byte, b *block, row int, millis int64) []byte {
	if e.key == nil {
		return b.appendKey(dst, row)
	}
	return e.key.Append(dst, b.rows, row, millis)
}

// appendHeaders appends a row's headers to one slice, and their values to another.
func (e *envelope) appendHeaders(headers []Header, data []byte, b *block, row int, millis int64) ([]Header, []byte) {
	for _, h := range e.headers {
		if h.text.IsNull(b.rows, row) {
			continue
		}
		start := len(data)
		data = h.text.Append(data, b.rows, row, millis)
		headers = append(headers, Header{h.name, slices.Clip(data[start:])})
	}
	for _, h := range e.given {
		// A copy counts towards the bytes in flight.
		start := len(data)
		data = append(data, h.Value...)
		headers = append(headers, Header{h.Key, slices.Clip(data[start:])})
	}
	return headers, data
}

// address puts a message that is otherwise complete into its envelope. A heartbeat keeps its empty key.
func (w *worker) address(m *Message, e *entry) {
	b, row := e.block, int(e.row)
	envelope := &w.envelopes[b.topic]
	if envelope.key != nil && e.faults&heartbeat == 0 {
		start := len(w.data)
		w.data = envelope.appendKey(w.data, b, row, m.EventMillis)
		m.Key = slices.Clip(w.data[start:])
		if envelope.key.IsNull(b.rows, row) {
			m.Key = nil
		}
	}
	first := len(w.headers)
	w.headers = append(w.headers, m.Headers...)
	w.headers, w.data = envelope.appendHeaders(w.headers, w.data, b, row, m.EventMillis)
	m.Headers = slices.Clip(w.headers[first:])
}
