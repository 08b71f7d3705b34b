// Package record records a broker's topics, or a feed, as a dataset. docs/record.md gives its rules.
//
// What arrives goes into a journal beside the dataset, which outlasts a kill. When the run ends, the journal is
// merged with any earlier dataset into a new one, and removed. So the dataset depends only on the messages,
// and not on how often the recording was stopped.
package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/describe"
	"github.com/tracekit/tracekit/internal/ingest"
	"github.com/tracekit/tracekit/schema"
)

const (
	// sourceName is that of every recording in its provenance.
	sourceName       = "record"
	progressInterval = 100 * time.Millisecond
)

// Source is a broker or a feed.
type Source interface {
	// String returns its address, without any secret.
	String() string
	Kind() *broker.Kind
	Record(ctx context.Context, r broker.Recording) error
}

// Options are the settings of a recording. The first five are as in broker.Recording.
type Options struct {
	Topics       []string
	FromStart    bool
	Since, Until time.Time
	UntilNow     bool
	// Duration ends the run after that much wall-clock time.
	Duration time.Duration
	// Force starts anew, and replaces the dataset once the new one is written. It drops no message of a killed run.
	Force bool

	// Progress is told how far a step has come, from 0 to 1, or -1 where that is not known. All three may be nil.
	Progress   func(step string, messages int64, done float64)
	Note, Warn func(string)
	// Taken, if set, sees each delivery once it is in the journal. It may be called from several goroutines.
	Taken func(broker.Delivery)
}

// Summary says what one run has done.
type Summary struct {
	// Added counts the messages that the dataset did not have before, also those from a run that was killed.
	Added int64 `json:"added"`
	// Missed counts the offsets that the broker deleted before any of the runs could read them.
	Missed int64 `json:"missed"`
}

// Run records until the end that the options set, or until ctx ends, and then writes the dataset.
// It returns that even beside an error. The end of ctx is an error only if the options set an end.
func Run(ctx context.Context, source Source, dir string, o Options) (*datasets.Dataset, Summary, error) {
	o.Note, o.Warn = broker.OrDiscard(o.Note), broker.OrDiscard(o.Warn)
	if o.Progress == nil {
		o.Progress = func(string, int64, float64) {}
	}
	if err := o.check(source.Kind()); err != nil {
		return nil, Summary{}, err
	}
	out, err := openOutput(dir, source, &o)
	if err != nil {
		return nil, Summary{}, err
	}
	defer out.close()
	failure := o.receive(ctx, source, out)
	if out.messages() == 0 {
		return nil, Summary{}, out.giveUp(ctx, failure)
	}
	earlier := out.messages() - out.journal.messages()
	dataset, err := out.finish(context.WithoutCancel(ctx))
	if errors.Is(err, ingest.ErrNoFixes) {
		return nil, Summary{}, errors.Join(failure, err, out.journal.remove())
	}
	if dataset == nil {
		err = fmt.Errorf("%w; what has arrived is safe in %s, and the same command carries on", err, out.journal.dir)
		return nil, Summary{}, errors.Join(failure, err)
	}
	m := dataset.Manifest()
	return dataset, Summary{m.Messages() - earlier, describe.Missed(m.Provenance)}, errors.Join(failure, err)
}

func (o *Options) check(kind *broker.Kind) error {
	now := time.Now()
	stored := o.FromStart || !o.Since.IsZero()
	switch {
	case (stored || o.endsBy(now)) && !kind.Has(broker.FromStart):
		return broker.Misuse(fmt.Errorf("%s keeps no log, so there is no past to record: "+
			"leave --from-start and --since out, and end with --duration or a later --until", kind.Name))
	case o.FromStart && !o.Since.IsZero():
		return broker.Misuse(errors.New("--from-start and --since both say where to begin: give one"))
	case o.Since.After(now):
		return broker.Misuse(errors.New("--since is in the future: give a time that has passed"))
	case !o.Until.IsZero() && !o.Until.After(o.Since):
		return broker.Misuse(errors.New("--until must come after --since"))
	}
	return nil
}

func (o *Options) endsBy(now time.Time) bool {
	return o.UntilNow || !o.Until.IsZero() && !o.Until.After(now)
}

// receive passes the source's messages to the journal.
func (o *Options) receive(ctx context.Context, source Source, out *output) error {
	running, stop := context.WithCancel(ctx)
	var reporting sync.WaitGroup
	defer reporting.Wait()
	defer stop()

	progress := &progress{done: -1}
	j := out.journal
	err := source.Record(running, broker.Recording{
		Topics: o.Topics, FromStart: o.FromStart, Since: o.Since, Until: o.Until, UntilNow: o.UntilNow,
		Earlier: j.partitions(),
		Resumed: j.header.Started,
		Ready: func() error {
			// Whoever hears the announcement may rely on the place being kept.
			if err := j.start(); err != nil {
				return err
			}
			limit := o.timeLimit(source.Kind())
			if limit != 0 {
				time.AfterFunc(limit, stop)
			}
			reporting.Go(func() { progress.report(running, o, j, limit) })
			o.Note(o.announce(source))
			return nil
		},
		Take: func(d broker.Delivery) error {
			if d.Missed > 0 {
				o.Warn(fmt.Sprintf("up to %s of %s, partition %d, went by the broker's retention before they were read",
					words.Count(d.Missed, "message"), d.Topic, d.Partition))
			}
			err := j.append(d)
			if err == nil && o.Taken != nil {
				o.Taken(d)
			}
			return err
		},
		Progress: progress.set,
	})
	if o.hasEnd() || errors.Is(err, context.Canceled) {
		return cmp.Or(err, ctx.Err())
	}
	return err
}

// timeLimit returns for how long to record from now on, or 0. A broker that keeps a log ends at Until by itself.
func (o *Options) timeLimit(kind *broker.Kind) time.Duration {
	if o.Until.IsZero() || kind.Has(broker.FromStart) {
		return o.Duration
	}
	left := max(time.Until(o.Until), time.Nanosecond)
	return min(left, cmp.Or(o.Duration, left))
}

func (o *Options) hasEnd() bool { return o.Duration != 0 || o.UntilNow || !o.Until.IsZero() }

func (o *Options) announce(source Source) string {
	text := "recording from " + source.String()
	if !o.hasEnd() {
		text += " until Ctrl-C"
	}
	return text
}

// progress is how much of a stored range has been read.
type progress struct {
	mu   sync.Mutex
	done float64
}

func (p *progress) set(done float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done = done
}

func (p *progress) report(ctx context.Context, o *Options, j *journal, limit time.Duration) {
	began := time.Now()
	for broker.Sleep(ctx, progressInterval) == nil {
		p.mu.Lock()
		done := p.done
		p.mu.Unlock()
		if limit != 0 {
			done = max(done, float64(time.Since(began))/float64(limit))
		}
		o.Progress("recording", j.messages(), done)
	}
}

// canResume reports whether a later run could carry on from some partitions.
func canResume(partitions []schema.RecordedPartition) bool {
	return slices.ContainsFunc(partitions, func(p schema.RecordedPartition) bool { return p.Next != "" })
}
