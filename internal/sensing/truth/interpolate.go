package truth

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

const (
	// usualLength is that of SUMO's default car, for a type whose length the truth lacks.
	usualLength = 5.0
	// rounding is taken off every position. SUMO halts a car a millimetre short
	// of a round figure, and the stored degrees could put it a centimetre beyond.
	rounding = 0.03
	// departureGap is how far from an edge's start SUMO puts the back of a vehicle that sets out there.
	departureGap = 0.1
)

// Interpolator finds the crossings of detectors that SUMO did not have, from where the vehicles are in each frame.
// Between two frames, it takes a vehicle to keep its speed and its lane.
type Interpolator struct {
	roads   frame.Roads
	lengths map[string]float64
	// detectors has the detectors of each edge that has any.
	detectors map[string][]schema.Detector
	// These are in seconds: the time between the stored frames, and SUMO's step.
	period, step float64
	// teleports has, by the number of a frame, the vehicles that have begun to teleport since the one before.
	teleports map[int64][]string

	// before has every vehicle's place in the frame before. It is nil at first.
	before map[string]place
	tracks map[trackKey]*track
	ended  []frame.Crossing
}

type place struct {
	at   geo.Point
	edge string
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
func NewInterpolator(
	ctx context.Context, d *datasets.Dataset, roads frame.Roads, detectors []schema.Detector,
) (*Interpolator, error) {
	m := d.Manifest()
	in := &Interpolator{
		roads: roads, lengths: m.VehicleLengths, detectors: map[string][]schema.Detector{},
		period: m.Period().Seconds(), step: float64(m.Provenance.StepMS) / 1000,
		teleports: map[int64][]string{}, tracks: map[trackKey]*track{},
	}
	for _, detector := range detectors {
		in.detectors[detector.EdgeID] = append(in.detectors[detector.EdgeID], detector)
	}
	for batch, err := range d.Batches(ctx, schema.Events, time.Time{}, time.Time{}) {
		if err != nil {
			return nil, err
		}
		for row := range batch.Rows() {
			if e := eventOf(row); e.Kind == frame.Teleport {
				next := int64(e.Begin.Sub(m.Date)/m.Period()) + 1
				in.teleports[next] = append(in.teleports[next], e.Subject)
			}
		}
	}
	return in, nil
}

// add takes the next stored frame's vehicles, at a second of simulation time.
func (in *Interpolator) add(now float64, vehicles *table.Batch) {
	in.forget(now, in.teleports[int64(math.Round(now/in.period))])
	places := make(map[string]place, vehicles.Len())
	for v := range (*schema.Batch)(vehicles).Vehicles() {
		at := geo.Point{Lat: v.Lat, Lon: v.Lon}
		places[v.VehicleID] = place{at, v.EdgeID}
		if in.detectors[v.EdgeID] == nil {
			continue
		}
		if lanes := in.roads[v.EdgeID]; v.LaneIndex >= 0 && int(v.LaneIndex) < len(lanes) {
			in.follow(now, v, lanes[v.LaneIndex].Pos(at)-rounding)
		}
	}
	for key, t := range in.tracks {
		if t.seen != now {
			in.followBeyond(now, key, t, places)
		}
	}
	in.before = places
}

// forget ends the tracks of vehicles that have teleported, so that the jump is not taken for a drive.
func (in *Interpolator) forget(now float64, vehicles []string) {
	if len(vehicles) == 0 {
		return
	}
	for _, id := range vehicles {
		delete(in.before, id)
	}
	for key, t := range in.tracks {
		if slices.Contains(vehicles, key.vehicle) {
			in.leaveLane(t, now)
			delete(in.tracks, key)
		}
	}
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
		in.enterLane(t, v.EdgeID, now-in.step) // SUMO, too, counts the whole step for the new lane.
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
	case wasThere && before.edge != v.EdgeID: // The straight line cuts corners, but it did start off the edge.
		t.front = min(front-before.at.Distance(geo.Point{Lat: v.Lat, Lon: v.Lon}), -rounding)
	case in.before == nil:
		t.front = front - driven
	case front-driven < t.length: // It has set out from the edge's start, with all of its length on the edge.
		t.front = min(front, t.length+departureGap)
	default:
		t.front = front
	}
	return t
}

// followBeyond moves a vehicle whose front has left the edge, or that has parked or vanished.
func (in *Interpolator) followBeyond(now float64, key trackKey, t *track, places map[string]place) {
	length := in.roads[key.edge][t.lane].Length
	next, isThere := places[t.vehicle]
	driven := float64(t.speed * in.period)
	if isThere {
		driven = in.before[t.vehicle].at.Distance(next.at)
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
