package replay_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"iter"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

// repartitioned is a dataset as if its parts had another number of rows.
type repartitioned struct {
	replay.Source
	rows int
}

func (s repartitioned) Batches(
	ctx context.Context, t schema.Table, after, through time.Time,
) iter.Seq2[*schema.Batch, error] {
	return func(yield func(*schema.Batch, error) bool) {
		for batch, err := range s.Source.Batches(ctx, t, time.Time{}, time.Time{}) {
			if err != nil {
				yield(nil, err)
				return
			}
			whole := (*table.Batch)(batch)
			for start := 0; start < whole.Len(); start += s.rows {
				part := whole.Slice(start, min(start+s.rows, whole.Len()))
				part.SetNext(part.Times()[part.Len()-1])
				from, to := part.Between(after.UnixMilli(), through.UnixMilli())
				if from < to && !yield((*schema.Batch)(part.Slice(from, to)), nil) {
					return
				}
			}
		}
	}
}

func newRandom(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// withGapsAndDates may add MaxGap, and may give either limit as a date.
func withGapsAndDates(random *rand.Rand, o replay.Options, start time.Time) replay.Options {
	o.MaxGap = pick(random, 0, 0, time.Millisecond, 400*time.Millisecond, 15*time.Second)
	if pick(random, false, true) {
		o.BeginAt = start.Add(o.Begin)
		o.Begin = 0
	}
	if o.End != 0 && pick(random, false, true) {
		o.EndAt = start.Add(o.End)
		o.End = 0
	}
	return o
}

// randomOptions mixes all that decides the messages, for a dataset of some length.
func randomOptions(random *rand.Rand, length time.Duration) replay.Options {
	upTo := func(most time.Duration) time.Duration {
		return time.Duration(random.Int64N(most.Milliseconds())) * time.Millisecond
	}
	north := fixture.Centre.Move(0, 300)
	box := &schema.Bounds{West: -7, East: -6, South: fixture.Centre.Move(0, -100).Lat, North: north.Lat}
	o := replay.Options{
		Begin:        pick(random, 0, upTo(length-time.Second), length-time.Minute),
		Only:         pick(random, nil, nil, []string{"loops", "top", "v4"}, []string{"probes", "bridge"}),
		Box:          pick(random, nil, nil, box),
		Every:        pick(random, 0, 0, 7*time.Second, 2500*time.Millisecond),
		Laps:         1 + random.IntN(3),
		Multiply:     pick(random, 1, 1, 2, 3),
		Shards:       pick(random, 1, 1, 2, 3),
		Messages:     pick(random, 0, 0, 0, 1+random.Int64N(3000)),
		Rate:         rate(pick(random, "70x", "2345/s")),
		Spread:       pick(random, false, true),
		Delay:        pick(random, false, true),
		Drop:         pick(random, 0, 0.3),
		Duplicate:    pick(random, 0, 0.3),
		Late:         pick(random, 0, 0, 0.1, 1),
		LateBy:       time.Millisecond + upTo(200*time.Second),
		Pseudonymize: pick(random, false, false, true),
		Seed:         random.Uint64(),
		Partitioner: pick(random,
			replay.BySensor, replay.BySensor, replay.RoundRobin, replay.Murmur2, replay.CRC32, replay.Single),
		Partitions: pick(random, 0, 0, 1+random.IntN(7)),
		Heartbeat:  pick(random, 0, 0, time.Second, 7*time.Second, time.Minute),
	}
	if length-o.Begin > time.Minute || pick(random, false, true) {
		o.End = o.Begin + time.Second + upTo(90*time.Second)
	}
	return o
}

var mixes = flag.Uint64("mixes", 40, "how many mixes of options TestScheduleFollowsTheModel tries")

// Each seed is one mix of options, part sizes and crashes.
func TestScheduleFollowsTheModel(t *testing.T) {
	const seconds = 340 // which makes two parts
	usual, manifest := fixture.Dataset(t, seconds), fixture.Manifest()
	manifest.Sensors.Periods = map[schema.Table]int64{schema.Loops: 10_000, schema.Probes: 3000}
	sparse, err := fixture.Write(filepath.Join(t.TempDir(), "sparse"), manifest, seconds)
	if err != nil {
		t.Fatal(err)
	}
	usualModel, sparseModel := newModel(t, usual), newModel(t, sparse)
	for seed := range *mixes {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			dataset, m := usual, usualModel
			if seed%4 == 3 {
				dataset, m = sparse, sparseModel
			}
			random := newRandom(seed)
			options := randomOptions(random, seconds*time.Second)
			checkAgainstModel(t, m, dataset, withGapsAndDates(random, options, m.manifest.Date), random)
		})
	}
}

// Without faults, delays and heartbeats, a shard does not schedule the messages of the others.
func TestPlainShardsFollowTheModel(t *testing.T) {
	const seconds = 340
	dataset := fixture.Dataset(t, seconds)
	m := newModel(t, dataset)
	for seed := range *mixes / 4 {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := newRandom(seed)
			o := randomOptions(random, seconds*time.Second)
			o.Spread, o.Delay = false, false
			o.Drop, o.Duplicate, o.Late, o.Heartbeat = 0, 0, 0, 0
			o.Partitioner, o.Shards = replay.BySensor, 2+random.IntN(3)
			checkAgainstModel(t, m, dataset, withGapsAndDates(random, o, m.manifest.Date), random)
		})
	}
}

func TestScheduleFollowsTheModelOfRealData(t *testing.T) {
	const length = 10 * time.Minute
	// Messages are held back by the second for one of these spacings, and by the spacing itself for the other.
	var sources []replay.Source
	var models []*model
	for _, spacing := range []time.Duration{250 * time.Millisecond, 20 * time.Second} {
		dataset := realDataset(t, spacing, length)
		sources = append(sources, dataset)
		models = append(models, newModel(t, dataset))
	}
	for seed := range *mixes {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := newRandom(seed)
			options := randomOptions(random, length)
			options.Only = pick(random, nil, nil, []string{"buses", "site 2"}, []string{"3", "sites"})
			options.Pseudonymize = options.Pseudonymize && options.Only != nil // One table has no ids.
			options.End = pick(random, 0, options.End)
			checkAgainstModel(t, models[seed%2], sources[seed%2], withGapsAndDates(random, options, fixture.Monday), random)
		})
	}
}

func checkAgainstModel(t *testing.T, m *model, dataset replay.Source, options replay.Options, random *rand.Rand) {
	source := pick[replay.Source](random, dataset, repartitioned{dataset, 1 + random.IntN(400)})
	t.Logf("%T, %+v", source, options)
	for options.Shard = range options.Shards {
		synctest.Test(t, func(t *testing.T) { checkOneRun(t, m, source, options) })
		synctest.Test(t, func(t *testing.T) { checkResumedRuns(t, m, source, options, random) })
	}
}

// wanted returns what the model says that one shard sends.
func (m *model) wanted(o replay.Options, plan replay.Plan) []modelled {
	partitions := map[schema.Table]int{}
	for _, topic := range plan.Topics {
		partitions[topic.Table] = topic.Partitions
	}
	return slices.DeleteFunc(m.schedule(o, partitions), func(message modelled) bool {
		return shardOf(o, message, partitions) != o.Shard
	})
}

func compareMessages(t *testing.T, got []sent, want []modelled) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i].sent {
			t.Fatalf("message %d is\n%v, want\n%v", i, got[i], want[i].sent)
		}
	}
	if len(got) != len(want) {
		t.Fatalf("got %d messages, want %d", len(got), len(want))
	}
}

func compareTimes(t *testing.T, what string, got []time.Time, start time.Time, want []modelled) {
	t.Helper()
	for i, message := range want {
		if after := got[i].Sub(start); after != message.leaves {
			t.Fatalf("message %d %s after %v, want %v", i, what, after, message.leaves)
		}
	}
}

func checkOneRun(t *testing.T, m *model, source replay.Source, options replay.Options) {
	var r recorder
	start := time.Now()
	r.play(t, source, options)
	want := m.wanted(options, r.plan)
	compareMessages(t, r.messages, want)
	compareTimes(t, "is due", r.dues, start, want)
	compareTimes(t, "left", r.times, start, want)
}

// checkResumedRuns ends runs early, by a crash or by --messages, and has the next one carry on.
func checkResumedRuns(t *testing.T, m *model, source replay.Source, options replay.Options, random *rand.Rand) {
	var j journal
	options.Resume, options.StartAt = "name", time.Now()
	for stopsLeft := 4; stopsLeft >= 0; stopsLeft-- {
		part := options
		j.commitsLeft = 0
		if stopsLeft > 0 {
			j.commitsLeft = pick(random, 0, 1+random.IntN(8))
			part.Messages = 1 + random.Int64N(4000)
		}
		if options.Messages != 0 {
			part.Messages = min(part.Messages, options.Messages)
		}
		summary, err := run(t.Context(), source, &j, part)
		if err != nil && !errors.Is(err, errCrash) {
			t.Fatal(err)
		}
		if summary.Earlier+summary.Acknowledged != int64(len(j.committed)) {
			t.Fatalf("%d messages are committed, but the summary is %+v", len(j.committed), summary)
		}
	}
	want := m.wanted(options, j.plan)
	compareMessages(t, j.committed, want)
	compareTimes(t, "is due", j.committedDues, options.StartAt, want)
}
