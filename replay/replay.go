// Package replay sends a dataset's sensor rows as messages, each when it is due.
//
// What is sent, and in what order, depends only on the dataset's digest and
// the options. Rows move in column batches through three stages, each in
// goroutines of its own: a reader for each table, the schedule, and the sender.
package replay

import (
	"context"
	"errors"
	"iter"
	"sync"
	"time"

	"github.com/tracekit/tracekit/schema"
)

// Source is what a replay reads. A *datasets.Dataset is one.
type Source interface {
	Manifest() *schema.Manifest
	// Batches yields a table's rows with times in (after, through], in order.
	// Run reads several tables at once.
	Batches(ctx context.Context, table schema.Table, after, through time.Time) iter.Seq2[*schema.Batch, error]
}

// Summary says what a replay did.
type Summary struct {
	Topics []TopicSummary
	// Sent counts the messages handed to the sink. Those not Acknowledged are in doubt.
	Sent, Acknowledged int64
	// Bytes counts the keys and values sent.
	Bytes   int64
	Elapsed time.Duration
}

// TopicSummary says what was sent to one topic.
type TopicSummary struct {
	Name  string
	Table schema.Table
	// Partitions has the number of messages for each partition.
	Partitions []int64
	Sent       int64
	Bytes      int64
}

// Run replays a source into a sink. A nil error means that the sink
// acknowledged every message. When ctx ends, Run stops sending, waits for the
// messages in flight, and returns ctx's error. The summary is valid even beside an error.
func Run(ctx context.Context, source Source, sink Sink, options Options) (Summary, error) {
	if err := options.Check(); err != nil {
		return Summary{}, err
	}
	j, err := newJob(source, options.withDefaults())
	if err != nil {
		return Summary{}, err
	}
	var stages sync.WaitGroup
	defer stages.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	cursors := make([]*cursor, len(j.topics))
	for i := range cursors {
		blocks := make(chan *block, 1)
		cursors[i] = &cursor{blocks: blocks}
		stages.Go(func() { j.read(ctx, i, blocks) })
	}
	for _, c := range cursors {
		if err := c.fill(); err != nil {
			return Summary{}, err
		}
	}
	if j.partitions, err = sink.Open(ctx, Plan{Topics: j.topics}); err != nil {
		return Summary{}, err
	}
	if len(j.partitions) != len(j.topics) {
		return Summary{}, errors.New("the sink gave no partition count for some topics")
	}

	chunks := make(chan chunk, chunksAhead)
	stages.Go(func() { j.schedule(ctx, cursors, chunks) })
	return newSender(j, sink).run(ctx, chunks)
}
