//go:build unix

package e2e

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// commandTimeout ends whatever hangs. No test relies on it to pass.
const commandTimeout = 15 * time.Minute

type command struct {
	program, dir string
	env          []string
	stdin        string
}

func tracekit(tb testing.TB) command { return command{program: binary(tb)} }

// syncBuffer can be read while a process writes to it.
type syncBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}

type process struct {
	cmd            *exec.Cmd
	stdout, stderr syncBuffer
	done           chan struct{}
	took           time.Duration
}

// start runs a program in the background, and ends it with the test.
func (c command) start(tb testing.TB, args ...string) *process {
	tb.Helper()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(tb.Context()), commandTimeout)
	p := &process{cmd: exec.CommandContext(ctx, c.program, args...), done: make(chan struct{})}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdin = c.dir, append(os.Environ(), c.env...), strings.NewReader(c.stdin)
	p.cmd.Stdout, p.cmd.Stderr = &p.stdout, &p.stderr
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.cmd.Cancel = func() error { p.signal(syscall.SIGKILL); return nil }
	p.cmd.WaitDelay = time.Second
	began := time.Now()
	tb.Cleanup(cancel)
	check(tb, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait()
		p.took = time.Since(began)
		close(p.done)
	}()
	tb.Cleanup(func() { cancel(); <-p.done })
	return p
}

// signal reaches the process's group, as a terminal's Ctrl-C does.
func (p *process) signal(s syscall.Signal) { _ = syscall.Kill(-p.cmd.Process.Pid, s) }

// isRunning fails the test if the process has ended.
func (p *process) isRunning(tb testing.TB) {
	tb.Helper()
	select {
	case <-p.done:
		tb.Fatalf("%v has ended:\n%s", p.cmd.Args, p.stderr.String())
	default:
	}
}

// exits waits for a status, and for standard error to match some patterns.
func (p *process) exits(tb testing.TB, status int, patterns ...string) *process {
	tb.Helper()
	<-p.done
	if got := p.cmd.ProcessState.ExitCode(); got != status {
		tb.Fatalf("%v exited %d, want %d\n%s%.2000s", p.cmd.Args, got, status, p.stderr.String(), p.stdout.String())
	}
	matches(tb, p.stderr.String(), patterns...)
	if strings.Contains(p.stderr.String(), "goroutine ") {
		tb.Errorf("%v printed a stack:\n%s", p.cmd.Args, p.stderr.String())
	}
	return p
}

func matches(tb testing.TB, text string, patterns ...string) {
	tb.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			tb.Errorf("no match for %q in:\n%.3000s", pattern, text)
		}
	}
}

// ok runs a program that must succeed, and returns its standard output.
func (c command) ok(tb testing.TB, args ...string) string {
	tb.Helper()
	return c.start(tb, args...).exits(tb, 0).stdout.String()
}

func decode[T any](tb testing.TB, text string) (value T) {
	tb.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		tb.Fatalf("%v in %.500s", err, text)
	}
	return value
}

func eventually(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting until %s", what)
		}
	}
}

// duck runs SQL in DuckDB, with a view of each table of some datasets: the
// first's as loops to roads, the second's as loops2 to roads2.
func duck(tb testing.TB, query string, datasets ...string) [][]string {
	tb.Helper()
	need(tb, "duckdb")
	var script strings.Builder
	script.WriteString("SET TimeZone = 'UTC';")
	for i, dataset := range datasets {
		for _, table := range []string{
			"loops", "cameras", "tolls", "probes", "plates", "radars", "signals",
			"truth/vehicles", "truth/passages", "truth/crossings", "truth/events", "truth/roads",
		} {
			if exists(dataset + "/" + table) {
				view := strings.TrimPrefix(table, "truth/") + []string{"", "2"}[i]
				script.WriteString("CREATE VIEW " + view + " AS FROM '" + dataset + "/" + table + "/*.parquet';")
			}
		}
	}
	// metres_east and metres_north are the offset from the first position to the second, on WGS84.
	script.WriteString(`CREATE MACRO w(lat) AS 1 - 0.00669437999014 * sin(radians(lat)) ** 2;
		CREATE MACRO metres_east(a, b, c, d) AS radians(d - b) * cos(radians((a + c) / 2)) * 6378137 / sqrt(w(a));
		CREATE MACRO metres_north(a, b, c, d) AS radians(c - a) * 6335439.327 / w(a) ** 1.5;
		CREATE MACRO metres(a, b, c, d) AS sqrt(metres_east(a, b, c, d) ** 2 + metres_north(a, b, c, d) ** 2);
		CREATE MACRO seconds(t) AS epoch(t) - epoch(DATE '2020-01-01');`)
	printed := command{program: "duckdb", stdin: script.String() + query + ";"}.ok(tb, "-bail", "-csv", "-noheader")
	rows, err := csv.NewReader(strings.NewReader(printed)).ReadAll()
	check(tb, err)
	return rows
}

// figures is duck for a query that gives one row of numbers.
func figures(tb testing.TB, query string, datasets ...string) []float64 {
	tb.Helper()
	var numbers []float64
	for _, field := range duck(tb, query, datasets...)[0] {
		number, err := strconv.ParseFloat(field, 64)
		if err != nil {
			tb.Fatalf("%s gave %q", query, field)
		}
		numbers = append(numbers, number)
	}
	return numbers
}

func between(tb testing.TB, what string, got, least, most float64) {
	tb.Helper()
	tb.Logf("%s: %.6g", what, got)
	if !(got >= least && got <= most) {
		tb.Errorf("%s is %g, want %g to %g", what, got, least, most)
	}
}
