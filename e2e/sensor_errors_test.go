//go:build unix

package e2e

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"
)

// resensed returns a capture of the incident's truth with the example's sensors, and with other faults.
func (s sumoBuild) resensed(t *testing.T, faults string, args ...string) string {
	t.Helper()
	sc := incident(t)
	sensors, _, _ := strings.Cut(readFile(t, sc.sensors), "faults:")
	writeFile(t, sc.sensors, "%sfaults:\n%s", sensors, faults)
	dataset, _ := withoutSUMO(t, append([]string{"--from", s.incidentRun(t), "--sensors", sc.sensors}, args...)...)
	return dataset
}

func TestDriftingGPS(t *testing.T) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		sensors := output(t)
		writeFile(t, sensors, "probes: {share: 1}\nnoise: {probes: {drift: 60s}}")
		dataset, _ := withoutSUMO(t, "--from", s.incidentRun(t), "--sensors", sensors)
		const errors = `WITH errors AS (SELECT probe_id, seconds(p.time) t, p.lat, p.lon, v.lat true_lat, v.lon true_lon,
			metres_east(v.lat, v.lon, p.lat, p.lon) e, metres_north(v.lat, v.lon, p.lat, p.lon) n
			FROM probes p JOIN vehicles v ON p.time = v.time AND probe_id = vehicle_id) `
		n := figures(t, errors+"SELECT max(sqrt(e * e + n * n)), sqrt(avg(e * e) / avg(n * n)) FROM errors", dataset)
		between(t, "largest GPS error", n[0], 9.9, 10.08) // Six decimals round by up to 8 cm.
		between(t, "east-west over north-south", n[1], 0.95, 1.05)
		for lag, want := range map[int][2]float64{1: {0.95, 1}, 60: {0.15, 0.35}, 120: {-0.1, 0.1}} {
			n = figures(t, fmt.Sprintf(errors+`SELECT corr(a.e, b.e), corr(a.n, b.n)
				FROM errors a JOIN errors b ON a.probe_id = b.probe_id AND b.t = a.t + %d`, lag), dataset)
			between(t, fmt.Sprintf("correlation east after %d s", lag), n[0], want[0], want[1])
			between(t, fmt.Sprintf("correlation north after %d s", lag), n[1], want[0], want[1])
		}
		n = figures(t, errors+`SELECT count(*), 3.6 * max(metres(a.lat, a.lon, b.lat, b.lon)) FROM errors a
			JOIN errors b ON a.probe_id = b.probe_id AND b.t = a.t + 1 AND a.true_lat = b.true_lat AND a.true_lon = b.true_lon`, dataset)
		between(t, "seconds of standing", n[0], 600, math.Inf(1))
		between(t, "a standing car's highest apparent speed", n[1], 0, 3)
	})
}

func TestNoiseOfTheMeasuresPlatesAndRadars(t *testing.T) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		noisy, clean := s.resensed(t, ""), s.incidentRun(t)
		for where, miss := range map[string]float64{"loop_id = 's4'": 0.2, "loop_id <> 's4'": 0.05} {
			n := figures(t, `SELECT sum(list_sum(b.counts)), sum(list_sum(a.counts))
				FROM loops a JOIN loops2 b USING (time, loop_id) WHERE `+where, noisy, clean)
			checkMissed(t, "passages where "+where, n[0], n[1], miss)
		}
		n := figures(t, `SELECT max(abs(a.occupancy_pct / b.occupancy_pct - 1)) FILTER (b.occupancy_pct > 5),
			max(abs(a.speed_kmh / b.speed_kmh - 1)) FILTER (a.n = b.n), count(*) FILTER (a.heavy > b.heavy)
			FROM `+lanesOf(noisy)+" a JOIN "+lanesOf(clean)+" b USING (t, detector)", noisy)
		between(t, "largest error in occupancy", n[0], 0.048, 0.052)
		between(t, "largest error in a mean speed", n[1], 0.02, 0.052)
		between(t, "intervals in which a car was taken for heavy", n[2], 30, 150)

		n = figures(t, `SELECT count(*), count(a.plate), count(*) FILTER (a.plate = b.plate), max(hamming(a.plate, b.plate))
			FROM plates2 b LEFT JOIN plates a USING (time, plate_camera_id, vehicle_id)`, noisy, clean)
		checkMissed(t, "plates", n[0], n[1], 0.05)
		checkMissed(t, "right readings", n[1], n[2], 0.02)
		between(t, "most characters misread", n[3], 1, 1)

		n = figures(t, `SELECT count(*), count(a.time), max(abs(a.range_m / b.range_m - 1)) FILTER (b.range_m > 20),
			max(abs(a.speed_kmh / v.speed_kmh - 1)) FILTER (v.speed_kmh > 20), max(b.range_m),
			max(abs(b.range_m - metres(53.0004, -7.872, v.lat, v.lon))), count(*) FILTER (b.vehicle_class <> v.vehicle_class),
			count(DISTINCT b.track_id) - count(DISTINCT vehicle_id), count(DISTINCT (b.track_id, vehicle_id)) - count(DISTINCT vehicle_id)
			FROM radars2 b JOIN vehicles v USING (time, vehicle_id) LEFT JOIN radars a USING (time, vehicle_id)`, noisy, clean)
		checkMissed(t, "radar sightings", n[0], n[1], 0.02)
		between(t, "largest error in range", n[2], 0.0097, 0.0103)
		between(t, "largest error in speed", n[3], 0.0097, 0.0103)
		between(t, "longest range", n[4], 149, 150)
		between(t, "largest error of a perfect radar", n[5], 0, 0.01)
		between(t, "wrong classes", n[6], 0, 0)
		between(t, "tracks that are not one vehicle's own", math.Abs(n[7])+n[8], 0, 0)

		n = figures(t, `SELECT min(gap), max(gap), count(DISTINCT seconds(time) % 10), max(abs(turn)) FROM (
			SELECT p.time, epoch(p.time - lag(p.time) OVER (PARTITION BY probe_id ORDER BY p.time)) gap,
				(p.heading - v.heading + 540) % 360 - 180 AS turn
			FROM probes2 p JOIN vehicles v ON p.time = v.time AND probe_id = vehicle_id)`, clean, noisy)
		between(t, "shortest gap between a probe's fixes", n[0], 10, 10)
		between(t, "longest gap", n[1], 10, 10)
		between(t, "phases", n[2], 10, 10)
		between(t, "largest error in heading", n[3], 2.95, 3.005)
	})
}

func TestAFaultChangesOnlyItsSensorInItsStretch(t *testing.T) {
	const stretch, box = "begin: 5m, end: 9m", "bbox: [-7.88, 52.9, -7.87, 53.1]"
	const inStretch = "seconds(time) > 300 AND seconds(time) <= 540"
	const inBox = "(time, probe_id) IN (SELECT (time, vehicle_id) FROM vehicles WHERE lon BETWEEN -7.88 AND -7.87)"
	targets := []struct{ table, fault, rows, kinds, value string }{
		{"loops", "sensor: s3", "loop_id = 's3'", "dead stuck bias noisy", "list_sum(counts)"},
		{"cameras", "sensor: merge", "true", "dead stuck bias noisy", "speed_kmh"},
		{"radars", "sensor: bend", "true", "dead stuck bias noisy", "speed_kmh"},
		{"plates", "sensor: exit", "plate_camera_id = 'exit'", "dead stuck noisy", "hash(plate) % 1000"},
		{"signals", "sensor: meter", "true", "dead", "1"},
		{"probes", box, inBox, "dead stuck bias noisy", "lon"},
	}
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		sound := s.resensed(t, "", "--end", "11m")
		for _, kind := range []string{"dead", "stuck", "bias", "noisy"} {
			var faults string
			for _, target := range targets {
				if strings.Contains(target.kinds, kind) {
					faults += fmt.Sprintf("  - {%s, kind: %s, %s}\n", target.fault, kind, stretch)
				}
			}
			faulty := s.resensed(t, faults, "--end", "11m")
			matches(t, tracekit(t).ok(t, "verify", faulty), "Every sensor row")
			wantRow(t, `SELECT count(*) FROM events WHERE kind = 'sensor_fault' AND detail = '`+kind+`'
				AND seconds(time) = 300 AND seconds("end") = 540`, faulty, fmt.Sprint(strings.Count(faults, "\n")))
			for _, target := range targets {
				what := kind + " " + target.table
				n := figures(t, strings.NewReplacer("TABLE", target.table, "STRUCK", inStretch+" AND "+target.rows, "VALUE", target.value).Replace(
					`WITH changed AS ((FROM TABLE EXCEPT ALL FROM TABLE2) UNION ALL (FROM TABLE2 EXCEPT ALL FROM TABLE))
					SELECT count(*), count(*) FILTER (NOT (STRUCK)), (SELECT count(*) FROM TABLE WHERE STRUCK),
						coalesce((SELECT sum(VALUE) FROM TABLE WHERE STRUCK) / (SELECT sum(VALUE) FROM TABLE2 WHERE STRUCK), 0),
						(SELECT count(DISTINCT v) FROM (SELECT list_sort(list_distinct(list(VALUE))) v FROM TABLE WHERE STRUCK GROUP BY time))
					FROM changed`), faulty, sound)
				between(t, what+": changed rows elsewhere", n[1], 0, 0)
				if !strings.Contains(target.kinds, kind) {
					between(t, what+": changed rows", n[0], 0, 0)
					continue
				}
				between(t, what+": changed rows", n[0], 6, math.Inf(1))
				switch {
				case kind == "dead":
					between(t, what+": rows left", n[2], 0, 0)
				case target.table == "probes":
				case kind == "stuck":
					between(t, what+": different reports", n[4], 1, 1)
				case kind == "bias":
					between(t, what+": ratio to the sound readings", n[3], 1.17, 1.23)
				}
			}
		}
	})
}

func TestLaunchAttachAndFromAgreeOnEverySensor(t *testing.T) {
	need(t, python.program)
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		sc := incident(t)
		add(t, sc.sensors, everyFault)
		// The first breakdown is under way at the end of the first span, and at the begin of the second.
		args := []string{"--sensors", sc.sensors, "--seed", "5", "--end", "8m"}
		launched := s.capture(t, append(args, sc.config)...)
		sumo, address := s.serve(t, "-c", sc.config)
		attached := s.capture(t, append(args, "--attach", address)...)
		sumo.exits(t, 0)
		sameDigests(t, "attaching", attached, launched)
		sameMoreTruth(t, "attaching", attached, launched)
		derived, _ := withoutSUMO(t, append(args, "--from", s.incidentRun(t))...)
		sameDigests(t, "the truth of another capture", derived, launched)
		matches(t, python.ok(t, filepath.Join(root, "docs", "examples", "digest.py"), launched), "^"+manifest(t, launched).Digest)

		writeFile(t, sc.sensors, "period: 5s\n%s", readFile(t, sc.sensors))
		args = []string{"--sensors", sc.sensors, "--begin", "455", "--end", "12m", "--date", "2022-04-05"}
		derived, _ = withoutSUMO(t, append(args, "--from", s.incidentRun(t))...)
		launched = s.capture(t, append(args, sc.config)...)
		sameDigests(t, "a coarser period on another date", derived, launched)
		const labels = `SELECT time, "end", kind, subject, edge_id FROM events`
		if got, want := fmt.Sprint(duck(t, labels, derived)), fmt.Sprint(duck(t, labels, launched)); got != want ||
			!strings.Contains(got, "2022-04-05 00:07:35+00 2022-04-05 00:11:") {
			t.Errorf("the truth of another capture has the events %s, want %s, with the breakdown", got, want)
		}
	})
}

func TestTheIncidentStudyNeedsOnlyAPack(t *testing.T) {
	need(t, python.program)
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		dataset, _ := withoutSUMO(t, "--from", s.incidentRun(t), "--sensors", incident(t).sensors)
		pack := output(t) + ".zip"
		tracekit(t).ok(t, "pack", dataset, "-o", pack)
		printed := python.ok(t, filepath.Join(root, "docs", "examples", "california.py"), pack)
		t.Log(printed)
		matches(t, printed, `breakdown.1 at 00:06:\d\d, between s2 and s3: detected after [\d.]+ s`,
			`breakdown.2 at 00:22:\d\d, between s4 and s5: detected after [\d.]+ s`, "false alarms: 0 in 240 tests")
		if s == wheel && !strings.Contains(readFile(t, filepath.Join(root, "docs", "incidents.md")), printed) {
			t.Errorf("docs/incidents.md does not show what the study prints:\n%s", printed)
		}
	})
}
