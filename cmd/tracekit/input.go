package main

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/remote"
)

// input is the dataset that a command reads: a folder, a pack or a URL.
type input struct {
	remote.Options
	out    *console
	digest string
	// vouches is for commands that pass the digest on, and so must know that it is true.
	vouches bool
	name    string // for messages; set by open
}

var digestForm = regexp.MustCompile(`^(?i)\s*(tk1:)?[0-9a-f]{64}\s*$`)

func (in *input) flags(flags *pflag.FlagSet) {
	flags.Func("digest", "refuse a dataset whose rows do not have this `DIGEST`", func(text string) error {
		if in.digest = text; !digestForm.MatchString(text) {
			return errors.New("a digest is tk1: and 64 hex digits, as tracekit info prints it")
		}
		return nil
	})
}

func (in *input) open(ctx context.Context, name string) (dataset *datasets.Dataset, err error) {
	defer in.out.endProgress()
	if in.name = remote.Name(name); remote.IsURL(name) {
		in.ManifestOnly, in.Warn, in.Progress = in.ManifestOnly && in.digest == "", in.out.warn, transferProgress(in.out)
		dataset, err = remote.Open(ctx, name, in.Options)
	} else {
		dataset, err = datasets.Open(name)
	}
	if err != nil || in.digest == "" && !in.vouches {
		return dataset, err
	}
	if err := dataset.Require(ctx, cmp.Or(in.digest, dataset.Manifest().Digest)); err != nil {
		return nil, errors.Join(err, dataset.Close())
	}
	return dataset, nil
}

// with runs a command on the dataset that its first argument names.
func (in *input) with(run func(*cobra.Command, *datasets.Dataset) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		dataset, err := in.open(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		defer dataset.Close()
		return run(cmd, dataset)
	}
}

func transferProgress(out *console) func(done, total int64) {
	return func(done, total int64) {
		share := -1.0
		if total > 0 {
			share = float64(done) / float64(total)
		}
		out.progress(share, false, func(elapsed time.Duration) string {
			return words.Bytes(done) + ", " + words.Bytes(perSecond(done, elapsed)) + "/s"
		})
	}
}

// stepProgress shows a step of work by its name.
func stepProgress(out *console, name string) func(done float64) {
	out.endProgress()
	return func(done float64) { out.progress(done, false, func(time.Duration) string { return name }) }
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
