package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/describe"
	"github.com/tracekit/tracekit/internal/remote"
)

func pushCommand(out *console) *cobra.Command {
	in := newCheckedDatasetArg(out)
	cmd := &cobra.Command{
		Use:   "push DATASET s3://BUCKET/KEY",
		Short: "Upload a dataset to S3",
		Long: "Upload a dataset to S3: as a pack if KEY ends in .zip, and otherwise as a folder.\n" +
			"The standard AWS settings apply; AWS_ENDPOINT_URL names any S3-compatible server.",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 || !strings.HasPrefix(args[1], "s3://") {
				return errors.New("name a dataset and an s3://BUCKET/KEY; " +
					"for any other server, upload the file from tracekit pack")
			}
			return nil
		},
		RunE: in.with(func(cmd *cobra.Command, dataset *datasets.Dataset) error {
			var total int64
			for _, t := range describe.Tables(dataset.Manifest()) {
				total += t.Bytes
			}
			target := cmd.Flags().Arg(1)
			progress := func(done int64) { out.transferProgress(done, total) }
			if err := remote.Push(cmd.Context(), dataset, target, progress); err != nil {
				return err
			}
			out.print("Pushed %s. Others get the same messages with:\n\n  tracekit replay %s --digest %s",
				in.name, shellWord(target), dataset.Manifest().Digest)
			return nil
		}),
	}
	in.flags(cmd.Flags())
	return cmd
}
