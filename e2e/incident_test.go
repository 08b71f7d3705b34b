//go:build unix

package e2e

import (
	"encoding/csv"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
)

// incident returns a copy of the example of a motorway with a blocked lane, which has every kind of sensor.
func incident(tb testing.TB) scenario {
	dir := copyFolder(tb, filepath.Join(root, "examples", "incident"), filepath.Join(tb.TempDir(), "incident"))
	return scenario{dir, filepath.Join(dir, "motorway.sumocfg"), filepath.Join(dir, "sensors.yaml")}
}

// everyFault adds the other kinds of fault to the example's sensors file.
const everyFault = `  - {sensor: s2, kind: stuck, begin: 3m, end: 5m}
  - {sensor: s3, kind: bias, begin: 2m, duration: 4m, size: -30%}
  - {sensor: bend, kind: noisy, begin: 100, end: 400}
  - {sensor: entry, kind: stuck, begin: 200, end: 300}
  - {bbox: [-7.89, 52.9, -7.88, 53.1], kind: stuck, begin: 1m}
  - {bbox: [-7.88, 52.9, -7.87, 53.1], kind: bias}
  - {kind: noisy, rate: 10/h, duration: 45s}
`

func add(tb testing.TB, path, text string) { writeFile(tb, path, "%s%s", readFile(tb, path), text) }

// incidentRun returns the shared capture of the example, with neither noise nor faults.
// Beside it, with .NAME.xml added, are SUMO's own outputs of that run: loops, instant, signals, edges and stops.
func (s sumoBuild) incidentRun(tb testing.TB) string {
	tb.Helper()
	program, sc := s.tracekit(tb), incident(tb)
	return once(tb, "incident-"+s.version, func(path string) {
		more := fmt.Sprintf(`<timedEvent type="SaveTLSSwitchStates" source="meter" dest="%s.signals.xml"/>`, path)
		more += fmt.Sprintf(`<edgeData id="minutes" period="60" file="%s.edges.xml"/>`, path)
		for _, place := range []string{"500", "2500"} {
			for lane := range 2 {
				more += fmt.Sprintf(`<instantInductionLoop id="i%[1]s_%[2]d" lane="main_%[2]d" pos="%[1]s" file="%[3]s.instant.xml"/>`,
					place, lane, path)
			}
		}
		loops := filepath.Join(sc.dir, "loops.add.xml")
		edit(tb, loops, "NUL", path+".loops.xml")
		edit(tb, loops, "</additional>", more+"</additional>")
		sensors, _, _ := strings.Cut(readFile(tb, sc.sensors), "faults:")
		writeFile(tb, sc.sensors, "%s", sensors)
		program.ok(tb, append([]string{"capture"}, sc.args("--noise", "none", "-o", path, "--",
			"--stop-output", path+".stops.xml", "--precision", "6")...)...)
	})
}

// sumoTable returns a table for DuckDB, with some attributes of each element of one name in an output of SUMO's.
func sumoTable(tb testing.TB, path, element string, attributes ...string) string {
	tb.Helper()
	var text strings.Builder
	rows := csv.NewWriter(&text)
	check(tb, rows.Write(attributes))
	decoder := xml.NewDecoder(strings.NewReader(readFile(tb, path)))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		check(tb, err)
		if start, isStart := token.(xml.StartElement); isStart && start.Name.Local == element {
			values := map[string]string{}
			for _, attribute := range start.Attr {
				values[attribute.Name.Local] = attribute.Value
			}
			var row []string
			for _, name := range attributes {
				row = append(row, values[name])
			}
			check(tb, rows.Write(row))
		}
	}
	rows.Flush()
	table := output(tb) + ".csv"
	writeFile(tb, table, "%s", text.String())
	return fmt.Sprintf("read_csv('%s', header = true, auto_type_candidates = ['DOUBLE', 'VARCHAR'])", table)
}

// lanesOf returns a table for DuckDB, with a row for each lane and period of a dataset's loops.
func lanesOf(dataset string) string {
	return `(SELECT seconds(time) AS t, unnest(detectors) AS detector, unnest(counts) AS n, unnest(heavy_counts) AS heavy,
		unnest(occupancy_pct) AS occupancy_pct, unnest(speed_kmh) AS speed_kmh
		FROM '` + dataset + `/loops/*.parquet' JOIN (SELECT unnest(sensors.loops, recursive := true)
		FROM read_json('` + dataset + `/manifest.json')) ON loop_id = id)`
}

func sameMoreTruth(t *testing.T, what, got, want string) {
	t.Helper()
	if a, b := manifest(t, got).MoreTruthDigest, manifest(t, want).MoreTruthDigest; a != b || a == "" {
		t.Errorf("%s gives crossings, events, roads and signals with the digest %q, want %q", what, a, b)
	}
}
