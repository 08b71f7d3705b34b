package result

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracekit/tracekit/internal/base/atomicfile"
	"github.com/tracekit/tracekit/internal/base/textfile"
	"github.com/tracekit/tracekit/internal/base/verdict"
	"github.com/tracekit/tracekit/internal/bench/plan"
)

const (
	// formatVersion is the version of the files that this tracekit writes.
	formatVersion  = 1
	maxRecordBytes = 256 << 20
)

// Record is a result file. It holds either one run or a series of them.
type Record struct {
	Kind          string `json:"kind"`
	FormatVersion int    `json:"format_version"`
	Title         string `json:"title,omitempty"`
	// Result is nil in a series. It is embedded because a single run's keys lie at the top level of the file.
	*Result
	// Planned is what was asked for, and Failed names the cases that could not be run.
	Planned *plan.Plan `json:"plan,omitempty"`
	Failed  []string   `json:"failed,omitempty"`
	Search  *Search    `json:"search,omitempty"`
	Cases   []*Case    `json:"cases,omitempty"`
	Runs    []*Result  `json:"runs,omitempty"`
	// Gates is nil unless a gate was asked for.
	Gates *verdict.Verdict `json:"gates,omitempty"`
}

// NewRecord returns the record of one run.
func NewRecord(r *Result) *Record {
	return &Record{Kind: plan.ResultKind, FormatVersion: formatVersion, Result: r}
}

// NewSeries returns the record of several runs.
func NewSeries(title string, runs []*Result) *Record {
	return &Record{Kind: plan.ResultKind, FormatVersion: formatVersion, Title: title, Runs: runs, Cases: Compare(runs)}
}

// All returns the runs, in the order in which they were made.
func (r *Record) All() []*Result {
	if r.Result != nil {
		return []*Result{r.Result}
	}
	return r.Runs
}

// Brief returns the record without its raw data.
func (r Record) Brief() *Record {
	brief := func(run Result) *Result {
		run.Raw = nil
		return &run
	}
	if r.Result != nil {
		r.Result = brief(*r.Result)
	}
	r.Runs = slices.Clone(r.Runs)
	for i, run := range r.Runs {
		r.Runs[i] = brief(*run)
	}
	return &r
}

// Save writes the record to a new file. A file whose name ends in .csv gets only the figures.
func (r *Record) Save(path string) error {
	if IsCSV(path) {
		return atomicfile.WriteNew(path, func(w io.Writer) error { return WriteCSV(w, r.All()) })
	}
	return atomicfile.WriteNew(path, func(w io.Writer) error { return writeJSON(w, r) })
}

func writeJSON(w io.Writer, r any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	return encoder.Encode(r)
}

// Read reads a result file.
func Read(path string) (*Record, error) {
	data, err := textfile.Read(path, "result file", maxRecordBytes)
	if err != nil {
		return nil, err
	}
	r, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

// ReadSeries joins the runs of some files. Where that tells them apart, they are named after their files.
func ReadSeries(named []string) (*Record, error) {
	var paths []string
	for _, path := range named {
		if !slices.Contains(paths, path) { // A file that is named twice would pass for two runs that agree.
			paths = append(paths, path)
		}
	}
	stem := func(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }
	stems := map[string]int{}
	for _, path := range paths {
		stems[stem(path)]++
	}
	var title string
	var runs []*Result
	var failed []string
	for _, path := range paths {
		record, err := Read(path)
		if err != nil {
			return nil, err
		}
		name := stem(path)
		if stems[name] > 1 {
			name = path
		}
		for _, r := range record.All() {
			if len(paths) > 1 || record.Result != nil && r.Name == "" {
				r.File = name
				r.Name = strings.TrimSuffix(name+": "+r.Name, ": ")
			}
			runs = append(runs, r)
		}
		failed = append(failed, record.Failed...)
		if len(paths) == 1 {
			title = record.Title
		}
	}
	series := NewSeries(title, runs)
	series.Failed = failed
	return series, nil
}

// Plan returns the plan that repeats the record. For a search, that is its first step.
func (r *Record) Plan() (*plan.Plan, error) {
	p := r.Planned
	if p == nil {
		first := r.All()[0]
		p = plan.Single(first.Name, first.Settings)
	}
	p.Title = r.Title
	lacksSettings := func(c plan.Case) bool { return c.Settings == nil }
	if p.Repeats < 1 || len(p.Cases) == 0 || slices.ContainsFunc(p.Cases, lacksSettings) {
		return nil, errors.New("it has no settings, as when a reader never heard the sender's end")
	}
	return p, nil
}

func parse(data []byte) (*Record, error) {
	if err := checkKind(data); err != nil {
		return nil, err
	}
	r := new(Record)
	if err := json.Unmarshal(data, r); err != nil {
		return nil, fmt.Errorf("it is damaged (%w): get it again from its source", err)
	}
	lacksRaw := func(run *Result) bool { return run != nil && run.Raw == nil }
	if lacksRaw(r.Result) || slices.ContainsFunc(r.Runs, lacksRaw) {
		return nil, errors.New("it has no histograms, as when it comes from --json: write it with -o")
	}
	damaged := func(run *Result) bool { return run == nil || !run.Raw.valid() }
	if len(r.All()) == 0 || slices.ContainsFunc(r.All(), damaged) {
		return nil, errors.New("it is damaged (a part of a run is missing or out of order): " +
			"get it again from its source")
	}
	return r, nil
}

// checkKind returns why a file is not a result that this tracekit can read.
func checkKind(data []byte) error {
	var header struct {
		Kind    string `json:"kind"`
		Version int    `json:"format_version"`
	}
	err := json.Unmarshal(data, &header)
	_, broken := errors.AsType[*json.SyntaxError](err)
	switch {
	case bytes.HasPrefix(data, []byte("name,run,")):
		return errors.New("a CSV has only the figures: give the .json from bench -o or measure -o")
	case broken:
		return fmt.Errorf("it is not whole JSON (%w): give a file from bench -o or measure -o, as it was written", err)
	case header.Kind == suiteKind:
		return errors.New("it is a suite's result, which only tracekit suite --rerun and tracekit report take")
	case header.Kind != plan.ResultKind || header.Version < 1:
		return errors.New("it is not a result: give a file from bench -o or measure -o")
	case header.Version > formatVersion:
		return fmt.Errorf("it has format version %d, and this tracekit reads up to %d: use a newer tracekit",
			header.Version, formatVersion)
	}
	return nil
}
