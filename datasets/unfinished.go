package datasets

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// A stop that has not ended yet cannot be written for good, and neither can the rows that follow it. But each
// manifest must describe a whole dataset. So such rows go into a provisional part, which the next manifest replaces.

// firstProvisional numbers the provisional parts far above the others, so that they sort last.
const firstProvisional = 900_000_000

// unfinished returns the rows that CreateOptions.Unfinished has for the stored tables.
func (w *Writer) unfinished() (map[schema.Table]*table.Batch, error) {
	rows := map[schema.Table]*table.Batch{}
	if w.options.Unfinished == nil {
		return rows, nil
	}
	batches, err := w.options.Unfinished()
	for _, b := range batches {
		if b.Len() > 0 && w.tables[b.Table()] != nil {
			rows[b.Table()] = (*table.Batch)(b)
		}
	}
	return rows, err
}

// withProvisional writes rows as a provisional part, and returns the contents with that part. No part may be open.
func (t *tableWriter) withProvisional(rows *table.Batch) (schema.Contents, error) {
	contents := t.contents
	if err := t.parts.open(t.dir, partPath(t.descriptor, firstProvisional+t.provisionals)); err != nil {
		return contents, err
	}
	t.provisionals++
	if err := t.parts.add(rows); err != nil {
		return contents, err
	}
	part, err := t.parts.close()
	if err != nil {
		return contents, err
	}
	t.provisional = append(t.provisional, part)
	hasher, err := t.hasher.clone()
	if err != nil {
		return contents, err
	}
	hasher.add(rows)
	hasher.record(&contents)
	contents.Rows += part.Rows
	contents.Parts = append(slices.Clip(contents.Parts), part)
	return contents, nil
}

// removeProvisional removes the provisional parts that the manifest on disk does not list.
func (w *Writer) removeProvisional() {
	for _, t := range w.tables {
		var listed []schema.Part
		for _, part := range t.provisional {
			if w.isPublished(t, part) {
				listed = append(listed, part)
			} else {
				_ = os.Remove(filepath.Join(w.folder.path, part.Path)) // Verify names a part that is left.
			}
		}
		t.provisional = listed
	}
}
