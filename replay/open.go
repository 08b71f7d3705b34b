package replay

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tracekit/tracekit/internal/broker/schemaregistry"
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
	encodings, err := j.encodings(ctx)
	if err != nil {
		return nil, err
	}
	j.partitions, err = sink.Open(ctx, j.plan(ctx))
	if err != nil {
		return nil, err
	}
	if len(j.partitions) != len(j.topics) || slices.Min(j.partitions) < 1 {
		return nil, errors.New("the sink gave no partitions for some topic")
	}
	j.warnOfThinnedCounts()
	j.warnOfLostMeasures()
	j.warnOfRealData()
	j.warnOfTimelessHeartbeats()
	j.warnOfPartitions(ctx)
	if err := progress.load(ctx, j); err != nil {
		return nil, err
	}
	s := newSender(j, sink, encodings, progress)
	if j.options.DryRun && j.isEndless() {
		j.options.Laps = 1
		s.summary.OneLapOnly = true
	}
	return s, nil
}

// isEndless reports whether nothing in the schedule ends the replay.
// At the maximum rate, only the wall clock knows Duration.
func (j *job) isEndless() bool {
	o := &j.options
	return o.Laps == Forever && o.Messages == 0 && (o.Duration == 0 || o.Rate.IsMax())
}

func (j *job) plan(ctx context.Context) Plan {
	o := &j.options
	plan := Plan{
		Topics:          j.topics,
		Binary:          wire.IsBinary(string(o.Format)),
		EventTimestamps: o.RecordTime == AtEvent,
		Resume:          o.Resume,
		Shard:           o.Shard,
		DryRun:          o.DryRun,
		sources:         j.sourceTopics(),
		interrupted:     ctx.Done(),
		writeTimeout:    j.writeTimeout,
	}
	if plan.EventTimestamps {
		plan.Ahead, plan.Behind = j.timestampReach(ctx, time.Now())
	}
	return plan
}

// encodings returns each topic's, with its schema's id from the registry.
func (j *job) encodings(ctx context.Context) ([]wire.Settings, error) {
	o := &j.options
	registry := schemaregistry.Registry{URL: o.SchemaRegistry, Client: o.RegistryClient, LookUpOnly: o.LookUpSchemas}
	var encodings []wire.Settings
	for i, topic := range j.topics {
		settings := j.encoding(i)
		switch {
		case o.DryRun:
			settings.Pad = 0 // The sender counts the filler without making it.
		case settings.Framed:
			id, err := registry.ID(ctx, topic.Name, settings)
			if err != nil {
				return nil, err
			}
			settings.SchemaID = id
		}
		encodings = append(encodings, settings)
	}
	return encodings, nil
}

// sampleSizes encodes each topic's first rows. Later ones differ only by a few digits and the length of an id.
func (j *job) sampleSizes(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for i := range j.topics {
		j.topics[i].Largest = j.options.Pad
		// A recording's first messages say nothing of its later ones.
		if !j.live && !j.tables[i].recorded {
			group.Go(func() error { return j.sampleSize(ctx, i) })
		}
	}
	return group.Wait()
}

func (j *job) sampleSize(ctx context.Context, topic int) error {
	const sampleRows, sampleBytes = 2000, 1 << 20
	encoder := wire.NewEncoder(j.encoding(topic))
	envelope := j.newEnvelope(topic)
	reader := newReader(j, topic)
	reader.blockRows = sampleRows + j.options.Multiply // More clones would be made for nothing.
	for b := range reader.blocks(ctx, 0) {
		if b.err != nil {
			return b.err
		}
		var message []byte
		var headers []Header
		for row := range min(b.rows.Len(), sampleRows, 1+sampleBytes/(1+j.options.Pad)) {
			millis := b.rows.Times()[row]
			message = envelope.appendKey(message[:0], b, row, millis)
			message = encoder.Append(message, b.rows, row, millis)
			headers, message = envelope.appendHeaders(headers[:0], message, b, row, millis)
			for _, h := range headers {
				message = append(message, h.Key...)
			}
			j.topics[topic].Largest = max(j.topics[topic].Largest, len(message))
		}
		break
	}
	return nil
}

// timestampReach returns how far event times may get ahead of the wall clock,
// and behind it. The gap changes steadily, so the start and the end decide.
func (j *job) timestampReach(ctx context.Context, now time.Time) (ahead, behind time.Duration) {
	o := &j.options
	if o.EventTime == Wall && j.closes() {
		return closingLead(j.length()), 0
	}
	if o.EventTime == Wall {
		return 0, 0
	}
	if o.StartAt.After(now) {
		now = o.StartAt
	}
	var first time.Duration
	if o.EventTime == Original {
		first = j.begin.Sub(now)
	}
	// speed is simulated time for each unit of wall-clock time.
	rate := o.Rate.lasting()
	speed := 1 / rate.offset(1000*time.Hour, 0).Hours() * 1000
	if perSecond, ok := rate.PerSecond(); ok && !j.live {
		messages := float64(j.rowsInALap(ctx)) * (1 - o.Drop) * (1 + o.Duplicate)
		speed = perSecond * j.lap.Seconds() / max(1, messages)
	}
	simulated := float64(j.length())
	if o.Duration != 0 {
		simulated = min(simulated, float64(o.Duration)*speed)
	}
	last := first + time.Duration(max(simulated-simulated/speed, -float64(forever)))
	ahead = max(first, last, 0)
	if o.MaxGap != 0 {
		ahead = max(ahead, first+j.length()) // Nearly all of the time may be silence.
	}
	if j.closes() {
		ahead = max(ahead, first+j.length()+closingLead(j.length()))
	}
	return ahead, max(-first, -last, 0)
}

// rowsInALap counts what the filters leave. An error will show again in the replay.
func (j *job) rowsInALap(ctx context.Context) (rows int) {
	for topic := range j.topics {
		for b := range j.originals(ctx, topic) {
			rows += len(b.places) * j.options.Multiply
		}
	}
	return rows
}
