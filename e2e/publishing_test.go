//go:build unix

package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/internal/fixture"
)

// The command fails unless a capture has the digest that its recipe pins.
func TestTheStandardDatasetsAreAsDocumented(t *testing.T) {
	t.Parallel()
	docs := readFile(t, filepath.Join(root, "docs", "standard.md"))
	for name, c := range map[string]struct {
		length time.Duration
		// Each query gives one figure, which must lie between two others.
		queries map[string][2]float64
	}{
		"motorway": {time.Hour, map[string][2]float64{
			"SELECT sum(length_m) FROM roads WHERE edge_id LIKE 'main%' AND lane_index = 0": {19_500, 20_500},
			// The road is full from the first frame, to its far end.
			"SELECT count(*) FROM vehicles WHERE seconds(time) = 7 * 3600 + 1 AND edge_id = 'main_17.7'": {40, 120},
			"SELECT count(*) FROM events WHERE kind = 'stop' AND subject LIKE 'incident%'":               {4, 4},
			// Every incident has a queue behind it, and so has the merge, with no incident.
			`SELECT max(slow) FROM (SELECT avg(v.speed_kmh) slow FROM events e JOIN vehicles v ON v.edge_id = e.edge_id
				AND v.time = e."end" AND metres(v.lat, v.lon, e.lat, e.lon) < 200 WHERE kind = 'stop' GROUP BY subject)`: {0, 40},
			"SELECT min(list_avg(speed_kmh)) FROM loops WHERE loop_id = 'km13.25' AND minute(time) < 40": {0, 55},
		}},
		"city": {time.Hour, map[string][2]float64{
			"SELECT count(DISTINCT signal_id) FROM signals":                                {12, 12},
			"SELECT count(*) FROM events WHERE kind = 'stop' AND subject LIKE 'bus%'":      {80, 130},
			"SELECT count(*) FROM events WHERE kind = 'stop' AND subject LIKE 'incident%'": {2, 2},
		}},
		"minute": {time.Minute, map[string][2]float64{
			"SELECT count(*) FROM events WHERE kind = 'sensor_fault' OR subject LIKE 'incident%'": {2, 2},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dataset := wheel.capture(t, "standard:"+name)
			m := manifest(t, dataset)
			if m.End.Sub(m.Begin) != c.length || !strings.Contains(docs, m.Digest) {
				t.Errorf("it lasts %s, and the docs should have its digest %s", m.End.Sub(m.Begin), m.Digest)
			}
			c.queries["SELECT count(*) FROM events WHERE kind IN ('teleport', 'collision')"] = [2]float64{0, 0}
			for query, want := range c.queries {
				between(t, query, figures(t, query, dataset)[0], want[0], want[1])
			}
		})
	}
}

func TestAStandardDatasetNamesItsSUMO(t *testing.T) {
	debian.tracekit(t).start(t, "capture", "standard:minute", "-o", output(t)).
		exits(t, 1, "so expect another digest", `standard:minute states the digest .* is for SUMO 1\.28 and this is SUMO 1\.1`)
}

// capturedAgain unpacks a pack as a stranger would, and runs its recipe from another folder.
func capturedAgain(t *testing.T, s sumoBuild, pack string) string {
	t.Helper()
	unpacked := output(t)
	need(t, python.program)
	python.ok(t, "-m", "zipfile", "-e", pack, unpacked)
	return s.capture(t, filepath.Join(unpacked, "recipe.yaml"))
}

func TestAPackWithItsScenarioGivesItsDigestElsewhere(t *testing.T) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		// This scenario names its files in each way that SUMO has.
		home := t.TempDir()
		copyFolder(t, filepath.Join(root, "examples", "incident"), filepath.Join(home, "inputs"))
		check(t, os.Rename(filepath.Join(home, "inputs", "loops.add.xml"), filepath.Join(home, "inputs", "straße.add.xml")))
		writeFile(t, filepath.Join(home, "run", "all.add.xml"), `<additional><include href="../inputs/straße.add.xml"/>
			<edgeData id="e" file="edges/out.xml"/><laneData id="l" file="%s/lanes.xml"/></additional>`, home)
		writeFile(t, filepath.Join(home, "run", "my run.sumocfg"), `<configuration><n value="%s/inputs/motorway.net.xml"/>
			<route-files value="replaced.rou.xml"/><additional v='${ADDED}'/><tripinfo-output value="trips/out.xml"/>
			<stop-output value="%[1]s/stops.xml"/></configuration>`, home)
		for _, folder := range []string{"edges", "trips"} {
			check(t, os.Mkdir(filepath.Join(home, "run", folder), 0o777))
		}
		there := s.tracekit(t)
		there.dir, there.env = home, append(there.env, "ADDED=all.add.xml")
		dataset, pack := output(t), output(t)+".zip"
		there.ok(t, "capture", "run/my run.sumocfg", "--sensors", "inputs/sensors.yaml", "--begin", "1m", "--end", "3m",
			"--seed", "5", "-o", dataset, "--", "-r", "inputs/motorway.rou.xml", "--scale=0.5", "--summary-output", filepath.Join(home, "summary.xml"))

		tracekit(t).start(t, "pack", dataset, "--with-scenario", "-o", pack).exits(t, 1, "my run.sumocfg as it was at the capture, is not in")
		listed := there.ok(t, "pack", dataset, "--with-scenario", "--no-truth", "-o", pack)
		matches(t, listed, "scenario/run/my run.sumocfg", "scenario/inputs/straße.add.xml", "Its scenario is .*my run.sumocfg")
		if strings.Contains(listed, "out.xml") || strings.Contains(listed, "sweep.yaml") {
			t.Errorf("it has packed what SUMO does not read:\n%s", listed)
		}
		matches(t, there.ok(t, "pack", pack, "-o", output(t)), "scenario/run/my run.sumocfg")
		link := output(t)
		check(t, os.Symlink(filepath.Join(home, "run"), link))
		there.ok(t, "pack", dataset, "--with-scenario", filepath.Join(link, "my run.sumocfg"), "-o", output(t))

		// No hash tells which of two included files the capture has read.
		for _, folder := range []string{"run", "inputs"} {
			copyFolder(t, filepath.Join(home, folder), filepath.Join(home, "copy", folder))
		}
		writeFile(t, filepath.Join(home, "copy", "inputs", "straße.add.xml"), "<additional/>")
		there.start(t, "pack", dataset, "--with-scenario", "-o", output(t)).exits(t, 1, "they read different files")

		edit(t, filepath.Join(home, "inputs", "motorway.rou.xml"), `probability="0.6"`, `probability="0.5"`)
		there.start(t, "pack", dataset, "--with-scenario", "run/my run.sumocfg", "-o", output(t)).
			exits(t, 1, "lacks motorway.rou.xml as it was at the capture")

		check(t, os.RemoveAll(home))
		sameDigests(t, "the pack's recipe", dataset, capturedAgain(t, s, pack))
	})
}

func TestARealScenarioTravelsInItsPack(t *testing.T) {
	config := filepath.Join(realScenario(t, "bologna"), "run.sumocfg")
	dataset, pack := wheel.capture(t, config, "--end", "90", "--origin", "44.49,11.32"), output(t)+".zip"
	tracekit(t).ok(t, "pack", dataset, "--with-scenario", config, "-o", pack)
	sameDigests(t, "the pack's recipe", dataset, capturedAgain(t, wheel, pack))
}

func TestRepositoriesToolsOpenAPack(t *testing.T) {
	t.Parallel()
	need(t, python.program)
	const title = "yes: \"A\" #1 <road>\n---"
	for name, dataset := range map[string]func(*testing.T) string{
		"simulated": func(t *testing.T) string { return wheel.capture(t, "standard:minute") },
		"real":      func(t *testing.T) string { return fixture.KindsDataset(t, 50).Path() },
	} {
		t.Run(name, func(t *testing.T) {
			pack, folder := output(t)+".zip", output(t)
			tracekit(t).ok(t, "pack", dataset(t), "-o", pack, "--title", title, "--author", "The city; Its university",
				"--license", map[string]string{"simulated": "cc by 4.0", "real": "our own terms"}[name], "--doi", "doi:10.5281/zenodo.1")
			tracekit(t).ok(t, "fetch", pack, "-o", folder)

			offline := python
			offline.env = []string{"HF_HUB_OFFLINE=1", "HF_HOME=" + t.TempDir()}
			found := decode[struct {
				Citation, Title string
				Default         float64
				HuggingFace     map[string]float64 `json:"hugging_face"`
				Croissant       map[string]float64
			}](t, offline.ok(t, filepath.Join("testdata", "load_published.py"), folder))

			offline.dir = folder
			card := readFile(t, filepath.Join(folder, "README.md"))
			matches(t, offline.ok(t, "-c", regexp.MustCompile(`python -c "(.*)"`).FindStringSubmatch(card)[1]), "num_rows: [1-9]")

			want := map[string]float64{}
			for _, pattern := range []string{"/*/part-00000.parquet", "/truth/*/part-00000.parquet"} {
				for _, part := range must(filepath.Glob(folder + pattern)) {
					table := must(filepath.Rel(folder, filepath.Dir(part)))
					want[strings.ReplaceAll(table, "/", "-")] = figures(t, "SELECT count(*) FROM '"+filepath.Dir(part)+"/*.parquet'")[0]
				}
			}
			if len(want) == 0 || !maps.Equal(found.HuggingFace, want) || !maps.Equal(found.Croissant, want) || found.Default == 0 {
				t.Errorf("the loaders find %+v, and DuckDB %v", found, want)
			}
			matches(t, found.Citation, `The city, Its university yes: "A" #1 <road>.*10\.5281/zenodo\.1`)
			matches(t, found.Title, `^yes: "A" #1 <road>.---$`)
		})
	}
}
