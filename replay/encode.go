package replay

import (
	"slices"
	"time"

	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/internal/wire"
)

// sendBytes ends one call to Send while its messages are still in the processor's cache.
const sendBytes = 96 << 10

// encode fills s.messages from entries until they come to sendBytes, and returns how many entries it took.
func (s *sender) encode(entries []entry) int {
	o := &s.job.options
	now := time.Now()
	s.messages = slices.Grow(s.messages[:0], len(entries))
	s.data = slices.Grow(s.data[:0], 1) // An empty key or value must not be nil.
	s.headers = s.headers[:0]
	due, dueTime := entries[0].due, s.clock.dueTime(&entries[0], now)
	for i := range entries {
		if len(s.data) >= sendBytes {
			return i
		}
		e := &entries[i]
		b, row := e.block, int(e.row)
		topic := &s.summary.Topics[b.topic]
		if e.faults&(duplicate|heartbeat) == 0 {
			topic.Distinct[e.partition]++
		}
		if e.faults != 0 {
			s.countFaults(e.faults)
		}
		if e.faults&dropped != 0 {
			continue
		}
		s.lastEventTime = s.eventTime(e, now)

		// If data has to grow, the earlier messages keep its old memory, which stays valid.
		start := len(s.data)
		if e.faults&heartbeat == 0 {
			s.data = b.appendKey(s.data, row)
		}
		middle := len(s.data)
		s.data = s.encoders[b.topic].Append(s.data, b.rows, row, s.lastEventTime)
		end := len(s.data)

		// Setting the fields one by one spares building a whole message and then copying it.
		s.messages = s.messages[:len(s.messages)+1]
		m := &s.messages[len(s.messages)-1]
		m.Topic = b.topic
		m.Partition = e.partition
		m.Place = b.places[row]
		m.Number = e.number
		m.Headers = nil
		m.Key = s.data[start:middle:middle]
		if start == middle && !b.table.hasKey(b.rows.Batch, row) {
			m.Key = nil
		}
		m.Value = s.data[middle:end:end]
		m.EventMillis = s.lastEventTime
		if e.due != due || s.clock.rate.kind == perSecond { // At other rates, the entries of one instant share this.
			due, dueTime = e.due, s.clock.dueTime(e, now)
		}
		m.Due = dueTime
		m.Timestamp = now
		if o.RecordTime == AtEvent {
			m.Timestamp = time.UnixMilli(s.lastEventTime)
		}

		if b.table.recorded {
			s.completeRecorded(m, b, row)
		}
		if e.faults&heartbeat != 0 {
			completeHeartbeat(m, e.faults)
		}
		if s.envelopes != nil {
			s.address(m, e)
		}

		topic.Partitions[e.partition]++
		topic.Bytes += int64(len(m.Key) + end - middle)
		if o.DryRun && o.Pad > 0 {
			topic.Bytes += int64(wire.Padding(string(o.Format), end-middle, o.Pad))
		}
	}
	return len(entries)
}

// completeRecorded gives a message what only a recording has.
func (s *sender) completeRecorded(m *Message, b *block, row int) {
	m.Headers = b.headers[row]
	if b.rows.Column(table.RecordedValue).IsNull(row) {
		m.Value = nil
	}
	timestamps := b.rows.Column(table.RecordedTimestamp)
	if s.job.options.RecordTime == AtEvent && !timestamps.IsNull(row) {
		m.Timestamp = time.UnixMilli(timestamps.Ints[row])
	}
}

// eventTime returns the time that an entry's message shows, in Unix milliseconds.
func (s *sender) eventTime(e *entry, now time.Time) int64 {
	stored := e.block.rows.Times()[e.row]
	switch {
	case s.job.options.EventTime == Original:
		return stored
	case s.job.options.EventTime == Shifted:
		return stored - s.job.begin.UnixMilli() + s.progress.checkpoint.ShiftedTo
	case e.faults&duplicate != 0 && s.lastEventTime != 0:
		return s.lastEventTime // A duplicate has the very same bytes.
	}
	return s.clock.wallTime(e, now)
}

func (s *sender) countFaults(faults fault) {
	switch {
	case faults&dropped != 0:
		s.summary.Dropped++
	case faults&duplicate != 0:
		s.summary.Duplicated++
	case faults&late != 0:
		s.summary.Late++
	case faults&heartbeat != 0:
		s.summary.Heartbeats++
	}
}
