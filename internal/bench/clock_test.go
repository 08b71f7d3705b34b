package bench

import "testing"

func TestTheEstimateFollowsADriftingClock(t *testing.T) {
	var worst int64
	o := newOffsets(nil)
	offset := func(now int64) int64 { return 500_000 + now/25_000 } // 40 parts in a million
	for now := int64(0); now < 3600e6; now += 1e6 {
		there, back := 200+now/1e6*7919%3000, 200+now/1e6*104729%2000
		o.addRoundTrip(0, now, now+there+offset(now), now+there+back)
		e := o.of(0)
		miss := max(e.clock.Offset-offset(now), offset(now)-e.clock.Offset)
		if miss > e.uncertainty(now+there+back)+1 {
			t.Fatalf("at %d the estimate is off by %d, and claims %d", now, miss, e.uncertainty(now))
		}
		worst = max(worst, miss)
	}
	if worst > 2000 {
		t.Errorf("off by up to %d µs", worst)
	}
}
