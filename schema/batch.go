package schema

import (
	"iter"
	"time"

	"github.com/tracekit/tracekit/internal/table"
)

// Batch is consecutive rows of one table, in the table's order. It never
// changes, so it may be kept and shared between goroutines. Each method that
// yields the records of a built-in table yields none from a batch of another.
type Batch table.Batch

func (b *Batch) columns() *table.Batch { return (*table.Batch)(b) }

// Table returns the table that the rows belong to.
func (b *Batch) Table() Table { return Table(b.columns().Table()) }

// Len returns the number of rows.
func (b *Batch) Len() int { return b.columns().Len() }

// Between returns the rows with times in (after, through]. It copies none of them.
func (b *Batch) Between(after, through time.Time) *Batch {
	from, to := b.columns().Between(after.UnixMilli(), through.UnixMilli())
	rows := b.columns().Slice(from, to)
	// The next batch may be the rest of this one.
	rows.SetNext(min(rows.Next(), through.UnixMilli()))
	return (*Batch)(rows)
}

// Rows yields the rows of a batch of any table.
func (b *Batch) Rows() iter.Seq[Row] {
	return records(b, true, func(r cursor) Row {
		values := make([]any, r.batch.Width())
		for i := range values {
			values[i] = valueOf(r.batch.Column(i), r.row)
		}
		return Row{Time: r.time(), Values: values}
	})
}

// LoopCounts yields the rows of a batch of Loops.
func (b *Batch) LoopCounts() iter.Seq[LoopCount] {
	return records(b, b.Table() == Loops, func(r cursor) LoopCount {
		return LoopCount{Time: r.time(), LoopID: r.text(table.SensorID), Counts: r.list(table.LoopCounts)}
	})
}

// Sightings yields the rows of a batch of Cameras or Tolls.
func (b *Batch) Sightings() iter.Seq[Sighting] {
	return records(b, b.Table() == Cameras || b.Table() == Tolls, func(r cursor) Sighting {
		record := Sighting{
			Time:      r.time(),
			SensorID:  r.text(table.SensorID),
			EdgeID:    r.text(table.SightingEdge),
			LaneIndex: r.int(table.SightingLane),
			Direction: r.text(table.SightingDirection),
			DistanceM: r.float(table.SightingDistance),
			SpeedKMH:  r.float(table.SightingSpeed),
			VehicleID: r.text(table.SightingVehicle),
		}
		if b.Table() == Tolls {
			record.VehicleClass = r.text(table.SightingClass)
		}
		return record
	})
}

// Fixes yields the rows of a batch of Probes.
func (b *Batch) Fixes() iter.Seq[Fix] {
	return records(b, b.Table() == Probes, func(r cursor) Fix {
		return Fix{
			Time:        r.time(),
			ProbeID:     r.text(table.SensorID),
			Source:      r.int(table.ProbeSource),
			Lat:         r.float(table.ProbeLat),
			Lon:         r.float(table.ProbeLon),
			SpeedKMH:    r.float(table.ProbeSpeed),
			VehicleType: r.text(table.ProbeType),
		}
	})
}

// Vehicles yields the rows of a batch of Vehicles.
func (b *Batch) Vehicles() iter.Seq[Vehicle] {
	return records(b, b.Table() == Vehicles, func(r cursor) Vehicle {
		return Vehicle{
			Time:         r.time(),
			VehicleID:    r.text(table.VehicleID),
			Lat:          r.float(table.VehicleLat),
			Lon:          r.float(table.VehicleLon),
			SpeedKMH:     r.float(table.VehicleSpeed),
			Heading:      r.float(table.VehicleHeading),
			EdgeID:       r.text(table.VehicleEdge),
			LaneIndex:    r.int(table.VehicleLane),
			VehicleType:  r.text(table.VehicleType),
			VehicleClass: r.text(table.VehicleClass),
		}
	})
}

// Passages yields the rows of a batch of Passages.
func (b *Batch) Passages() iter.Seq[Passage] {
	return records(b, b.Table() == Passages, func(r cursor) Passage {
		return Passage{
			Time:       r.time(),
			DetectorID: r.text(table.PassageDetector),
			VehicleID:  r.text(table.PassageVehicle),
		}
	})
}

func records[R any](b *Batch, fits bool, read func(cursor) R) iter.Seq[R] {
	return func(yield func(R) bool) {
		for i := 0; fits && i < b.Len(); i++ {
			if !yield(read(cursor{b.columns(), i})) {
				return
			}
		}
	}
}

// cursor reads the values of one row.
type cursor struct {
	batch *table.Batch
	row   int
}

func (r cursor) time() time.Time          { return time.UnixMilli(r.batch.Times()[r.row]).UTC() }
func (r cursor) text(column int) string   { return r.batch.Column(column).Text(r.row) }
func (r cursor) int(column int) int32     { return int32(r.batch.Column(column).Ints[r.row]) }
func (r cursor) float(column int) float64 { return r.batch.Column(column).Float(r.row) }

func (r cursor) list(column int) []int32 {
	var items []int32
	for _, item := range r.batch.Column(column).List(r.row) {
		items = append(items, int32(item))
	}
	return items
}
