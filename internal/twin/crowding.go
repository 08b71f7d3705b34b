package twin

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"
)

// idleAfter is how long, on the wall clock, a partition or sensor may send nothing before the others' time counts for it.
const idleAfter = 3 * time.Second

// crowding judges thresholds. An area's vehicles are in all the partitions, which
// may be read minutes apart, so a change waits until all have passed its time.
type crowding struct {
	changes []countChange
	settled []int // by area
	over    []bool
}

type countChange struct {
	millis int64
	area   int32
	change int
}

func newCrowding(areas int) crowding {
	return crowding{settled: make([]int, areas), over: make([]bool, areas)}
}

// Tick does what no single message can decide. elsewhere, which may be nil, has other instances' counts by area.
func (t *Twin) Tick(now time.Time, elsewhere []int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, s := range t.sensors {
		if now.Sub(s.heard) > idleAfter {
			t.onSilence(s, t.now)
		}
	}
	passed := int64(math.MaxInt64)
	for _, p := range t.partitions {
		if now.Sub(p.heard) <= idleAfter {
			passed = min(passed, p.watermark)
		}
	}
	slices.SortFunc(t.changes, func(a, b countChange) int {
		return cmp.Or(cmp.Compare(a.millis, b.millis), cmp.Compare(a.area, b.area))
	})
	for ; len(t.changes) > 0 && t.changes[0].millis < passed; t.changes = t.changes[1:] {
		c := t.changes[0]
		t.settled[c.area] += c.change
		if len(t.changes) > 1 && t.changes[1].millis == c.millis && t.changes[1].area == c.area {
			continue // one may leave as another enters
		}
		count := t.settled[c.area]
		if elsewhere != nil {
			count += elsewhere[c.area]
		}
		t.judge(c.area, count, c.millis)
	}
}

// judge raises one alert, and the next only after the area has been down to nine tenths of its threshold.
func (t *Twin) judge(index int32, count int, millis int64) {
	switch area := &t.Areas.All[index]; {
	case count > *area.Threshold && !t.over[index]:
		t.over[index] = true
		t.alert("crowded_area", area.ID, millis, fmt.Sprintf("holds %d vehicles, more than its threshold of %d", count, *area.Threshold))
	case 10*count <= 9**area.Threshold:
		t.over[index] = false
	}
}
