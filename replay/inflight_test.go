package replay_test

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/replay"
)

type limitedSink struct {
	recorder
	limit int
}

func (s *limitedSink) MaxInFlight() int { return s.limit }

func TestALimiterBoundsTheMessagesInFlight(t *testing.T) {
	dataset := fixture.Dataset(t, 60)
	// A call of Send that is let in below the limit may itself hold as many.
	for _, c := range []struct{ limit, least, most int64 }{{1, 1, 1}, {50, 50, 99}, {0, 1000, 1 << 20}} {
		synctest.Test(t, func(t *testing.T) {
			var unsettled atomic.Int64
			var peak int64
			sink := &limitedSink{limit: int(c.limit)}
			sink.deliver = func(count int, settle func(int, error)) {
				peak = max(peak, unsettled.Add(int64(count)))
				time.AfterFunc(time.Millisecond, func() {
					unsettled.Add(-int64(count))
					settle(count, nil)
				})
			}
			options := replay.Options{Rate: replay.MaxRate(), Multiply: 5, MaxSkew: time.Hour}
			summary, err := run(t.Context(), dataset, sink, options)
			if err != nil || !summary.Finished || peak < c.least || peak > c.most {
				t.Errorf("with a limit of %d, %d of %d were in flight: %v", c.limit, peak, summary.Sent, err)
			}
		})
	}
}
