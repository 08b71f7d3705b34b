package result

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/base/atomicfile"
	"github.com/tracekit/tracekit/internal/base/textfile"
	"github.com/tracekit/tracekit/internal/broker"
)

const (
	suiteKind    = "tracekit-suite"
	suiteVersion = 1
)

// ErrNoSuite means that a file is something other than the result of a suite.
var ErrNoSuite = errors.New("it is not a suite's result: give a file from suite -o")

// Suite is the result of putting queries to one engine.
type Suite struct {
	Kind          string    `json:"kind"`
	FormatVersion int       `json:"format_version"`
	Engine        string    `json:"engine,omitempty"`
	Started       time.Time `json:"started"`

	// These are what was asked for. In a search, Multiply is where it starts.
	Dataset  string   `json:"dataset"`
	Digest   string   `json:"digest"`
	Queries  []string `json:"queries"`
	Rate     string   `json:"rate"`
	Multiply int      `json:"multiply"`
	Bound    Bound    `json:"bound,omitzero"`

	// Rating is nil unless a search has come to its end.
	Rating  *Rating   `json:"rating,omitempty"`
	Trials  []*Trial  `json:"trials"`
	Skipped []Skipped `json:"skipped,omitempty"`

	Broker  broker.Description `json:"broker"`
	Machine Machine            `json:"machine"`
}

// Rating is the largest load at which every query that was run has passed.
type Rating struct {
	// Multiply is 0 if a query passed at none.
	Multiply int `json:"multiply"`
	// Failed is the least load at which the query LimitedBy did not pass. It is 0 if all passed at the highest.
	Failed    int    `json:"failed_multiply,omitempty"`
	LimitedBy string `json:"limited_by,omitempty"`
	// OwnLimit says that the trial at Failed was invalid, so the engine may take more.
	OwnLimit bool `json:"limited_by_tracekit,omitempty"`
}

// Trial is one query at one load.
type Trial struct {
	Query    string `json:"query"`
	Multiply int    `json:"multiply"`
	// Passed says that every answer was right and, if there is a bound, that the trial was valid and kept to it.
	Passed bool `json:"passed"`
	Answers
	// Sent counts the messages that the job was given, without heartbeats and duplicates.
	Sent int64 `json:"sent"`
	// Latency is nil where no answer was timed.
	Latency *Latency `json:"latency_us"`
	Invalid []string `json:"invalid,omitempty"`
	Scores  []Score  `json:"scores,omitempty"`
}

// Score is one of the figures that a query gives a job's output against the truth.
type Score struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
}

// Skipped is a query that could not be put.
type Skipped struct {
	Query  string `json:"query"`
	Reason string `json:"reason"`
}

// NewSuite returns a result that starts now.
func NewSuite() *Suite {
	return &Suite{Kind: suiteKind, FormatVersion: suiteVersion, Started: time.Now().UTC().Truncate(time.Second)}
}

// NewTrial sums up a judged run. The bound may be zero.
func NewTrial(query string, multiply int, run *Result, bound Bound) *Trial {
	t := &Trial{
		Query: query, Multiply: multiply, Passed: run.AllRight(), Answers: *run.Answers,
		Sent: run.Sent, Latency: run.Latency.EndToEndFromDue, Invalid: run.Invalid,
	}
	if bound != (Bound{}) {
		at, timed := Percentiles(run)
		t.Passed = t.Passed && run.Valid && timed == run.Rows() && at(bound.Percentile) <= bound.Micros
	}
	return t
}

// Verdict returns a few words on why a trial has passed or not.
func (t *Trial) Verdict() string {
	switch {
	case t.Passed && t.Rows() == 0:
		return "right, with no rows"
	case t.Passed:
		return "right"
	case t.Missing > 0 && t.Wrong == 0 && t.Extra == 0:
		return "incomplete"
	case !t.AllRight():
		return "wrong"
	case len(t.Invalid) > 0:
		return "invalid"
	case t.Latency == nil:
		return "not timed"
	}
	return "too slow"
}

// DescribeScores lists a trial's scores.
func (t *Trial) DescribeScores() string {
	var parts []string
	for _, score := range t.Scores {
		parts = append(parts, score.Name+" "+strconv.FormatFloat(score.Value, 'f', -1, 64))
	}
	return strings.Join(parts, ", ")
}

// Best returns each query's trial at the highest load that it passed, or else its last.
func (s *Suite) Best() (best []*Trial) {
	for _, t := range s.Trials {
		i := slices.IndexFunc(best, func(b *Trial) bool { return b.Query == t.Query })
		switch {
		case i < 0:
			best = append(best, t)
		case !best[i].Passed || t.Passed && t.Multiply > best[i].Multiply:
			best[i] = t
		}
	}
	return best
}

// Failed names the queries that passed at no load.
func (s *Suite) Failed() (names []string) {
	for _, t := range s.Best() {
		if !t.Passed {
			names = append(names, t.Query)
		}
	}
	return names
}

// DescribeRating returns the rating in a sentence. There must be one.
func (s *Suite) DescribeRating() string {
	r := s.Rating
	switch {
	case r.Multiply == 0:
		return fmt.Sprintf("No rating: %s does not pass even at --multiply 1.", r.LimitedBy)
	case r.Failed == 0:
		return fmt.Sprintf("Rating: at least %d at %s within %s, where the search ends.", r.Multiply, s.Rate, s.Bound)
	case r.OwnLimit:
		return fmt.Sprintf("Rating: at least %d at %s within %s; at %d, tracekit could not keep up with %s.",
			r.Multiply, s.Rate, s.Bound, r.Failed, r.LimitedBy)
	}
	return fmt.Sprintf("Rating: %d at %s within %s; at %d, %s fails.",
		r.Multiply, s.Rate, s.Bound, r.Failed, r.LimitedBy)
}

// Save writes the result to a new file.
func (s *Suite) Save(path string) error {
	return atomicfile.WriteNew(path, func(w io.Writer) error { return writeJSON(w, s) })
}

// ReadSuite reads a file that Save has written.
func ReadSuite(path string) (*Suite, error) {
	data, err := textfile.Read(path, "result file", maxRecordBytes)
	if err != nil {
		return nil, err
	}
	s := new(Suite)
	err = json.Unmarshal(data, s)
	_, broken := errors.AsType[*json.SyntaxError](err)
	switch {
	case broken:
		return nil, fmt.Errorf("%s: %w (%w)", path, ErrNoSuite, err)
	case s.Kind != suiteKind:
		return nil, fmt.Errorf("%s: %w", path, ErrNoSuite)
	case s.FormatVersion > suiteVersion:
		return nil, fmt.Errorf("%s has format version %d, and this tracekit reads up to %d: use a newer tracekit",
			path, s.FormatVersion, suiteVersion)
	case err != nil:
		return nil, fmt.Errorf("%s is damaged (%w): get it again from its source", path, err)
	case len(s.Trials) == 0 || slices.Contains(s.Trials, nil):
		return nil, fmt.Errorf("%s is damaged (a trial is missing): get it again from its source", path)
	}
	return s, nil
}
