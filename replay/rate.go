package replay

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Rate says when messages are due. The zero value is real time, "1x".
type Rate struct {
	multiple float64 // 0 stands for 1
	max      bool
}

// ParseRate reads a multiple of real time ("1x", "60x", "0.5x") or "max".
func ParseRate(text string) (Rate, error) {
	plain := strings.ToLower(strings.TrimSpace(text))
	if plain == "max" {
		return Rate{max: true}, nil
	}
	digits, isMultiple := strings.CutSuffix(strings.Replace(plain, "×", "x", 1), "x")
	value, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	switch {
	case err != nil || !isMultiple:
		return Rate{}, fmt.Errorf("%q is not a rate: write a multiple of real time (1x, 60x, 0.5x) or max", text)
	case !(value >= 1e-3 && value <= 1e9):
		return Rate{}, fmt.Errorf("the rate %q is out of range: use a number from 0.001 to 1000000000, or max", text)
	}
	return Rate{multiple: value}, nil
}

// String returns the rate as ParseRate reads it.
func (r Rate) String() string {
	if r.max {
		return "max"
	}
	return strconv.FormatFloat(r.speed(), 'f', -1, 64) + "x"
}

func (r Rate) speed() float64 {
	if r.multiple == 0 {
		return 1
	}
	return r.multiple
}

// offset returns how long after the start a message is due. It reads no clock
// and keeps no state, so a late message never delays the ones after it.
func (r Rate) offset(due time.Duration) time.Duration {
	if r.max {
		return 0
	}
	return time.Duration(min(float64(due)/r.speed(), math.MaxInt64/2))
}
