//go:build unix

package e2e

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/schema"
)

func TestPublishedHour(t *testing.T) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		n := figures(t, `SELECT (SELECT count(*) FROM loops), (SELECT count(*) FROM cameras),
			(SELECT count(*) FROM tolls), (SELECT count(*) FROM probes)`, s.onM50().clean(t))
		between(t, "loop rows", n[0], 7200, 7200)
		between(t, "camera rows", n[1], 0.95*48688, 1.05*48688)
		between(t, "toll rows", n[2], 0.95*5691, 1.05*5691)
		between(t, "probe rows", n[3], 0.88*135605, 1.12*135605)
	})
}

func TestDuckDBReadsEveryTable(t *testing.T) {
	const sighting = "edge_id VARCHAR,lane_index INTEGER,direction VARCHAR," +
		"distance_m DOUBLE,speed_kmh DOUBLE,vehicle_id VARCHAR"
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		dataset := s.noisy(t)
		for table, want := range map[schema.Table]struct{ columns, order string }{
			schema.Loops:   {"loop_id VARCHAR,counts INTEGER[]", "loop_id"},
			schema.Cameras: {"camera_id VARCHAR," + sighting, "camera_id, vehicle_id"},
			schema.Tolls:   {"toll_id VARCHAR," + sighting + ",vehicle_class VARCHAR", "toll_id, vehicle_id"},
			schema.Probes: {
				"probe_id VARCHAR,source INTEGER,lat DOUBLE,lon DOUBLE,speed_kmh DOUBLE,vehicle_type VARCHAR", "probe_id",
			},
			schema.Vehicles: {"vehicle_id VARCHAR,lat DOUBLE,lon DOUBLE,speed_kmh DOUBLE,heading DOUBLE,edge_id VARCHAR," +
				"lane_index INTEGER,vehicle_type VARCHAR,vehicle_class VARCHAR", "vehicle_id"},
			schema.Passages: {"detector_id VARCHAR,vehicle_id VARCHAR", "detector_id, vehicle_id"},
		} {
			files := fmt.Sprintf("read_parquet('%s/%s/*.parquet'", dataset, table)
			query := "SELECT string_agg(column_name || ' ' || column_type, ',') FROM (DESCRIBE FROM " + files + "))"
			got := duck(t, query)[0][0]
			if got != "time TIMESTAMP WITH TIME ZONE,"+want.columns {
				t.Errorf("%s has the columns %s", table, got)
			}
			n := figures(t, `SELECT count(*), count(*) FILTER (place <> rank) FROM (
				SELECT row_number() OVER (ORDER BY filename, file_row_number) AS place,
				row_number() OVER (ORDER BY time, `+want.order+`) AS rank
				FROM `+files+", filename = true, file_row_number = true))")
			if rows := manifest(t, dataset).Tables[table].Rows; int64(n[0]) != rows || rows == 0 || n[1] != 0 {
				t.Errorf("%s: DuckDB finds %g rows, %g out of order; the manifest says %d", table, n[0], n[1], rows)
			}
		}
	})
}

func TestPerfectCamerasFollowFromTheTruth(t *testing.T) {
	eachSimulation(t, func(t *testing.T, s simulation) {
		dataset := s.clean(t)
		// DuckDB works the views out again. Only a vehicle within 1 cm of a view's border may differ.
		n := figures(t, `WITH c AS (
			SELECT unnest(sensors.cameras, recursive := true) FROM read_json('`+dataset+`/manifest.json')),
			near AS (SELECT v.time, c.id camera_id, v.vehicle_id, v.speed_kmh true_speed, c.range_m, c.fov,
			metres(c.lat, c.lon, v.lat, v.lon) d,
				metres_east(c.lat, c.lon, v.lat, v.lon) * sin(radians(bearing))
				+ metres_north(c.lat, c.lon, v.lat, v.lon) * cos(radians(bearing)) ahead
				FROM c, vehicles v WHERE c.edges IS NULL OR list_contains(c.edges, v.edge_id)),
			views AS (SELECT *, least(range_m - d, ahead - d * cos(radians(fov / 2))) margin
			FROM near WHERE margin > -0.01)
			SELECT count(*) FILTER (distance_m IS NULL AND margin > 0.01), count(*) FILTER (margin IS NULL),
			max(abs(distance_m - d)), max(abs(speed_kmh - true_speed))
			FROM views FULL JOIN cameras USING (time, camera_id, vehicle_id)`, dataset)
		between(t, "vehicles in view and not reported", n[0], 0, 0)
		between(t, "vehicles reported and not in view", n[1], 0, 0)
		between(t, "largest distance error", n[2], 0, 0.006)
		between(t, "largest speed error", n[3], 0, 0)
	})
}

// checkMissed allows three and a half standard deviations.
func checkMissed(t *testing.T, what string, total, kept, want float64) {
	t.Helper()
	tolerance := 3.5 * math.Sqrt(want*(1-want)/total)
	between(t, "share of "+what+" missed", 1-kept/total, want-tolerance, want+tolerance)
}

func checkGPS(t *testing.T, dataset string) {
	t.Helper()
	n := figures(t, `SELECT max(d), avg(d), sqrt(avg(e * e) / avg(n * n)), min(ds), max(ds),
		min(speed_kmh), count(*) - count(d) FROM (
		SELECT metres(v.lat, v.lon, p.lat, p.lon) d,
		metres_east(v.lat, v.lon, p.lat, p.lon) e, metres_north(v.lat, v.lon, p.lat, p.lon) n,
			round(p.speed_kmh - v.speed_kmh, 2) ds, p.speed_kmh
		FROM probes p LEFT JOIN vehicles v ON p.time = v.time AND probe_id = vehicle_id)`, dataset)
	between(t, "largest GPS error", n[0], 9.95, 10.08) // six decimals round by up to 8 cm
	between(t, "mean GPS error", n[1], 6.6, 6.75)
	between(t, "east-west over north-south", n[2], 0.98, 1.02)
	between(t, "least speed error", n[3], -0.2, -0.2)
	between(t, "largest speed error", n[4], 0.2, 0.2)
	between(t, "lowest speed", n[5], 0, math.Inf(1))
	between(t, "fixes with no truth", n[6], 0, 0)
}

func TestNoiseAgainstTheTruth(t *testing.T) {
	eachSimulation(t, func(t *testing.T, s simulation) {
		noisy, clean := s.noisy(t), s.clean(t)
		injected := manifest(t, noisy).Injected
		n := figures(t, "SELECT (SELECT count(*) FROM passages), sum(list_sum(counts)) FROM loops", noisy)
		checkMissed(t, "passages", n[0], n[1], 0.05)
		between(t, "missed passages in the manifest", float64(injected.Loops.Missed), n[0]-n[1], n[0]-n[1])

		for table, claimed := range map[string]schema.CameraErrors{"camera": injected.Cameras, "toll": injected.Tolls} {
			n = figures(t, strings.ReplaceAll(`SELECT count(*), count(a.time),
				max(abs(a.speed_kmh - v.speed_kmh) - 0.02 * v.speed_kmh),
				max(abs(a.distance_m - b.distance_m) - 0.05 * b.distance_m),
				min(a.speed_kmh / v.speed_kmh) FILTER (v.speed_kmh > 30),
				max(a.speed_kmh / v.speed_kmh) FILTER (v.speed_kmh > 30),
				min(a.distance_m / b.distance_m) FILTER (b.distance_m > 20),
				max(a.distance_m / b.distance_m) FILTER (b.distance_m > 20)
				FROM TABLEs2 b JOIN vehicles v USING (time, vehicle_id)
				LEFT JOIN TABLEs a USING (time, TABLE_id, vehicle_id)`, "TABLE", table), noisy, clean)
			checkMissed(t, table+" sightings", n[0], n[1], 0.07)
			between(t, "missed sightings in the manifest", float64(claimed.Missed), n[0]-n[1], n[0]-n[1])
			between(t, "km/h past the bound", n[2], -1, 0.00501)
			between(t, "metres past the bound", n[3], -1, 0.00501)
			between(t, "least speed ratio", n[4], 0.9795, 0.9805)
			between(t, "largest speed ratio", n[5], 1.0195, 1.0205)
			between(t, "least distance ratio", n[6], 0.949, 0.951)
			between(t, "largest distance ratio", n[7], 1.049, 1.051)
		}
		checkGPS(t, noisy)
		between(t, "fixes that only one of clean and noisy has",
			figures(t, `SELECT count(*) FROM probes a FULL JOIN probes2 b USING (time, probe_id, source)
				WHERE a.lat + b.lat IS NULL`, noisy, clean)[0], 0, 0)
	})
}

// unprojected returns the built-in scenario without its projection, and with every vehicle a probe.
func unprojected(t *testing.T) scenario {
	sc := builtIn(t)
	edit(t, filepath.Join(sc.dir, "motorway.net.xml"),
		"+proj=utm +zone=29 +ellps=WGS84 +datum=WGS84 +units=m +no_defs", "!")
	writeFile(t, sc.sensors, "probes: {share: 1}")
	return sc
}

func TestGPSErrorAtTheEquatorAndAt60North(t *testing.T) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		sc := unprojected(t)
		for _, lat := range []float64{0, 60} {
			dataset := s.capture(t, sc.args("--origin", fmt.Sprintf("%g,10", lat), "--end", "5m")...)
			checkGPS(t, dataset)
			n := figures(t, "SELECT avg(lat), metres(avg(lat), min(lon), avg(lat), max(lon)) FROM vehicles", dataset)
			between(t, "latitude", n[0], lat, lat+0.005)
			between(t, "metres from west to east", n[1], 3320, 3340)
		}
	})
}

func TestSeedDecidesTheDigest(t *testing.T) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		sc := builtIn(t)
		run := func(seed string) schema.Manifest {
			return manifest(t, s.capture(t, sc.args("--end", "200", "--seed", seed)...))
		}
		first, again, other := run("7"), run("7"), run("8")
		if first.Digest != again.Digest || first.Digest == other.Digest || first.TruthDigest != other.TruthDigest {
			t.Errorf("seeds 7, 7 and 8 give %s, %s and %s", first.Digest, again.Digest, other.Digest)
		}
	})
}

func TestBeginAndEndCutTheSameRun(t *testing.T) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		sc := builtIn(t)
		whole := s.capture(t, sc.args("--end", "6m")...)
		part := s.capture(t, sc.args("--begin", "00:03:20", "--end", "330")...)
		for _, table := range []string{"loops", "cameras", "tolls", "probes", "vehicles", "passages"} {
			n := figures(t, strings.ReplaceAll(`WITH cut AS (FROM TABLE WHERE seconds(time) > 200 AND seconds(time) <= 330)
				SELECT (SELECT count(*) FROM cut), (SELECT count(*) FROM TABLE2), count(*)
				FROM (FROM cut EXCEPT ALL FROM TABLE2)`, "TABLE", table), whole, part)
			if n[0] == 0 || n[0] != n[1] || n[2] != 0 {
				t.Errorf("%s: %g rows in the whole run, %g in the cut, %g differ", table, n[0], n[1], n[2])
			}
		}
	})
}

func TestRejectedScenarioShowsSUMOsMessage(t *testing.T) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		for _, c := range []struct{ file, old, replacement, want string }{
			{"motorway.sumocfg", "step-length", "step-lenght", "Error: No option with the name 'step-lenght'"},
			{"motorway.sumocfg", "motorway.net.xml", "gone.net.xml", "Error: File '.*gone.net.xml' is not accessible"},
			{
				"motorway.rou.xml", "west_approach west_onward", "west_approach nowhere",
				"Error: The edge 'nowhere' within the route 'west' is not known",
			},
		} {
			sc, out := builtIn(t), output(t)
			edit(t, filepath.Join(sc.dir, c.file), c.old, c.replacement)
			p := s.tracekit(t).start(t, append([]string{"capture"}, sc.args("-o", out)...)...).exits(t, 1, c.want)
			if strings.Count(p.stderr.String(), "tracekit:") != 1 || p.took > 15*time.Second ||
				exists(out) || len(running(t, sc.dir)) > 0 {
				t.Errorf("after %v: output left %t, processes left %v, and:\n%s",
					p.took, exists(out), running(t, sc.dir), p.stderr.String())
			}
		}
	})
}

func TestDemoCapturesWhatIsBundled(t *testing.T) {
	dir := output(t)
	text := wheel.tracekit(t).ok(t, "demo", "-o", dir)
	demo := manifest(t, filepath.Join(root, "internal", "demo", "dataset"))
	matches(t, text, `All [\d,]+ messages came back`, demo.Digest)

	n := figures(t, `SELECT avg(speed_kmh) FILTER (seconds(time) < 120), avg(speed_kmh) FILTER (seconds(time) > 480),
		(SELECT count(*) FROM tolls WHERE vehicle_class = 'truck')
		FROM cameras WHERE camera_id = 'road works'`, filepath.Join(dir, "dataset"))
	between(t, "km/h at the road works at first", n[0], 50, 130)
	between(t, "km/h in the queue", n[1], 0, 20)
	between(t, "trucks at the toll", n[2], 1, math.Inf(1))

	shell := command{program: "bash", env: []string{"PATH=" + scratch + ":" + wheel.folder + ":/usr/bin:/bin"}}
	suggested := 0
	for line := range strings.Lines(text) {
		// With --live, a command runs until Ctrl-C.
		if strings.HasPrefix(line, "  tracekit ") && !strings.Contains(line, "--to") && !strings.Contains(line, "--live") {
			shell.ok(t, "-c", line)
			suggested++
		}
	}
	between(t, "commands suggested", float64(suggested), 3, 10)
}
