package report

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tracekit/tracekit/internal/bench/plan"
	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/broker"
)

// run makes up a run of a thousand messages. Its name is "FILE", "FILE: CASE" or ": CASE", and its settings are
// NAME=VALUE. The setting "on" is the kind of broker.
func run(name, settings string, p50, wireBytes int64) *result.Result {
	file, _, _ := strings.Cut(name, ": ")
	r := &result.Result{Name: strings.TrimPrefix(name, ": "), File: file, Valid: true, Raw: new(result.Raw)}
	r.Broker = broker.Description{Kind: "kafka"}
	r.Settings = plan.Values{}
	for setting := range strings.FieldsSeq(settings) {
		key, value, _ := strings.Cut(setting, "=")
		if key == "on" {
			r.Broker.Kind = value
		} else {
			r.Settings[key] = value
		}
	}
	r.Sent, r.Received = 1000, 1000
	if p50 > 0 {
		r.Measured, r.Seconds, r.MessagesPerSecond, r.WireBytesPerSecond = 1000, 2, 500, 500*wireBytes
		r.Latency.EndToEndFromDue = &result.Latency{P25: p50 / 2, P50: p50, P75: 2 * p50, P99: 9000}
	}
	return r
}

// textOf returns the words of a page of results.
func textOf(t *testing.T, series *result.Record) string {
	t.Helper()
	var page bytes.Buffer
	if err := writeResults(&page, series); err != nil {
		t.Fatal(err)
	}
	if garbage := regexp.MustCompile(`NaN|Inf\b|ZgotmplZ|<img|\b0 µs`).FindString(page.String()); garbage != "" {
		t.Errorf("the page holds %s", garbage)
	}
	return strings.Join(strings.Fields(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(page.String(), " ")), " ")
}

func TestCasesAreNamedByWhatDiffers(t *testing.T) {
	for _, c := range []struct {
		runs [][2]string
		want []caseName
	}{
		{[][2]string{{"alone", "acks=1"}}, []caseName{{"alone", ""}}},
		{
			[][2]string{{"a", "acks=1 compression=none"}, {"b", "acks=1 compression=zstd"}},
			[]caseName{{"compression=none", "file a"}, {"compression=zstd", "file b"}},
		},
		{
			[][2]string{{"a", "acks=1 path=records"}, {"b", "acks=all path=batches"}},
			[]caseName{{"acks=1", "path=records, file a"}, {"acks=all", "path=batches, file b"}},
		},
		{
			[][2]string{{"a", "acks=1 lz=0"}, {"b", "acks=0 lz=0"}, {"c", "acks=1 lz=4"}},
			[]caseName{{"acks=1, lz=0", "file a"}, {"acks=0", "file b"}, {"lz=4", "file c"}},
		},
		{
			[][2]string{{": A", "a=0 b=0 c=0 d=0 e=0"}, {": B", "a=1 b=1 c=1 d=1 e=1"}},
			[]caseName{{"A", "a=0, b=0, c=0, d=0, e=0"}, {"B", "a=1, b=1, c=1, d=1, e=1"}},
		},
		{[][2]string{{"a", ""}, {"b", "drop=1%"}}, []caseName{{"drop unset", "file a"}, {"drop=1%", "file b"}}},
		{[][2]string{{"before", "acks=1"}, {"after", "acks=1"}}, []caseName{{"before", ""}, {"after", ""}}},
		{[][2]string{{": A", "acks=1"}, {": B", "acks=0"}}, []caseName{{"A", "acks=1"}, {"B", "acks=0"}}},
		{[][2]string{{": acks=1", "acks=1"}, {": acks=0", "acks=0"}}, []caseName{{"acks=1", ""}, {"acks=0", ""}}},
		{
			[][2]string{{": light", "linger=0s"}, {": light", "on=mqtt"}},
			[]caseName{{"light, kafka", ""}, {"light, mqtt", ""}},
		},
		{[][2]string{{"old: A", ""}, {"new: A", ""}}, []caseName{{"A, old", ""}, {"A, new", ""}}},
	} {
		var runs []*result.Result
		for _, r := range c.runs {
			runs = append(runs, run(r[0], r[1], 1000, 100))
		}
		if got := nameCases(result.Compare(runs)); !slices.Equal(got, c.want) {
			t.Errorf("%q are named %q, want %q", c.runs, got, c.want)
		}
	}
}

func TestResultsSayByHowMuchAndWhetherThatIsNoise(t *testing.T) {
	none, zstd := run(": none", "", 1000, 300), run(": zstd", "", 1250, 100)
	once := textOf(t, result.NewSeries("", []*result.Result{none, zstd}))
	wantAll(t, once, `none 500 1 ms 9 ms 300 B`, `Against none .* zstd the same 25% higher the same 3.0× lower`,
		`Each case has one run, which cannot show the noise`)

	again := []*result.Result{run(": none", "", 1400, 300), run(": zstd", "", 1390, 100)}
	twice := textOf(t, result.NewSeries("", append(again, none, zstd)))
	wantAll(t, twice, `zstd the same 10% higher within the noise the same 3.0× lower A change is bold`)
	if strings.Contains(twice, "cannot show") || strings.Contains(once, "within the noise") {
		t.Error("the page is wrong about what the runs can show of their noise")
	}
}

func TestRunsThatLostMessagesOrMeasuredNothingAreMarked(t *testing.T) {
	lossy, silent := run(": lossy", "", 500, 0), run(": <img>", "", 0, 0)
	lossy.Received, lossy.Lost = 900, 100
	silent.Received, silent.Lost = 0, 1000
	series := result.NewSeries("", []*result.Result{
		silent, lossy, run(": sound", "", 1000, 100), run(": patchy", "", 0, 0), run(": patchy", "", 2000, 100),
	})
	series.Failed = []string{"refused"}
	wantAll(t, textOf(t, series),
		`lossy: lost 100 of 1,000 deliveries \(10%\)`, `lossy lost 100 500 500 µs 9 ms –`,
		`&lt;img&gt;: no message arrived`, `&lt;img&gt; measured nothing lost 1,000 – – – –`,
		`patchy measured nothing in 1 of 2 runs 500 2 ms`, `Against sound`, `refused: could not be run`,
	)
	wantAll(t, textOf(t, result.NewSeries("", []*result.Result{silent})), `measured nothing`)
}
