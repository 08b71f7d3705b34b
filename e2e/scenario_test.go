//go:build unix

package e2e

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracekit/tracekit/schema"
)

// sumoBuild is one SUMO to test against.
type sumoBuild struct{ version, folder string }

var (
	wheel  = sumoBuild{"1.28", filepath.Join(root, ".tools", "bin")}
	debian = sumoBuild{"Debian", "/usr/bin"}
)

func (s sumoBuild) program(tb testing.TB, name string) command {
	tb.Helper()
	need(tb, filepath.Join(s.folder, name))
	return command{program: filepath.Join(s.folder, name)}
}

// tracekit finds this SUMO first on its PATH.
func (s sumoBuild) tracekit(tb testing.TB) command {
	tb.Helper()
	s.program(tb, "sumo")
	path := s.folder + string(os.PathListSeparator) + os.Getenv("PATH")
	return command{program: binary(tb), env: []string{"PATH=" + path}}
}

// capture returns the folder of a new dataset.
func (s sumoBuild) capture(tb testing.TB, args ...string) string {
	tb.Helper()
	dir := output(tb)
	s.tracekit(tb).ok(tb, append([]string{"capture", "-o", dir}, args...)...)
	return dir
}

func eachSUMO(t *testing.T, test func(*testing.T, sumoBuild)) {
	for _, s := range []sumoBuild{wheel, debian} {
		t.Run(s.version, func(t *testing.T) {
			s.program(t, "sumo")
			t.Parallel()
			test(t, s)
		})
	}
}

// realScenarios is the folder of the real scenarios. Without it a test skips, and never takes other data.
func realScenarios() string {
	dir := cmp.Or(os.Getenv("TRACEKIT_SCENARIOS"), "../shared/scenarios")
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(root, dir)
	}
	return dir
}

func copyFolder(tb testing.TB, from, to string) string {
	tb.Helper()
	check(tb, os.CopyFS(to, os.DirFS(from)))
	return to
}

// realScenario returns a copy of a real scenario, or skips where there is none.
func realScenario(tb testing.TB, name string) string {
	tb.Helper()
	need(tb)
	from := filepath.Join(realScenarios(), name)
	if !exists(from) {
		tb.Skipf("needs the %s scenario: set TRACEKIT_SCENARIOS", name)
	}
	return copyFolder(tb, from, filepath.Join(tb.TempDir(), name))
}

// scenario is a configuration and its sensors file.
type scenario struct{ dir, config, sensors string }

// args are those of capture.
func (s scenario) args(more ...string) []string {
	return append([]string{s.config, "--sensors", s.sensors}, more...)
}

// builtIn returns a copy of the demo's scenario.
func builtIn(tb testing.TB) scenario {
	dir := copyFolder(tb, filepath.Join(root, "internal", "demo", "scenario"), filepath.Join(tb.TempDir(), "motorway"))
	return scenario{dir, filepath.Join(dir, "motorway.sumocfg"), filepath.Join(dir, "sensors.yaml")}
}

// longBuiltIn is the demo's scenario run for twice as long, so no capture of it equals the bundled dataset.
func longBuiltIn(tb testing.TB) scenario {
	sc := builtIn(tb)
	edit(tb, sc.config, `<end value="600"/>`, `<end value="1200"/>`)
	edit(tb, filepath.Join(sc.dir, "motorway.rou.xml"), `end="600"`, `end="1200"`)
	return sc
}

// m50 returns an hour of the M50 with low or high traffic, or skips where there is none.
func m50(tb testing.TB, traffic string) scenario {
	tb.Helper()
	dir := realScenario(tb, "m50")
	return scenario{dir, filepath.Join(dir, traffic+".sumocfg"), filepath.Join(dir, "sensors.yaml")}
}

// simulation is one scenario in one SUMO. The tests share its captures.
type simulation struct {
	sumoBuild
	name     string
	scenario func(testing.TB) scenario
}

func (s sumoBuild) onBuiltIn() simulation { return simulation{s, "built-in", longBuiltIn} }

func (s sumoBuild) onM50() simulation {
	return simulation{s, "M50", func(tb testing.TB) scenario { return m50(tb, "low") }}
}

// eachScenario runs a test on the built-in scenario, and again on the M50, which skips where there is none.
func (s sumoBuild) eachScenario(t *testing.T, test func(*testing.T, simulation)) {
	for _, sim := range []simulation{s.onBuiltIn(), s.onM50()} {
		t.Run(sim.name, func(t *testing.T) { test(t, sim) })
	}
}

// eachSimulation runs a test on each scenario in each SUMO.
func eachSimulation(t *testing.T, test func(*testing.T, simulation)) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) { s.eachScenario(t, test) })
}

// clean returns the shared capture without noise. Beside it, with .loops.xml
// added to the name, is SUMO's own loop output of that run.
func (s simulation) clean(tb testing.TB) string {
	tb.Helper()
	// Both may skip. Inside once, that would fail every later caller.
	program, sc := s.tracekit(tb), s.scenario(tb)
	return once(tb, "clean-"+s.name+"-"+s.version, func(path string) {
		edit(tb, filepath.Join(sc.dir, "loops.add.xml"), "NUL", path+".loops.xml")
		program.ok(tb, append([]string{"capture"}, sc.args("--noise", "none", "-o", path)...)...)
	})
}

// noisy is the same traffic as clean, with the default noise.
func (s simulation) noisy(tb testing.TB) string {
	tb.Helper()
	clean := s.clean(tb)
	return once(tb, "noisy-"+s.name+"-"+s.version, func(path string) {
		tracekit(tb).ok(tb, "capture", "--from", clean, "-o", path)
	})
}

// noisy is for tests that need some large dataset. It is always of the built-in scenario.
func (s sumoBuild) noisy(tb testing.TB) string { return s.onBuiltIn().noisy(tb) }

func manifest(tb testing.TB, dataset string) schema.Manifest {
	tb.Helper()
	return decode[schema.Manifest](tb, readFile(tb, filepath.Join(dataset, "manifest.json")))
}

// running returns the ids of the processes whose command line holds some text.
func running(tb testing.TB, text string) []string {
	tb.Helper()
	listing, err := exec.CommandContext(tb.Context(), "ps", "-eww", "-o", "pid=,args=").Output()
	check(tb, err)
	var ids []string
	for line := range strings.Lines(string(listing)) {
		if strings.Contains(line, text) {
			ids = append(ids, strings.Fields(line)[0])
		}
	}
	return ids
}

func edit(tb testing.TB, path, old, replacement string) {
	tb.Helper()
	text := readFile(tb, path)
	if !strings.Contains(text, old) {
		tb.Fatalf("%s lacks %q", path, old)
	}
	writeFile(tb, path, "%s", strings.ReplaceAll(text, old, replacement))
}
