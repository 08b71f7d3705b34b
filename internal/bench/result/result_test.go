package result

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"testing"
	"testing/quick"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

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
			isNew := both.add(int64(n % 64))
			if isNew == seen[n%64] {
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

// Whenever two members forget, their merged count is a plain set's unless it says that it is approximate.
func TestStreamsThatForgetAgreeWithASet(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	exact := 0
	for round := range 5000 {
		var members [2]Stream
		var deliveries, repeats int64
		seen := map[int64]bool{}
		disorder := 1 + random.Int64N(8)
		for step := range random.Int64N(30) {
			s := &members[random.IntN(2)]
			n := step + random.Int64N(disorder)
			deliveries++
			seen[n] = true
			isNew := s.Add(n)
			if !isNew {
				repeats++
			}
			if random.IntN(10) == 0 {
				s.forgetBefore(random.Int64N(step + 1))
			}
		}
		s := &members[0]
		repeats += s.merge(&members[1])
		distinct := int64(len(seen))
		agrees := s.count() == distinct || s.count() > distinct && s.Earlier.Approximate
		if !s.valid() || s.count()+repeats != deliveries || !agrees {
			t.Fatalf("round %d: %+v and %d repeats, for %d numbers in %d deliveries",
				round, s, repeats, distinct, deliveries)
		}
		if s.Earlier.Count > 0 && !s.Earlier.Approximate {
			exact++
		}
	}
	if exact < 100 {
		t.Errorf("only %d rounds forgot and stayed exact", exact)
	}
}

func TestALongTimelineStaysSmallAndWhole(t *testing.T) {
	line := NewTimelineBuilder()
	for second := range int64(86_400) {
		line.at(1798193709e6 + second*1e6).arrived += 3
	}
	merged := NewTimelineBuilder()
	var total int64
	merged.merge(line.Timeline())
	for _, s := range merged.Timeline().Slices {
		total += s.Arrived
	}
	if n := len(merged.slices); total != 3*86_400 || n > maxSlices || n < maxSlices/2 {
		t.Errorf("%d messages in %d slices", total, n)
	}
}

// The file was written by format version 1, and must never change.
func TestFormat1StillOpens(t *testing.T) {
	r := must(Read("testdata/format-1.json")).Result
	stored, topics := r.Figures, r.Topics
	r.Compute()
	if !reflect.DeepEqual(r.Figures, stored) || !reflect.DeepEqual(r.Topics, topics) || r.Lost == 0 {
		t.Errorf("its raw data gives %+v, and it says %+v", r.Figures, stored)
	}
}

func FuzzRecord(f *testing.F) {
	f.Add(must(os.ReadFile("testdata/format-1.json")))
	for _, damage := range []func(*Raw){
		func(e *Raw) { e.Senders[0].Topics[0].Messages, e.Senders[0].Topics[1].Messages = 0, 0 },
		func(e *Raw) { e.Readers[0].Topics[0].Streams[0].Numbers = ranges{{1e6, 0}} },
		func(e *Raw) {
			e.Senders = nil
			e.Readers[0].Topics[0].Streams[0].Numbers = ranges{{0, 1e6}, {0, 1e6}}
		},
	} {
		record := must(Read("testdata/format-1.json"))
		damage(record.Raw)
		f.Add(must(json.Marshal(record)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		record, err := parse(data)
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
	r := must(Read("testdata/format-1.json")).Result
	r.Name = "=1+1"
	r.Settings["only"] = `@a,"b"`
	var text bytes.Buffer
	if err := WriteCSV(&text, []*Result{r}); err != nil {
		t.Fatal(err)
	}
	rows := must(csv.NewReader(&text).ReadAll())
	cell := func(name string) string { return rows[1][slices.Index(rows[0], name)] }
	if len(rows) != 2+len(r.Topics) || cell("name") != "'=1+1" || cell("setting_only") != `'@a,"b"` ||
		cell("end_to_end_from_due_p99_us") != fmt.Sprint(r.Latency.EndToEndFromDue.P99) {
		t.Error(rows[:2])
	}
}
