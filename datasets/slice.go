package datasets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/column"
	"github.com/tracekit/tracekit/internal/filter"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/schema"
)

// SliceOptions say what a slice keeps. They mean the same as in a replay.
type SliceOptions struct {
	Begin, End time.Duration
	Only       []string
	Box        *schema.Bounds
	// NoTruth leaves the truth out. Otherwise it is cut by time alone.
	NoTruth bool
	// Force is as in CreateOptions.
	Force bool
}

// Slice writes part of the dataset into dir, as a dataset that names this one as its parent.
func (d *Dataset) Slice(ctx context.Context, dir string, options SliceOptions) (*Dataset, error) {
	m, chosen, err := d.sliceManifest(ctx, options)
	if err != nil {
		return nil, err
	}
	w, err := Create(dir, CreateOptions{Describe: func() schema.Manifest { return m }, NoTruth: options.NoTruth || m.TruthDigest == "", Force: options.Force})
	if err != nil {
		return nil, err
	}
	cutters := map[schema.Table]*frame.Cutter{}
	for table := range w.tables {
		if ids, some := chosen[table]; !some || len(ids) > 0 {
			cutters[table] = frame.NewCutter(table, d.Batches(ctx, table, m.Begin, m.End))
			defer cutters[table].Stop()
		}
	}
	for t := m.Begin.Add(m.Period()); err == nil && !t.After(m.End); t = t.Add(m.Period()) {
		for table, cutter := range cutters {
			rows, readErr := cutter.Take(t.Add(-m.Period()), t)
			if all := rows; table == schema.Probes {
				rows = filter.CutFixes(all, &m.Sensors.Probes)
			} else if chosen[table] != nil {
				rows = all.Filter(func(row int) bool { return chosen[table][all.Column(column.Sensor).Text(row)] })
			}
			err = cmp.Or(err, ctx.Err(), readErr, w.Write((*schema.Batch)(rows)))
		}
		if err == nil {
			err = w.Advance(t)
		}
	}
	if err != nil {
		// Half a slice is of no use, and the whole is still there.
		w.failed, w.published = true, nil
		w.folder.removeDescription()
	}
	slice, closeErr := w.Close(err == nil)
	return slice, errors.Join(err, closeErr)
}

func (d *Dataset) sliceManifest(ctx context.Context, o SliceOptions) (m schema.Manifest, chosen filter.Sensors, err error) {
	m = *d.manifest
	m.Provenance.Parent = m.Digest
	m.Injected, m.Incidents = schema.Injected{}, nil // the parent's figures are not the slice's
	first, last := m.Begin.Sub(m.Date), m.End.Sub(m.Date)
	if o.Begin != 0 {
		m.Begin = m.Date.Add(max(first, o.Begin.Truncate(m.Period())))
	}
	if m.End = m.Date.Add(min(last, cmp.Or(o.End, last).Truncate(m.Period()))); !m.End.After(m.Begin) {
		return m, nil, fmt.Errorf("no frame falls between --begin and --end: the dataset runs from %s to %s, in simulation time", simtime.Format(first), simtime.Format(last))
	}
	if err := filter.CheckBox(o.Box); err != nil {
		return m, nil, err
	}
	if chosen, err = filter.Choose(&m, o.Only, o.Box, d.Batches(ctx, schema.Probes, m.Begin, m.End)); err != nil {
		return m, nil, err
	}
	s := &m.Sensors
	s.Loops = slices.DeleteFunc(slices.Clone(s.Loops), func(l schema.LoopSet) bool { return !chosen.Keeps(schema.Loops, l.ID) })
	s.Cameras = slices.DeleteFunc(slices.Clone(s.Cameras), func(c schema.Camera) bool { return !chosen.Keeps(schema.Cameras, c.ID) })
	s.Tolls = slices.DeleteFunc(slices.Clone(s.Tolls), func(c schema.Camera) bool { return !chosen.Keeps(schema.Tolls, c.ID) })
	if ids, some := chosen[schema.Probes]; some {
		if s.Probes.IDs = slices.Sorted(maps.Keys(ids)); len(ids) == 0 {
			s.Probes.Share = 0
		}
	}
	if o.Box != nil {
		s.Probes.Within = append(slices.Clone(s.Probes.Within), *o.Box)
	}
	return m, chosen, nil
}
