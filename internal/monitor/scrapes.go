package monitor

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"
)

const (
	// usualInterval is Prometheus's default time between scrapes.
	usualInterval = time.Minute
	// scrapeMargin allows for a scrape that comes late.
	scrapeMargin = 5 * time.Second
	maxFinalWait = 2 * time.Minute
)

// scrapes follows Prometheus's visits, so that a command can stay until its last figures have been taken.
type scrapes struct {
	// final is closed once a scrape that began after the end has been answered.
	final     chan struct{}
	closeOnce sync.Once

	mu     sync.Mutex
	latest time.Time
	// interval is the longest time between two scrapes.
	interval time.Duration
	ended    bool
}

func (s *scrapes) watch(metrics http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		// Prometheus and its agents send this header, and somebody who only takes a look does not.
		isFinal := r.Header.Get("X-Prometheus-Scrape-Timeout-Seconds") != "" && s.note()
		metrics.ServeHTTP(w, r)
		if isFinal {
			s.closeOnce.Do(func() { close(s.final) })
		}
	}
}

// note records a scrape, and reports whether the command has ended.
func (s *scrapes) note() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if !s.latest.IsZero() {
		s.interval = max(s.interval, now.Sub(s.latest))
	}
	s.latest = now
	return s.ended
}

// end returns how long the next scrape may take to come. That is not positive if none is expected.
func (s *scrapes) end() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended = true
	if s.latest.IsZero() {
		return 0
	}
	interval := s.interval
	if interval == 0 {
		interval = usualInterval
	}
	return min(time.Until(s.latest.Add(interval+scrapeMargin)), maxFinalWait)
}

func (s *scrapes) awaitFinal(ctx context.Context, note func(string)) {
	wait := s.end()
	if wait <= 0 {
		return
	}
	note(fmt.Sprintf("waiting up to %s for Prometheus to take the last figures", wait.Round(time.Second)))
	select {
	case <-s.final:
	case <-time.After(wait):
	case <-ctx.Done():
	}
}
