package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tracekit/tracekit/internal/base/datetime"
)

// rowsPerReport is how often an import reports its progress, and looks whether it should stop.
const rowsPerReport = 4096

// rowError names a bad row.
type rowError struct {
	file, unit string
	place      int
	err        error
}

func (e rowError) Error() string { return fmt.Sprintf("%s, %s %d: %v", e.file, e.unit, e.place, e.err) }
func (e rowError) Unwrap() error { return e.err }

func (im *importer) readFile(ctx context.Context, path string) error {
	f, err := openFile(ctx, path, &im.read)
	if err != nil {
		return err
	}
	defer f.close()
	format, err := im.recognise(f)
	switch {
	case err != nil:
		return cannotRead(f, err)
	case format == nil:
		im.rowless = append(im.rowless, f.name)
		return ctx.Err()
	case !slices.Contains(im.summary.Formats, format.name):
		im.summary.Formats = append(im.summary.Formats, format.name)
	}
	im.options.fillRoles(format.defaults)
	if im.options.ID == FileID {
		im.warnOfSharedID(f)
	}
	if err := im.readRows(ctx, f, format); err != nil {
		return err
	}
	if err := f.list(&im.provenance); err != nil {
		return cannotRead(f, err)
	}
	return ctx.Err() // A Ctrl-C also ends whatever feeds a pipe, and that looks like the end of the file.
}

func (im *importer) warnOfSharedID(f *file) {
	first, isShared := im.fileOfID[f.id()]
	if !isShared {
		im.fileOfID[f.id()] = f.name
		return
	}
	im.options.Warn(fmt.Sprintf("%s and other files all give the id %q: rename them, if they are not of one vehicle",
		first, f.id()))
}

func cannotRead(f *file, err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("it is cut short: get it again")
	}
	return fmt.Errorf("cannot read %s: %w", f.name, err)
}

func (im *importer) readRows(ctx context.Context, f *file, format *format) error {
	at := im.findRoles()
	repeatedFixes := im.summary.RepeatedFixes
	var guide *columnGuide
	seen := 0
	fileID := cell{f.id(), quoted}
	for r, err := range format.rows {
		if err == nil && im.options.ID == FileID {
			r.set(FileID, fileID)
		}
		if err != nil || im.columns.err != nil {
			return cannotRead(f, cmp.Or(err, im.columns.err))
		}
		if at.columns != len(im.columns.all) {
			at = im.findRoles()
		}
		if seen == 0 {
			guide = im.guideIfLost(r, at, format)
		}
		seen++
		if guide != nil {
			if guide.add(r) {
				continue
			}
			break
		}
		if err := im.take(ctx, r, at, rowError{f.name, format.unit, r.place, nil}); err != nil {
			return err
		}
		if seen%rowsPerReport == 0 {
			if err := im.reportReading(ctx); err != nil {
				return err
			}
		}
	}
	if guide != nil {
		return guide.explain(f.name)
	}
	if seen == 0 && im.summary.RepeatedFixes == repeatedFixes {
		im.rowless = append(im.rowless, f.name)
	}
	return im.reportReading(ctx)
}

func (im *importer) reportReading(ctx context.Context) error {
	done := -1.0
	if im.size > 0 {
		done = float64(im.read.Load()) / float64(im.size)
	}
	im.options.Progress("reading", im.rows, done)
	return ctx.Err()
}

// take passes a good row on to the sorter, and skips a bad one or fails.
func (im *importer) take(ctx context.Context, r *row, at roleColumns, where rowError) error {
	if r.fault == nil {
		r.fault = im.checkCells(r, at)
	}
	var instant datetime.Instant
	var unsettled bool
	if r.fault == nil {
		instant, unsettled, r.fault = im.readTime(r, at)
	}
	if r.fault != nil {
		where.err = r.fault
		return im.skip(where, r)
	}
	if unsettled && im.times.firstUnsettled.err == nil {
		where.err = fmt.Errorf("%q", r.at(at.date).text)
		im.times.firstUnsettled = where
		im.times.dotted = strings.Count(r.at(at.date).text, ".") >= 2
	}
	if instant.Millis > im.times.latestMillis {
		im.times.latest, im.times.latestMillis = where, instant.Millis
	}
	im.rows++
	im.encode(r, at)
	return im.place(ctx, instant, r.at(at.date), r.at(at.clock))
}

// checkCells turns the texts that stand for no value into nulls, and returns what is wrong with the others.
func (im *importer) checkCells(r *row, at roleColumns) error {
	// One look at a whole line is quicker than one at each of its cells. A file's name is no part of the line.
	isUTF8 := r.raw != "" && utf8.ValidString(r.raw)
	for i := range r.cells {
		c := &r.cells[i]
		if !c.hasValue() {
			continue
		}
		text := strings.TrimSpace(c.text)
		switch {
		case text == "" && c.hint == untyped, im.nulls.match(text, c.hint):
			*c = cell{hint: null}
		case (i == at.id || !isUTF8 && c.hint != opaque) && !utf8.ValidString(text):
			return fmt.Errorf("%.40q %w", text, errEncoding)
		case i == at.lat || i == at.lon:
			if err := checkDegrees(c, im.columns.all[i].name); err != nil {
				return err
			}
		}
	}
	return nil
}

// encode leaves a good row in im.encoded, without its time.
func (im *importer) encode(r *row, at roleColumns) {
	im.encoded = im.encoded[:0]
	for i, c := range r.cells {
		if i == at.date || i == at.clock {
			c = cell{}
		}
		im.columns.all[i].observe(c)
		im.encoded = appendCell(im.encoded, c)
	}
	if id := r.at(at.id); id.hasValue() && len(im.ids) < idsPerPartition*maxPartitions {
		im.ids[strings.Clone(id.text)] = true
	}
}
