package sumo

import (
	"maps"
	"slices"
	"time"

	"github.com/tracekit/tracekit/capture/internal/traci"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/schema"
)

// loopCounter follows the vehicles' stays on the detectors, and finds the passages that SUMO counts as nVehContrib.
type loopCounter struct {
	detectors []schema.Detector
	query     traci.Message
	// A finished visit can show again in the next step, so each step's are remembered.
	finished, finishedBefore map[visit]bool
	names                    frame.Names
	visits                   []traci.Visit
	// ended has the stays that have ended since the last take, and open those that went on in the last step.
	ended            []stay
	open, openBefore map[visit]stay
}

type visit struct {
	detector int
	vehicle  string
	entered  float64
}

// stay is a crossing whose class is yet to be found from its type.
type stay struct {
	frame.Crossing
	vehicleType string
}

func newLoopCounter(detectors []schema.Detector) *loopCounter {
	c := &loopCounter{
		detectors: detectors, finished: map[visit]bool{}, finishedBefore: map[visit]bool{},
		open: map[visit]stay{}, openBefore: map[visit]stay{},
	}
	for _, d := range detectors {
		c.query.Get(traci.InductionLoop, traci.LoopVisits, d.ID)
	}
	return c
}

// read takes the reply to the query, asked at a time.
func (c *loopCounter) read(reply *traci.Reply, now time.Duration) error {
	c.finished, c.finishedBefore = c.finishedBefore, c.finished
	c.open, c.openBefore = c.openBefore, c.open
	clear(c.finished)
	clear(c.open)
	for i := range c.detectors {
		c.visits = reply.Visits(c.visits[:0])
		for _, v := range c.visits {
			c.add(i, v, now.Seconds())
		}
	}
	for _, vanished := range c.openBefore {
		vanished.Leave, vanished.Left = now.Seconds(), true
		c.ended = append(c.ended, vanished)
	}
	return reply.Err()
}

func (c *loopCounter) add(detector int, v traci.Visit, now float64) {
	key := visit{detector, c.names.Of(v.Vehicle), v.Entered}
	delete(c.openBefore, key)
	s := stay{
		frame.Crossing{Detector: c.detectors[detector].ID, Vehicle: key.vehicle, Length: v.Length, Entry: v.Entered},
		c.names.Of(v.Type),
	}
	if v.Left < 0 {
		c.open[key] = s
		return
	}
	c.finished[key] = true
	if !c.finishedBefore[key] {
		// A vehicle that leaves sideways, as in a lane change, is stamped with the
		// step's end. It has not passed. The margin absorbs rounding at 0.1 s steps.
		s.Leave, s.Left, s.Passed = v.Left, true, v.Left < now-1e-9
		c.ended = append(c.ended, s)
	}
}

// take returns the stays that have ended since the last call, and those that go on.
func (c *loopCounter) take() []stay {
	stays := slices.AppendSeq(c.ended, maps.Values(c.open))
	c.ended = nil
	return stays
}

func passagesOf(stays []stay) (passages []frame.Passage) {
	for _, s := range stays {
		if s.Passed {
			passages = append(passages, frame.Passage{Detector: s.Detector, Vehicle: s.Vehicle})
		}
	}
	return passages
}
