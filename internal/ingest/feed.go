package ingest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/bounded"
	"github.com/tracekit/tracekit/internal/base/textfile"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// Feed is what has been recorded of a GTFS-Realtime feed.
type Feed struct {
	// Earlier, if there is one, has the fixes from before the snapshots.
	Earlier    *datasets.Dataset
	Snapshots  iter.Seq2[[]byte, error]
	Provenance schema.Provenance
}

// ErrNoFixes means that a feed's snapshots hold nothing to import.
var ErrNoFixes = errors.New("the feed has had no vehicle's position: name its VehiclePositions, or wait for some")

// ReadSnapshot returns the bytes of one snapshot of GTFS-Realtime, or an error if they are none.
func ReadSnapshot(source io.Reader) (data []byte, hasFixes bool, err error) {
	unzipped, err := textfile.Unzip(source)
	if err != nil {
		return nil, false, err
	}
	data, err = bounded.ReadAll(unzipped, maxFeedBytes)
	if err != nil {
		return nil, false, err
	}
	feed, err := readFeed(bytes.NewReader(data), false)
	if err != nil {
		return nil, false, fmt.Errorf("its answer, which starts with %.20q, is no whole snapshot of GTFS-Realtime in "+
			"Protocol Buffers: name a feed's VehiclePositions", data)
	}
	return data, slices.ContainsFunc(feed.GetEntity(), isFix), nil
}

// ImportFeed writes a feed's fixes as Import would. It sets bad ones aside, since nobody can correct a feed.
func ImportFeed(ctx context.Context, feed Feed, dir string, o Options) (*datasets.Dataset, error) {
	o.SkipBad = true
	o.fillRoles(feedRoles)
	dataset, _, err := runImport(ctx, nil, dir, o, func(im *importer) error {
		im.provenance = feed.Provenance
		im.times.isLive = true
		if feed.Earlier != nil {
			if err := im.readRows(ctx, &file{name: dir}, im.earlierFixes(ctx, feed.Earlier)); err != nil {
				return err
			}
		}
		number := 0
		for snapshot, err := range feed.Snapshots {
			number++
			if err == nil {
				f := &file{name: "snapshot " + strconv.Itoa(number)}
				err = im.readRows(ctx, f, im.feedFormat(bytes.NewReader(snapshot), false))
			}
			if err != nil {
				return err
			}
		}
		im.rowless = nil // A feed is often empty at night, and that earns no warning.
		if im.rows == 0 && im.skipped.count == 0 {
			return ErrNoFixes
		}
		return nil
	})
	return dataset, err
}

// checkLive keeps one fix with a wild clock from taking a recording past the limit of a dataset's span.
func checkLive(fix time.Time) error {
	if fix.Year() < 2000 || fix.After(time.Now().AddDate(0, 1, 0)) {
		return fmt.Errorf("its clock says %s", fix.UTC().Format(time.DateOnly))
	}
	return nil
}

// earlierFixes gives a stored feed's rows the cells that their snapshots gave them.
func (im *importer) earlierFixes(ctx context.Context, earlier *datasets.Dataset) *format {
	d := earlier.Manifest().Descriptor(schema.OwnTable(0))
	rows := func(yield func(*row, error) bool) {
		r := &row{columns: im.columns}
		for batch, err := range earlier.Batches(ctx, d.Table, time.Time{}, time.Time{}) {
			if err != nil {
				yield(nil, err)
				return
			}
			b := (*table.Batch)(batch)
			for i, millis := range b.Times() {
				r.start(r.place+1, "")
				for k, c := range d.Columns {
					r.set(c.Name, storedCell(b.Column(k), i))
					im.columns.all[im.columns.find(c.Name)].usual = c.Kind
				}
				r.set(feedRoles.time, cell{strconv.FormatFloat(float64(millis)/1000, 'f', -1, 64), number})
				im.isRepeatedFix(r) // This remembers each vehicle's last.
				if !yield(r, nil) {
					return
				}
			}
		}
	}
	return &format{unit: "row", rows: rows}
}

func storedCell(c *table.Column, row int) cell {
	switch {
	case c.IsNull(row):
		return cell{hint: null}
	case c.Kind == table.Double:
		return doubleCell(c.Float(row), 64)
	case c.Kind == table.Long:
		return cell{c.Label(row), number}
	}
	return cell{c.Label(row), quoted}
}
