//go:build dds && cgo

package dds

/*
#include <dds/dds.h>
#include "message.h"

extern void tracekitDataAvailable(dds_entity_t, uintptr_t);
extern void tracekitIncompatible(uintptr_t);

// Go's handles are numbers, and must not reach Go as pointers.
static void on_data(dds_entity_t reader, void *handle) { tracekitDataAvailable(reader, (uintptr_t)handle); }

static void on_incompatible(dds_entity_t reader, const dds_requested_incompatible_qos_status_t status, void *handle) {
	tracekitIncompatible((uintptr_t)handle);
}

static dds_listener_t *listener_for(uintptr_t handle) {
	dds_listener_t *listener = dds_create_listener((void *)handle);
	dds_lset_data_available(listener, on_data);
	dds_lset_requested_incompatible_qos(listener, on_incompatible);
	return listener;
}
*/
import "C"

import (
	"context"
	"errors"
	"fmt"
	"runtime/cgo"
	"slices"
	"time"
	"unsafe"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/replay"
)

// inboxMessages is how many may wait for a member. Beyond that Cyclone waits, and so do reliable writers.
const inboxMessages = 1024

// Subscribe implements broker.Broker. DDS has no groups, so each member reads everything and keeps its share of
// the keys. Nothing is kept from before.
func (c Config) Subscribe(ctx context.Context, s broker.Subscription) (stop func(), err error) {
	members := uint32(max(s.Members, 1))
	return broker.RunMembers(ctx, s, c.String(), c.warn, func(index int32) broker.Member {
		return c.newMember(s.Topics, func(messages []replay.Message) error {
			messages = slices.DeleteFunc(messages, func(m replay.Message) bool {
				return wire.Murmur2(m.Key)%members != uint32(index)
			})
			if len(messages) == 0 {
				return nil
			}
			for i := range messages {
				messages[i].Partition = index
			}
			return s.Handle(messages)
		})
	})
}

// Record implements broker.Recorder.
func (c Config) Record(ctx context.Context, r broker.Recording) error {
	if len(r.Topics) == 0 || slices.ContainsFunc(r.Topics, broker.IsPattern) {
		return broker.Misuse(errors.New("on DDS, name each topic with --topic"))
	}
	topics := slices.Compact(slices.Sorted(slices.Values(r.Topics)))
	var ids []string
	for _, topic := range topics {
		if err := Kind.CheckTopic(topic); err != nil {
			return broker.Misuse(err)
		}
		ids = append(ids, c.topicID(topic))
	}
	if r.Resumed {
		broker.OrDiscard(c.warn)("DDS keeps no log, so what was sent since this recording stopped is missing")
	}
	m := c.newMember(topics, func(messages []replay.Message) error {
		byTopic := map[int][]broker.Received{}
		for _, m := range messages {
			byTopic[m.Topic] = append(byTopic[m.Topic], broker.Received{
				Offset: broker.NoOffset, Timestamp: m.Timestamp, Key: m.Key, Value: m.Value, Headers: m.Headers,
			})
		}
		for topic, received := range byTopic {
			delivery := broker.Delivery{Topic: topics[topic], TopicID: ids[topic], Messages: received}
			if err := r.Take(delivery); err != nil {
				return err
			}
		}
		return nil
	})
	return broker.RecordMember(ctx, r, c.String(), c.warn, m)
}

// member implements broker.Member.
type member struct {
	config Config
	topics []string
	handle func([]replay.Message) error

	participant *participant
	readers     []endpoint
	handles     []cgo.Handle
	inbox       chan replay.Message
	left        chan struct{}
}

// topicOfMember is what Cyclone's threads are given, to find where a reader's messages go.
type topicOfMember struct {
	member *member
	topic  int
}

func (c Config) newMember(topics []string, handle func([]replay.Message) error) *member {
	c.warn = broker.OrDiscard(c.warn)
	return &member{
		config: c, topics: topics, handle: handle,
		inbox: make(chan replay.Message, inboxMessages), left: make(chan struct{}),
	}
}

func (m *member) Connect(ctx context.Context) (err error) {
	m.participant, err = m.config.join(ctx, reading)
	if err != nil {
		return err
	}
	for topic := range m.topics {
		if err := m.openReader(ctx, topic); err != nil {
			m.Leave()
			return err
		}
	}
	return nil
}

func (m *member) openReader(ctx context.Context, topic int) error {
	handle := cgo.NewHandle(topicOfMember{m, topic})
	m.handles = append(m.handles, handle)
	listener := C.listener_for(C.uintptr_t(handle))
	defer C.dds_delete_listener(listener)
	reader, err := m.participant.open(m.topics[topic], !m.config.bestEffort, listener)
	if err != nil {
		return err
	}
	m.readers = append(m.readers, reader)
	return m.config.awaitMatches(ctx, reader.name)
}

// take moves a reader's samples to the inbox. Cyclone calls it for each sample as that arrives. Taken later,
// samples would come grouped by key, and not in the order in which they were written.
func (t topicOfMember) take(reader C.dds_entity_t) {
	for {
		var loan unsafe.Pointer
		var info C.dds_sample_info_t
		if C.dds_take(reader, &loan, &info, 1, 1) < 1 {
			return
		}
		message := replay.Message{Topic: t.topic, Timestamp: time.Unix(0, int64(info.source_timestamp))}
		if info.valid_data {
			copySample(&message, (*C.tracekit_Message)(loan))
		}
		C.dds_return_loan(reader, &loan, 1)
		if !info.valid_data { // It only says that a key's writer has gone.
			continue
		}
		select {
		case t.member.inbox <- message:
		case <-t.member.left:
		}
	}
}

func copySample(to *replay.Message, from *C.tracekit_Message) {
	octets := func(s C.dds_sequence_octet) []byte { return C.GoBytes(unsafe.Pointer(s._buffer), C.int(s._length)) }
	if key := C.GoString(from.key); key != "" {
		to.Key = []byte(key)
	}
	to.Value = octets(from.value)
	for _, h := range unsafe.Slice(from.headers._buffer, from.headers._length) {
		to.Headers = append(to.Headers, replay.Header{Key: C.GoString(h.name), Value: octets(h.value)})
	}
}

func (t topicOfMember) warnOfIncompatibleWriter() {
	t.member.config.warn(fmt.Sprintf("a writer of %s offers less than this reader asks, so none of its messages "+
		"arrive: if it is best effort, put ?reliability=best-effort after the address", t.member.topics[t.topic]))
}

// Read goes on with what has arrived when ctx ends, since the writers have been told that it is here.
func (m *member) Read(ctx context.Context) error {
	var messages []replay.Message
	for {
		messages = messages[:0]
		select {
		case message := <-m.inbox:
			messages = append(messages, message)
		case <-ctx.Done():
		}
		isLast := ctx.Err() != nil
		for range len(m.inbox) {
			messages = append(messages, <-m.inbox)
		}
		if err := m.handle(messages); err != nil || isLast {
			return err
		}
	}
}

func (m *member) Leave() {
	close(m.left)
	for _, reader := range m.readers {
		m.participant.close(reader) // This waits for the reader's calls to end.
	}
	for _, handle := range m.handles {
		handle.Delete()
	}
	m.participant.leave()
}
