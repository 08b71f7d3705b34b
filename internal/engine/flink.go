package engine

import (
	"fmt"
	"strings"
	"time"

	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

const flinkOpening = `-- Each table is a view of its topic without the heartbeats, which only move the watermark.
SET 'table.local-time-zone' = 'UTC';`

// flinkTable takes the topic's table, the columns, the watermark's lag, the options, the view, the columns' names
// and the heartbeats' header.
const flinkTable = `CREATE TEMPORARY TABLE %[1]s (
  %[2]s,
  tracekit_headers MAP<STRING, BYTES> METADATA FROM 'headers' VIRTUAL,
  WATERMARK FOR ` + "`time` AS `time`" + ` - %[3]s
) WITH (
%[4]s,
  'scan.startup.mode' = 'earliest-offset',
  'properties.isolation.level' = 'read_committed'
);
CREATE TEMPORARY VIEW %[5]s AS
  SELECT %[6]s
  FROM %[1]s WHERE tracekit_headers['%[7]s'] IS NULL;`

const flinkOutput = `-- A job's output can take these options: CREATE TEMPORARY TABLE answers (...) LIKE job_output.
CREATE TEMPORARY TABLE job_output WITH (
%s
);`

// Flink returns statements of Flink SQL.
func Flink(s Source) string {
	parts := []string{flinkOpening}
	for _, d := range s.Tables {
		parts = append(parts, s.flinkTable(d))
	}
	parts = append(parts, fmt.Sprintf(flinkOutput, flinkOptions(s.Brokers, s.TopicPrefix+OutputTopic)))
	return strings.Join(parts, "\n\n")
}

func (s Source) flinkTable(d *schema.Descriptor) string {
	const timestamp = "TIMESTAMP_LTZ(3)"
	names := []string{identifier("time")}
	columns := []string{identifier("time") + " " + timestamp}
	for _, c := range sentColumns(d) {
		names = append(names, identifier(c.Name))
		columns = append(columns, identifier(c.Name)+" "+sqlType(c, timestamp, "BYTES"))
	}
	return fmt.Sprintf(flinkTable,
		identifier(d.Name+"_topic"), strings.Join(columns, ",\n  "), flinkInterval(s.watermarkLag()),
		flinkOptions(s.Brokers, s.TopicPrefix+d.Topic), identifier(d.Name), strings.Join(names, ", "),
		replay.HeartbeatHeader)
}

func flinkOptions(brokers, topic string) string {
	return fmt.Sprintf(`  'connector' = 'kafka',
  'properties.bootstrap.servers' = %s,
  'topic' = %s,
  'format' = 'json',
  'json.timestamp-format.standard' = 'ISO-8601'`, flinkText(brokers), flinkText(topic))
}

func flinkText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// flinkInterval has to say how many digits the seconds have, if that is more than two.
func flinkInterval(d time.Duration) string {
	seconds := fmt.Sprint(int64(d / time.Second))
	interval := fmt.Sprintf("INTERVAL '%s.%03d' SECOND", seconds, d.Milliseconds()%1000)
	if len(seconds) > 2 {
		interval += fmt.Sprintf("(%d, 3)", len(seconds))
	}
	return interval
}
