package twin

import (
	"errors"
	"testing"
	"time"
)

func wallClock(second float64) time.Time {
	return time.UnixMilli(start).Add(time.Duration(second * float64(time.Second)))
}

func usedAt(seconds ...float64) (all []arrival) {
	for _, second := range seconds {
		all = append(all, arrival{at: wallClock(second), tally: tally{Used: 10}})
	}
	return all
}

func TestTheFeedNamesItsState(t *testing.T) {
	checked := func(second float64, err error) obstacles {
		return obstacles{brokerAsked: wallClock(second), brokerErr: err}
	}
	then := func(second float64, c tally) []arrival { return append(usedAt(0), arrival{wallClock(second), c, 0}) }
	hourOld := []arrival{{wallClock(0), tally{Used: 1}, time.Hour}}
	refused := errors.New("refused")
	for name, c := range map[string]struct {
		arrivals  []arrival
		now       float64
		obstacles obstacles
		want      string
	}{
		"nothing yet":                   {nil, 9, obstacles{}, feedWaiting},
		"nothing yet, and no broker":    {nil, 9, checked(8, refused), feedBrokerGone},
		"messages":                      {usedAt(0, 1), 2, obstacles{}, feedLive},
		"silence before any check":      {usedAt(0), 4, obstacles{}, feedQuiet},
		"silence, and a broker":         {usedAt(0), 4, checked(2, nil), feedStopped},
		"silence, and an old check":     {usedAt(0), 600, checked(2, nil), feedQuiet},
		"silence, and no broker":        {usedAt(0), 4, checked(2, refused), feedBrokerGone},
		"messages after a failed check": {usedAt(0, 9), 9, checked(8, refused), feedLive},
		"silence from the twin's side":  {usedAt(0), 4, obstacles{blocked: refused}, feedBlocked},
		"a few malformed":               {then(1, tally{Malformed: 2}), 1, obstacles{}, feedLive},
		"most malformed":                {then(1, tally{Malformed: 20, Stale: 1}), 1, obstacles{}, feedMalformed},
		"only stale of late":            {then(9, tally{Stale: 1}), 9, obstacles{}, feedStale},
		"sent long ago":                 {hourOld, 1, obstacles{}, feedBehind},
		"between regular bursts":        {usedAt(0, 30, 60), 89, checked(88, nil), feedLive},
		"a regular burst is missed":     {usedAt(0, 30, 60), 106, checked(105, nil), feedStopped},
		"after three separate replays":  {usedAt(0, 100, 400), 404, checked(403, nil), feedStopped},
		"steady after regular bursts":   {usedAt(0, 30, 60, 60.8, 61.6, 62.4, 63.2), 67, checked(66, nil), feedStopped},
	} {
		var a arrivals
		for _, next := range c.arrivals {
			a.note(next)
		}
		if got := a.judge(wallClock(c.now), c.obstacles); got.State != c.want {
			t.Errorf("%s: %+v, want %s", name, got, c.want)
		}
	}
}

func TestOnlyATimeOfSendingGivesALag(t *testing.T) {
	now := wallClock(100)
	for timestamp, want := range map[time.Time]time.Duration{
		wallClock(40):      time.Minute,
		wallClock(0):       100 * time.Second, // --event-time wall
		time.UnixMilli(-1): 0,                 // Kafka's none
		wallClock(200):     0,
	} {
		if got := lagOf(timestamp, start, now); got != want {
			t.Errorf("%s gives %s, want %s", timestamp, got, want)
		}
	}
	if got := lagOf(wallClock(0), start, now.AddDate(1, 0, 0)); got != 0 {
		t.Errorf("a dataset's own date gives %s", got)
	}
}
