package replay_test

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

// hourly has one row an hour for each of some ids. Its table has no key unless keyed is set.
func hourly(t *testing.T, hours int, keyed bool, ids ...string) *datasets.Dataset {
	d := schema.Descriptor{Name: "counts", Real: true, Columns: []schema.Column{{Name: "site", Kind: schema.Text}}}
	if keyed {
		d.Key = []string{"site"}
	}
	var rows []schema.Row
	for hour := range hours {
		for _, id := range ids {
			rows = append(rows, schema.Row{Time: fixture.Monday.Add(time.Duration(hour) * time.Hour), Values: []any{id}})
		}
	}
	return fixture.WriteOwn(t, fixture.RealManifest(time.Hour, d), rows)
}

func TestFaultsHitEqualRowsOneByOne(t *testing.T) {
	for _, keyed := range []bool{false, true} {
		for _, clones := range []int{1, 100} {
			d := hourly(t, 1, keyed, slices.Repeat([]string{"same"}, 10_000/clones)...)
			summary := new(recorder).play(t, d, replay.Options{
				Rate: rate("max"), Multiply: clones, Drop: 0.1, Duplicate: 0.1, Late: 0.1, LateBy: time.Minute,
			})
			// The last two meet only the nine in ten that are not dropped.
			for _, off := range []int64{summary.Dropped - 1000, summary.Duplicated - 900, summary.Late - 900} {
				if off < -120 || off > 120 {
					t.Errorf("with a key %t and %d clones: %+v", keyed, clones, summary)
				}
			}
		}
	}
}

func TestADayOfHourlyRowsHasLapsOfADay(t *testing.T) {
	d := hourly(t, 72, true, "a")
	tuesday := fixture.Monday.AddDate(0, 0, 1)
	for _, options := range []replay.Options{
		{BeginAt: tuesday, EndAt: tuesday.AddDate(0, 0, 1), Laps: 3},
		{Begin: 24 * time.Hour, End: 48 * time.Hour, Laps: 3},
		{Begin: 24 * time.Hour, End: 47*time.Hour + time.Minute, Laps: 3},
	} {
		messages := messagesOf(t, d, options)
		if len(messages) != 72 {
			t.Fatalf("%d messages under %+v", len(messages), options)
		}
		for i, m := range messages {
			if m.key != "a" || !m.eventTime().Equal(tuesday.Add(time.Duration(i)*time.Hour)) {
				t.Fatalf("message %d is %v under %+v", i, m, options)
			}
		}
	}
}

func TestALapLongerThanAnEndlessReplayIsSentOnce(t *testing.T) {
	rows := []schema.Row{{Time: fixture.Monday}, {Time: fixture.Monday.AddDate(80, 0, 0)}}
	d := fixture.WriteOwn(t, fixture.RealManifest(time.Second, schema.Descriptor{Name: "far", Real: true}), rows)
	if messages := messagesOf(t, d, replay.Options{Laps: replay.Forever}); len(messages) != 2 {
		t.Errorf("got %v", messages)
	}
}

func TestMaxGapShortensTheWaitAndWallTimesFollow(t *testing.T) {
	d := hourly(t, 5, true, "a")
	synctest.Test(t, func(t *testing.T) {
		var r recorder
		start := time.Now().Add(time.Millisecond) // The first row comes this long after the begin.
		r.play(t, d, replay.Options{MaxGap: 2 * time.Second, EventTime: replay.Wall})
		for i := range 5 {
			want := start.Add(time.Duration(i) * 2 * time.Second)
			if !r.times[i].Equal(want) || !r.messages[i].eventTime().Equal(want) {
				t.Errorf("%v left at %v, want %v", r.messages[i], r.times[i], want)
			}
		}
	})
}

func TestAYearOfHourlyRowsDoesNotWaitForTheBrokerEachHour(t *testing.T) {
	d := hourly(t, 365*24, true, "a")
	synctest.Test(t, func(t *testing.T) {
		r := recorder{deliver: func(count int, settle func(int, error)) {
			time.AfterFunc(time.Second, func() { settle(count, nil) })
		}}
		summary := r.play(t, d, replay.Options{Rate: rate("max")})
		if summary.Acknowledged != 365*24 || summary.Elapsed != time.Second {
			t.Errorf("%d messages took %v on the fake clock", summary.Acknowledged, summary.Elapsed)
		}
	})
}

func TestOnlyFindsRealIDsWithCommasAndSpaces(t *testing.T) {
	d := hourly(t, 1, true, "A40, north", " padded", "a", "b", "c")
	for _, c := range []struct{ only, want []string }{
		{[]string{"A40, north"}, []string{"A40, north"}},
		{[]string{"a, b", " padded", "A40, north"}, []string{"A40, north", " padded", "a", "b"}},
	} {
		var keys []string
		for _, m := range messagesOf(t, d, replay.Options{Only: c.only}) {
			keys = append(keys, m.key)
		}
		if !slices.Equal(keys, c.want) {
			t.Errorf("%q gives %q", c.only, keys)
		}
	}
}

func TestWhatCannotApplyToRealDataIsRefused(t *testing.T) {
	keyed, keyless := hourly(t, 2, true, "a"), hourly(t, 2, false, "a")
	for _, c := range []struct {
		source  replay.Source
		options replay.Options
		says    string
	}{
		{keyed, replay.Options{Format: replay.M50JSON}, "choose another format"},
		{keyed, replay.Options{Box: &schema.Bounds{North: 1, East: 1}}, "--bbox needs positions"},
		{keyed, replay.Options{Only: []string{"a,z"}}, `"z", which is no table or id of this dataset: name a table ("counts"), or a value of the column site`},
		{keyed, replay.Options{Topics: map[schema.Table]string{schema.Probes: "gps"}}, `--topic names "probes"`},
		{keyed, replay.Options{Begin: 9 * time.Hour}, "a time without a date counts from its start"},
		{keyed, replay.Options{EndAt: fixture.Monday}, "no row falls between"},
		{keyless, replay.Options{Only: []string{"a"}}, "import it with --id"},
		{keyless, replay.Options{Pseudonymize: true}, "import it with --id"},
	} {
		c.options.Rate = rate("max")
		_, err := run(t.Context(), c.source, new(recorder), c.options)
		wantError(t, err, c.says)
	}
}

func TestWarningsOfRealData(t *testing.T) {
	keyless, numbered := hourly(t, 2, false, "a"), fixture.KindsDataset(t, 10)
	for _, c := range []struct {
		source  replay.Source
		options replay.Options
		says    string
	}{
		{keyless, replay.Options{}, "the rows are at least 1h0m0s apart"},
		{keyless, replay.Options{MaxGap: time.Second}, ""},
		{keyless, replay.Options{Rate: rate("3600x")}, ""},
		{keyless, replay.Options{Rate: rate("max"), Delay: true}, "--delay does nothing"},
		{keyless, replay.Options{Rate: rate("max"), Shards: 2}, "one shard sends all of it"},
		{numbered, replay.Options{Rate: rate("max"), Partitions: 1, Format: replay.Avro, Multiply: 2}, "id is a string"},
		{numbered, replay.Options{Rate: rate("max"), Partitions: 1, Format: replay.Avro}, ""},
	} {
		synctest.Test(t, func(t *testing.T) {
			var warnings string
			c.options.Warn = func(text string) { warnings += text }
			new(recorder).play(t, c.source, c.options)
			if !strings.Contains(warnings, c.says) || c.says == "" && warnings != "" {
				t.Errorf("got the warnings %q, want %q", warnings, c.says)
			}
		})
	}
}

// No release has frozen format 2 yet. From the first that does, these hashes must hold for ever.
func TestFrozenFormat2(t *testing.T) {
	d, err := datasets.Open("../datasets/testdata/format-2.zip")
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	for want, options := range map[string]replay.Options{
		"3c36e91fa28c0313": {Format: replay.JSON},
		"5225868d4777970f": {Format: replay.Avro},
		"ba349dfd526167ef": {Format: replay.Protobuf},
		"ff3d28c0e3c59512": {
			BeginAt: fixture.Monday.Add(time.Minute), Laps: 2, Multiply: 2, Pseudonymize: true, Spread: true,
			Drop: 0.1, Duplicate: 0.1, Late: 0.1, LateBy: time.Minute, Seed: 1,
		},
	} {
		hash := sha256.New()
		for _, m := range messagesOf(t, d, options) {
			fmt.Fprintf(hash, "%d %x %x\n", m.partition, m.key, m.value)
		}
		if got := fmt.Sprintf("%.8x", hash.Sum(nil)); got != want {
			t.Errorf("got the hash %s, want %s", got, want)
		}
	}
}
