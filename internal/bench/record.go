package bench

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracekit/tracekit/internal/base/textfile"
)

const (
	// FormatVersion is that of the records that this tracekit writes.
	FormatVersion  = 1
	recordKind     = "tracekit result"
	maxRecordBytes = 256 << 20
)

// Record is a result file: one run, with its keys at the top, or several.
type Record struct {
	Kind          string `json:"kind"`
	FormatVersion int    `json:"format_version"`
	Title         string `json:"title,omitempty"`
	*Result
	// Planned is what was asked for, and Failed the cases of it that could not be run.
	Planned *Plan     `json:"plan,omitempty"`
	Failed  []string  `json:"failed,omitempty"`
	Search  *Search   `json:"search,omitempty"`
	Cases   []*Case   `json:"cases,omitempty"`
	Runs    []*Result `json:"runs,omitempty"`
}

// NewRecord returns the record of one run.
func NewRecord(r *Result) *Record {
	return &Record{Kind: recordKind, FormatVersion: FormatVersion, Result: r}
}

// NewSeries returns the record of several.
func NewSeries(title string, runs []*Result) *Record {
	return &Record{Kind: recordKind, FormatVersion: FormatVersion, Title: title, Runs: runs, Cases: Compare(runs)}
}

// All returns the runs, in the order in which they were made.
func (r *Record) All() []*Result {
	if r.Result != nil {
		return []*Result{r.Result}
	}
	return r.Runs
}

// Brief returns the record without its evidence.
func (r Record) Brief() *Record {
	brief := func(result Result) *Result { result.Evidence = nil; return &result }
	if r.Result != nil {
		r.Result = brief(*r.Result)
	}
	r.Runs = slices.Clone(r.Runs)
	for i, run := range r.Runs {
		r.Runs[i] = brief(*run)
	}
	return &r
}

// Write writes the record as JSON.
func (r *Record) Write(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	return encoder.Encode(r)
}

// ReadRecord reads a result file.
func ReadRecord(path string) (*Record, error) {
	data, err := textfile.Read(path, "result file", maxRecordBytes)
	if err != nil {
		return nil, err
	}
	r, err := parseRecord(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

// ReadRuns reads the runs of some files. Where that tells them apart, they are named after their files.
func ReadRuns(paths []string) (title string, runs []*Result, err error) {
	stem := func(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }
	stems := map[string]int{}
	for _, path := range paths {
		stems[stem(path)]++
	}
	for _, path := range paths {
		record, err := ReadRecord(path)
		if err != nil {
			return "", nil, err
		}
		name := stem(path)
		if stems[name] > 1 {
			name = path
		}
		for _, r := range record.All() {
			if len(paths) > 1 || record.Result != nil && r.Name == "" {
				r.Name = strings.TrimSuffix(name+": "+r.Name, ": ")
			}
			runs = append(runs, r)
		}
		if len(paths) == 1 {
			title = record.Title
		}
	}
	return title, runs, nil
}

// Plan returns the plan that repeats the record. That of a search is its first step.
func (r *Record) Plan() (*Plan, error) {
	first := r.All()[0]
	plan := cmp.Or(r.Planned, &Plan{Repeats: 1, Trials: []Trial{{first.Name, first.Settings}}})
	if plan.Title = r.Title; plan.Repeats < 1 || len(plan.Trials) == 0 || slices.ContainsFunc(plan.Trials, func(t Trial) bool { return t.Settings == nil }) {
		return nil, errors.New("it has no settings, as when a reader never heard the sender's end")
	}
	return plan, nil
}

func parseRecord(data []byte) (*Record, error) {
	var header struct {
		Kind    string `json:"kind"`
		Version int    `json:"format_version"`
	}
	err := json.Unmarshal(data, &header)
	switch _, broken := errors.AsType[*json.SyntaxError](err); {
	case bytes.HasPrefix(data, []byte("name,run,")):
		return nil, errors.New("a CSV has only the figures: give the .json from bench -o or measure -o")
	case broken:
		return nil, fmt.Errorf("it is not whole JSON (%w): give a file from bench -o or measure -o, as it was written", err)
	case header.Kind != recordKind || header.Version < 1:
		return nil, errors.New("it is not a result: give a file from bench -o or measure -o")
	case header.Version > FormatVersion:
		return nil, fmt.Errorf("it has format version %d, and this tracekit reads up to %d: use a newer tracekit", header.Version, FormatVersion)
	}
	r := new(Record)
	if err := json.Unmarshal(data, r); err != nil {
		return nil, fmt.Errorf("it is damaged (%w): get it again from its source", err)
	}
	if r.Result != nil && r.Evidence == nil || slices.ContainsFunc(r.Runs, func(run *Result) bool { return run != nil && run.Evidence == nil }) {
		return nil, errors.New("it has no histograms, as when it comes from --json: write it with -o")
	}
	if len(r.All()) == 0 || slices.ContainsFunc(r.All(), func(run *Result) bool { return run == nil || !run.Evidence.sound() }) {
		return nil, errors.New("it is damaged (a part of a run is missing or out of order): get it again from its source")
	}
	return r, nil
}

func (e *Evidence) sound() bool {
	unsoundTopic := func(a *Arrivals) bool {
		return a == nil || slices.ContainsFunc(a.Streams, func(s *Stream) bool { return !s.sound() })
	}
	unsound := func(r *Reader) bool { return r == nil || slices.ContainsFunc(r.Topics, unsoundTopic) }
	return len(e.Readers) > 0 && !slices.ContainsFunc(e.Readers, unsound) && !slices.Contains(e.Senders, nil) && !slices.Contains(e.Samples, nil) &&
		e.Timeline.SliceMicros >= finestSlice && len(e.Timeline.Slices) <= maxSlices
}
