package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/atomicfile"
	"github.com/tracekit/tracekit/internal/bench/result"
	"github.com/tracekit/tracekit/internal/report"
)

func reportCommand(out *console) *cobra.Command {
	in := &input{out: out}
	var path string
	cmd := &cobra.Command{
		Use:   "report DATASET|RESULT... -o FILE.html",
		Short: "Draw a dataset, or benchmark results side by side, on one self-contained page",
		Example: "  tracekit report rush-hour -o rush-hour.html\n" +
			"  tracekit report gzip.json zstd.json -o codecs.html\n" +
			"  tracekit report study.json -o study.csv",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if len(args) == 0 {
				return usage(errors.New("name a dataset, or results from bench or measure"))
			}
			if err := needOutput(path, "FILE.html"); err != nil {
				return err
			}
			switch {
			case hasExtension(path, ".png", ".jpg", ".svg", ".pdf", ".json"):
				return usage(errors.New("a report is an .html page, which a browser can print; results can also go to a .csv"))
			case len(args) > 1 || isResult(args[0]):
				err = reportResults(args, path)
			case isCSV(path):
				return usage(errors.New("only results can be written as CSV: for a dataset's rows, use DuckDB"))
			default:
				err = in.with(func(cmd *cobra.Command, dataset *datasets.Dataset) error {
					return atomicfile.WriteNew(path, func(w io.Writer) error { return report.Write(cmd.Context(), w, dataset, stepProgress(out, "reading")) })
				})(cmd, args)
			}
			if err == nil {
				out.print("Wrote %s.", path)
			}
			return err
		},
	}
	cmd.Flags().StringVarP(&path, "output", "o", "", "write the page to `FILE`, which must be new; results can go to a .csv")
	in.flags(cmd.Flags())
	return cmd
}

// isResult takes any file that is neither a pack nor a manifest for one, and a missing one by its name.
func isResult(path string) bool {
	info, err := os.Stat(path)
	switch {
	case filepath.Base(path) == "manifest.json":
		return false
	case err != nil:
		return strings.HasSuffix(path, ".json") && !strings.Contains(path, "://")
	case !info.Mode().IsRegular():
		return !info.IsDir()
	}
	magic := make([]byte, 2)
	if file, err := os.Open(path); err == nil {
		_, _ = file.Read(magic) // whoever reads it next will say what is wrong
		_ = file.Close()
	}
	return string(magic) != "PK"
}

func reportResults(paths []string, output string) error {
	title, runs, err := result.ReadRuns(paths)
	if err != nil {
		return err
	}
	return atomicfile.WriteNew(output, func(w io.Writer) error {
		if isCSV(output) {
			return result.WriteCSV(w, runs)
		}
		return report.WriteResults(w, title, runs)
	})
}
