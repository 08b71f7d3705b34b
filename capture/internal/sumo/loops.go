package sumo

import (
	"time"

	"github.com/tracekit/tracekit/capture/internal/traci"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/schema"
)

// loopCounter finds the passages that SUMO counts as nVehContrib.
type loopCounter struct {
	detectors []schema.Detector
	query     traci.Message
	// A finished visit can show again in the next step, so each step's are remembered.
	finished, finishedBefore map[visit]bool
	names                    frame.Names
	visits                   []traci.Visit
	passages                 []frame.Passage
}

type visit struct {
	detector int
	vehicle  string
	entered  float64
}

func newLoopCounter(detectors []schema.Detector) *loopCounter {
	c := &loopCounter{detectors: detectors, finished: map[visit]bool{}, finishedBefore: map[visit]bool{}}
	for _, d := range detectors {
		c.query.Get(traci.InductionLoop, traci.LoopVisits, d.ID)
	}
	return c
}

// read takes the reply to the query, asked at a time.
func (c *loopCounter) read(reply *traci.Reply, now time.Duration) error {
	c.finished, c.finishedBefore = c.finishedBefore, c.finished
	clear(c.finished)
	for i, d := range c.detectors {
		c.visits = reply.Visits(c.visits[:0])
		for _, v := range c.visits {
			if v.Left < 0 {
				continue
			}
			key := visit{i, c.names.Of(v.Vehicle), v.Entered}
			c.finished[key] = true
			// A vehicle that leaves sideways, as in a lane change, is stamped with the
			// step's end. It has not passed. The margin absorbs rounding at 0.1 s steps.
			if !c.finishedBefore[key] && v.Left < now.Seconds()-1e-9 {
				c.passages = append(c.passages, frame.Passage{Detector: d.ID, Vehicle: key.vehicle})
			}
		}
	}
	return reply.Err()
}

// take returns the passages since the last call.
func (c *loopCounter) take() []frame.Passage {
	passages := c.passages
	c.passages = nil
	return passages
}
