package truth

import (
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// usualLength is that of SUMO's default car, for a type whose length the truth lacks.
const usualLength = 5.0

// Interpolator finds the crossings of detectors that SUMO did not have, from where the vehicles are in each frame.
// Between two frames, it takes a vehicle to keep its speed and its lane.
type Interpolator struct {
	roads   frame.Roads
	lengths map[string]float64
	// detectors has the detectors of each edge that has any.
	detectors map[string][]schema.Detector
	period    float64 // This is in seconds.

	// before has every vehicle's position in the frame before. It is nil at first.
	before map[string]geo.Point
	tracks map[trackKey]*track
	ended  []frame.Crossing
}

type trackKey struct{ vehicle, edge string }

// track follows a vehicle along an edge that has detectors, and on until its back has left that.
type track struct {
	vehicle, class string
	length         float64
	lane           int
	front          float64 // This is in metres from the edge's start.
	speed          float64
	seen           float64                    // This is the second of its last frame.
	stays          map[string]*frame.Crossing // The key is the detector.
}

// NewInterpolator returns one for some detectors on the roads of a dataset.
func NewInterpolator(m *schema.Manifest, roads frame.Roads, detectors []schema.Detector) *Interpolator {
	in := &Interpolator{
		roads: roads, lengths: m.VehicleLengths, detectors: map[string][]schema.Detector{},
		period: m.Period().Seconds(), tracks: map[trackKey]*track{},
	}
	for _, d := range detectors {
		in.detectors[d.EdgeID] = append(in.detectors[d.EdgeID], d)
	}
	return in
}

// add takes the next stored frame's vehicles, at a second of simulation time.
func (in *Interpolator) add(now float64, vehicles *table.Batch) {
	positions := make(map[string]geo.Point, vehicles.Len())
	for v := range (*schema.Batch)(vehicles).Vehicles() {
		at := geo.Point{Lat: v.Lat, Lon: v.Lon}
		positions[v.VehicleID] = at
		if in.detectors[v.EdgeID] == nil {
			continue
		}
		if lanes := in.roads[v.EdgeID]; v.LaneIndex >= 0 && int(v.LaneIndex) < len(lanes) {
			in.follow(now, v, lanes[v.LaneIndex].Pos(at))
		}
	}
	for key, t := range in.tracks {
		if t.seen != now {
			in.followBeyond(now, key, t, positions)
		}
	}
	in.before = positions
}

// follow moves a vehicle that is on an edge with detectors to where it is now.
func (in *Interpolator) follow(now float64, v schema.Vehicle, front float64) {
	key := trackKey{v.VehicleID, v.EdgeID}
	t := in.tracks[key]
	if t == nil {
		t = in.newTrack(v, front)
		in.tracks[key] = t
		in.enterLane(t, v.EdgeID, now-in.period)
	}
	in.move(t, v.EdgeID, now, front)
	t.speed = v.SpeedKMH / kmhPerMS
	if t.lane != int(v.LaneIndex) {
		in.leaveLane(t, now)
		t.lane = int(v.LaneIndex)
		in.enterLane(t, v.EdgeID, now)
	}
}

// newTrack works out where along the edge a vehicle was in the frame before.
func (in *Interpolator) newTrack(v schema.Vehicle, front float64) *track {
	t := &track{
		vehicle: v.VehicleID, class: v.VehicleClass, length: usualLength, lane: int(v.LaneIndex),
		stays: map[string]*frame.Crossing{},
	}
	if length, known := in.lengths[v.VehicleType]; known {
		t.length = length
	}
	before, wasThere := in.before[v.VehicleID]
	driven := float64(v.SpeedKMH / kmhPerMS * in.period)
	switch {
	case wasThere:
		t.front = front - before.Distance(geo.Point{Lat: v.Lat, Lon: v.Lon})
	case in.before == nil:
		t.front = front - driven
	case front-driven < t.length: // It has set out from the edge's start, with all of its length on the edge.
		t.front = min(front, t.length)
	default:
		t.front = front
	}
	return t
}

// followBeyond moves a vehicle whose front has left the edge, or that has parked or vanished.
func (in *Interpolator) followBeyond(now float64, key trackKey, t *track, positions map[string]geo.Point) {
	length := in.roads[key.edge][t.lane].Length
	at, isThere := positions[t.vehicle]
	driven := float64(t.speed * in.period)
	if isThere {
		driven = in.before[t.vehicle].Distance(at)
	}
	// Corners are cut between two frames, so a vehicle on the next edge may seem not to have reached it.
	const slack = 10
	if t.front+driven+slack < length {
		driven, isThere = 0, false
	}
	in.move(t, key.edge, now, t.front+driven)
	if !isThere || t.front-t.length > length {
		in.leaveLane(t, now)
		delete(in.tracks, key)
	}
}

// move has a vehicle drive evenly in its lane since the frame before, and notes the detectors that it meets.
func (in *Interpolator) move(t *track, edge string, now, front float64) {
	was := t.front
	t.front, t.seen = max(was, front), now
	when := func(pos float64) float64 { return now - in.period*(t.front-pos)/(t.front-was) }
	for _, d := range in.detectors[edge] {
		if d.LaneIndex != t.lane {
			continue
		}
		if was < d.PosM && d.PosM <= t.front {
			t.enter(d, when(d.PosM))
		}
		if stay, past := t.stays[d.ID], d.PosM+t.length; stay != nil && past < t.front {
			stay.Leave, stay.Left, stay.Passed = when(past), true, true
			in.ended = append(in.ended, *stay)
			delete(t.stays, d.ID)
		}
	}
}

// enterLane begins a stay on each detector that a vehicle covers as it appears in its lane.
func (in *Interpolator) enterLane(t *track, edge string, second float64) {
	for _, d := range in.detectors[edge] {
		if d.LaneIndex == t.lane && d.PosM <= t.front && t.front <= d.PosM+t.length {
			t.enter(d, second)
		}
	}
}

func (t *track) enter(d schema.Detector, second float64) {
	t.stays[d.ID] = &frame.Crossing{
		Detector: d.ID, Vehicle: t.vehicle, Class: t.class, Length: t.length, Entry: second, Interpolated: true,
	}
}

// leaveLane ends a vehicle's stays without a passage.
func (in *Interpolator) leaveLane(t *track, second float64) {
	for _, stay := range t.stays {
		stay.Leave, stay.Left = second, true
		in.ended = append(in.ended, *stay)
	}
	clear(t.stays)
}

// take returns the stays that have ended since the last call, and those that go on.
func (in *Interpolator) take() []frame.Crossing {
	crossings := in.ended
	in.ended = nil
	for _, t := range in.tracks {
		for _, stay := range t.stays {
			crossings = append(crossings, *stay)
		}
	}
	return crossings
}
