package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/setting"
)

// flagValue is a flag whose text a function takes in.
type flagValue struct {
	set               setting.Setter
	placeholder, text string
}

func (f *flagValue) String() string { return f.text }
func (f *flagValue) Type() string   { return f.placeholder }

func (f *flagValue) Set(text string) error {
	f.text = text
	return f.set(text)
}

// parsed makes a flag for a field. The help shows placeholder after its name, and shown as its default.
func parsed[T any](field *T, parse func(string) (T, error), placeholder, shown string) pflag.Value {
	return &flagValue{setting.To(field, parse), placeholder, shown}
}

// repeated makes a flag that adds to a list each time that it is given.
func repeated[T any](list *[]T, parse func(string) (T, error), placeholder string) pflag.Value {
	add := func(text string) error {
		item, err := parse(text)
		*list = append(*list, item)
		return err
	}
	return &flagValue{set: add, placeholder: placeholder}
}

func timeFlag(field *time.Duration) pflag.Value { return parsed(field, simtime.Parse, "TIME", "") }

// positiveTimeFlag shows the field's present value as the default, unless that is zero.
func positiveTimeFlag(field *time.Duration) pflag.Value {
	shown := ""
	if *field != 0 {
		shown = field.String()
	}
	return parsed(field, setting.PositiveTime, "TIME", shown)
}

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
		cmd.SetUsageFunc(printGroupedUsage)
	}
	cmd.Annotations["flags"] += "\n" + title + ":\n" + group.FlagUsages()
	return group
}

// printGroupedUsage is no template, since text/template would keep the linker from dropping unused methods.
func printGroupedUsage(cmd *cobra.Command) error {
	_, err := fmt.Fprintf(cmd.OutOrStderr(), "Usage:\n  %s\n\nExamples:\n%s\n%s",
		cmd.UseLine(), cmd.Example, cmd.Annotations["flags"])
	return err
}

// suggestFlag rewords an error about a flag, and suggests a name for one that is unknown.
func suggestFlag(cmd *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		if flag := invalid.GetFlag(); flag.Value.Type() == "bool" {
			return fmt.Errorf("--%s=%s: this flag takes no value, so leave the = out", flag.Name, invalid.GetValue())
		}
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
