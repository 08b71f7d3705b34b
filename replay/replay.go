// Package replay sends a dataset's sensor rows as messages, each when it is due.
//
// What is sent, and in what order, depends only on the dataset's digest and
// the options. Rows move in column batches through three stages, each in
// goroutines of its own: a reader for each table, the schedule, and the sender.
package replay

import (
	"context"
	"iter"
	"sync"
	"time"

	"github.com/tracekit/tracekit/schema"
)

// Source is what a replay reads. A *datasets.Dataset is one.
type Source interface {
	// Manifest needs the date, the begin, the end, the period, and the sensors or own tables.
	// Probes are sent if Sensors.Probes.Sources is at least 1.
	Manifest() *schema.Manifest
	// Batches yields a table's rows with times in (after, through], in order.
	// Run reads several tables at once, and may read one more than once.
	Batches(ctx context.Context, table schema.Table, after, through time.Time) iter.Seq2[*schema.Batch, error]
}

// Summary says what a replay did.
type Summary struct {
	Topics []TopicSummary
	// Sent counts the messages handed to the sink. Those not Acknowledged, or
	// with Resume not committed, are in doubt.
	Sent, Acknowledged int64
	// Earlier counts the messages that earlier runs under the same Resume committed.
	Earlier int64
	// Finished says that no message is left, and OneLapOnly that a dry run stopped short of an endless replay.
	Finished, OneLapOnly bool
	// Dropped, Duplicated and Late count the injected faults.
	Dropped, Duplicated, Late int64
	// Heartbeats counts those among the messages sent.
	Heartbeats int64
	// Bytes counts the keys and values sent.
	Bytes int64
	// Elapsed leaves out pauses. For a dry run it is how long the replay would take.
	Elapsed time.Duration
	// Waited is the time spent waiting for the sink.
	Waited time.Duration
	// Lateness is nil at the maximum rate, at which nothing is ever due.
	Lateness *Lateness
}

// Lateness is how long after their due times messages were handed to the sink.
type Lateness struct{ P50, P99, Max time.Duration }

// KeptUp reports whether 99% of the messages left within 100 ms of their time.
func (l *Lateness) KeptUp() bool { return l == nil || l.P99 <= 100*time.Millisecond }

// TopicSummary says what was sent of one table.
type TopicSummary struct {
	Name  string
	Table schema.Table
	// TableName is the name in the table's descriptor.
	TableName string
	// Partitions has the number of messages for each partition.
	Partitions []int64
	// Distinct has the same as if there were no faults and no heartbeats.
	Distinct []int64
	Sent     int64
	Bytes    int64
}

// Run replays a source into a sink. A nil error means that the sink
// acknowledged every message. When ctx ends, Run stops sending, waits for the
// messages in flight, and returns ctx's error. The summary is valid even beside an error.
func Run(ctx context.Context, source Source, sink Sink, options Options) (Summary, error) {
	j, err := newJob(ctx, source, options)
	if err != nil {
		return Summary{}, err
	}
	s, err := j.open(ctx, sink)
	if err != nil {
		return Summary{}, err
	}
	if options.CreateOnly {
		return s.summary, nil
	}
	return s.play(ctx, chunksAhead)
}

// play runs the three stages, with some chunks between the last two.
func (s *sender) play(ctx context.Context, ahead int) (Summary, error) {
	chunks, stop := s.job.startSchedule(ctx, s.progress.checkpoint.position, ahead)
	defer stop()
	return s.run(ctx, chunks)
}

// startSchedule runs the readers and the schedule from a position on. stop waits until they have ended.
func (j *job) startSchedule(ctx context.Context, start position, ahead int) (_ <-chan chunk, stop func()) {
	var stages sync.WaitGroup
	ctx, cancel := context.WithCancel(ctx)
	cursors := make([]*cursor, len(j.topics))
	for i := range cursors {
		blocks := make(chan *block, min(ahead, 1))
		cursors[i] = &cursor{blocks: blocks}
		stages.Go(func() { j.read(ctx, i, start.Due, blocks) })
	}
	chunks := make(chan chunk, ahead)
	stages.Go(func() { j.schedule(ctx, cursors, start, chunks) })
	return chunks, func() {
		cancel()
		stages.Wait()
	}
}
