package export

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/paulmach/orb"

	"github.com/tracekit/tracekit/schema"
)

// trajectoryProperties has the times of the line's first and last points. The others are a period apart.
type trajectoryProperties struct {
	VehicleID    string    `json:"vehicle_id"    parquet:"vehicle_id"`
	VehicleType  string    `json:"vehicle_type"  parquet:"vehicle_type,dict"`
	VehicleClass string    `json:"vehicle_class" parquet:"vehicle_class,dict"`
	Begin        time.Time `json:"begin"         parquet:"begin,timestamp(millisecond)"`
	End          time.Time `json:"end"           parquet:"end,timestamp(millisecond)"`
	Geometry     []byte    `json:"-"             parquet:"geometry"`
}

func (p trajectoryProperties) withWKB(geometry []byte) trajectoryProperties {
	p.Geometry = geometry
	return p
}

type trajectory struct {
	properties trajectoryProperties
	line       orb.LineString
}

// trajectoryFeatures yields a line when its vehicle leaves the road, so it holds only those under way.
// A vehicle that comes back, as after a teleport, begins another.
func trajectoryFeatures(ctx context.Context, j *job) iter.Seq2[feature[trajectoryProperties], error] {
	return func(yield func(feature[trajectoryProperties], error) bool) {
		if err := j.require(schema.Vehicles); err != nil {
			yield(feature[trajectoryProperties]{}, err)
			return
		}
		open := map[string]*trajectory{}
		var now time.Time
		for batch, err := range j.dataset.Batches(ctx, schema.Vehicles, time.Time{}, time.Time{}) {
			if err != nil {
				yield(feature[trajectoryProperties]{}, err)
				return
			}
			for v := range batch.Vehicles() {
				if v.Time.After(now) && !yieldEnded(open, now, yield) {
					return
				}
				now = v.Time
				extend(open, v)
			}
			j.reached(now)
		}
		yieldEnded(open, now.Add(time.Millisecond), yield)
	}
}

func extend(open map[string]*trajectory, v schema.Vehicle) {
	t := open[v.VehicleID]
	if t == nil {
		// The copies let go of the batch that the texts came from.
		id := strings.Clone(v.VehicleID)
		t = &trajectory{properties: trajectoryProperties{
			VehicleID: id, VehicleType: strings.Clone(v.VehicleType), VehicleClass: strings.Clone(v.VehicleClass),
			Begin: v.Time,
		}}
		open[id] = t
	}
	t.properties.End = v.Time
	t.line = append(t.line, orb.Point{v.Lon, v.Lat})
}

// yieldEnded removes the trajectories that end before a time, and yields them in the order of their ids.
func yieldEnded(
	open map[string]*trajectory, before time.Time, yield func(feature[trajectoryProperties], error) bool,
) bool {
	ended := map[string]*trajectory{}
	for id, t := range open {
		if t.properties.End.Before(before) {
			ended[id] = t
			delete(open, id)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(ended)) {
		t := ended[id]
		if len(t.line) == 1 { // A line needs two points.
			t.line = append(t.line, t.line[0])
		}
		if !yield(feature[trajectoryProperties]{t.properties, t.line}, nil) {
			return false
		}
	}
	return true
}
