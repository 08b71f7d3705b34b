package schema

import (
	"iter"
	"time"

	"github.com/tracekit/tracekit/internal/column"
)

// Batch is consecutive rows of one table, in the table's order. It never
// changes, so it may be kept and shared between goroutines. Each method that
// yields records yields none from a batch of another table.
type Batch column.Batch

func (b *Batch) columns() *column.Batch { return (*column.Batch)(b) }

// Table returns the table that the rows belong to.
func (b *Batch) Table() Table { return Table(b.columns().Table()) }

// Len returns the number of rows.
func (b *Batch) Len() int { return b.columns().Len() }

// LoopCounts yields the rows of a batch of Loops.
func (b *Batch) LoopCounts() iter.Seq[LoopCount] {
	return records(b, b.Table() == Loops, func(r row) LoopCount {
		record := LoopCount{Time: r.time(), LoopID: r.text(column.Sensor)}
		for _, count := range r.batch.Column(column.LoopCounts).List(r.index) {
			record.Counts = append(record.Counts, int32(count))
		}
		return record
	})
}

// Sightings yields the rows of a batch of Cameras or Tolls.
func (b *Batch) Sightings() iter.Seq[Sighting] {
	return records(b, b.Table() == Cameras || b.Table() == Tolls, func(r row) Sighting {
		record := Sighting{
			Time: r.time(), SensorID: r.text(column.Sensor),
			EdgeID: r.text(column.SightingEdge), LaneIndex: r.int(column.SightingLane),
			Direction: r.text(column.SightingDirection), DistanceM: r.fixed(column.SightingDistance),
			SpeedKMH: r.fixed(column.SightingSpeed), VehicleID: r.text(column.SightingVehicle),
		}
		if b.Table() == Tolls {
			record.VehicleClass = r.text(column.SightingClass)
		}
		return record
	})
}

// Fixes yields the rows of a batch of Probes.
func (b *Batch) Fixes() iter.Seq[Fix] {
	return records(b, b.Table() == Probes, func(r row) Fix {
		return Fix{
			Time: r.time(), ProbeID: r.text(column.Sensor), Source: r.int(column.ProbeSource),
			Lat: r.fixed(column.ProbeLat), Lon: r.fixed(column.ProbeLon),
			SpeedKMH: r.fixed(column.ProbeSpeed), VehicleType: r.text(column.ProbeType),
		}
	})
}

// Vehicles yields the rows of a batch of Vehicles.
func (b *Batch) Vehicles() iter.Seq[Vehicle] {
	return records(b, b.Table() == Vehicles, func(r row) Vehicle {
		return Vehicle{
			Time: r.time(), VehicleID: r.text(column.VehicleID),
			Lat: r.fixed(column.VehicleLat), Lon: r.fixed(column.VehicleLon),
			SpeedKMH: r.fixed(column.VehicleSpeed), Heading: r.fixed(column.VehicleHeading),
			EdgeID: r.text(column.VehicleEdge), LaneIndex: r.int(column.VehicleLane),
			VehicleType: r.text(column.VehicleType), VehicleClass: r.text(column.VehicleClass),
		}
	})
}

// Passages yields the rows of a batch of Passages.
func (b *Batch) Passages() iter.Seq[Passage] {
	return records(b, b.Table() == Passages, func(r row) Passage {
		return Passage{Time: r.time(), DetectorID: r.text(column.PassageDetector), VehicleID: r.text(column.PassageVehicle)}
	})
}

func records[R any](b *Batch, fits bool, read func(row) R) iter.Seq[R] {
	return func(yield func(R) bool) {
		for i := 0; fits && i < b.Len(); i++ {
			if !yield(read(row{b.columns(), i})) {
				return
			}
		}
	}
}

type row struct {
	batch *column.Batch
	index int
}

func (r row) time() time.Time   { return time.UnixMilli(r.batch.Times()[r.index]).UTC() }
func (r row) text(c int) string { return r.batch.Column(c).Text(r.index) }
func (r row) int(c int) int32   { return int32(r.batch.Column(c).Ints[r.index]) }

func (r row) fixed(c int) float64 {
	return column.Unscale(r.batch.Column(c).Ints[r.index], r.batch.Layout().Columns[c].Decimals)
}
