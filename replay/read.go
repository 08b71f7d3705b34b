package replay

import (
	"context"
	"fmt"

	"github.com/tracekit/tracekit/internal/column"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/schema"
)

// block is rows of one topic, as they will be sent.
type block struct {
	wire.Rows
	topic  int
	places []int32 // each row's partition under BySensor, given enough partitions
	err    error   // in place of all else
}

// read sends a topic's blocks, in order, and closes the channel.
func (j *job) read(ctx context.Context, topic int, blocks chan<- *block) {
	defer close(blocks)
	table := j.topics[topic].Table
	sensors := map[string]int32{}
	for i, id := range j.manifest.Sensors.IDs(table) {
		sensors[id] = int32(i)
	}
	for batch, err := range j.source.Batches(ctx, table, j.begin, j.end) {
		b := &block{topic: topic, err: err}
		if err == nil {
			b.Rows = wire.Prepare((*column.Batch)(batch))
			b.places, b.err = placeRows(b.Batch, sensors)
		}
		select {
		case blocks <- b:
		case <-ctx.Done():
			return
		}
		if b.err != nil {
			return
		}
	}
}

func placeRows(b *column.Batch, sensors map[string]int32) ([]int32, error) {
	table, places := schema.Table(b.Table()), make([]int32, b.Len())
	if table == schema.Probes {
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
		place, ok := sensors[ids.Words[code]]
		if !ok {
			return nil, fmt.Errorf("the dataset is damaged (%s has rows of %q, which the manifest does not list): get it again from its source", table, ids.Words[code])
		}
		places[row] = place
	}
	if table == schema.Tolls {
		for row := range places {
			places[row] *= 2
			if direction := b.Column(column.SightingDirection).Text(row); direction == "S" || direction == "W" {
				places[row]++
			}
		}
	}
	return places, nil
}

func (b *block) appendKey(dst []byte, row int) []byte {
	dst = append(dst, b.Column(column.Sensor).Text(row)...)
	if schema.Table(b.Table()) == schema.Tolls {
		dst = append(append(dst, '/'), b.Column(column.SightingDirection).Text(row)...)
	}
	return dst
}
