package wire

import (
	"fmt"
	"strings"

	"github.com/tracekit/tracekit/internal/column"
	"github.com/tracekit/tracekit/schema"
)

var (
	recordNames   = [...]string{"LoopCount", "CameraSighting", "TollSighting", "ProbeFix"}
	avroTypes     = [...]string{column.Text: `"string"`, column.Int: `"int"`, column.Fixed: `"double"`, column.List: `{"type": "array", "items": "int"}`}
	protobufTypes = [...]string{column.Text: "string", column.Int: "int32", column.Fixed: "double", column.List: "repeated int32"}
)

// Schema returns the Avro or Protobuf schema of some tables' messages.
// Several Avro records make a union, which is a JSON list.
func Schema(format Format, padded bool, tables ...schema.Table) string {
	var parts []string
	for _, table := range tables {
		if format == Avro {
			parts = append(parts, avroRecord(table, padded))
		} else {
			parts = append(parts, protobufMessage(table, padded))
		}
	}
	switch {
	case format == Protobuf:
		return "syntax = \"proto3\";\n\npackage tracekit;\n\nimport \"google/protobuf/timestamp.proto\";\n\n" + strings.Join(parts, "\n\n")
	case len(parts) == 1:
		return parts[0]
	}
	return "[\n" + strings.Join(parts, ",\n") + "\n]"
}

func avroRecord(table schema.Table, padded bool) string {
	fields := []string{`  {"name": "time", "type": {"type": "long", "logicalType": "timestamp-millis"}}`}
	for _, spec := range column.Layouts[table].Columns {
		if !spec.Private {
			fields = append(fields, fmt.Sprintf(`  {"name": %q, "type": %s}`, spec.Name, avroTypes[spec.Kind]))
		}
	}
	if padded {
		fields = append(fields, `  {"name": "pad", "type": "bytes", "default": ""}`)
	}
	return fmt.Sprintf(`{"type": "record", "name": %q, "namespace": "tracekit", "fields": [`+"\n%s\n]}", recordNames[table], strings.Join(fields, ",\n"))
}

func protobufMessage(table schema.Table, padded bool) string {
	var b strings.Builder
	fmt.Fprintf(&b, "message %s {\n  google.protobuf.Timestamp time = %d;\n", recordNames[table], timeField)
	for i, spec := range column.Layouts[table].Columns {
		if !spec.Private {
			fmt.Fprintf(&b, "  %s %s = %d;\n", protobufTypes[spec.Kind], spec.Name, firstColumnField+i)
		}
	}
	if padded {
		fmt.Fprintf(&b, "  bytes pad = %d;\n", padField)
	}
	return b.String() + "}"
}
