package datasets

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"

	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/column"
	"github.com/tracekit/tracekit/schema"
)

// Problem is something wrong with one file of a dataset.
type Problem struct {
	File string `json:"file"`
	What string `json:"problem"`
}

func (p Problem) Error() string {
	return fmt.Sprintf("%s is damaged (%s): get the dataset again from its source", p.File, p.What)
}

func damaged(file string, cause error) error { return Problem{file, cause.Error()} }

// Verify reads every file, and returns all that is wrong with the hashes, the
// columns, the order and number of rows, and the digests. progress may be nil.
func (d *Dataset) Verify(ctx context.Context, progress func(done float64)) ([]Problem, error) {
	return d.verify(ctx, schema.Tables(), progress)
}

// Require fails unless the dataset has a digest. A manifest can claim any, so it hashes the rows.
func (d *Dataset) Require(ctx context.Context, digest string) error {
	if wanted := digestPrefix + strings.TrimPrefix(strings.ToLower(strings.TrimSpace(digest)), digestPrefix); wanted != d.manifest.Digest {
		return fmt.Errorf("%s has the digest %s, not %s: it is other data than you asked for", d.path, d.manifest.Digest, wanted)
	}
	problems, err := d.verify(ctx, schema.SensorTables(), nil)
	if err == nil && len(problems) > 0 {
		err = fmt.Errorf("%s: %w", d.path, problems[0])
	}
	return err
}

func (d *Dataset) verify(ctx context.Context, tables []schema.Table, progress func(float64)) (problems []Problem, err error) {
	var done, total int64
	for _, table := range tables {
		total += d.manifest.Tables[table].Rows
	}
	for _, table := range tables {
		contents, sound := d.manifest.Tables[table], true
		checker, unlisted := newRowChecker(d.manifest, table), map[string]bool{}
		files, _ := fs.Glob(d.files, table.String()+"/[^.]*.parquet")
		for _, file := range files {
			unlisted[file] = true
		}
		for _, part := range contents.Parts {
			delete(unlisted, part.Path)
			if err := d.checkPart(checker, part); ctx.Err() != nil {
				return problems, ctx.Err()
			} else if err != nil {
				problem := Problem{part.Path, err.Error()}
				errors.As(err, &problem)
				problems, sound = append(problems, problem), false
			}
			if done += part.Rows; progress != nil {
				progress(float64(done) / float64(max(total, 1)))
			}
		}
		if sound {
			problems = append(problems, checker.windowProblems(contents)...)
		}
		// Other tools would read such a file's rows. Only a killed capture may leave one: its next part.
		if !d.manifest.Complete {
			delete(unlisted, partPath(table, len(contents.Parts)))
		}
		for _, file := range files {
			if unlisted[file] {
				problems = append(problems, Problem{file, "the manifest does not list it"})
			}
		}
	}
	return problems, nil
}

func (d *Dataset) checkPart(checker *rowChecker, part schema.Part) error {
	for b, err := range d.readPart(checker.table, part, math.MinInt64, math.MaxInt64-1) {
		if err == nil {
			err = checker.add(b)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// rowChecker takes one table's rows in order.
type rowChecker struct {
	manifest *schema.Manifest
	table    schema.Table
	lanes    map[string]int // has each fixed sensor, and for a loop set its width
	hasher   windowHasher
	last     *column.Batch // the row before
	lastRow  int
}

func newRowChecker(m *schema.Manifest, table schema.Table) *rowChecker {
	c := &rowChecker{manifest: m, table: table, lanes: map[string]int{}}
	for i, id := range m.Sensors.IDs(table) {
		if c.lanes[id] = 0; table == schema.Loops {
			c.lanes[id] = len(m.Sensors.Loops[i].Detectors)
		}
	}
	return c
}

func (c *rowChecker) add(b *column.Batch) error {
	c.hasher.add(b)
	m := c.manifest
	for row, millis := range b.Times() {
		var what string
		order := -1
		if c.last != nil {
			order = column.Compare(c.last, c.lastRow, b, row)
		}
		lanes, listed := 0, true
		if c.table < schema.Probes {
			lanes, listed = c.lanes[b.Column(column.Sensor).Text(row)]
		}
		switch c.last, c.lastRow = b, row; {
		case order > 0, order == 0 && c.table != schema.Passages: // a vehicle may pass twice in a long period
			what = "is out of order, or there twice"
		case (millis-m.Date.UnixMilli())%m.Sensors.PeriodMS != 0:
			what = "is not on a multiple of the period"
		case !listed:
			what = "is of a sensor that the manifest does not list"
		case c.table == schema.Loops && len(b.Column(column.LoopCounts).List(row)) != lanes:
			what = "has another number of counts than its set has lanes"
		default:
			continue
		}
		return fmt.Errorf("the row of %q at %s %s", b.Column(column.Sensor).Text(row), simtime.Format(utc(millis).Sub(m.Date)), what)
	}
	return nil
}

// windowProblems names each part whose rows do not give the hashes that the digest is made of.
func (c *rowChecker) windowProblems(contents schema.Contents) (problems []Problem) {
	found := c.hasher.windows()
	for i := range max(len(found), len(contents.Windows)) {
		if i < min(len(found), len(contents.Windows)) {
			if got, want := found[i], contents.Windows[i]; got.SHA256 == want.SHA256 && got.Rows == want.Rows && got.End.Equal(want.End) {
				continue
			}
		}
		problem := Problem{manifestName, "the rows of " + c.table.String() + " do not hash to the digest that it claims"}
		for _, part := range contents.Parts {
			if i < len(found) && part.Rows > 0 && windowEnd(part.First.UnixMilli()) <= found[i].End.UnixMilli() {
				problem = Problem{part.Path, "its rows do not hash to the digest that the manifest claims"}
			}
		}
		problems = append(problems, problem)
	}
	return slices.Compact(problems)
}
