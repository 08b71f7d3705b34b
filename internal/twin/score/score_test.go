package score

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tracekit/tracekit/internal/twin/geofence"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		truths, reports []int64
		want            string
	}{
		{[]int64{100}, []int64{89, 111}, "map[]"},
		{[]int64{100}, []int64{92, 99, 103}, "map[0:99]"},
		{[]int64{100, 104}, []int64{95, 103}, "map[0:95 1:103]"},
		{[]int64{100, 200}, []int64{10, 201}, "map[1:201]"},
		{[]int64{100, 102}, []int64{101}, "map[0:101]"},
	} {
		var events []trueEvent
		for _, millis := range c.truths {
			events = append(events, trueEvent{millis: millis})
		}
		if got := fmt.Sprint(match(events, c.reports, 10)); got != c.want {
			t.Errorf("%v and %v gave %s", c.truths, c.reports, got)
		}
	}
}

func TestOtherTwinsSpellings(t *testing.T) {
	e, err := ReadLines(strings.NewReader("\ufeff" +
		`{"time":"2020-01-01T00:00:05.000Z","type":"enter","vehicle_id":"7","area":"1"}` + "\r\n\r\n" +
		`{"time":"2020-01-01 01:00:05+01","event":"ENTER","probe_id":7,"area_id":1}` + "\n{\"time\":5}"))
	if err != nil || len(e.times) != 1 || e.Repeats != 1 || e.Malformed != 1 ||
		!strings.Contains(e.firstErr.Error(), "line 4") {
		t.Errorf("%+v: %v", e, err)
	}
}

func TestDoubts(t *testing.T) {
	e, _ := ReadLines(strings.NewReader(`{"time":"2020-01-01 00:00:05","type":"enter","vehicle_id":"a","area":7.0}
		{"time":"2020-01-01 00:00:07","type":"enter","vehicle_id":"a","area":"7"}
		{"time":"noon","type":"enter","vehicle_id":"a","area":"7"}`))
	doubts := e.Doubts(new(geofence.Areas))
	if len(doubts) != 3 || !strings.Contains(doubts[0], `"noon"`) ||
		!strings.HasSuffix(doubts[1], `: "7"`) || !strings.Contains(doubts[2], "twice") {
		t.Error(doubts)
	}
}
