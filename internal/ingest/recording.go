package ingest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/segmentio/encoding/json"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/sentinel"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// These stand for columns that a recording has beside its values.
const (
	recordedTime = "@time"
	recordedKey  = "@key"
)

// isDataset reports whether a path is the folder or the pack of a dataset.
func isDataset(path string) bool {
	if path == Stdin || !datasets.Recognise(path) {
		return false
	}
	dataset, err := datasets.Open(path)
	if err == nil {
		_ = dataset.Close() // It has only been read.
		return true
	}
	_, err = os.Stat(filepath.Join(path, "manifest.json"))
	return err == nil // Opening it again will say what is wrong with it.
}

// readRecording makes a row of each message of one topic, whose value must be a JSON object.
func (im *importer) readRecording(ctx context.Context, path string) error {
	dataset, err := datasets.Open(path)
	if err != nil {
		return err
	}
	defer dataset.Close()
	m := dataset.Manifest()
	d, err := chooseTopic(m, path, im.options.Topic)
	if err != nil {
		return err
	}
	im.size = 0 // Its rows are not counted in bytes.
	im.provenance.Parent = m.Digest
	im.options.fillRoles(roles{id: recordedKey})
	const name = "a recording's JSON values"
	if !slices.Contains(im.summary.Formats, name) {
		im.summary.Formats = append(im.summary.Formats, name)
	}
	rows := im.recordedRows(ctx, dataset, d)
	return im.readRows(ctx, &file{name: path}, &format{name: name, unit: "message", open: true, rows: rows})
}

func chooseTopic(m *schema.Manifest, path, topic string) (*schema.Descriptor, error) {
	var topics []string
	for _, d := range m.SensorDescriptors() {
		switch {
		case !d.IsRecording():
			return nil, fmt.Errorf("%s is a dataset of typed rows already, and no recording of a broker: "+
				"replay it as it is, or name its Parquet files", path)
		case d.Topic == topic, topic == "" && len(m.Own) == 1:
			return d, nil
		}
		topics = append(topics, d.Topic)
	}
	return nil, sentinel.Errorf(ErrOptions, "an import makes one table, so name one of the topics of %s with --topic: %s",
		path, words.Some(topics, 20))
}

func (im *importer) recordedRows(ctx context.Context, dataset *datasets.Dataset, d *schema.Descriptor) rowsOf {
	return func(yield func(*row, error) bool) {
		f := &flattener{row: &row{columns: im.columns}, tokens: json.NewTokenizer(nil)}
		for batch, err := range dataset.Batches(ctx, d.Table, time.Time{}, time.Time{}) {
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range batch.Len() {
				im.setRecorded(f, (*table.Batch)(batch), i)
				if !yield(f.row, nil) {
					return
				}
			}
		}
	}
}

func (im *importer) setRecorded(f *flattener, b *table.Batch, i int) {
	r, values, keys := f.row, b.Column(table.RecordedValue), b.Column(table.RecordedKey)
	r.start(r.place+1, values.Text(i))
	if values.IsNull(i) {
		r.fault = errors.New("it is a tombstone, with no value")
	} else {
		f.data = append(f.data[:0], values.Text(i)...)
		r.fault = f.addObject()
	}
	if errors.Is(r.fault, errEncoding) {
		r.fault = errors.New("its value is binary, and no JSON")
	}
	if len(im.options.Time) == 0 || im.options.Time[0] == recordedTime {
		r.set(recordedTime, cell{time.UnixMilli(b.Times()[i]).UTC().Format(time.RFC3339Nano), quoted})
	}
	if im.options.ID == recordedKey {
		key := cell{keys.Text(i), quoted}
		if keys.IsNull(i) {
			key = cell{hint: null}
		}
		r.set(recordedKey, key)
	}
}
