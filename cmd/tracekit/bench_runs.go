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
	"github.com/tracekit/tracekit/internal/bench/plan"
	"github.com/tracekit/tracekit/internal/bench/result"
)

func (b *benching) runOne(ctx context.Context, t trial) (*result.Result, error) {
	defer b.out.endProgress()
	t.config.Options.Progress = b.out.replayProgress
	res, err := bench.Run(ctx, t.config)
	if res != nil {
		res.Name = t.name
	}
	return res, err
}

// runSeries goes on past a case that fails, and reports what is done in any case.
func (b *benching) runSeries(ctx context.Context, p *plan.Plan, trials []trial) (err error) {
	var runs []*result.Result
	failed := map[string]string{}
	for i, t := range trials {
		name := t.name
		if len(b.addresses) > 1 {
			name += " on " + t.config.To.String()
		}
		if failed[name] != "" {
			continue
		}
		res, failure := b.runOne(ctx, t)
		label := strings.TrimSpace(fmt.Sprintf("run %d of %d  %s", i+1, len(trials), name))
		if ctx.Err() != nil { // a run cut short would skew its case
			err = errors.Join(err, ctx.Err())
			break
		}
		switch {
		case res != nil:
			runs, failure = append(runs, res), cmp.Or(failure, vanished(res))
			b.out.say("%s: %s", label, runLine(res))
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
	record := result.NewSeries(p.Title, runs)
	record.Planned, record.Failed = p, slices.Sorted(maps.Keys(failed))
	return errors.Join(err, b.write(record))
}

func (b *benching) search(ctx context.Context, p *plan.Plan) error {
	settings, start := p.Cases[0].Settings, float64(searchStart)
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
	bound, _ := result.ParseBound("100ms")
	bound = cmp.Or(b.bound, bound)

	var runs []*result.Result
	outcome, err := bench.FindMax(bound, int64(start), func(rate int64) (*result.Result, error) {
		t := plan.Case{Settings: maps.Clone(settings)}
		t.Settings["rate"] = fmt.Sprintf("%d/s", rate)
		config, err := b.configure(ctx, t, b.addresses[0])
		if err != nil {
			return nil, err
		}
		res, err := b.runOne(ctx, trial{words.Number(rate) + "/s", config})
		if err == nil {
			runs = append(runs, res)
			b.out.say("%s %s %s: %s", res.Name, map[bool]string{true: "keeps to", false: "fails"}[bound.HeldBy(res, rate)], bound, runLine(res))
		}
		return res, err
	})
	if len(runs) == 0 {
		return err
	}
	record := result.NewSeries("The highest rate that keeps to "+bound.String(), runs)
	record.Search = outcome
	return errors.Join(err, b.write(record))
}

// vanished is the failure of a broker that lost what it had acknowledged.
func vanished(r *result.Result) error {
	if n := r.LostAfterAck(); n > 0 {
		return fmt.Errorf("%s acknowledged but never delivered: if the broker was only slow, allow more with --drain", words.Count(n, "message"))
	}
	return nil
}
