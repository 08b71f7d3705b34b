package main

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

// positiveTime is for the options in which zero would mean "not set".
func positiveTime(text string) (time.Duration, error) {
	d, err := simtime.Parse(text)
	if err == nil && d == 0 {
		err = errors.New("it must be more than zero")
	}
	return d, err
}

func parseCount(text string) (int, error) {
	n, err := strconv.Atoi(words.Ungroup(text))
	if err != nil || n < 1 {
		return 0, errors.New("it must be a whole number, 1 or more")
	}
	return n, nil
}

func parseMessages(text string) (int64, error) {
	n, err := parseCount(text)
	return int64(n), err
}

func parseSeed(text string) (uint64, error) {
	seed, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, errors.New("a seed is a whole number, 0 or more")
	}
	return seed, nil
}

// parseNumbers reads as many numbers as form has names, such as "LAT,LON".
func parseNumbers(text, form string) ([]float64, error) {
	fields := strings.Split(text, ",")
	numbers := make([]float64, len(fields))
	for i, field := range fields {
		var err error
		if numbers[i], err = strconv.ParseFloat(strings.TrimSpace(field), 64); err != nil || len(fields) != strings.Count(form, ",")+1 {
			return nil, fmt.Errorf("write %s, in degrees with a decimal point", form)
		}
	}
	return numbers, nil
}

func parseBox(text string) (*schema.Bounds, error) {
	n, err := parseNumbers(text, "WEST,SOUTH,EAST,NORTH")
	if err != nil {
		return nil, err
	}
	return &schema.Bounds{West: n[0], South: n[1], East: n[2], North: n[3]}, nil
}

var size = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?(?:([kmg])(i)?)?b?$`)

func parseBytes(text string) (int, error) {
	match := size.FindStringSubmatch(strings.ToLower(words.Ungroup(text)))
	if match == nil {
		return 0, errors.New("write a number of bytes, such as 500, 16KiB or 1MB")
	}
	value, _ := strconv.ParseFloat(match[1], 64)
	base := 1000.0
	if match[3] != "" {
		base = 1024
	}
	if match[2] != "" {
		value *= math.Pow(base, float64(1+strings.Index("kmg", match[2])))
	}
	return int(min(value, 1e15)), nil
}

// parseShare reads 1% or 0.01. A bare 1 could mean either one in a hundred or all, and is refused.
func parseShare(text string) (float64, error) {
	digits, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	if percent {
		digits = strings.TrimSpace(digits) + "e-2"
	}
	share, err := strconv.ParseFloat(digits, 64)
	if err != nil || !(share >= 0 && (share < 1 || share == 1 && percent)) {
		return 0, errors.New("write a share from 0% to 100%, with its sign")
	}
	return share, nil
}

func parseLaps(text string) (int, error) {
	if text == "forever" {
		return replay.Forever, nil
	}
	laps, err := parseCount(text)
	if err != nil {
		return 0, errors.New("write a number of laps, 1 or more, or forever")
	}
	return laps, nil
}

func parseInstant(text string) (time.Time, error) {
	t, err := time.Parse(time.RFC3339, strings.Replace(strings.ToUpper(text), " ", "T", 1))
	if err != nil || time.Until(t).Abs() > 10*365*24*time.Hour {
		return t, fmt.Errorf("write a time within ten years from now with its zone, such as %s", time.Now().Add(time.Minute).UTC().Format(time.RFC3339))
	}
	return t, nil
}

// parseLinger takes a bare number for milliseconds, which is what Kafka's users mean by it.
func parseLinger(text string) (time.Duration, error) {
	if millis, err := strconv.ParseFloat(text, 64); err == nil && math.Abs(millis) < 1e12 {
		return time.Duration(millis * float64(time.Millisecond)), nil
	}
	d, err := time.ParseDuration(text)
	if err != nil {
		return 0, errors.New("write a duration, such as 5ms")
	}
	return d, nil
}
