package datasets

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tracekit/tracekit/datasets/internal/metadata"
	"github.com/tracekit/tracekit/internal/base/atomicfile"
	"github.com/tracekit/tracekit/internal/base/version"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// Parts close at so many rows, or bytes before compression, since a reader holds one in memory.
const (
	partRows  = 1 << 20
	partBytes = 256 << 20
)

var errClosed = fmt.Errorf("the dataset's writer: %w", fs.ErrClosed)

// Writer writes a dataset in time order. From its first closed part on, the
// folder holds a valid dataset, whatever happens to the process.
type Writer struct {
	folder   *folder
	options  CreateOptions
	tables   map[schema.Table]*tableWriter
	partRows int64
	// These are in Unix milliseconds. Every row up to reached has been written, and none after latest.
	date, begin, reached, latest int64
	// limit is the latest time that the format allows.
	limit  int64
	period int64
	// closesByTime is false where the rows come from no simulation, and may be hours apart.
	closesByTime bool

	published *schema.Manifest // This is what is on disk, or nil before the first part.
	failed    bool
	closed    bool
	// result and closeErr are what Close has returned.
	result   *Dataset
	closeErr error
}

// CreateOptions are the settings of a Writer.
type CreateOptions struct {
	// Describe returns the manifest as it stands for the rows written so far. It must have a Date,
	// a Begin, a period and its sensors or own tables. The Writer calls it at the start and
	// whenever parts close, and fills in the versions, the end, the digests and the tables.
	// The lists of tables and of sensors must not change between calls.
	Describe func() schema.Manifest
	// Unfinished, which may be nil, returns the rows of the manifest's MoreTruth that follow the written ones
	// and may yet change, such as that of a stop without an end. They are stored whenever parts close.
	Unfinished func() ([]*schema.Batch, error)
	// NoTruth leaves the truth out: Write then passes over its batches.
	// Without it, a dataset of built-in tables has the truth's tables even if they stay empty.
	NoTruth bool
	// SameVehicles, which may be nil, is a dataset whose rows of schema.Vehicles are the very ones that will be
	// written. Its files are then copied, which is much quicker than encoding them. It must stay open until Close.
	SameVehicles *Dataset
	// Force replaces a dataset that is already there, once the new one is closed.
	Force bool
}

// Create starts a dataset in dir, which must be new or empty. Until Close, or
// the end of the process, it fails for anybody else who writes to dir.
func Create(dir string, options CreateOptions) (*Writer, error) {
	if options.Describe == nil {
		return nil, errors.New("CreateOptions.Describe is nil: give a function that returns the manifest")
	}
	m := options.Describe()
	if err := checkNewManifest(&m); err != nil {
		return nil, fmt.Errorf("the manifest for %s is unsound: %w", dir, err)
	}
	tables := m.Descriptors()
	if options.NoTruth {
		tables = m.SensorDescriptors()
	}
	folder, err := claimFolder(dir, options.Force, tables, m.Provenance.Parent)
	if err != nil {
		return nil, err
	}
	w := &Writer{
		folder:   folder,
		options:  options,
		tables:   map[schema.Table]*tableWriter{},
		partRows: partRows,
		date:     m.Date.UnixMilli(),
		begin:    m.Begin.UnixMilli(),
		reached:  m.Begin.UnixMilli(),
		latest:   m.Begin.UnixMilli(),
		limit:    latestEnd(&m).UnixMilli(),
		period:   m.Sensors.PeriodMS,

		closesByTime: m.Provenance.IsCapture(),
	}
	for _, d := range tables {
		w.tables[d.Table] = newTableWriter(folder.path, &m, d)
	}
	if vehicles := w.tables[schema.Vehicles]; vehicles != nil && options.SameVehicles != nil {
		vehicles.original = &original{Dataset: options.SameVehicles, stored: w.begin}
	}
	return w, nil
}

// Write adds rows whose times lie after the begin and the last Advance. They must follow the table's earlier
// rows in its order. If a row breaks a rule of the format, Write adds none, and the cause is schema.ErrBadRow.
// Rows of the manifest's MoreTruth may have any time from the begin up to the next Advance.
func (w *Writer) Write(batch *schema.Batch) error {
	if w.closed {
		return errClosed
	}
	t := w.tables[batch.Table()]
	if batch.Len() == 0 || t == nil && batch.Table().IsTruth() {
		return nil
	}
	rows := (*table.Batch)(batch)
	if t == nil || !table.SameType(rows, t.empty) {
		return fmt.Errorf("%w: the batch is of no table in the manifest: build it from the manifest's descriptor",
			schema.ErrBadRow)
	}
	// Such tables may have any number of rows between two calls of Advance, so their parts do not wait for it.
	if (t.descriptor.Real || batch.Table().IsMoreTruth()) && w.isFull(t) {
		if err := t.closePart(); err != nil {
			return w.fail(err)
		}
	}
	if err := w.check(t, rows); err != nil {
		return fmt.Errorf("%w of %s: %w", schema.ErrBadRow, t.descriptor.Name, err)
	}
	w.latest = max(w.latest, rows.Times()[rows.Len()-1])
	return w.fail(t.write(rows))
}

func (w *Writer) check(t *tableWriter, rows *table.Batch) error {
	after := w.reached
	if t.descriptor.Table.IsMoreTruth() {
		after = w.begin - 1
	}
	if first := rows.Times()[0]; first <= after {
		return fmt.Errorf("its time, %s, is not after %s: choose an earlier Begin, or Advance later",
			utc(first).Format(time.RFC3339Nano), utc(after).Format(time.RFC3339Nano))
	}
	if err := w.checkLimit(rows.Times()[rows.Len()-1]); err != nil {
		return err
	}
	if t.openRows+int64(rows.Len()) > maxPartRows {
		return fmt.Errorf("a part would have more than %d rows: call Advance more often", maxPartRows)
	}
	return t.checker.add(rows)
}

func (w *Writer) checkLimit(millis int64) error {
	if millis <= w.limit {
		return nil
	}
	return fmt.Errorf("%s is past the limit of %d periods, or of 100 years: use a longer period, or several datasets",
		utc(millis).Format(time.RFC3339), maxFrames)
}

func (w *Writer) isFull(t *tableWriter) bool {
	return t.openRows >= w.partRows || t.openBytes >= partBytes
}

func partPath(d *schema.Descriptor, index int) string {
	return fmt.Sprintf("%s/part-%05d.parquet", d.Name, index)
}

// Advance declares that every row up to and including t has been written. It closes the parts when one of them
// is large or, in a capture, when five minutes are over. It cannot do so while a row later than t has been written.
func (w *Writer) Advance(t time.Time) error {
	if w.closed {
		return errClosed
	}
	if err := w.checkLimit(t.UnixMilli()); err != nil {
		return err
	}
	before := w.reached
	sinceDate := t.UnixMilli() - w.date
	w.reached = max(before, t.UnixMilli()-sinceDate%w.period)
	due := w.closesByTime && w.reached+w.period > windowEnd(before+w.period)
	for _, t := range w.tables {
		due = due || w.isFull(t)
	}
	if !due || w.reached == before || w.latest > w.reached {
		return nil
	}
	unfinished, err := w.unfinished()
	if err != nil {
		return err
	}
	return w.publish(false, unfinished)
}

// closeParts closes several at once, since each has to wait for the disk.
func (w *Writer) closeParts() error {
	const atOnce = 8
	var closing errgroup.Group
	closing.SetLimit(atOnce)
	for _, t := range w.tables {
		closing.Go(t.closePart)
	}
	return closing.Wait()
}

// publish closes the open parts and replaces the manifest.
func (w *Writer) publish(complete bool, unfinished map[schema.Table]*table.Batch) error {
	defer w.removeProvisional()
	m := w.options.Describe()
	m.TracekitVersion = version.Number
	m.End = utc(w.reached)
	m.Complete = complete
	// These belong to a published pack, and not to what is made from it.
	m.Scenario, m.About.DOI = nil, ""
	m.Tables = map[schema.Table]schema.Contents{}
	if err := w.closeParts(); err != nil {
		return w.fail(err)
	}
	for _, t := range w.tables {
		contents := t.contents
		if rows := unfinished[t.descriptor.Table]; rows != nil {
			var err error
			contents, err = t.withProvisional(rows)
			if err != nil {
				return w.fail(err)
			}
		}
		m.Tables[t.descriptor.Table] = contents
	}
	err := w.checkSameSensors(&m)
	if err == nil {
		err = seal(&m)
	}
	if err != nil {
		w.failed = true
		return fmt.Errorf("the manifest for %s is unsound: %w", w.folder.path, err)
	}
	encoded, err := encodeManifest(&m)
	if err != nil {
		return w.fail(err)
	}
	if err := atomicfile.Write(filepath.Join(w.folder.path, manifestName), encoded); err != nil {
		return w.fail(err)
	}
	w.published = &m
	card, err := metadata.Card(&m)
	if err != nil {
		return w.fail(err)
	}
	return w.fail(atomicfile.Write(filepath.Join(w.folder.path, cardName), card))
}

// checkSameSensors fails if Describe has changed what the rows were checked against.
func (w *Writer) checkSameSensors(m *schema.Manifest) error {
	sameID := func(a, b schema.Sensor) bool { return a.ID == b.ID && a.Lanes == b.Lanes }
	for _, t := range w.tables {
		was, now := t.descriptor, m.Descriptor(t.descriptor.Table)
		sameColumns := now != nil && slices.Equal(now.Columns, was.Columns)
		if !sameColumns || !slices.EqualFunc(now.Sensors, was.Sensors, sameID) {
			return fmt.Errorf("the columns or sensors of %s have changed since Create: list them all from the start",
				was.Name)
		}
	}
	return nil
}

// fail notes an error in writing, after which the open parts cannot be trusted.
func (w *Writer) fail(err error) error {
	if err == nil {
		return nil
	}
	w.failed = true
	return explainWriteError(w.folder.path, err)
}

// Close publishes what is left and opens the result, which it returns even beside an error.
// The dataset ends at the last Advance or the last row, whichever is later. The result
// is nil if not one instant could be kept, and the folder is then as it was before.
//
// With Force, an incomplete dataset replaces nothing: it stays beside the old
// one, at the Path of the result.
//
// A second call changes nothing and returns the same, so Close(false) can be deferred.
func (w *Writer) Close(complete bool) (*Dataset, error) {
	if !w.closed {
		w.result, w.closeErr = w.finish(complete)
		w.closed = true
	}
	return w.result, w.closeErr
}

func (w *Writer) finish(complete bool) (*Dataset, error) {
	var err error
	w.reached = max(w.reached, w.latest)
	if !w.failed && w.reached > w.begin {
		err = w.publishLast(complete)
	}
	w.removeProvisional()
	for _, t := range w.tables {
		t.discard()
		if w.failed {
			w.removeUnlisted(t)
		}
	}
	if w.published == nil {
		w.folder.abandon()
		return nil, err
	}
	defer w.folder.release()
	if w.published.Complete {
		err = errors.Join(err, w.folder.finish(true))
	}
	return inFolder(w.folder.path, w.published), err
}

// publishLast writes the unfinished rows for good, since nothing can change them now.
func (w *Writer) publishLast(complete bool) error {
	unfinished, err := w.unfinished()
	for _, rows := range unfinished {
		err = errors.Join(err, w.Write((*schema.Batch)(rows)))
	}
	if err != nil {
		w.failed = true
		return err
	}
	return w.publish(complete, nil)
}

func (w *Writer) isPublished(t *tableWriter, part schema.Part) bool {
	return w.published != nil && slices.Contains(w.published.Tables[t.descriptor.Table].Parts, part)
}

// removeUnlisted removes the parts that were closed, but that a failure kept out of the manifest.
func (w *Writer) removeUnlisted(t *tableWriter) {
	for _, part := range t.contents.Parts {
		if !w.isPublished(t, part) {
			_ = os.Remove(filepath.Join(w.folder.path, part.Path))
		}
	}
}

// Discard removes all that has been written, and closes the writer. After Close it does nothing.
func (w *Writer) Discard() {
	if w.closed {
		return
	}
	w.failed = true
	w.published = nil
	w.folder.removeDescription()
	_, _ = w.Close(false) // With nothing to publish, it cannot fail.
}
