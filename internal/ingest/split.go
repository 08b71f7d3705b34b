package ingest

import (
	"errors"
	"io"
	"iter"

	"github.com/tracekit/tracekit/internal/base/delimited"
)

// splitLine is what one Read of delimited text gave.
type splitLine struct {
	number int
	raw    string
	cells  []string
	err    error
}

// splitBlock holds some lines, and all their cells in one slice.
type splitBlock struct {
	lines []splitLine
	cells []string
}

// splitAhead yields a reader's lines, which it splits on another core. A line is valid until the next.
// If the loop ends early, that goroutine ends after its block, or when the file is closed.
func splitAhead(reader *delimited.Reader) iter.Seq[*splitLine] {
	return func(yield func(*splitLine) bool) {
		full, done := make(chan *splitBlock, 2), make(chan struct{})
		defer close(done)
		go func() {
			defer close(full)
			// One block is being filled and one is being read, beside those in the channel.
			blocks := make([]splitBlock, cap(full)+2)
			for i, more := 0, true; more; i = (i + 1) % len(blocks) {
				more = blocks[i].fill(reader)
				select {
				case full <- &blocks[i]:
				case <-done:
					return
				}
			}
		}()
		for block := range full {
			for i := range block.lines {
				if !yield(&block.lines[i]) {
					return
				}
			}
		}
	}
}

// fill reports whether more lines may follow.
func (b *splitBlock) fill(reader *delimited.Reader) (more bool) {
	const blockBytes = 64 << 10
	b.lines, b.cells = b.lines[:0], b.cells[:0]
	for bytes := 0; bytes < blockBytes; bytes += len(reader.Raw()) + 1 {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return false
		}
		start := len(b.cells)
		b.cells = append(b.cells, cells[:min(len(cells), len(reader.Header))]...)
		b.lines = append(b.lines, splitLine{reader.Line(), reader.Raw(), b.cells[start:], err})
		if err != nil && !errors.Is(err, delimited.ErrBadRow) {
			return false
		}
	}
	return true
}
