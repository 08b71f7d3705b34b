package setting

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

// NonEmpty reads any text but none, which is what a shell gives when the command that was to supply it has failed.
func NonEmpty(text string) (string, error) {
	if text == "" {
		return "", errors.New("it is empty")
	}
	return text, nil
}

// PositiveTime reads a time for a setting in which zero would mean "not set".
func PositiveTime(text string) (time.Duration, error) {
	d, err := simtime.Parse(text)
	if err == nil && d == 0 {
		err = errors.New("it must be more than zero")
	}
	return d, err
}

// Count reads a whole number from 1 up.
func Count(text string) (int, error) {
	n, err := strconv.Atoi(words.Ungroup(text))
	if err != nil || n < 1 {
		return 0, errors.New("it must be a whole number, 1 or more")
	}
	return n, nil
}

// Seed reads a whole number from 0 up.
func Seed(text string) (uint64, error) {
	seed, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, errors.New("a seed is a whole number, 0 or more")
	}
	return seed, nil
}

// sizeForm is narrower than what humanize takes. That drops every comma, and so would read 1,5MB as 15 MB.
var sizeForm = regexp.MustCompile(`^\d+(\.\d+)? ?([kmg]i?)?b?$`)

// Bytes reads a size such as 500, 16KiB or 1MB.
func Bytes(text string) (int, error) {
	text = strings.ToLower(words.Ungroup(text))
	size, err := humanize.ParseBytes(text)
	if err != nil || !sizeForm.MatchString(text) {
		return 0, errors.New("write a number of bytes, such as 500, 16KiB or 1MB")
	}
	return int(min(size, 1e15)), nil
}

// Position reads LAT,LON.
func Position(text string) (schema.Position, error) {
	n, err := degrees(text, "LAT,LON")
	if err != nil {
		return schema.Position{}, err
	}
	return schema.Position{Lat: n[0], Lon: n[1]}, nil
}

func box(text string) (*schema.Bounds, error) {
	n, err := degrees(text, "WEST,SOUTH,EAST,NORTH")
	if err != nil {
		return nil, err
	}
	return &schema.Bounds{West: n[0], South: n[1], East: n[2], North: n[3]}, nil
}

// degrees reads as many numbers as form has names.
func degrees(text, form string) ([]float64, error) {
	wrong := fmt.Errorf("write %s, in degrees with a decimal point", form)
	if strings.Count(text, ",") != strings.Count(form, ",") {
		return nil, wrong
	}
	var numbers []float64
	for field := range strings.SplitSeq(text, ",") {
		n, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil {
			return nil, wrong
		}
		numbers = append(numbers, n)
	}
	return numbers, nil
}

// Share reads 1% or 0.01, up to 100%.
func Share(text string) (float64, error) {
	value, err := Increase(text)
	if err != nil || value > 1 {
		return 0, errors.New("write a share from 0% to 100%, with its sign")
	}
	return value, nil
}

// Increase reads 1%, 0.01 or 250%. A bare 1 could mean either one in a hundred or all, and is refused.
func Increase(text string) (float64, error) {
	digits, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	if percent { // Unlike a division, this gives exactly the same number as the fraction would.
		digits = strings.TrimSpace(digits) + "e-2"
	}
	value, err := strconv.ParseFloat(digits, 64)
	inRange := value >= 0 && (value < 1 || percent)
	if err != nil || !inRange {
		return 0, errors.New("write a share of 0% or more, with its sign, such as 10%")
	}
	return value, nil
}

func laps(text string) (int, error) {
	if text == "forever" {
		return replay.Forever, nil
	}
	n, err := Count(text)
	if err != nil {
		return 0, errors.New("write a number of laps, 1 or more, or forever")
	}
	return n, nil
}

func messages(text string) (int64, error) {
	n, err := Count(text)
	return int64(n), err
}

func instant(text string) (time.Time, error) {
	t, err := time.Parse(time.RFC3339, strings.Replace(strings.ToUpper(text), " ", "T", 1))
	if err != nil || time.Until(t).Abs() > 10*365*24*time.Hour {
		example := time.Now().Add(time.Minute).UTC().Format(time.RFC3339)
		return t, fmt.Errorf("write a time within ten years from now with its zone, such as %s", example)
	}
	return t, nil
}

// linger takes a bare number for milliseconds, which is what Kafka's users mean by it.
func linger(text string) (time.Duration, error) {
	if millis, err := strconv.ParseFloat(text, 64); err == nil && math.Abs(millis) < 1e12 {
		return time.Duration(millis * float64(time.Millisecond)), nil
	}
	d, err := time.ParseDuration(text)
	if err != nil {
		return 0, errors.New("write a duration, such as 5ms")
	}
	return d, nil
}
