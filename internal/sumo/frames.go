package sumo

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/tracekit/tracekit/internal/frame"
	"github.com/tracekit/tracekit/internal/simtime"
	"github.com/tracekit/tracekit/internal/traci"
	"github.com/tracekit/tracekit/schema"
)

const (
	// stepsAhead bounds what is queued when a period has many steps.
	stepsAhead = 32
	// warmUpStride keeps progress and Ctrl-C alive on the way to the begin.
	warmUpStride = 10 * time.Second
)

// Frames runs the simulation and yields its frames, with the passages over
// some detectors. The next period is always requested before a frame is
// yielded, so SUMO computes while the caller works.
func (s *Simulation) Frames(ctx context.Context, span frame.Span, detectors []schema.Detector) iter.Seq2[*frame.Frame, error] {
	return func(yield func(*frame.Frame, error) bool) {
		defer s.limitWait(ctx)()
		r := &run{Simulation: s, span: span, now: s.Start, loops: newLoopCounter(detectors), traffic: newTraffic()}
		err := r.record(ctx, func(f *frame.Frame) bool { return yield(f, nil) })
		if err != nil {
			yield(nil, s.explain(err))
		}
	}
}

type run struct {
	*Simulation
	span      frame.Span
	now       time.Duration // of the last reply read
	requested time.Duration // of the last step queued
	exhausted bool          // no vehicle is left, and none is to come
	gridSize  int
	loops     *loopCounter
	traffic   *traffic
}

func (r *run) record(ctx context.Context, yield func(*frame.Frame) bool) error {
	for r.now < r.span.Begin {
		if err := r.skipTo(min(r.span.Begin, r.now+warmUpStride.Truncate(r.Step)+r.Step)); err != nil {
			return err
		}
		if r.exhausted && r.span.End == 0 {
			return fmt.Errorf("the traffic is over by %s, before the begin at %s: choose an earlier --begin",
				simtime.Format(r.now), simtime.Format(r.span.Begin))
		}
		if ctx.Err() != nil || !yield(&frame.Frame{Time: r.span.Date.Add(r.now)}) {
			return nil
		}
	}
	// What the loops show now belongs to the time before the begin.
	if !r.loops.question.Empty() {
		if err := r.loops.read(r.conn.Ask(&r.loops.question), r.now); err != nil {
			return err
		}
		r.loops.take()
	}

	target := r.span.Begin + r.span.Period
	r.request(target)
	for more := true; more; {
		if err := r.collect(target); err != nil {
			return err
		}
		// The follow-up is about this instant, so it goes ahead of the next step.
		followUp := r.traffic.ask(r.Simulation)
		if !followUp.Empty() {
			r.conn.Queue(followUp)
		}
		target += r.span.Period
		more = ctx.Err() == nil && (target <= r.span.End || r.span.End == 0 && !r.exhausted)
		if more {
			r.request(target)
		} else {
			r.conn.Flush()
		}
		f, err := r.finishFrame(!followUp.Empty())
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
	r.conn.QueueStep(t.Seconds())
	r.conn.Queue(&m)
	r.conn.Flush()
	if err := r.readStep(); err != nil {
		return err
	}
	reply := r.conn.Receive()
	r.now, r.exhausted = t, reply.Int(traci.Simulation) == 0
	return reply.Err()
}

func (r *run) readStep() error {
	reply := r.conn.Receive()
	reply.Step()
	return reply.Err()
}

// stride is how far one step command goes. Loops forget a step's vehicles in
// the next, so with loops every step is read.
func (r *run) stride(target time.Duration) time.Duration {
	if r.loops.question.Empty() {
		return target - r.now
	}
	return r.Step
}

// request sends the next steps towards a frame, each with its questions.
func (r *run) request(target time.Duration) {
	stride := r.stride(target)
	r.requested = r.now
	for i := 0; i < stepsAhead && r.requested < target; i++ {
		r.requested += stride
		r.conn.QueueStep(r.requested.Seconds())
		if !r.loops.question.Empty() {
			r.conn.Queue(&r.loops.question)
		}
	}
	if r.requested == target {
		var m traci.Message
		m.Get(traci.Simulation, traci.MinExpected, "")
		m.Snapshot(target.Seconds())
		r.conn.Queue(&m)
	}
	r.conn.Flush()
}

// collect reads the replies up to the snapshot of a frame that has been requested.
func (r *run) collect(target time.Duration) error {
	for r.now < target {
		if r.now == r.requested {
			r.request(target)
		}
		if err := r.readStep(); err != nil {
			return err
		}
		r.now += r.stride(target)
		if !r.loops.question.Empty() {
			if err := r.loops.read(r.conn.Receive(), r.now); err != nil {
				return err
			}
		}
	}
	reply := r.conn.Receive()
	r.exhausted = reply.Int(traci.Simulation) == 0
	r.traffic.read(reply)
	return reply.Err()
}

func (r *run) finishFrame(asked bool) (*frame.Frame, error) {
	reply := new(traci.Reply)
	if asked {
		reply = r.conn.Receive()
	}
	vehicles, err := r.traffic.finish(r.Simulation, reply)
	if err != nil {
		return nil, err
	}
	f := frame.New(r.span.Date.Add(r.now), vehicles, r.loops.take())
	if r.Grid.Len() > r.gridSize {
		f.Grid, r.gridSize = r.Grid.Points(), r.Grid.Len()
	}
	return f, nil
}
