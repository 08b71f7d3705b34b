package truth

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/sensing"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/noise"
	"github.com/tracekit/tracekit/schema"
)

// Explains reports whether a dataset has the truth that its rows were sensed from.
// One that a program has written may have the truth's tables, and no noise model that ties them to its rows.
func Explains(m *schema.Manifest) bool {
	return m.TruthDigest != "" && (m.Provenance.IsCapture() || m.Noise.Version != 0)
}

// CheckNoise senses the truth again under the manifest's model and seed. Noise
// is a pure function, so every stored row must come out the same.
func CheckNoise(ctx context.Context, d *datasets.Dataset, progress func(done float64)) ([]datasets.Problem, error) {
	m := d.Manifest()
	if m.Noise.Version != noise.Default().Version {
		return manifestProblem(fmt.Sprintf("its noise has version %d, which this tracekit cannot check: "+
			"use a newer one", m.Noise.Version)), nil
	}
	var problems []datasets.Problem
	sensors := sensing.New(*m)
	for instant, err := range Instants(ctx, d) {
		if err != nil {
			return problems, err
		}
		for t, what := range disagreements(m, sensors, instant) {
			file := fileAt(m, t, instant.Time)
			if !slices.ContainsFunc(problems, func(p datasets.Problem) bool { return p.File == file }) {
				what = fmt.Sprintf("its rows at %s are not %s", simtime.Format(instant.Time.Sub(m.Date)), what)
				problems = append(problems, datasets.Problem{File: file, What: what})
			}
		}
		progress(float64(instant.Time.Sub(m.Begin)) / float64(m.End.Sub(m.Begin)))
	}
	if m.Injected != (schema.Injected{}) && m.Injected != sensors.Injected() {
		const what = "the errors that it lists as injected are not those that its noise makes"
		problems = append(problems, manifestProblem(what)...)
	}
	return problems, nil
}

// disagreements senses the next frame, and yields each table whose rows are wrong there, with what they should be.
func disagreements(m *schema.Manifest, sensors *sensing.Sensors, instant Instant) iter.Seq2[schema.Table, string] {
	return func(yield func(schema.Table, string) bool) {
		const sensed = "what the manifest's sensors, noise and seed make of the truth"
		for i, want := range sensors.Sense(instant.Frame) {
			stored := instant.Stored[i]
			if m.Cut {
				want, stored = sensors.Memoryless(want), sensors.Memoryless(stored)
			}
			if !table.Equal(want, stored) && !yield(schema.Table(want.Table()), sensed) {
				return
			}
		}
		if slices.Contains(m.MoreTruth, schema.Events) && !sameFaults(m, sensors.Faults(), instant.Events) {
			if !yield(schema.Events, "the manifest's faults") {
				return
			}
		}
		if slices.Contains(m.MoreTruth, schema.Crossings) && !table.Equal(passagesOf(instant.Frame), instant.Passages) {
			yield(schema.Crossings, "the truth's passages")
		}
	}
}

// sameFaults passes over the stored faults of the sensors that a slice has dropped.
func sameFaults(m *schema.Manifest, want, stored []frame.Event) bool {
	describe := func(events []frame.Event) (lines []string) {
		for _, e := range events {
			var t schema.Table
			known := t.UnmarshalText([]byte(e.SensorTable)) == nil
			if isFault(e) && (!known || t == schema.Probes || slices.Contains(m.Sensors.IDs(t), e.Subject)) {
				line := fmt.Sprintln(e.Begin.UnixMilli(), e.End.UnixMilli(), e.SensorTable, e.Subject, e.Detail)
				lines = append(lines, line)
			}
		}
		slices.Sort(lines)
		return lines
	}
	return slices.Equal(describe(want), describe(stored))
}

// passagesOf returns the passages that SUMO's own crossings of a frame imply.
func passagesOf(f *frame.Frame) *table.Batch {
	var passages []frame.Passage
	for _, c := range f.Crossings {
		if c.Passed && !c.Interpolated {
			passages = append(passages, frame.Passage{Detector: c.Detector, Vehicle: c.Vehicle})
		}
	}
	return frame.PassageBatch(f.Time, passages)
}

func manifestProblem(what string) []datasets.Problem {
	return []datasets.Problem{{File: "manifest.json", What: what}}
}

// fileAt returns the part that holds a table's rows of some time, or the table's folder if none does.
func fileAt(m *schema.Manifest, t schema.Table, at time.Time) string {
	for _, part := range slices.Backward(m.Tables[t].Parts) {
		if !at.Before(part.First) && !at.After(part.Last) {
			return part.Path
		}
	}
	return t.String()
}
