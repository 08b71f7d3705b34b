package engine

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tracekit/tracekit/replay"
)

// sparkOpening takes the brokers, the watermark's lag in milliseconds and the heartbeats' header.
const sparkOpening = `# Each table is a view of its topic without the heartbeats, which only move the watermark.
from pyspark.sql import SparkSession, functions

spark = SparkSession.builder.getOrCreate()
spark.conf.set("spark.sql.session.timeZone", "UTC")


def define(table: str, topic: str, columns: str) -> None:
    messages = (
        spark.readStream.format("kafka")
        .option("kafka.bootstrap.servers", %s)
        .option("kafka.isolation.level", "read_committed")
        .option("subscribe", topic)
        .option("startingOffsets", "earliest")
        .option("includeHeaders", "true")
        .load()
    )
    row = functions.from_json(functions.col("value").cast("string"), columns)
    heartbeat = functions.expr("coalesce(array_contains(headers.key, '%[3]s'), false)")
    (
        messages.select(row.alias("row"), heartbeat.alias("tracekit_heartbeat"))
        .select("row.*", "tracekit_heartbeat")
        .withWatermark("time", "%[2]d milliseconds")
        # Spark would move a filter that does not name the time in front of the watermark.
        .where("NOT tracekit_heartbeat OR time IS NULL")
        .drop("tracekit_heartbeat")
        .createOrReplaceTempView(table)
    )

`

// Spark returns a PySpark program that defines the tables for Structured Streaming.
func Spark(s Source) string {
	const timestamp = "TIMESTAMP"
	lines := []string{
		fmt.Sprintf(sparkOpening, pythonText(s.Brokers), s.watermarkLag().Milliseconds(), replay.HeartbeatHeader),
	}
	for _, d := range s.Tables {
		columns := []string{identifier("time") + " " + timestamp}
		for _, c := range sentColumns(d) {
			columns = append(columns, identifier(c.Name)+" "+sqlType(c, timestamp, "BINARY"))
		}
		lines = append(lines, fmt.Sprintf("define(%s, %s, %s)",
			pythonText(identifier(d.Name)), pythonText(s.TopicPrefix+d.Topic), pythonText(strings.Join(columns, ", "))))
	}
	return strings.Join(lines, "\n")
}

// pythonText relies on Python's having all of the escapes that Go writes.
func pythonText(text string) string { return strconv.Quote(text) }
