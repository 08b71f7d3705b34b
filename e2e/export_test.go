//go:build unix

package e2e

import (
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func exported(t *testing.T, dataset, what, name string, more ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	bare := command{program: binary(t), env: []string{"PATH="}}
	bare.ok(t, append([]string{"export", dataset, what, "-o", path}, more...)...)
	return path
}

func TestExportedEdgesAreNearSUMOsEdgeData(t *testing.T) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		run, pack := s.incidentRun(t), output(t)+".zip"
		tracekit(t).ok(t, "pack", run, "-o", pack)
		// Each edge gets the end of its interval, which stands in the element around it.
		var flat strings.Builder
		for _, interval := range strings.Split(readFile(t, run+".edges.xml"), "<interval ")[1:] {
			end := regexp.MustCompile(`end="[^"]*"`).FindString(interval)
			flat.WriteString("<interval " + strings.ReplaceAll(interval, "<edge ", "<edge "+end+" "))
		}
		edgeData := output(t)
		writeFile(t, edgeData, "<meandata>%s", flat.String())

		asParquet, asCSV := exported(t, pack, "edges", "e.parquet", "--every", "1m"), exported(t, pack, "edges", "e.csv", "--every", "1m")
		n := figures(t, `SELECT count(*), count(*) FILTER (id IS NULL OR edge_id IS NULL),
			avg(abs(speed_kmh - 3.6 * speed)), avg(abs(density_veh_km - coalesce(density, 0))),
			max(abs(speed_kmh - 3.6 * speed)), max(abs(density_veh_km - coalesce(density, 0))),
			min(speed_kmh) FILTER (id = 'main'), max(abs(flow_veh_h / (speed_kmh * density_veh_km) - 1)) FILTER (density_veh_km > 5)
			FROM '`+asParquet+`' ours FULL JOIN `+sumoTable(t, edgeData, "edge", "end", "id", "speed", "density")+` sumo
			ON id = edge_id AND sumo."end" = seconds(ours."end")`)
		between(t, "rows", n[0], 150, 150)
		between(t, "rows that only one has", n[1], 0, 0)
		between(t, "mean error in speed", n[2], 0, 1)
		between(t, "mean error in density", n[3], 0, 1)
		between(t, "largest error in speed", n[4], 0, 10)
		between(t, "largest error in density", n[5], 0, 3)
		between(t, "speed in the jam", n[6], 0, 70)
		between(t, "flow's difference from density times speed", n[7], 0, 0.002)
		between(t, "rows in which CSV and Parquet differ", figures(t, "SELECT count(*) FROM (FROM '"+asParquet+"' EXCEPT FROM '"+asCSV+"')")[0], 0, 0)
	})
}

func sumoTool(t *testing.T, name string) string {
	t.Helper()
	need(t, python.program)
	wheel.program(t, "sumo")
	return must(filepath.Glob(filepath.Join(root, ".tools", "python", "lib", "*", "site-packages", "sumo", "tools", name)))[0]
}

func TestSUMOsRouteBuildersTakeTheCounts(t *testing.T) {
	sampler, flowrouter := sumoTool(t, "routeSampler.py"), sumoTool(t, "detector/flowrouter.py")
	sc := builtIn(t)
	edit(t, filepath.Join(sc.dir, "motorway.rou.xml"), `probability="0.42"`, `probability="0.15"`) // Without a queue, what sets out arrives.
	writeFile(t, sc.sensors, "noise: none\nloops:\n")
	for _, edge := range []string{"east_approach", "off_ramp", "on_ramp", "west_approach"} {
		add(t, sc.sensors, fmt.Sprintf("  - {id: %s, edge: %[1]s, pos: 100}\n", edge))
	}
	first := wheel.capture(t, sc.args()...)
	counts, sampled := exported(t, first, "counts", "counts.xml"), filepath.Join(sc.dir, "sampled.rou.xml")
	candidates := output(t) + ".rou.xml"
	routes := regexp.MustCompile(`<route .*`).FindAllString(readFile(t, filepath.Join(sc.dir, "motorway.rou.xml")), -1)
	writeFile(t, candidates, "<routes>\n%s\n</routes>", strings.Join(routes, "\n"))
	python.ok(t, sampler, "-r", candidates, "-d", counts, "-o", sampled,
		"--attributes", `departLane="best" departSpeed="max"`)
	second := wheel.capture(t, sc.args("--", "--route-files", sampled, "--end", "720")...)
	n := figures(t, `SELECT count(*), min(a.n), max(abs(a.n - b.n))
		FROM (SELECT loop_id, sum(list_sum(counts)) n FROM loops GROUP BY ALL) a
		JOIN (SELECT loop_id, sum(list_sum(counts)) n FROM loops2 GROUP BY ALL) b USING (loop_id)`, first, second)
	between(t, "loop sets", n[0], 4, 4)
	between(t, "fewest vehicles at one", n[1], 20, math.Inf(1))
	between(t, "largest difference in routeSampler's traffic", n[2], 0, 2)

	flows := filepath.Join(sc.dir, "flows.xml")
	python.ok(t, flowrouter, "-n", filepath.Join(sc.dir, "motorway.net.xml"), "-i", "5",
		"-d", exported(t, first, "sensors", "detectors.xml"), "-f", exported(t, first, "counts", "flows.csv"),
		"-o", filepath.Join(sc.dir, "routes.xml"), "-e", flows)
	n = figures(t, `SELECT (SELECT sum(number) FROM `+sumoTable(t, flows, "flow", "number")+`), sum(list_sum(counts))
		FROM loops WHERE loop_id <> 'off_ramp'`, first)
	between(t, "vehicles in flowrouter's traffic", n[0], n[1], n[1])
}

func TestGeoPandasOpensEachGeographicExport(t *testing.T) {
	need(t, python.program)
	dataset := wheel.resensed(t, "", "--end", "3m")
	const script = `import sys, geopandas
for path in sys.argv[1:]:
    frame = geopandas.read_file(path) if path.endswith("json") else geopandas.read_parquet(path)
    metres = frame.to_crs(frame.estimate_utm_crs()).length.sum()
    print(len(frame), *set(frame.geom_type), round(metres), *frame.total_bounds.round(2), frame.crs.is_geographic)`
	driven := `SELECT count(DISTINCT vehicle_id), sum(d) FROM (SELECT vehicle_id,
		metres(lat, lon, lag(lat) OVER w, lag(lon) OVER w) d FROM vehicles WINDOW w AS (PARTITION BY vehicle_id ORDER BY time))`
	for what, c := range map[string]struct{ shape, query string }{
		"sensors":      {"Point", "SELECT 10, 0"},
		"roads":        {"LineString", "SELECT count(*), sum(length_m) FROM roads"},
		"trajectories": {"LineString", driven},
	} {
		want := figures(t, c.query, dataset)
		printed := python.ok(t, "-c", script, exported(t, dataset, what, "a.geojson"), exported(t, dataset, what, "a.parquet"))
		asJSON, asParquet, _ := strings.Cut(strings.TrimSpace(printed), "\n")
		var rows, metres float64
		var shape string
		_, err := fmt.Sscan(asJSON, &rows, &shape, &metres)
		if err != nil || asJSON != asParquet || rows != want[0] || shape != c.shape || math.Abs(metres-want[1]) > 0.005*want[1] {
			t.Errorf("%s: GeoPandas finds %q, want %g of %s with %g m", what, printed, want[0], c.shape, want[1])
		}
		matches(t, asJSON, `-7\.\d+ 53\.0 -7\.8\d 53\.0 True$`)
	}
}
