package replay

import (
	"fmt"
	"time"

	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/internal/wire"
	"github.com/tracekit/tracekit/schema"
)

// sentTable is a table's descriptor, with its names resolved to columns and places.
// A place is the partition that a row gets under BySensor, if the topic has enough of them.
type sentTable struct {
	descriptor *schema.Descriptor
	empty      *table.Batch
	unlisted   bool // Its sensors are moving or real.
	recorded   bool

	id int // It is -1 where the table has no key.
	// restOfKey and restOfOrder are the columns that follow the id.
	restOfKey, restOfOrder []int
	minDelay, maxDelay     time.Duration
	// spread is the time over which Options.Spread spreads the sensors.
	spread time.Duration

	// places is how many the table fills, without clones.
	places int
	// partitionColumn is -1 where the partition rule names none.
	partitionColumn int
	// A listed sensor has a place for each group, starting at its item in firstPlace.
	firstPlace, groupOf map[string]int32
}

func newSentTable(d *schema.Descriptor) *sentTable {
	t := &sentTable{
		descriptor:      d,
		empty:           (*table.Batch)(schema.NewBuilder(d).Batch()),
		unlisted:        !d.ListsSensors(),
		recorded:        d.IsRecording(),
		id:              d.ID(),
		minDelay:        time.Duration(d.Delay.MinMS) * time.Millisecond,
		maxDelay:        time.Duration(d.Delay.MaxMS) * time.Millisecond,
		places:          d.Partition.Count,
		partitionColumn: d.Index(d.Partition.Column),
		firstPlace:      map[string]int32{},
		groupOf:         map[string]int32{},
	}
	if !d.Real {
		t.restOfKey = d.Indexes(d.Key[1:])
		t.restOfOrder = d.Indexes(d.Order[1:])
	}
	for _, sensor := range d.Sensors {
		t.firstPlace[sensor.ID] = int32(t.places)
		t.places += max(1, len(d.Partition.Groups))
	}
	for group, values := range d.Partition.Groups {
		for _, value := range values {
			t.groupOf[value] = int32(group)
		}
	}
	return t
}

// cloneStride returns how far apart the places of a sensor's clones are. The clones of a
// listed sensor take the places after the originals', and those of any other share its place.
func (t *sentTable) cloneStride() int32 {
	if t.unlisted {
		return 0
	}
	return int32(t.places)
}

func (t *sentTable) placesWithClones(multiply int) int {
	return t.places + int(t.cloneStride())*(multiply-1)
}

// hasKey is false where a row of real data has no id.
func (t *sentTable) hasKey(b *table.Batch, row int) bool {
	return t.id >= 0 && !b.Column(t.id).IsNull(row)
}

func (t *sentTable) sensorID(b *table.Batch, row int) string {
	if !t.hasKey(b, row) {
		return ""
	}
	return b.Column(t.id).Label(row)
}

func (t *sentTable) appendKey(dst []byte, b *table.Batch, row int) []byte {
	if !t.hasKey(b, row) {
		return dst
	}
	if ids := b.Column(t.id); ids.Kind == table.Text { // This is the usual kind, and is spared a call.
		dst = append(dst, ids.Text(row)...)
	} else {
		dst = ids.AppendLabel(dst, row)
	}
	for _, column := range t.restOfKey {
		dst = append(dst, '/')
		dst = append(dst, b.Column(column).Text(row)...)
	}
	return dst
}

// placesOf returns each row's place.
func (t *sentTable) placesOf(b *table.Batch) ([]int32, error) {
	if !table.SameType(b, t.empty) {
		return nil, fmt.Errorf("the source gave a batch of another table for %s: build it from that table's descriptor",
			t.descriptor.Name)
	}
	switch {
	case t.recorded:
		return recordedPlaces(b), nil
	case t.descriptor.Real:
		return t.realPlaces(b), nil
	case t.unlisted:
		return t.movingPlaces(b), nil
	}
	return t.listedPlaces(b)
}

// realPlaces returns the hashes of the keys, so that the rows fill however many partitions there are.
func (t *sentTable) realPlaces(b *table.Batch) []int32 {
	places := make([]int32, b.Len())
	var key []byte
	for row := range places {
		if t.hasKey(b, row) {
			key = t.appendKey(key[:0], b, row)
			places[row] = int32(wire.Murmur2(key) & 0x7fffffff)
		}
	}
	return places
}

func (t *sentTable) movingPlaces(b *table.Batch) []int32 {
	places := make([]int32, b.Len())
	if t.partitionColumn >= 0 {
		for row, value := range b.Column(t.partitionColumn).Ints {
			places[row] = int32(max(value, 0))
		}
		return places
	}
	for row := range places {
		places[row] = int32(wire.Murmur2([]byte(b.Column(t.id).Text(row))) % uint32(t.places))
	}
	return places
}

func (t *sentTable) listedPlaces(b *table.Batch) ([]int32, error) {
	places := make([]int32, b.Len())
	ids := b.Column(t.id)
	for row, code := range ids.Codes {
		if row > 0 && code == ids.Codes[row-1] {
			places[row] = places[row-1]
			continue
		}
		place, listed := t.firstPlace[ids.Words[code]]
		if !listed {
			return nil, fmt.Errorf("%s has rows of %q, which the manifest does not list: "+
				"get a damaged dataset again, or list the sensor in your source's manifest",
				t.descriptor.Name, ids.Words[code])
		}
		places[row] = place
	}
	if t.partitionColumn >= 0 {
		for row := range places {
			places[row] += t.groupOf[b.Column(t.partitionColumn).Text(row)]
		}
	}
	return places, nil
}
