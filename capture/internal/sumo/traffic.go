package sumo

import (
	"cmp"
	"errors"

	"github.com/tracekit/tracekit/capture/internal/traci"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/table"
)

// traffic turns snapshots into vehicles. By then SUMO may be many steps
// ahead, so traffic may only ask it for things that do not change with time.
type traffic struct {
	sim          *Simulation
	names        frame.Names
	types        map[string]vehicleType
	lengthsTaken int // This is how many types there were at the last takeLengths.
	// before has the vehicles of the snapshot before.
	vehicles, before []frame.Vehicle
	positions        []geo.XY
}

type vehicleType struct {
	class  string
	length float64 // This is 0 if SUMO does not know the type.
}

func newTraffic(sim *Simulation) *traffic {
	return &traffic{sim: sim, types: map[string]vehicleType{}}
}

// read returns the vehicles of a snapshot. They are valid until the next call.
func (t *traffic) read(reply *traci.Reply) ([]frame.Vehicle, error) {
	t.vehicles, t.before = t.before[:0], t.vehicles
	t.positions = t.positions[:0]
	// SUMO lists vehicles by id, so one pass finds what each was before, and most of its names need no look-up.
	before := t.before
	for state := range reply.Snapshot() {
		xy := geo.XY{X: state.X, Y: state.Y}
		if !xy.Valid() { // not on the map, as while it teleports
			continue
		}
		t.positions = append(t.positions, xy)
		for len(before) > 0 && before[0].ID < string(state.ID) {
			before = before[1:]
		}
		likely := new(frame.Vehicle)
		if len(before) > 0 {
			likely = &before[0]
		}
		t.vehicles = append(t.vehicles, frame.Vehicle{
			ID: t.name(state.ID, likely.ID), Edge: t.name(state.Road, likely.Edge),
			Type: t.name(state.Type, likely.Type), Class: t.names.Of(state.Class),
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
		shared, err := t.typeOf(v)
		if err != nil {
			return nil, err
		}
		v.Class = cmp.Or(v.Class, shared.class)
	}
	return t.vehicles, nil
}

func (t *traffic) name(raw []byte, likely string) string {
	if string(raw) == likely {
		return likely
	}
	return t.names.Of(raw)
}

func (t *traffic) typeOf(v *frame.Vehicle) (vehicleType, error) {
	name := v.SharedType() // A type that SUMO copied for this vehicle may be gone by now.
	if known, found := t.types[name]; found {
		return known, nil
	}
	var m traci.Message
	m.Get(traci.VehicleType, traci.VehicleClass, name)
	m.Get(traci.VehicleType, traci.Length, name)
	reply := t.sim.conn.Ask(&m)
	t.types[name] = vehicleType{reply.Text(traci.VehicleType), reply.Double(traci.VehicleType)}
	// SUMO refuses a name that another client wrote in Latin-1. The snapshot has the class of such a vehicle.
	if err := reply.Err(); disconnected(err) || errors.Is(err, traci.ErrMalformed) {
		return vehicleType{}, err
	}
	return t.types[name], nil
}

// crossings gives the stays of a frame their classes.
func (t *traffic) crossings(f *frame.Frame, stays []stay) ([]frame.Crossing, error) {
	crossings := make([]frame.Crossing, len(stays))
	for i, s := range stays {
		crossings[i] = s.Crossing
		if row, present := f.Find(s.Vehicle); present {
			crossings[i].Class = f.Vehicles.Column(table.VehicleClass).Text(row)
			continue
		}
		shared, err := t.typeOf(&frame.Vehicle{ID: s.Vehicle, Type: s.vehicleType})
		if err != nil {
			return nil, err
		}
		crossings[i].Class = shared.class
	}
	frame.SortCrossings(crossings)
	return crossings, nil
}

// takeLengths returns the length of each type so far, or nil if no type is new since the last call.
func (t *traffic) takeLengths() map[string]float64 {
	if len(t.types) == t.lengthsTaken {
		return nil
	}
	t.lengthsTaken = len(t.types)
	lengths := map[string]float64{}
	for name, known := range t.types {
		if known.length > 0 {
			lengths[name] = known.length
		}
	}
	return lengths
}
