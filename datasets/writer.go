package datasets

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tracekit/tracekit/internal/base/atomicfile"
	"github.com/tracekit/tracekit/internal/base/version"
	"github.com/tracekit/tracekit/internal/column"
	"github.com/tracekit/tracekit/schema"
)

// partRows closes parts early in dense traffic, since a reader holds one in memory.
const partRows = 1 << 20

// Writer writes a dataset in time order. From its first closed part on, the
// folder holds a valid dataset, whatever happens to the process.
type Writer struct {
	folder    *folder
	describe  func() schema.Manifest
	tables    map[schema.Table]*tableWriter
	period    int64
	reached   int64            // every row up to this time has been written
	published *schema.Manifest // what is on disk; nil before the first part
	failed    bool
	partRows  int64
}

// CreateOptions are the settings of a Writer.
type CreateOptions struct {
	// Describe returns the manifest as it stands for the rows written so far.
	// The Writer calls it at the start and whenever parts close, and fills in
	// the versions, the end, the digests and the tables.
	Describe func() schema.Manifest
	// NoTruth leaves the truth out: Write then passes over its batches.
	NoTruth bool
	// Force replaces a dataset that is already there, once the new one is closed.
	Force bool
}

// Create starts a dataset in dir, which must be new or empty. Until Close, or
// the end of the process, it fails for anybody else who writes to dir.
func Create(dir string, options CreateOptions) (*Writer, error) {
	tables := schema.Tables()
	if options.NoTruth {
		tables = schema.SensorTables()
	}
	m := options.Describe()
	folder, err := claimFolder(dir, options.Force, tables, m.Provenance.Parent)
	if err != nil {
		return nil, err
	}
	w := &Writer{
		folder: folder, describe: options.Describe, tables: map[schema.Table]*tableWriter{},
		period: m.Sensors.PeriodMS, reached: m.Begin.UnixMilli(), partRows: partRows,
	}
	for _, table := range tables {
		w.tables[table] = &tableWriter{partWriter: newPartWriter(table)}
	}
	return w, nil
}

// Write adds rows of the instant after the last Advance.
func (w *Writer) Write(batch *schema.Batch) error {
	t := w.tables[batch.Table()]
	if t == nil || batch.Len() == 0 {
		return nil
	}
	if err := w.openPart(batch.Table()); err != nil {
		return w.fail(err)
	}
	t.hasher.add((*column.Batch)(batch))
	return w.fail(t.queue((*column.Batch)(batch)))
}

func (w *Writer) openPart(table schema.Table) error {
	t := w.tables[table]
	if t.file != nil {
		return nil
	}
	return t.open(w.folder.path, partPath(table, len(t.contents.Parts)))
}

func partPath(table schema.Table, index int) string {
	return fmt.Sprintf("%s/part-%05d.parquet", table, index)
}

// Advance declares the instant t written in full. It closes the parts when
// five minutes are over or one of them is large.
func (w *Writer) Advance(t time.Time) error {
	w.reached = t.UnixMilli()
	due := w.reached+w.period > windowEnd(w.reached)
	for _, table := range w.tables {
		due = due || table.openRows >= w.partRows
	}
	if !due {
		return nil
	}
	return w.fail(w.publish(false))
}

// publish closes the open parts and replaces the manifest.
func (w *Writer) publish(complete bool) error {
	m := w.describe()
	m.FormatVersion, m.TracekitVersion = schema.FormatVersion, version.Number
	m.End, m.Complete = utc(w.reached), complete
	m.Tables = map[schema.Table]schema.Contents{}
	for table, t := range w.tables {
		// An empty table gets an empty part, so that other tools find its columns.
		if t.file != nil || len(t.contents.Parts) == 0 {
			if err := w.openPart(table); err != nil {
				return err
			}
			part, err := t.closePart()
			if err != nil {
				return err
			}
			t.contents.Rows += part.Rows
			t.contents.Parts = append(t.contents.Parts, part)
			t.contents.Windows = t.hasher.windows()
		}
		m.Tables[table] = t.contents
	}
	m.Digest, m.TruthDigest = sensorDigest(&m), truthDigest(&m)
	encoded, err := encodeManifest(&m)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(filepath.Join(w.folder.path, manifestName), encoded); err != nil {
		return err
	}
	w.published = &m
	return atomicfile.Write(filepath.Join(w.folder.path, cardName), card(&m))
}

// fail notes an error, after which the open parts cannot be trusted.
func (w *Writer) fail(err error) error {
	if err == nil {
		return nil
	}
	w.failed = true
	return explainWriteError(w.folder.path, err)
}

// Close publishes what is left and opens the result, which it returns even
// beside an error. It is nil if not one instant could be kept, and the folder
// is then as it was before.
//
// With Force, an incomplete dataset replaces nothing: it stays beside the old
// one, at the Path of the result.
func (w *Writer) Close(complete bool) (*Dataset, error) {
	var err error
	if !w.failed && w.reached > w.describe().Begin.UnixMilli() {
		err = w.fail(w.publish(complete))
	}
	for table, t := range w.tables {
		_ = t.encoding.Wait() // what it was writing is dropped
		t.discard()
		// A failure can leave closed parts that the manifest never listed.
		for _, part := range t.contents.Parts {
			if w.failed && (w.published == nil || !slices.Contains(w.published.Tables[table].Parts, part)) {
				_ = os.Remove(filepath.Join(w.folder.path, part.Path))
			}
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
