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
	moving     bool

	id int
	// restOfKey and restOfOrder are the columns that follow the id.
	restOfKey, restOfOrder []int
	minDelay, maxDelay     time.Duration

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
		moving:          d.Moving != nil,
		id:              d.Index(d.Key[0]),
		restOfKey:       d.Indexes(d.Key[1:]),
		restOfOrder:     d.Indexes(d.Order[1:]),
		minDelay:        time.Duration(d.Delay.MinMS) * time.Millisecond,
		maxDelay:        time.Duration(d.Delay.MaxMS) * time.Millisecond,
		places:          d.Partition.Count,
		partitionColumn: d.Index(d.Partition.Column),
		firstPlace:      map[string]int32{},
		groupOf:         map[string]int32{},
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
// listed sensor take the places after the originals', and those of a moving one share its place.
func (t *sentTable) cloneStride() int32 {
	if t.moving {
		return 0
	}
	return int32(t.places)
}

func (t *sentTable) placesWithClones(multiply int) int {
	return t.places + int(t.cloneStride())*(multiply-1)
}

func (t *sentTable) appendKey(dst []byte, b *table.Batch, row int) []byte {
	dst = append(dst, b.Column(t.id).Text(row)...)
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
	if t.moving {
		return t.movingPlaces(b), nil
	}
	return t.listedPlaces(b)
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
