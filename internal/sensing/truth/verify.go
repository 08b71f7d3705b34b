package truth

import (
	"context"
	"fmt"
	"slices"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/column"
	"github.com/tracekit/tracekit/internal/sensing"
	"github.com/tracekit/tracekit/noise"
	"github.com/tracekit/tracekit/schema"
)

// CheckNoise senses the truth again under the manifest's model and seed. Noise
// is a pure function, so every stored row must come out the same.
func CheckNoise(ctx context.Context, d *datasets.Dataset, progress func(done float64)) (problems []datasets.Problem, err error) {
	m := d.Manifest()
	if m.Noise.Version != noise.Default().Version {
		return []datasets.Problem{{File: "manifest.json", What: fmt.Sprintf("its noise has version %d, which this tracekit cannot check: use a newer one", m.Noise.Version)}}, nil
	}
	sensors := sensing.New(m.Sensors, noise.New(m.Noise, m.Seed))
	for instant, err := range Instants(ctx, d) {
		if err != nil {
			return problems, err
		}
		for table, want := range sensors.Sense(instant.Frame) {
			if column.Equal(want, instant.Stored[table]) {
				continue
			}
			file := schema.Table(table).String()
			for _, part := range m.Tables[schema.Table(table)].Parts {
				if !instant.Time.Before(part.First) && !instant.Time.After(part.Last) {
					file = part.Path
				}
			}
			if !slices.ContainsFunc(problems, func(p datasets.Problem) bool { return p.File == file }) {
				problems = append(problems, datasets.Problem{File: file, What: "its rows at " + simtime.Format(instant.Time.Sub(m.Date)) +
					" are not what the manifest's sensors, noise and seed make of the truth"})
			}
		}
		progress(float64(instant.Time.Sub(m.Begin)) / float64(m.End.Sub(m.Begin)))
	}
	if m.Injected != (schema.Injected{}) && m.Injected != sensors.Injected() {
		problems = append(problems, datasets.Problem{File: "manifest.json", What: "the errors that it lists as injected are not those that its noise makes"})
	}
	return problems, nil
}
