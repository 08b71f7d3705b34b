package bench

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/quick"
)

func TestRangesAreASet(t *testing.T) {
	err := quick.Check(func(first, second []uint8) bool {
		var a, b, both ranges
		seen := map[uint8]bool{}
		for _, n := range first {
			a.add(int64(n % 64))
		}
		for _, n := range second {
			b.add(int64(n % 64))
		}
		for _, n := range slices.Concat(first, second) {
			if both.add(int64(n%64)) == seen[n%64] {
				return false
			}
			seen[n%64] = true
		}
		return both.count() == int64(len(seen)) && slices.Equal(a.union(b), both)
	}, &quick.Config{MaxCount: 2000})
	if err != nil {
		t.Error(err)
	}
}

func TestALongTimelineStaysSmallAndWhole(t *testing.T) {
	line := newTimeline()
	for second := range int64(86_400) {
		line.at(1798193709e6 + second*1e6).arrived += 3
	}
	merged, total := newTimeline(), int64(0)
	merged.merge(line.save())
	for _, s := range merged.save().Slices {
		total += s.Arrived
	}
	if n := len(merged.slices); total != 3*86_400 || n > maxSlices || n < maxSlices/2 {
		t.Errorf("%d messages in %d slices", total, n)
	}
}

func TestTheEstimateFollowsADriftingClock(t *testing.T) {
	var worst int64
	o := &offsets{shards: map[int32]*estimate{}}
	offset := func(now int64) int64 { return 500_000 + now/25_000 } // 40 parts in a million
	for now := int64(0); now < 3600e6; now += 1e6 {
		there, back := 200+now/1e6*7919%3000, 200+now/1e6*104729%2000
		o.note(0, now, now+there+offset(now), now+there+back)
		e := o.of(0)
		miss := max(e.Offset-offset(now), offset(now)-e.Offset)
		if worst = max(worst, miss); miss > e.uncertainty(now+there+back)+1 {
			t.Fatalf("at %d the estimate is off by %d, and claims %d", now, miss, e.uncertainty(now))
		}
	}
	if worst > 2000 {
		t.Errorf("off by up to %d µs", worst)
	}
}

func TestFindMax(t *testing.T) {
	bound := must(ParseBound("p50:10ms"))
	for _, capacity := range []int64{0, 1, 7, 999, 1000, 123_456, 2e9} {
		steps := 0
		s := must(FindMax(bound, 1000, func(rate int64) (*Result, error) {
			steps++
			h := newRecorder(fineDigits)
			h.add(map[bool]int64{true: 9000, false: 11_000}[rate <= capacity || rate > 2*capacity], 1) // far past it, only the rate shows
			return &Result{Valid: true, Figures: Figures{MessagesPerSecond: float64(min(rate, capacity))}, Evidence: &Evidence{Readers: []*Reader{{}}, Samples: []*Samples{{FromDue: h.save()}}}}, nil
		}))
		if steps > 12 || s.Held > capacity || s.Failed != 0 && (s.Failed <= capacity || float64(s.Failed) > max(1.1*float64(s.Held), float64(s.Held+1))) || s.Failed == 0 && capacity < 1e9 {
			t.Errorf("capacity %d: %+v after %d steps", capacity, s, steps)
		}
	}
}

func anyButBad(name, value string) error {
	if name == "bad" || value == "" || name != "rate" && name != "acks" && name != "pad" {
		return errors.New("no such setting")
	}
	return nil
}

const somePlan = `title: Two by two
repeats: 3
settings: &base {rate: 1x, pad: 5}
cases:
  - {name: plain}
  - {<<: *base, name: fast, rate: max}
matrix:
  acks: [all, 1]
`

func TestPlan(t *testing.T) {
	plan := must(parsePlan([]byte(somePlan), anyButBad))
	if got := fmt.Sprint(plan.Title, plan.Repeats, plan.Trials); got != "Two by two3 [{plain acks=all map[acks:all pad:5 rate:1x]} {plain acks=1 map[acks:1 pad:5 rate:1x]} "+
		"{fast acks=all map[acks:all pad:5 rate:max]} {fast acks=1 map[acks:1 pad:5 rate:max]}]" {
		t.Error(got)
	}
	if got := strings.Join(Interleave([]string{"a", "b", "c"}, 3), ""); got != "abccbaabc" {
		t.Error(got)
	}
	many := "[0"
	for i := range 101 {
		many += fmt.Sprint(", ", i+1)
	}
	many += "]"
	for text, want := range map[string]string{
		"": "empty", "- a": "line 1: a plan takes", "matrx: {}": "did you mean matrix", "rate: 1x": "under settings", "repeats: 0": "repeats is",
		"settings:\n  bad: 1": "line 2: no such", "settings: {rate: [1x, 2x]}": "under matrix", "settings: {rate: 1x, rate: 2x}": "already defined",
		"matrix: {pad: [16,384, 32,768]}": "a comma parts", "settings: {rate: 1,000/s}": "a comma parts", "matrix: {pad: [1, 1]}": "twice", "to: a:1": "command line",
		"cases: {name: a}": "dash", "cases: [{name: a}, {name: a}]": "its own", "matrix: {rate: []}": "from 1 to",
		"cases: [{rate: 1x}]\nmatrix: {rate: [2x]}": "keep one", "matrix: {rate: " + many + ", pad: " + many + "}": "10,000",
	} {
		if _, err := parsePlan([]byte(text), anyButBad); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q gave %v, want %q", text, err, want)
		}
	}
}

func FuzzPlan(f *testing.F) {
	f.Add(somePlan)
	f.Fuzz(func(t *testing.T, text string) {
		if plan, err := parsePlan([]byte(text), anyButBad); err == nil && (len(plan.Trials) == 0 || len(plan.Trials) > MaxRuns || plan.Repeats < 1) {
			t.Errorf("%+v", plan)
		}
	})
}

// The file was written by format version 1, and must never change.
func TestFormat1StillOpens(t *testing.T) {
	r := must(ReadRecord("testdata/format-1.json")).Result
	stored, topics := r.Figures, r.Topics
	if r.conclude(); !reflect.DeepEqual(r.Figures, stored) || !reflect.DeepEqual(r.Topics, topics) || r.Lost == 0 {
		t.Errorf("its evidence gives %+v, and it says %+v", r.Figures, stored)
	}
}

func FuzzRecord(f *testing.F) {
	f.Add(must(os.ReadFile("testdata/format-1.json")))
	for _, damage := range []func(*Evidence){
		func(e *Evidence) { e.Senders[0].Topics[0].Messages, e.Senders[0].Topics[1].Messages = 0, 0 },
		func(e *Evidence) { e.Readers[0].Topics[0].Streams[0].Numbers = ranges{{1e6, 0}} },
		func(e *Evidence) {
			e.Senders, e.Readers[0].Topics[0].Streams[0].Numbers = nil, ranges{{0, 1e6}, {0, 1e6}}
		},
	} {
		record := must(ReadRecord("testdata/format-1.json"))
		damage(record.Evidence)
		f.Add(must(json.Marshal(record)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		record, err := parseRecord(data)
		if err != nil {
			return
		}
		_, _ = record.Plan()
		merged, err := Merge(record.All())
		if err == nil && (merged.Received < 0 || merged.Received > merged.Expected) {
			t.Errorf("%d received of %d expected", merged.Received, merged.Expected)
		}
	})
}

func TestCSVKeepsTextAsText(t *testing.T) {
	r := must(ReadRecord("testdata/format-1.json")).Result
	r.Name, r.Settings["only"] = "=1+1", `@a,"b"`
	var text bytes.Buffer
	if err := WriteCSV(&text, []*Result{r}); err != nil {
		t.Fatal(err)
	}
	rows := must(csv.NewReader(&text).ReadAll())
	cell := func(name string) string { return rows[1][slices.Index(rows[0], name)] }
	if len(rows) != 2+len(r.Topics) || cell("name") != "'=1+1" || cell("setting_only") != `'@a,"b"` || cell("end_to_end_from_due_p99_us") != fmt.Sprint(r.Latency.EndToEndFromDue.P99) {
		t.Error(rows[:2])
	}
}
