package replay_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/replay"
)

func TestStepsAndRampsSayWhenAMessageLeaves(t *testing.T) {
	// Each case gives some work, in seconds of the data or in messages, and the second by which that is done.
	for text, want := range map[string][][2]float64{
		"1x:10s,10x":                    {{5, 5}, {10, 10}, {110, 20}},
		"1x:10s, 10X:00:00:05":          {{110, 20}, {210, 30}},
		"0x..10x:10s":                   {{0, 0}, {12.5, 5}, {50, 10}, {100, 15}},
		"10x..0x:10s,1x":                {{37.5, 5}, {50, 10}, {51, 11}},
		"1,000/s:1s,0/s:9s,repeat":      {{500, 0.5}, {1000, 10}, {2500, 20.5}},
		"0/s:1m,100/s..300/s:2s,5000/s": {{0, 60}, {150, 61}, {400, 62}, {5400, 63}},
	} {
		for _, point := range want {
			got := replay.Offset(rate(text), time.Duration(point[0]*float64(time.Second)), int64(point[0]))
			if math.Abs(got.Seconds()-point[1]) > 1e-6 {
				t.Errorf("at %s, %g is reached after %s, want %gs", text, point[0], got, point[1])
			}
		}
	}
}

func TestWrongStepsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"1x..60x":                      "needs a length",
		"1x:1m,500/s":                  "mix multiples and messages",
		"1x:1m,max":                    "max cannot be a step",
		"1x..0x:1m":                    "zero for ever",
		"0x:1m,repeat":                 "zero for ever",
		"1x:0s":                        "not the length of a step",
		"1x:soon":                      "not the length of a step",
		"1..60x:1m":                    `"1" is not a rate`,
		"1x:1m,repeat,2x":              "not a rate",
		"1x,2x":                        "steps (",
		strings.Repeat("1x:1s,", 1001): "up to 1000 steps",
	} {
		_, err := replay.ParseRate(text)
		wantError(t, err, want)
	}
}

func FuzzARateNeverRunsBackwards(f *testing.F) {
	for _, text := range []string{"60x", "max", "1x..60x:10m", "5,000/s:1s,0/s:9s,repeat", "9x..0x:1s,0x:1s,1x"} {
		f.Add(text, uint32(1000), uint32(1))
	}
	f.Fuzz(func(t *testing.T, text string, work, more uint32) {
		r, err := replay.ParseRate(text)
		if err != nil {
			return
		}
		offset := func(r replay.Rate, work int64) time.Duration {
			return replay.Offset(r, time.Duration(work)*time.Millisecond, work)
		}
		first, second := offset(r, int64(work)), offset(r, int64(work)+int64(more))
		if first < 0 || second < first || offset(rate(r.String()), int64(work)) != first {
			t.Errorf("%s gives %s and then %s", r, first, second)
		}
	})
}

func TestANewRateGoesOnFromWhereTheReplayIs(t *testing.T) {
	d := fixture.Dataset(t, 100)
	for name, c := range map[string]struct {
		first string
		// changes has a rate or "pause" for some milliseconds after the start.
		changes map[int]string
		want    time.Duration
	}{
		"faster, between two frames": {"1x", map[int]string{10_500: "10x"}, 19_450 * time.Millisecond},
		"slower":                     {"10x", map[int]string{5050: "1x"}, 54_550 * time.Millisecond},
		"twice in one gap":           {"0.01x", map[int]string{50_000: "0.1x", 52_000: "10x"}, 61_930 * time.Millisecond},
		"while paused":               {"1x", map[int]string{10_500: "pause", 12_000: "10x", 20_500: "pause"}, 29_450 * time.Millisecond},
		"steps start anew":           {"1x", map[int]string{20_500: "0x:5s,10x"}, 33_450 * time.Millisecond},
		"to max":                     {"1x", map[int]string{2500: "max"}, 2500 * time.Millisecond},
	} {
		synctest.Test(t, func(t *testing.T) {
			start, rates, presses := time.Now(), make(chan replay.Rate), make(chan struct{})
			for millis, change := range c.changes {
				time.AfterFunc(time.Duration(millis)*time.Millisecond, func() {
					if change == "pause" {
						presses <- struct{}{}
					} else {
						rates <- rate(change)
					}
				})
			}
			summary := new(recorder).play(t, d, replay.Options{Rate: rate(c.first), Rates: rates, Pause: presses})
			if took := time.Since(start); (took-c.want).Abs() > time.Millisecond || summary.Lateness.Max != 0 {
				t.Errorf("%s: it took %v, want %v, and was %v late", name, took, c.want, summary.Lateness.Max)
			}
		})
	}
}

func TestASteeredReplayLastsItsDuration(t *testing.T) {
	d := fixture.Dataset(t, 60)
	synctest.Test(t, func(t *testing.T) {
		start, rates := time.Now(), make(chan replay.Rate)
		time.AfterFunc(1500*time.Millisecond, func() { rates <- rate("0x:1h,1x") })
		time.AfterFunc(7*time.Second, func() { rates <- rate("1x") })
		var r recorder
		r.play(t, d, replay.Options{Rates: rates, Duration: 10 * time.Second})
		want := messagesOf(t, d, replay.Options{End: 4 * time.Second})
		if took := time.Since(start); took != 10*time.Second || !slices.Equal(r.messages, want) {
			t.Errorf("%d messages in %v, want %d in 10s", len(r.messages), took, len(want))
		}
	})
}

func TestSteeringNeverChangesTheMessages(t *testing.T) {
	d := fixture.Dataset(t, 60)
	choices := []string{"1x", "30x", "50/s", "2000/s", "0x..20x:3s", "900/s:1s,0/s:1s,repeat"}
	options := replay.Options{
		Laps: 2, Spread: true, Drop: 0.05, Duplicate: 0.05, Late: 0.1, LateBy: 20 * time.Second,
		Heartbeat: 5 * time.Second, MaxGap: 200 * time.Millisecond, Shard: 1, Shards: 2,
	}
	want := messagesOf(t, d, options)
	for seed := range uint64(20) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				random, ended := rand.New(rand.NewPCG(seed, 0)), make(chan struct{})
				rates, presses := make(chan replay.Rate), make(chan struct{})
				go func() {
					for {
						press, change := presses, rates
						if random.IntN(2) == 0 {
							press = nil
						} else {
							change = nil
						}
						select {
						case <-time.After(time.Duration(random.IntN(700)) * time.Millisecond):
						case <-ended:
							return
						}
						select {
						case press <- struct{}{}:
						case change <- rate(choices[random.IntN(len(choices))]):
						case <-ended:
							return
						}
					}
				}()
				var r recorder
				steered := options
				steered.Rates, steered.Pause = rates, presses
				r.play(t, d, steered)
				close(ended)
				if !slices.Equal(r.messages, want) || !slices.IsSortedFunc(r.dues, time.Time.Compare) {
					t.Errorf("%d messages, want the same %d, each due no sooner than the last", len(r.messages), len(want))
				}
			})
		})
	}
}
