// Package engine writes the table definitions with which a stream engine reads a replay's JSON from Kafka.
package engine

import (
	"slices"
	"strings"
	"time"

	"github.com/tracekit/tracekit/schema"
)

// DefaultBrokers is where a Kafka on one's own machine listens.
const DefaultBrokers = "localhost:9092"

// OutputTopic is where a job writes unless it is told otherwise. The prefix goes before it.
const OutputTopic = "answers"

// Source says where a replay's messages are, and how they come.
type Source struct {
	Brokers, TopicPrefix string
	// Lateness is how far out of order the messages of one partition may be.
	Lateness time.Duration
	Tables   []*schema.Descriptor
}

// Definitions has the function that writes them for each engine, under its name.
var Definitions = map[string]func(Source) string{"flink": Flink, "spark": Spark}

// watermarkLag is a millisecond more than the lateness, since more messages of the same instant may follow.
func (s Source) watermarkLag() time.Duration { return s.Lateness + time.Millisecond }

// sentColumns returns the columns that a message has, after its time.
func sentColumns(d *schema.Descriptor) []schema.Column {
	return slices.DeleteFunc(slices.Clone(d.Columns), func(c schema.Column) bool { return c.Private })
}

// sqlType returns a column's type. Only timestamps and bytes have other names in each engine.
func sqlType(c schema.Column, timestamp, bytes string) string {
	name := map[schema.Kind]string{
		schema.Text:      "STRING",
		schema.JSON:      "STRING",
		schema.Bytes:     bytes,
		schema.Bool:      "BOOLEAN",
		schema.Int:       "INT",
		schema.Long:      "BIGINT",
		schema.Decimal:   "DOUBLE",
		schema.Double:    "DOUBLE",
		schema.Timestamp: timestamp,
	}[c.Kind]
	if c.List {
		return "ARRAY<" + name + ">"
	}
	return name
}

// identifier quotes a name as both engines do.
func identifier(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
