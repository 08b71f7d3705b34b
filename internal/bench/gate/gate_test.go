package gate

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tracekit/tracekit/internal/bench/plan"
	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/broker"
)

type change = func(*result.Result)

// run returns a sound run of 100 messages at 1,000 a second, which all took the same time.
func run(micros int64, changes ...change) *result.Result {
	recorder := result.NewRecorder()
	recorder.Add(micros, 100)
	r := &result.Result{
		Valid:  true,
		Broker: broker.Description{Kind: "kafka", Address: "a"},
		Raw:    &result.Raw{Readers: []*result.Reader{{}}, Samples: []*result.Samples{{FromDue: recorder.Histogram()}}},
	}
	r.Measured = 100
	r.MessagesPerSecond = 1000
	r.Latency.EndToEndFromDue = &result.Latency{P50: micros, P99: micros}
	for _, apply := range changes {
		apply(r)
	}
	return r
}

func named(name string) change      { return func(r *result.Result) { r.Name = name } }
func atRate(rate float64) change    { return func(r *result.Result) { r.MessagesPerSecond = rate } }
func invalid(r *result.Result)      { r.Invalidate("it was late") }
func unmeasured(r *result.Result)   { r.Figures = result.Figures{} }
func unsampled(r *result.Result)    { r.Raw.Samples = nil }
func skewed(r *result.Result)       { r.Negative = 51 }
func rightAnswers(r *result.Result) { r.Answers = &result.Answers{Correct: 100} }
func extraAnswer(r *result.Result)  { r.Answers = &result.Answers{Correct: 100, Extra: 1} }

func on(kind, address string) change {
	return func(r *result.Result) { r.Broker = broker.Description{Kind: kind, Address: address} }
}

func losing(lost, dropped int64) change {
	return func(r *result.Result) {
		r.Lost = lost
		r.Injected.Dropped = dropped
	}
}

func series(runs ...*result.Result) *result.Record { return result.NewSeries("", runs) }

func search(held, failed int64, ownLimit bool) *result.Record {
	record := series(run(100), run(100, invalid))
	record.Search = &result.Search{Held: held, Failed: failed, OwnLimit: ownLimit}
	return record
}

func against(t *testing.T, before *result.Record) *Gates {
	t.Helper()
	b, err := newBaseline(before, DefaultRegression, before.Search != nil)
	if err != nil {
		t.Fatal(err)
	}
	return &Gates{settings: Settings{Baseline: "before.json"}, baseline: b}
}

// wantVerdict expects a record to pass if missed is empty, and otherwise to fail with that text.
func wantVerdict(t *testing.T, name string, g *Gates, record *result.Record, missed string) {
	t.Helper()
	err := g.Apply(record, nil)
	passes := missed == ""
	if record.Gates.Passed != passes || (err == nil) != passes || err != nil && !strings.Contains(err.Error(), missed) {
		t.Errorf("%s: passed is %t, with the error %v; want %q", name, record.Gates.Passed, err, missed)
	}
}

func TestBounds(t *testing.T) {
	incomplete := series(run(100))
	incomplete.Failed = []string{"zstd"}
	g := &Gates{settings: Settings{Bounds: []result.Bound{{Percentile: 50, Micros: 500}, {Percentile: 99, Micros: 1000}}}}
	for name, c := range map[string]struct {
		record *result.Record
		missed string
	}{
		"at the bound":       {result.NewRecord(run(500)), ""},
		"over the first":     {series(run(501)), "missed 1 gate:\n  p50 is 501 µs; at most 500 µs is allowed"},
		"one slow repeat":    {series(run(100), run(100), run(1001)), "missed 1 gate:\n  p99 is 1,001 µs"},
		"one slow case":      {series(run(100, named("a")), run(600, named("b"))), "missed 1 gate:\n  b: p50"},
		"one invalid repeat": {series(run(100), run(100, invalid)), "invalid: it was late"},
		"one empty repeat":   {series(run(100), run(100, unmeasured)), "no latency or rate"},
		"no samples":         {series(run(100, unsampled)), "p99 was not measured"},
		"a NaN":              {series(run(100, atRate(math.NaN()))), "no latency or rate"},
		"dropped on purpose": {series(run(100, losing(3, 3))), ""},
		"lost":               {series(run(100, losing(4, 3))), "lost 1 message;"},
		"clocks apart":       {series(run(0, skewed)), "clocks disagree"},
		"early answers":      {series(run(0, skewed, rightAnswers)), ""},
		"an extra answer":    {series(run(100, extraAnswer)), "1 extra"},
		"a case not run":     {incomplete, "zstd: it could not be run"},
		"no run":             {series(), "nothing to check"},
	} {
		wantVerdict(t, name, g, c.record, c.missed)
	}
}

func TestBaselines(t *testing.T) {
	one := series(run(1000))
	noisy := series(run(900), run(1000), run(1300))
	cases := series(run(100, named("fast")), run(1000, named("slow")))
	kinds := series(run(100, on("kafka", "a")), run(1000, on("mqtt", "b")))
	clusters := series(run(100, on("kafka", "a")), run(1000, on("kafka", "b")))
	for name, c := range map[string]struct {
		before, now *result.Record
		missed      string
	}{
		"better":               {one, series(run(10, atRate(5000))), ""},
		"just tolerated":       {one, series(run(1100, atRate(900))), ""},
		"slower":               {one, series(run(1101)), "p99 is 1,101 µs against 1,000 µs (10% higher); at most 1,100 µs is allowed"},
		"fewer":                {one, series(run(1000, atRate(899))), "the rate is 899/s against 1,000/s (10% lower); at least 900/s is allowed"},
		"in its noise":         {noisy, series(run(1300)), ""},
		"in our noise":         {one, series(run(1000), run(1500), run(1600)), ""},
		"beyond the noise":     {noisy, series(run(1301), run(1400)), "against 1,000 µs ±20%"},
		"noise of a bad run":   {series(run(1000), run(2000, invalid)), series(run(1500)), "against 1,000 µs ("},
		"faster, but lossy":    {one, series(run(10, losing(1, 0))), "lost 1 message"},
		"cases, reordered":     {cases, series(run(1000, named("slow")), run(100, named("fast"))), ""},
		"cases, swapped":       {cases, series(run(100, named("slow")), run(1000, named("fast"))), "fast: p50"},
		"a new case":           {cases, series(run(1, named("new"))), `new: the baseline has no such case, only "fast"`},
		"a bad case":           {series(run(9, named("a"), invalid), run(9)), series(run(1, named("a"))), "no figures to trust"},
		"a moved broker":       {one, series(run(1000, on("kafka", "z"))), ""},
		"kinds, moved":         {kinds, series(run(1000, on("mqtt", "y")), run(100, on("kafka", "z"))), ""},
		"one of the kinds":     {kinds, series(run(1000, on("kafka", "b"))), "against 100 µs"},
		"a new kind":           {one, series(run(1), run(1, on("mqtt", "b"))), "1 gate:\n  mqtt: the baseline has no such"},
		"one of the clusters":  {clusters, series(run(1000, on("kafka", "b"))), ""},
		"neither cluster":      {clusters, series(run(1, on("kafka", "z"))), "no such case"},
		"search, tolerated":    {search(1000, 1090, false), search(900, 950, true), ""},
		"search, lower":        {search(1000, 1090, false), search(800, 870, false), "the highest rate is 800/s against 1,000/s"},
		"search, overlapping":  {search(10, 11, false), search(8, 11, false), ""},
		"search, at own limit": {search(10, 11, false), search(8, 11, true), "at least 9/s"},
		"search, with no rate": {search(1, 2, false), search(0, 2, false), "no rate kept to"},
	} {
		wantVerdict(t, name, against(t, c.before), c.now, c.missed)
	}
}

func TestANaNIsNeitherToleratedNorNoise(t *testing.T) {
	nan := result.Spread{Median: math.NaN(), Min: math.NaN(), Max: math.NaN()}
	for _, f := range []figure{throughput, p99} {
		check := f.compare(result.Spread{Median: 1, Min: 1, Max: 1}, nan, DefaultRegression)
		if check.Passed || check.Measured != nil {
			t.Errorf("got %+v", check)
		}
	}
}

func TestUselessBaselinesAreRefused(t *testing.T) {
	for want, c := range map[string]struct {
		record     *result.Record
		regression float64
		isSearch   bool
	}{
		"it was late":      {record: series(run(1, invalid))},
		"no latency":       {record: series(run(1, unmeasured))},
		"lost 2 messages":  {record: series(run(1, losing(2, 0)))},
		"it is a search":   {record: search(1, 2, false)},
		"it is no search":  {record: series(run(1)), isSearch: true},
		"no rate kept":     {record: search(0, 1, false), isSearch: true},
		"--max-regression": {record: search(1, 2, false), regression: 1, isSearch: true},
	} {
		_, err := newBaseline(c.record, c.regression, c.isSearch)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnUnlikeBaselineIsWarnedOf(t *testing.T) {
	unlike := func(r *result.Result) {
		r.Settings = plan.Values{"rate": "max"}
		r.Digest = "tk1:0"
		r.Machines = []result.Machine{{CPU: "Z80", Cores: 1, MemoryBytes: 64000, System: "cpm"}}
		r.Broker.Kind = "mqtt"
	}
	g := against(t, series(run(100, unlike), run(100, unlike, invalid), run(100, named("gone"))))
	record := series(run(100))
	wantVerdict(t, "unlike", g, record, "")
	want := []string{
		"the baseline differs in --rate: max then, none now",
		"the baseline differs in its dataset: tk1:0 then, none now",
		"the baseline differs in its machine: Z80 (1 core, 64.0 kB, cpm) then, none now",
		"the baseline differs in what it measured: mqtt then, kafka now",
		`left out 1 run of the baseline's case "mqtt", whose figures cannot be trusted`,
		`nothing was compared with the baseline's case "gone on kafka"`,
	}
	if !slices.Equal(record.Gates.Warnings, want) {
		t.Errorf("got %q", record.Gates.Warnings)
	}
}

func TestAnInterruptedSeriesHasNotPassed(t *testing.T) {
	record := series(run(100))
	err := against(t, series(run(100))).Apply(record, context.Canceled)
	if record.Gates.Passed || !errors.Is(err, context.Canceled) {
		t.Errorf("passed is %t, with the error %v", record.Gates.Passed, err)
	}
}

func TestWithoutGatesThereIsNoVerdict(t *testing.T) {
	record := series(run(100, invalid, losing(1, 0)))
	err := new(Gates).Apply(record, nil)
	if err != nil || record.Gates != nil {
		t.Errorf("got %+v and %v", record.Gates, err)
	}
}
