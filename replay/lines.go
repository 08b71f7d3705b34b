package replay

import (
	"context"
	"encoding/base64"
	"io"
	"strconv"

	"github.com/tracekit/tracekit/internal/wire"
)

// Lines returns a sink that writes each message as a line of JSON with the
// keys topic, partition, key and value, and headers where there are any. A
// binary value is a string in base64.
func Lines(w io.Writer) Sink { return &lineSink{w: w} }

type lineSink struct {
	w    io.Writer
	plan Plan
	buf  []byte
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
	b := s.buf[:0]
	for i := range messages {
		m := &messages[i]
		b = wire.AppendString(append(b, `{"topic":`...), s.plan.Topics[m.Topic].Name)
		b = strconv.AppendInt(append(b, `,"partition":`...), int64(m.Partition), 10)
		b = wire.AppendString(append(b, `,"key":`...), m.Key)
		if b = append(b, `,"value":`...); s.plan.Binary {
			b = append(base64.StdEncoding.AppendEncode(append(b, '"'), m.Value), '"')
		} else {
			b = append(b, m.Value...)
		}
		b = append(appendHeaders(b, m.Headers), "}\n"...)
	}
	s.buf = b
	_, err := s.w.Write(b)
	settle(len(messages), err)
}

func appendHeaders(b []byte, headers []Header) []byte {
	if len(headers) == 0 {
		return b
	}
	b = append(b, `,"headers":{`...)
	for _, h := range headers {
		b = append(wire.AppendString(append(wire.AppendString(b, h.Key), ':'), h.Value), ',')
	}
	return append(b[:len(b)-1], '}')
}
