package replay

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/segmentio/encoding/json"

	"github.com/tracekit/tracekit/internal/wire"
)

// Lines returns a sink that writes each message as a line of JSON with the
// keys topic, partition, key and value, and headers where there are any. A
// binary value is a string in base64. docs/record.md gives the lines of a recording.
func Lines(w io.Writer) Sink { return &lineSink{w: w} }

type lineSink struct {
	w    io.Writer
	plan Plan
	buf  []byte
	// stalled is set once a write has been given up on. That write still has buf.
	stalled error
}

func (s *lineSink) Open(_ context.Context, plan Plan) ([]int, error) {
	s.plan = plan
	partitions := make([]int, len(plan.Topics))
	for i, topic := range plan.Topics {
		partitions[i] = topic.Partitions
	}
	return partitions, nil
}

func (s *lineSink) Send(messages []Message, settle func(int, error)) {
	if s.stalled != nil {
		settle(len(messages), s.stalled)
		return
	}
	b := s.buf[:0]
	for i := range messages {
		m := &messages[i]
		b = wire.AppendString(append(b, `{"topic":`...), s.plan.Topics[m.Topic].Name)
		b = strconv.AppendInt(append(b, `,"partition":`...), int64(m.Partition), 10)
		b = wire.AppendMember(append(b, ','), "key", m.Key)
		if s.plan.Topics[m.Topic].RecordedFrom != "" {
			b = appendRecorded(b, m)
		} else {
			b = appendHeaders(s.appendValue(b, m.Value), m.Headers)
		}
		b = append(b, "}\n"...)
	}
	s.buf = b
	settle(len(messages), s.write())
}

func (s *lineSink) appendValue(b, value []byte) []byte {
	b = append(b, `,"value":`...)
	if !s.plan.Binary {
		return append(b, value...)
	}
	return append(base64.StdEncoding.AppendEncode(append(b, '"'), value), '"')
}

// appendRecorded appends a value and headers that may be any bytes, in a form from which those can be had again.
func appendRecorded(b []byte, m *Message) []byte {
	if isObjectOnOneLine(m.Value) {
		b = append(append(b, `,"value":`...), m.Value...)
	} else {
		b = wire.AppendMember(append(b, ','), "value", m.Value)
	}
	if len(m.Headers) == 0 {
		return b
	}
	return wire.AppendHeaders(append(b, `,"headers":`...), m.Headers)
}

func isObjectOnOneLine(value []byte) bool {
	braced := bytes.HasPrefix(value, []byte("{")) && bytes.HasSuffix(value, []byte("}"))
	return braced && !bytes.ContainsAny(value, "\r\n") && utf8.Valid(value) && json.Valid(value)
}

// write waits for the writer until the timeout, or until shortly after an interrupt.
func (s *lineSink) write() error {
	const grace = time.Second
	began := time.Now()
	written := make(chan error, 1)
	go func() {
		_, err := s.w.Write(s.buf)
		written <- err
	}()
	var deadline <-chan time.Time
	if s.plan.writeTimeout != 0 {
		deadline = time.After(s.plan.writeTimeout)
	}
	interrupted := s.plan.interrupted
	for {
		select {
		case err := <-written:
			return err
		case <-interrupted:
			interrupted = nil
			deadline = time.After(grace)
		case <-deadline:
			s.stalled = fmt.Errorf("the output has taken nothing for %s, and its last line may be cut short: "+
				"check the program that reads it", time.Since(began).Round(time.Second/10))
			return s.stalled
		}
	}
}

func appendHeaders(b []byte, headers []Header) []byte {
	if len(headers) == 0 {
		return b
	}
	b = append(b, `,"headers":{`...)
	for _, h := range headers {
		b = append(wire.AppendString(b, h.Key), ':')
		b = append(wire.AppendString(b, h.Value), ',')
	}
	return append(b[:len(b)-1], '}')
}
