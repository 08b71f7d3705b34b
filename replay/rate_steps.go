package replay

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/base/simtime"
)

const (
	maxSteps      = 1000
	maxStepLength = 366 * 24 * time.Hour
)

// rateSteps is a rate that changes over time. What it adds up to is called work: seconds of the data's time for
// a multiple, and otherwise messages.
type rateSteps struct {
	text    string
	steps   []rateStep
	repeats bool
	// work and seconds are those of all the steps together.
	work, seconds float64
}

// rateStep goes evenly from one rate to another, which may be the same.
type rateStep struct{ from, to, seconds float64 }

func (s rateStep) work() float64 { return (s.from + s.to) / 2 * s.seconds }

// secondsFor returns how long the step takes for some of its work.
func (s rateStep) secondsFor(work float64) float64 {
	if work == 0 {
		return 0
	}
	// This form of the quadratic formula also holds where the rate does not change.
	reached := math.Sqrt(max(0, s.from*s.from+2*(s.to-s.from)*work/s.seconds))
	return 2 * work / (s.from + reached)
}

// parseSteps reads RATE:TIME and RATE..RATE:TIME with commas between them, and then perhaps RATE or "repeat".
func parseSteps(text string) (Rate, error) {
	r := Rate{kind: unlimited, steps: &rateSteps{text: text}}
	// Each step is cut at its colon first, since a rate may have commas of its own, as in 5,000/s.
	for rest := text; rest != ""; {
		rates, after, timed := strings.Cut(rest, ":")
		if !timed {
			return r, r.endWith(rates)
		}
		var length string
		length, rest, _ = strings.Cut(after, ",")
		if err := r.addStep(rates, length); err != nil {
			return r, err
		}
	}
	return r, r.checkLasting()
}

func (r *Rate) addStep(rates, length string) error {
	first, last, isRamp := strings.Cut(rates, "..")
	if !isRamp {
		last = first
	}
	if strings.HasPrefix(last, ".") {
		return errors.New("a ramp has two dots between its rates, as in 1x..60x:10m or 1x..0.5x:10m")
	}
	from, err := r.parseLevel(first)
	if err != nil {
		return err
	}
	to, err := r.parseLevel(last)
	if err != nil {
		return err
	}
	d, err := simtime.Parse(length)
	s := r.steps
	switch {
	case err != nil || d <= 0 || d > maxStepLength:
		return fmt.Errorf("%q is not the length of a step: write a time of up to a year, as in %s:30s", length, rates)
	case len(s.steps) == maxSteps:
		return fmt.Errorf("a rate can have up to %d steps: for a pattern that recurs, end with repeat", maxSteps)
	}
	step := rateStep{from, to, d.Seconds()}
	s.steps = append(s.steps, step)
	s.work += step.work()
	s.seconds += step.seconds
	r.value = to
	return nil
}

// parseLevel reads one of the rates of the steps, which may be zero. The first decides the kind.
func (r *Rate) parseLevel(text string) (float64, error) {
	level, err := parseSteady(text, true)
	switch {
	case err != nil:
		return 0, err
	case level.IsMax():
		return 0, errors.New("max cannot be a step: write a high rate in its place")
	case r.kind != unlimited && r.kind != level.kind:
		return 0, errors.New("the steps mix multiples and messages a second: write all with x, or all with /s")
	}
	r.kind = level.kind
	return level.value, nil
}

// endWith reads what follows the last step.
func (r *Rate) endWith(text string) (err error) {
	switch s := r.steps; {
	case strings.Contains(text, ".."):
		return fmt.Errorf("a ramp needs a length, as in %s:10m", text)
	case text == "repeat":
		s.repeats = true
		r.value = s.work / s.seconds
	default:
		r.value, err = r.parseLevel(text)
	}
	if err != nil {
		return err
	}
	return r.checkLasting()
}

func (r *Rate) checkLasting() error {
	if r.value == 0 {
		return errors.New("the rate would stay at zero for ever: end with a higher one, or with repeat")
	}
	return nil
}

// secondsFor returns how long some work takes. Past the steps, or before them, the rate is lasting.
func (s *rateSteps) secondsFor(work, lasting float64) (seconds float64) {
	if work < 0 {
		return work / lasting
	}
	if s.repeats {
		rounds := math.Floor(work / s.work)
		seconds = rounds * s.seconds
		work = max(0, work-rounds*s.work)
	}
	for _, step := range s.steps {
		if work < step.work() {
			return seconds + step.secondsFor(work)
		}
		work -= step.work()
		seconds += step.seconds
	}
	return seconds + work/lasting
}
