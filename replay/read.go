package replay

import (
	"context"
	"iter"
	"time"

	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/internal/wire"
)

// blockRows bounds a block, however many clones each row gets.
const blockRows = 1 << 16

// block is rows of one topic, as they will be sent.
type block struct {
	rows   wire.Rows
	table  *sentTable
	topic  int
	places []int32
	// others counts the messages of other shards that are left out after each row. It is nil if there are none.
	others []int32
	// headers has each row's, if the table is a recording and any row has some.
	headers [][]Header
	// next is the earliest time that a later block may hold.
	next int64
	// Nothing else counts in a block with an error.
	err error
}

func (b *block) appendKey(dst []byte, row int) []byte {
	return b.table.appendKey(dst, b.rows.Batch, row)
}

func (b *block) sensorID(row int) string { return b.table.sensorID(b.rows.Batch, row) }

// read sends a topic's blocks and closes the channel. It starts early enough for all that is due from some time on.
func (j *job) read(ctx context.Context, topic int, due time.Duration, out chan<- *block) {
	defer close(out)
	from := max(0, due-j.longestHold()-time.Millisecond)
	r := newReader(j, topic)
	r.selector.owned = j.ownedPartitions(topic)
	for b := range r.blocks(ctx, from) {
		select {
		case out <- b:
		case <-ctx.Done():
			return
		}
	}
}

// originals yields one lap of what the filters leave of a topic, with no clones and under the dataset's own ids.
func (j *job) originals(ctx context.Context, topic int) iter.Seq[*block] {
	plain := *j
	plain.options.Laps = 1
	plain.options.Multiply = 1
	plain.options.Pseudonymize = false
	return newReader(&plain, topic).blocks(ctx, 0)
}

// reader turns one table's batches into blocks.
type reader struct {
	job   *job
	topic int
	table *sentTable
	names namer

	laps     *lapReader
	selector selector
	// lastSelection lends its memory to the next.
	lastSelection selection
	// blockRows is the most that a block of clones has.
	blockRows int
}

func newReader(j *job, topic int) *reader {
	t := j.tables[topic]
	return &reader{
		job: j, topic: topic, table: t, names: newNamer(&j.options, t), blockRows: blockRows,
		laps: newLapReader(j, t), selector: selector{clones: int32(j.options.Multiply), stride: t.cloneStride()},
	}
}

// blocks yields the rows after a time, lap upon lap. It ends at a block with an error.
func (r *reader) blocks(ctx context.Context, from time.Duration) iter.Seq[*block] {
	j := r.job
	return func(yield func(*block) bool) {
		after := j.begin.Add(from % j.lap)
		if j.options.Every != 0 {
			// Which report is the first of an interval shows only from the interval's start.
			after = j.begin.Add(max(0, j.intervalStart(after).Sub(j.begin)))
		}
		for lap := int(from / j.lap); int64(lap) < int64(j.length()/j.lap); lap++ {
			rows := 0
			for b := range r.lapBlocks(ctx, lap, after) {
				if !yield(b) || b.err != nil {
					return
				}
				rows += b.rows.Len()
			}
			if rows == 0 && after.Equal(j.begin) {
				return // Every later lap would be empty too.
			}
			after = j.begin
		}
	}
}

// lapBlocks yields the rows of one lap that come after a time in the dataset.
func (r *reader) lapBlocks(ctx context.Context, lap int, after time.Time) iter.Seq[*block] {
	j := r.job
	return func(yield func(*block) bool) {
		filter := newRowFilter(j, r.table)
		for batch, err := range r.laps.batches(ctx, after) {
			if err != nil {
				yield(&block{err: err})
				return
			}
			for b := range r.split(batch, filter, lap) {
				if b.err == nil && r.table.recorded {
					b.err = b.prepareRecorded()
				}
				if !yield(b) {
					return
				}
			}
		}
	}
}

// split yields at least one block, so that even a batch with nothing to send moves the time on.
func (r *reader) split(batch *table.Batch, filter *rowFilter, lap int) iter.Seq[*block] {
	j := r.job
	return func(yield func(*block) bool) {
		places, err := r.table.placesOf(batch)
		if err != nil {
			yield(&block{err: err})
			return
		}
		// A batch may know of rows past the end of the lap, but the next lap begins before those.
		next := batch.Next()
		if !j.live {
			next = min(next, j.end.UnixMilli())
		}
		if filter.keepsAll() && j.options.Multiply == 1 && r.selector.owned == nil {
			yield(r.newBlock(batch, selection{places: places}, lap, next))
			return
		}
		chosen := r.lastSelection.next()
		for row, millis := range batch.Times() {
			if !filter.keeps(batch, row) {
				continue
			}
			if chosen.isFull(j.options.Multiply, r.blockRows) {
				if !yield(r.newBlock(batch.Gather(chosen.rows), chosen, lap, millis)) {
					return
				}
				chosen = chosen.next()
			}
			r.selector.add(&chosen, int32(row), places[row], millis)
		}
		r.lastSelection = chosen
		yield(r.newBlock(batch.Gather(chosen.rows), chosen, lap, next))
	}
}

// newBlock gives selected rows the ids and times of a lap. The block shares their other columns.
func (r *reader) newBlock(rows *table.Batch, chosen selection, lap int, next int64) *block {
	rows = rows.Slice(0, rows.Len())
	if r.names.renames {
		ids := rows.Column(r.table.id)
		*ids = r.names.rename(ids.Labels(), chosen.clones, lap)
	}
	shift := int64(lap) * r.job.lap.Milliseconds()
	rows.SetTimes(shifted(rows.Times(), shift))
	if r.table.recorded {
		timestamps := rows.Column(table.RecordedTimestamp)
		timestamps.Ints = shifted(timestamps.Ints, shift)
	}
	return &block{
		rows: wire.Prepare(rows), table: r.table, topic: r.topic,
		places: chosen.places, others: chosen.others, next: next + shift,
	}
}

// shifted leaves the times as they are, since a later lap may need them.
func shifted(times []int64, by int64) []int64 {
	if by == 0 {
		return times
	}
	moved := make([]int64, len(times))
	for i, millis := range times {
		moved[i] = millis + by
	}
	return moved
}
