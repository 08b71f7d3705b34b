package result

import (
	"fmt"

	"github.com/tracekit/tracekit/internal/base/words"
)

// Answers says how a stream job's output compares with the expected rows.
type Answers struct {
	// Each expected row is correct, wrong or missing. Extra counts all other messages, repeats too.
	Correct int64 `json:"correct"`
	Wrong   int64 `json:"wrong"`
	Missing int64 `json:"missing"`
	Extra   int64 `json:"extra"`
	// Differences has the first few of each kind.
	Differences []Difference `json:"differences,omitempty"`
}

// Difference is one row that is "wrong", "missing" or "extra".
type Difference struct {
	Kind   string `json:"kind"`
	Key    string `json:"key"`
	Detail string `json:"detail,omitempty"`
}

// Rows returns how many were expected.
func (a *Answers) Rows() int64 { return a.Correct + a.Wrong + a.Missing }

// AllRight reports whether the output is just what was expected.
func (a *Answers) AllRight() bool { return a.Wrong+a.Missing+a.Extra == 0 }

// Counts returns the four counts in words.
func (a *Answers) Counts() string {
	return fmt.Sprintf("%s correct, %s wrong, %s missing, %s extra",
		words.Number(a.Correct), words.Number(a.Wrong), words.Number(a.Missing), words.Number(a.Extra))
}

// countAnswers replaces the counts that stamps would give. A job's output has its own rows, and not the replay's.
func (r *Result) countAnswers() {
	r.Sent, r.Acknowledged = 0, 0
	for _, sender := range r.Raw.Senders {
		for _, sent := range sender.Topics {
			r.Sent += sent.Messages
			r.Acknowledged += sent.Acknowledged
		}
	}
	r.Expected = r.Rows()
	r.Received = r.Correct + r.Wrong
	r.Lost = r.Missing
	r.Topics = nil
}
