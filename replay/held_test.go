package replay

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/internal/fixture"
)

func TestHoldingBackMoreThanWasEstimatedEndsTheReplay(t *testing.T) {
	dataset := fixture.Dataset(t, 300)
	for lateBy, fails := range map[time.Duration]bool{time.Second: false, time.Hour: true} {
		j, err := newJob(t.Context(), dataset, Options{Late: 1, LateBy: lateBy, Rate: Rate{kind: unlimited}})
		if err != nil {
			t.Fatal(err)
		}
		j.heldLimit = 100_000
		s, err := j.open(t.Context(), Lines(io.Discard))
		if err != nil {
			t.Fatal(err)
		}
		_, err = s.play(t.Context(), chunksAhead)
		if fails != (err != nil) || fails && !strings.Contains(err.Error(), "the limit is 100.0 kB") {
			t.Errorf("late by %v: %v", lateBy, err)
		}
	}
}
