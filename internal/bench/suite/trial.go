package suite

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tracekit/tracekit/internal/bench"
	"github.com/tracekit/tracekit/internal/bench/expect"
	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/engine"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

// trial is one query at one load, with topics and a job of its own.
type trial struct {
	suite   *suite
	query   *Query
	options replay.Options
	// dir has what the job needs in a folder of its own, and beside that the answers.
	dir    string
	topics []string
	// output has the job's messages as JSON lines, if the query has a score.
	output bytes.Buffer
}

func (s *suite) try(ctx context.Context, q *Query, multiply int) (*result.Trial, error) {
	dir, err := os.MkdirTemp("", "tracekit-suite-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	t := &trial{suite: s, query: q, options: q.options, dir: dir}
	t.options.Multiply = multiply
	t.options.Rate = s.rate
	spacing := s.source.Manifest().Spacing()
	// With a heartbeat in each period, or about each second, no latency includes a long wait for a quiet sensor.
	t.options.Heartbeat = max(spacing, time.Second.Truncate(spacing))
	id := strings.ToLower(rand.Text()[:6])
	t.options.TopicPrefix = fmt.Sprintf("%ssuite-%s.%s.", s.request.TopicPrefix, id, q.Name)
	t.options.Warn = s.request.Warn
	defer t.removeTopics(ctx)
	return t.run(ctx)
}

func (t *trial) run(ctx context.Context) (*result.Trial, error) {
	r := t.suite.request
	checker, err := t.expect(ctx)
	if err != nil {
		return nil, err
	}
	if err := t.createTopics(ctx); err != nil {
		return nil, err
	}
	environment, err := t.writeJobFiles()
	if err != nil {
		return nil, err
	}
	r.Step(t.query.Name + ": starting the job")
	job, err := startJob(r.Job, environment)
	if err != nil {
		return nil, err
	}
	r.Running(func() { kill(job.cmd) })
	defer r.Running(nil)
	defer job.stop()
	if err := job.awaitReady(ctx); err != nil {
		return nil, err
	}
	r.Step(t.query.Name + ": replaying")
	run, err := t.judge(ctx, job, checker)
	if err != nil {
		return nil, err
	}
	outcome := result.NewTrial(t.query.Name, t.options.Multiply, run, t.suite.record.Bound)
	outcome.Scores, err = t.score(ctx)
	return outcome, err
}

func (t *trial) answersPath() string { return filepath.Join(t.dir, "answers.parquet") }

func (t *trial) expect(ctx context.Context) (*expect.Checker, error) {
	if err := t.suite.duckDB.writeAnswers(ctx, t.query, t.options.Multiply, t.answersPath()); err != nil {
		return nil, err
	}
	settings := t.query.expected
	settings.File = t.answersPath()
	checker, err := expect.Load(ctx, settings)
	if err != nil {
		return nil, fmt.Errorf("%s does not fit %s: %w", answerFile, settingsFile, err)
	}
	return checker, nil
}

func (t *trial) createTopics(ctx context.Context) error {
	prefix := t.options.TopicPrefix
	t.topics = []string{prefix + engine.OutputTopic, prefix + bench.ControlTopic}
	for _, d := range t.tables() {
		t.topics = append(t.topics, prefix+d.Topic)
	}
	creating := t.options
	creating.CreateOnly = true
	err := t.publish(ctx, func(sink replay.Sink) error {
		_, err := replay.Run(ctx, t.suite.source, sink, creating)
		return err
	})
	if err != nil {
		return err
	}
	return t.publish(ctx, func(sink replay.Sink) error {
		output := replay.Topic{Name: prefix + engine.OutputTopic, Partitions: 1}
		_, err := sink.Open(ctx, replay.Plan{Topics: []replay.Topic{output}})
		return err
	})
}

func (t *trial) publish(ctx context.Context, use func(replay.Sink) error) error {
	publisher, err := t.suite.request.Broker.Publisher(ctx)
	if err != nil {
		return err
	}
	defer publisher.Close()
	return use(publisher)
}

func (t *trial) removeTopics(ctx context.Context) {
	r := t.suite.request
	switch {
	case len(t.topics) == 0:
	case r.KeepTopics:
		r.Note("kept the topics that start with " + t.options.TopicPrefix)
	default:
		if err := r.Broker.Remove(context.WithoutCancel(ctx), t.topics, nil); err != nil {
			r.Warn(fmt.Sprintf("the topics that start with %s may be left: %v", t.options.TopicPrefix, err))
		}
	}
}

// tables returns those of the query's tables that the dataset has, as they are sent.
func (t *trial) tables() []*schema.Descriptor {
	tables := t.query.tablesIn(t.suite.source.Manifest())
	for i, d := range tables {
		if t.options.Multiply > 1 && d.ID() >= 0 {
			// A copy's id is text, even where the original's is a number.
			copied := *d
			copied.Columns = slices.Clone(d.Columns)
			copied.Columns[d.ID()].Kind = schema.Text
			tables[i] = &copied
		}
	}
	return tables
}

// writeJobFiles copies the query's folder, adds the engines' tables, and returns the job's environment.
func (t *trial) writeJobFiles() ([]string, error) {
	dir := filepath.Join(t.dir, t.query.Name)
	if err := os.CopyFS(dir, t.query.files); err != nil {
		return nil, err
	}
	source := engine.Source{
		Brokers:     t.suite.request.Broker.String(),
		TopicPrefix: t.options.TopicPrefix,
		Lateness:    t.options.LateBy,
		Tables:      t.tables(),
	}
	err := errors.Join(
		os.WriteFile(filepath.Join(dir, "tables.sql"), []byte(engine.Flink(source)+"\n"), 0o666),
		os.WriteFile(filepath.Join(dir, "tables.py"), []byte(engine.Spark(source)+"\n"), 0o666))
	return []string{
		"TRACEKIT_QUERY=" + dir,
		"TRACEKIT_BROKERS=" + source.Brokers,
		"TRACEKIT_PREFIX=" + source.TopicPrefix,
		"TRACEKIT_ANSWERS=" + source.TopicPrefix + engine.OutputTopic,
	}, err
}

// judge replays the dataset while it reads the job's output.
func (t *trial) judge(ctx context.Context, job *job, checker *expect.Checker) (*result.Result, error) {
	r := t.suite.request
	running, fail := context.WithCancelCause(ctx)
	var work sync.WaitGroup
	defer work.Wait()
	defer fail(nil)
	work.Go(func() { job.watch(running, fail) })
	sendAll := func() {
		if err := t.replay(running); err != nil {
			fail(err)
		}
	}
	run, err := bench.Judge(running, bench.Measuring{
		From:         r.Broker,
		Topics:       []string{engine.OutputTopic},
		Prefix:       t.options.TopicPrefix,
		Sender:       r.Broker,
		SenderPrefix: t.options.TopicPrefix,
		Drain:        r.Drain,
		Bounds:       []result.Bound{r.Bound},
		Ready:        func() { work.Go(sendAll) },
		Keep:         t.keep,
		Progress:     func(int64) {},
		Note:         func(string) {},
		Warn:         r.Warn,
	}, checker)
	return run, cmp.Or(context.Cause(running), err)
}

func (t *trial) replay(ctx context.Context) error {
	stamping := bench.Stamping{Broker: t.suite.request.Broker, Note: func(string) {}}
	return t.publish(ctx, func(sink replay.Sink) error {
		_, err := bench.Replay(ctx, t.suite.source, sink, t.options, stamping)
		return err
	})
}

// keep passes over what is no JSON, which counts as extra already.
func (t *trial) keep(value []byte) {
	if t.query.score != "" && json.Compact(&t.output, value) == nil {
		t.output.WriteByte('\n')
	}
}

func (t *trial) score(ctx context.Context) ([]result.Score, error) {
	if t.query.score == "" {
		return nil, nil
	}
	path := filepath.Join(t.dir, "output.jsonl")
	if err := os.WriteFile(path, t.output.Bytes(), 0o666); err != nil {
		return nil, err
	}
	scores, err := t.suite.duckDB.score(ctx, t.query, t.options.Multiply, t.answersPath(), path)
	if err != nil && ctx.Err() == nil { // The answers have been judged all the same.
		t.suite.request.Warn(fmt.Sprintf("%s has no score: %v", t.query.Name, err))
	}
	return scores, ctx.Err()
}
