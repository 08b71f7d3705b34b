package replay_test

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/replay"
)

// journal is a sink with transactions, which crashes at a chosen commit.
type journal struct {
	recorder
	settings, checkpoint []byte
	committed            []sent
	commitsLeft          int
}

var errCrash = errors.New("crash")

func (j *journal) Settings(context.Context, string) ([]byte, error) { return j.settings, nil }

func (j *journal) Resume(_ context.Context, settings []byte) ([]byte, error) {
	j.settings, j.messages = settings, nil
	return j.checkpoint, nil
}

func (j *journal) Commit(_ context.Context, checkpoint []byte) error {
	if j.commitsLeft--; j.commitsLeft == 0 {
		return errCrash
	}
	j.checkpoint, j.committed, j.messages = checkpoint, append(j.committed, j.messages...), nil
	return nil
}

func randomOptions(random *rand.Rand) replay.Options {
	sometimes := func() int { return random.IntN(2) }
	return replay.Options{
		Begin: time.Duration(sometimes()*33) * time.Second, Laps: 1 + random.IntN(3), Multiply: 1 + sometimes(),
		Every: time.Duration(sometimes()*7) * time.Second, Spread: sometimes() == 1, Delay: sometimes() == 1,
		Drop: 0.3 * float64(sometimes()), Duplicate: 0.3 * float64(sometimes()), Late: 0.1 * float64(sometimes()), LateBy: 200 * time.Second,
		Partitioner: []replay.Partitioner{replay.BySensor, replay.RoundRobin, replay.Murmur2}[random.IntN(3)], Seed: random.Uint64(),
	}
}

func TestCrashesAnywhereLoseAndRepeatNothing(t *testing.T) {
	d, random := fixture.Dataset(t, 150), rand.New(rand.NewPCG(1, 1))
	crashes := 0
	for range 20 {
		options := randomOptions(random)
		options.Shards = 1 + random.IntN(2)
		want := messagesOf(t, d, options)
		synctest.Test(t, func(t *testing.T) {
			var j journal
			options.Resume = "name"
			crashes-- // the last run is none
			for err := errCrash; err != nil; crashes++ {
				j.commitsLeft, options.Rate = 2+random.IntN(4), rate([]string{"70x", "2345/s"}[random.IntN(2)])
				var summary replay.Summary
				if summary, err = replay.Run(t.Context(), d, &j, options); err != nil && !errors.Is(err, errCrash) || summary.Earlier+summary.Acknowledged != int64(len(j.committed)) {
					t.Fatalf("%+v, %v", summary, err)
				}
			}
			if !slices.Equal(j.committed, want) {
				t.Errorf("%+v: %d messages are committed, want %d", options, len(j.committed), len(want))
			}
		})
	}
	if crashes < 100 {
		t.Errorf("only %d crashes were tried", crashes)
	}
}

func TestShardsTogetherSendWhatOneDoes(t *testing.T) {
	d, random := fixture.Dataset(t, 100), rand.New(rand.NewPCG(2, 2))
	for range 10 {
		options := randomOptions(random)
		whole := messagesOf(t, d, options)
		var together []sent
		for shard := range 3 {
			options.Shard, options.Shards = shard, 3
			together = append(together, messagesOf(t, d, options)...)
		}
		// The order within a partition, or where shards share those within a key, must be kept.
		for _, messages := range [][]sent{whole, together} {
			slices.SortStableFunc(messages, func(a, b sent) int {
				if options.Partitioner == replay.BySensor {
					return cmp.Or(int(a.table)-int(b.table), int(a.partition-b.partition))
				}
				return strings.Compare(a.key, b.key)
			})
		}
		if !slices.Equal(together, whole) {
			t.Errorf("%+v: the shards send %d messages, and one process %d", options, len(together), len(whole))
		}
	}
}

func TestResumeKeepsTheShift(t *testing.T) {
	d := fixture.Dataset(t, 10)
	synctest.Test(t, func(t *testing.T) {
		j, start := journal{commitsLeft: 4}, time.Now()
		options := replay.Options{Resume: "name", EventTime: replay.Shifted}
		_, err := replay.Run(t.Context(), d, &j, options)
		wantError(t, err, "crash")
		time.Sleep(time.Hour)
		if summary, err := replay.Run(t.Context(), d, &j, options); err != nil || summary.Elapsed != 6*time.Second || !j.committed[len(j.committed)-1].eventTime().Equal(start.Add(10*time.Second)) {
			t.Errorf("%+v, %v", summary, err)
		}
	})
}

// TestVersion1Progress holds what version 1 stored. Every later tracekit must carry on from it.
func TestVersion1Progress(t *testing.T) {
	const (
		settings   = `{"version":1,"hashes":{"--begin or --end":"62acc541270cad93","--delay":"b5bea41b6c623f7c","--drop":"14be4b45f18e0d8c","--duplicate":"14be4b45f18e0d8c","--late":"9437e2540ddc9930","--loop":"d4735e3a265e16ee","--partitioner":"0183eaea9f94a616","--seed":"6b86b273ff34fce1","--spread":"b5bea41b6c623f7c","the dataset":"3f83d495d5856848","the topics":"66764375bb998ab0"}}`
		checkpoint = `{"version":1,"due_ns":100000000000,"slot":1817,"turns":[191,721,155,759],"next":1913,"settings":"16c452298fc37eef","sent":1913,"partitions":[2,3,2,4]}`
	)
	d := fixture.Dataset(t, 100)
	options := replay.Options{Laps: 2, Spread: true, Delay: true, Drop: 0.1, Duplicate: 0.1, Late: 0.1, LateBy: time.Minute, Partitioner: replay.RoundRobin, Seed: 1}
	all := messagesOf(t, d, options)
	options.Resume, options.Rate = "name", rate("max")
	run := func(j *journal) (replay.Summary, error) { return replay.Run(t.Context(), d, j, options) }

	j := &journal{settings: []byte(settings), checkpoint: []byte(checkpoint)}
	if summary, err := run(j); err != nil || summary.Earlier == 0 || !slices.Equal(j.committed, all[summary.Earlier:]) {
		t.Errorf("%+v, %v", summary, err)
	}
	_, err := run(&journal{settings: []byte(settings), checkpoint: []byte(`{"version": 2, "due_ns": "changed"}`)})
	wantError(t, err, "use a newer tracekit")
	_, err = run(&journal{settings: []byte(settings), checkpoint: []byte(checkpoint), recorder: recorder{partitions: 5}})
	wantError(t, err, "would move keys")
	options.Pad = 500
	_, err = run(&journal{settings: []byte(settings)})
	wantError(t, err, "what differs: --pad)")
	_, err = run(&journal{checkpoint: []byte(checkpoint)}) // the settings have expired
	wantError(t, err, "began with other messages")
}
