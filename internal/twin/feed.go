package twin

import "time"

// maxLag is how long ago messages may have been sent and still be live. It allows for clocks that differ a little.
const maxLag = 10 * time.Second

// The states of a feed. docs/twin.md says what each means.
const (
	feedLive       = "live"
	feedWaiting    = "waiting"
	feedQuiet      = "quiet"
	feedStopped    = "stopped"
	feedBrokerGone = "broker_gone"
	feedBlocked    = "blocked"
	feedStale      = "stale"
	feedMalformed  = "malformed"
	feedBehind     = "behind"
)

// feed says whether what the twin knows is live, and why not.
type feed struct {
	// Run differs each time that a twin starts.
	Run   string `json:"run"`
	State string `json:"state"`
	Cause string `json:"cause,omitempty"`
	// Quiet is the seconds since the last message, and Lag those that the latest messages took to come.
	Quiet  float64 `json:"quiet_s"`
	Lag    float64 `json:"lag_s"`
	Recent tally   `json:"recent"`
}

// obstacles is what may keep messages from the twin.
type obstacles struct {
	// brokerAsked is when the latest finished check of the broker began, and brokerErr is its outcome.
	brokerAsked time.Time
	brokerErr   error
	// blocked is why the twin waits for its own output, or nil.
	blocked error
}

func (t *Twin) feed(now time.Time, o obstacles) feed {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.arrivals.judge(now, o)
}

func (a *arrivals) judge(now time.Time, o obstacles) feed {
	recent, lag := a.sum()
	f := feed{Recent: recent, Lag: lag.Seconds()}
	if !a.last.IsZero() {
		f.Quiet = now.Sub(a.last).Seconds()
	}
	// A message that came after the check knows better.
	checked := o.brokerAsked.After(a.last)
	quiet := now.Sub(a.last) > a.patience()
	mostSkipped := recent.Stale+recent.Malformed > recent.Used
	switch {
	case checked && o.brokerErr != nil:
		f.State = feedBrokerGone
		f.Cause = o.brokerErr.Error()
	case o.blocked != nil:
		f.State = feedBlocked
		f.Cause = o.blocked.Error()
	case a.last.IsZero():
		f.State = feedWaiting
	case mostSkipped && recent.Malformed >= recent.Stale:
		f.State = feedMalformed
	case mostSkipped:
		f.State = feedStale
	case quiet && checked && now.Sub(o.brokerAsked) <= checkValidFor:
		f.State = feedStopped
	case quiet:
		f.State = feedQuiet
	case lag > maxLag:
		f.State = feedBehind
	default:
		f.State = feedLive
	}
	return f
}
