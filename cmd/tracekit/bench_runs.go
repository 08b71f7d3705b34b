package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/bench"
)

func (b *benching) runOne(ctx context.Context, t trial) (*bench.Result, error) {
	defer b.out.endProgress()
	t.config.Options.Progress = replayProgress(b.out)
	result, err := bench.Run(ctx, t.config)
	if result != nil {
		result.Name = t.name
	}
	return result, err
}

// runSeries goes on past a case that fails, and reports what is done in any case.
func (b *benching) runSeries(ctx context.Context, plan *bench.Plan, trials []trial) (err error) {
	var runs []*bench.Result
	failed := map[string]string{}
	for i, t := range trials {
		name := t.name
		if len(b.addresses) > 1 {
			name += " on " + t.config.To.String()
		}
		if failed[name] != "" {
			continue
		}
		result, failure := b.runOne(ctx, t)
		label := strings.TrimSpace(fmt.Sprintf("run %d of %d  %s", i+1, len(trials), name))
		if ctx.Err() != nil { // a run cut short would skew its case
			err = errors.Join(err, ctx.Err())
			break
		}
		switch {
		case result != nil:
			runs, failure = append(runs, result), cmp.Or(failure, vanished(result))
			b.out.say("%s: %s", label, gist(result))
		case len(runs) == 0 && slices.Contains(slices.Collect(maps.Values(failed)), failure.Error()):
			return failure // it is not the case's own
		default:
			failed[name] = failure.Error()
		}
		if failure != nil {
			b.out.warn(fmt.Sprintf("%s: %v", label, failure))
			err = errors.New("not every run went well: see the warnings above")
		}
	}
	if len(runs) == 0 {
		return err
	}
	record := bench.NewSeries(plan.Title, runs)
	record.Planned, record.Failed = plan, slices.Sorted(maps.Keys(failed))
	return errors.Join(err, b.report(record))
}

func (b *benching) search(ctx context.Context, plan *bench.Plan) error {
	settings, start := plan.Trials[0].Settings, float64(searchStart)
	if rate := settings["rate"]; rate != "" {
		digits, found := strings.CutSuffix(words.Ungroup(rate), "/s")
		if start, _ = strconv.ParseFloat(digits, 64); !found || start < 1 {
			return usage(errors.New("with --find-max, --rate is where the search starts, such as 1000/s"))
		}
	}
	if settings["synthetic"] == "" {
		settings["loop"] = "forever"
	}
	settings["duration"] = cmp.Or(settings["duration"], searchDuration)
	bound, _ := bench.ParseBound("100ms")
	bound = cmp.Or(b.bound, bound)

	var runs []*bench.Result
	outcome, err := bench.FindMax(bound, int64(start), func(rate int64) (*bench.Result, error) {
		t := bench.Trial{Settings: maps.Clone(settings)}
		t.Settings["rate"] = fmt.Sprintf("%d/s", rate)
		config, err := b.configure(ctx, t, b.addresses[0])
		if err != nil {
			return nil, err
		}
		result, err := b.runOne(ctx, trial{words.Number(rate) + "/s", config})
		if err == nil {
			runs = append(runs, result)
			b.out.say("%s %s %s: %s", result.Name, map[bool]string{true: "keeps to", false: "fails"}[bound.HeldBy(result, rate)], bound, gist(result))
		}
		return result, err
	})
	if len(runs) == 0 {
		return err
	}
	record := bench.NewSeries("The highest rate that keeps to "+bound.String(), runs)
	record.Search = outcome
	return errors.Join(err, b.report(record))
}

// vanished is the failure of a broker that lost what it had acknowledged.
func vanished(r *bench.Result) error {
	if n := r.Vanished(); n > 0 {
		return fmt.Errorf("%s acknowledged but never delivered: if the broker was only slow, allow more with --drain", words.Count(n, "message"))
	}
	return nil
}
