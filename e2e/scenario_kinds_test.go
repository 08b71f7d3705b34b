//go:build unix

package e2e

import (
	"encoding/xml"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// plainScenario builds a network from nodes and edges, and returns the .sumocfg file that runs some routes on it.
func plainScenario(t *testing.T, s sumoBuild, nodes, edges, routes string) string {
	t.Helper()
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "n.nod.xml"), "<nodes>%s</nodes>", nodes)
	writeFile(t, filepath.Join(dir, "n.edg.xml"), "<edges>%s</edges>", edges)
	writeFile(t, filepath.Join(dir, "n.rou.xml"), "<routes>%s</routes>", routes)
	netconvert := s.program(t, "netconvert")
	netconvert.dir = dir
	netconvert.ok(t, "-X", "never", "-n", "n.nod.xml", "-e", "n.edg.xml", "-o", "n.net.xml",
		"--offset.disable-normalization")
	config := filepath.Join(dir, "n.sumocfg")
	writeFile(t, config, `<configuration><net-file value="n.net.xml"/><route-files value="n.rou.xml"/></configuration>`)
	return config
}

func beside(path, name string) string { return filepath.Join(filepath.Dir(path), name) }

func wantRow(t *testing.T, query, dataset string, want ...string) {
	t.Helper()
	if got := duck(t, query, dataset)[0]; !slices.Equal(got, want) {
		t.Errorf("%s gives %q, want %q", query, got, want)
	}
}

func TestSignalsDetectorsAreNotTheScenariosOwn(t *testing.T) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		config := plainScenario(t, s,
			`<node id="a" x="0" y="0"/><node id="b" x="800" y="0"/>
				<node id="w" x="300" y="300"/><node id="n" x="400" y="400"/>
			<node id="e" x="500" y="300"/><node id="the_light" x="400" y="300" type="traffic_light" tlType="actuated"/>`,
			`<edge id="main" from="a" to="b" numLanes="3" speed="33"/><edge id="in1" from="w" to="the_light" speed="8"/>
			<edge id="in2" from="n" to="the_light" speed="8"/><edge id="out" from="the_light" to="e" speed="8"/>`,
			`<flow id="car" from="main" to="main" end="40" number="20"/>
				<flow id="local" from="in1" to="out" end="40" number="3"/>`)
		const totals = `SELECT string_agg(DISTINCT loop_id), sum(list_sum(counts)) FROM loops`
		wantRow(t, totals, s.capture(t, config, "--noise", "none"), "loop main", "20")

		// A sensors file may still name them.
		sensors := beside(config, "sensors.yaml")
		writeFile(t, sensors, "loops: [{id: light, detectors: [the_light_0_D0.0, the_light_0_D1.0]}]")
		wantRow(t, totals, s.capture(t, config, "--sensors", sensors, "--noise", "none"), "light", "3")

		own := beside(config, "own.add.xml")
		writeFile(t, own,
			`<additional><inductionLoop id="own_0_D0.0" lane="out_0" pos="20" period="60" file="NUL"/></additional>`)
		_, address := s.serve(t, "-c", config, "-a", own)
		wantRow(t, totals, s.capture(t, "--attach", address, "--noise", "none"), "own_0_D0.0", "3")
	})
}

const (
	corridorNodes = `<node id="r1" x="0" y="0"/><node id="r2" x="600" y="0"/>
		<node id="t1" x="0" y="20"/><node id="t2" x="600" y="20"/>
		<node id="w1" x="0" y="40"/><node id="w2" x="600" y="40"/>
		<node id="s1" x="0" y="-20"/><node id="s2" x="600" y="-20"/>`
	corridorTracks = `<edge id="track" from="t1" to="t2" allow="rail rail_electric" speed="40"/>
		<edge id="canal" from="w1" to="w2" allow="ship"/>`
	corridorRoads = `<edge id="road" from="r1" to="r2" speed="14"/>
		<edge id="tramway" from="s1" to="s2" allow="tram" speed="14"/>`
	corridorRoutes = `<vType id="train" vClass="rail"/><vType id="tram" vClass="tram"/><vType id="ship" vClass="ship"/>
		<trip id="car" depart="0" from="road" to="road"/>
		<trip id="tram" type="tram" depart="0" from="tramway" to="tramway"/>
		<trip id="train" type="train" depart="0" from="track" to="track"/>
		<trip id="ship" type="ship" depart="0" from="canal" to="canal"/>`
	corridorSensors = `cameras:
  - {id: all round, at: {x: 300, y: 0}, fov: 360}
  - {id: on the track, at: {x: 300, y: 0}, fov: 360, edges: [track]}
  - {id: over the canal, at: {x: 300, y: 40}, fov: 360, range: 10}
tolls: [{id: toll, at: {x: 300, y: 0}, fov: 360}]
probes: {share: 1}`
)

func TestRoadCamerasPassOverTrainsAndShips(t *testing.T) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		config := plainScenario(t, s, corridorNodes, corridorTracks+corridorRoads, corridorRoutes)
		sensors, none, fcd := beside(config, "sensors.yaml"), beside(config, "none.yaml"), beside(config, "fcd.xml")
		writeFile(t, sensors, "%s", corridorSensors)
		writeFile(t, none, "probes: {share: 0}")
		checkSightings := func(dataset string) {
			t.Helper()
			wantRow(t, `SELECT string_agg(seen, ', ' ORDER BY seen), (SELECT count(DISTINCT probe_id) FROM probes)
				FROM (SELECT camera_id || ': ' || vehicle_id seen FROM cameras
				UNION SELECT toll_id || ': ' || vehicle_id FROM tolls)`,
				dataset, "all round: car, all round: tram, on the track: train, toll: car, toll: tram", "4")
			tracekit(t).ok(t, "verify", dataset)
		}

		for _, source := range [][]string{
			{config, "--", "--fcd-output", fcd},
			{"--from", fcd, "--net", beside(config, "n.net.xml")},
		} {
			live := s.capture(t, append([]string{"--sensors", sensors}, source...)...)
			checkSightings(live)
			blind := s.capture(t, append([]string{"--sensors", none}, source...)...)
			sameDigests(t, "the same cameras on the truth", s.capture(t, "--from", blind, "--sensors", sensors), live)
			sameDigests(t, "the dataset's own cameras", s.capture(t, "--from", live), live)

			// A reader that does not know the key must come to the same rows.
			edit(t, filepath.Join(live, "manifest.json"), `"off_road"`, `"unknown"`)
			tracekit(t).ok(t, "verify", live)
		}

		// Where a train shares its edge with cars, only its class tells.
		edit(t, beside(config, "n.rou.xml"), "</routes>",
			`<trip id="stray" type="train" depart="20" from="road" to="road"/></routes>`)
		shared := s.capture(t, config, "--sensors", sensors, "--noise", "none")
		wantRow(t, `SELECT count(*) FILTER (vehicle_id = 'stray'), count(DISTINCT vehicle_id) FROM tolls`,
			shared, "0", "2")
		tracekit(t).ok(t, "verify", shared)
	})
}

func TestPassingOverTrainsAndShipsIsExplained(t *testing.T) {
	config := plainScenario(t, wheel, corridorNodes, corridorTracks+corridorRoads, corridorRoutes)
	sensors, roadOnly := beside(config, "sensors.yaml"), beside(config, "road.yaml")
	writeFile(t, sensors, "%s", corridorSensors)
	writeFile(t, roadOnly, "cameras: [{id: narrow, at: {x: 300, y: 0}, fov: 360, range: 10}]")
	const (
		onlyShips = `warning: camera "over the canal" saw only trains, ships or aircraft, and passed over them: .*edges:`
		changed   = "made by a version"
	)
	capture := func(unwanted string, args ...string) (dataset, stderr string) {
		t.Helper()
		dataset = output(t)
		run := wheel.tracekit(t).start(t, append([]string{"capture", "-o", dataset}, args...)...)
		stderr = run.exits(t, 0).stderr.String()
		if strings.Contains(stderr, unwanted) {
			t.Errorf("%q says %q:\n%s", args, unwanted, stderr)
		}
		return dataset, stderr
	}

	live, stderr := capture("saw nothing", config, "--sensors", sensors)
	matches(t, stderr, onlyShips)
	_, stderr = capture("saw nothing", "--from", live)
	matches(t, stderr, onlyShips)
	capture(changed, "--from", live, "--sensors", sensors)

	edit(t, filepath.Join(live, "manifest.json"), `"off_road"`, `"unknown"`)
	_, stderr = capture("saw nothing", "--from", live, "--sensors", sensors)
	matches(t, stderr, changed+`.*"all round", "over the canal", "toll".*edges:`)
	capture(changed, "--from", live, "--sensors", roadOnly)
}

func TestAutomaticLayoutKeepsOffTheRails(t *testing.T) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		const busway = `<edge id="busway" from="r1" to="r2" allow="bus" speed="14"/>`
		layout := s.tracekit(t).ok(t, "sensors", plainScenario(t, s, corridorNodes, corridorTracks+busway, ""))
		if strings.Contains(layout, "track") || strings.Contains(layout, "canal") ||
			!strings.Contains(layout, "toll busway") {
			t.Errorf("the layout is:\n%s", layout)
		}
	})
}

func TestVariablesInTheConfiguration(t *testing.T) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		sc := builtIn(t)
		writeFile(t, filepath.Join(sc.dir, "empty.add.xml"), "<additional/>")
		writeFile(t, sc.sensors,
			"loops: [{id: own, detectors: [eastbound_0]}, {id: added, edge: east_approach, pos: 100}]")
		configure := func(network, additional, seed, meso string) {
			writeFile(t, sc.config, `<configuration><net-file value="%s"/><route-files value="motorway.rou.xml"/>
				<additional-files value="%s"/><seed value="%s"/>
				<mesosim value="%s"/><end value="40"/></configuration>`, network, additional, seed, meso)
		}
		configure("motorway.net.xml", "empty.add.xml,loops.add.xml", "7", "false")
		want := manifest(t, s.capture(t, sc.args()...))

		user := s.tracekit(t)
		user.env = append(user.env, "HOME="+sc.dir, "ROADS="+sc.dir, "NAME=motorway",
			"SEED=7", "MESO=false", "MORE=empty.add.xml,loops.add.xml")
		for _, c := range [][2]string{
			{"${ROADS}/${NAME}.net.xml", "empty.add.xml,${ROADS}/loops.add.xml"},
			{"${NAME}${NOT_SET}.net.xml", "${MORE}"},
			{"~/motorway.net.xml", "${ROADS}/${MORE}"},
			{"motor%77ay.net.xml", "empty.add.xml,~/loops.add.xml"},
		} {
			configure(c[0], c[1], "${SEED}", "${MESO}")
			dataset := output(t)
			user.ok(t, append([]string{"capture", "-o", dataset}, sc.args()...)...)
			got := manifest(t, dataset)
			if got.Digest != want.Digest || got.Provenance.SUMOSeed != "7" ||
				!slices.Equal(got.Provenance.Files[1:], want.Provenance.Files[1:]) {
				t.Errorf("%q: got %s from %+v, want %s from %+v",
					c, got.Digest, got.Provenance, want.Digest, want.Provenance)
			}
		}

		configure("${NOT_SET}/motorway.net.xml", "loops.add.xml", "7", "false")
		user.start(t, "sensors", sc.config).exits(t, 1, "NOT_SET is not set")
		configure("motorway.net.xml", "loops.add.xml", "7", "${MESO}")
		user.env = append(user.env, "MESO=true")
		user.start(t, "capture", sc.config, "-o", output(t)).exits(t, 1, "mesoscopic")
	})
}

// sumoStatistics runs SUMO alone, and returns its own teleports, collisions and persons.
func sumoStatistics(t *testing.T, s sumoBuild, config, end string) [3]int64 {
	t.Helper()
	path := output(t)
	s.program(t, "sumo").ok(t, "-X", "never", "-c", config, "--end", end, "--statistic-output", path)
	var statistics struct {
		Teleports struct {
			Total int64 `xml:"total,attr"`
		} `xml:"teleports"`
		Safety struct {
			Collisions int64 `xml:"collisions,attr"`
		} `xml:"safety"`
		Persons struct {
			Loaded int64 `xml:"loaded,attr"`
		} `xml:"persons"`
	}
	check(t, xml.Unmarshal([]byte(readFile(t, path)), &statistics))
	return [3]int64{statistics.Teleports.Total, statistics.Safety.Collisions, statistics.Persons.Loaded}
}

// mishaps returns the .sumocfg file of a scenario with a stop, teleports, collisions and pedestrians.
func mishaps(t *testing.T, s sumoBuild) string {
	config := plainScenario(t, s,
		`<node id="a" x="0" y="0"/><node id="b" x="300" y="0"/><node id="c" x="600" y="0"/><node id="d" x="0" y="50"/>
			<node id="e" x="900" y="50"/><node id="f" x="0" y="90"/><node id="g" x="200" y="90"/>`,
		`<edge id="ab" from="a" to="b"/><edge id="bc" from="b" to="c"/><edge id="fast" from="d" to="e" speed="30"/>
			<edge id="path" from="f" to="g" allow="pedestrian"/>`,
		`<vType id="reckless" tau="0.1" sigma="1" speedDev="0.3"/>
			<trip id="blocker" depart="0" from="ab" to="bc"><stop lane="ab_0" endPos="200" duration="500"/></trip>
			<person id="early" depart="0"><walk edges="path" arrivalPos="10"/></person>
			<person id="stays" depart="0"><walk edges="path" arrivalPos="190"/></person>
			<flow id="stuck" from="ab" to="bc" begin="1" end="100" number="6"/>
			<flow id="racer" type="reckless" from="fast" to="fast" begin="1" end="200" period="1" departSpeed="max"/>
			<person id="late" depart="100"><walk edges="path" arrivalPos="50"/></person>`)
	edit(t, config, "</configuration>", `<time-to-teleport value="10"/></configuration>`)
	return config
}

func TestIncidentsEqualSUMOsStatistics(t *testing.T) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		config := mishaps(t, s)
		counted := func(args ...string) [3]int64 {
			t.Helper()
			printed := s.tracekit(t).ok(t, append([]string{"capture", "--json", "-o", output(t)}, args...)...)
			n := decode[struct{ Incidents map[string]int64 }](t, printed).Incidents
			return [3]int64{n["teleports"], n["collisions"], n["pedestrians"]}
		}
		whole, start := sumoStatistics(t, s, config, "150"), sumoStatistics(t, s, config, "60")
		if whole[0] <= whole[1] || start[1] == 0 || whole[1] == start[1] || whole[2] != 3 {
			t.Fatalf("the scenario shows too little: %v by 60 s, and %v in all", start, whole)
		}

		sparse, fcd := beside(config, "sparse.yaml"), beside(config, "fcd.xml")
		writeFile(t, sparse, "period: 10s")
		_, address := s.serve(t, "-c", config)
		dataset := output(t)
		matches(t, s.tracekit(t).ok(t, "capture", config, "--end", "150", "-o", dataset, "--", "--fcd-output", fcd),
			`\d+ teleports, \d+ collisions, 3 pedestrians left out`)
		for name, c := range map[string][2][3]int64{
			"with loops":       {counted(config, "--end", "150"), whole},
			"at a long period": {counted(config, "--end", "150", "--sensors", sparse), whole},
			"attached":         {counted("--attach", address, "--end", "150"), whole},
			"from the truth":   {counted("--from", dataset), whole},
			"after a warm-up": {
				counted(config, "--begin", "60", "--end", "150"), {whole[0] - start[0], whole[1] - start[1], 2},
			},
			"from trajectories": {counted("--from", fcd, "--net", beside(config, "n.net.xml")), {0, 0, 3}},
		} {
			if c[0] != c[1] {
				t.Errorf("%s: counted %v, want %v", name, c[0], c[1])
			}
		}
	})
}
