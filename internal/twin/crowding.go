package twin

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tracekit/tracekit/internal/base/words"
)

// crowding judges thresholds. An area's vehicles are in all the partitions, which
// may be read minutes apart, so a change waits until all have passed its time.
type crowding struct {
	changes map[moment]int // summed, since one may leave as another enters
	settled []int          // by area: the count up to the time that all have passed
	over    []bool         // by area: an alert has been raised
}

type moment struct {
	millis int64
	area   int32
}

func newCrowding(areas int) crowding {
	return crowding{changes: map[moment]int{}, settled: make([]int, areas), over: make([]bool, areas)}
}

// judgeBefore goes through the changes before a time that all partitions have passed.
func (t *Twin) judgeBefore(passed int64, elsewhere []int) {
	due := slices.Collect(maps.Keys(t.crowding.changes))
	due = slices.DeleteFunc(due, func(m moment) bool { return m.millis >= passed })
	slices.SortFunc(due, func(a, b moment) int {
		return cmp.Or(cmp.Compare(a.millis, b.millis), cmp.Compare(a.area, b.area))
	})
	for _, c := range due {
		t.crowding.settled[c.area] += t.crowding.changes[c]
		delete(t.crowding.changes, c)
		count := t.crowding.settled[c.area]
		if elsewhere != nil {
			count += elsewhere[c.area]
		}
		t.judge(c.area, count, c.millis)
	}
}

// judge raises one alert, and the next only after the area has been down to nine tenths of its threshold.
func (t *Twin) judge(index int32, count int, millis int64) {
	area := &t.settings.Areas.All[index]
	threshold := *area.Threshold
	switch {
	case count > threshold && !t.crowding.over[index]:
		t.crowding.over[index] = true
		t.alert("crowded_area", area.ID, alertPlace{Kind: "area", ID: area.ID}, millis,
			fmt.Sprintf("holds %s, more than its threshold of %d", words.Count(count, "probe"), threshold))
	case 10*count <= 9*threshold:
		t.crowding.over[index] = false
	}
}
