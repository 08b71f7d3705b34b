package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/atomicfile"
)

func packCommand(out *console) *cobra.Command {
	in := newCheckedDatasetArg(out)
	var options datasets.PackOptions
	var path string
	cmd := &cobra.Command{
		Use:     "pack DATASET -o FILE.zip",
		Short:   "Put a dataset into one zip file, the same bytes every time",
		Example: `  tracekit pack rush-hour -o rush-hour.zip --title "M50 rush hour" --license CC-BY-4.0`,
		Args:    oneArgument("a dataset"),
		PreRunE: func(*cobra.Command, []string) error { return needOutput(path, "FILE.zip") },
		RunE: in.with(func(cmd *cobra.Command, dataset *datasets.Dataset) error {
			pack := func(w io.Writer) error { return dataset.Pack(cmd.Context(), w, options) }
			if err := atomicfile.WriteNew(path, pack); err != nil {
				return err
			}
			out.print("Packed %s into %s.\n\ndigest %s", in.name, path, dataset.Manifest().Digest)
			return nil
		}),
	}
	flags := cmd.Flags()
	flags.StringVarP(&path, "output", "o", "", "write the pack to `FILE`, which must be new")
	flags.StringVar(&options.About.Title, "title", "", "the dataset's `TITLE`, for its card")
	flags.StringVar(&options.About.Author, "author", "", "its author's `NAME`")
	flags.StringVar(&options.About.License, "license", "", "its `LICENCE`, such as CC-BY-4.0")
	flags.BoolVar(&options.NoTruth, "no-truth", false, "leave the truth out; the digest stays the same")
	in.flags(flags)
	return cmd
}
