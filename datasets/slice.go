package datasets

import (
	"context"
	"errors"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/tracekit/tracekit/internal/filter"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// SliceOptions say what a slice keeps. They mean the same as in a replay.
type SliceOptions struct {
	Begin, End     time.Duration
	BeginAt, EndAt time.Time
	Only           []string
	Box            *schema.Bounds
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
	w, err := Create(dir, CreateOptions{
		Describe: func() schema.Manifest { return *m },
		NoTruth:  options.NoTruth || m.TruthDigest == "",
		Force:    options.Force,
	})
	if err != nil {
		return nil, err
	}
	if m.IsReal() {
		err = d.copyRealData(ctx, w, m, chosen, options.Box)
	} else {
		err = d.copySimulation(ctx, w, m, chosen, options.Box)
	}
	if err != nil {
		w.Discard() // Half a slice is of no use, and the whole is still there.
		return nil, err
	}
	return w.Close(true)
}

// copyRealData goes a batch at a time, since one instant may have any number of rows. It also finds the bounds anew.
func (d *Dataset) copyRealData(
	ctx context.Context, w *Writer, m *schema.Manifest, chosen filter.Sensors, box *schema.Bounds,
) error {
	m.Bounds = nil
	kept := 0
	for _, t := range m.Descriptors() {
		if !chosen.KeepsAny(t.Table) {
			continue
		}
		rowFilter := chosen.Rows(t, box)
		for batch, err := range d.Batches(ctx, t.Table, m.Begin, m.End) {
			if err != nil {
				return err
			}
			rows := rowFilter.Apply((*table.Batch)(batch))
			for _, at := range filter.Positions(t, rows) {
				m.Bounds = filter.Enclose(m.Bounds, at)
			}
			if err := w.Write((*schema.Batch)(rows)); err != nil {
				return err
			}
			kept += rows.Len()
		}
	}
	if kept == 0 {
		return errors.New("the slice would have no rows: widen --begin, --end, --only or --bbox")
	}
	return w.Advance(m.End)
}

func (d *Dataset) copySimulation(
	ctx context.Context, w *Writer, m *schema.Manifest, chosen filter.Sensors, box *schema.Bounds,
) error {
	var tables []slicedTable
	var holding []*schema.Descriptor
	for _, t := range m.Descriptors() {
		if w.tables[t.Table] == nil || !chosen.KeepsAny(t.Table) {
			continue
		}
		if t.Table.IsMoreTruth() {
			holding = append(holding, t)
			continue
		}
		within := box
		if t.Table.IsTruth() {
			within = nil
		}
		cutter := frame.NewCutter(t, d.Batches(ctx, t.Table, m.Begin, m.End))
		defer cutter.Stop()
		tables = append(tables, slicedTable{cutter, chosen.Rows(t, within)})
	}
	if err := copyFrames(ctx, w, m, tables); err != nil {
		return err
	}
	for _, t := range holding {
		for rows, err := range filter.Holding(t, d.Batches(ctx, t.Table, time.Time{}, m.End), m.Begin, m.End) {
			if err != nil {
				return err
			}
			if err := w.Write(rows); err != nil {
				return err
			}
		}
	}
	return nil
}

// slicedTable is one table's rows, and the filter that they pass on their way into the slice.
type slicedTable struct {
	cutter *frame.Cutter
	filter *filter.Rows
}

// copyFrames passes over the frames that have no rows, of which sparse data may have billions.
func copyFrames(ctx context.Context, w *Writer, m *schema.Manifest, tables []slicedTable) error {
	for now := m.Begin; now.Before(m.End); {
		if err := ctx.Err(); err != nil {
			return err
		}
		before := now
		now = m.End
		for _, t := range tables {
			next, found, err := t.cutter.Peek()
			if err != nil {
				return err
			}
			if found && next.Before(now) {
				now = next
			}
		}
		if err := w.Advance(now.Add(-m.Period())); err != nil {
			return err
		}
		for _, t := range tables {
			rows, err := t.cutter.Take(before, now)
			if err != nil {
				return err
			}
			if err := w.Write((*schema.Batch)(t.filter.Apply(rows))); err != nil {
				return err
			}
		}
		if err := w.Advance(now); err != nil {
			return err
		}
	}
	return nil
}

func (d *Dataset) sliceManifest(ctx context.Context, o SliceOptions) (*schema.Manifest, filter.Sensors, error) {
	limits := filter.Limits{Begin: o.Begin, End: o.End, BeginAt: o.BeginAt, EndAt: o.EndAt}
	span, err := filter.SpanOf(d.manifest, limits)
	if err != nil {
		return nil, nil, err
	}
	if err := filter.CheckBox(o.Box); err != nil {
		return nil, nil, err
	}
	m := new(*d.manifest)
	m.Begin, m.End = m.Date.Add(span.Begin), m.Date.Add(span.End)
	m.Provenance.Parent = m.Digest
	m.Cut = m.Cut || m.Begin.After(d.manifest.Begin) && m.FormatVersion > 1 && m.Provenance.IsCapture()
	// The parent's counts of errors and incidents are not the slice's.
	m.Injected = schema.Injected{}
	m.Incidents = nil

	read := func(t schema.Table) iter.Seq2[*schema.Batch, error] { return d.Batches(ctx, t, m.Begin, m.End) }
	chosen, err := filter.Choose(m, o.Only, o.Box, read)
	if err != nil {
		return nil, nil, err
	}
	if m.Descriptor(schema.Probes) != nil {
		keepBuiltinSensors(&m.Sensors, chosen, o.Box)
	}
	m.Own = slices.Clone(m.Own)
	for i := range m.Own {
		m.Own[i].Sensors = keep(m.Own[i].Sensors, func(s schema.Sensor) bool {
			return chosen.Keeps(schema.OwnTable(i), s.ID)
		})
	}
	return m, chosen, nil
}

// keepBuiltinSensors narrows a layout, so that sensing the truth with it gives just the slice's rows.
func keepBuiltinSensors(s *schema.Sensors, chosen filter.Sensors, box *schema.Bounds) {
	s.Loops = keep(s.Loops, func(l schema.LoopSet) bool { return chosen.Keeps(schema.Loops, l.ID) })
	s.Cameras = keep(s.Cameras, func(c schema.Camera) bool { return chosen.Keeps(schema.Cameras, c.ID) })
	s.Tolls = keep(s.Tolls, func(c schema.Camera) bool { return chosen.Keeps(schema.Tolls, c.ID) })
	s.Plates = keep(s.Plates, func(l schema.LoopSet) bool { return chosen.Keeps(schema.Plates, l.ID) })
	s.Radars = keep(s.Radars, func(c schema.Camera) bool { return chosen.Keeps(schema.Radars, c.ID) })
	s.Signals = keep(s.Signals, func(c schema.Signal) bool { return chosen.Keeps(schema.Signals, c.ID) })
	if ids, some := chosen[schema.Probes]; some {
		s.Probes.IDs = slices.Sorted(maps.Keys(ids))
	}
	if !chosen.KeepsAny(schema.Probes) {
		s.Probes.Share = 0
	}
	if box != nil {
		s.Probes.Within = append(slices.Clone(s.Probes.Within), *box)
	}
}

// keep returns a copy of a list with only some of its items.
func keep[T any](items []T, keeps func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keeps(item) })
}
