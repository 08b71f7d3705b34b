package datasets

import (
	"golang.org/x/sync/errgroup"

	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// The rows of a table are hashed and encoded on other cores while the caller makes the next. Much of that work comes
// at the end of a row group, so the caller may get about one group ahead.
const (
	encodedRows  = rowGroupRows
	encodedBytes = 4 << 20
	// encodedBatches is a bound too, since a small batch may keep a whole row group of another dataset in memory.
	encodedBatches = 64
)

// tableWriter is one table on its way to disk.
type tableWriter struct {
	descriptor *schema.Descriptor
	empty      *table.Batch
	dir        string
	checker    *rowChecker
	hasher     *rowHasher
	parts      *partWriter
	contents   schema.Contents
	// original is nil unless the parts are copied.
	original *original
	// provisional has the provisional parts that are on disk, and provisionals counts all that there have been.
	provisional  []schema.Part
	provisionals int

	queued      []*table.Batch
	queuedRows  int
	queuedBytes int
	// These measure the open part, with the rows that are not yet encoded.
	openRows, openBytes int64
	encoding            errgroup.Group
}

func newTableWriter(dir string, m *schema.Manifest, d *schema.Descriptor) *tableWriter {
	return &tableWriter{
		descriptor: d,
		empty:      emptyBatch(d),
		dir:        dir,
		checker:    newRowChecker(m, d),
		hasher:     newRowHasher(m, d.Table),
		parts:      newPartWriter(d),
	}
}

// write takes rows that the checker has passed.
func (t *tableWriter) write(b *table.Batch) error {
	size := b.Size()
	// A thousand large values at once would make a row group that no reader takes.
	if half := b.Len() / 2; half > 0 && size > rowGroupBytes {
		if err := t.write(b.Slice(0, half)); err != nil {
			return err
		}
		return t.write(b.Slice(half, b.Len()))
	}
	if t.original != nil {
		t.original.written = b.Times()[b.Len()-1]
	} else if err := t.openPart(); err != nil {
		return err
	}
	t.queued = append(t.queued, b)
	t.queuedRows += b.Len()
	t.openRows += int64(b.Len())
	t.queuedBytes += size
	t.openBytes += int64(size)
	if t.queuedRows < encodedRows && t.queuedBytes < encodedBytes && len(t.queued) < encodedBatches {
		return nil
	}
	return t.encode()
}

func (t *tableWriter) openPart() error {
	if t.parts.isOpen() {
		return nil
	}
	return t.parts.open(t.dir, partPath(t.descriptor, len(t.contents.Parts)))
}

// encode waits for the rows before, and starts to hash and encode those that are queued.
func (t *tableWriter) encode() error {
	if err := t.encoding.Wait(); err != nil {
		return err
	}
	batches := t.queued
	t.queued = nil
	t.queuedRows, t.queuedBytes = 0, 0
	t.encoding.Go(func() error {
		for _, b := range batches {
			t.hasher.add(b)
		}
		return nil
	})
	if t.original != nil {
		return nil
	}
	t.encoding.Go(func() error {
		for _, b := range batches {
			if err := t.parts.add(b); err != nil {
				return err
			}
		}
		return nil
	})
	return nil
}

// drain returns once all that is queued is hashed and encoded.
func (t *tableWriter) drain() error {
	if err := t.encode(); err != nil {
		return err
	}
	return t.encoding.Wait()
}

func (t *tableWriter) list(part schema.Part) {
	t.contents.Rows += part.Rows
	t.contents.Parts = append(t.contents.Parts, part)
}

// closePart adds the open part to the contents.
// An empty table gets an empty part, so that other tools find its columns.
func (t *tableWriter) closePart() error {
	if t.original != nil && t.openRows > 0 {
		return t.copyParts()
	}
	if !t.parts.isOpen() && len(t.contents.Parts) > 0 {
		return nil
	}
	if err := t.openPart(); err != nil {
		return err
	}
	if err := t.drain(); err != nil {
		return err
	}
	part, err := t.parts.close()
	if err != nil {
		return err
	}
	t.openRows, t.openBytes = 0, 0
	t.list(part)
	t.hasher.record(&t.contents)
	return nil
}

// discard drops the open part, if there is one.
func (t *tableWriter) discard() {
	_ = t.encoding.Wait() // What it was writing is dropped.
	t.parts.discard()
}
