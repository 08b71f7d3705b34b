//go:build unix

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
)

var (
	root    = must(filepath.Abs(".."))
	scratch string // lasts for the whole run
	atExit  []func()
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func TestMain(m *testing.M) {
	scratch = must(os.MkdirTemp("", "tracekit-e2e-"))
	_ = os.Setenv("PATH", filepath.Join(root, ".tools", "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	_ = os.Unsetenv("SUMO_HOME")
	if signal.Ignored(syscall.SIGHUP) { // Under nohup, the programs under test would inherit that, and never hang up.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	status := m.Run()
	for _, stop := range atExit {
		stop()
	}
	_ = os.RemoveAll(scratch)
	os.Exit(status)
}

// need skips a test unless the services are wanted and its programs are there.
func need(tb testing.TB, programs ...string) {
	tb.Helper()
	if os.Getenv("TRACEKIT_SERVICES") == "" {
		tb.Skip("needs real SUMO or Kafka: run make test")
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil && (!filepath.IsAbs(program) || !exists(program)) {
			tb.Skipf("needs %s: see scripts/install", program)
		}
	}
}

var (
	sharedMu sync.Mutex
	shared   = map[string]*sharedPath{}
)

type sharedPath struct {
	once sync.Once
	made bool
}

// once returns a path in the scratch folder, at which the first caller has made something.
func once(tb testing.TB, name string, create func(path string)) string {
	tb.Helper()
	sharedMu.Lock()
	if shared[name] == nil {
		shared[name] = new(sharedPath)
	}
	s, path := shared[name], filepath.Join(scratch, name)
	sharedMu.Unlock()
	s.once.Do(func() { create(path); s.made = true })
	if !s.made {
		tb.Fatalf("%s could not be made; see the first test that needed it", name)
	}
	return path
}

// baseline, while it is set, is another build that runs in place of this one.
var baseline string

// binary builds tracekit as users get it.
func binary(tb testing.TB) string {
	tb.Helper()
	need(tb)
	if baseline != "" {
		return baseline
	}
	return once(tb, "tracekit", func(path string) {
		command{program: "go", dir: root, env: []string{"CGO_ENABLED=0"}}.ok(tb, "build", "-o", path, "./cmd/tracekit")
	})
}

func writeFile(tb testing.TB, path, format string, args ...any) {
	tb.Helper()
	check(tb, os.MkdirAll(filepath.Dir(path), 0o777))
	check(tb, os.WriteFile(path, fmt.Appendf(nil, format, args...), 0o666))
}

func readFile(tb testing.TB, path string) string {
	tb.Helper()
	data, err := os.ReadFile(path)
	check(tb, err)
	return string(data)
}

// output returns a path at which nothing is yet.
func output(tb testing.TB) string { return filepath.Join(tb.TempDir(), "out") }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
