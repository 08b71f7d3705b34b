// Package ingest turns real data into a dataset. docs/import.md gives its rules.
//
// An import reads its files once. Each row's cells go as text into a sorter, while each column notes the forms
// that it has seen. Only then are the types known, and the sorted rows are converted and written.
package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/text/encoding"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/datetime"
	"github.com/tracekit/tracekit/internal/base/sentinel"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/schema"
)

const (
	// DefaultTable is the name of an import's table, unless Options.Table gives another.
	DefaultTable = "readings"
	// FileID is the Options.ID that takes the id from each file's name.
	FileID = "@file"
	// Stdin is the file name that stands for standard input.
	Stdin = "-"
)

// ErrOptions means that the options are wrong, or do not fit the files.
var ErrOptions = errors.New("wrong options")

// Options are the settings of an import.
type Options struct {
	// Time names the column of the time, or those of the date and of the time of day.
	Time []string
	// ID, Lat and Lon name columns too. GPX and GTFS-Realtime have defaults for all of these.
	ID, Lat, Lon string
	Table        string
	// Topic chooses among those of a recording.
	Topic string
	// Columns names the columns of delimited text that has no header.
	Columns []string
	// Zone is that of the times without an offset. Nil means UTC, with a note.
	Zone       *time.Location
	TimeFormat string
	// Nulls are the texts that stand for no value, as an empty cell does.
	Nulls []string
	// Encoding is that of text files without a byte-order mark. Nil means UTF-8.
	Encoding encoding.Encoding
	// SkipBad keeps bad rows in a file beside the dataset. Otherwise the first ends the import.
	SkipBad bool
	Force   bool

	// Progress is told how far a step has come, from 0 to 1, or -1 where that is not known. All three may be nil.
	Progress   func(step string, rows int64, done float64)
	Note, Warn func(string)

	// runBytes is how much the sorter holds before it writes to disk.
	runBytes int
}

// Summary says what an import understood. import --json prints it.
type Summary struct {
	Files int `json:"files"`
	// Formats names each kind of file that was read.
	Formats []string `json:"formats"`
	// Time has the columns that the time was read from, and DateOrder says if they had the day or the month first.
	Time      []string `json:"time_columns"`
	DateOrder string   `json:"date_order,omitempty"`
	// Zone is empty where every time had an offset.
	Zone string `json:"zone,omitempty"`
	// These count the local times that the zone has twice or never, and the times cut to the millisecond.
	RepeatedTimes    int64 `json:"repeated_local_times"`
	NonexistentTimes int64 `json:"nonexistent_local_times"`
	TruncatedTimes   int64 `json:"truncated_times"`
	// RepeatedFixes were left out of GTFS-Realtime, and Skipped rows are in SkippedFile.
	RepeatedFixes int64           `json:"repeated_fixes"`
	Skipped       int64           `json:"skipped"`
	SkippedFile   string          `json:"skipped_file,omitempty"`
	Columns       []ColumnSummary `json:"columns"`
}

// ColumnSummary describes one column of an import.
type ColumnSummary struct {
	Name          string      `json:"name"`
	Kind          schema.Kind `json:"kind"`
	Nulls         int64       `json:"nulls"`
	DecimalCommas bool        `json:"decimal_commas,omitempty"`
	Example       string      `json:"example"`
}

// importer holds an import from its first file to its dataset.
type importer struct {
	options Options
	dir     string
	columns *columns
	times   *times
	sorter  *sorter
	skipped *skippedRows
	nulls   nulls
	// rowless has the files that held no row.
	rowless []string
	// fixes has each vehicle's latest few, for GTFS-Realtime.
	fixes map[string][]string
	// fileOfID has the first file of each id, under FileID.
	fileOfID map[string]string
	// ids has the first distinct ones, which decide the number of partitions.
	ids        map[string]bool
	provenance schema.Provenance
	summary    Summary
	// read and size are in bytes, over all files. size is 0 where it is not known.
	read    atomic.Int64
	size    int64
	rows    int64
	encoded []byte
}

// Import writes the rows of some files into a new dataset. After an error nothing of it is left.
func Import(ctx context.Context, files []string, dir string, o Options) (*datasets.Dataset, Summary, error) {
	return runImport(ctx, files, dir, o, func(im *importer) error {
		for _, path := range files {
			read := im.readFile
			if isDataset(path) {
				read = im.readRecording
			} else if o.Topic != "" {
				return sentinel.Errorf(ErrOptions, "--topic is for a recording, and %s is none: leave it out", path)
			}
			if err := read(ctx, path); err != nil {
				return cmp.Or(ctx.Err(), err) // A file that an interrupt has cut short is not at fault.
			}
		}
		return nil
	})
}

// runImport has a function read the rows, and does all else.
func runImport(
	ctx context.Context, files []string, dir string, o Options, read func(*importer) error,
) (*datasets.Dataset, Summary, error) {
	o = o.withDefaults()
	parser, err := datetime.New(o.TimeFormat, o.Zone)
	if err != nil {
		return nil, Summary{}, sentinel.Errorf(ErrOptions, "--time-format %s: %w", o.TimeFormat, err)
	}
	if err := o.check(files); err != nil {
		return nil, Summary{}, sentinel.Errorf(ErrOptions, "%w", err)
	}
	size, err := totalSize(files)
	if err != nil {
		return nil, Summary{}, err
	}
	beside, err := prepareOutput(dir, o.Force)
	if err != nil {
		return nil, Summary{}, err
	}
	im := &importer{
		options:    o,
		dir:        dir,
		columns:    newColumns(),
		times:      &times{parser: parser, unsettled: newSorter(filepath.Dir(beside), o.runBytes)},
		sorter:     newSorter(filepath.Dir(beside), o.runBytes),
		skipped:    &skippedRows{beside: beside},
		nulls:      newNulls(o.Nulls),
		fixes:      map[string][]string{},
		fileOfID:   map[string]string{},
		ids:        map[string]bool{},
		provenance: schema.Provenance{Source: "import"},
		summary:    Summary{Files: len(files)},
		size:       size,
	}
	defer im.sorter.close()
	defer im.times.unsettled.close()
	defer im.skipped.discard()
	if err := read(im); err != nil {
		return nil, im.summary, err
	}
	dataset, err := im.finish(ctx)
	return dataset, im.summary, err
}

func (im *importer) finish(ctx context.Context) (*datasets.Dataset, error) {
	if im.rows == 0 {
		return nil, im.noRows()
	}
	if len(im.rowless) > 0 {
		im.options.Warn("there is no row in " + words.Some(im.rowless, 3))
	}
	if err := im.checkRoles(); err != nil {
		return nil, err
	}
	if err := im.finishTimes(ctx); err != nil {
		return nil, err
	}
	if err := im.keepSkipped(); err != nil {
		return nil, err
	}
	return im.write(ctx)
}

func (im *importer) noRows() error {
	if im.skipped.count > 0 {
		return fmt.Errorf("every row is bad; the first is %w", im.skipped.first)
	}
	return fmt.Errorf("there is no row in %s: name a file that has some", words.Some(im.rowless, 3))
}

func (o Options) withDefaults() Options {
	const runBytes = 32 << 20
	o.Table = cmp.Or(o.Table, DefaultTable)
	o.runBytes = cmp.Or(o.runBytes, runBytes)
	if o.Encoding == nil {
		o.Encoding = encoding.Nop
	}
	if o.Progress == nil {
		o.Progress = func(string, int64, float64) {}
	}
	if o.Note == nil {
		o.Note = func(string) {}
	}
	if o.Warn == nil {
		o.Warn = func(string) {}
	}
	return o
}

func (o Options) check(files []string) error {
	named := slices.DeleteFunc(append([]string{o.ID, o.Lat, o.Lon}, o.Time...), func(s string) bool { return s == "" })
	for i, name := range named {
		if slices.ContainsFunc(named[:i], func(other string) bool { return keyOf(other) == keyOf(name) }) {
			return fmt.Errorf("the column %q is named twice: --time, --id, --lat and --lon each need their own", name)
		}
	}
	switch {
	case len(o.Time) > 2 || slices.Contains(o.Time, ""):
		return errors.New("--time takes one column, or two for a date and a time of day")
	case (o.Lat == "") != (o.Lon == ""):
		return errors.New("--lat and --lon go together")
	case o.ID == FileID && slices.Contains(files, Stdin):
		return errors.New("--id @file needs names, and standard input has none: name the files")
	}
	m := schema.Manifest{Own: []schema.Descriptor{{Name: o.Table, Real: true}}}
	if err := m.CheckOwn(); err != nil {
		return fmt.Errorf("--table: %w", err)
	}
	return nil
}

// totalSize fails at once on a file that is not there. It returns 0 if any is a pipe.
func totalSize(files []string) (total int64, err error) {
	known := true
	for _, path := range files {
		if path == Stdin {
			known = false
			continue
		}
		info, err := os.Stat(path)
		switch {
		case errors.Is(err, os.ErrNotExist):
			return 0, fmt.Errorf("there is no file %s: check the path", path)
		case err != nil:
			return 0, err
		case info.IsDir() && !isDataset(path):
			return 0, fmt.Errorf("%s is a folder: name its files, as in %s", path, filepath.Join(path, "*.csv"))
		}
		known = known && info.Mode().IsRegular()
		total += info.Size()
	}
	if !known {
		return 0, nil
	}
	return total, nil
}

// prepareOutput makes the folder that will hold the dataset, and returns the dataset's whole path.
// Working files go beside it, since the system's temporary folder is often small, or in memory.
func prepareOutput(dir string, force bool) (string, error) {
	if err := datasets.CheckOutput(dir, force); err != nil {
		return "", err
	}
	path, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o777)
	}
	if err != nil {
		return "", fmt.Errorf("cannot write to %s (%w): choose another output folder", dir, err)
	}
	return path, nil
}
