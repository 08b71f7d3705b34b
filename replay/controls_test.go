package replay_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

func TestSelection(t *testing.T) {
	d := fixture.Dataset(t, 400)
	all, date := messagesOf(t, d, replay.Options{}), d.Manifest().Date
	second := func(m sent) int { return int(m.eventTime().Sub(date).Seconds()) }
	probe := all[slices.IndexFunc(all, func(m sent) bool { return m.table == schema.Probes && second(m) > 350 })].key
	north := &schema.Bounds{West: -7, East: -6, South: fixture.Centre.Move(0, 100).Lat, North: 54}
	firstReport := map[string]int{}

	for name, c := range map[string]struct {
		options replay.Options
		keeps   func(sent) bool
	}{
		"span": {
			replay.Options{Begin: 290 * time.Second, End: 310 * time.Second},
			func(m sent) bool { return second(m) > 290 && second(m) <= 310 },
		},
		"tables": {
			replay.Options{Only: []string{"loops, tolls"}},
			func(m sent) bool { return m.table == schema.Loops || m.table == schema.Tolls },
		},
		"ids and a table": {
			replay.Options{Only: []string{fixture.AwkwardID, "loops", probe}},
			func(m sent) bool { return m.table == schema.Loops || m.key == fixture.AwkwardID || m.key == probe },
		},
		"box": {replay.Options{Box: north}, func(m sent) bool {
			var fix struct{ Lat float64 }
			return json.Unmarshal([]byte(m.value), &fix) == nil && fix.Lat >= north.South ||
				m.key == "top" || m.table == schema.Tolls
		}},
		"every": {replay.Options{Every: 7 * time.Second}, func(m sent) bool {
			interval := fmt.Sprint(m.table, strings.Split(m.key, "/")[0], (second(m)-1)/7)
			if firstReport[interval] == 0 {
				firstReport[interval] = second(m)
			}
			return firstReport[interval] == second(m)
		}},
	} {
		want := slices.DeleteFunc(slices.Clone(all), func(m sent) bool { return !c.keeps(m) })
		if got := messagesOf(t, d, c.options); !slices.Equal(got, want) || len(want) == 0 || len(want) == len(all) {
			t.Errorf("%s: got %d messages, want %d of %d", name, len(got), len(want), len(all))
		}
	}

	for want, options := range map[string]replay.Options{
		`did you mean "probes"`: {Only: []string{"prbes"}},
		"look swapped":          {Box: &schema.Bounds{West: 53, East: 54, South: -7, North: -6}},
		"00:00:00 to 00:06:40":  {Begin: time.Hour},
		"no sensor to send":     {Only: []string{"loops"}, Box: north},
	} {
		_, err := run(t.Context(), d, new(recorder), options)
		wantError(t, err, want)
	}
}

func keysOf(messages []sent, table schema.Table) map[string]bool {
	keys := map[string]bool{}
	for _, m := range messages {
		if m.table == table {
			keys[m.key] = true
		}
	}
	return keys
}

func TestLapsClonesAndPseudonyms(t *testing.T) {
	d := fixture.Dataset(t, 100)
	once := messagesOf(t, d, replay.Options{})
	for _, c := range []struct {
		options         replay.Options
		cameras, probes int // how many times the ids there are
	}{
		{replay.Options{Laps: 3}, 1, 3},
		{replay.Options{Multiply: 3}, 3, 3},
		{replay.Options{Laps: 2, Multiply: 60, Pseudonymize: true}, 60, 120},
	} {
		got := messagesOf(t, d, c.options)
		if len(got) != c.probes*len(once) || len(keysOf(got, schema.Cameras)) != c.cameras*3 ||
			len(keysOf(got, schema.Probes)) != c.probes*len(keysOf(once, schema.Probes)) {
			t.Errorf("%+v: %d messages from %d probes", c.options, len(got), len(keysOf(got, schema.Probes)))
		}
		clones, laps := max(c.options.Multiply, 1), max(c.options.Laps, 1)
		for i := 0; i < len(got); i += 7 {
			m, original := got[i], once[i/clones%len(once)]
			lap := time.Duration(i/clones/len(once)) * 100 * time.Second
			hidden := c.options.Pseudonymize && m.table == schema.Probes
			if m.table != original.table || !m.eventTime().Equal(original.eventTime().Add(lap)) ||
				hidden == strings.HasPrefix(m.key, strings.Split(original.key, "/")[0]) {
				t.Fatalf("%d laps of %d: message %d is %v, from %v", laps, clones, i, m, original)
			}
		}
	}
	hide := func(seed uint64) map[string]bool {
		return keysOf(messagesOf(t, d, replay.Options{Pseudonymize: true, Seed: seed}), schema.Probes)
	}
	if !maps.Equal(hide(1), hide(1)) || maps.Equal(hide(1), hide(2)) {
		t.Error("pseudonyms should follow the seed")
	}
}

func TestClonesNeverMeetAnotherSensorsID(t *testing.T) {
	m := fixture.Manifest()
	m.Sensors.Cameras[0].ID, m.Sensors.Cameras[1].ID, m.Sensors.Cameras[2].ID = "a", "a~copy2", "a~copy2~copy1~lap1"
	d, err := fixture.Write(t.TempDir(), m, 60)
	if err != nil {
		t.Fatal(err)
	}
	if keys := keysOf(messagesOf(t, d, replay.Options{Multiply: 3}), schema.Cameras); len(keys) != 9 {
		t.Errorf("got %v", keys)
	}
}

// holds replays in real time on a fake clock, and returns how long after its own time each message left.
func holds(
	t *testing.T, source replay.Source, options replay.Options,
) (r recorder, summary replay.Summary, held []time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		summary = r.play(t, source, options)
		for i, m := range r.messages {
			held = append(held, r.times[i].Sub(start)-m.eventTime().Sub(source.Manifest().Begin))
		}
	})
	return r, summary, held
}

func TestSpreadAndDelay(t *testing.T) {
	d := fixture.Dataset(t, 320)
	r, _, held := holds(t, d, replay.Options{Spread: true})
	phases, distinct := map[string]time.Duration{}, map[time.Duration]bool{}
	for i, m := range r.messages {
		sensor, _, _ := strings.Cut(m.key, "/")
		if phase, seen := phases[sensor]; seen && phase != held[i] || held[i] < 0 || held[i] >= time.Second {
			t.Fatalf("%s has the phases %v and %v", sensor, phase, held[i])
		}
		phases[sensor], distinct[held[i]] = held[i], true
	}
	if len(distinct) != len(phases) || int64(len(r.messages)) != d.Manifest().Messages() {
		t.Errorf("%d phases for %d sensors, in %d messages", len(distinct), len(phases), len(r.messages))
	}

	r, _, held = holds(t, d, replay.Options{Delay: true})
	for table, want := range map[schema.Table][2]float64{
		schema.Loops: {0, 10}, schema.Cameras: {950, 1050}, schema.Tolls: {950, 1050}, schema.Probes: {0, 100},
	} {
		least, most := math.Inf(1), 0.0
		for i, m := range r.messages {
			if m.table == table {
				least, most = min(least, held[i].Seconds()*1000), max(most, held[i].Seconds()*1000)
			}
		}
		if least < want[0] || most >= want[1] || most-least < 0.9*(want[1]-want[0]) {
			t.Errorf("%s are delayed by %g to %g ms, want %v", table, least, most, want)
		}
	}
}

func TestFaultsAreCountedExactly(t *testing.T) {
	d := fixture.Dataset(t, 900)
	options := replay.Options{Drop: 0.05, Duplicate: 0.02, Late: 0.1, LateBy: 30 * time.Second, Seed: 3}
	r, summary, held := holds(t, d, options)
	seen := map[sent]bool{}
	var late int64
	for i, m := range r.messages {
		if held[i] > 0 && !seen[m] {
			late++
		}
		seen[m] = true
		if held[i] < 0 || held[i] > 30*time.Second {
			t.Fatalf("%v was held for %v", m, held[i])
		}
	}
	rows := d.Manifest().Messages()
	for _, c := range []struct {
		name           string
		claimed, found int64
		share          float64
	}{
		{"dropped", summary.Dropped, rows - int64(len(seen)), 0.05},
		{"duplicated", summary.Duplicated, int64(len(r.messages) - len(seen)), 0.02 * 0.95},
		{"late", summary.Late, late, 0.1 * 0.95},
	} {
		expected := c.share * float64(rows)
		if c.claimed != c.found || math.Abs(float64(c.found)-expected) > 4*math.Sqrt(expected) {
			t.Errorf("%s: the summary says %d and the sink found %d, want about %.0f",
				c.name, c.claimed, c.found, expected)
		}
	}
	if !slices.Equal(messagesOf(t, d, options), r.messages) {
		t.Error("the rate changed the messages")
	}
	options.Seed++
	if slices.Equal(messagesOf(t, d, options), r.messages) {
		t.Error("the seed changed nothing")
	}
}

func TestPacing(t *testing.T) {
	d := fixture.Dataset(t, 100)
	rows := d.Manifest().Messages()
	for name, c := range map[string]struct {
		options replay.Options
		took    time.Duration
		sent    int64 // 0 for unchecked
	}{
		"messages a second":  {replay.Options{Rate: rate("500/s")}, time.Duration(rows-1) * 2 * time.Millisecond, rows},
		"slow motion":        {replay.Options{Rate: rate("0.5x")}, 200 * time.Second, rows},
		"three laps":         {replay.Options{Rate: rate("10x"), Laps: 3}, 30 * time.Second, 3 * rows},
		"from a later begin": {replay.Options{Begin: 90 * time.Second}, 10 * time.Second, 0},
		"for ever, but 25 s": {
			replay.Options{Rate: rate("20x"), Laps: replay.Forever, Duration: 25 * time.Second},
			25 * time.Second,
			5 * rows,
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			summary := new(recorder).play(t, d, c.options)
			if summary.Elapsed != c.took || c.sent != 0 && summary.Sent != c.sent || summary.Lateness.Max != 0 {
				t.Errorf("%s: sent %d in %v, up to %v late", name, summary.Sent, summary.Elapsed, summary.Lateness.Max)
			}
			var idle recorder
			c.options.DryRun = true
			plan := idle.play(t, d, c.options)
			if plan.Elapsed != c.took || plan.Sent != summary.Sent || plan.Bytes != summary.Bytes ||
				len(idle.messages) > 0 {
				t.Errorf("%s: the dry run plans %d in %v", name, plan.Sent, plan.Elapsed)
			}
		})
	}
}

func TestPauseMovesTheClockUnlessItIsFixed(t *testing.T) {
	d := fixture.Dataset(t, 20)
	for _, fixed := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			start, presses := time.Now(), make(chan struct{}, 2)
			time.AfterFunc(5500*time.Millisecond, func() { presses <- struct{}{} })
			time.AfterFunc(12500*time.Millisecond, func() { presses <- struct{}{} })
			options, want := replay.Options{Pause: presses}, 27*time.Second
			if fixed {
				options.StartAt, want = start.Add(time.Minute), 80*time.Second
			}
			summary := new(recorder).play(t, d, options)
			if time.Since(start) != want || summary.Elapsed != 20*time.Second || summary.Lateness.Max != 0 {
				t.Errorf("fixed=%t: it took %v, counts %v, and was %v late",
					fixed, time.Since(start), summary.Elapsed, summary.Lateness.Max)
			}
		})
	}
}

func TestSlowSinkShowsAsLateness(t *testing.T) {
	d := fixture.Dataset(t, 100)
	synctest.Test(t, func(t *testing.T) {
		r := recorder{deliver: func(count int, settle func(int, error)) {
			time.Sleep(time.Duration(count) * time.Millisecond)
			settle(count, nil)
		}}
		summary := r.play(t, d, replay.Options{Rate: rate("2000/s")})
		if summary.Lateness.KeptUp() || summary.Waited != summary.Elapsed {
			t.Errorf("late by %+v, having waited %v of %v", summary.Lateness, summary.Waited, summary.Elapsed)
		}
	})
}

func TestMaxSkewHoldsTheTopicsTogether(t *testing.T) {
	d := fixture.Dataset(t, 900)
	synctest.Test(t, func(t *testing.T) {
		var r recorder
		r.deliver = func(count int, settle func(int, error)) {
			wait := time.Millisecond
			if len(r.messages) == count { // The first batch is slow.
				wait = time.Second
			}
			time.AfterFunc(wait, func() { settle(count, nil) })
		}
		start := time.Now()
		r.play(t, d, replay.Options{Rate: rate("max"), MaxSkew: 40 * time.Second})
		before := slices.IndexFunc(r.times, func(at time.Time) bool { return at.Sub(start) >= time.Second })
		if ahead := r.messages[before-1].eventTime().Sub(r.messages[0].eventTime()); ahead != 40*time.Second {
			t.Errorf("sending ran %v ahead", ahead)
		}
	})
}

func TestEventAndRecordTimes(t *testing.T) {
	d := fixture.Dataset(t, 100)
	original := messagesOf(t, d, replay.Options{})
	for mode, speed := range map[replay.EventTime]int64{replay.Shifted: 1, replay.Wall: 10} {
		synctest.Test(t, func(t *testing.T) {
			var r recorder
			start := time.Now()
			r.play(t, d, replay.Options{Rate: rate("10x"), EventTime: mode, RecordTime: replay.AtEvent})
			for i, m := range r.messages {
				want := start.Add(time.Duration(int64(original[i].eventTime().Sub(d.Manifest().Begin)) / speed))
				if !m.eventTime().Equal(want) || !r.timestamps[i].Equal(want) {
					t.Fatalf("%s: a message shows %v and is stamped %v, want %v",
						mode, m.eventTime(), r.timestamps[i], want)
				}
			}
			want := map[int64]time.Duration{1: 90 * time.Second, 10: 0}[speed]
			if r.plan.Ahead.Round(time.Millisecond) != want {
				t.Errorf("%s: the plan is %v ahead, want %v", mode, r.plan.Ahead, want)
			}
		})
	}
}

func TestLateMessagesLookLateOnTheWallClock(t *testing.T) {
	d := fixture.Dataset(t, 100)
	for _, text := range []string{"10x", "500/s", "max"} {
		synctest.Test(t, func(t *testing.T) {
			var r recorder
			summary := r.play(t, d, replay.Options{
				Rate: rate(text), EventTime: replay.Wall, Late: 0.1, LateBy: 30 * time.Second,
			})
			var behind int64
			for i, m := range r.messages {
				if r.times[i].Sub(m.eventTime()) > time.Millisecond {
					behind++
				}
			}
			if behind < summary.Late*99/100 || behind > summary.Late {
				t.Errorf("%s: %d of %d late messages show it", text, behind, summary.Late)
			}
		})
	}
}

func TestPlanCountsWhatTheFiltersLeave(t *testing.T) {
	var r recorder
	r.play(t, fixture.Dataset(t, 100), replay.Options{
		Rate: rate("2/s"), Only: []string{"loops"}, Every: 50 * time.Second, Laps: 10,
		EventTime: replay.Shifted, RecordTime: replay.AtEvent, DryRun: true,
	})
	if want := (1000 - 40/2) * time.Second; r.plan.Ahead != want {
		t.Errorf("the plan is %v ahead, want %v", r.plan.Ahead, want)
	}
}
