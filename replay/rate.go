package replay

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/base/words"
)

// Rate says when messages are due. The zero value is real time, "1x".
type Rate struct {
	kind  rateKind
	value float64 // 0 stands for 1
}

type rateKind uint8

const (
	multiple rateKind = iota
	perSecond
	unlimited
)

var rateSuffixes = [...]string{multiple: "x", perSecond: "/s"}

// ParseRate reads a multiple of real time ("1x", "0.5x"), messages a second ("5000/s"), or "max".
func ParseRate(text string) (Rate, error) {
	plain := strings.Replace(strings.ToLower(words.Ungroup(strings.TrimSpace(text))), "×", "x", 1)
	if plain == "max" {
		return Rate{kind: unlimited}, nil
	}
	for kind, suffix := range rateSuffixes {
		digits, found := strings.CutSuffix(plain, suffix)
		value, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
		switch {
		case !found || err != nil:
		case value >= 1e-3 && value <= 1e9:
			return Rate{rateKind(kind), value}, nil
		default:
			return Rate{}, fmt.Errorf("the rate %q is out of range: use a number from 0.001 to 1000000000, or max", text)
		}
	}
	return Rate{}, fmt.Errorf("%q is not a rate: write a multiple of real time (1x, 60x, 0.5x), messages a second (5000/s), or max", text)
}

// String returns the rate as ParseRate reads it.
func (r Rate) String() string {
	if r.kind == unlimited {
		return "max"
	}
	return strconv.FormatFloat(cmp.Or(r.value, 1), 'f', -1, 64) + rateSuffixes[r.kind]
}

// forever is longer than any replay, and still safe to add to.
const forever = time.Duration(math.MaxInt64 / 4)

// offset returns how long after the start a message leaves, given its due time
// and how many come before it. It reads no clock and keeps no state, so a late
// message never delays the ones after it.
func (r Rate) offset(due time.Duration, slot int64) time.Duration {
	nanoseconds := float64(due)
	switch r.kind {
	case unlimited:
		return 0
	case perSecond:
		nanoseconds = float64(slot) * float64(time.Second)
	case multiple:
	}
	return time.Duration(min(nanoseconds/cmp.Or(r.value, 1), float64(forever)))
}
