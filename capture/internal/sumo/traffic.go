package sumo

import (
	"github.com/tracekit/tracekit/capture/internal/traci"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/sensing/frame"
)

// traffic turns snapshots into vehicles. By then SUMO may be many steps
// ahead, so traffic may only ask it for things that do not change with time.
type traffic struct {
	sim       *Simulation
	names     frame.Names
	classes   map[string]string // by type
	vehicles  []frame.Vehicle
	positions []geo.XY
}

func newTraffic(sim *Simulation) *traffic {
	return &traffic{sim: sim, classes: map[string]string{}}
}

// read returns the vehicles of a snapshot. They are valid until the next call.
func (t *traffic) read(reply *traci.Reply) ([]frame.Vehicle, error) {
	t.vehicles, t.positions = t.vehicles[:0], t.positions[:0]
	for state := range reply.Snapshot() {
		xy := geo.XY{X: state.X, Y: state.Y}
		if !xy.Valid() { // not on the map, as while it teleports
			continue
		}
		t.positions = append(t.positions, xy)
		t.vehicles = append(t.vehicles, frame.Vehicle{
			ID: t.names.Of(state.ID), Edge: t.names.Of(state.Road),
			Type: t.names.Of(state.Type), Class: t.names.Of(state.Class),
			Lane: max(state.Lane, -1), Speed: state.Speed, Heading: state.Angle,
		})
	}
	if reply.Err() != nil {
		return nil, reply.Err()
	}
	if err := t.sim.Cover(t.positions...); err != nil {
		return nil, err
	}
	for i := range t.vehicles {
		v := &t.vehicles[i]
		v.At, v.Heading, _ = t.sim.Grid.Locate(t.positions[i], v.Heading)
		if v.Class == "" {
			var err error
			v.Class, err = t.classOf(v)
			if err != nil {
				return nil, err
			}
		}
	}
	return t.vehicles, nil
}

func (t *traffic) classOf(v *frame.Vehicle) (string, error) {
	shared := v.SharedType() // A type that SUMO copied for this vehicle may be gone by now.
	if class, known := t.classes[shared]; known {
		return class, nil
	}
	var m traci.Message
	m.Get(traci.VehicleType, traci.VehicleClass, shared)
	reply := t.sim.conn.Ask(&m)
	t.classes[shared] = reply.Text(traci.VehicleType)
	return t.classes[shared], reply.Err()
}
