package replay

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tracekit/tracekit/internal/base/sentinel"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/schema"
)

// HeartbeatHeader marks a message that only tells the time. Its value is "idle", or "closing" in a replay's last ones.
const HeartbeatHeader = "tracekit-heartbeat"

// leastClosingLead lets the closing heartbeats close a window of a day, even behind a watermark that lags by hours.
const leastClosingLead = 48 * time.Hour

var (
	idleHeaders    = []Header{{HeartbeatHeader, []byte("idle")}}
	closingHeaders = []Header{{HeartbeatHeader, []byte("closing")}}
)

// IsHeartbeat reports whether a message has the HeartbeatHeader, and so is no sensor's reading.
func (m *Message) IsHeartbeat() bool {
	return slices.ContainsFunc(m.Headers, func(h Header) bool { return h.Key == HeartbeatHeader })
}

func (j *job) checkHeartbeat() error {
	o := &j.options
	if o.Heartbeat == 0 {
		return nil
	}
	if period := j.manifest.Period(); o.Heartbeat%period != 0 {
		return sentinel.Errorf(ErrOptions, "--heartbeat is %s: make it a multiple of the data's period, %s",
			o.Heartbeat, period)
	}
	if o.Shards > 1 && o.Partitioner != BySensor {
		o.Warn(fmt.Sprintf("under --partitioner %s several shards write to a partition, so one shard's heartbeat "+
			"can overtake another's messages: use --partitioner sensor", o.Partitioner))
	}
	return nil
}

// closes reports whether the replay ends with closing heartbeats.
func (j *job) closes() bool { return j.options.Heartbeat != 0 && j.options.Laps != Forever }

// closingLead returns how far the closing heartbeats lie past the end of data of some length.
func closingLead(length time.Duration) time.Duration { return max(leastClosingLead, length) }

// heartbeats follows which partitions have had a message in the current stretch of event time.
type heartbeats struct {
	// next is the end of that stretch, and last is the end of the data. Both count from the begin.
	next, last time.Duration
	// lag is how long after its time a heartbeat is due. It then follows all earlier messages but the late ones.
	lag time.Duration
	// busy has a flag for each partition of each topic. Tables that share a topic share its flags.
	busy [][]bool
	// blanks has an empty row for each topic, or nil where an earlier table has the same topic.
	blanks []*table.Batch
}

// newHeartbeats starts with the first heartbeat that is not due before some time. It returns nil if none are wanted.
func newHeartbeats(j *job, from time.Duration) *heartbeats {
	every := j.options.Heartbeat
	if every == 0 {
		return nil
	}
	h := &heartbeats{last: j.length(), lag: j.longestDelayOnTime()}
	// The stretches end on multiples of their length since 1970, as the engines' windows do.
	after := j.begin.Add(max(from-h.lag-1, 0)).UnixMilli()
	end := after - after%every.Milliseconds() + every.Milliseconds()
	h.next = j.sinceBegin(end)
	for i, topic := range j.topics {
		first := slices.IndexFunc(j.topics, func(t Topic) bool { return t.Name == topic.Name })
		if first < i {
			h.busy = append(h.busy, h.busy[first])
			h.blanks = append(h.blanks, nil)
			continue
		}
		h.busy = append(h.busy, make([]bool, j.partitions[i]))
		h.blanks = append(h.blanks, blankRow(j.encoding(i).Table, j.tables[i].id))
	}
	return h
}

// blankRow returns one row whose id is empty, and whose other values are null where they can be, or else zero.
func blankRow(d *schema.Descriptor, id int) *table.Batch {
	b := (*table.Batch)(schema.NewBuilder(d).Batch())
	b.AddRow(0)
	for i := range b.Width() {
		c := b.Column(i)
		switch {
		case c.Nullable && (i != id || c.Kind != table.Text):
			c.AddNull()
			continue
		case c.IsList:
		case c.Kind == table.JSON:
			c.AddText("null")
		case c.Kind.HasWords():
			c.AddText("")
		default:
			c.AddInt(0)
		}
		c.EndRow()
	}
	return b
}

// note takes an entry that has its partition. A late one does not count, since its time is an old one.
func (h *heartbeats) note(e *entry) {
	if e.faults&(dropped|late|placeholder) == 0 {
		h.busy[e.block.topic][e.partition] = true
	}
}

// beatBefore emits the heartbeats that are due before some time. All entries before that must have been emitted.
func (s *scheduler) beatBefore(ctx context.Context, due time.Duration) {
	h := s.heartbeats
	for h.next <= h.last && h.next+h.lag < due && ctx.Err() == nil {
		s.beat(ctx, h.next, h.next+h.lag, heartbeat)
		for _, flags := range h.busy {
			clear(flags)
		}
		// A resumed replay cannot know which partitions were busy, so it has to start again with a whole stretch.
		s.mark = s.positionAt(h.next + h.lag + 1)
		h.next += s.job.options.Heartbeat
	}
}

// beatLast emits the heartbeats that are left, and then a closing one for every partition.
func (s *scheduler) beatLast(ctx context.Context) {
	h := s.heartbeats
	s.beatBefore(ctx, never)
	s.beat(ctx, h.last+closingLead(h.last), h.last+s.job.longestHold(), heartbeat|closing)
}

// beat emits heartbeats that show one time. Every shard gives each its slot, and then keeps its own.
func (s *scheduler) beat(ctx context.Context, at, due time.Duration, kind fault) {
	for topic, blank := range s.heartbeats.blanks {
		if blank == nil {
			continue
		}
		row := blank.Slice(0, 1)
		row.SetTimes([]int64{s.job.begin.UnixMilli() + at.Milliseconds()})
		b := &block{rows: wire.Prepare(row), table: s.job.tables[topic], topic: topic, places: []int32{0}}
		for partition, busy := range s.heartbeats.busy[topic] {
			if busy && kind&closing == 0 {
				continue
			}
			if s.job.options.MaxGap != 0 {
				s.shortenSilence(ctx, due)
			}
			if s.router.ownsPartition(topic, int32(partition)) {
				s.add(ctx, &entry{
					block: b, due: due, measured: at, slot: s.slot, partition: int32(partition), faults: kind,
				})
			}
			s.slot++
		}
	}
}

// completeHeartbeat turns the message of a blank row into a heartbeat.
func completeHeartbeat(m *Message, kind fault) {
	m.Key = []byte{}
	m.Place = m.Partition
	m.Headers = idleHeaders
	if kind&closing != 0 {
		m.Headers = closingHeaders
	}
}
