package replay

import (
	"context"
	"io"
	"strconv"

	"github.com/tracekit/tracekit/internal/wire"
)

// Lines returns a sink that writes each message as a line of JSON with the
// keys topic, partition, key and value.
func Lines(w io.Writer) Sink { return &lineSink{w: w} }

type lineSink struct {
	w    io.Writer
	plan Plan
	buf  []byte
}

func (s *lineSink) Open(_ context.Context, plan Plan) ([]int, error) {
	s.plan = plan
	return plan.wantedPartitions(), nil
}

func (s *lineSink) Send(messages []Message, settle func(int, error)) {
	b := s.buf[:0]
	for i := range messages {
		m := &messages[i]
		b = wire.AppendString(append(b, `{"topic":`...), s.plan.Topics[m.Topic].Name)
		b = strconv.AppendInt(append(b, `,"partition":`...), int64(m.Partition), 10)
		b = wire.AppendString(append(b, `,"key":`...), m.Key)
		b = append(append(b, `,"value":`...), m.Value...)
		b = append(b, "}\n"...)
	}
	s.buf = b
	_, err := s.w.Write(b)
	settle(len(messages), err)
}
