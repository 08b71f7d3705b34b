package main

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/tracekit/tracekit/capture"
	"github.com/tracekit/tracekit/internal/base/simtime"
	"github.com/tracekit/tracekit/internal/base/words"
	"github.com/tracekit/tracekit/replay"
)

const (
	barSteps       = 10000
	redrawInterval = 100 * time.Millisecond
	// lineInterval is the time between progress lines in a log.
	lineInterval = 5 * time.Second
)

// progressState is how far one piece of work has come. Its zero value means that none is under way.
type progressState struct {
	bar          *progressbar.ProgressBar
	begun, drawn time.Time
	// The time left is estimated from the first progress that was shown, since a resumed replay does not start at 0.
	firstDone    float64
	firstElapsed time.Duration
}

// progress shows how much is done, from 0 to 1, or negative if that is unknown.
// status is called only when there is something to draw.
func (c *console) progress(done float64, paused bool, status func(elapsed time.Duration) string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := &c.work
	now := time.Now()
	interval := lineInterval
	if c.terminal {
		interval = redrawInterval
	}
	if p.begun.IsZero() {
		p.begun, p.drawn = now, now
	}
	if c.quiet || now.Sub(p.drawn) < interval {
		return
	}
	if paused { // A pause does not count as elapsed.
		p.begun = p.begun.Add(now.Sub(p.drawn))
	}
	p.drawn = now
	elapsed := now.Sub(p.begun)
	if p.firstDone <= 0 {
		p.firstDone = done
		p.firstElapsed = elapsed
	}
	done = min(done, 1)
	text := status(elapsed)
	if paused {
		text = "paused; space resumes"
	} else if done > p.firstDone {
		left := time.Duration(float64(elapsed-p.firstElapsed) * (1 - done) / (done - p.firstDone))
		text += fmt.Sprintf(", %s left", left.Round(time.Second))
	}
	switch {
	case c.terminal:
		p.draw(done, text)
	case done >= 0:
		fmt.Fprintf(os.Stderr, "%3.0f%% %s\n", 100*done, text)
	default:
		fmt.Fprintln(os.Stderr, text)
	}
}

func (p *progressState) draw(done float64, text string) {
	const barColumns = 28 // This includes the percentage and the bar's edges.
	if p.bar == nil {
		steps := barSteps
		if done < 0 {
			steps = -1
		}
		p.bar = progressbar.NewOptions(steps,
			progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetWidth(20),
			progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionUseANSICodes(true),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false),
			progressbar.OptionSetSpinnerChangeInterval(0))
	}
	// A line that wraps cannot be redrawn.
	if width, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && width > barColumns {
		text = text[:min(len(text), width-barColumns-1)]
	}
	p.bar.Describe(text)
	_ = p.bar.Set(min(int(max(done, 0)*barSteps), barSteps-1))
}

func (p *progressState) erase() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}

func (c *console) endProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.work.erase()
	c.work = progressState{}
}

// stepProgress starts to show a step of work by its name.
func (c *console) stepProgress(name string) func(done float64) {
	c.endProgress()
	return func(done float64) { c.progress(done, false, func(time.Duration) string { return name }) }
}

func (c *console) rowProgress(step string, rows int64, done float64) {
	c.progress(done, false, func(time.Duration) string { return step + ", " + words.Count(rows, "row") })
}

func (c *console) messageProgress(step string, messages int64, done float64) {
	c.progress(done, false, func(time.Duration) string { return step + ", " + words.Count(messages, "message") })
}

func (c *console) transferProgress(done, total int64) {
	share := -1.0
	if total > 0 {
		share = float64(done) / float64(total)
	}
	c.progress(share, false, func(elapsed time.Duration) string {
		return words.Bytes(done) + ", " + words.Bytes(perSecond(done, elapsed)) + "/s"
	})
}

func (c *console) captureProgress(p capture.Progress) {
	c.progress(p.Done, false, func(elapsed time.Duration) string {
		now := simtime.Format(p.Now.Truncate(time.Second))
		speed := float64(p.Now-p.Start) / float64(elapsed)
		return fmt.Sprintf("%s, %s, %.0fx", now, words.Count(p.Messages, "message"), speed)
	})
}

func (c *console) replayProgress(p replay.Progress) {
	c.progress(p.Done, p.Paused, messageRate(p.Sent))
}

func (c *console) measureProgress(received int64) {
	if received > 0 {
		c.progress(-1, false, messageRate(received))
	}
}

func messageRate(messages int64) func(elapsed time.Duration) string {
	return func(elapsed time.Duration) string {
		return fmt.Sprintf("%s, %s/s", words.Count(messages, "message"), words.Number(perSecond(messages, elapsed)))
	}
}
