package replay_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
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
	committedDues        []time.Time
	commitsLeft          int
}

var errCrash = errors.New("crash")

func (j *journal) Settings(context.Context, string) ([]byte, error) { return j.settings, nil }

func (j *journal) Resume(_ context.Context, settings []byte) ([]byte, error) {
	j.settings, j.messages, j.dues = settings, nil, nil
	return j.checkpoint, nil
}

func (j *journal) Commit(_ context.Context, checkpoint []byte) error {
	j.commitsLeft--
	if j.commitsLeft == 0 {
		return errCrash
	}
	j.checkpoint, j.committed, j.messages = checkpoint, append(j.committed, j.messages...), nil
	j.committedDues, j.dues = append(j.committedDues, j.dues...), nil
	return nil
}

func TestResumeKeepsTheShift(t *testing.T) {
	d := fixture.Dataset(t, 10)
	synctest.Test(t, func(t *testing.T) {
		j, start := journal{commitsLeft: 4}, time.Now()
		options := replay.Options{Resume: "name", EventTime: replay.Shifted}
		_, err := run(t.Context(), d, &j, options)
		wantError(t, err, "crash")
		time.Sleep(time.Hour)
		summary, err := run(t.Context(), d, &j, options)
		if err != nil || summary.Elapsed != 6*time.Second ||
			!j.committed[len(j.committed)-1].eventTime().Equal(start.Add(10*time.Second)) {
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
	options := replay.Options{
		Laps: 2, Spread: true, Delay: true, Drop: 0.1, Duplicate: 0.1, Late: 0.1, LateBy: time.Minute,
		Partitioner: replay.RoundRobin, Seed: 1,
	}
	all := messagesOf(t, d, options)
	options.Resume, options.Rate = "name", rate("max")
	run := func(j *journal) (replay.Summary, error) { return run(t.Context(), d, j, options) }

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

// The first release's checkpoints lack laps_in_order, and may count fewer messages than were due by their time.
func TestProgressFromMisorderedLapsIsRefused(t *testing.T) {
	dataset := fixture.Dataset(t, 100)
	for _, late := range []float64{0, 0.2} {
		options := replay.Options{
			Laps: 12, End: time.Minute, Late: late, LateBy: time.Minute, Drop: 0.1, Shard: 1, Shards: 2,
		}
		want := messagesOf(t, dataset, options)
		var first journal
		options.Resume, options.Messages = "name", 6000
		synctest.Test(t, func(t *testing.T) {
			_, _ = run(t.Context(), dataset, &first, options)
		})
		options.Messages, options.Rate = 0, rate("max")
		for _, lagging := range []float64{0, 50} {
			var checkpoint map[string]any
			if err := json.Unmarshal(first.checkpoint, &checkpoint); err != nil || checkpoint["due_ns"].(float64) <= 60e9 {
				t.Fatalf("the checkpoint is not of a later lap: %s, %v", first.checkpoint, err)
			}
			delete(checkpoint, "laps_in_order")
			checkpoint["slot"] = checkpoint["slot"].(float64) - lagging
			j := journal{settings: first.settings, committed: slices.Clone(first.committed)}
			j.checkpoint, _ = json.Marshal(checkpoint)
			_, err := run(t.Context(), dataset, &j, options)
			if lagging > 0 {
				wantError(t, err, "carrying on would lose messages")
			} else if err != nil || !slices.Equal(j.committed, want) {
				t.Errorf("%d of %d messages are committed: %v", len(j.committed), len(want), err)
			}
		}
	}
}
