package wire

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// avroEncoder writes straight from the columns, and allocates nothing.
// An Avro library would need a struct or a map for each message.
type avroEncoder struct {
	// opening writes any header, and the time.
	opening timeCache
	fields  []field
}

func newAvro(s Settings) Encoder {
	header := s.header()
	opening := func(dst []byte, millis int64) []byte { return binary.AppendVarint(append(dst, header...), millis) }
	return &avroEncoder{timeCache{format: opening}, fieldsOf(s.Table)}
}

func (e *avroEncoder) Append(dst []byte, rows Rows, row int, millis int64) []byte {
	dst = e.opening.append(dst, millis)
	for i := range e.fields {
		c := rows.Column(e.fields[i].index)
		if c.IsNull(row) {
			dst = binary.AppendVarint(dst, 0) // This picks the first branch of the union.
			continue
		}
		if c.Nullable {
			dst = binary.AppendVarint(dst, 1)
		}
		switch {
		case c.IsList:
			dst = appendAvroList(dst, c, row)
		case c.Kind == table.Decimal: // The commonest kinds are spared a call.
			dst = appendAvroDouble(dst, table.Unscale(c.Ints[row], c.Decimals))
		case c.Kind == table.Text:
			dst = appendAvroText(dst, c.Text(row))
		case c.Kind == table.Int:
			dst = binary.AppendVarint(dst, c.Ints[row])
		default:
			dst = appendAvroItem(dst, c, row)
		}
	}
	return dst
}

// appendAvroList writes one block of items, and then the empty block that ends a list.
func appendAvroList(dst []byte, c *table.Column, row int) []byte {
	from, to := c.Items(row)
	if from < to {
		dst = binary.AppendVarint(dst, int64(to-from))
	}
	for item := from; item < to; item++ {
		if c.IsNullItem(item) {
			dst = binary.AppendVarint(dst, 0)
			continue
		}
		if c.NullItems {
			dst = binary.AppendVarint(dst, 1)
		}
		dst = appendAvroItem(dst, c, item)
	}
	return append(dst, 0)
}

func appendAvroItem(dst []byte, c *table.Column, item int) []byte {
	switch c.Kind {
	case table.Text, table.Bytes, table.JSON:
		dst = appendAvroText(dst, c.Text(item))
	case table.Bool:
		dst = append(dst, byte(c.Ints[item]))
	case table.Int, table.Long, table.Timestamp:
		dst = binary.AppendVarint(dst, c.Ints[item])
	case table.Decimal, table.Double:
		dst = appendAvroDouble(dst, c.Float(item))
	}
	return dst
}

func appendAvroText(dst []byte, text string) []byte {
	return append(binary.AppendVarint(dst, int64(len(text))), text...)
}

func appendAvroDouble(dst []byte, value float64) []byte {
	return binary.LittleEndian.AppendUint64(dst, math.Float64bits(value))
}

// avroPad is never left out, since the schema demands it however short it is.
type avroPad struct{}

func (avroPad) sizes(room int) (field, filler int) {
	const zigzag = 2 // Avro writes a length as twice its value.
	filler = fillerSize(room, zigzag)
	return protowire.SizeVarint(uint64(zigzag*filler)) + filler, filler
}

func (avroPad) append(dst []byte, filler filler) []byte {
	return filler.append(binary.AppendVarint(dst, int64(filler.size)))
}

var avroTypes = map[schema.Kind]string{
	schema.Text:      `"string"`,
	schema.Bytes:     `"bytes"`,
	schema.JSON:      `"string"`,
	schema.Bool:      `"boolean"`,
	schema.Int:       `"int"`,
	schema.Long:      `"long"`,
	schema.Decimal:   `"double"`,
	schema.Double:    `"double"`,
	schema.Timestamp: `{"type": "long", "logicalType": "timestamp-millis"}`,
}

func avroField(f field) string {
	avroType := avroTypes[f.Kind]
	if f.NullItems {
		avroType = fmt.Sprintf(`["null", %s]`, avroType)
	}
	if f.List {
		avroType = fmt.Sprintf(`{"type": "array", "items": %s}`, avroType)
	}
	if f.Nullable {
		return fmt.Sprintf(`  {"name": %q, "type": ["null", %s], "default": null}`, f.identifier, avroType)
	}
	return fmt.Sprintf(`  {"name": %q, "type": %s}`, f.identifier, avroType)
}

// avroSchema returns one table's record, or a union of several, which is a JSON list.
func avroSchema(tables []Settings) string {
	var records []string
	for _, s := range tables {
		if s.Shape != nil {
			records = append(records, shapedAvroRecord(s))
		} else {
			records = append(records, avroRecord(s.Table, s.Pad > 0))
		}
	}
	if len(records) == 1 {
		return records[0]
	}
	return "[\n" + strings.Join(records, ",\n") + "\n]"
}

const avroPadField = `  {"name": "pad", "type": "bytes", "default": ""}`

func avroRecord(d *schema.Descriptor, padded bool) string {
	fields := []string{`  {"name": "time", "type": {"type": "long", "logicalType": "timestamp-millis"}}`}
	for _, f := range fieldsOf(d) {
		fields = append(fields, avroField(f))
	}
	if padded {
		fields = append(fields, avroPadField)
	}
	opening := fmt.Sprintf(`{"type": "record", "name": %q, "namespace": "tracekit", "fields": [`, d.Record)
	return opening + "\n" + strings.Join(fields, ",\n") + "\n]}"
}
