// Package simtime reads and writes simulation times as people type them.
package simtime

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Max is the latest simulation time. Some scenarios count from 1970.
const Max = 100 * 365 * 24 * time.Hour

var (
	seconds = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)$`)
	clock   = regexp.MustCompile(`^\d+:[0-5]?\d(:[0-5]?\d(\.\d+)?)?$|^\d+:\d\d?:[0-5]?\d:[0-5]?\d(\.\d+)?$`)
)

// Parse reads seconds (32400), a duration (9h), or a clock time (09:00,
// 09:00:00, or SUMO's days:hours:minutes:seconds), to the millisecond.
func Parse(text string) (time.Duration, error) {
	text = strings.TrimSpace(text)
	var total float64
	switch {
	case seconds.MatchString(text):
		total, _ = strconv.ParseFloat(text, 64) // too many digits give +Inf, refused below
	case clock.MatchString(text):
		fields := strings.Split(text, ":")
		units := []float64{3600, 60, 1}
		if len(fields) == 4 {
			units = []float64{86400, 3600, 60, 1}
		}
		for i, field := range fields {
			value, _ := strconv.ParseFloat(field, 64)
			total += value * units[i]
		}
	default:
		d, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
		if err != nil || d < 0 {
			return 0, fmt.Errorf("%q is not a time: "+
				"write seconds (32400), a duration (9h) or a clock time (09:00:00)", text)
		}
		total = d.Seconds()
	}
	if total > Max.Seconds() {
		return 0, fmt.Errorf("%q is more than 100 years: write a simulation time such as 09:00:00", text)
	}
	return FromSeconds(total), nil
}

// FromSeconds rounds to the millisecond, SUMO's own unit.
func FromSeconds(s float64) time.Duration {
	return time.Duration(math.Round(s*1000)) * time.Millisecond
}

// Format writes a clock time, with milliseconds where there are some.
func Format(d time.Duration) string {
	if d < 0 {
		return "-" + Format(-max(d, -Max))
	}
	ms := d.Milliseconds()
	text := fmt.Sprintf("%02d:%02d:%02d", ms/3600000, ms/60000%60, ms/1000%60)
	if ms%1000 != 0 {
		text += strings.TrimRight(fmt.Sprintf(".%03d", ms%1000), "0")
	}
	return text
}
