package bench

import (
	"slices"
	"sort"
	"sync"
	"time"

	"github.com/tracekit/tracekit/replay"
)

// milestone says that a sender's event time, in Unix milliseconds, was reached at some time on its own clock,
// in microseconds. It is a pair, since a control message holds many.
type milestone [2]int64

func (m milestone) eventMillis() int64 { return m[0] }
func (m milestone) dueMicros() int64   { return m[1] }

// milestoneMicros is the least time between two milestones. It bounds their number, and the error of a latency.
const milestoneMicros = 1000

const (
	// maxUnwanted is how many milestones are kept for a reader that has yet to ask for them.
	maxUnwanted = 100_000
	// longestLead is how far before a replay's first message a time may lie, and still be of its data.
	longestLead = 24 * time.Hour
)

// clockLog notes when a sender's event time moves on. It has all of that from the start, or nothing.
type clockLog struct {
	mu      sync.Mutex
	wanted  bool
	dropped bool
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
	if !l.wanted && len(l.pending) > maxUnwanted {
		l.dropped, l.pending = true, nil
	}
	for i := 0; !l.dropped && i < len(messages); i++ {
		m := &messages[i]
		if m.EventMillis <= l.latest {
			continue
		}
		l.latest = m.EventMillis
		due := clock.micros(m.Due)
		if n := len(l.pending); n > 1 && due-l.pending[n-1].dueMicros() < milestoneMicros {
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
	if !l.wanted {
		return nil
	}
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
	if i == len(sorted) || eventMillis < sorted[0].eventMillis()-longestLead.Milliseconds() {
		return 0, false
	}
	return sorted[i].dueMicros(), true
}
