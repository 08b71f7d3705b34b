package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/tracekit/tracekit/internal/base/words"
)

const (
	barSteps       = 10000
	redrawInterval = 100 * time.Millisecond
	// lineInterval is the time between progress lines in a log.
	lineInterval = 5 * time.Second
)

// console prints results to standard output, and all else to standard error.
type console struct {
	results  io.Writer
	terminal bool // standard error is one
	said     sync.Map

	mu           sync.Mutex
	bar          *progressbar.ProgressBar
	begun, drawn time.Time
	from         float64       // the first progress shown,
	fromTime     time.Duration // and when
	quiet        bool          // messages scroll over the terminal
	restore      func()
}

func newConsole() *console {
	return &console{results: os.Stdout, terminal: term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb"}
}

// yieldStdout leaves standard output to the messages.
func (c *console) yieldStdout() {
	c.results, c.quiet = os.Stderr, term.IsTerminal(int(os.Stdout.Fd()))
}

// atExit has close undo a change to the terminal.
func (c *console) atExit(restore func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.restore = restore
}

func (c *console) close() {
	c.endProgress()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.restore != nil {
		c.restore()
	}
}

// say prints to standard error, without tearing the progress bar.
func (c *console) say(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bar != nil {
		_ = c.bar.Clear()
	}
	fmt.Fprintln(os.Stderr, "tracekit: "+printableLines(fmt.Sprintf(format, args...)))
}

func (c *console) note(text string) { c.sayOnce("note: " + text) }
func (c *console) warn(text string) { c.sayOnce("warning: " + text) }

// sayOnce keeps many runs or connections from each telling the same.
func (c *console) sayOnce(text string) {
	if _, said := c.said.LoadOrStore(text, true); !said {
		c.say("%s", text)
	}
}

// progress shows how much is done, from 0 to 1, or negative if that is unknown.
// status is called only when there is something to draw.
func (c *console) progress(done float64, paused bool, status func(elapsed time.Duration) string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now, interval := time.Now(), lineInterval
	if c.terminal {
		interval = redrawInterval
	}
	if c.begun.IsZero() {
		c.begun, c.drawn = now, now
	}
	if c.quiet || now.Sub(c.drawn) < interval {
		return
	}
	if paused {
		c.begun = c.begun.Add(now.Sub(c.drawn))
	}
	if c.from <= 0 { // a resumed replay does not start from nothing
		c.from, c.fromTime = done, now.Sub(c.begun)
	}
	c.drawn = now
	elapsed := now.Sub(c.begun)
	text := status(elapsed)
	if done = min(done, 1); paused {
		text = "paused; space resumes"
	} else if done > c.from {
		text += fmt.Sprintf(", %s left", time.Duration(float64(elapsed-c.fromTime)*(1-done)/(done-c.from)).Round(time.Second))
	}
	switch {
	case c.terminal:
		c.draw(done, text)
	case done >= 0:
		fmt.Fprintf(os.Stderr, "%3.0f%% %s\n", 100*done, text)
	default:
		fmt.Fprintln(os.Stderr, text)
	}
}

func (c *console) draw(done float64, text string) {
	const barColumns = 28 // with its percentage and edges
	if c.bar == nil {
		steps := barSteps
		if done < 0 {
			steps = -1
		}
		c.bar = progressbar.NewOptions(steps, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetWidth(20),
			progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false),
			progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionUseANSICodes(true))
	}
	// A line that wraps cannot be redrawn.
	if width, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && width > barColumns {
		text = text[:min(len(text), width-barColumns-1)]
	}
	c.bar.Describe(text)
	_ = c.bar.Set(min(int(max(done, 0)*barSteps), barSteps-1))
}

func (c *console) endProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bar != nil {
		_ = c.bar.Clear()
	}
	c.bar, c.begun, c.from = nil, time.Time{}, 0
}

// print writes a line of results.
func (c *console) print(format string, args ...any) {
	c.endProgress()
	fmt.Fprintln(c.results, printableLines(fmt.Sprintf(format, args...)))
}

func printableLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = words.Printable(line)
	}
	return strings.Join(lines, "\n")
}

func (c *console) printJSON(value any) error {
	c.endProgress()
	encoder := json.NewEncoder(c.results)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// printTable aligns each column to the left or right, as its letter in align says.
func (c *console) printTable(align string, rows [][]string) {
	widths := make([]int, len(align))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			width := widths[i]
			if width == 0 {
				continue
			}
			if align[i] == 'l' {
				width = -width
			}
			fmt.Fprintf(&line, "  %*s", width, cell)
		}
		c.print("%s", strings.TrimRight(line.String(), " "))
	}
}

// perSecond is a rate that is 0 before any time has passed.
func perSecond(count int64, elapsed time.Duration) int64 {
	if elapsed <= 0 {
		return 0
	}
	return int64(float64(count)/elapsed.Seconds() + 0.5)
}

// brief rounds a duration to about three digits.
func brief(d time.Duration) time.Duration {
	unit := time.Microsecond
	for d >= 1000*unit && unit < time.Second {
		unit *= 10
	}
	return d.Round(unit)
}
