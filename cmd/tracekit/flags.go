package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/base/words"
)

// parsedFlag is a flag whose text a function turns into a value.
type parsedFlag[T any] struct {
	target     *T
	parse      func(string) (T, error)
	kind, text string
}

// parsed makes a flag. Help shows kind after its name, and shown as its default.
func parsed[T any](target *T, parse func(string) (T, error), kind, shown string) pflag.Value {
	return &parsedFlag[T]{target, parse, kind, shown}
}

func (f *parsedFlag[T]) String() string { return f.text }
func (f *parsedFlag[T]) Type() string   { return f.kind }

func (f *parsedFlag[T]) Set(text string) (err error) {
	f.text = text
	*f.target, err = f.parse(text)
	return err
}

func timeFlag(target *time.Duration) pflag.Value { return parsed(target, simtime.Parse, "TIME", "") }

// groupFlags adds flags that the help shows under a title of their own.
func groupFlags(cmd *cobra.Command, title string, adders ...func(*pflag.FlagSet)) *pflag.FlagSet {
	group := pflag.NewFlagSet(title, pflag.ContinueOnError)
	group.SortFlags = false
	for _, add := range adders {
		add(group)
	}
	cmd.Flags().AddFlagSet(group)
	if cmd.Annotations == nil {
		cmd.Annotations = map[string]string{}
		cmd.SetUsageTemplate("Usage:\n  {{.UseLine}}\n\nExamples:\n{{.Example}}\n{{.Annotations.flags}}")
	}
	cmd.Annotations["flags"] += "\n" + title + ":\n" + group.FlagUsages()
	return group
}

// except adds the flags of some adders, but for the named ones.
func except(names []string, adders ...func(*pflag.FlagSet)) func(*pflag.FlagSet) {
	return func(flags *pflag.FlagSet) {
		all := pflag.NewFlagSet("", pflag.ContinueOnError)
		all.SortFlags = false
		for _, add := range adders {
			add(all)
		}
		all.VisitAll(func(f *pflag.Flag) {
			if !slices.Contains(names, f.Name) {
				flags.AddFlag(f)
			}
		})
	}
}

func suggestFlag(cmd *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return fmt.Errorf("--%s %s: %w", invalid.GetFlag().Name, invalid.GetValue(), invalid.Unwrap())
	}
	var unknown *pflag.NotExistError
	if !errors.As(err, &unknown) || unknown.GetSpecifiedShortnames() != "" {
		return err
	}
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	return fmt.Errorf("%w: %s", err, words.Suggest(unknown.GetSpecifiedName(), names, "--%s"))
}
