package datasets

import (
	"fmt"
	"path/filepath"

	"github.com/tracekit/tracekit/internal/base/atomicfile"
	"github.com/tracekit/tracekit/schema"
)

// original is a dataset that already has the rows that a table is given. They are checked and hashed like any
// others, but not encoded, since the original's parts can be copied.
type original struct {
	*Dataset
	// The rows in (stored, written] have been given to the table, and are in none of its parts yet.
	stored, written int64
}

// copyParts takes the place of closePart for a table with an original.
func (t *tableWriter) copyParts() error {
	if err := t.drain(); err != nil {
		return err
	}
	o, before := t.original, t.contents.Rows
	for _, part := range o.manifest.Tables[t.descriptor.Table].Parts {
		first, last := part.First.UnixMilli(), part.Last.UnixMilli()
		var err error
		switch {
		case part.Rows == 0 || last <= o.stored || first > o.written:
		case first > o.stored && last <= o.written:
			err = t.copyPart(part)
		default:
			err = t.encodeSome(part)
		}
		if err != nil {
			return err
		}
	}
	if copied := t.contents.Rows - before; copied != t.openRows {
		return fmt.Errorf("%s has %d rows of %s where %d were written: check it with tracekit verify",
			o.path, copied, t.descriptor.Name, t.openRows)
	}
	o.stored = o.written
	t.openRows, t.openBytes = 0, 0
	t.hasher.record(&t.contents)
	return nil
}

func (t *tableWriter) copyPart(part schema.Part) error {
	data, err := t.original.loadPart(part)
	if err != nil {
		return fmt.Errorf("%s: %w", t.original.path, err)
	}
	part.Path = partPath(t.descriptor, len(t.contents.Parts))
	if err := atomicfile.Write(filepath.Join(t.dir, filepath.FromSlash(part.Path)), data); err != nil {
		return err
	}
	t.list(part)
	return nil
}

// encodeSome is for a part of the original that has more rows than are wanted now.
func (t *tableWriter) encodeSome(part schema.Part) error {
	o := t.original
	if err := t.openPart(); err != nil {
		return err
	}
	for rows, err := range o.readPart(t.descriptor, part, o.stored, o.written) {
		if err != nil {
			return fmt.Errorf("%s: %w", o.path, err)
		}
		if err := t.parts.add(rows); err != nil {
			return err
		}
	}
	encoded, err := t.parts.close()
	if err == nil {
		t.list(encoded)
	}
	return err
}
