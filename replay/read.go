package replay

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/tracekit/tracekit/internal/column"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/schema"
)

// blockRows bounds a block, however many clones each row gets.
const blockRows = 1 << 16

// block is rows of one topic, as they will be sent.
type block struct {
	wire.Rows
	topic  int
	places []int32 // each row's partition under BySensor, given enough partitions
	next   int64   // the earliest time that a later block may hold
	err    error   // in place of all else
}

func (b *block) appendKey(dst []byte, row int) []byte {
	dst = append(dst, b.Column(column.Sensor).Text(row)...)
	if schema.Table(b.Table()) == schema.Tolls {
		dst = append(append(dst, '/'), b.Column(column.SightingDirection).Text(row)...)
	}
	return dst
}

// read sends a topic's blocks, from early enough for every message due at some time or later, and closes the channel.
func (j *job) read(ctx context.Context, topic int, due time.Duration, out chan<- *block) {
	defer close(out)
	for b := range newReader(j, topic).blocks(ctx, max(0, due-j.longestHold()-time.Millisecond)) {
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
	plain.Laps, plain.Multiply, plain.Pseudonymize = 1, 1, false
	return newReader(&plain, topic).blocks(ctx, 0)
}

// reader turns one table's batches into blocks.
type reader struct {
	*job
	topic   int
	table   schema.Table
	sensors map[string]int32 // their places in the manifest
}

func newReader(j *job, topic int) *reader {
	r := &reader{job: j, topic: topic, table: j.topics[topic].Table, sensors: map[string]int32{}}
	for i, id := range j.manifest.Sensors.IDs(r.table) {
		r.sensors[id] = int32(i)
	}
	return r
}

// blocks yields the rows after a time, lap upon lap. It ends at a block with an error.
func (r *reader) blocks(ctx context.Context, from time.Duration) iter.Seq[*block] {
	return func(yield func(*block) bool) {
		after := r.begin.Add(from % r.lap)
		if r.Every != 0 { // what is first in an interval shows only from its start
			after = r.begin.Add(max(0, r.intervalStart(after).Sub(r.begin)))
		}
		for lap := int(from / r.lap); int64(lap) < int64(r.length()/r.lap); lap++ {
			filter, rows := newFilter(r.job, r.table), 0
			for batch, err := range r.source.Batches(ctx, r.table, after, r.begin.Add(r.lap)) {
				if err != nil {
					yield(&block{err: err})
					return
				}
				for b := range r.split((*column.Batch)(batch), filter, lap) {
					if !yield(b) || b.err != nil {
						return
					}
					rows += b.Len()
				}
			}
			if rows == 0 && after.Equal(r.begin) {
				return // and so would every lap be
			}
			after = r.begin
		}
	}
}

// split yields at least one block, so that even a batch with nothing to send moves the time on.
func (r *reader) split(batch *column.Batch, filter *rowFilter, lap int) iter.Seq[*block] {
	return func(yield func(*block) bool) {
		// A batch may know of rows past the end of the lap, but the next lap begins before those.
		next := min(batch.Next(), r.begin.Add(r.lap).UnixMilli())
		places, err := r.place(batch)
		switch {
		case err != nil:
			yield(&block{err: err})
			return
		case filter.keepsAll() && lap == 0 && !r.renames(r.table):
			yield(&block{Rows: wire.Prepare(batch), topic: r.topic, places: places, next: next})
			return
		}
		var rows []int32
		for row := range batch.Len() {
			if !filter.keeps(batch, row) {
				continue
			}
			if len(rows)+r.Multiply > blockRows {
				if !yield(r.gather(batch, places, rows, lap, batch.Times()[row])) {
					return
				}
				rows = rows[:0]
			}
			for range r.Multiply {
				rows = append(rows, int32(row))
			}
		}
		yield(r.gather(batch, places, rows, lap, next))
	}
}

// gather makes a block of some rows, each of which stands Multiply times running.
func (r *reader) gather(batch *column.Batch, places, rows []int32, lap int, next int64) *block {
	picked, shift := batch.Gather(rows), int64(lap)*r.lap.Milliseconds()
	if r.renames(r.table) {
		r.rename(picked, lap)
	}
	b := &block{Rows: wire.Prepare(picked), topic: r.topic, places: make([]int32, len(rows)), next: next + shift}
	stride := r.cloneStride(r.table)
	for i, row := range rows {
		picked.Times()[i] += shift
		b.places[i] = places[row] + stride*int32(i%r.Multiply)
	}
	return b
}

func (r *reader) place(b *column.Batch) ([]int32, error) {
	places := make([]int32, b.Len())
	if r.table == schema.Probes {
		for row, source := range b.Column(column.ProbeSource).Ints {
			places[row] = int32(max(source, 0))
		}
		return places, nil
	}
	ids := b.Column(column.Sensor)
	for row, code := range ids.Codes {
		if row > 0 && code == ids.Codes[row-1] {
			places[row] = places[row-1]
			continue
		}
		place, ok := r.sensors[ids.Words[code]]
		if !ok {
			return nil, fmt.Errorf("the dataset is damaged (%s has rows of %q, which the manifest does not list): get it again from its source", r.table, ids.Words[code])
		}
		places[row] = place
	}
	if r.table == schema.Tolls {
		for row := range places {
			places[row] *= 2
			if direction := b.Column(column.SightingDirection).Text(row); direction == "S" || direction == "W" {
				places[row]++
			}
		}
	}
	return places, nil
}
