package record

import (
	"strings"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

const (
	batchRows  = 4096
	batchBytes = 1 << 20
)

// batchBuilder makes rows of messages.
type batchBuilder struct {
	rows *table.Batch
	// text holds all the keys, values and headers of a batch, which saves an allocation for each.
	text strings.Builder
}

func newBatchBuilder(d *schema.Descriptor) *batchBuilder {
	return &batchBuilder{rows: (*table.Batch)(schema.NewBuilder(d).Batch())}
}

func (b *batchBuilder) isFull() bool { return b.rows.Len() >= batchRows || b.text.Len() >= batchBytes }

// take returns the rows so far, and makes room for about as many again.
func (b *batchBuilder) take() *table.Batch {
	rows, bytes := b.rows, min(b.text.Len(), batchBytes)
	b.rows = rows.Empty(rows.Len())
	for _, column := range []int{table.RecordedKey, table.RecordedValue} {
		b.rows.Column(column).Words = make([]string, 0, rows.Len())
	}
	b.text.Reset()
	b.text.Grow(bytes + bytes/16)
	return rows
}

func (b *batchBuilder) add(partition int32, m *message) {
	b.rows.AddRow(m.time)
	b.rows.Column(table.RecordedPartition).AddInt(int64(partition))
	b.addNumber(table.RecordedOffset, m.offset, broker.NoOffset)
	b.addNumber(table.RecordedTimestamp, m.timestamp, noTimestamp)
	b.addBytes(table.RecordedKey, m.key)
	b.addBytes(table.RecordedValue, m.value)
	b.addBytes(table.RecordedHeaders, m.headers)
}

func (b *batchBuilder) addNumber(column int, value, null int64) {
	c := b.rows.Column(column)
	if value == null {
		c.AddNull()
		return
	}
	c.AddInt(value)
	c.EndRow()
}

func (b *batchBuilder) addBytes(column int, value []byte) {
	c := b.rows.Column(column)
	if value == nil {
		c.AddNull()
		return
	}
	start := b.text.Len()
	b.text.Write(value)
	c.AddText(b.text.String()[start:])
	c.EndRow()
}
