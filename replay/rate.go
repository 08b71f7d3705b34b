package replay

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/internal/filter"
)

// Rate says when messages are due. The zero value is real time, "1x".
type Rate struct {
	kind rateKind
	// value is the rate in the long run. Here 0 stands for 1.
	value float64
	// steps is nil for a steady rate.
	steps *rateSteps
}

type rateKind uint8

const (
	multiple rateKind = iota
	perSecond
	unlimited
)

var rateSuffixes = [...]string{multiple: "x", perSecond: "/s"}

// ParseRate reads a multiple of real time ("1x", "0.5x"), messages a second ("5000/s"), or "max".
//
// It also reads a rate that changes over wall-clock time: a ramp ("1x..60x:10m"), or steps and ramps with commas
// between them ("1x:1m,60x:10s,1x"). The last rate stays, unless the list ends with ",repeat".
func ParseRate(text string) (Rate, error) {
	if !strings.Contains(text, ":") && !strings.Contains(text, "..") {
		return parseSteady(text, false)
	}
	plain := strings.NewReplacer(" ", "", "×", "x").Replace(strings.ToLower(strings.TrimSpace(text)))
	rate, err := parseSteps(plain)
	if err != nil {
		return Rate{}, err
	}
	return rate, nil
}

func parseSteady(text string, mayBeZero bool) (Rate, error) {
	plain := strings.Replace(strings.ToLower(words.Ungroup(strings.TrimSpace(text))), "×", "x", 1)
	if plain == "max" {
		return MaxRate(), nil
	}
	for kind, suffix := range rateSuffixes {
		digits, found := strings.CutSuffix(plain, suffix)
		value, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
		switch {
		case !found || err != nil:
		case value >= 1e-3 && value <= 1e9, value == 0 && mayBeZero:
			return Rate{kind: rateKind(kind), value: value}, nil
		default:
			return Rate{}, fmt.Errorf("the rate %q is out of range: "+
				"use a number from 0.001 to 1000000000, or max", text)
		}
	}
	return Rate{}, fmt.Errorf("%q is not a rate: write a multiple of real time (1x, 60x, 0.5x), "+
		"messages a second (5000/s), max, a ramp (1x..60x:10m) or steps (1x:1m,60x:10s,repeat)", text)
}

// MaxRate returns the rate "max", at which messages leave as fast as the sink takes them.
func MaxRate() Rate { return Rate{kind: unlimited} }

// IsMax reports whether the rate is "max".
func (r Rate) IsMax() bool { return r.kind == unlimited }

// Multiple returns the multiple of real time, such as 60 for "60x", or false for another kind of rate.
func (r Rate) Multiple() (float64, bool) {
	if r.kind != multiple || r.steps != nil {
		return 0, false
	}
	return cmp.Or(r.value, 1), true
}

// PerSecond returns the messages a second, such as 5000 for "5000/s", or false for another kind of rate.
func (r Rate) PerSecond() (float64, bool) {
	if r.kind != perSecond || r.steps != nil {
		return 0, false
	}
	return r.value, true
}

// String returns the rate as ParseRate reads it.
func (r Rate) String() string {
	if r.kind == unlimited {
		return "max"
	}
	if r.steps != nil {
		return r.steps.text
	}
	return strconv.FormatFloat(cmp.Or(r.value, 1), 'f', -1, 64) + rateSuffixes[r.kind]
}

// lasting returns the steady rate that this one comes to in the long run. Estimates go by it.
func (r Rate) lasting() Rate { return Rate{kind: r.kind, value: r.value} }

const forever = filter.Forever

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
	if r.steps != nil {
		nanoseconds = math.Round(r.steps.secondsFor(nanoseconds/1e9, r.value) * 1e9)
	} else {
		nanoseconds /= cmp.Or(r.value, 1)
	}
	return time.Duration(min(nanoseconds, float64(forever)))
}
