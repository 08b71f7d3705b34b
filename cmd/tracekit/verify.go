package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/remote"
	"github.com/tracekit/tracekit/internal/sensing/truth"
)

// verdict is the output of verify --json.
type verdict struct {
	OK           bool               `json:"ok"`
	Digest       string             `json:"digest"`
	NoiseChecked bool               `json:"noise_checked"`
	Problems     []datasets.Problem `json:"problems"`
}

func verifyCommand(out *console) *cobra.Command {
	in := &input{out: out, Options: remote.Options{Unverified: true}}
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "verify DATASET",
		Short: "Check a dataset's files, rows, digest and noise",
		Args:  oneArgument("a dataset"),
		RunE: in.with(func(cmd *cobra.Command, dataset *datasets.Dataset) error {
			m := dataset.Manifest()
			problems, err := dataset.Verify(cmd.Context(), stepProgress(out, "checking the files"))
			v := verdict{Digest: m.Digest, NoiseChecked: err == nil && len(problems) == 0 && m.TruthDigest != ""}
			if v.NoiseChecked {
				problems, err = truth.CheckNoise(cmd.Context(), dataset, stepProgress(out, "checking the noise"))
			}
			if err != nil {
				return err
			}
			if v.OK, v.Problems = len(problems) == 0, append([]datasets.Problem{}, problems...); asJSON {
				err = out.printJSON(v)
			} else {
				printVerdict(out, in.name, v, m.Complete)
			}
			if !v.OK {
				return fmt.Errorf("%s has %s: get it again from its source", in.name, words.Count(len(problems), "problem"))
			}
			return err
		}),
	}
	in.flags(cmd.Flags())
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printVerdict(out *console, name string, v verdict, complete bool) {
	for _, problem := range v.Problems {
		out.print("%s: %s", problem.File, problem.What)
	}
	if !v.OK {
		return
	}
	out.print("%s is sound: its file hashes, columns, row order, counts and digest all agree.", name)
	if v.NoiseChecked {
		out.print("Every sensor row is what the manifest's noise makes of the truth.")
	} else {
		out.print("It has no truth, so the noise is not checked.")
	}
	if !complete {
		out.print("Its capture ended early.")
	}
	out.print("\ndigest %s", v.Digest)
}
