package replay

import (
	"time"

	"github.com/tracekit/tracekit/internal/base/draw"
	"github.com/tracekit/tracekit/internal/column"
	"github.com/tracekit/tracekit/schema"
)

// sensorDelays are the ranges that Delay draws from, after the M50 study:
// loops under 10 ms, cameras about a second, probes under 100 ms.
var sensorDelays = [...]struct{ least, span time.Duration }{
	schema.Loops:   {0, 10 * time.Millisecond},
	schema.Cameras: {950 * time.Millisecond, 100 * time.Millisecond},
	schema.Tolls:   {950 * time.Millisecond, 100 * time.Millisecond},
	schema.Probes:  {0, 100 * time.Millisecond},
}

// fault is what has been done to a message.
type fault uint8

const (
	dropped fault = 1 << iota
	doubled       // a repeat follows it
	repeat
	late
	standIn // holds a late one's number, and is never sent
)

// longestHold is the most by which a message can be due after its row's time.
func (j *job) longestHold() (hold time.Duration) {
	if j.Spread {
		hold += j.manifest.Period()
	}
	if j.Delay {
		hold += sensorDelays[schema.Cameras].least + sensorDelays[schema.Cameras].span
	}
	if j.Late > 0 {
		hold += j.LateBy
	}
	return hold
}

// realism moves and marks entries. Every draw is keyed by the row itself, so
// neither filters nor shards nor a resume change what happens to a message.
type realism struct {
	*job
	key draw.Key
}

// newRealism returns nil where there is nothing to do.
func newRealism(j *job) *realism {
	if j.longestHold() == 0 && j.Drop == 0 && j.Duplicate == 0 {
		return nil
	}
	return &realism{j, draw.New(j.Seed, "replay")}
}

// apply returns when the entry would be due if it were not late.
func (r *realism) apply(e *entry) (onTime time.Duration) {
	b, row := e.block, int(e.row)
	table := schema.Table(b.Table())
	part := func(d time.Duration, share float64) time.Duration { return time.Duration(float64(d) * share) }

	sensor := r.key.Int(int64(table)).Text(b.Column(column.Sensor).Text(row))
	if r.Spread {
		e.due += part(r.manifest.Period(), sensor.Uniform(-1))
	}
	e.measured = e.due
	// The rows of one report share their delay, and so keep their order.
	key := sensor.Int(b.Times()[row])
	if r.Delay {
		e.due += sensorDelays[table].least + part(sensorDelays[table].span, key.Uniform(-1))
	}
	if table == schema.Cameras || table == schema.Tolls {
		key = key.Text(b.Column(column.SightingVehicle).Text(row))
	}
	if onTime = e.due; key.Uniform(0) < r.Drop {
		e.faults = dropped
		return onTime
	}
	if key.Uniform(1) < r.Duplicate {
		e.faults |= doubled
	}
	if key.Uniform(2) < r.Late {
		e.faults |= late
		e.due += part(r.LateBy, 1-key.Uniform(3))
	}
	return onTime
}
