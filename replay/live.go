package replay

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/tracekit/tracekit/internal/filter"
	"github.com/tracekit/tracekit/schema"
)

// Live is a replay of rows that are still being captured. It sends just what
// Run would send of the finished dataset.
type Live struct {
	feed    *feed
	done    chan struct{}
	summary Summary
	err     error
}

// feed is a source whose batches come through channels.
type feed struct {
	manifest *schema.Manifest
	tables   map[schema.Table]chan *schema.Batch
}

func (f *feed) Manifest() *schema.Manifest { return f.manifest }

func (f *feed) Batches(ctx context.Context, t schema.Table, _, _ time.Time) iter.Seq2[*schema.Batch, error] {
	return func(yield func(*schema.Batch, error) bool) {
		for {
			select {
			case batch, more := <-f.tables[t]:
				if !more || !yield(batch, nil) {
					return
				}
			case <-ctx.Done():
				return
			}
		}
	}
}

// StartLive opens the sink for a capture, given the manifest from its Started
// callback. Write is then its Batch callback.
//
// When ctx ends, pacing does too: what has been captured is sent at once, so
// that the messages still match the dataset.
func StartLive(ctx context.Context, manifest *schema.Manifest, sink Sink, options Options) (*Live, error) {
	o := options.withDefaults()
	hasSpan := o.limits() != filter.Limits{}
	if o.Laps != 1 || hasSpan || o.Duration != 0 || o.Messages != 0 || o.Resume != "" || o.DryRun || o.CreateOnly {
		return nil, errors.New("a live replay has no laps, span, duration, resume or dry run of its own: " +
			"replay the dataset for those")
	}
	l := &Live{feed: &feed{manifest, map[schema.Table]chan *schema.Batch{}}, done: make(chan struct{})}
	j, err := newJob(ctx, l.feed, options)
	if err != nil {
		return nil, err
	}
	s, err := j.open(ctx, sink)
	if err != nil {
		return nil, err
	}
	for _, topic := range j.topics {
		l.feed.tables[topic.Table] = make(chan *schema.Batch)
	}
	s.clock.unpace = ctx.Done()
	go func() {
		defer close(l.done)
		// With nothing queued between the stages, the rate paces the capture too.
		l.summary, l.err = s.play(context.WithoutCancel(ctx), 0)
	}()
	return l, nil
}

// Write hands over a batch. It waits while the capture is ahead of the rate,
// and fails once the replay has.
func (l *Live) Write(batch *schema.Batch) error {
	queue, sent := l.feed.tables[batch.Table()]
	if !sent {
		return nil
	}
	select {
	case queue <- batch:
		return nil
	case <-l.done:
		return l.err
	}
}

// Close sends what is left, and waits for the acknowledgements. No Write may follow.
func (l *Live) Close() (Summary, error) {
	for _, queue := range l.feed.tables {
		close(queue)
	}
	<-l.done
	return l.summary, l.err
}
