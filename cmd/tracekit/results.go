package main

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tracekit/tracekit/internal/base/atomicfile"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/bench/result"
)

// resultOutput prints and saves what bench and measure find.
type resultOutput struct {
	out    *console
	path   string
	asJSON bool
}

func (o *resultOutput) flags(flags *pflag.FlagSet) {
	flags.StringVarP(&o.path, "output", "o", "",
		"write the whole result to `FILE`, which must be new; a .csv gets only the figures")
	flags.BoolVar(&o.asJSON, "json", false, "print the result as JSON, without its histograms")
}

// check fails now if the result could not be saved, rather than after a long run.
func (o *resultOutput) check() error {
	if o.path == "" {
		return nil
	}
	if hasExtension(o.path, ".html", ".htm", ".png", ".svg", ".pdf") {
		return usage(errors.New("a result is .json or .csv: tracekit report draws the first"))
	}
	return atomicfile.CheckNew(o.path)
}

func hasExtension(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

// write prints the record even where it cannot be saved.
func (o *resultOutput) write(record *result.Record) error {
	var saveErr, printErr error
	if o.path != "" {
		saveErr = record.Save(o.path)
	}
	switch {
	case o.asJSON:
		printErr = o.out.printJSON(record.Brief())
	case record.Result != nil && record.Answers != nil:
		printAnswers(o.out, record.Result)
	case record.Result != nil:
		printRun(o.out, record.Result)
	default:
		printSeries(o.out, record)
	}
	for _, run := range record.All() {
		subject := strings.Join(strings.Fields("the run "+run.Name), " ")
		for _, reason := range run.Invalid {
			o.out.warn(subject + " is invalid: " + reason)
		}
	}
	printVerdict(o.out, record.Gates, o.asJSON)
	return errors.Join(saveErr, printErr)
}

func printRun(out *console, run *result.Result) {
	received := words.Number(run.Received)
	if run.Expected != run.Sent {
		received += " of " + words.Number(run.Expected) + " deliveries"
	}
	out.print("Sent %s and received %s: %s lost, %s duplicated, %s reordered.", words.Count(run.Sent, "message"),
		received, words.Number(run.Lost), words.Number(run.Duplicated), words.Number(run.Reordered))
	if f := run.Injected; f != (result.Faults{}) {
		out.print("On purpose, %s were dropped, %s duplicated and %s held back.",
			words.Number(f.Dropped), words.Number(f.Duplicated), words.Number(f.Late))
	}
	if run.Measured > 0 {
		out.print("After the warm-up: %s a second for %.3g s, %s within 100 ms and %s within 2 s.\n",
			words.Rate(run.MessagesPerSecond), run.Seconds, words.Share(run.Within100ms), words.Share(run.Within2s))
		printLatencies(out, run)
	}
	out.print("")
	printTopics(out, run)
	if lines := runNotes(run); len(lines) > 0 {
		out.print("\n%s", strings.Join(lines, "\n"))
	}
}

func printLatencies(out *console, run *result.Result) {
	rows := [][]string{{"microseconds", "p25", "p50", "p75", "p99", "p99.9", "max"}}
	add := func(name string, latency *result.Latency) {
		if latency == nil {
			return
		}
		row := []string{name}
		for _, micros := range latency.Values() {
			row = append(row, words.Number(micros))
		}
		rows = append(rows, row)
	}
	add("due to received", run.Latency.EndToEndFromDue)
	add("sent to received", run.Latency.EndToEndFromSend)
	add("due to acknowledged", run.Latency.AckFromDue)
	add("sent to acknowledged", run.Latency.AckFromSend)
	add("due to sent", run.Lateness)
	out.printTable("lrrrrrr", rows)
}

func printTopics(out *console, run *result.Result) {
	rows := [][]string{{"topic", "sent", "lost", "dup.", "reord.", "msg/s", "payload/s", "wire/s", "p50 µs", "p99 µs"}}
	for _, t := range append(slices.Clone(run.Topics), result.TopicFigures{Name: "all", Figures: run.Figures}) {
		wire := "-" // Not every broker's client tells it.
		if t.WireBytesPerSecond > 0 {
			wire = words.Bytes(t.WireBytesPerSecond)
		}
		p50, p99 := mainLatencies(t.Figures)
		rows = append(rows, []string{
			t.Name, words.Number(t.Sent), words.Number(t.Lost), words.Number(t.Duplicated), words.Number(t.Reordered),
			words.Rate(t.MessagesPerSecond), words.Bytes(t.PayloadBytesPerSecond), wire, p50, p99,
		})
	}
	out.printTable("lrrrrrrrrr", rows)
}

// mainLatencies returns two percentiles of the latency from due to received, or dashes where none was measured.
func mainLatencies(f result.Figures) (p50, p99 string) {
	l := f.Latency.EndToEndFromDue
	if l == nil {
		return "-", "-"
	}
	return words.Number(l.P50), words.Number(l.P99)
}

// runNotes returns the sentences that follow a run's figures.
func runNotes(run *result.Result) []string {
	lines := run.Caveats()
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	sharded := slices.ContainsFunc(run.Clocks, func(c result.Clock) bool { return c.Shard > 0 })
	for _, c := range run.Clocks {
		clock := "The sender's clock"
		if sharded {
			clock = fmt.Sprintf("The clock of shard %d", c.Shard)
		}
		if c.RoundTrips == 0 {
			add("%s could not be asked, and is taken to agree with the reader's.", clock)
		} else {
			add("%s was %s ± %s µs ahead of the reader's, by %s; latencies are corrected for that.",
				clock, words.Number(c.Offset), words.Number(c.Uncertainty), words.Count(c.RoundTrips, "round trip"))
		}
	}
	if run.Negative > 0 {
		add("%s seemed to arrive before being sent, and counted with a latency of zero.",
			words.Count(run.Negative, "message"))
	}
	if run.Ignored > 0 {
		add("Ignored %s without this run's stamp.", words.Count(run.Ignored, "message"))
	}
	if run.Raw.Readers[0].Partial {
		add("This is one member's share. For the whole, use measure --merge on the results of the group.")
	}
	return lines
}

func printSeries(out *console, record *result.Record) {
	if record.Title != "" {
		out.print("%s\n", record.Title)
	}
	rows := [][]string{
		{"case", "runs", "msg/s", "", "p50 µs", "", "p99 µs", "", "in 100 ms", "lost", "dup.", "reord.", ""},
	}
	for i, label := range result.Labels(record.Cases) {
		rows = append(rows, caseRow(label, record.Cases[i]))
	}
	out.printTable("lrrlrlrlrrrrl", rows)
	if len(record.Failed) > 0 {
		out.print("\nCould not be run: %s.", strings.Join(record.Failed, ", "))
	}
	if caveats := result.CaveatsOf(record.Cases); len(caveats) > 0 {
		out.print("\n%s", strings.Join(caveats, "\n"))
	}
	s := record.Search
	switch {
	case s == nil:
		out.print("\nLatency is from due to received. Figures are medians of the runs, ± half their range.")
	case s.Held == 0:
		out.print("\nNo rate kept to it.")
	case s.Failed == 0 || s.OwnLimit:
		out.print("\nAt least %s messages a second. The search ended before the broker's limit.", words.Number(s.Held))
	default:
		out.print("\n%s messages a second; %s is too many.", words.Number(s.Held), words.Number(s.Failed))
	}
}

func caseRow(label string, c *result.Case) []string {
	rounded := func(s result.Spread) string { return words.Number(int64(math.Round(s.Median))) }
	measured := []string{
		words.Rate(c.MessagesPerSecond.Median), c.MessagesPerSecond.String(),
		rounded(c.P50), c.P50.String(), rounded(c.P99), c.P99.String(), words.Share(c.Within100ms.Median),
	}
	if c.MessagesPerSecond.Max == 0 {
		measured = []string{"-", "", "-", "", "-", "", "-"}
	}
	invalid := ""
	if c.Invalid > 0 {
		invalid = fmt.Sprintf("%d invalid", c.Invalid)
	}
	counts := []string{words.Number(c.Lost), words.Number(c.Duplicated), words.Number(c.Reordered), invalid}
	return slices.Concat([]string{label, words.Number(c.Repeats)}, measured, counts)
}

// runLine sums a run up in one line.
func runLine(run *result.Result) string {
	p50, p99 := mainLatencies(run.Figures)
	line := fmt.Sprintf("%s/s, p50 %s µs, p99 %s µs, %s lost",
		words.Rate(run.MessagesPerSecond), p50, p99, words.Number(run.Lost))
	if !run.Valid {
		line += ", invalid"
	}
	return line
}
