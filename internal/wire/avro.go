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
	header []byte
	fields []field
}

func newAvro(s Settings) Encoder { return &avroEncoder{s.header(), fieldsOf(s.Table)} }

func (e *avroEncoder) Append(dst []byte, rows Rows, row int, millis int64) []byte {
	dst = append(dst, e.header...)
	dst = binary.AppendVarint(dst, millis)
	for i := range e.fields {
		c := rows.Column(e.fields[i].index)
		switch c.Kind {
		case table.Text:
			dst = binary.AppendVarint(dst, int64(len(c.Text(row))))
			dst = append(dst, c.Text(row)...)
		case table.Int:
			dst = binary.AppendVarint(dst, c.Ints[row])
		case table.Decimal:
			dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(c.Float(row)))
		case table.List:
			// A list is never empty, so it is one block of items and then the empty block that ends it.
			dst = binary.AppendVarint(dst, int64(len(c.List(row))))
			for _, item := range c.List(row) {
				dst = binary.AppendVarint(dst, item)
			}
			dst = append(dst, 0)
		}
	}
	return dst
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
	schema.Text:    `"string"`,
	schema.Int:     `"int"`,
	schema.Decimal: `"double"`,
	schema.IntList: `{"type": "array", "items": "int"}`,
}

// avroSchema returns one table's record, or a union of several, which is a JSON list.
func avroSchema(padded bool, tables []*schema.Descriptor) string {
	var records []string
	for _, d := range tables {
		records = append(records, avroRecord(d, padded))
	}
	if len(records) == 1 {
		return records[0]
	}
	return "[\n" + strings.Join(records, ",\n") + "\n]"
}

func avroRecord(d *schema.Descriptor, padded bool) string {
	fields := []string{`  {"name": "time", "type": {"type": "long", "logicalType": "timestamp-millis"}}`}
	for _, f := range fieldsOf(d) {
		fields = append(fields, fmt.Sprintf(`  {"name": %q, "type": %s}`, f.Name, avroTypes[f.Kind]))
	}
	if padded {
		fields = append(fields, `  {"name": "pad", "type": "bytes", "default": ""}`)
	}
	opening := fmt.Sprintf(`{"type": "record", "name": %q, "namespace": "tracekit", "fields": [`, d.Record)
	return opening + "\n" + strings.Join(fields, ",\n") + "\n]}"
}
