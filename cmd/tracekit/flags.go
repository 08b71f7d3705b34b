package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/simtime"
	"github.com/tracekit/tracekit/internal/words"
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

// positiveTime is for the options in which zero would mean "not set".
func positiveTime(text string) (time.Duration, error) {
	d, err := simtime.Parse(text)
	if err == nil && d == 0 {
		err = errors.New("it must be more than zero")
	}
	return d, err
}

func parseSeed(text string) (uint64, error) {
	seed, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, errors.New("a seed is a whole number, 0 or more")
	}
	return seed, nil
}

// parseNumbers reads as many numbers as form has names, such as "LAT,LON".
func parseNumbers(text, form string) ([]float64, error) {
	fields := strings.Split(text, ",")
	numbers := make([]float64, len(fields))
	for i, field := range fields {
		var err error
		if numbers[i], err = strconv.ParseFloat(strings.TrimSpace(field), 64); err != nil || len(fields) != strings.Count(form, ",")+1 {
			return nil, fmt.Errorf("write %s, in degrees with a decimal point", form)
		}
	}
	return numbers, nil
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
	return fmt.Errorf("%w: did you mean --%s?", err, words.Nearest(unknown.GetSpecifiedName(), names))
}
