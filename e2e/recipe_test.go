//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestARecipeHoldsACaptureToItsDigest(t *testing.T) {
	sc := incident(t)
	flagged := wheel.capture(t, sc.args("--begin", "30", "--end", "2m", "--seed", "7", "--date", "2022-04-05", "--", "--scale", "0.5")...)
	digest, recipe := manifest(t, flagged).Digest, filepath.Join(sc.dir, "recipe.yaml")
	printed := strings.ReplaceAll(tracekit(t).ok(t, "sensors", flagged), "\n", "\n  ")
	matches(t, printed, "--seed 7 --date 2022-04-05 --begin 00:00:30 --end 00:02:00 -- --scale 0.5")
	writeFile(t, recipe, "scenario: motorway.sumocfg\nbegin: 30\nend: 2m\nseed: 7\ndate: 2022-04-05\nsumo_args: [--scale, 0.5]\n"+
		"about: {title: Blocked}\nsumo_version: 1.28\ndigest: %s\nsensors:\n  %s", digest, printed)
	if m := manifest(t, wheel.capture(t, recipe)); m.Digest != digest || m.About.Title != "Blocked" {
		t.Errorf("the recipe gives %s, called %q, and the flags %s", m.Digest, m.About.Title, digest)
	}

	debian.tracekit(t).start(t, "capture", recipe, "-o", output(t)).
		exits(t, 1, "states the digest "+digest, `the recipe is for SUMO 1\.28 and this is SUMO 1\.1`)
	wheel.tracekit(t).start(t, "capture", recipe, "--seed", "8", "-o", output(t)).exits(t, 0, "digest is not checked")
	edit(t, filepath.Join(sc.dir, "motorway.rou.xml"), `probability="0.6"`, `probability="0.5"`)
	wheel.tracekit(t).start(t, "capture", recipe, "-o", output(t)).exits(t, 1, "the scenario or the sensors have changed")
}

func TestASweepRunsSUMOOnce(t *testing.T) {
	sc, dir, out := incident(t), t.TempDir(), output(t)
	runs := filepath.Join(dir, "runs")
	writeFile(t, filepath.Join(dir, "sumo"), "#!/bin/sh\necho run >> '%s'\nexec '%s' \"$@\"\n", runs, wheel.program(t, "sumo").program)
	check(t, os.Chmod(filepath.Join(dir, "sumo"), 0o755))
	counted := sumoBuild{folder: dir}.tracekit(t)
	matches(t, counted.ok(t, "capture", filepath.Join(sc.dir, "sweep.yaml"), "--end", "3m", "-o", out), "45 datasets from one simulation")
	if got := readFile(t, runs); got != "run\n" {
		t.Errorf("SUMO ran %d times", strings.Count(got, "\n"))
	}
	index := "'" + out + "/index.csv'"
	n := figures(t, "SELECT count(*), count(DISTINCT digest), count(DISTINCT (seed, \"probes.share\", \"periods.probes\")) FROM "+index)
	// In so few vehicles, a share of 2% may have no more probes than one of 1%, and so the same digest.
	if entries := len(must(os.ReadDir(out))); n[0] != 45 || n[1] < 36 || n[2] != 45 || entries != 46 {
		t.Errorf("the index has %v rows, digests and combinations, and the folder %d entries", n, entries)
	}

	row := duck(t, `SELECT dataset, digest FROM `+index+` WHERE seed = 2 AND "probes.share" = '5%' AND "periods.probes" = '30s'`)[0]
	edit(t, sc.sensors, "share: 20%", "share: 5%")
	edit(t, sc.sensors, "probes: 10s", "probes: 30s")
	sameDigests(t, "a variant", filepath.Join(out, row[0]), wheel.capture(t, sc.args("--seed", "2", "--end", "3m")...))
	tracekit(t).ok(t, "verify", filepath.Join(out, row[0]), "--digest", row[1])
}

func TestASweepOfPeriods(t *testing.T) {
	sc, out := builtIn(t), output(t)
	recipe := filepath.Join(sc.dir, "recipe.yaml")
	writeFile(t, recipe, "scenario: motorway.sumocfg\nbegin: 11\nend: 100\nvary: {period: [1.5s, 4s]}")
	index := decode[[]struct{ Dataset, Digest string }](t, wheel.tracekit(t).ok(t, "capture", recipe, "-o", out, "--json"))
	automatic := wheel.tracekit(t).ok(t, "sensors", sc.config)
	for i, period := range []string{"1.5s", "4s"} {
		writeFile(t, sc.sensors, "period: %s\n%s", period, automatic)
		sameDigests(t, "the period "+period, filepath.Join(out, index[i].Dataset), wheel.capture(t, sc.args("--begin", "11", "--end", "100")...))
	}

	wheel.tracekit(t).start(t, "capture", recipe, "-o", out).exits(t, 1, "already exists")
	wheel.tracekit(t).ok(t, "capture", recipe, "-o", out, "--force")
	for _, dir := range []string{".", index[1].Dataset, "simulation.tmp"} {
		notes := filepath.Join(out, dir, "notes.txt")
		writeFile(t, notes, "mine")
		wheel.tracekit(t).start(t, "capture", recipe, "-o", out, "--force").exits(t, 1, "holds notes.txt")
		check(t, os.Remove(notes))
	}
	check(t, os.Remove(filepath.Join(out, "index.csv")))
	wheel.tracekit(t).start(t, "capture", recipe, "-o", out).exits(t, 1, "a sweep that broke off")
	writeFile(t, filepath.Join(out, "index.csv"), "mine")
	wheel.tracekit(t).start(t, "capture", recipe, "-o", out, "--force").exits(t, 1, "holds index.csv")

	// No vehicle has reached the cameras by then, and a pipe can be read only once.
	piped := wheel.tracekit(t)
	piped.stdin = automatic
	writeFile(t, recipe, "scenario: motorway.sumocfg\nsensors: gone.yaml\nbegin: 4\nend: 8\nvary: {seed: [1, 2]}")
	early := output(t)
	piped.ok(t, "capture", recipe, "--sensors", "/dev/stdin", "--begin", "0", "-o", early)
	if m := manifest(t, filepath.Join(early, "2_seed-2")); !m.Begin.Equal(m.Date) {
		t.Errorf("under --begin 0 it begins at %s", m.Begin)
	}

	writeFile(t, recipe, "scenario: motorway.sumocfg\nvary: {periods.probes: [2s, 2.5s]}")
	refused := output(t)
	wheel.tracekit(t).start(t, "capture", recipe, "-o", refused).exits(t, 1, "with periods.probes 2.5s: .* not a multiple")
	if exists(refused) {
		t.Error("a refused sweep has left its folder")
	}
}
