package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// fromEnvironment is the annotation of a flag whose value came from its variable.
const fromEnvironment = "environment"

// withEnvironment has a command take flags from the environment, before it looks at its arguments.
func withEnvironment(out *console, cmd *cobra.Command) {
	checkArgs := cmd.Args
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		used, err := setFromEnvironment(cmd.Flags())
		if err != nil {
			return err
		}
		// A forgotten variable would otherwise change a run unseen.
		if len(used) > 0 {
			out.note("from the environment: " + strings.Join(used, ", "))
		}
		if checkArgs == nil {
			return nil
		}
		return checkArgs(cmd, args)
	}
}

// setFromEnvironment gives each flag that is not on the command line the value of its variable, unless that is empty.
// Such a flag does not count as changed, since a variable that is meant for another command is no mistake.
func setFromEnvironment(flags *pflag.FlagSet) (used []string, err error) {
	var refusals []error
	flags.VisitAll(func(flag *pflag.Flag) {
		name := "TRACEKIT_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		// A value from a file, as a Kubernetes Secret is, often has a line end.
		value := strings.TrimRight(os.Getenv(name), "\r\n")
		if flag.Changed || flag.Name == "help" || value == "" {
			return
		}
		switch err := flag.Value.Set(value); {
		case err == nil:
			used = append(used, name)
			_ = flags.SetAnnotation(flag.Name, fromEnvironment, []string{name}) // The flag exists.
		case flag.Value.Type() == "bool":
			refusals = append(refusals, fmt.Errorf("$%s is %q: write true or false", name, value))
		default:
			refusals = append(refusals, fmt.Errorf("$%s, which stands for --%s: %w", name, flag.Name, err))
		}
	})
	return used, errors.Join(refusals...)
}

// isGiven reports whether a flag is on the command line or in the environment.
func isGiven(flags *pflag.FlagSet, name string) bool {
	flag := flags.Lookup(name)
	return flag != nil && (flag.Changed || flag.Annotations[fromEnvironment] != nil)
}
