package bench

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// WriteCSV writes a row for each run, with the topic "all", and one for each of its topics. Its settings are the last columns.
func WriteCSV(w io.Writer, runs []*Result) error {
	names := map[string]bool{}
	for _, r := range runs {
		for name := range r.Settings {
			names[name] = true
		}
	}
	settings := slices.Sorted(maps.Keys(names))
	header := strings.Fields("name run broker started valid digest topic sent acknowledged expected received lost duplicated reordered measured negative " +
		"seconds messages_per_second payload_bytes_per_second wire_bytes_per_second within_100ms within_2s")
	for _, latency := range []string{"ack_from_due", "ack_from_send", "end_to_end_from_due", "end_to_end_from_send"} {
		for _, percentile := range []string{"p25", "p50", "p75", "p99", "p99_9", "max"} {
			header = append(header, latency+"_"+percentile+"_us")
		}
	}
	header = append(header, "throttled_seconds")
	for _, name := range settings {
		header = append(header, "setting_"+strings.ReplaceAll(name, "-", "_"))
	}
	rows := [][]string{header}
	for i, r := range runs {
		for _, topic := range append([]TopicFigures{{"all", r.Figures}}, r.Topics...) {
			row := []string{
				asText(r.Name), strconv.Itoa(i + 1), asText(cmp.Or(r.Broker.Kind, "?")), r.Started.Format(time.RFC3339), strconv.FormatBool(r.Valid), asText(r.Digest), asText(topic.Name),
			}
			row = append(row, topic.cells()...)
			row = append(row, strconv.FormatFloat(r.ThrottledSeconds, 'f', -1, 64))
			for _, name := range settings {
				row = append(row, asText(r.Settings[name]))
			}
			rows = append(rows, row)
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func (f Figures) cells() (cells []string) {
	for _, n := range []float64{
		float64(f.Sent), float64(f.Acknowledged), float64(f.Expected), float64(f.Received), float64(f.Lost), float64(f.Duplicated), float64(f.Reordered),
		float64(f.Measured), float64(f.Negative), f.Seconds, f.MessagesPerSecond, float64(f.PayloadBytesPerSecond), float64(f.WireBytesPerSecond), f.Within100ms, f.Within2s,
	} {
		cells = append(cells, strconv.FormatFloat(n, 'f', -1, 64))
	}
	for _, l := range []*Latency{f.Latency.AckFromDue, f.Latency.AckFromSend, f.Latency.EndToEndFromDue, f.Latency.EndToEndFromSend} {
		if l == nil {
			cells = append(cells, make([]string, 6)...)
		} else {
			cells = append(cells, strings.Fields(fmt.Sprint(l.P25, l.P50, l.P75, l.P99, l.P999, l.Max))...)
		}
	}
	return cells
}

// asText keeps a spreadsheet from taking a cell for a formula.
func asText(cell string) string {
	if trimmed := strings.TrimSpace(cell); trimmed != "" && strings.ContainsRune("=+-@", rune(trimmed[0])) {
		return "'" + cell
	}
	return cell
}
