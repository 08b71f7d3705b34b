package datasets

import (
	"cmp"

	"golang.org/x/sync/errgroup"

	"github.com/tracekit/tracekit/internal/column"
	"github.com/tracekit/tracekit/schema"
)

// tableWriter is one table on its way to disk.
type tableWriter struct {
	*partWriter
	hasher   windowHasher
	contents schema.Contents

	// Rows are encoded on another core, some thousands at a time, while the caller makes the next.
	queued     []*column.Batch
	queuedRows int
	openRows   int64 // of the open part, with those not yet encoded
	encoding   errgroup.Group
}

func (t *tableWriter) queue(b *column.Batch) error {
	const jobRows = 8192
	t.queued, t.queuedRows, t.openRows = append(t.queued, b), t.queuedRows+b.Len(), t.openRows+int64(b.Len())
	// A batch may keep a whole row group of another dataset alive.
	if t.queuedRows < jobRows && len(t.queued) < jobRows/128 {
		return nil
	}
	return t.encode()
}

// encode waits for the rows before, and starts on those that are queued.
func (t *tableWriter) encode() error {
	if err := t.encoding.Wait(); err != nil {
		return err
	}
	batches := t.queued
	t.queued, t.queuedRows = nil, 0
	t.encoding.Go(func() error {
		for _, b := range batches {
			if err := t.add(b); err != nil {
				return err
			}
		}
		return nil
	})
	return nil
}

func (t *tableWriter) closePart() (schema.Part, error) {
	if err := cmp.Or(t.encode(), t.encoding.Wait()); err != nil {
		return schema.Part{}, err
	}
	t.openRows = 0
	return t.close()
}
