package result

import (
	"cmp"
	"encoding/csv"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/base/words"
)

var (
	runColumns    = []string{"name", "run", "broker", "started", "valid", "digest", "topic"}
	figureColumns = []string{
		"sent", "acknowledged", "expected", "received", "lost", "duplicated", "reordered", "measured", "negative",
		"seconds", "messages_per_second", "payload_bytes_per_second", "wire_bytes_per_second",
		"within_100ms", "within_2s",
	}
	latencyNames    = []string{"ack_from_due", "ack_from_send", "end_to_end_from_due", "end_to_end_from_send"}
	percentileNames = []string{"p25", "p50", "p75", "p99", "p99_9", "max"}
)

// IsCSV reports whether a file's name asks for CSV.
func IsCSV(path string) bool { return strings.EqualFold(filepath.Ext(path), ".csv") }

// WriteCSV writes a row for each run, with the topic "all", and a row for each of the run's topics.
// The settings are the last columns.
func WriteCSV(w io.Writer, runs []*Result) error {
	var settings []string
	for _, r := range runs {
		settings = slices.AppendSeq(settings, maps.Keys(r.Settings))
	}
	slices.Sort(settings)
	settings = slices.Compact(settings)

	rows := [][]string{csvHeader(settings)}
	for i, r := range runs {
		for _, topic := range append([]TopicFigures{{"all", r.Figures}}, r.Topics...) {
			row := []string{
				words.Cell(r.Name), strconv.Itoa(i + 1), words.Cell(cmp.Or(r.Broker.Kind, "?")),
				r.Started.Format(time.RFC3339),
				strconv.FormatBool(r.Valid), words.Cell(r.Digest), words.Cell(topic.Name),
			}
			row = append(row, topic.cells()...)
			row = append(row, asNumber(r.ThrottledSeconds))
			for _, name := range settings {
				row = append(row, words.Cell(r.Settings[name]))
			}
			rows = append(rows, row)
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func csvHeader(settings []string) []string {
	header := slices.Concat(runColumns, figureColumns)
	for _, latency := range latencyNames {
		for _, percentile := range percentileNames {
			header = append(header, latency+"_"+percentile+"_us")
		}
	}
	header = append(header, "throttled_seconds")
	for _, name := range settings {
		header = append(header, "setting_"+strings.ReplaceAll(name, "-", "_"))
	}
	return header
}

// cells returns the figures in the order of figureColumns, and then the latencies in the order of latencyNames.
func (f Figures) cells() []string {
	var cells []string
	for _, n := range []float64{
		float64(f.Sent), float64(f.Acknowledged), float64(f.Expected), float64(f.Received), float64(f.Lost),
		float64(f.Duplicated), float64(f.Reordered), float64(f.Measured), float64(f.Negative),
		f.Seconds, f.MessagesPerSecond, float64(f.PayloadBytesPerSecond), float64(f.WireBytesPerSecond),
		f.Within100ms, f.Within2s,
	} {
		cells = append(cells, asNumber(n))
	}
	l := f.Latency
	for _, latency := range []*Latency{l.AckFromDue, l.AckFromSend, l.EndToEndFromDue, l.EndToEndFromSend} {
		if latency == nil {
			cells = append(cells, make([]string, len(percentileNames))...)
			continue
		}
		for _, micros := range latency.Values() {
			cells = append(cells, strconv.FormatInt(micros, 10))
		}
	}
	return cells
}

func asNumber(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }
