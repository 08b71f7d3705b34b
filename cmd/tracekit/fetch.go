package main

import (
	"github.com/spf13/cobra"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/dirlock"
)

func fetchCommand(out *console) *cobra.Command {
	in := newCheckedDatasetArg(out)
	var dir string
	var force bool
	cmd := &cobra.Command{
		Use:   "fetch URL -o DIR",
		Short: "Download a dataset from http(s):// or s3://, verify it and unpack it",
		Args:  oneArgument("a dataset's URL"),
		PreRunE: func(*cobra.Command, []string) error {
			if err := needOutput(dir, "DIR"); err != nil {
				return err
			}
			if err := dirlock.Check(dir); err != nil {
				return err
			}
			return datasets.CheckOutput(dir, force)
		},
		RunE: in.with(func(cmd *cobra.Command, dataset *datasets.Dataset) error {
			if err := dataset.Unpack(cmd.Context(), dir, force); err != nil {
				return err
			}
			out.print("Fetched %s into %s.\n", in.name, dir)
			noteEditedMetadata(out, dataset)
			printTables(out, dataset.Manifest())
			out.print("\ndigest %s", dataset.Manifest().Digest)
			return nil
		}),
	}
	folderFlags(cmd.Flags(), &dir, &force)
	in.flags(cmd.Flags())
	return cmd
}
