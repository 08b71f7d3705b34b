package broker

import (
	"cmp"
	"fmt"
	"sync"
	"time"
)

const (
	defaultMaxOutage = 5 * time.Minute
	// maxDenial allows for a broker that listens before it has loaded its users.
	maxDenial = 5 * time.Second
)

// Outage follows one reader's connection. It warns when that breaks and when it is back,
// and decides when to give up. Any goroutine may use it.
type Outage struct {
	address string
	warn    func(string)
	limit   time.Duration

	mu          sync.Mutex
	began       time.Time // It is zero while the reader is connected.
	deniedSince time.Time
}

// NewOutage is for a reader of the broker at an address. limit is Subscription.MaxOutage, and warn may be nil.
func NewOutage(address string, limit time.Duration, warn func(string)) *Outage {
	return &Outage{address: address, warn: OrDiscard(warn), limit: cmp.Or(limit, defaultMaxOutage)}
}

// Report takes the cause of a broken connection or of a failed attempt at a new one, or nil if all is well.
// It returns an error, with the cause, once the broker has been away too long. A [Denial] gets only seconds.
func (o *Outage) Report(cause error) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	now := time.Now()
	switch {
	case !Denied(cause):
		o.deniedSince = time.Time{}
	case o.deniedSince.IsZero():
		o.deniedSince = now
	case now.Sub(o.deniedSince) >= maxDenial:
		return fmt.Errorf("cannot read from %s any more: %w", o.address, cause)
	}

	// The time of day sets outages apart, since a command prints each warning only once.
	clock := now.Format(time.TimeOnly)
	switch {
	case cause == nil && o.began.IsZero():
	case cause == nil:
		o.began = time.Time{}
		o.warn(fmt.Sprintf("reading from %s resumed at %s", o.address, clock))
	case o.began.IsZero():
		o.began = now
		o.warn(fmt.Sprintf("reading from %s stopped at %s (%v); trying again for up to %s",
			o.address, clock, cause, o.limit))
	case now.Sub(o.began) >= o.limit:
		return fmt.Errorf("could not read from %s for %s: %w", o.address, o.limit, cause)
	}
	return nil
}
