package datasets

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"
	"time"

	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

const windowMillis = 5 * 60 * 1000

// windowEnd returns the end of the five-minute window that holds a time.
func windowEnd(millis int64) int64 {
	return (millis + windowMillis - 1) / windowMillis * windowMillis
}

// hashed is bytes to be hashed, in the encoding that docs/format.md gives.
type hashed []byte

func (h *hashed) ints(values ...int64) {
	for _, n := range values {
		*h = binary.BigEndian.AppendUint64(*h, uint64(n))
	}
}

func (h *hashed) text(s string) {
	h.ints(int64(len(s)))
	*h = append(*h, s...)
}

func (h *hashed) texts(list []string) {
	h.ints(int64(len(list)))
	for _, s := range list {
		h.text(s)
	}
}

func (h *hashed) flag(set bool) {
	if set {
		h.ints(1)
	} else {
		h.ints(0)
	}
}

func digestPrefix(m *schema.Manifest) string { return fmt.Sprintf("tk%d:", formatVersion(m)) }

// sensorDigest hashes all that decides a replay.
func sensorDigest(m *schema.Manifest) string {
	var h hashed
	h.span("tracekit sensors", m)
	tables := m.SensorDescriptors()
	if formatVersion(m) == 1 {
		h.sensorIDs(tables, m.Sensors.Probes.Sources)
	} else {
		h.descriptors(tables)
	}
	for _, d := range tables {
		h.windows(d.Name, m.Tables[d.Table].Windows)
	}
	return fmt.Sprintf("%s%x", digestPrefix(m), sha256.Sum256(h))
}

// truthDigest is empty for a dataset without the truth. It is the same in every format.
func truthDigest(m *schema.Manifest) string {
	if _, stored := m.Tables[schema.Vehicles]; !stored {
		return ""
	}
	var h hashed
	h.span("tracekit truth", m)
	for _, t := range []schema.Table{schema.Vehicles, schema.Passages} {
		h.windows(t.String(), m.Tables[t].Windows)
	}
	return fmt.Sprintf("tk1:%x", sha256.Sum256(h))
}

func (h *hashed) span(label string, m *schema.Manifest) {
	h.text(label)
	h.ints(m.Sensors.PeriodMS, m.Date.UnixMilli(), m.Begin.UnixMilli(), m.End.UnixMilli())
}

// sensorIDs is all that format 1 hashes of its descriptors, since the rest of them cannot vary.
func (h *hashed) sensorIDs(tables []*schema.Descriptor, sources int) {
	for _, d := range tables {
		if d.Moving != nil {
			h.ints(int64(sources))
			continue
		}
		h.ints(int64(len(d.Sensors)))
		for _, sensor := range d.Sensors {
			h.text(sensor.ID)
		}
	}
}

func (h *hashed) descriptors(tables []*schema.Descriptor) {
	h.ints(int64(len(tables)))
	for _, d := range tables {
		h.texts([]string{d.Name, d.Topic, d.Record})
		h.ints(int64(len(d.Columns)))
		for _, c := range d.Columns {
			h.text(c.Name)
			h.text(string(c.Kind))
			h.ints(int64(c.Decimals), int64(c.Field))
			h.flag(c.Private)
		}
		h.texts(d.Key)
		h.texts(d.Order)
		h.ints(d.Delay.MinMS, d.Delay.MaxMS, int64(d.Partition.Count))
		h.text(d.Partition.Column)
		h.ints(int64(len(d.Partition.Groups)))
		for _, group := range d.Partition.Groups {
			h.texts(group)
		}
		h.positions(d)
	}
}

func (h *hashed) positions(d *schema.Descriptor) {
	h.flag(d.Moving != nil)
	if d.Moving != nil {
		h.texts([]string{d.Moving.Lat, d.Moving.Lon})
		return
	}
	h.ints(int64(len(d.Sensors)))
	for _, sensor := range d.Sensors {
		h.text(sensor.ID)
		h.ints(table.Scale(sensor.At.Lat, table.MaxDecimals), table.Scale(sensor.At.Lon, table.MaxDecimals))
	}
}

func (h *hashed) windows(name string, windows []schema.Window) {
	h.text(name)
	h.ints(int64(len(windows)))
	for _, w := range windows {
		h.ints(w.End.UnixMilli(), w.Rows)
		h.text(w.SHA256)
	}
}

func (h *hashed) row(b *table.Batch, row int) {
	h.ints(b.Times()[row])
	for i := range b.Width() {
		c := b.Column(i)
		switch c.Kind {
		case table.Text:
			h.text(c.Text(row))
		case table.Int, table.Decimal:
			h.ints(c.Ints[row])
		case table.List:
			h.ints(int64(len(c.List(row))))
			h.ints(c.List(row)...)
		}
	}
}

// windowHasher hashes one table's rows, window by window.
type windowHasher struct {
	closed []schema.Window
	// These belong to the open window. The hash is nil before the first row.
	hash    hash.Hash
	end     int64
	rows    int64
	pending hashed
}

func (h *windowHasher) add(b *table.Batch) {
	const flushBytes = 16 << 10
	for row, millis := range b.Times() {
		if h.hash == nil || millis > h.end {
			h.closed = h.windows()
			h.hash = sha256.New()
			h.end = windowEnd(millis)
			h.rows = 0
		}
		h.rows++
		h.pending.row(b, row)
		if len(h.pending) >= flushBytes {
			h.flush()
		}
	}
}

func (h *windowHasher) flush() {
	h.hash.Write(h.pending)
	h.pending = h.pending[:0]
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
