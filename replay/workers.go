package replay

import (
	"sync"
	"time"

	"github.com/tracekit/tracekit/internal/wire"
)

// sharedEntries is the fewest entries for each worker that repay waking it.
const sharedEntries = 128

// worker encodes entries as messages, and counts them.
type worker struct {
	sender   *sender
	encoders []wire.Encoder
	// envelopes is nil unless the options give keys or headers.
	envelopes []envelope
	counts    Summary

	// These are the messages of the next Send, and the memory behind them.
	messages      []Message
	data          []byte
	headers       []Header
	lastEventTime int64

	// share is its part of the entries that all workers are sending, and waited is how long the sink held those up.
	share  []entry
	waited time.Duration
	// start has the due time of the first of all those entries, and done says that the share has been sent.
	start chan time.Duration
	done  chan struct{}
}

func newWorker(s *sender, encodings []wire.Settings) *worker {
	w := &worker{
		sender: s, envelopes: s.job.newEnvelopes(), counts: s.job.emptySummary(),
		start: make(chan time.Duration, 1), done: make(chan struct{}, 1),
	}
	for _, settings := range encodings {
		w.encoders = append(w.encoders, wire.NewEncoder(settings))
	}
	return w
}

// startWorkers gives each worker but the first a goroutine.
func (s *sender) startWorkers() (stop func()) {
	var running sync.WaitGroup
	for _, w := range s.workers[1:] {
		running.Go(func() {
			for due := range w.start {
				w.sendShare(due)
				w.done <- struct{}{}
			}
		})
	}
	return func() {
		for _, w := range s.workers {
			close(w.start)
		}
		running.Wait()
	}
}

// countToShare returns how many of the entries that are due should go to all workers, which may be none.
// Nothing interrupts them, so they get no more than may be in flight.
func (s *sender) countToShare(due int) int {
	if len(s.workers) == 1 || s.job.options.DryRun {
		return 0
	}
	for _, topic := range s.job.topics {
		due = min(due, maxInFlightBytes/max(topic.Largest, 1))
	}
	if due < sharedEntries*len(s.workers) {
		return 0
	}
	return due
}

// workerOf comes to the first worker last, since that one also deals the entries out.
func (s *sender) workerOf(e *entry) *worker {
	return s.workers[uint32(e.partition+1)%uint32(len(s.workers))]
}

// sendShared deals entries out by their partitions, and returns once all are sent or the sink has failed.
// A Ctrl-C does not cut it short, so what has been sent is always the start of the whole sequence.
// It moves no checkpoint on, since a replay with Resume has only one worker.
func (s *sender) sendShared(entries []entry) {
	own, others := s.workers[0], s.workers[1:]
	for i := range entries {
		w := s.workerOf(&entries[i])
		w.share = append(w.share, entries[i])
	}
	s.clock.noteLateness(entries)
	for _, w := range others {
		w.lastEventTime = own.lastEventTime // The first entry may be a duplicate.
		w.start <- entries[0].due
	}
	own.sendShare(entries[0].due)
	waited := own.waited
	for _, w := range others {
		<-w.done
		waited = max(waited, w.waited)
	}
	own.lastEventTime = s.workerOf(&entries[len(entries)-1]).lastEventTime
	s.summary.Waited += waited
}

// sendShare counts all its messages as due at one time, so that the batches in flight stay in the order of that.
func (w *worker) sendShare(due time.Duration) {
	s := w.sender
	w.waited = 0
	for rest := w.share; len(rest) > 0; {
		since := time.Now()
		_, err := s.inFlight.admit(s.healthy, due, s.job.options.MaxSkew)
		w.waited += time.Since(since)
		if err != nil {
			break // The sender finds the cause in its context.
		}
		rest = rest[w.encode(rest):]
		if len(w.messages) > 0 {
			since = time.Now()
			s.inFlight.send(w.messages, len(w.data), due)
			w.waited += time.Since(since)
		}
	}
	clear(w.share) // Otherwise they would keep their blocks in memory.
	w.share = w.share[:0]
}

// addCounts adds what a worker has counted.
func (s *Summary) addCounts(counts *Summary) {
	s.Dropped += counts.Dropped
	s.Duplicated += counts.Duplicated
	s.Late += counts.Late
	s.Heartbeats += counts.Heartbeats
	for i, counted := range counts.Topics {
		topic := &s.Topics[i]
		topic.Bytes += counted.Bytes
		for partition := range topic.Partitions {
			topic.Partitions[partition] += counted.Partitions[partition]
			topic.Distinct[partition] += counted.Distinct[partition]
		}
	}
}
