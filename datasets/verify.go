package datasets

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tracekit/tracekit/internal/base/sentinel"
	"github.com/tracekit/tracekit/schema"
)

// tablesAtOnce is how many tables are verified side by side. Each holds a whole part in memory.
const tablesAtOnce = 2

// Verify reads every file, and returns all that is wrong with the hashes, the
// columns, the order and number of rows, and the digests. progress may be nil.
func (d *Dataset) Verify(ctx context.Context, progress func(done float64)) ([]Problem, error) {
	problems, err := d.verify(ctx, d.manifest.Descriptors(), progress)
	if err != nil {
		return problems, err
	}
	return append(problems, d.scenarioProblems()...), nil
}

// Require fails unless a digest is that of the dataset or of its truth. The prefix may be left out.
// A manifest can claim any digest, so Require hashes the rows: the sensors', and for a truth's digest the truth's too.
func (d *Dataset) Require(ctx context.Context, digest string) error {
	wanted := strings.ToLower(strings.TrimSpace(digest))
	matches := func(own string) bool {
		_, digits, found := strings.Cut(own, ":")
		return found && (wanted == own || wanted == digits)
	}
	ofTruth := matches(d.manifest.TruthDigest) || matches(d.manifest.MoreTruthDigest)
	if !ofTruth && !matches(d.manifest.Digest) {
		return sentinel.Errorf(ErrWrongDigest, "%s has the digest %s, not %s: it is other data than you asked for",
			d.path, d.manifest.Digest, wanted)
	}
	tables := slices.DeleteFunc(d.manifest.Descriptors(), func(t *schema.Descriptor) bool {
		return t.Table.IsTruth() && !ofTruth
	})
	problems, err := d.verify(ctx, tables, nil)
	if err == nil && len(problems) > 0 {
		err = fmt.Errorf("%s: %w", d.path, problems[0])
	}
	return err
}

func (d *Dataset) verify(ctx context.Context, tables []*schema.Descriptor, progress func(float64)) ([]Problem, error) {
	var done, total int64
	for _, t := range tables {
		total += d.manifest.Tables[t.Table].Rows
	}
	var reporting sync.Mutex
	checked := func(rows int64) {
		reporting.Lock()
		defer reporting.Unlock()
		done += rows
		if progress != nil {
			progress(float64(done) / float64(max(total, 1)))
		}
	}
	problems := make([][]Problem, len(tables))
	var checking errgroup.Group
	checking.SetLimit(tablesAtOnce)
	// The truth comes last and takes longest, so it starts first.
	for i, t := range slices.Backward(tables) {
		checking.Go(func() error {
			problems[i] = d.checkTable(ctx, t, checked)
			if err := ctx.Err(); err != nil {
				return err
			}
			problems[i] = append(problems[i], d.unlistedParts(t)...)
			return nil
		})
	}
	err := checking.Wait()
	return slices.Concat(problems...), err
}

// checkTable tells checked of the rows of each part that it has read.
func (d *Dataset) checkTable(ctx context.Context, t *schema.Descriptor, checked func(rows int64)) []Problem {
	var problems []Problem
	hasher := newRowHasher(d.manifest, t.Table)
	checker := newRowChecker(d.manifest, t)
	contents := d.manifest.Tables[t.Table]
	for _, part := range contents.Parts {
		if ctx.Err() != nil {
			return problems
		}
		err := d.checkPart(t, part, checker, hasher)
		if ctx.Err() != nil {
			return problems
		}
		if err != nil {
			problems = append(problems, problemOf(part, err))
		}
		checked(part.Rows)
	}
	if len(problems) > 0 {
		return problems // The hashes of the windows would only repeat them.
	}
	if hasher.windowed {
		return windowProblems(t.Name, contents, hasher.windows())
	}
	if hasher.sum() != contents.SHA256 {
		return []Problem{falseDigest(t.Name)}
	}
	return nil
}

func problemOf(part schema.Part, err error) Problem {
	if problem, ok := errors.AsType[Problem](err); ok {
		return problem
	}
	return Problem{part.Path, err.Error()}
}

func falseDigest(table string) Problem {
	return Problem{manifestName, "the rows of " + table + " do not hash to the digest that it claims"}
}

// checkPart hashes each row group on another core, while it decodes and checks the next.
func (d *Dataset) checkPart(t *schema.Descriptor, part schema.Part, checker *rowChecker, hasher *rowHasher) error {
	var hashing sync.WaitGroup
	defer hashing.Wait()
	for b, err := range d.readPart(t, part, math.MinInt64, math.MaxInt64-1) {
		if err != nil {
			return err
		}
		if err := checker.add(b); err != nil {
			return err
		}
		hashing.Wait()
		hashing.Go(func() { hasher.add(b) })
	}
	return nil
}

// unlistedParts finds the files whose rows other tools would read, and tracekit would not.
func (d *Dataset) unlistedParts(t *schema.Descriptor) []Problem {
	parts := d.manifest.Tables[t.Table].Parts
	expected := map[string]bool{}
	for _, part := range parts {
		expected[part.Path] = true
	}
	if t.Table.IsMoreTruth() && !d.manifest.Complete {
		return nil // A killed writer may have left provisional parts.
	}
	files, _ := fs.Glob(d.files, t.Name+"/[^.]*.parquet") // The pattern is sound.
	// A killed writer may have left its next part, or several where they close without waiting for the manifest.
	for next := len(parts); !d.manifest.Complete && slices.Contains(files, partPath(t, next)); next++ {
		expected[partPath(t, next)] = next == len(parts) || t.Real
	}
	var problems []Problem
	for _, file := range files {
		if !expected[file] {
			problems = append(problems, Problem{file, "the manifest does not list it"})
		}
	}
	return problems
}

// windowProblems names each part whose rows do not give the hashes that the digest is made of.
func windowProblems(name string, contents schema.Contents, found []schema.Window) []Problem {
	var problems []Problem
	claimed := contents.Windows
	for i := range max(len(found), len(claimed)) {
		if i < len(found) && i < len(claimed) && sameWindow(found[i], claimed[i]) {
			continue
		}
		problem := falseDigest(name)
		for _, part := range contents.Parts {
			if i < len(found) && part.Rows > 0 && windowEnd(part.First.UnixMilli()) <= found[i].End.UnixMilli() {
				problem = Problem{part.Path, "its rows do not hash to the digest that the manifest claims"}
			}
		}
		problems = append(problems, problem)
	}
	return slices.Compact(problems)
}

func sameWindow(a, b schema.Window) bool {
	return a.SHA256 == b.SHA256 && a.Rows == b.Rows && a.End.Equal(b.End)
}
