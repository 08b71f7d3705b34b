// Package gate decides whether a result is good enough for a build to pass: by bounds on its latency, and against a
// baseline. No gate passes for want of a figure. docs/gates.md has the rules.
package gate

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/tracekit/tracekit/internal/base/verdict"
	"github.com/tracekit/tracekit/internal/bench/result"
)

// DefaultRegression is the share by which a figure may be worse than the baseline's, unless the user gives another.
const DefaultRegression = 0.1

// These are the kinds of gate, as results store them.
const (
	runGate      = "run"
	boundGate    = "bound"
	baselineGate = "baseline"
)

// Settings are the gates that a user asks for.
type Settings struct {
	Bounds []result.Bound
	// Baseline is the path of a result. A figure may be worse than its own by the share Regression.
	Baseline   string
	Regression float64
}

// Any reports whether there is a gate.
func (s Settings) Any() bool { return len(s.Bounds) > 0 || s.Baseline != "" }

// Gates are settings whose baseline has been read.
type Gates struct {
	settings Settings
	baseline *baseline
}

// Load reads any baseline, so that one which is of no use is refused before the run.
// isSearch says whether the result is to be that of a search for the highest rate.
func Load(s Settings, isSearch bool) (*Gates, error) {
	g := &Gates{settings: s}
	if s.Baseline == "" {
		return g, nil
	}
	record, err := result.Read(s.Baseline)
	if err != nil {
		return nil, fmt.Errorf("--baseline: %w", err)
	}
	g.baseline, err = newBaseline(record, s.Regression, isSearch)
	if err != nil {
		return nil, fmt.Errorf("--baseline: %s: %w", s.Baseline, err)
	}
	return g, nil
}

// Apply puts the verdict into a record. It returns the missed gates, together with the error that the runs ended with.
// With no gate it leaves both as they are.
func (g *Gates) Apply(record *result.Record, runErr error) error {
	if record == nil || !g.settings.Any() {
		return runErr
	}
	var checks []verdict.Check
	var warnings []string
	switch {
	case record.Search == nil:
		checks, warnings = g.checkCases(record)
	case g.baseline != nil:
		checks, warnings = g.baseline.checkSearch(record)
	}
	missed := slices.ContainsFunc(checks, func(c verdict.Check) bool { return !c.Passed })
	if runErr != nil && !missed { // An interrupted series has only sound runs, but not all of them.
		checks = append(checks, verdict.Check{Gate: runGate, Detail: "the measurement was cut short, or failed"})
	}
	record.Gates = verdict.Of(checks)
	record.Gates.Warnings = warnings
	return errors.Join(runErr, record.Gates.Err())
}

func (g *Gates) checkCases(record *result.Record) (checks []verdict.Check, warnings []string) {
	cases := result.Compare(record.All())
	for i, label := range labelsOf(cases) {
		for _, check := range g.checkCase(cases[i], cases) {
			check.Case = label
			checks = append(checks, check)
		}
	}
	for _, name := range record.Failed {
		checks = append(checks, verdict.Check{Gate: runGate, Case: name, Detail: "it could not be run"})
	}
	if g.baseline != nil {
		warnings = g.baseline.doubts(cases)
	}
	return checks, warnings
}

// checkCase shows the figures of a flawed case too, as long as it has any.
func (g *Gates) checkCase(c *result.Case, all []*result.Case) (checks []verdict.Check) {
	for _, flaw := range flawsOf(c.Runs...) {
		checks = append(checks, verdict.Check{Gate: runGate, Detail: flaw})
	}
	if c.Measured == 0 {
		return checks
	}
	for _, bound := range g.settings.Bounds {
		checks = append(checks, checkBound(bound, c.Runs))
	}
	if g.baseline != nil {
		checks = append(checks, g.baseline.checkCase(c, all)...)
	}
	return checks
}

// checkBound pools the repeats, so that a bound on p99 holds for 99% of all their messages.
func checkBound(bound result.Bound, runs []*result.Result) verdict.Check {
	name := "p" + strconv.FormatFloat(bound.Percentile, 'f', -1, 64)
	check := verdict.Check{Gate: boundGate, Figure: name + "_us", Allowed: verdict.Number(float64(bound.Micros))}
	allowed := "at most " + micros(float64(bound.Micros)) + " is allowed"
	at, samples := result.Percentiles(runs...)
	if samples == 0 {
		check.Detail = name + " was not measured; " + allowed
		return check
	}
	measured := at(bound.Percentile)
	check.Passed = measured <= bound.Micros
	check.Measured = verdict.Number(float64(measured))
	check.Detail = fmt.Sprintf("%s is %s; %s", name, micros(float64(measured)), allowed)
	return check
}

// labelsOf names each case, but not a lone one that has no name of its own.
func labelsOf(cases []*result.Case) []string {
	if len(cases) == 1 {
		return []string{cases[0].Name}
	}
	return result.Labels(cases)
}
