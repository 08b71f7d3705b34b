package twin

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"
)

// idleAfter is how long, on the wall clock, a partition or sensor may send nothing before the others' time counts for it.
const idleAfter = 3 * time.Second

// crowding judges thresholds. An area's vehicles are in all the partitions, which
// may be read minutes apart, so a change waits until all have passed its time.
type crowding struct {
	changes map[moment]int // summed, since one may leave as another enters
	settled []int          // by area
	over    []bool
}

type moment struct {
	millis int64
	area   int32
}

func newCrowding(areas int) crowding {
	return crowding{changes: map[moment]int{}, settled: make([]int, areas), over: make([]bool, areas)}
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
	due := slices.DeleteFunc(slices.Collect(maps.Keys(t.changes)), func(m moment) bool { return m.millis >= passed })
	slices.SortFunc(due, func(a, b moment) int { return cmp.Or(cmp.Compare(a.millis, b.millis), cmp.Compare(a.area, b.area)) })
	for _, c := range due {
		t.settled[c.area] += t.changes[c]
		delete(t.changes, c)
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
