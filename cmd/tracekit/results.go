package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/base/atomicfile"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/bench/result"
)

// results prints and saves what bench and measure find.
type results struct {
	out    *console
	path   string
	asJSON bool
}

func (r *results) flags(flags *pflag.FlagSet) {
	flags.StringVarP(&r.path, "output", "o", "", "write the whole result to `FILE`, which must be new; a .csv gets only the figures")
	flags.BoolVar(&r.asJSON, "json", false, "print the result as JSON, without its histograms")
}

// checkOutput fails now, rather than after a long run.
func (r *results) checkOutput() error {
	if r.path == "" {
		return nil
	}
	if hasExtension(r.path, ".html", ".htm", ".png", ".svg", ".pdf") {
		return usage(errors.New("a result is .json or .csv: tracekit report draws the first"))
	}
	return atomicfile.CheckNew(r.path)
}

func hasExtension(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

func isCSV(path string) bool { return hasExtension(path, ".csv") }

func (r *results) report(record *result.Record) (err error) {
	if r.path != "" {
		err = atomicfile.WriteNew(r.path, func(w io.Writer) error {
			if isCSV(r.path) {
				return result.WriteCSV(w, record.All())
			}
			return record.Write(w)
		})
	}
	switch {
	case r.asJSON:
		if failed := r.out.printJSON(record.Brief()); err == nil {
			err = failed
		}
	case record.Result != nil:
		r.printRun(record.Result)
	default:
		r.printCases(record)
	}
	for _, run := range record.All() {
		for _, reason := range run.Invalid {
			r.out.warn(strings.Join(strings.Fields("the run "+run.Name+" is invalid:"), " ") + " " + reason)
		}
	}
	return err
}

func (r *results) printRun(run *result.Result) {
	to := ""
	if run.Expected != run.Sent {
		to = " of " + words.Number(run.Expected) + " deliveries"
	}
	r.out.print("Sent %s and received %s%s: %s lost, %s duplicated, %s reordered.", words.Count(run.Sent, "message"),
		words.Number(run.Received), to, words.Number(run.Lost), words.Number(run.Duplicated), words.Number(run.Reordered))
	if f := run.Injected; f != (result.Faults{}) {
		r.out.print("On purpose, %s were dropped, %s duplicated and %s held back.", words.Number(f.Dropped), words.Number(f.Duplicated), words.Number(f.Late))
	}
	if run.Measured > 0 {
		r.out.print("After the warm-up: %s a second for %.3g s, %s within 100 ms and %s within 2 s.\n",
			words.Rate(run.MessagesPerSecond), run.Seconds, words.Share(run.Within100ms), words.Share(run.Within2s))
		r.printLatencies(run)
	}
	r.out.print("")
	rows := [][]string{{"topic", "sent", "lost", "dup.", "reord.", "msg/s", "payload/s", "wire/s", "p50 µs", "p99 µs"}}
	for _, t := range append(slices.Clone(run.Topics), result.TopicFigures{Name: "all", Figures: run.Figures}) {
		latency, wire := latencyCells(t.Latency.EndToEndFromDue), "-" // not every client tells
		if t.WireBytesPerSecond > 0 {
			wire = words.Bytes(t.WireBytesPerSecond)
		}
		rows = append(rows, []string{
			t.Name, words.Number(t.Sent), words.Number(t.Lost), words.Number(t.Duplicated), words.Number(t.Reordered), words.Rate(t.MessagesPerSecond),
			words.Bytes(t.PayloadBytesPerSecond), wire, latency[1], latency[3],
		})
	}
	r.out.printTable("lrrrrrrrrr", rows)
	r.printCaveats(run)
}

func (r *results) printLatencies(run *result.Result) {
	rows := [][]string{{"microseconds", "p25", "p50", "p75", "p99", "p99.9", "max"}}
	for _, row := range []struct {
		name    string
		latency *result.Latency
	}{
		{"due to received", run.Latency.EndToEndFromDue}, {"sent to received", run.Latency.EndToEndFromSend},
		{"due to acknowledged", run.Latency.AckFromDue}, {"sent to acknowledged", run.Latency.AckFromSend}, {"due to sent", run.Lateness},
	} {
		if row.latency != nil {
			rows = append(rows, append([]string{row.name}, latencyCells(row.latency)...))
		}
	}
	r.out.printTable("lrrrrrr", rows)
}

func latencyCells(l *result.Latency) (cells []string) {
	if l == nil {
		return slices.Repeat([]string{"-"}, 6)
	}
	for _, micros := range []int64{l.P25, l.P50, l.P75, l.P99, l.P999, l.Max} {
		cells = append(cells, words.Number(micros))
	}
	return cells
}

func (r *results) printCaveats(run *result.Result) {
	lines := run.Caveats()
	for _, c := range run.Clocks {
		whose := "The sender's clock"
		if slices.ContainsFunc(run.Clocks, func(other result.Clock) bool { return other.Shard > 0 }) {
			whose = fmt.Sprintf("The clock of shard %d", c.Shard)
		}
		if c.RoundTrips == 0 {
			lines = append(lines, whose+" could not be asked, and is taken to agree with the reader's.")
		} else {
			lines = append(lines, fmt.Sprintf("%s was %s ± %s µs ahead of the reader's, by %s; latencies are corrected for that.",
				whose, words.Number(c.Offset), words.Number(c.Uncertainty), words.Count(c.RoundTrips, "round trip")))
		}
	}
	if run.Negative > 0 {
		lines = append(lines, fmt.Sprintf("%s seemed to arrive before being sent, and counted with a latency of zero.", words.Count(run.Negative, "message")))
	}
	if run.Ignored > 0 {
		lines = append(lines, fmt.Sprintf("Ignored %s without this run's stamp.", words.Count(run.Ignored, "message")))
	}
	if run.Raw.Readers[0].Partial {
		lines = append(lines, "This is one member's share. For the whole, use measure --merge on the results of the group.")
	}
	if len(lines) > 0 {
		r.out.print("\n%s", strings.Join(lines, "\n"))
	}
}

func (r *results) printCases(record *result.Record) {
	if record.Title != "" {
		r.out.print("%s\n", record.Title)
	}
	rows := [][]string{{"case", "runs", "msg/s", "", "p50 µs", "", "p99 µs", "", "in 100 ms", "lost", "dup.", "reord.", ""}}
	for i, name := range result.Labels(record.Cases) {
		c, mark := record.Cases[i], ""
		if c.Invalid > 0 {
			mark = fmt.Sprintf("%d invalid", c.Invalid)
		}
		rows = append(rows, []string{
			name, words.Number(c.Repeats), words.Rate(c.MessagesPerSecond.Median), c.MessagesPerSecond.String(),
			words.Number(int64(math.Round(c.P50.Median))), c.P50.String(), words.Number(int64(math.Round(c.P99.Median))), c.P99.String(),
			words.Share(c.Within100ms.Median), words.Number(c.Lost), words.Number(c.Duplicated), words.Number(c.Reordered), mark,
		})
		if c.MessagesPerSecond.Max == 0 {
			copy(rows[len(rows)-1][2:], []string{"-", "", "-", "", "-", "", "-"})
		}
	}
	if r.out.printTable("lrrlrlrlrrrrl", rows); len(record.Failed) > 0 {
		r.out.print("\nCould not be run: %s.", strings.Join(record.Failed, ", "))
	}
	if caveats := result.CaveatsOf(record.Cases); len(caveats) > 0 {
		r.out.print("\n%s", strings.Join(caveats, "\n"))
	}
	switch s := record.Search; {
	case s == nil:
		r.out.print("\nLatency is from due to received. Figures are medians of the runs, ± half their range.")
	case s.Held == 0:
		r.out.print("\nNo rate kept to it.")
	case s.Failed == 0 || s.OwnLimit:
		r.out.print("\nAt least %s messages a second. The search ended before the broker's limit.", words.Number(s.Held))
	default:
		r.out.print("\n%s messages a second; %s is too many.", words.Number(s.Held), words.Number(s.Failed))
	}
}

// gist is a run in a line.
func gist(r *result.Result) string {
	latency := latencyCells(r.Latency.EndToEndFromDue)
	line := fmt.Sprintf("%s/s, p50 %s µs, p99 %s µs, %s lost", words.Rate(r.MessagesPerSecond), latency[1], latency[3], words.Number(r.Lost))
	if !r.Valid {
		line += ", invalid"
	}
	return line
}
