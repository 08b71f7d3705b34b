package replay_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

func TestAnOwnTableIsSentAsItsDescriptorSays(t *testing.T) {
	dataset := fixture.WeatherDataset(t, 20, true)
	rows := fixture.WeatherRows(dataset.Manifest().Date, 20)
	messages := messagesOf(t, dataset, replay.Options{Only: []string{"weather"}})
	if len(messages) != len(rows) {
		t.Fatalf("%d messages for %d rows", len(messages), len(rows))
	}
	for i, row := range rows {
		want := map[string]any{"time": row.Time.Format("2006-01-02T15:04:05.000Z")}
		for k, column := range fixture.Weather().Columns {
			if !column.Private {
				want[column.Name] = row.Values[k]
			}
		}
		wantJSON, _ := json.Marshal(want)
		var gotValue, wantValue any
		if err := errors.Join(
			json.Unmarshal([]byte(messages[i].value), &gotValue),
			json.Unmarshal(wantJSON, &wantValue),
		); err != nil {
			t.Fatal(err)
		}
		key := fmt.Sprint(row.Values[1], "/", row.Values[2])
		if m := messages[i]; m.key != key || int(m.partition) != i%4 || !reflect.DeepEqual(gotValue, wantValue) {
			t.Fatalf("got %v, want %s in partition %d with %s", m, key, i%4, wantJSON)
		}
	}
}

func TestAnOwnTableIsDelayedClonedAndResumed(t *testing.T) {
	dataset := fixture.WeatherDataset(t, 20, true)
	synctest.Test(t, func(t *testing.T) {
		var r recorder
		start := time.Now()
		r.play(t, dataset, replay.Options{Only: []string{"valley"}, Delay: true, Multiply: 2})
		if len(r.messages) != 80 || r.plan.Topics[0].Partitions != 8 {
			t.Fatalf("%d messages for %+v", len(r.messages), r.plan.Topics)
		}
		for i, m := range r.messages {
			delay := r.times[i].Sub(start) - m.eventTime().Sub(dataset.Manifest().Begin)
			if delay < 2*time.Second || delay > 3*time.Second || strings.Contains(m.key, "~copy2") != (m.partition >= 4) {
				t.Fatalf("%v left after %v", m, delay)
			}
		}
	})

	// Five topics take turns, which is one more than the built-in tables have.
	options := replay.Options{Partitioner: replay.RoundRobin, Partitions: 7, Rate: replay.MaxRate()}
	want := messagesOf(t, dataset, options)
	var j journal
	options.Resume = "name"
	for _, options.Messages = range []int64{int64(len(want) / 2), 0} {
		if _, err := run(t.Context(), dataset, &j, options); err != nil {
			t.Fatal(err)
		}
	}
	if !reflect.DeepEqual(j.committed, want) {
		t.Errorf("the resumed replay's %d messages differ from the %d of one run", len(j.committed), len(want))
	}
}

func TestAnOwnTableOfMovingSensors(t *testing.T) {
	date := time.Date(2026, 1, 15, 0, 0, 0, 0, time.UTC)
	source := &memorySource{manifest: schema.Manifest{
		Date: date, Begin: date, End: date.Add(time.Second), Sensors: schema.Sensors{PeriodMS: 1000},
		Own: []schema.Descriptor{{
			Name: "bikes",
			Columns: []schema.Column{
				{Name: "y", Kind: schema.Decimal}, {Name: "x", Kind: schema.Decimal}, {Name: "bike", Kind: schema.Text},
			},
			Key:       []string{"bike"},
			Moving:    &schema.Moving{Lat: "y", Lon: "x"},
			Partition: schema.Partition{Count: 3},
		}},
	}}
	builder := schema.NewBuilder(source.manifest.Descriptor(schema.OwnTable(0)))
	for i := range 30 {
		row := schema.Row{Time: source.manifest.End, Values: []any{float64(i), 1.0, fmt.Sprint("b", i)}}
		if err := builder.Add(row); err != nil {
			t.Fatal(err)
		}
	}
	source.batch = builder.Batch()

	used := map[int32]bool{}
	for _, m := range messagesOf(t, source, replay.Options{}) {
		used[m.partition] = true
	}
	if len(used) != 3 {
		t.Errorf("the partitions in use are %v", used)
	}
	box := &schema.Bounds{South: 5, North: 9, West: 0, East: 2}
	got := messagesOf(t, source, replay.Options{Only: []string{"b4,b5"}, Box: box, Laps: 2})
	if len(got) != 2 || got[0].key != "b5" || got[1].key != "b5~lap2" || got[0].partition != got[1].partition {
		t.Errorf("got %v", got)
	}
}

func TestErrorsHaveTheirSentinels(t *testing.T) {
	dataset := fixture.WeatherDataset(t, 5, false)
	play := func(sink replay.Sink, options replay.Options) error {
		options.Rate = replay.MaxRate()
		_, err := run(t.Context(), dataset, sink, options)
		return err
	}
	discard := replay.Lines(io.Discard)
	wantError(t, play(discard, replay.Options{Format: replay.M50JSON}), "has no message for the table weather")

	var j journal
	if err := play(&j, replay.Options{Resume: "name"}); err != nil {
		t.Fatal(err)
	}
	silent := &recorder{deliver: func(int, func(int, error)) {}}
	for sentinel, err := range map[error]error{
		replay.ErrOptions:       play(discard, replay.Options{Multiply: -1}),
		replay.ErrNothingToSend: play(discard, replay.Options{Box: &schema.Bounds{North: 1, East: 1}}),
		replay.ErrTimeout:       play(silent, replay.Options{Timeout: time.Millisecond}),
		replay.ErrCannotResume:  play(&j, replay.Options{Resume: "name", Seed: 2}),
	} {
		if !errors.Is(err, sentinel) {
			t.Errorf("got %v, want %v", err, sentinel)
		}
	}
}

func TestRateAccessors(t *testing.T) {
	for r, want := range map[replay.Rate]string{
		{}:               "1 true 0 false false",
		rate("0.5x"):     "0.5 true 0 false false",
		rate("5000/s"):   "0 false 5000 true false",
		replay.MaxRate(): "0 false 0 false true",
	} {
		multiple, isMultiple := r.Multiple()
		perSecond, isPerSecond := r.PerSecond()
		if got := fmt.Sprint(multiple, isMultiple, perSecond, isPerSecond, r.IsMax()); got != want {
			t.Errorf("%v: got %s, want %s", r, got, want)
		}
	}
}

// A program's own tests cannot reach the sleeper, and may still run a paced replay under synctest.
func TestTheSystemsSleeperEndsUnderAFakeClock(t *testing.T) {
	dataset := fixture.WeatherDataset(t, 5, false)
	synctest.Test(t, func(t *testing.T) {
		summary, err := replay.Run(t.Context(), dataset, replay.Lines(io.Discard), replay.Options{})
		if err != nil || summary.Elapsed != 5*time.Second {
			t.Errorf("it took %v, with the error %v", summary.Elapsed, err)
		}
	})
}

// pieces is a source that cuts each of its batches into seconds.
type pieces struct {
	manifest schema.Manifest
	batches  map[schema.Table]*schema.Batch
}

func (s *pieces) Manifest() *schema.Manifest { return &s.manifest }

func (s *pieces) Batches(_ context.Context, t schema.Table, after, through time.Time) iter.Seq2[*schema.Batch, error] {
	return func(yield func(*schema.Batch, error) bool) {
		for at := after; at.Before(through); at = at.Add(time.Second) {
			if !yield(s.batches[t].Between(at, at.Add(time.Second)), nil) {
				return
			}
		}
	}
}

func TestASourceOfProbesAndAnOwnTableIsSentWholeAndInOrder(t *testing.T) {
	date := fixture.Manifest().Date
	source := &pieces{manifest: schema.Manifest{
		Date: date, Begin: date, End: date.Add(6 * time.Second),
		Sensors: schema.Sensors{PeriodMS: 1000, Probes: schema.Fleet{Sources: 1}},
		Own:     []schema.Descriptor{fixture.Weather()},
	}}
	weather := schema.NewBuilder(source.manifest.Descriptor(schema.OwnTable(0)))
	probes := schema.NewBuilder(source.manifest.Descriptor(schema.Probes))
	for i, row := range fixture.WeatherRows(date, 6) {
		fix := schema.Fix{Time: row.Time, ProbeID: fmt.Sprint(i)}
		if err := errors.Join(weather.Add(row), probes.Add(fix)); err != nil {
			t.Fatal(err)
		}
	}
	source.batches = map[schema.Table]*schema.Batch{schema.OwnTable(0): weather.Batch(), schema.Probes: probes.Batch()}
	messages := messagesOf(t, source, replay.Options{})
	inOrder := slices.IsSortedFunc(messages, func(a, b sent) int { return a.eventTime().Compare(b.eventTime()) })
	if len(messages) != 48 || !inOrder {
		t.Errorf("got %d messages: %v", len(messages), messages)
	}
}
