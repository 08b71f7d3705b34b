package sumo

import (
	"maps"

	"github.com/tracekit/tracekit/internal/frame"
	"github.com/tracekit/tracekit/internal/geo"
	"github.com/tracekit/tracekit/internal/traci"
)

// traffic turns snapshots into vehicles. What a snapshot lacks (a new
// vehicle's class, a parked one's edge, new control points) takes a follow-up:
// read, ask, then finish.
type traffic struct {
	known    map[string]*vehicle
	snapshot int
	present  []*vehicle
	unsure   []*vehicle
	nodes    []geo.Node
	finished []frame.Vehicle
}

type vehicle struct {
	frame.Vehicle
	rawID, rawType, rawLane string
	xy                      geo.XY
	angle                   float64
	lastSeen                int
}

func newTraffic() *traffic { return &traffic{known: map[string]*vehicle{}} }

func (t *traffic) read(reply *traci.Reply) {
	t.snapshot++
	t.present, t.unsure = t.present[:0], t.unsure[:0]
	for state := range reply.Snapshot() {
		xy := geo.XY{X: state.X, Y: state.Y}
		if !xy.Valid() { // not on the map, as while it teleports
			continue
		}
		v := t.known[string(state.ID)]
		if v == nil {
			v = &vehicle{rawID: string(state.ID), lastSeen: -1}
			v.ID, v.Lane = frame.Text(v.rawID), -1
			t.known[v.rawID] = v
		}
		unsure := v.lastSeen != t.snapshot-1
		if v.rawType != string(state.Type) {
			v.rawType, unsure = string(state.Type), true
			v.Type = frame.Text(v.rawType)
		}
		if v.rawLane != string(state.Lane) {
			v.rawLane = string(state.Lane)
			v.Edge, v.Lane = SplitLane(v.rawLane)
			unsure = unsure || v.Lane < 0
		}
		if unsure {
			t.unsure = append(t.unsure, v)
		}
		v.xy, v.angle, v.Speed, v.lastSeen = xy, state.Angle, state.Speed, t.snapshot
		t.present = append(t.present, v)
	}
}

// ask returns the follow-up to the last snapshot. It is often empty.
func (t *traffic) ask(s *Simulation) *traci.Message {
	m := new(traci.Message)
	for _, v := range t.unsure {
		m.Get(traci.Vehicle, traci.VehicleClass, v.rawID)
		m.Get(traci.Vehicle, traci.RoadID, v.rawID)
	}
	t.nodes = t.nodes[:0]
	for _, v := range t.present {
		t.nodes = s.Grid.Need(t.nodes, v.xy)
	}
	s.askNodes(m, t.nodes)
	return m
}

// finish takes the reply to the follow-up. The result is valid until the next call.
func (t *traffic) finish(s *Simulation, reply *traci.Reply) ([]frame.Vehicle, error) {
	for _, v := range t.unsure {
		v.Class, v.Edge = reply.Text(traci.Vehicle), reply.Text(traci.Vehicle)
	}
	if err := s.readNodes(reply, t.nodes); err != nil {
		return nil, err
	}
	t.finished = t.finished[:0]
	for _, v := range t.present {
		v.At, v.Heading, _ = s.Grid.Locate(v.xy, v.angle)
		t.finished = append(t.finished, v.Vehicle)
	}
	// Sweeping only when half are gone keeps the cost per vehicle constant.
	if len(t.known) > 2*len(t.present) {
		maps.DeleteFunc(t.known, func(_ string, v *vehicle) bool { return v.lastSeen != t.snapshot })
	}
	return t.finished, nil
}
