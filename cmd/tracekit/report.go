package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/atomicfile"
	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/report"
)

func reportCommand(out *console) *cobra.Command {
	in := newDatasetArg(out)
	var path string
	reportDataset := in.with(func(cmd *cobra.Command, dataset *datasets.Dataset) error {
		return atomicfile.WriteNew(path, func(w io.Writer) error {
			return report.Write(cmd.Context(), w, dataset, out.stepProgress("reading"))
		})
	})
	cmd := &cobra.Command{
		Use:   "report DATASET|RESULT... -o FILE.html",
		Short: "Draw a dataset, or benchmark results side by side, on one self-contained page",
		Example: "  tracekit report rush-hour -o rush-hour.html\n" +
			"  tracekit report gzip.json zstd.json -o codecs.html\n" +
			"  tracekit report study.json -o study.csv",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if len(args) == 0 {
				return usage(errors.New("name a dataset, or results from bench, measure or suite"))
			}
			if err := needOutput(path, "FILE.html"); err != nil {
				return err
			}
			switch {
			case hasExtension(path, ".png", ".jpg", ".svg", ".pdf", ".json"):
				return usage(errors.New("a report is an .html page, which a browser can print; " +
					"results can also go to a .csv"))
			case len(args) > 1 || report.IsResult(args[0]):
				err = report.SaveResults(path, args)
			case result.IsCSV(path):
				return usage(errors.New("only results can be written as CSV: for a dataset's rows, use DuckDB"))
			default:
				err = reportDataset(cmd, args)
			}
			if err == nil {
				out.print("Wrote %s.", path)
			}
			return err
		},
	}
	cmd.Flags().StringVarP(&path, "output", "o", "",
		"write the page to `FILE`, which must be new; results can go to a .csv")
	in.flags(cmd.Flags())
	return cmd
}
