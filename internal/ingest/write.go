package ingest

import (
	"context"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

const (
	textBlockBytes = 64 << 10
	batchRows      = 8192
	batchBytes     = 4 << 20
)

// write merges and converts the rows on one core, and hashes and writes them on the others.
func (im *importer) write(ctx context.Context) (*datasets.Dataset, error) {
	if err := im.times.checkSpan(); err != nil {
		return nil, err
	}
	described, targets := im.describe()
	m := im.manifest(described)
	d := m.Descriptor(schema.OwnTable(0))
	w, err := datasets.Create(im.dir, datasets.CreateOptions{
		Describe: func() schema.Manifest { return m },
		Force:    im.options.Force,
	})
	if err != nil {
		return nil, err
	}
	defer w.Discard()

	stages, stageCtx := errgroup.WithContext(ctx)
	batches := make(chan *table.Batch, 2)
	stages.Go(func() error {
		defer close(batches)
		return im.convert(stageCtx, d, targets, batches)
	})
	positions := newPositions(d)
	stages.Go(func() error {
		var written int64
		for b := range batches {
			positions.add(b)
			m.Bounds = positions.bounds
			if err := w.Write((*schema.Batch)(b)); err != nil {
				return err
			}
			written += int64(b.Len())
			im.options.Progress("writing", written, float64(written)/float64(im.rows))
		}
		return nil
	})
	if err := stages.Wait(); err != nil {
		return nil, err
	}
	dataset, err := w.Close(true)
	if err != nil {
		return nil, err
	}
	im.skipped.kept = true
	for _, warning := range positions.warnings() {
		im.options.Warn(warning)
	}
	return dataset, nil
}

// convert sends the sorted rows in batches.
func (im *importer) convert(ctx context.Context, d *schema.Descriptor, targets []int, out chan<- *table.Batch) error {
	empty := (*table.Batch)(schema.NewBuilder(d).Batch())
	capacity := min(batchRows, batchBytes/8/(1+len(d.Columns)))
	rows := empty.Empty(capacity)
	var bytes int
	// The texts of many rows share one allocation.
	var texts strings.Builder
	send := func() error {
		select {
		case out <- rows:
			rows, bytes = empty.Empty(capacity), 0
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	err := im.sorter.each(ctx, func(millis int64, encoded []byte) error {
		bytes += len(encoded)
		if texts.Cap()-texts.Len() < len(encoded) {
			texts.Reset()
			texts.Grow(max(len(encoded), textBlockBytes))
		}
		start := texts.Len()
		texts.Write(encoded)
		addRow(rows, millis, encoded, texts.String()[start:], targets)
		if rows.Len() < capacity && bytes < batchBytes {
			return nil
		}
		return send()
	})
	if err != nil {
		return err
	}
	return send()
}

// addRow takes an encoded row both as bytes and as a string, from which it cuts the texts that the batch keeps.
func addRow(b *table.Batch, millis int64, encoded []byte, row string, targets []int) {
	b.AddRow(millis)
	for _, target := range targets {
		text, hasValue, rest := cutCell(encoded)
		encoded = rest
		end := len(row) - len(rest)
		switch {
		case target < 0:
		case hasValue:
			addValue(b.Column(target), row[end-len(text):end])
		default:
			b.Column(target).AddNull()
		}
	}
}

// addValue converts a text, which is of a form that the column's kind was chosen for.
func addValue(c *table.Column, text string) {
	switch c.Kind {
	case table.Long:
		c.AddInt(parseLong(strings.TrimSpace(text)))
	case table.Double:
		value, _ := parseDouble(strings.TrimSpace(text))
		c.AddFloat(value)
	case table.Bool:
		c.AddBool(isTrue(strings.TrimSpace(text)))
	default:
		c.AddText(text)
	}
	c.EndRow()
}
