//go:build unix

package e2e

import (
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tracekit/tracekit/internal/base/simtime"
)

// endless returns the built-in scenario with light traffic for a week.
func endless(t *testing.T) scenario {
	sc := builtIn(t)
	edit(t, sc.config, `<end value="600"/>`, `<end value="604800"/>`)
	edit(t, filepath.Join(sc.dir, "motorway.rou.xml"), `end="600"`, `end="604800"`)
	edit(t, filepath.Join(sc.dir, "motorway.rou.xml"), `probability="0.42"`, `probability="0.1"`)
	return sc
}

// checkKept demands an incomplete dataset that equals a capture meant to end there, and that replays.
func checkKept(t *testing.T, s sumoBuild, sc scenario, dataset, stderr string) {
	t.Helper()
	m := manifest(t, dataset)
	end := simtime.Format(m.End.Sub(m.Date))
	if m.Complete || m.End.Sub(m.Begin) < 5*time.Minute {
		t.Errorf("complete: %t, up to %s", m.Complete, end)
	}
	if stderr != "" {
		matches(t, stderr, "kept 00:00:00 to "+end+`, [\d,]+ messages`)
	}
	sameDigests(t, "what was kept", dataset, s.capture(t, sc.args("--end", end)...))
	between(t, "messages replayed", float64(expected(t, dataset).count()), float64(m.Messages()), float64(m.Messages()))
	eventually(t, "SUMO is gone", func() bool { return len(running(t, sc.config)) == 0 })
}

func awaitParts(t *testing.T, dataset string) {
	t.Helper()
	eventually(t, "the first parts are closed", func() bool { return exists(filepath.Join(dataset, "manifest.json")) })
}

// sumoOf returns the id of the SUMO that runs a scenario, behind any wrapper.
func sumoOf(t *testing.T, sc scenario) int {
	ids := running(t, "--configuration-file "+sc.config)
	listing := command{program: "ps"}.ok(t, "-o", "pid=,comm=", "-p", strings.Join(ids, ","))
	for line := range strings.Lines(listing) {
		if id := strings.Fields(line)[0]; !strings.Contains(readFile(t, "/proc/"+id+"/cmdline"), "python\x00") {
			return must(strconv.Atoi(id))
		}
	}
	t.Fatalf("no SUMO among:\n%s", listing)
	return 0
}

func TestEarlyEndingsKeepWhatWasCaptured(t *testing.T) {
	need(t, "/proc/self/exe")
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		for name, c := range map[string]struct {
			end    func(*process, scenario)
			status int
			says   string
		}{
			"Ctrl-C":  {func(p *process, _ scenario) { p.signal(syscall.SIGINT) }, 130, "interrupted"},
			"SIGTERM": {func(p *process, _ scenario) { p.signal(syscall.SIGTERM) }, 130, "interrupted"},
			"SIGHUP":  {func(p *process, _ scenario) { p.signal(syscall.SIGHUP) }, 130, "interrupted"},
			"kill -9": {func(p *process, _ scenario) { p.signal(syscall.SIGKILL) }, -1, ""},
			"dead SUMO": {
				func(_ *process, sc scenario) { _ = syscall.Kill(sumoOf(t, sc), syscall.SIGKILL) },
				1,
				"SUMO stopped before the end",
			},
			"Ctrl-C with a hung SUMO": {func(p *process, sc scenario) {
				_ = syscall.Kill(sumoOf(t, sc), syscall.SIGSTOP)
				p.signal(syscall.SIGINT)
			}, 130, "interrupted"},
		} {
			t.Run(name, func(t *testing.T) {
				sc, dataset := endless(t), output(t)
				p := s.tracekit(t).start(t, append([]string{"capture"}, sc.args("-o", dataset)...)...)
				awaitParts(t, dataset)
				c.end(p, sc)
				stderr := p.exits(t, c.status, c.says).stderr.String()
				if c.says == "" {
					stderr = ""
				}
				checkKept(t, s, sc, dataset, stderr)
			})
		}
	})
}

func TestFullDiskKeepsTheClosedParts(t *testing.T) {
	need(t, "unshare")
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		sc, disk, dataset := endless(t), t.TempDir(), output(t)
		shell := s.tracekit(t)
		shell.program = "unshare"
		// The small disk exists only for this shell, which copies out what was kept.
		script := `mount -t tmpfs -o size=2m tmpfs "$1" || exit 77; "${@:3}" -o "$1/full"; ` +
			`status=$?; cp -r "$1/full" "$2"; exit $status`
		unshare := []string{"--map-root-user", "--mount", "bash", "-c", script, "-", disk, dataset, binary(t), "capture"}
		p := shell.start(t, append(unshare, sc.args()...)...)
		<-p.done
		if !exists(dataset) && !strings.Contains(p.stderr.String(), "tracekit:") {
			t.Skipf("cannot mount a small disk: %s", p.stderr.String())
		}
		checkKept(t, s, sc, dataset, p.exits(t, 1, "disk .* is full").stderr.String())
		if litter := must(filepath.Glob(filepath.Join(dataset, "*", ".*"))); len(litter) > 0 {
			t.Errorf("left %v", litter)
		}
	})
}

func TestGUI(t *testing.T) {
	need(t, "Xvfb", "xdotool")
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		screen := command{program: "Xvfb"}.start(t, "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "800x600x24")
		defer func() { screen.signal(syscall.SIGTERM); <-screen.done }()
		eventually(t, "the screen is up", func() bool { return strings.Contains(screen.stdout.String(), "\n") })
		gui := s.tracekit(t)
		gui.env = append(gui.env, "DISPLAY=:"+strings.TrimSpace(screen.stdout.String()), "HOME="+t.TempDir())

		sc, watched := endless(t), output(t)
		gui.ok(t, append([]string{"capture"}, sc.args("--gui", "--end", "60", "-o", watched)...)...)
		sameDigests(t, "the GUI", watched, s.capture(t, sc.args("--end", "60")...))

		dataset := output(t)
		p := gui.start(t, append([]string{"capture"}, sc.args("--gui", "-o", dataset)...)...)
		awaitParts(t, dataset)
		command{program: "xdotool", env: gui.env}.ok(t, "mousemove", "300", "300", "click", "1", "key", "ctrl+q")
		checkKept(t, s, sc, dataset, p.exits(t, 1, "SUMO was closed before the end").stderr.String())
	})
}
