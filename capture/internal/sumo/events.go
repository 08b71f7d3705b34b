package sumo

import (
	"time"

	"github.com/tracekit/tracekit/capture/internal/traci"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/table"
)

// eventTracker follows stops, teleports and collisions. Its query must follow every step command.
type eventTracker struct {
	network *Network
	query   traci.Message
	names   frame.Names
	// open has the stops and teleports that have not ended, and collisions those that SUMO still lists.
	open       map[openKey]*event
	collisions map[[2]string]*event
	// changed has the events that have begun or ended since the last frame, which is before.
	changed []*event
	before  *frame.Frame
}

type openKey struct{ kind, vehicle string }

type event struct {
	frame.Event
	isChanged, wasTaken bool
	// isOld marks one that began before the capture did.
	isOld bool
	// lastStep is the last in which SUMO listed a collision.
	lastStep time.Time
}

func newEventTracker(network *Network) *eventTracker {
	t := &eventTracker{network: network, open: map[openKey]*event{}, collisions: map[[2]string]*event{}}
	for _, variable := range []traci.Variable{
		traci.StopsBegun, traci.StopsEnded, traci.TeleportsBegun, traci.TeleportsEnded, traci.Arrived, traci.Collisions,
	} {
		t.query.Get(traci.Simulation, variable, "")
	}
	return t
}

// read takes the reply to the query, asked after the step that began at a time.
func (t *eventTracker) read(reply *traci.Reply, step time.Time) {
	for _, kind := range []string{frame.Stop, frame.Teleport} {
		begun, ended := reply.Texts(traci.Simulation), reply.Texts(traci.Simulation)
		t.update(kind, begun, ended, step)
	}
	for _, vehicle := range reply.Texts(traci.Simulation) { // A vehicle may leave the simulation in either state.
		t.end(frame.Stop, vehicle, step)
		t.end(frame.Teleport, vehicle, step)
	}
	t.updateCollisions(reply.Collisions(), step)
}

// update takes SUMO's two lists, which do not tell in what order a vehicle began and ended.
func (t *eventTracker) update(kind string, begun, ended []string, step time.Time) {
	unmatched := map[string]int{}
	for _, vehicle := range ended {
		if !t.end(kind, vehicle, step) {
			unmatched[vehicle]++
		}
	}
	for _, vehicle := range begun {
		t.end(kind, vehicle, step)
		e := &event{Event: frame.Event{Begin: step, Kind: kind, Subject: t.names.Of([]byte(vehicle)), Ongoing: true}}
		t.open[openKey{kind, vehicle}] = e
		t.note(e)
		if unmatched[vehicle] > 0 {
			unmatched[vehicle]--
			t.end(kind, vehicle, step)
		}
	}
}

// end reports whether there was such an event to end.
func (t *eventTracker) end(kind, vehicle string, step time.Time) bool {
	e := t.open[openKey{kind, vehicle}]
	if e == nil {
		return false
	}
	delete(t.open, openKey{kind, vehicle})
	e.End, e.Ongoing = step, false
	t.note(e)
	return true
}

// updateCollisions takes a pair that SUMO lists in step after step for one collision.
func (t *eventTracker) updateCollisions(listed []traci.Collision, step time.Time) {
	for _, c := range listed {
		pair := [2]string{t.names.Of(c.Collider), t.names.Of(c.Victim)}
		if t.collisions[pair] == nil {
			e := frame.Event{Begin: step, Kind: frame.Collision, Subject: pair[0], Detail: pair[1], Ongoing: true}
			e.Place = t.placeOnLane(string(c.Lane), c.Pos)
			t.collisions[pair] = &event{Event: e}
			t.note(t.collisions[pair])
		}
		t.collisions[pair].lastStep = step
	}
	for pair, e := range t.collisions {
		if e.lastStep.Before(step) {
			delete(t.collisions, pair)
			e.End, e.Ongoing = e.lastStep, false
			t.note(e)
		}
	}
}

func (t *eventTracker) note(e *event) {
	if !e.isChanged {
		e.isChanged = true
		t.changed = append(t.changed, e)
	}
}

// begin forgets the events that are over, and has the others begin with the capture.
func (t *eventTracker) begin(at time.Time) {
	for _, e := range t.changed {
		e.Begin, e.isOld = at, true
	}
}

// take returns the events that have begun or ended in a frame's period. Its last step began at a time.
func (t *eventTracker) take(f *frame.Frame, step time.Time) (events []frame.Event) {
	for _, e := range t.changed {
		e.isChanged = false
		if e.isOld && !e.wasTaken && !e.Ongoing && !e.End.After(e.Begin) {
			continue
		}
		switch {
		case e.wasTaken:
		case e.Kind == frame.Teleport && t.before != nil:
			e.Place = t.placeOf(e.Subject, t.before)
		case e.Kind == frame.Stop && (e.Ongoing || e.End.Equal(step)):
			e.Place = t.placeOf(e.Subject, f)
		}
		e.wasTaken = true
		events = append(events, e.Event)
	}
	t.changed = t.changed[:0]
	t.before = f
	return events
}

// placeOf returns where a frame has a vehicle, if it has it.
func (t *eventTracker) placeOf(vehicle string, f *frame.Frame) frame.Place {
	row, present := f.Find(vehicle)
	if !present {
		return frame.Place{}
	}
	column := f.Vehicles.Column
	at := geo.Point{Lat: column(table.VehicleLat).Float(row), Lon: column(table.VehicleLon).Float(row)}
	place := frame.Place{Edge: column(table.VehicleEdge).Text(row), At: &at}
	index := int32(column(table.VehicleLane).Ints[row])
	if index >= 0 {
		place.Lane = &index
	}
	// A parked vehicle has no lane, and stands beside the first.
	if lanes := t.network.Edges[place.Edge]; int(max(index, 0)) < len(lanes) {
		place.Pos = new(lanes[max(index, 0)].Pos(at))
	}
	return place
}

func (t *eventTracker) placeOnLane(laneID string, pos float64) frame.Place {
	lane, found := t.network.lane(laneID)
	if !found {
		return frame.Place{}
	}
	edge, index := SplitLane(laneID)
	at, _ := lane.At(max(0, pos))
	return frame.Place{Edge: edge, Lane: new(int32(index)), Pos: &pos, At: &at}
}
