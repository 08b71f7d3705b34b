package datasets

import (
	"crypto/sha256"
	"encoding/hex"
	"hash"

	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

const windowMillis = 5 * 60 * 1000

// windowEnd returns the end of the five-minute window that holds a time.
func windowEnd(millis int64) int64 {
	return (millis + windowMillis - 1) / windowMillis * windowMillis
}

// hasWindows reports whether a table's rows are hashed window by window.
// Format 2 hashes them all at once, so that its manifest stays small however long the data runs.
func hasWindows(m *schema.Manifest, t schema.Table) bool {
	return !t.IsMoreTruth() && (formatVersion(m) == 1 || t.IsTruth())
}

// rowHasher hashes one table's rows.
type rowHasher struct {
	windowed bool
	closed   []schema.Window
	// These belong to the open window, or without windows to the whole table.
	hash    hash.Hash
	end     int64
	rows    int64
	pending []byte
}

func newRowHasher(m *schema.Manifest, t schema.Table) *rowHasher {
	return &rowHasher{windowed: hasWindows(m, t), hash: sha256.New()}
}

// clone returns a hasher that goes on from the rows so far, and leaves this one as it is.
func (h *rowHasher) clone() (*rowHasher, error) {
	h.flush()
	state, err := h.hash.(hash.Cloner).Clone()
	clone := *h
	clone.hash, clone.pending = state, nil
	return &clone, err
}

func (h *rowHasher) add(b *table.Batch) {
	const flushBytes = 16 << 10
	for row, millis := range b.Times() {
		if h.windowed && (h.rows == 0 || millis > h.end) {
			h.closed = h.windows()
			h.hash.Reset()
			h.end = windowEnd(millis)
			h.rows = 0
		}
		h.rows++
		h.pending = b.AppendRow(h.pending, row)
		if len(h.pending) >= flushBytes {
			h.flush()
		}
	}
}

func (h *rowHasher) flush() {
	h.hash.Write(h.pending)
	h.pending = h.pending[:0]
}

func (h *rowHasher) sum() string {
	h.flush()
	return hex.EncodeToString(h.hash.Sum(nil))
}

// windows returns the hashes so far, in a slice of their own. The last window may yet grow.
func (h *rowHasher) windows() []schema.Window {
	windows := append(make([]schema.Window, 0, len(h.closed)+1), h.closed...)
	if h.rows == 0 {
		return windows
	}
	return append(windows, schema.Window{End: utc(h.end), Rows: h.rows, SHA256: h.sum()})
}

// record puts the hashes of the rows so far into a table's contents.
func (h *rowHasher) record(contents *schema.Contents) {
	if h.windowed {
		contents.Windows = h.windows()
	} else {
		contents.SHA256 = h.sum()
	}
}
