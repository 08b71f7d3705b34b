package replay_test

import (
	"context"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/replay"
)

func TestHoldingBackTooMuchIsRefusedAtTheStart(t *testing.T) {
	dataset := fixture.Dataset(t, 600)
	for name, c := range map[string]struct {
		change  func(*replay.Options)
		refused bool
	}{
		"as it is":           {func(*replay.Options) {}, true},
		"a dry run":          {func(o *replay.Options) { o.DryRun = true }, true},
		"a short lap":        {func(o *replay.Options) { o.End = 10 * time.Second }, false},
		"endless short laps": {func(o *replay.Options) { o.End, o.Laps = 10*time.Second, replay.Forever }, true},
		"a short bound":      {func(o *replay.Options) { o.LateBy = 5 * time.Second }, false},
		"a small share":      {func(o *replay.Options) { o.Late = 0.01 }, false},
		"one sensor":         {func(o *replay.Options) { o.Only = []string{"northbound"} }, false},
		"thinned":            {func(o *replay.Options) { o.Every = time.Minute }, false},
		"a few messages":     {func(o *replay.Options) { o.Messages = 1000 }, false},
		"a short duration":   {func(o *replay.Options) { o.Duration = 5 * time.Second }, false},
	} {
		t.Run(name, func(t *testing.T) {
			options := replay.Options{Late: 0.5, LateBy: time.Hour, Multiply: 3000}
			c.change(&options)
			_, err := run(t.Context(), dataset, closedSink{}, options)
			if c.refused {
				wantError(t, err, "the limit is 2.0 GB: lower --late")
			} else {
				wantError(t, err, io.ErrClosedPipe.Error())
			}
		})
	}
}

// closedSink ends a replay that has passed its own checks.
type closedSink struct{ replay.Sink }

func (closedSink) Open(context.Context, replay.Plan) ([]int, error) { return nil, io.ErrClosedPipe }

func TestADryRunCountsTheBytesOfPadding(t *testing.T) {
	dataset := fixture.Dataset(t, 20)
	for _, format := range []replay.Format{replay.JSON, replay.M50JSON, replay.Avro, replay.Protobuf} {
		for _, pad := range []int{0, 1, 45, 60, 130, 160, 175, 190, 9000, 16_450} {
			options := replay.Options{Format: format, Pad: pad, Rate: rate("max"), Duplicate: 0.1}
			sent := new(recorder).play(t, dataset, options)
			options.DryRun = true
			if planned := new(recorder).play(t, dataset, options); planned.Bytes != sent.Bytes {
				t.Errorf("%s, padded to %d: a dry run counts %d bytes, want %d", format, pad, planned.Bytes, sent.Bytes)
			}
		}
	}
}

// Making this much filler would outlast go test's own timeout.
func TestADryRunMakesNoFiller(t *testing.T) {
	options := replay.Options{Pad: 16 << 20, Multiply: 100, Rate: rate("max"), DryRun: true}
	summary := new(recorder).play(t, fixture.Dataset(t, 100), options)
	if summary.Sent < 100_000 || summary.Bytes/summary.Sent>>20 != 16 {
		t.Errorf("got %d messages of %d bytes in all", summary.Sent, summary.Bytes)
	}
}

func TestAStalledOutput(t *testing.T) {
	dataset := fixture.Dataset(t, 10)
	for name, c := range map[string]struct {
		timeout, interrupt, stall time.Duration
		took                      time.Duration
		err                       string
	}{
		"ends at the timeout": {
			5 * time.Second, time.Hour, time.Hour, 5 * time.Second, "has taken nothing for 5s",
		},
		"ends soon after an interrupt": {0, time.Minute, time.Hour, 61 * time.Second, "has taken nothing for 1m1s"},
		"is a pager without a timeout": {0, time.Hour, 10 * time.Minute, 10 * time.Minute, ""},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				reader, writer := io.Pipe()
				defer reader.Close()
				defer time.AfterFunc(c.stall, func() { _, _ = io.Copy(io.Discard, reader) }).Stop()
				ctx, cancel := context.WithTimeout(t.Context(), c.interrupt)
				defer cancel()
				start := time.Now()
				options := replay.Options{Rate: rate("max"), Timeout: c.timeout}
				summary, err := run(ctx, dataset, replay.Lines(writer), options)
				if took := time.Since(start); took != c.took {
					t.Errorf("it took %v, want %v", took, c.took)
				}
				if c.err != "" {
					wantError(t, err, c.err)
				} else if err != nil || summary.Acknowledged != dataset.Manifest().Messages() {
					t.Errorf("got %+v, %v", summary, err)
				}
			})
		})
	}
}

func TestWarnings(t *testing.T) {
	manifest := fixture.Manifest()
	manifest.Sensors.Cameras[2].At.Lat++ // where no vehicle comes
	dataset, err := fixture.Write(t.TempDir()+"/road", manifest, 100)
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		options replay.Options
		want    []string
	}{
		"thinned loops": {
			replay.Options{Only: []string{"loops"}, Every: 30 * time.Second},
			[]string{"--every 30s sends 1 in 30 of each loop's readings"},
		},
		"loops at their period": {replay.Options{Only: []string{"loops"}, Every: time.Second}, nil},
		"thinned probes":        {replay.Options{Only: []string{"probes"}, Every: 30 * time.Second}, nil},
		"a quiet camera": {
			replay.Options{},
			[]string{`motorway_cameras gets no message in partition 2 ("bottom") during the whole replay`},
		},
		"its clones":         {replay.Options{Multiply: 2}, []string{`in partitions 2, 5 ("bottom")`}},
		"a shared partition": {replay.Options{Partitions: 2}, nil},
		"partitions in turn": {replay.Options{Partitioner: replay.RoundRobin}, nil},
		"a quiet span": {
			replay.Options{Only: []string{"tolls"}, End: 30 * time.Second},
			[]string{"toll_bridge_cameras gets no message in partition 0 "},
		},
		"no rows at all": {
			replay.Options{Only: []string{"tolls"}, End: 5 * time.Second},
			[]string{"leave it out with --only"},
		},
		"one probe": {
			replay.Options{Only: []string{"v4"}},
			[]string{"probe_vehicles gets no message in partitions"},
		},
		"too many partitions": {
			replay.Options{Only: []string{"loops"}, Partitions: 3},
			[]string{"1 of the 3 partitions of inductive_loops will stay empty"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var warnings []string
			c.options.Warn = func(warning string) { warnings = append(warnings, warning) }
			messagesOf(t, dataset, c.options)
			if !slices.EqualFunc(warnings, c.want, strings.Contains) {
				t.Errorf("got the warnings %q, want %q", warnings, c.want)
			}
		})
	}
}

func TestEmptyPartitionsAreWarnedOfExactly(t *testing.T) {
	dataset := fixture.Dataset(t, 100)
	for seed := range uint64(150) {
		options := randomOptions(newRandom(seed), 100*time.Second)
		options.Drop, options.Messages, options.Shards, options.Laps = 0, 0, 1, 1
		options.Rate, options.DryRun = rate("max"), true
		var warnings string
		options.Warn = func(warning string) { warnings += warning }
		for _, topic := range new(recorder).play(t, dataset, options).Topics {
			if slices.Contains(topic.Partitions, 0) != strings.Contains(warnings, topic.Name) {
				t.Errorf("seed %d: %s got %v, with the warnings %q", seed, topic.Name, topic.Partitions, warnings)
			}
		}
	}
}
