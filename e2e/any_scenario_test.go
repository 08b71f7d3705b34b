//go:build unix

package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// town writes a small unprojected grid with pavements, all kinds of traffic, and no end time.
func town(t *testing.T, s sumoBuild, dir, loopOutput, timeOptions string) string {
	t.Helper()
	check(t, os.MkdirAll(dir, 0o777))
	network := filepath.Join(dir, "town.net.xml")
	s.program(t, "netgenerate").ok(t,
		"--grid", "--grid.number", "3", "--grid.length", "300", "--sidewalks.guess", "-o", network)
	gzipFile(t, network)
	writeFile(t, filepath.Join(dir, "town.rou.xml"), `<routes xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
		xsi:noNamespaceSchemaLocation="http://sumo.dlr.de/xsd/routes_file.xsd">
		<vType id="vélo" vClass="bicycle"/><vType id="tram" vClass="tram"/>
		<route id="east" edges="A0B0 B0C0 C0C1"/><route id="north" edges="A1A2 A2B2 B2C2 C2C1"/>
		<vehicle id="blocker" route="north" depart="07:00:00"><stop lane="A1A2_1" endPos="200" duration="150"/></vehicle>
		<vehicle id="jumper" route="north" depart="07:00:04"/>
		<vehicle id="車両" route="east" depart="07:00:04">
		<stop lane="B0C0_1" endPos="100" duration="60" parking="true"/>
		</vehicle>
		<person id="walker" depart="07:00:06"><walk edges="B1C1" arrivalPos="50"/></person>
		<vehicle id="велосипед" type="vélo" route="east" depart="07:00:10"/>
		<vehicle id="tram#1" type="tram" depart="07:00:12"><route edges="B2B1 B1B0"/></vehicle>
		<flow id="car" route="east" begin="07:00:14" end="07:01:30" number="12"/>
	</routes>`)
	writeFile(t, filepath.Join(dir, "town.add.xml"), `<additional><include href="more/loops.add.xml"/></additional>`)
	writeFile(t, filepath.Join(dir, "more", "loops.add.xml"),
		`<additional><e1Detector id="loop ø 1" lane="A0B0_1" pos="-50" freq="900" file="%s"/></additional>`, loopOutput)
	config := filepath.Join(dir, "town.sumocfg")
	writeFile(t, config, `<configuration><net-file value="town.net.xml.gz"/><route-files value="town.rou.xml"/>
		<additional-files value="town.add.xml"/>
		<begin value="07:00:00"/><time-to-teleport value="20"/>%s</configuration>`, timeOptions)
	return config
}

// snapshot lists a folder's files with their sizes and times.
func snapshot(t *testing.T, dir string) (files []string) {
	check(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			files = append(files, fmt.Sprint(path, info.Size(), info.ModTime()))
		}
		return err
	}))
	return files
}

func TestScenarioAsPeopleHaveIt(t *testing.T) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		periods := map[string]time.Duration{
			"0.1": time.Second, "0.4": 1200 * time.Millisecond, "1": time.Second, "2": 2 * time.Second,
		}
		for step, period := range periods {
			t.Run(step, func(t *testing.T) {
				dir := filepath.Join(t.TempDir(), "my città")
				loopOutput := output(t)
				config := town(t, s, dir, loopOutput, `<step-length value="`+step+`"/>`)
				check(t, os.Chmod(dir, 0o555))
				defer func() { check(t, os.Chmod(dir, 0o777)) }()
				before, dataset := snapshot(t, dir), output(t)
				s.tracekit(t).start(t, "capture", config, "--noise", "none", "-o", dataset).
					exits(t, 0, "layout is automatic: 1 loop set from the scenario's own", "has no projection")
				if !slices.Equal(snapshot(t, dir), before) {
					t.Error("capture wrote beside the scenario")
				}
				m := manifest(t, dataset)
				if m.Period() != period || m.Grid.Origin == nil || !m.Complete || m.Begin.Sub(m.Date) != 7*time.Hour {
					t.Errorf("period %v, origin %v, begin %v", m.Period(), m.Grid.Origin, m.Begin)
				}

				checkLoops(t, dataset, loopOutput)
				got := duck(t, `SELECT string_agg(DISTINCT vehicle_id || ' ' || vehicle_type || ' ' || vehicle_class, ','
					ORDER BY vehicle_id || ' ' || vehicle_type || ' ' || vehicle_class)
					FILTER (vehicle_id NOT LIKE 'car.%'),
					string_agg(DISTINCT vehicle_id || ' on ' || edge_id) FILTER (lane_index = -1),
					(SELECT any_value(loop_id) FROM loops) FROM vehicles`, dataset)[0]
				want := []string{
					"blocker DEFAULT_VEHTYPE passenger,jumper DEFAULT_VEHTYPE passenger,tram#1 tram tram," +
						"велосипед vélo bicycle,車両 DEFAULT_VEHTYPE passenger",
					"車両 on B0C0", "loop ø 1",
				}
				if !slices.Equal(got, want) {
					t.Errorf("got %q\nwant %q", got, want)
				}
				n := figures(t, `SELECT max(greatest(abs(lat), abs(lon))), count(*) FILTER (lane_index = -1),
					max(jump) FILTER (vehicle_id = 'jumper'), max(seconds(time)) - 25200
					FROM (SELECT *, metres(lat, lon, lag(lat) OVER v, lag(lon) OVER v) jump
					FROM vehicles WINDOW v AS (PARTITION BY vehicle_id ORDER BY time))`, dataset)
				between(t, "degrees from the origin", n[0], 0.005, 0.0056)
				between(t, "seconds parked", n[1]*period.Seconds(), 55, 90) // and then waiting for a gap
				between(t, "metres teleported", n[2], 80, 1000)
				between(t, "the last vehicle's last second", n[3], 200, 400)
			})
		}
	})
}

func TestPrintedLayoutIsTheAutomaticOne(t *testing.T) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		for name, sc := range map[string]scenario{"own loops": builtIn(t), "no loops, no projection": unprojected(t)} {
			if name != "own loops" {
				writeFile(t, filepath.Join(sc.dir, "loops.add.xml"), "<additional/>")
			}
			precious := filepath.Join(sc.dir, "trips.xml")
			writeFile(t, precious, "results of a long run")
			edit(t, sc.config, "<time>", `<tripinfo-output value="trips.xml"/><time>`)
			writeFile(t, sc.sensors, "%s", s.tracekit(t).ok(t, "sensors", sc.config))
			if readFile(t, precious) != "results of a long run" {
				t.Errorf("%s: printing the layout overwrote the scenario's output", name)
			}
			dataset := s.capture(t, sc.config, "--end", "200")
			sameDigests(t, name, s.capture(t, sc.args("--end", "200")...), dataset)
			n := figures(t, `SELECT (SELECT count(DISTINCT loop_id) FROM loops WHERE list_sum(counts) > 0),
				(SELECT count(*) FROM tolls), count(DISTINCT camera_id) FROM cameras`, dataset)
			between(t, "loop sets that counted", n[0], 2, 4)
			between(t, "toll rows", n[1], 50, 1e4)
			between(t, "cameras that saw", n[2], 4, 8)
		}
	})
}

func TestAddedLoopsJoinTheScenariosOwnFiles(t *testing.T) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		sc := builtIn(t)
		writeFile(t, sc.sensors, `loops:
  - {id: "own \"east\" 東", detectors: [eastbound_0, eastbound_1]}
  - {id: added, edge: east_taper, pos: 450}
cameras:
  - {id: looks away, at: {lat: 53.2030, lon: -7.6265}, fov: 20}
`)
		for _, sumoArgs := range [][]string{nil, {"--", "-a", filepath.Join(sc.dir, "loops.add.xml")}} {
			dataset := output(t)
			args := append([]string{"capture", "-o", dataset, "--noise", "none", "--end", "200"}, sc.args(sumoArgs...)...)
			s.tracekit(t).start(t, args...).
				exits(t, 0, `warning: camera "looks away" saw nothing`)
			n := figures(t, `SELECT count(*) FILTER (a.counts <> b.counts), sum(list_sum(a.counts))
				FROM loops a JOIN loops b USING (time)
				WHERE a.loop_id = 'added' AND b.loop_id = 'own "east" 東'`, dataset)
			between(t, "periods in which the two differ", n[0], 0, 0)
			between(t, "vehicles counted", n[1], 30, 200)
			again, _ := withoutSUMO(t, "--from", dataset, "--sensors", sc.sensors, "--noise", "none")
			sameDigests(t, "the added loop from the truth", again, dataset)
		}
	})
}

func TestMistakesAreNamedBeforeTheSimulationRuns(t *testing.T) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		for _, c := range []struct{ old, replacement, sumoArgs, want string }{
			{"westbound_1]", "westbound_2]", "", `sensors.yaml, line 6: .*detector "westbound_2"`},
			{"[east_taper]", "[east_tapir]", "", `line 16: .*edge "east_tapir".*did you mean "east_taper"`},
			{"lat: 53.20265", "lat: 53.21265", "", `line 10: camera "junction" is [\d,]+ m from any road`},
			{"lat: 53.2012, lon: -7.6425", "lat: -7.6425, lon: 53.2012", "", `line 25: .*look swapped`},
			{
				"detectors: [westbound_0, westbound_1]",
				"edge: off_ramp\n    pos: 5000",
				"",
				`line 7: .*"off_ramp" is [\d.]+ m long`,
			},
			{"probes:", "period: 0.75\nprobes:", "", `line 30: .*not a multiple of the simulation's step`},
			{"probes:", "probes:", "--mesosim", "mesoscopic"},
			{"probes:", "probes:", "--begin 0.25", "between two multiples"},
		} {
			sc, out := builtIn(t), output(t)
			edit(t, sc.sensors, c.old, c.replacement)
			args := slices.Concat([]string{"capture", "-o", out}, sc.args("--"), strings.Fields(c.sumoArgs))
			s.tracekit(t).start(t, args...).exits(t, 1, c.want)
			if exists(out) || len(running(t, sc.dir)) > 0 {
				t.Errorf("%s: a folder or a SUMO was left behind", c.want)
			}
		}
	})
}

func TestCapturesAtOnceDoNotCollide(t *testing.T) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		sc := builtIn(t)
		writeFile(t, sc.sensors, "loops: [{id: added, edge: east_approach, pos: 100}]")
		args := func(run int, dir string) []string {
			return sc.args("-o", dir, "--end", "150", "--", "--seed", fmt.Sprint(run%2))
		}
		var dirs []string
		var captures []*process
		for run := range 4 {
			dirs = append(dirs, output(t))
			captures = append(captures, s.tracekit(t).start(t, append([]string{"capture"}, args(run, dirs[run])...)...))
		}
		for _, p := range captures {
			p.exits(t, 0)
		}
		sameDigests(t, "the third", dirs[2], dirs[0])
		sameDigests(t, "the fourth", dirs[3], dirs[1])
		if manifest(t, dirs[0]).Digest == manifest(t, dirs[1]).Digest {
			t.Error("two SUMO seeds gave one dataset")
		}
	})
}
