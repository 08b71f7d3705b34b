//go:build dds && cgo

package dds

// #include <dds/dds.h>
// #include "message.h"
import "C"

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/broker/outbox"
	"github.com/tracekit/tracekit/replay"
)

// sink sends one replay's messages. It is its outbox's one link, since there is no connection that could break.
type sink struct {
	config      Config
	participant *participant
	// writers has an item for each topic of the plan. Topics of one name share a writer, and so keep their order.
	writers []*writer
	byName  map[string]*writer
	outbox  *outbox.Outbox
}

type writer struct {
	endpoint
	written atomic.Int64
	// Only the answers use these. acknowledged is how many messages every reader has.
	acknowledged, readersGone int64
}

// Publisher implements broker.Broker.
func (c Config) Publisher(ctx context.Context) (broker.Publisher, error) {
	p, err := c.join(ctx, writing)
	if err != nil {
		return nil, err
	}
	c.warn = broker.OrDiscard(c.warn)
	return &sink{config: c, participant: p, byName: map[string]*writer{}}, nil
}

// Open implements replay.Sink. DDS has no partitions in Kafka's sense.
func (s *sink) Open(ctx context.Context, plan replay.Plan) ([]int, error) {
	if err := cmp.Or(Kind.CheckPlan(plan), broker.CheckTargets(plan, s.config.topicID)); err != nil {
		return nil, err
	}
	if s.outbox != nil {
		return nil, errors.New("a sink serves one replay: dial again")
	}
	for _, topic := range plan.Topics {
		w, err := s.writerOf(ctx, topicName(topic.Name))
		if err != nil {
			return nil, err
		}
		s.writers = append(s.writers, w)
	}
	same := func(context.Context) (outbox.Link, bool, error) { return link{s}, true, nil }
	s.outbox = outbox.Start(broker.Endpoint{URL: s.config.url()}, link{s}, same, func(error) {})
	return slices.Repeat([]int{1}, len(plan.Topics)), nil
}

func (s *sink) writerOf(ctx context.Context, name string) (*writer, error) {
	if w := s.byName[name]; w != nil {
		return w, nil
	}
	e, err := s.participant.open(name, !s.config.bestEffort, nil)
	if err != nil {
		return nil, err
	}
	s.byName[name] = &writer{endpoint: e}
	return s.byName[name], s.config.awaitMatches(ctx, name)
}

// Send implements replay.Sink.
func (s *sink) Send(messages []replay.Message, settle func(int, error)) {
	s.outbox.Send(messages, settle)
}

// LastError implements replay.Retrier.
func (s *sink) LastError() error {
	if s.outbox == nil || s.outbox.Pending() == 0 {
		return nil
	}
	return errors.New("a reliable reader does not acknowledge: see whether one hangs, or is too slow for this rate")
}

// Close drops any message that is still in flight.
func (s *sink) Close() {
	if s.outbox != nil {
		s.outbox.Close()
	}
	for _, w := range s.byName {
		s.participant.close(w.endpoint)
	}
	s.participant.leave()
}

type link struct{ sink *sink }

func (link) Close() {}

func (l link) Write(ctx context.Context, m *replay.Message) (outbox.Answer, error) {
	w, warn := l.sink.writers[m.Topic], l.sink.config.warn
	if w.written.Load() == 0 && readersOf(w.entity) == 0 {
		warn(fmt.Sprintf("no DDS reader matches %s yet, and DDS keeps no message for a later one: "+
			"start the readers first, with the same domain, type and reliability", w.name))
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	sample := sampleOf(m, &pinner, warn)
	// A write times out while the readers are far behind.
	for result := C.dds_return_t(C.DDS_RETCODE_TIMEOUT); result != C.DDS_RETCODE_OK; {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		result = C.dds_write(w.entity, unsafe.Pointer(sample))
		if result != C.DDS_RETCODE_OK && result != C.DDS_RETCODE_TIMEOUT {
			return nil, outbox.Refusef("DDS refused a message for %s (%w): check its size", w.name, check(result))
		}
	}
	number := w.written.Add(1)
	return func(ctx context.Context) error { return w.await(ctx, number, warn) }, nil
}

// await returns once every reliable reader has a message. Cyclone can only wait for all that are written.
func (w *writer) await(ctx context.Context, number int64, warn func(string)) error {
	for w.acknowledged < number {
		if err := ctx.Err(); err != nil {
			return err
		}
		written := w.written.Load()
		switch result := C.dds_wait_for_acks(w.entity, C.dds_duration_t(blockingTime)); result {
		case C.DDS_RETCODE_OK:
			w.acknowledged = written
			w.warnOfGoneReaders(warn)
		case C.DDS_RETCODE_TIMEOUT:
		default:
			return outbox.Refusef("DDS cannot tell whether a message for %s arrived: %w", w.name, check(result))
		}
	}
	return nil
}

// warnOfGoneReaders is needed since Cyclone counts a message as acknowledged once it has given its reader up.
func (w *writer) warnOfGoneReaders(warn func(string)) {
	var matched C.dds_publication_matched_status_t
	C.dds_get_publication_matched_status(w.entity, &matched)
	if gone := int64(matched.total_count - matched.current_count); gone > w.readersGone {
		w.readersGone = gone
		warn(fmt.Sprintf("a reader of %s has left or fallen silent, and DDS keeps nothing for it: "+
			"it misses all messages until it is back", w.name))
	}
}

// sampleOf returns a sample that points into a message, for as long as the pinner holds.
func sampleOf(m *replay.Message, pinner *runtime.Pinner, warn func(string)) *C.tracekit_Message {
	text := func(field []byte) *C.char {
		value := broker.Text(field, warn)
		if bytes.IndexByte(field, 0) >= 0 {
			value = broker.Base64(field, warn)
		}
		ended := append([]byte(value), 0)
		pinner.Pin(&ended[0])
		return (*C.char)(unsafe.Pointer(&ended[0]))
	}
	octets := func(field []byte) (sequence C.dds_sequence_octet) {
		if len(field) > 0 {
			pinner.Pin(&field[0])
			sequence._buffer = (*C.uint8_t)(&field[0])
			sequence._length = C.uint32_t(len(field))
		}
		return sequence
	}
	sample := &C.tracekit_Message{key: text(m.Key), value: octets(m.Value)}
	if len(m.Headers) == 0 {
		return sample
	}
	headers := make([]C.tracekit_Header, len(m.Headers))
	for i, h := range m.Headers {
		headers[i] = C.tracekit_Header{name: text([]byte(h.Key)), value: octets(h.Value)}
	}
	pinner.Pin(&headers[0])
	sample.headers._buffer = &headers[0]
	sample.headers._length = C.uint32_t(len(headers))
	return sample
}
