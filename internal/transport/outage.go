package transport

import (
	"cmp"
	"fmt"
	"sync"
	"time"
)

const (
	defaultMaxOutage = 5 * time.Minute
	// maxRefusal allows for a broker that listens before it has loaded its users.
	maxRefusal = 5 * time.Second
)

// outage follows one reader's connection. It warns when that breaks and when it is back, and
// decides when to give up. Any goroutine may use it. The reader reports every failed attempt
// with failed or refused, passes an error from those to Subscription.Fail, and ends.
type outage struct {
	broker string
	warn   func(string)
	limit  time.Duration

	mu           sync.Mutex
	began        time.Time // zero while the reader is connected
	refusedSince time.Time
}

// newOutage takes the Warn of the broker's settings, which may be nil.
func (s *Subscription) newOutage(broker string, warn func(string)) *outage {
	if warn == nil {
		warn = func(string) {}
	}
	return &outage{broker: broker, warn: warn, limit: cmp.Or(s.MaxOutage, defaultMaxOutage)}
}

// failed records a broken connection, or a failed attempt at a new one.
// It returns an error, with the cause, once the broker has been away too long.
func (o *outage) failed(cause error) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.refusedSince = time.Time{}
	return o.record(cause)
}

// refused is failed for a broker that answers, and denies the login or the right to read. It gives up within seconds.
func (o *outage) refused(cause error) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.refusedSince.IsZero() {
		o.refusedSince = time.Now()
	}
	if time.Since(o.refusedSince) >= maxRefusal {
		return fmt.Errorf("cannot read from %s any more: %w", o.broker, cause)
	}
	return o.record(cause)
}

func (o *outage) record(cause error) error {
	if o.began.IsZero() {
		o.began = time.Now()
		// The time of day sets outages apart, since a command prints each warning only once.
		o.warn(fmt.Sprintf("reading from %s stopped at %s (%v); trying again for up to %s",
			o.broker, o.began.Format(time.TimeOnly), cause, o.limit))
	}
	if time.Since(o.began) >= o.limit {
		return fmt.Errorf("could not read from %s for %s: %w", o.broker, o.limit, cause)
	}
	return nil
}

// ended records that the reader is connected. Without an outage it does nothing.
func (o *outage) ended() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.began.IsZero() {
		return
	}
	o.began, o.refusedSince = time.Time{}, time.Time{}
	o.warn(fmt.Sprintf("reading from %s resumed at %s", o.broker, time.Now().Format(time.TimeOnly)))
}
