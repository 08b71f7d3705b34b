package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// withEnvironment has a command take flags from the environment, before it looks at its arguments.
func withEnvironment(cmd *cobra.Command) {
	checkArgs := cmd.Args
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if err := setFromEnvironment(cmd.Flags()); err != nil || checkArgs == nil {
			return err
		}
		return checkArgs(cmd, args)
	}
}

// setFromEnvironment gives each flag that is not on the command line the value of its variable, unless that is empty.
func setFromEnvironment(flags *pflag.FlagSet) error {
	var refusals []error
	flags.VisitAll(func(flag *pflag.Flag) {
		name := "TRACEKIT_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		// A value from a file, as a Kubernetes Secret is, often has a line end.
		value := strings.TrimRight(os.Getenv(name), "\r\n")
		if flag.Changed || flag.Name == "help" || value == "" {
			return
		}
		err := flags.Set(flag.Name, value)
		invalid, ok := errors.AsType[*pflag.InvalidValueError](err)
		switch {
		case ok && flag.Value.Type() == "bool":
			refusals = append(refusals, fmt.Errorf("$%s is %q: write true or false", name, value))
		case ok:
			refusals = append(refusals, fmt.Errorf("$%s, which stands for --%s: %w", name, flag.Name, invalid.Unwrap()))
		}
	})
	return errors.Join(refusals...)
}
