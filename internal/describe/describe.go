// Package describe says in a few words what a dataset holds, for info, the dataset card and the report.
package describe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/schema"
)

// Table is one line in a list of a dataset's tables.
type Table struct {
	Table                schema.Table
	Name, Sensors, Noise string
	Rows, Bytes          int64
	Parts                int
}

// Tables lists the tables that a dataset stores.
func Tables(m *schema.Manifest) []Table {
	var tables []Table
	for _, d := range m.Descriptors() {
		contents, stored := m.Tables[d.Table]
		if !stored {
			continue
		}
		t := Table{
			Table:   d.Table,
			Name:    d.Name,
			Sensors: Sensors(m, d.Table) + particulars(m, d),
			Noise:   errorsOf(m, d.Table),
			Rows:    contents.Rows,
			Parts:   len(contents.Parts),
		}
		for _, part := range contents.Parts {
			t.Bytes += part.Bytes
		}
		tables = append(tables, t)
	}
	return tables
}

// Sensors says what feeds a table, as in "8 cameras".
func Sensors(m *schema.Manifest, t schema.Table) string {
	switch t {
	case schema.Loops:
		return words.Count(len(m.Sensors.Loops), "loop set")
	case schema.Cameras:
		return words.Count(len(m.Sensors.Cameras), "camera")
	case schema.Tolls:
		return words.Count(len(m.Sensors.Tolls), "toll camera")
	case schema.Probes:
		if m.Sensors.Probes.Share == 0 && m.Tables[t].Rows > 0 {
			return words.Count(m.Sensors.Probes.Sources, "source") // The share is not known.
		}
		return fleet(m.Sensors.Probes)
	case schema.Vehicles:
		return "every vehicle"
	case schema.Plates:
		return words.Count(len(m.Sensors.Plates), "plate camera")
	case schema.Radars:
		return words.Count(len(m.Sensors.Radars), "radar")
	case schema.Signals:
		return words.Count(len(m.Sensors.Signals), "traffic light")
	case schema.Passages:
		return words.Count(len(m.Detectors)-count(m.Detectors, isInterpolated), "detector")
	case schema.Crossings:
		return words.Count(len(m.Detectors), "detector")
	case schema.Events:
		if slices.Contains(m.MoreTruth, schema.Crossings) {
			return "stops, teleports, collisions, faults"
		}
		return "faults"
	case schema.Roads:
		return "every lane"
	case schema.SignalStates:
		return words.Count(len(m.Signals), "traffic light")
	default:
	}
	d := m.Descriptor(t)
	switch {
	case d.IsRecording():
		return fmt.Sprintf("the topic %s, %s", d.Topic, words.Count(d.Partition.Count, "partition"))
	case d.Real && d.ID() < 0:
		return "real data with no key"
	case d.Real:
		return "real data keyed by " + d.Key[0]
	case d.Moving != nil:
		return "moving sensors"
	}
	return words.Count(len(d.Sensors), "sensor")
}

func fleet(f schema.Fleet) string {
	if len(f.IDs) > 0 {
		return words.Count(len(f.IDs), "probe")
	}
	return words.Percent(f.Share) + " of vehicles, " + words.Count(f.Sources, "source")
}

func isInterpolated(d schema.Detector) bool { return d.Interpolated }

func count[T any](items []T, counts func(T) bool) (n int) {
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return n
}

// particulars follows what Sensors says with how many of those are interpolated, and with a period of their own.
func particulars(m *schema.Manifest, d *schema.Descriptor) (text string) {
	interpolated := count(m.Sensors.SetsOf(d.Table), func(set schema.LoopSet) bool { return set.Interpolated })
	if d.Table == schema.Crossings {
		interpolated = count(m.Detectors, isInterpolated)
	}
	if interpolated > 0 {
		text = fmt.Sprintf(" (%s interpolated)", words.Number(interpolated))
	}
	if d.PeriodMS > 0 {
		text += ", every " + millis(d.PeriodMS)
	}
	return text
}

func millis(n int64) string {
	return shortDuration.Replace((time.Duration(n) * time.Millisecond).String())
}

// Span writes a dataset's simulation times. A dataset made from trajectories may begin just before zero.
// For real data it writes the dates of the first and the last instant.
func Span(m *schema.Manifest) string {
	if m.IsReal() {
		const layout = "2006-01-02 15:04:05.999"
		return m.Begin.Add(m.Period()).UTC().Format(layout) + " to " + m.End.UTC().Format(layout) + " UTC"
	}
	return simtime.Format(max(0, m.Begin.Sub(m.Date))) + " to " + simtime.Format(m.End.Sub(m.Date))
}

// When writes a dataset's span, with its day and its period.
func When(m *schema.Manifest) string {
	switch {
	case !m.IsReal():
		return fmt.Sprintf("%s on %s, every %s", Span(m), m.Date.Format(time.DateOnly), m.Period())
	case m.Spacing() > time.Second:
		return fmt.Sprintf("%s, in steps of %s", Span(m), shortDuration.Replace(m.Spacing().String()))
	}
	return Span(m)
}

var shortDuration = strings.NewReplacer("h0m0s", "h", "m0s", "m")

// Rate returns the mean number of messages in a second of real data. Its last instant counts for one spacing.
func Rate(m *schema.Manifest) float64 {
	return float64(m.Messages()) / (m.End.Sub(m.Begin) - m.Period() + m.Spacing()).Seconds()
}

// RateUnit returns the shortest of the usual times in which real data has a few messages, and "a second" or the like.
func RateUnit(m *schema.Manifest) (length time.Duration, name string) {
	const few = 5
	switch rate := Rate(m); {
	case rate >= few:
		return time.Second, "a second"
	case rate*time.Minute.Seconds() >= few:
		return time.Minute, "a minute"
	case rate*time.Hour.Seconds() >= 1:
		return time.Hour, "an hour"
	}
	return 24 * time.Hour, "a day"
}

// Columns has a sentence on the columns of each of a dataset's own tables. A recording's tables share one.
func Columns(m *schema.Manifest) []string {
	var sentences []string
	for _, d := range m.Own {
		name := d.Name
		if d.IsRecording() {
			name = "each topic"
		}
		sentences = append(sentences, fmt.Sprintf("The columns of %s: %s.", name, listColumns(&d)))
	}
	return slices.Compact(sentences)
}

func listColumns(d *schema.Descriptor) string {
	columns := []string{"time"}
	for _, c := range d.Columns {
		kind := string(c.Kind)
		if c.List {
			kind = "list of " + kind
		}
		if c.Nullable {
			kind += " or null"
		}
		columns = append(columns, fmt.Sprintf("%s (%s)", c.Name, kind))
	}
	return strings.Join(columns, ", ")
}

// Source says in a line where the traffic came from.
func Source(p schema.Provenance) string {
	if files := len(p.Files) + p.MoreFiles; p.Source == "import" && len(p.Files) > 0 {
		source := "imported from " + words.Printable(p.Files[0].Name)
		if files > 1 {
			source += " and " + words.Count(files-1, "more file")
		}
		return source
	}
	switch {
	case p.Source == "record":
		return "recorded from " + words.Printable(p.From)
	case p.Source == "import" && p.Parent != "":
		return "imported from a recording"
	case !p.IsCapture():
		return cmp.Or(words.Printable(p.Source), "not stated")
	}
	var parts []string
	if len(p.Files) > 0 {
		parts = append(parts, p.Files[0].Name)
	}
	if p.Source == "fcd" {
		parts = append(parts, "recorded trajectories")
	} else {
		parts = append(parts, fmt.Sprintf("SUMO %s with seed %s", p.SUMOVersion, p.SUMOSeed))
	}
	parts = append(parts, fmt.Sprintf("steps of %s", time.Duration(p.StepMS)*time.Millisecond))
	return strings.Join(parts, ", ")
}

// Missed counts the offsets that a broker deleted before a recording could read them.
func Missed(p schema.Provenance) (missed int64) {
	for _, partition := range p.Partitions {
		missed += partition.Missed
	}
	return missed
}

// IsRecording reports whether a dataset holds a broker's messages.
func IsRecording(m *schema.Manifest) bool {
	return slices.ContainsFunc(m.Own, func(d schema.Descriptor) bool { return d.IsRecording() })
}
