// Package verdict holds the outcome of a command's gates, in the form that is printed and stored.
package verdict

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/tracekit/tracekit/internal/base/words"
)

// Verdict is the outcome of all the gates.
type Verdict struct {
	Passed bool    `json:"passed"`
	Checks []Check `json:"checks"`
	// Warnings say why a comparison may be unfair. They fail nothing.
	Warnings []string `json:"warnings,omitempty"`
}

// Check is one figure against its limit, or a reason why there is no figure to trust.
type Check struct {
	Gate   string `json:"gate"`
	Case   string `json:"case,omitempty"`
	Figure string `json:"figure,omitempty"`
	Passed bool   `json:"passed"`
	// The numbers are nil where there is none.
	Measured *float64 `json:"measured,omitempty"`
	Allowed  *float64 `json:"allowed,omitempty"`
	Baseline *float64 `json:"baseline,omitempty"`
	// Detail says in words what was measured and what was allowed.
	Detail string `json:"detail"`
}

// Number returns a number for a check, or nil for one that JSON cannot hold.
func Number(x float64) *float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	return &x
}

// Of returns the verdict on some checks. With none, it has not passed.
func Of(checks []Check) *Verdict {
	v := &Verdict{Passed: len(checks) > 0, Checks: checks}
	for _, c := range checks {
		v.Passed = v.Passed && c.Passed
	}
	return v
}

// Err lists the missed gates. It is nil if all have passed, or if there is no verdict.
func (v *Verdict) Err() error {
	if v == nil || v.Passed {
		return nil
	}
	var missed []string
	for _, c := range v.Checks {
		if !c.Passed {
			missed = append(missed, strings.TrimPrefix(c.Case+": "+c.Detail, ": "))
		}
	}
	if len(missed) == 0 {
		return errors.New("the gates had nothing to check")
	}
	return fmt.Errorf("missed %s:\n  %s", words.Count(len(missed), "gate"), strings.Join(missed, "\n  "))
}
