package score

import (
	"strings"
	"testing"
)

func TestThresholds(t *testing.T) {
	timing := func(text string) Thresholds {
		limit, err := ParseTimingLimit(text)
		if err != nil {
			t.Fatal(err)
		}
		return Thresholds{Timing: []TimingLimit{limit}}
	}
	fair := &Score{True: 25, Reported: 20, Matched: 19, Precision: share(19, 20), Recall: share(19, 25)}
	fair.Timing.MeanAbs = 1.118
	fair.Timing.P95Abs = 2
	fair.Timing.MaxAbs = 3
	empty := &Score{Precision: 1, Recall: 1}
	for name, c := range map[string]struct {
		thresholds Thresholds
		score      *Score
		missed     string
	}{
		"both just met": {Thresholds{Precision: new(0.95), Recall: new(0.76)}, fair, ""},
		"precision":     {Thresholds{Precision: new(0.96)}, fair, "precision is 95%; at least 96% is allowed"},
		"recall":        {Thresholds{Recall: new(0.77)}, fair, "recall is 76%; at least 77% is allowed"},
		"mean just met": {timing("1.118s"), fair, ""},
		"mean":          {timing("0"), fair, "the mean timing error is 1.118 s; at most 0 s is allowed"},
		"p95":           {timing("p95:1.5s"), fair, "the p95 timing error is 2 s"},
		"max":           {timing("max:2s"), fair, "the max timing error is 3 s"},
		"none reported": {Thresholds{Precision: new(0.0)}, empty, "no reported event"},
		"none true":     {Thresholds{Recall: new(0.0)}, empty, "no true event"},
		"none matched":  {timing("1s"), empty, "no event matches"},
	} {
		err := c.thresholds.judge(c.score, DefaultTolerance).Err()
		if (err == nil) != (c.missed == "") || err != nil && !strings.Contains(err.Error(), c.missed) {
			t.Errorf("%s: got %v, want %q", name, err, c.missed)
		}
	}
}

func TestBadTimingLimitsAreRefused(t *testing.T) {
	for _, text := range []string{"", "p99:1s", "max:", "-1s", "NaN", "soon"} {
		limit, err := ParseTimingLimit(text)
		if err == nil {
			t.Errorf("%q gives %v", text, limit)
		}
	}
}
