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

	"golang.org/x/term"

	"github.com/tracekit/tracekit/internal/base/words"
)

// console prints results to standard output, and all else to standard error.
type console struct {
	results  io.Writer
	terminal bool     // Standard error is a terminal.
	said     sync.Map // It has the notes and warnings that have been printed.
	// warned, if set before the work begins, is told each warning, even one that is not printed again.
	warned func(string)

	mu      sync.Mutex
	work    progressState
	quiet   bool // Messages scroll over the terminal, so there is no room for progress.
	restore func()
}

func newConsole() *console {
	terminal := term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb"
	return &console{results: os.Stdout, terminal: terminal}
}

// yieldStdout leaves standard output to the messages.
func (c *console) yieldStdout() {
	c.results = os.Stderr
	c.quiet = term.IsTerminal(int(os.Stdout.Fd()))
}

// atExit has close undo something, such as a change to the terminal.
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
	c.work.erase()
	fmt.Fprintln(os.Stderr, "tracekit: "+printableLines(fmt.Sprintf(format, args...)))
}

func (c *console) note(text string) { c.sayOnce("note: " + text) }

func (c *console) warn(text string) {
	if c.warned != nil {
		c.warned(text)
	}
	c.sayOnce("warning: " + text)
}

// sayOnce keeps many runs or connections from each telling the same.
func (c *console) sayOnce(text string) {
	_, said := c.said.LoadOrStore(text, true)
	if !said {
		c.say("%s", text)
	}
}

// print writes a line of results.
func (c *console) print(format string, args ...any) {
	c.endProgress()
	fmt.Fprintln(c.results, printableLines(fmt.Sprintf(format, args...)))
}

// printField writes a line of results after its name, in line with the others.
func (c *console) printField(name, format string, args ...any) {
	c.print("%-9s %s", name, fmt.Sprintf(format, args...))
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
