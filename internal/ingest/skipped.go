package ingest

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tracekit/tracekit/internal/base/words"
)

// skippedRows is the file that keeps the bad rows. It is made at the first.
type skippedRows struct {
	// beside is the dataset's path.
	beside string
	file   *os.File
	buffer *bufio.Writer
	count  int64
	first  error
	kept   bool
}

// skip keeps a bad row, or fails if the user has not asked for that.
func (im *importer) skip(bad rowError, r *row) error {
	if !im.options.SkipBad {
		return refuse(bad)
	}
	s := im.skipped
	if s.count == 0 {
		s.first = bad
		if err := s.create(); err != nil {
			return fmt.Errorf("cannot keep the skipped rows: %w", err)
		}
	}
	s.count++
	raw := r.raw
	if raw == "" {
		raw = describeCells(r)
	}
	_, err := fmt.Fprintf(s.buffer, "# %s\n%s\n", words.Printable(bad.Error()), raw)
	return err
}

func refuse(bad rowError) error {
	switch {
	case errors.Is(bad, errEncoding):
		return bad
	case errors.As(bad, new(unreadTime)):
		return fmt.Errorf("%w: name the times' form with --time-format, or set such rows aside with --skip-bad", bad)
	}
	return fmt.Errorf("%w: correct it, or set such rows aside with --skip-bad", bad)
}

// describeCells stands in for the text of a row that has none.
func describeCells(r *row) string {
	var cells []string
	for i, c := range r.cells {
		if c.hasValue() {
			cells = append(cells, fmt.Sprintf("%q: %q", r.columns.all[i].name, c.text))
		}
	}
	return "{" + strings.Join(cells, ", ") + "}"
}

// create numbers the file's name where an earlier import has left one.
func (s *skippedRows) create() (err error) {
	path := s.beside + ".skipped.txt"
	for n := 2; ; n++ {
		s.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if !errors.Is(err, os.ErrExist) {
			s.buffer = bufio.NewWriter(s.file)
			return err
		}
		path = fmt.Sprintf("%s.skipped-%d.txt", s.beside, n)
	}
}

// keepSkipped finishes the file, and tells of it.
func (im *importer) keepSkipped() error {
	s := im.skipped
	if s.count == 0 {
		return nil
	}
	if err := errors.Join(s.buffer.Flush(), s.file.Close()); err != nil {
		return fmt.Errorf("cannot keep the skipped rows: %w", err)
	}
	im.summary.Skipped = s.count
	im.summary.SkippedFile = s.file.Name()
	im.options.Warn(fmt.Sprintf("skipped %s, kept in %s; the first is %v",
		words.Count(s.count, "bad row"), filepath.Base(s.file.Name()), s.first))
	return nil
}

// discard removes the file, unless the import has succeeded.
func (s *skippedRows) discard() {
	if s.file != nil && !s.kept {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
