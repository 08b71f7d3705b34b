// Package words puts numbers and names into messages for people.
package words

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
)

// Number groups digits in threes: 135,605.
func Number[N int | int64](n N) string { return humanize.Comma(int64(n)) }

var grouped = regexp.MustCompile(`^[1-9]\d{0,2}([,_]\d{3})+(/s)?$`)

// Ungroup undoes Number, also before "/s", so that a flag takes what a report has printed.
// It changes only digits in exact groups of three: 1,5 stays as it is, for the caller to refuse.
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

// Bytes writes a size in decimal units, always with one decimal from 1.0 kB on: 13.5 MB.
// humanize has no such form.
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

// Share writes a share with up to two decimals. It rounds down, so that 100% always means all.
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

var shellSafe = regexp.MustCompile(`^[\w./:=+-]+$`)

// Shell quotes a text, if it needs that, for a command that a message suggests.
func Shell(text string) string {
	if shellSafe.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Cell keeps a spreadsheet from taking a text for a formula.
func Cell(text string) string {
	if trimmed := strings.TrimSpace(text); trimmed != "" && strings.ContainsRune("=+-@", rune(trimmed[0])) {
		return "'" + text
	}
	return text
}
