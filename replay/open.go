package replay

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tracekit/tracekit/internal/wire"
)

// open does all that can fail before the first message, and returns the sender.
func (j *job) open(ctx context.Context, sink Sink) (*sender, error) {
	progress, err := j.checkResume(ctx, sink)
	if err != nil {
		return nil, err
	}
	if err := j.checkHeld(ctx); err != nil {
		return nil, err
	}
	if err := j.sampleSizes(ctx); err != nil {
		return nil, err
	}
	encoders, err := j.newEncoders(ctx)
	if err != nil {
		return nil, err
	}
	plan := Plan{Topics: j.topics, Binary: wire.Format(j.Format).Binary(), Resume: j.Resume, Shard: j.Shard, DryRun: j.DryRun}
	plan.interrupted, plan.writeTimeout = ctx.Done(), j.writeTimeout
	if plan.EventTimestamps = j.RecordTime == AtEvent; plan.EventTimestamps {
		plan.Ahead, plan.Behind = j.timestampReach(ctx, time.Now())
	}
	if j.partitions, err = sink.Open(ctx, plan); err != nil {
		return nil, err
	}
	if len(j.partitions) != len(j.topics) || slices.Min(j.partitions) < 1 {
		return nil, errors.New("the sink gave no partitions for some topic")
	}
	j.warnOfThinnedCounts()
	j.warnOfPartitions(ctx)
	if err := progress.load(ctx, j); err != nil {
		return nil, err
	}
	s := newSender(j, sink, encoders, progress)
	if j.DryRun && j.Laps == Forever && j.Messages == 0 && (j.Duration == 0 || j.Rate.kind == unlimited) {
		j.Laps, s.summary.OneLapOnly = 1, true
	}
	return s, nil
}

func (j *job) newEncoders(ctx context.Context) (encoders []wire.Encoder, err error) {
	for _, topic := range j.topics {
		settings := j.encoding(topic.Table)
		if settings.Framed && !j.DryRun {
			if settings.SchemaID, err = wire.Register(ctx, j.SchemaRegistry, topic.Name, settings); err != nil {
				return nil, err
			}
		}
		if j.DryRun {
			settings.Pad = 0 // The sender counts the filler without making it.
		}
		encoders = append(encoders, wire.NewEncoder(settings))
	}
	return encoders, nil
}

// sampleSizes encodes each topic's first rows. Later ones differ only by a few digits and the length of an id.
func (j *job) sampleSizes(ctx context.Context) error {
	const sampleRows, sampleBytes = 2000, 1 << 20
	group, ctx := errgroup.WithContext(ctx)
	for i := range j.topics {
		topic := &j.topics[i]
		if topic.Largest = j.Pad; j.live {
			continue
		}
		group.Go(func() error {
			encoder := wire.NewEncoder(j.encoding(topic.Table))
			var message []byte
			for b := range newReader(j, i).blocks(ctx, 0) {
				for row := 0; b.err == nil && row < min(b.Len(), sampleRows, 1+sampleBytes/(1+j.Pad)); row++ {
					message = encoder.Append(b.appendKey(message[:0], row), b.Rows, row, b.Times()[row])
					topic.Largest = max(topic.Largest, len(message))
				}
				return b.err
			}
			return nil
		})
	}
	return group.Wait()
}

// timestampReach returns how far event times may get ahead of the wall clock,
// and behind it. The gap changes steadily, so the start and the end decide.
func (j *job) timestampReach(ctx context.Context, now time.Time) (ahead, behind time.Duration) {
	if j.EventTime == Wall {
		return 0, 0
	}
	if j.StartAt.After(now) {
		now = j.StartAt
	}
	var first time.Duration
	if j.EventTime == Original {
		first = j.begin.Sub(now)
	}
	// speed is simulated time for each unit of wall-clock time.
	speed := 1 / j.Rate.offset(1000*time.Hour, 0).Hours() * 1000
	if j.Rate.kind == perSecond && !j.live {
		speed = j.Rate.value * j.lap.Seconds() / max(1, float64(j.rowsInALap(ctx))*(1-j.Drop)*(1+j.Duplicate))
	}
	simulated := float64(j.length())
	if j.Duration != 0 {
		simulated = min(simulated, float64(j.Duration)*speed)
	}
	last := first + time.Duration(max(simulated-simulated/speed, -float64(forever)))
	return max(first, last, 0), max(-first, -last, 0)
}

// rowsInALap counts what the filters leave. An error will show again in the replay.
func (j *job) rowsInALap(ctx context.Context) (rows int) {
	for topic := range j.topics {
		for b := range j.originals(ctx, topic) {
			rows += len(b.places) * j.Multiply
		}
	}
	return rows
}
