package replay

import (
	"slices"
	"time"

	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/internal/wire"
)

// sendBytes ends one call to Send while its messages are still in the processor's cache.
const sendBytes = 96 << 10

// encode fills w.messages from entries until they come to sendBytes, and returns how many entries it took.
func (w *worker) encode(entries []entry) int {
	taken := w.fill(entries)
	w.sender.sent.Add(int64(len(w.messages)))
	return taken
}

func (w *worker) fill(entries []entry) int {
	o := &w.sender.job.options
	now := time.Now()
	w.messages = slices.Grow(w.messages[:0], len(entries))
	w.data = slices.Grow(w.data[:0], 1) // An empty key or value must not be nil.
	w.headers = w.headers[:0]
	due, dueTime := entries[0].due, w.sender.clock.dueTime(&entries[0], now)
	for i := range entries {
		if len(w.data) >= sendBytes {
			return i
		}
		e := &entries[i]
		b, row := e.block, int(e.row)
		topic := &w.counts.Topics[b.topic]
		if e.faults&(duplicate|heartbeat) == 0 {
			topic.Distinct[e.partition]++
		}
		if e.faults != 0 {
			w.countFaults(e.faults)
		}
		if e.faults&dropped != 0 {
			continue
		}
		w.lastEventTime = w.eventTime(e, now)

		// If data has to grow, the earlier messages keep its old memory, which stays valid.
		start := len(w.data)
		if e.faults&heartbeat == 0 {
			w.data = b.appendKey(w.data, row)
		}
		middle := len(w.data)
		w.data = w.encoders[b.topic].Append(w.data, b.rows, row, w.lastEventTime)
		end := len(w.data)

		// Setting the fields one by one spares building a whole message and then copying it.
		w.messages = w.messages[:len(w.messages)+1]
		m := &w.messages[len(w.messages)-1]
		m.Topic = b.topic
		m.Partition = e.partition
		m.Place = b.places[row]
		m.Number = e.number
		m.Headers = nil
		m.Key = w.data[start:middle:middle]
		if start == middle && !b.table.hasKey(b.rows.Batch, row) {
			m.Key = nil
		}
		m.Value = w.data[middle:end:end]
		m.EventMillis = w.lastEventTime
		// At other rates, the entries of one instant share their time.
		if e.due != due || w.sender.clock.rate.kind == perSecond {
			due, dueTime = e.due, w.sender.clock.dueTime(e, now)
		}
		m.Due = dueTime
		m.Timestamp = now
		if o.RecordTime == AtEvent {
			m.Timestamp = time.UnixMilli(w.lastEventTime)
		}

		if b.table.recorded {
			w.completeRecorded(m, b, row)
		}
		if e.faults&heartbeat != 0 {
			completeHeartbeat(m, e.faults)
		}
		if w.envelopes != nil {
			w.address(m, e)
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
func (w *worker) completeRecorded(m *Message, b *block, row int) {
	if b.headers != nil {
		m.Headers = b.headers[row]
	}
	if b.rows.Column(table.RecordedValue).IsNull(row) {
		m.Value = nil
	}
	timestamps := b.rows.Column(table.RecordedTimestamp)
	if w.sender.job.options.RecordTime == AtEvent && !timestamps.IsNull(row) {
		m.Timestamp = time.UnixMilli(timestamps.Ints[row])
	}
}

// eventTime returns the time that an entry's message shows, in Unix milliseconds.
func (w *worker) eventTime(e *entry, now time.Time) int64 {
	stored := e.block.rows.Times()[e.row]
	switch {
	case w.sender.job.options.EventTime == Original:
		return stored
	case w.sender.job.options.EventTime == Shifted:
		return stored - w.sender.job.begin.UnixMilli() + w.sender.progress.checkpoint.ShiftedTo
	case e.faults&duplicate != 0 && w.lastEventTime != 0:
		return w.lastEventTime // A duplicate has the very same bytes.
	}
	return w.sender.clock.wallTime(e, now)
}

func (w *worker) countFaults(faults fault) {
	switch {
	case faults&dropped != 0:
		w.counts.Dropped++
	case faults&duplicate != 0:
		w.counts.Duplicated++
	case faults&late != 0:
		w.counts.Late++
	case faults&heartbeat != 0:
		w.counts.Heartbeats++
	}
}
