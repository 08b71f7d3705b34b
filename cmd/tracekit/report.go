package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/atomicfile"
	"github.com/tracekit/tracekit/internal/report"
)

func reportCommand(out *console) *cobra.Command {
	in := &input{out: out}
	var path string
	cmd := &cobra.Command{
		Use:     "report DATASET -o FILE.html",
		Short:   "Draw a dataset on one self-contained page",
		Args:    oneArgument("a dataset"),
		PreRunE: func(*cobra.Command, []string) error { return needOutput(path, "FILE.html") },
		RunE: in.with(func(cmd *cobra.Command, dataset *datasets.Dataset) error {
			if err := atomicfile.WriteNew(path, func(w io.Writer) error { return report.Write(cmd.Context(), w, dataset, stepProgress(out, "reading")) }); err != nil {
				return err
			}
			out.print("Wrote %s.", path)
			return nil
		}),
	}
	cmd.Flags().StringVarP(&path, "output", "o", "", "write the page to `FILE`, which must be new")
	in.flags(cmd.Flags())
	return cmd
}
