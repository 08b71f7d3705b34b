package bench

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tracekit/tracekit/internal/bench/result"
)

// runSeries goes on past a case that fails, and returns a record of whatever was done.
func (j *Job) runSeries(ctx context.Context, runs []namedRun) (*result.Record, error) {
	var done []*result.Result
	var seriesErr error
	failed := map[string]string{} // It has the error of each case that could not be run.
	for i, run := range runs {
		name := run.name
		if len(j.request.Addresses) > 1 {
			name += " on " + run.config.To.String()
		}
		if failed[name] != "" {
			continue
		}
		label := strings.TrimSpace(fmt.Sprintf("run %d of %d  %s", i+1, len(runs), name))
		r, err := j.runOne(ctx, run)
		if ctx.Err() != nil { // A run that was cut short would skew its case, and is left out.
			seriesErr = errors.Join(seriesErr, ctx.Err())
			break
		}
		switch {
		case r != nil:
			done = append(done, r)
			j.request.Finished(label, r)
			if err == nil {
				err = checkDelivery(r)
			}
		case len(done) == 0 && slices.Contains(slices.Collect(maps.Values(failed)), err.Error()):
			return nil, err // Two cases have failed alike before any has run, so the fault is not the cases'.
		default:
			failed[name] = err.Error()
		}
		if err != nil {
			j.request.Warn(fmt.Sprintf("%s: %v", label, err))
			seriesErr = errors.New("not every run went well: see the warnings above")
		}
	}
	if len(done) == 0 {
		return nil, seriesErr
	}
	record := result.NewSeries(j.plan.Title, done)
	record.Planned = j.plan
	record.Failed = slices.Sorted(maps.Keys(failed))
	return record, seriesErr
}
