package sumo

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/tracekit/tracekit/capture/internal/traci"
	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/sensing/frame"
)

const (
	// stepsAhead bounds the steps that are requested and not yet read.
	stepsAhead = 32
	// warmUpStride is how far SUMO runs at once before the begin. Between strides, progress shows and Ctrl-C works.
	warmUpStride = 10 * time.Second
)

// Frames runs the simulation and yields its frames, with what happens at the network's
// detectors and traffic lights. Steps are requested well ahead, so SUMO computes without a
// pause while the caller works.
func (s *Simulation) Frames(ctx context.Context, span frame.Span, network *Network) iter.Seq2[*frame.Frame, error] {
	return func(yield func(*frame.Frame, error) bool) {
		defer s.limitWait(ctx)()
		r := &run{
			sim: s, span: span, now: s.Start, traffic: newTraffic(s), loops: newLoopCounter(network.Detectors),
			events: newEventTracker(network), signals: newSignalWatcher(network.Signals),
		}
		err := r.record(ctx, func(f *frame.Frame) bool { return yield(f, nil) })
		if err != nil {
			yield(nil, s.explain(err))
		}
	}
}

// run is the state of one call of Frames.
type run struct {
	sim       *Simulation
	span      frame.Span
	now       time.Duration // of the last reply read
	requested time.Duration // of the last step queued
	exhausted bool          // no vehicle is left, and none is to come
	gridSize  int           // when a frame last carried the grid
	loops     *loopCounter
	traffic   *traffic
	incidents *incidentCounter
	events    *eventTracker
	signals   *signalWatcher
}

func (r *run) record(ctx context.Context, yield func(*frame.Frame) bool) (err error) {
	r.incidents, err = newIncidentCounter(r.sim)
	if err != nil {
		return err
	}
	for r.now < r.span.Begin {
		next := r.now + warmUpStride.Truncate(r.sim.Step) + r.sim.Step
		if err := r.skipTo(min(r.span.Begin, next)); err != nil {
			return err
		}
		if r.exhausted && r.span.End == 0 {
			return fmt.Errorf("the traffic is over by %s, before the begin at %s: choose an earlier --begin",
				simtime.Format(r.now), simtime.Format(r.span.Begin))
		}
		if !yield(&frame.Frame{Time: r.span.Date.Add(r.now)}) || ctx.Err() != nil {
			return ctx.Err()
		}
	}
	if err := r.incidents.begin(r.sim); err != nil {
		return err
	}
	// What the loops show now belongs to the time before the begin.
	if !r.loops.query.Empty() {
		if err := r.loops.read(r.sim.conn.Ask(&r.loops.query), r.now); err != nil {
			return err
		}
		r.loops.take()
	}

	r.events.begin(r.span.Date.Add(r.now))

	// SUMO forgets a step's passages and events in the next, so from here on every step is read.
	r.requested = r.now
	for target := r.span.Begin + r.span.Period; r.goesOn(target) && ctx.Err() == nil; target += r.span.Period {
		f, err := r.readFrame(target)
		if err != nil || !yield(f) {
			return err
		}
	}
	// Where the end falls between frames, SUMO's own outputs should still reach it.
	if ctx.Err() == nil && r.now < r.span.End {
		return r.skipTo(r.span.End)
	}
	return nil
}

func (r *run) skipTo(t time.Duration) error {
	var m traci.Message
	m.Get(traci.Simulation, traci.MinExpected, "")
	m.Append(&r.events.query)
	m.Append(&r.incidents.query)
	r.sim.conn.QueueStep(t.Seconds())
	r.sim.conn.Queue(&m)
	r.sim.conn.Flush()
	if err := r.readStep(); err != nil {
		return err
	}
	reply := r.sim.conn.Receive()
	r.now = t
	r.exhausted = reply.Int(traci.Simulation) == 0
	r.events.read(reply, r.stepTime())
	return r.incidents.read(reply)
}

// stepTime returns the time of the last step as SUMO's own outputs give it, which is that of the step's start.
func (r *run) stepTime() time.Time { return r.span.Date.Add(r.now - r.sim.Step) }

func (r *run) readStep() error {
	reply := r.sim.conn.Receive()
	reply.Step()
	return reply.Err()
}

func (r *run) goesOn(target time.Duration) bool {
	return target <= r.span.End || r.span.End == 0 && !r.exhausted
}

// request queues more steps, each with its queries, once half of those queued have been read.
func (r *run) request(target time.Duration) {
	if r.requested-r.now > stepsAhead/2*r.sim.Step {
		return
	}
	limit := r.now + stepsAhead*r.sim.Step
	if r.span.End != 0 {
		limit = min(limit, r.span.End.Truncate(r.span.Period))
	}
	if r.sim.watched { // Nobody should see it run past where we stop.
		limit = min(limit, target)
	}
	if r.requested >= limit {
		return
	}
	for r.requested < limit {
		r.requested += r.sim.Step
		r.sim.conn.QueueStep(r.requested.Seconds())
		var m traci.Message
		m.Append(&r.loops.query)
		m.Append(&r.events.query)
		m.Append(&r.signals.query)
		m.Append(&r.incidents.query)
		if r.requested%r.span.Period == 0 {
			m.Get(traci.Simulation, traci.Time, "")
			m.Get(traci.Simulation, traci.MinExpected, "")
			// Only another client can give a vehicle a class that its type does not have.
			m.Snapshot(r.requested.Seconds(), r.sim.process == nil)
		}
		r.sim.conn.Queue(&m)
	}
	r.sim.conn.Flush()
}

func (r *run) readFrame(target time.Duration) (*frame.Frame, error) {
	var reply *traci.Reply
	for r.now < target {
		r.request(target)
		if err := r.readStep(); err != nil {
			return nil, err
		}
		r.now += r.sim.Step
		reply = r.sim.conn.Receive()
		if err := r.loops.read(reply, r.now); err != nil {
			return nil, err
		}
		r.events.read(reply, r.stepTime())
		r.signals.read(reply, r.stepTime())
		if err := r.incidents.read(reply); err != nil {
			return nil, err
		}
	}
	clock := simtime.FromSeconds(reply.Double(traci.Simulation))
	if clock != r.now && reply.Err() == nil {
		return nil, fmt.Errorf("SUMO's clock shows %s in place of %s, "+
			"as when another client reloads the simulation: capture each run on its own",
			simtime.Format(clock), simtime.Format(r.now))
	}
	r.exhausted = reply.Int(traci.Simulation) == 0
	vehicles, err := r.traffic.read(reply)
	if err != nil {
		return nil, err
	}
	stays := r.loops.take()
	f := frame.New(r.span.Date.Add(r.now), vehicles, passagesOf(stays))
	f.Crossings, err = r.traffic.crossings(f, stays)
	if err != nil {
		return nil, err
	}
	f.Events = r.events.take(f, r.stepTime())
	f.Signals = r.signals.take()
	f.Lengths = r.traffic.takeLengths()
	f.Incidents = r.incidents.sinceBegin()
	if r.sim.Grid.Len() > r.gridSize {
		f.Grid = r.sim.Grid.Points()
		r.gridSize = r.sim.Grid.Len()
	}
	return f, nil
}
