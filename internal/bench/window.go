package bench

import "math"

// window finds the time that the deliveries after the warm-up took, which a rate is taken over.
// It goes by arrivals, since a backlog holds the warm-up's messages long after they were due and sent.
type window struct {
	// opened is the last arrival before the first measured one, and closed is the last of all. They are on the
	// reader's clock. measured and warmup count the deliveries of each kind in between.
	opened, closed   int64
	measured, warmup int64

	// The rest are on the senders' clock. warmupDue is the warm-up's last due time.
	warmupDue int64
	// These are of the measured messages.
	firstDue, lastDue, firstSent, lastSent, lastArrival int64
}

func newWindow() window { return window{firstDue: math.MaxInt64, firstSent: math.MaxInt64} }

// addDeliveries takes in the numbers of messages that have arrived together.
func (w *window) addDeliveries(arrived, measured, warmup int64) {
	switch {
	case measured+warmup == 0: // There were only duplicates, or messages of no concern.
	case w.measured+measured == 0:
		w.opened = max(w.opened, arrived)
	default:
		w.measured += measured
		w.warmup += warmup
		w.closed = max(w.closed, arrived)
	}
}

func (w *window) addWarmup(due int64) { w.warmupDue = max(w.warmupDue, due) }

func (w *window) addSample(s sample) {
	w.firstDue = min(w.firstDue, s.due)
	w.lastDue = max(w.lastDue, s.due)
	w.firstSent = min(w.firstSent, s.sent)
	w.lastSent = max(w.lastSent, s.sent)
	w.lastArrival = max(w.lastArrival, s.arrived)
}

// bounds returns the window on the senders' clock, or zeros if nothing was measured.
func (w *window) bounds() (from, to int64) {
	if w.firstSent == math.MaxInt64 {
		return 0, 0
	}
	if w.opened == 0 {
		return w.firstSent, w.lastArrival
	}
	// Partitions lag unevenly, so some of the warm-up may come among the measured messages. Its share is left out.
	share := float64(w.measured) / float64(w.measured+w.warmup)
	arriving := int64(share * float64(w.closed-w.opened))
	// The first measured burst stands for all the time since the burst before it.
	scheduled := w.lastDue - min(w.warmupDue, w.firstDue)
	sending := w.lastSent - w.firstSent
	// A backlog that is cleared in a rush must not make the rate higher than the one that was offered.
	length := max(arriving, scheduled, sending)
	return w.lastArrival - length, w.lastArrival
}
