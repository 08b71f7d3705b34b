// Package words puts numbers and names into messages for people.
package words

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tracekit/tracekit/internal/simtime"
	"github.com/tracekit/tracekit/schema"
)

// Number groups digits in threes: 135,605.
func Number[N int | int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

var grouped = regexp.MustCompile(`^[1-9]\d{0,2}([,_]\d{3})+(/s)?$`)

// Ungroup undoes Number, also before "/s", so that what we print can be typed back.
func Ungroup(text string) string {
	if !grouped.MatchString(text) {
		return text
	}
	return strings.NewReplacer(",", "", "_", "").Replace(text)
}

// Count writes a number with its noun: 1 camera, 8 cameras.
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Bytes writes a size in decimal units: 13.5 MB.
func Bytes(n int64) string {
	if n < 1000 {
		return fmt.Sprintf("%d B", n)
	}
	size, units := float64(n)/1000, "kMGTPE"
	for size >= 999.95 {
		size, units = size/1000, units[1:]
	}
	return fmt.Sprintf("%.1f %cB", size, units[0])
}

// Percent writes a share with up to three significant digits: 7%, 6.98%.
func Percent(share float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(100*share, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64) + "%"
}

// Share is Percent that rounds down, so that only all is 100%.
func Share(share float64) string {
	return strconv.FormatFloat(math.Floor(share*1e4+1e-9)/100, 'f', -1, 64) + "%"
}

// Rate writes a number of things a second, with decimals only where it is small.
func Rate(rate float64) string {
	if rate < 99.95 {
		return strconv.FormatFloat(math.Round(rate*10)/10, 'f', -1, 64)
	}
	return Number(int64(math.Round(rate)))
}

// Printable replaces the characters that would move a terminal's cursor or break a line.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Some lists the first few of some ids, in quotes, and counts the rest.
func Some(ids []string, most int) string {
	var quoted []string
	for _, id := range ids[:min(len(ids), most)] {
		quoted = append(quoted, strconv.Quote(id))
	}
	if len(ids) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(ids)-most)
	}
	return strings.Join(quoted, ", ")
}

// Sensors says what feeds a table: "8 cameras".
func Sensors(m *schema.Manifest, table schema.Table) string {
	switch table {
	case schema.Loops:
		return Count(len(m.Sensors.Loops), "loop set")
	case schema.Cameras:
		return Count(len(m.Sensors.Cameras), "camera")
	case schema.Tolls:
		return Count(len(m.Sensors.Tolls), "toll camera")
	case schema.Probes:
		if ids := m.Sensors.Probes.IDs; len(ids) > 0 {
			return Count(len(ids), "probe")
		}
		return Percent(m.Sensors.Probes.Share) + " of vehicles, " + Count(m.Sensors.Probes.Sources, "source")
	case schema.Vehicles:
		return "every vehicle"
	default:
		return Count(len(m.Detectors), "detector")
	}
}

// Noise says how a sensor table errs.
func Noise(n schema.Noise, table schema.Table) string {
	camera := n.Cameras
	switch {
	case n.IsNone() || table.IsTruth():
		return "none"
	case table == schema.Loops && n.Loops.Spurious > 0:
		return Percent(n.Loops.Miss) + " missed, " + Percent(n.Loops.Spurious) + " spurious"
	case table == schema.Loops:
		return Percent(n.Loops.Miss) + " missed"
	case table == schema.Probes:
		return fmt.Sprintf("within %g m, speed ±%g km/h", n.Probes.PositionM, n.Probes.SpeedKMH)
	case table == schema.Tolls:
		camera = n.Tolls
	}
	return Percent(camera.Miss) + " missed, speed ±" + Percent(camera.Speed) + ", distance ±" + Percent(camera.Distance)
}

// Span writes a dataset's simulation times. One from trajectories may begin just before zero.
func Span(m *schema.Manifest) string {
	return simtime.Format(max(0, m.Begin.Sub(m.Date))) + " to " + simtime.Format(m.End.Sub(m.Date))
}

// Source says in a line where the traffic came from.
func Source(p schema.Provenance) string {
	var parts []string
	if len(p.Files) > 0 {
		parts = append(parts, p.Files[0].Name)
	}
	if p.Source == "fcd" {
		parts = append(parts, "recorded trajectories")
	} else {
		parts = append(parts, fmt.Sprintf("SUMO %s with seed %s", p.SUMOVersion, p.SUMOSeed))
	}
	return strings.Join(append(parts, fmt.Sprintf("steps of %s", time.Duration(p.StepMS)*time.Millisecond)), ", ")
}
