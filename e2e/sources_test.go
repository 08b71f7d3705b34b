//go:build unix

package e2e

import (
	"compress/gzip"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tracekit/tracekit/schema"
)

// checkLoops compares every detector's total with nVehContrib in SUMO's own output of the same run.
func checkLoops(t *testing.T, dataset, sumoOutput string) {
	t.Helper()
	var file struct {
		Intervals []struct {
			ID    string `xml:"id,attr"`
			Count int    `xml:"nVehContrib,attr"`
		} `xml:"interval"`
	}
	check(t, xml.Unmarshal([]byte(readFile(t, sumoOutput)), &file))
	want, total := map[string]int{}, 0
	for _, interval := range file.Intervals {
		want[interval.ID] += interval.Count
		total += interval.Count
	}
	rows := duck(t, `WITH sets AS (
		SELECT unnest(sensors.loops, recursive := true) FROM read_json('`+dataset+`/manifest.json')),
		lanes AS (SELECT unnest(detectors) d, unnest(counts) n FROM loops JOIN sets ON loop_id = id)
		SELECT d, sum(n), (SELECT count(*) FROM passages WHERE detector_id = d) FROM lanes GROUP BY d`, dataset)
	for _, row := range rows {
		if count := strconv.Itoa(want[row[0]]); row[1] != count || row[2] != count {
			t.Errorf("%s: the loops count %s and the truth %s; SUMO counts %s", row[0], row[1], row[2], count)
		}
	}
	t.Logf("%d detectors, %d passages", len(rows), total)
	if len(rows) != len(want) || total == 0 {
		t.Errorf("the dataset has %d detectors, and SUMO %d", len(rows), len(want))
	}
}

func TestLoopTotalsEqualSUMOsOwn(t *testing.T) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		s.eachScenario(t, func(t *testing.T, s simulation) { checkLoops(t, s.clean(t), s.clean(t)+".loops.xml") })
	})
}

func TestBolognasLoopTotalsEqualSUMOsOwn(t *testing.T) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		for name, args := range map[string][]string{
			"to its end":        nil,
			"in steps of 0.1 s": {"--end", "10m", "--", "--step-length", "0.1"},
		} {
			t.Run(name, func(t *testing.T) {
				dir := realScenario(t, "bologna")
				config := filepath.Join(dir, "run.sumocfg")
				captured := s.capture(t, append([]string{config, "--noise", "none"}, args...)...)
				checkLoops(t, captured, filepath.Join(dir, "e1_output.xml"))
			})
		}
	})
}

// trips returns SUMO's trip output without its header, which lists the options,
// and without the device that writing FCD adds.
func trips(t *testing.T, path string) string {
	t.Helper()
	_, body, _ := strings.Cut(readFile(t, path), "<tripinfo ")
	if body == "" {
		t.Fatalf("%s has no trip", path)
	}
	return regexp.MustCompile(` fcd_[^" ]*`).ReplaceAllString(body, "")
}

var fcdEntry = regexp.MustCompile(`<timestep time="([^"]+)"|<vehicle id="([^"]+)" x="([^"]+)" y="([^"]+)".* speed="([^"]+)"`)

// fcdTable turns SUMO's XML into SQL for a table named fcd.
func fcdTable(t *testing.T, path string) string {
	t.Helper()
	var rows strings.Builder
	var label string
	for _, m := range fcdEntry.FindAllStringSubmatch(readFile(t, path), -1) {
		if m[1] != "" {
			label = m[1]
		} else {
			fmt.Fprintf(&rows, "%s\t%s\n", label, strings.Join(m[2:], "\t"))
		}
	}
	writeFile(t, path+".tsv", "%s", rows.String())
	return "CREATE TABLE fcd AS FROM read_csv('" + path + `.tsv', delim = '\t', ` +
		`columns = {label: DOUBLE, id: VARCHAR, x: DOUBLE, y: DOUBLE, speed: DOUBLE});`
}

func TestPositionsAndTripsMatchSUMOAlone(t *testing.T) {
	eachSimulation(t, func(t *testing.T, s simulation) {
		sc := s.scenario(t)
		fcd := filepath.Join(sc.dir, "fcd.xml")
		alone := filepath.Join(sc.dir, "alone.xml")
		watched := filepath.Join(sc.dir, "watched.xml")
		s.program(t, "sumo").ok(t, "-c", sc.config, "-X", "never", "--end", "400", "--tripinfo-output", alone,
			"--fcd-output", fcd, "--fcd-output.geo", "--precision.geo", "8")
		// The added loops are part of what must not disturb the run.
		edge := manifest(t, s.clean(t)).Detectors[0].EdgeID
		writeFile(t, sc.sensors, "{probes: {share: 1}, loops: [{id: added, edge: %q, pos: 20}]}", edge)
		dataset := s.capture(t, sc.args("--noise", "none", "--", "--end", "400", "--tripinfo-output", watched)...)

		n := figures(t, fcdTable(t, fcd)+`SELECT count(*), count(*) - count(lat + x),
			max(metres(lat, lon, y, x)), max(abs(speed_kmh - 3.6 * speed))
			FROM probes FULL JOIN (FROM fcd WHERE label % 1 = 0.5)
			ON probe_id = id AND seconds(time) = label + 0.5`, dataset)
		between(t, "fixes", n[0], 10000, 1e6)
		between(t, "fixes that only one side has", n[1], 0, 0)
		between(t, "largest distance in metres", n[2], 0, 0.15)
		between(t, "largest speed difference", n[3], 0, 0.024)
		if trips(t, alone) != trips(t, watched) {
			t.Error("the trips differ with tracekit attached")
		}
		// A heading from true north points the way that the vehicle goes.
		between(t, "median heading error", figures(t, `SELECT abs(
			median((heading - degrees(atan2(metres_east(a, b, c, d), metres_north(a, b, c, d)))
			+ 540) % 360 - 180))
			FROM (SELECT heading, lag(lat) OVER v a, lag(lon) OVER v b, lead(lat) OVER v c, lead(lon) OVER v d
			FROM vehicles WINDOW v AS (PARTITION BY vehicle_id ORDER BY time))`, dataset)[0], 0, 0.05)
	})
}

// serve starts a SUMO as a user would, and returns its address.
func (s sumoBuild) serve(t *testing.T, args ...string) (*process, string) {
	port := freePort(t)
	args = append([]string{"-X", "never", "--no-step-log", "--remote-port", port}, args...)
	return s.program(t, "sumo").start(t, args...), "127.0.0.1:" + port
}

// withoutSUMO captures with nothing on PATH.
func withoutSUMO(t *testing.T, args ...string) (dataset, stderr string) {
	t.Helper()
	dataset = output(t)
	bare := command{program: binary(t), env: []string{"PATH="}}
	p := bare.start(t, append([]string{"capture", "-o", dataset}, args...)...).exits(t, 0)
	return dataset, p.stderr.String()
}

func sameDigests(t *testing.T, what, got, want string) {
	t.Helper()
	a, b := manifest(t, got), manifest(t, want)
	if a.Digest != b.Digest || a.TruthDigest != b.TruthDigest || a.Messages() == 0 {
		t.Errorf("%s gives %s and the truth %s,\nwant %s and %s", what, a.Digest, a.TruthDigest, b.Digest, b.TruthDigest)
	}
}

func TestLaunchAttachAndFromAgree(t *testing.T) {
	eachSimulation(t, func(t *testing.T, s simulation) {
		sc := s.scenario(t)
		launched := s.capture(t, sc.args("--seed", "5", "--end", "330")...)
		sumo, address := s.serve(t, "-c", sc.config)
		attached := s.capture(t, "--attach", address, "--sensors", sc.sensors, "--seed", "5", "--end", "330")
		sameDigests(t, "attaching", attached, launched)
		sumo.exits(t, 0)
		derived, _ := withoutSUMO(t, "--from", s.clean(t), "--sensors", sc.sensors, "--seed", "5", "--end", "330")
		sameDigests(t, "the truth of another capture", derived, launched)

		writeFile(t, sc.sensors, "period: 7s\n%s", readFile(t, sc.sensors))
		coarser := []string{"--sensors", sc.sensors, "--begin", "100", "--end", "330", "--date", "2022-04-05"}
		derived, _ = withoutSUMO(t, append(coarser, "--from", s.clean(t))...)
		sameDigests(t, "a coarser period on another date", derived, s.capture(t, append(coarser, sc.config)...))
	})
}

func TestArm64GivesTheSameBits(t *testing.T) {
	need(t, "qemu-aarch64")
	dir := t.TempDir()
	goArm := command{program: "go", dir: root, env: []string{"GOARCH=arm64", "CGO_ENABLED=0"}}
	printed := goArm.ok(t, "test", "-exec", "qemu-aarch64", "-count=1", "-v", "-run", "Unrounded", "./noise")
	matches(t, printed, "--- PASS: TestUnrounded")
	goArm.ok(t, "build", "-o", filepath.Join(dir, "tracekit"), "./cmd/tracekit")

	eachSimulation(t, func(t *testing.T, s simulation) {
		sc := s.scenario(t)
		want, arm := s.capture(t, sc.args("--end", "330")...), s.tracekit(t)
		arm.program = "qemu-aarch64"
		for _, source := range [][]string{{sc.config}, {"--from", s.clean(t)}} {
			got := output(t)
			program := filepath.Join(dir, "tracekit")
			captureArgs := []string{program, "capture", "--sensors", sc.sensors, "--end", "330", "-o", got}
			arm.ok(t, append(captureArgs, source...)...)
			sameDigests(t, "arm64", got, want)
		}
	})
	t.Run("every sensor", func(t *testing.T) {
		sc, got := incident(t), output(t)
		edit(t, sc.sensors, "plates:\n", "plates:\n  - {id: added, edge: main, pos: 1333}\n")
		add(t, sc.sensors, everyFault)
		args := []string{"--from", wheel.incidentRun(t), "--sensors", sc.sensors, "--end", "10m"}
		program := filepath.Join(dir, "tracekit")
		command{program: "qemu-aarch64"}.ok(t, append([]string{program, "capture", "-o", got}, args...)...)
		want, _ := withoutSUMO(t, args...)
		sameDigests(t, "arm64", got, want)
		sameMoreTruth(t, "arm64", got, want)
	})
}

func TestAddingACameraChangesNoOtherRows(t *testing.T) {
	eachSimulation(t, func(t *testing.T, s simulation) {
		sc, before := s.scenario(t), s.noisy(t)
		at := manifest(t, before).Sensors.Tolls[0].At
		edit(t, sc.sensors, "\ncameras:\n",
			fmt.Sprintf("\ncameras:\n  - {id: A new one, at: {lat: %g, lon: %g}, fov: 360}\n", at.Lat, at.Lon))
		after, _ := withoutSUMO(t, "--from", before, "--sensors", sc.sensors)
		for table, added := range map[string]string{
			"loops": "false", "cameras": "camera_id = 'A new one'", "tolls": "false", "probes": "false",
		} {
			n := figures(t, fmt.Sprintf(`WITH old AS (FROM %[1]s2 WHERE NOT %[2]s)
				SELECT (SELECT count(*) FROM %[1]s2 WHERE %[2]s),
				count(*) FROM ((FROM old EXCEPT ALL FROM %[1]s) UNION ALL (FROM %[1]s EXCEPT ALL FROM old))`,
				table, added), before, after)
			if n[1] != 0 || (n[0] > 0) != (table == "cameras") {
				t.Errorf("%s: %g new rows, %g others changed", table, n[0], n[1])
			}
		}
	})
}

func TestAttachBesideAController(t *testing.T) {
	python := command{program: filepath.Join(root, ".tools", "python", "bin", "python")}
	need(t, python.program)
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		sc := builtIn(t)
		// control returns all that the controller saw, and the trips. Capture arguments add tracekit as a second client.
		control := func(order string, capture ...string) (string, string) {
			tripFile, clients := filepath.Join(t.TempDir(), "trips.xml"), min(len(capture)+1, 2)
			sumo, address := s.serve(t, "-c", sc.config,
				"--tripinfo-output", tripFile, "--num-clients", strconv.Itoa(clients))
			controller := python.start(t, "testdata/controller.py", strings.TrimPrefix(address, "127.0.0.1:"), order)
			if clients == 2 {
				tracekit(t).ok(t, append([]string{"capture", "--attach", address, "--sensors", sc.sensors}, capture...)...)
			}
			sumo.exits(t, 0)
			_, seen, _ := strings.Cut(controller.exits(t, 0).stdout.String(), "connected\n")
			matches(t, seen, "controlled")
			return seen, trips(t, tripFile)
		}
		wantSeen, wantTrips := control("1")
		// Neither a clash of orders nor a Ctrl-C while it waits may cost the user's run.
		for _, c := range []struct {
			order  string
			status int
			says   string
		}{{"1", 1, "another client has the order 1"}, {"2", 130, "interrupted"}} {
			sumo, address := s.serve(t, "-c", sc.config, "--num-clients", "2")
			controller := func() *process {
				return python.start(t, "testdata/controller.py", strings.TrimPrefix(address, "127.0.0.1:"), "1")
			}
			var theirs *process
			if c.status == 1 {
				theirs = controller()
				eventually(t, "the controller connects", func() bool {
					return strings.Contains(theirs.stdout.String(), "connected")
				})
			}
			ours := tracekit(t).start(t, "capture", "--attach", address, "--order", c.order, "-o", output(t))
			if theirs == nil {
				eventually(t, "tracekit waits", func() bool {
					return strings.Contains(ours.stderr.String(), "waiting for SUMO")
				})
				ours.signal(syscall.SIGINT)
				theirs = controller()
			}
			ours.exits(t, c.status, c.says)
			theirs.exits(t, 0)
			sumo.exits(t, 0)
		}
		for _, c := range []struct{ order, args string }{
			{"1", "--order 2 --end 200"},
			{"2", "--order 1 --begin 60 --end 150"},
			{"1", "--end 120"},
		} {
			dataset := output(t)
			seen, got := control(c.order, append(strings.Fields(c.args), "-o", dataset)...)
			if seen != wantSeen || got != wantTrips {
				t.Errorf("with tracekit at %s, the controller saw the same: %t; the trips are the same: %t",
					c.args, seen == wantSeen, got == wantTrips)
			}
			n := figures(t, `SELECT max(speed_kmh), count(*) FILTER (vehicle_class = 'emergency' AND vehicle_type = 'car')
				FROM vehicles WHERE vehicle_id = 'controlled' AND seconds(time) > 80`, dataset)
			between(t, "the controlled vehicle's speed", n[0], 18, 18)
			between(t, "its frames in the class that the controller gave it", n[1], 40, 120)
		}
	})
}

func TestAttachToASavedState(t *testing.T) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		sc := builtIn(t)
		state, loops := filepath.Join(sc.dir, "state.xml"), filepath.Join(sc.dir, "counts.xml")
		s.program(t, "sumo").ok(t, "-c", sc.config, "-X", "never", "--end", "201",
			"--save-state.times", "200", "--save-state.files", state)
		edit(t, filepath.Join(sc.dir, "loops.add.xml"), "NUL", "counts.xml")
		sumo, address := s.serve(t, "-c", sc.config, "--load-state", state, "--begin", "200", "--end", "320")
		dataset := s.capture(t, "--attach", address, "--noise", "none")
		sumo.exits(t, 0)
		checkLoops(t, dataset, loops)
		writeFile(t, sc.sensors, "{period: 1m, loops: [{id: l, detectors: [eastbound_0]}]}")
		minutes := s.capture(t, sc.config, "--sensors", sc.sensors,
			"--", "--load-state", state, "--begin", "200", "--end", "320")
		if m := manifest(t, minutes); m.Begin.Sub(m.Date).Seconds() != 240 || m.Tables[schema.Loops].Rows != 1 {
			t.Errorf("a minute's count must not begin before the state does: the capture begins at %v", m.Begin)
		}
		n := figures(t, `SELECT min(seconds(time)), max(seconds(time)),
			count(*) FILTER (seconds(time) = 201), count(*) FILTER (vehicle_class = '') FROM vehicles`, dataset)
		loaded := float64(len(regexp.MustCompile(`<vehicle id=`).FindAllString(readFile(t, state), -1)))
		between(t, "first frame", n[0], 201, 201)
		between(t, "last frame", n[1], 320, 320)
		between(t, "vehicles in the first frame", n[2], loaded-6, loaded+3)
		between(t, "vehicles without a class", n[3], 0, 0)
	})
}

func gzipFile(t *testing.T, path string) string {
	t.Helper()
	file := must(os.Create(path + ".gz"))
	zipper := gzip.NewWriter(file)
	must(zipper.Write([]byte(readFile(t, path))))
	check(t, zipper.Close())
	check(t, file.Close())
	check(t, os.Remove(path))
	return file.Name()
}

func TestFromTrajectories(t *testing.T) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		sc := builtIn(t)
		network := filepath.Join(sc.dir, "motorway.net.xml")
		edit(t, filepath.Join(sc.dir, "motorway.rou.xml"), "</routes>",
			`<person id="walker" depart="0"><walk edges="off_ramp"/></person></routes>`)
		writeFile(t, sc.sensors, "period: 500ms\n%s", readFile(t, sc.sensors))
		live := s.capture(t, sc.args("--noise", "none", "--end", "150")...)
		formats := []string{"xml", "xml.gz"}
		if s == wheel { // SUMO writes these since 1.24
			formats = append(formats, "csv", "csv.gz", "parquet")
		}
		for _, format := range formats {
			for _, unit := range []string{"metres", "degrees"} {
				file := filepath.Join(sc.dir, unit+"."+format)
				s.program(t, "sumo").ok(t, "-c", sc.config, "-X", "never", "--end", "150", "--fcd-output", file,
					"--precision.geo", "8", "--fcd-output.geo", strconv.FormatBool(unit == "degrees"))
				dataset := output(t)
				s.tracekit(t).start(t, "capture", "--from", file, "--net", network,
					"--sensors", sc.sensors, "--noise", "none", "-o", dataset).
					exits(t, 0, "cannot feed loops: 2 loop sets left out")
				n := figures(t, `SELECT count(*) - count(a.lat + b.lat), max(metres(a.lat, a.lon, b.lat, b.lon)),
					max(abs((a.heading - b.heading + 540) % 360 - 180)),
					count(*) FILTER ((a.edge_id, a.lane_index, a.vehicle_type)
					<> (b.edge_id, b.lane_index, b.vehicle_type)),
					(SELECT count(*) FROM cameras) / (SELECT count(*) FROM cameras2)
					FROM vehicles a FULL JOIN vehicles2 b
					ON a.vehicle_id = b.vehicle_id AND a.time + INTERVAL 500 MILLISECOND = b.time`, dataset, live)
				if n[0] != 0 || n[1] > 0.04 || n[2] > 0.03 || n[3] != 0 || n[4] < 0.995 || n[4] > 1.005 {
					t.Errorf("%s: %g rows unmatched, up to %g m and %g° off, %g on other lanes, %g times the sightings",
						file, n[0], n[1], n[2], n[3], n[4])
				}
			}
		}
		_, stderr := withoutSUMO(t, "--from", filepath.Join(sc.dir, "degrees.xml.gz"))
		matches(t, stderr, "cannot feed loops", "headings stay relative")
		s.tracekit(t).start(t, "capture", "--from", filepath.Join(sc.dir, "metres.xml"), "-o", output(t)).
			exits(t, 1, "metres, not degrees.*--net")
	})
}
