package replay

import (
	"context"
	"iter"
	"time"

	"github.com/tracekit/tracekit/internal/table"
)

// Tables stay in memory from lap to lap if together they have up to keptRows, and each as long as it fits keptBytes.
const (
	keptRows  = 1 << 18
	keptBytes = 32 << 20
)

// lapReader reads a table lap after lap. It spares a short one being read, checked and decoded each time.
type lapReader struct {
	job   *job
	table *sentTable
	// kept has a whole lap, or is nil.
	kept    []*table.Batch
	mayKeep bool
}

func newLapReader(j *job, t *sentTable) *lapReader {
	var rows int64
	for _, sent := range j.tables {
		rows += j.manifest.Tables[sent.descriptor.Table].Rows
	}
	_, stored := j.manifest.Tables[t.descriptor.Table]
	return &lapReader{job: j, table: t, mayKeep: j.options.Laps != 1 && stored && rows <= keptRows}
}

// batches yields a lap's rows after some time. Only the first lap that is read may start after the begin.
func (r *lapReader) batches(ctx context.Context, after time.Time) iter.Seq2[*table.Batch, error] {
	return func(yield func(*table.Batch, error) bool) {
		if r.kept == nil {
			r.read(ctx, after, yield)
			return
		}
		for _, batch := range r.kept {
			if !yield(batch, ctx.Err()) {
				return
			}
		}
	}
}

func (r *lapReader) read(ctx context.Context, after time.Time, yield func(*table.Batch, error) bool) {
	j := r.job
	var lap []*table.Batch
	bytes := 0
	for read, err := range j.source.Batches(ctx, r.table.descriptor.Table, after, j.end) {
		batch := (*table.Batch)(read)
		if !yield(batch, err) || err != nil {
			return
		}
		if r.mayKeep && after.Equal(j.begin) {
			bytes += batch.Size()
			r.mayKeep = bytes <= keptBytes
			lap = append(lap, batch)
		}
	}
	if r.mayKeep {
		r.kept = lap
	}
}
