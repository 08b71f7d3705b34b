package truth

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/sensing"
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
	sensors := sensing.New(m.Sensors, noise.New(m.Noise, m.Seed))
	for instant, err := range Instants(ctx, d) {
		if err != nil {
			return problems, err
		}
		for t, want := range sensors.Sense(instant.Frame) {
			if table.Equal(want, instant.Stored[t]) {
				continue
			}
			file := fileAt(m, schema.Table(t), instant.Time)
			if !slices.ContainsFunc(problems, func(p datasets.Problem) bool { return p.File == file }) {
				what := fmt.Sprintf("its rows at %s are not what the manifest's sensors, noise and seed "+
					"make of the truth", simtime.Format(instant.Time.Sub(m.Date)))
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
