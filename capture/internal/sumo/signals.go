package sumo

import (
	"slices"
	"time"

	"github.com/tracekit/tracekit/capture/internal/traci"
	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/schema"
)

// readSignals puts each traffic light amid the ends of its lanes. It leaves out one that controls none.
func (s *Simulation) readSignals(n *Network, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	slices.Sort(ids)
	var m traci.Message
	for _, id := range ids {
		m.Get(traci.TrafficLight, traci.ControlledLanes, id)
	}
	reply := s.conn.Ask(&m)
	for _, id := range ids {
		var ends []geo.Point
		for _, laneID := range reply.Texts(traci.TrafficLight) {
			if lane, found := n.lane(laneID); found {
				ends = append(ends, lane.Shape[len(lane.Shape)-1])
			}
		}
		if len(ends) > 0 {
			n.Signals = append(n.Signals, schema.Signal{ID: id, At: Position(centreOf(ends))})
		}
	}
	return s.explain(reply.Err())
}

func centreOf(points []geo.Point) geo.Point {
	var totalEast, totalNorth float64
	for _, p := range points {
		east, north := points[0].Offset(p)
		totalEast += east
		totalNorth += north
	}
	count := float64(len(points))
	return points[0].Move(totalEast/count, totalNorth/count)
}

// signalWatcher notes each traffic light's first state, and every change after that.
type signalWatcher struct {
	signals []schema.Signal
	query   traci.Message
	states  []string
	changes []frame.SignalChange
}

func newSignalWatcher(signals []schema.Signal) *signalWatcher {
	w := &signalWatcher{signals: signals, states: make([]string, len(signals))}
	for _, signal := range signals {
		w.query.Get(traci.TrafficLight, traci.SignalState, signal.ID)
	}
	return w
}

// read takes the reply to the query, asked after the step that began at a time.
func (w *signalWatcher) read(reply *traci.Reply, step time.Time) {
	for i, signal := range w.signals {
		state := reply.Text(traci.TrafficLight)
		if state != w.states[i] {
			w.states[i] = state
			w.changes = append(w.changes, frame.SignalChange{Time: step, ID: signal.ID, State: state})
		}
	}
}

// take returns the changes since the last call.
func (w *signalWatcher) take() []frame.SignalChange {
	changes := w.changes
	w.changes = nil
	return changes
}
