package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/input"
	"github.com/tracekit/tracekit/schema"
)

func verifyCommand(out *console) *cobra.Command {
	in := newDatasetArg(out)
	in.options.Remote.Unverified = true
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "verify DATASET",
		Short: "Check a dataset's files, rows, digest and noise",
		Args:  oneArgument("a dataset"),
		RunE: in.with(func(cmd *cobra.Command, dataset *datasets.Dataset) error {
			found, err := input.Verify(cmd.Context(), dataset, out.stepProgress)
			if err != nil {
				return err
			}
			if asJSON {
				err = out.printJSON(found)
			} else {
				printFindings(out, in.name, found, dataset.Manifest())
			}
			if !found.OK {
				problems := words.Count(len(found.Problems), "problem")
				return fmt.Errorf("%s has %s: get it again from its source", in.name, problems)
			}
			return err
		}),
	}
	in.flags(cmd.Flags())
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printFindings(out *console, name string, found input.Findings, m *schema.Manifest) {
	for _, problem := range found.Problems {
		out.print("%s: %s", problem.File, problem.What)
	}
	if !found.OK {
		return
	}
	out.print("%s is sound: its file hashes, columns, row order, counts and digest all agree.", name)
	switch {
	case found.NoiseChecked && m.Cut:
		out.print("The sensor rows are what the manifest's noise makes of the truth. Not checked are those that " +
			"rest on the time before this slice:\nthe first reports of loops, plates and signals, and stuck sensors.")
	case found.NoiseChecked:
		out.print("Every sensor row is what the manifest's noise makes of the truth.")
	case !m.IsReal():
		out.print("It has no truth, so the noise is not checked.")
	}
	switch {
	case m.Complete:
	case m.IsReal():
		out.print("Its recording ended early.")
	default:
		out.print("Its capture ended early.")
	}
	out.print("\ndigest %s", found.Digest)
}
