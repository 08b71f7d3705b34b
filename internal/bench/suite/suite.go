// Package suite puts standard queries to a stream engine, and judges its answers. docs/suite.md is its manual.
package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/bench"
	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

// DefaultRate plays the smallest standard dataset in six seconds.
const DefaultRate = "10x"

const (
	// A search goes up and down by searchFactor, and then narrows the gap to searchPrecision.
	searchFactor    = 4
	searchPrecision = 1.25
	maxMultiply     = 10_000
)

// DefaultBound is what a rating keeps to unless the request has a bound.
var DefaultBound = result.Bound{Percentile: 99, Micros: 5_000_000}

// Request is what to run. Its zero values stand for the defaults.
type Request struct {
	Dataset string
	// Digest, if set, is the one that the dataset must have.
	Digest string
	// QueryDir holds the queries in place of the standard ones, and Queries chooses among them.
	QueryDir string
	Queries  []string

	// Job is the shell command that runs a query on the engine, and Engine is what the result calls that.
	Job, Engine string
	Broker      broker.Broker
	TopicPrefix string
	KeepTopics  bool

	Rate     string
	Multiply int
	Drain    time.Duration
	Bound    result.Bound
	FindMax  bool

	// Running is given a function that kills the present job, for a program that has to exit at once, and later nil.
	Running    func(kill func())
	Step       func(string)
	Finished   func(*result.Trial)
	Note, Warn func(string)
}

// Repeat fills in what the request leaves open from an earlier result. That may be anybody's file,
// so it never decides which command runs, which SQL, or on which broker.
func (r *Request) Repeat(earlier *result.Suite) {
	r.Dataset = cmp.Or(r.Dataset, earlier.Dataset)
	r.Digest = cmp.Or(r.Digest, earlier.Digest)
	r.Rate = cmp.Or(r.Rate, earlier.Rate)
	r.Multiply = cmp.Or(r.Multiply, earlier.Multiply)
	r.Bound = cmp.Or(r.Bound, earlier.Bound)
	r.FindMax = r.FindMax || earlier.Rating != nil
	if len(r.Queries) == 0 {
		r.Queries = earlier.Queries
	}
}

// suite is a request at work.
type suite struct {
	request Request
	rate    replay.Rate
	source  *datasets.Dataset
	duckDB  duckDB
	record  *result.Suite
}

// Run puts each query to the engine. Beside an error, it returns what it has found so far, if anything.
func Run(ctx context.Context, r Request) (*result.Suite, error) {
	r.Rate = cmp.Or(r.Rate, DefaultRate)
	r.Multiply = cmp.Or(r.Multiply, 1)
	if r.FindMax {
		r.Bound = cmp.Or(r.Bound, DefaultBound)
	}
	queries, err := ReadQueries(r.QueryDir, r.Queries)
	if err != nil {
		return nil, err
	}
	s, err := open(ctx, r)
	if err != nil {
		return nil, err
	}
	defer s.source.Close()
	for _, q := range queries {
		if err := q.checkTables(s.source.Manifest()); err != nil {
			return nil, err
		}
		s.record.Queries = append(s.record.Queries, q.Name)
	}
	err = s.runAll(ctx, queries)
	switch {
	case len(s.record.Trials) > 0:
		return s.record, err
	case err != nil:
		return nil, err
	}
	return nil, fmt.Errorf("no query could be run; for %s, %s", s.record.Skipped[0].Query, s.record.Skipped[0].Reason)
}

func open(ctx context.Context, r Request) (*suite, error) {
	rate, err := replay.ParseRate(r.Rate)
	if err != nil {
		return nil, broker.Misuse(fmt.Errorf("--rate %s: %w", r.Rate, err))
	}
	if _, scales := rate.Multiple(); r.FindMax && !scales {
		return nil, broker.Misuse(errors.New("a rating needs a --rate that grows with --multiply, such as 10x"))
	}
	if err := (replay.Options{Multiply: r.Multiply}).Check(); err != nil {
		return nil, broker.Misuse(err)
	}
	if info, err := os.Stat(r.Dataset); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is no folder, and DuckDB needs the dataset in one: "+
			"make it with tracekit capture standard:minute -o minute, or with tracekit fetch", r.Dataset)
	}
	s := &suite{request: r, rate: rate}
	s.source, err = datasets.Open(r.Dataset)
	if err != nil {
		return nil, err
	}
	if err := s.prepare(ctx); err != nil {
		s.source.Close()
		return nil, err
	}
	return s, nil
}

func (s *suite) prepare(ctx context.Context) (err error) {
	r, m := s.request, s.source.Manifest()
	if err := s.source.Require(ctx, cmp.Or(r.Digest, m.Digest)); err != nil {
		return err
	}
	s.duckDB, err = findDuckDB(r.Dataset, m)
	if err != nil {
		return err
	}
	s.record = result.NewSuite()
	s.record.Engine = r.Engine
	s.record.Dataset = r.Dataset
	s.record.Digest = m.Digest
	s.record.Rate = r.Rate
	s.record.Multiply = r.Multiply
	s.record.Bound = r.Bound
	s.record.Machine = bench.ThisMachine()
	s.record.Broker, err = r.Broker.Describe(ctx, nil)
	return err
}

// checkTables tells a mistyped table from one that this dataset merely lacks.
func (q *Query) checkTables(m *schema.Manifest) error {
	var known []string
	for _, d := range m.SensorDescriptors() {
		known = append(known, d.Name)
	}
	for _, name := range q.options.Only {
		var builtin schema.Table
		err := builtin.UnmarshalText([]byte(name))
		isSensors := err == nil && !builtin.IsTruth()
		if !isSensors && !slices.Contains(known, name) {
			return fmt.Errorf("%s: %s names the table %q: %s",
				q.Name, settingsFile, name, words.Suggest(name, known, "%s"))
		}
	}
	return nil
}

// tablesIn returns those of the query's tables that have sensors in a dataset.
func (q *Query) tablesIn(m *schema.Manifest) []*schema.Descriptor {
	return slices.DeleteFunc(m.SensorDescriptors(), func(d *schema.Descriptor) bool {
		return !slices.Contains(q.options.Only, d.Name) || len(d.Sensors) == 0 && m.Tables[d.Table].Rows == 0
	})
}

// runAll runs each query once or, for a rating, as often as it takes. The rating is that of the weakest query,
// so each query starts at the lowest rating so far, and only the first has to find its own.
func (s *suite) runAll(ctx context.Context, queries []*Query) error {
	var rating *result.Rating
	for _, q := range queries {
		var err error
		switch {
		case len(q.tablesIn(s.source.Manifest())) < len(q.options.Only):
			s.skip(q, fmt.Sprintf("the dataset lacks one of its tables, %s", strings.Join(q.options.Only, " and ")))
		case s.request.FindMax:
			rating, err = s.lower(ctx, q, rating)
		default:
			_, err = s.runTrial(ctx, q, s.request.Multiply)
		}
		if errors.Is(err, errCannotExpress) {
			s.skip(q, err.Error())
		} else if err != nil {
			return fmt.Errorf("%s: %w", q.Name, err)
		}
	}
	s.record.Rating = rating
	return nil
}

func (s *suite) skip(q *Query, reason string) {
	s.record.Skipped = append(s.record.Skipped, result.Skipped{Query: q.Name, Reason: reason})
}

func (s *suite) runTrial(ctx context.Context, q *Query, multiply int) (*result.Trial, error) {
	t, err := s.try(ctx, q, multiply)
	if err != nil {
		return nil, err
	}
	s.record.Trials = append(s.record.Trials, t)
	s.request.Finished(t)
	return t, nil
}

// lower returns the rating with one more query in it. soFar is nil for the first.
func (s *suite) lower(ctx context.Context, q *Query, soFar *result.Rating) (*result.Rating, error) {
	start, ceiling := s.request.Multiply, maxMultiply
	if soFar != nil {
		start = max(soFar.Multiply, 1)
		ceiling = start
	}
	rating := &result.Rating{}
	var err error
	rating.Multiply, err = findMax(start, ceiling, func(multiply int) (bool, error) {
		t, err := s.runTrial(ctx, q, multiply)
		if err == nil && !t.Passed {
			rating.Failed, rating.LimitedBy = multiply, q.Name
			rating.OwnLimit = t.AllRight() && len(t.Invalid) > 0
		}
		return err == nil && t.Passed, err
	})
	if err != nil || soFar != nil && rating.Multiply >= soFar.Multiply {
		return soFar, err
	}
	return rating, nil
}

// findMax returns the largest number up to a ceiling that passes, to within searchPrecision, or 0 if none does.
func findMax(start, ceiling int, passes func(int) (bool, error)) (int, error) {
	held, failed := 0, 0
	for next := start; next != held && next != failed; {
		ok, err := passes(next)
		if err != nil {
			return held, err
		}
		if ok {
			held = next
		} else {
			failed = next
		}
		switch {
		case failed == 0:
			next = min(next*searchFactor, ceiling)
		case held == 0:
			next = max(next/searchFactor, 1)
		case float64(failed) > searchPrecision*float64(held):
			next = int(math.Round(math.Sqrt(float64(held * failed))))
		}
	}
	return held, nil
}
