package datasets

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"time"

	"github.com/tracekit/tracekit/internal/column"
	"github.com/tracekit/tracekit/schema"
)

const (
	digestPrefix = "tk1:"
	windowMillis = 5 * 60 * 1000
)

// windowEnd returns the end of the five-minute window that holds a time.
func windowEnd(millis int64) int64 {
	return (millis + windowMillis - 1) / windowMillis * windowMillis
}

func appendInt(b []byte, n int64) []byte { return binary.BigEndian.AppendUint64(b, uint64(n)) }

func appendText(b []byte, s string) []byte { return append(appendInt(b, int64(len(s))), s...) }

// sensorDigest hashes all that decides a replay.
func sensorDigest(m *schema.Manifest) string {
	header := appendSpan(nil, "tracekit sensors", m)
	for _, table := range []schema.Table{schema.Loops, schema.Cameras, schema.Tolls} {
		ids := m.Sensors.IDs(table)
		header = appendInt(header, int64(len(ids)))
		for _, id := range ids {
			header = appendText(header, id)
		}
	}
	return digest(appendInt(header, int64(m.Sensors.Probes.Sources)), m, schema.SensorTables())
}

// truthDigest is empty for a dataset without the truth.
func truthDigest(m *schema.Manifest) string {
	if _, ok := m.Tables[schema.Vehicles]; !ok {
		return ""
	}
	return digest(appendSpan(nil, "tracekit truth", m), m, []schema.Table{schema.Vehicles, schema.Passages})
}

func appendSpan(b []byte, label string, m *schema.Manifest) []byte {
	b = appendText(b, label)
	for _, n := range []int64{m.Sensors.PeriodMS, m.Date.UnixMilli(), m.Begin.UnixMilli(), m.End.UnixMilli()} {
		b = appendInt(b, n)
	}
	return b
}

func digest(b []byte, m *schema.Manifest, tables []schema.Table) string {
	for _, table := range tables {
		windows := m.Tables[table].Windows
		b = appendInt(appendText(b, table.String()), int64(len(windows)))
		for _, w := range windows {
			b = appendText(appendInt(appendInt(b, w.End.UnixMilli()), w.Rows), w.SHA256)
		}
	}
	sum := sha256.Sum256(b)
	return digestPrefix + hex.EncodeToString(sum[:])
}

// windowHasher hashes one table's rows, window by window.
type windowHasher struct {
	closed []schema.Window
	hash   hash.Hash // of the open window; nil before the first row
	end    int64
	rows   int64
	buf    []byte
}

func (h *windowHasher) add(b *column.Batch) {
	specs := b.Layout().Columns
	for row, millis := range b.Times() {
		if h.hash == nil || millis > h.end {
			h.closed = h.windows()
			h.hash, h.end, h.rows = sha256.New(), windowEnd(millis), 0
		}
		h.rows++
		buf := appendInt(h.buf, millis)
		for i := range specs {
			switch c := b.Column(i); specs[i].Kind {
			case column.Text:
				buf = appendText(buf, c.Text(row))
			case column.Int, column.Fixed:
				buf = appendInt(buf, c.Ints[row])
			case column.List:
				items := c.List(row)
				buf = appendInt(buf, int64(len(items)))
				for _, item := range items {
					buf = appendInt(buf, item)
				}
			}
		}
		if h.buf = buf; len(buf) >= 16<<10 {
			h.flush()
		}
	}
}

func (h *windowHasher) flush() {
	h.hash.Write(h.buf)
	h.buf = h.buf[:0]
}

// windows returns the hashes so far, in a slice of their own. The last window may yet grow.
func (h *windowHasher) windows() []schema.Window {
	windows := append(make([]schema.Window, 0, len(h.closed)+1), h.closed...)
	if h.hash == nil {
		return windows
	}
	h.flush()
	return append(windows, schema.Window{End: utc(h.end), Rows: h.rows, SHA256: hex.EncodeToString(h.hash.Sum(nil))})
}

func utc(millis int64) time.Time { return time.UnixMilli(millis).UTC() }
