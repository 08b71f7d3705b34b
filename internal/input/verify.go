package input

import (
	"context"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/sensing/truth"
)

// Findings are what Verify has found. verify --json prints them.
type Findings struct {
	OK           bool               `json:"ok"`
	Digest       string             `json:"digest"`
	NoiseChecked bool               `json:"noise_checked"`
	Problems     []datasets.Problem `json:"problems"`
}

// Verify checks a dataset's files and, if those are sound and there is a truth, its noise.
// step is called as each check begins, and returns the function that is told its progress.
func Verify(ctx context.Context, d *datasets.Dataset, step func(name string) func(done float64)) (Findings, error) {
	problems, err := d.Verify(ctx, step("checking the files"))
	if err != nil {
		return Findings{}, err
	}
	checkNoise := len(problems) == 0 && truth.Explains(d.Manifest())
	if checkNoise {
		problems, err = truth.CheckNoise(ctx, d, step("checking the noise"))
		if err != nil {
			return Findings{}, err
		}
	}
	if problems == nil { // In JSON that is [] rather than null.
		problems = []datasets.Problem{}
	}
	return Findings{
		OK: len(problems) == 0, Digest: d.Manifest().Digest, NoiseChecked: checkNoise, Problems: problems,
	}, nil
}
