package bench

import (
	"slices"
	"sort"
	"sync"

	"github.com/tracekit/tracekit/replay"
)

// milestone says that a sender's event time, in Unix milliseconds, was reached at some time on its own clock,
// in microseconds. It is a pair, since a control message holds many.
type milestone [2]int64

func (m milestone) eventMillis() int64 { return m[0] }
func (m milestone) dueMicros() int64   { return m[1] }

// milestoneMicros is the least time between two milestones. It bounds their number, and the error of a latency.
const milestoneMicros = 1000

// clockLog notes when a sender's event time moves on, for as long as a reader has asked for that.
type clockLog struct {
	mu      sync.Mutex
	wanted  bool
	latest  int64
	pending []milestone
}

func (l *clockLog) start() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.wanted = true
}

func (l *clockLog) note(messages []replay.Message, clock wallClock) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for i := 0; l.wanted && i < len(messages); i++ {
		m := &messages[i]
		if m.EventMillis <= l.latest {
			continue
		}
		l.latest = m.EventMillis
		due := clock.micros(m.Due)
		if n := len(l.pending); n > 0 && due-l.pending[n-1].dueMicros() < milestoneMicros {
			l.pending[n-1] = milestone{l.latest, l.pending[n-1].dueMicros()}
		} else {
			l.pending = append(l.pending, milestone{l.latest, due})
		}
	}
}

// take returns the next milestones, but no more than fit into a control message.
func (l *clockLog) take() []milestone {
	l.mu.Lock()
	defer l.mu.Unlock()
	const most = 3000
	taken := l.pending[:min(len(l.pending), most)]
	l.pending = l.pending[len(taken):]
	return taken
}

// sortMilestones is for those that have come through a broker, which may have repeated some.
func sortMilestones(milestones []milestone) {
	slices.SortFunc(milestones, func(a, b milestone) int { return slices.Compare(a[:], b[:]) })
}

// reachedAt returns when the first message with some event time, or a later one, was due.
func reachedAt(sorted []milestone, eventMillis int64) (micros int64, reached bool) {
	i := sort.Search(len(sorted), func(i int) bool { return sorted[i].eventMillis() >= eventMillis })
	if i == len(sorted) {
		return 0, false
	}
	return sorted[i].dueMicros(), true
}
