package datasets

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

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
		for _, d := range tables {
			h.windows(d.Name, m.Tables[d.Table].Windows)
		}
	} else {
		h.ints(m.SpacingMS, int64(len(tables)))
		for _, d := range tables {
			h.descriptor(d)
			h.ints(m.Tables[d.Table].Rows)
			h.text(m.Tables[d.Table].SHA256)
		}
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

// moreTruthDigest is empty for a dataset that stores none of those tables.
func moreTruthDigest(m *schema.Manifest) string {
	tables := slices.DeleteFunc(storedTables(m), func(d *schema.Descriptor) bool { return !d.Table.IsMoreTruth() })
	if len(tables) == 0 {
		return ""
	}
	var h hashed
	h.text("tracekit more truth")
	h.text(truthDigest(m))
	for _, d := range tables {
		h.text(d.Name)
		h.ints(m.Tables[d.Table].Rows)
		h.text(m.Tables[d.Table].SHA256)
	}
	return fmt.Sprintf("tk2:%x", sha256.Sum256(h))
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

func (h *hashed) descriptor(d *schema.Descriptor) {
	h.text(d.Name)
	h.text(d.Topic)
	h.text(d.Record)
	h.flag(d.Real)
	h.text(d.Broker)
	h.ints(int64(len(d.Columns)))
	for _, c := range d.Columns {
		h.text(c.Name)
		h.text(string(c.Kind))
		h.ints(int64(c.Decimals), int64(c.Field))
		if c.NullItems {
			h.ints(2)
		} else {
			h.flag(c.List)
		}
		h.flag(c.Nullable)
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
	if d.PeriodMS != 0 {
		h.text("period")
		h.ints(d.PeriodMS)
	}
}

func (h *hashed) positions(d *schema.Descriptor) {
	var columns []string
	if d.Moving != nil {
		columns = []string{d.Moving.Lat, d.Moving.Lon}
	}
	h.texts(columns)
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

func utc(millis int64) time.Time { return time.UnixMilli(millis).UTC() }
