package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/input"
	"github.com/tracekit/tracekit/internal/remote"
)

// datasetArg is the dataset that a command reads, with its flag --digest.
type datasetArg struct {
	out     *console
	options input.Options
	// name is the dataset's name for messages, without any secret. open sets it.
	name string
}

func newDatasetArg(out *console) *datasetArg {
	in := &datasetArg{out: out}
	in.options.Remote.Warn = out.warn
	in.options.Remote.Progress = out.transferProgress
	return in
}

// newCheckedDatasetArg is for commands that pass the digest on, and so must know that it is true.
func newCheckedDatasetArg(out *console) *datasetArg {
	in := newDatasetArg(out)
	in.options.CheckRows = true
	return in
}

func (in *datasetArg) flags(flags *pflag.FlagSet) {
	const help = "refuse a dataset whose rows, or whose truth, do not have this `DIGEST`"
	flags.Func("digest", help, func(text string) error {
		in.options.Digest = text
		return input.CheckDigest(text)
	})
}

func (in *datasetArg) open(ctx context.Context, name string) (*datasets.Dataset, error) {
	defer in.out.endProgress()
	in.name = remote.Name(name)
	return input.Open(ctx, name, in.options)
}

// with runs a command on the dataset that its first argument names.
func (in *datasetArg) with(run func(*cobra.Command, *datasets.Dataset) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		dataset, err := in.open(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		defer dataset.Close()
		return run(cmd, dataset)
	}
}

// needOutput is a command's check that it was given -o.
func needOutput(path, form string) error {
	if path == "" {
		return usage(errors.New("name the output with -o " + form))
	}
	return nil
}

func folderFlags(flags *pflag.FlagSet, dir *string, force *bool) {
	flags.StringVarP(dir, "output", "o", "", "write the dataset to `DIR`, which must be new or empty")
	flags.BoolVar(force, "force", false, "replace the dataset in DIR, once the new one is complete")
}
