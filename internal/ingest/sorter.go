package ingest

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"os"
	"slices"
	"unsafe"

	"golang.org/x/sync/errgroup"
)

// sorter orders rows by a key within bounded memory, and keeps ties as they came.
// It writes sorted runs into one file, on another core while the next run fills, and merges them at the end.
type sorter struct {
	dir      string
	runBytes int
	// filling takes the rows, and spare is being sorted and written.
	filling, spare run
	writing        errgroup.Group
	scratch        []entry

	file *os.File
	// ends has where in the file each run ends.
	ends []int64
}

type run struct {
	entries []entry
	data    []byte
}

// entry is a row's key, and where in its run's data it lies.
type entry struct {
	key        int64
	start, end uint32
}

func newSorter(dir string, runBytes int) *sorter { return &sorter{dir: dir, runBytes: runBytes} }

// add copies a row.
func (s *sorter) add(key int64, row []byte) error {
	r := &s.filling
	if len(row) > cap(r.data)-len(r.data) {
		// Append would grow a large slice by a quarter each time, and so copy it often.
		r.data = slices.Grow(r.data, max(len(row), min(3*len(r.data), s.runBytes-len(r.data))))
	}
	start := len(r.data)
	r.data = append(r.data, row...)
	r.entries = append(r.entries, entry{key, uint32(start), uint32(len(r.data))})
	if len(r.data)+len(r.entries)*int(unsafe.Sizeof(entry{})) < s.runBytes {
		return nil
	}
	return s.spill()
}

// spill waits for the run before, and starts to write the one that has been filling.
func (s *sorter) spill() error {
	if err := s.writing.Wait(); err != nil {
		return err
	}
	s.filling, s.spare = run{s.spare.entries[:0], s.spare.data[:0]}, s.filling
	s.writing.Go(func() error {
		if err := s.writeRun(s.spare); err != nil {
			return fmt.Errorf("cannot sort the rows in %s (%w): that takes about as much room as they do as CSV, "+
				"so free some space or choose another output folder", s.dir, err)
		}
		return nil
	})
	return nil
}

func (s *sorter) writeRun(r run) (err error) {
	if s.file == nil {
		s.file, err = createWorkFile(s.dir)
		if err != nil {
			return err
		}
	}
	out := bufio.NewWriterSize(s.file, min(s.runBytes, 1<<20))
	var key int64
	for _, e := range s.sorted(r.entries) {
		head := binary.AppendUvarint(out.AvailableBuffer(), uint64(e.key-key))
		head = binary.AppendUvarint(head, uint64(e.end-e.start))
		// Flush returns any error of these.
		_, _ = out.Write(head)
		_, _ = out.Write(r.data[e.start:e.end])
		key = e.key
	}
	if err := out.Flush(); err != nil {
		return err
	}
	end, err := s.file.Seek(0, io.SeekCurrent)
	s.ends = append(s.ends, end)
	return err
}

// sorted is a radix sort, which keeps ties in order and takes a fifth of the time of one that compares.
// The result is in either entries or s.scratch.
func (s *sorter) sorted(entries []entry) []entry {
	if len(entries) == 0 {
		return entries
	}
	least, most := entries[0].key, entries[0].key
	for _, e := range entries {
		least, most = min(least, e.key), max(most, e.key)
	}
	s.scratch = slices.Grow(s.scratch[:0], len(entries))
	from, to := entries, s.scratch[:len(entries)]
	const digitBits = 11
	for shift := 0; shift < bits.Len64(uint64(most-least)); shift += digitBits {
		digit := func(e entry) uint64 { return uint64(e.key-least) >> shift % (1 << digitBits) }
		var next [1<<digitBits + 1]int
		for _, e := range from {
			next[digit(e)+1]++
		}
		for i := 1; i < len(next); i++ {
			next[i] += next[i-1]
		}
		for _, e := range from {
			to[next[digit(e)]] = e
			next[digit(e)]++
		}
		from, to = to, from
	}
	return from
}

// createWorkFile makes a file that has no name where the system allows that, so that not even a kill leaves it.
func createWorkFile(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, ".tracekit-import-*.tmp")
	if err == nil {
		_ = os.Remove(file.Name())
	}
	return file, err
}

func removeWorkFile(file *os.File) {
	_ = file.Close()
	_ = os.Remove(file.Name())
}

// each calls a function with every row in order. A row is valid only during its call. No add may follow.
func (s *sorter) each(ctx context.Context, take func(key int64, row []byte) error) error {
	if err := errors.Join(s.spill(), s.writing.Wait()); err != nil {
		return err
	}
	s.filling, s.spare, s.scratch = run{}, run{}, nil
	runs, err := s.openRuns()
	for rows := 0; err == nil && len(runs) > 0; rows++ {
		if rows%rowsPerReport == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if err := take(runs[0].key, runs[0].row); err != nil {
			return err
		}
		err = runs[0].advance()
		if errors.Is(err, io.EOF) {
			runs[0] = runs[len(runs)-1]
			runs = runs[:len(runs)-1]
			err = nil
		}
		runs.sink(0)
	}
	return err
}

func (s *sorter) openRuns() (runHeap, error) {
	bufferBytes := min(s.runBytes/len(s.ends), 256<<10)
	var runs runHeap
	var start int64
	for i, end := range s.ends {
		r := &runReader{index: i, in: bufio.NewReaderSize(io.NewSectionReader(s.file, start, end-start), bufferBytes)}
		err := r.advance()
		if err == nil {
			runs = append(runs, r)
		} else if !errors.Is(err, io.EOF) {
			return nil, err
		}
		start = end
	}
	for i := len(runs) / 2; i >= 0; i-- {
		runs.sink(i)
	}
	return runs, nil
}

// close releases the memory and the file.
func (s *sorter) close() {
	_ = s.writing.Wait() // What it was writing is dropped.
	if s.file != nil {
		removeWorkFile(s.file)
	}
	s.file, s.ends = nil, nil
	s.filling, s.spare, s.scratch = run{}, run{}, nil
}

// runReader holds the next row of a run on disk.
type runReader struct {
	key   int64
	index int
	row   []byte
	in    *bufio.Reader
}

func (r *runReader) advance() error {
	step, err := binary.ReadUvarint(r.in)
	if err != nil {
		return err
	}
	r.key += int64(step)
	size, err := binary.ReadUvarint(r.in)
	if err != nil {
		return err
	}
	r.row = slices.Grow(r.row[:0], int(size))[:size]
	_, err = io.ReadFull(r.in, r.row)
	return err
}

func (r *runReader) before(other *runReader) bool {
	return r.key < other.key || r.key == other.key && r.index < other.index
}

// runHeap has on top the run with the least key, and of several the earliest.
// Through container/heap's interface, each row would cost a dozen indirect calls.
type runHeap []*runReader

// sink moves a run down to its place.
func (h runHeap) sink(i int) {
	for child := 2*i + 1; child < len(h); child = 2*i + 1 {
		if child+1 < len(h) && h[child+1].before(h[child]) {
			child++
		}
		if !h[child].before(h[i]) {
			return
		}
		h[i], h[child] = h[child], h[i]
		i = child
	}
}
