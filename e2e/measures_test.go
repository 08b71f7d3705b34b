//go:build unix

package e2e

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"
)

const everyMeasure = "periods: {loops: 30s}\nmeasures: {loops: [occupancy, speed, class]}\n"

// checkMeasures compares each lane and interval with SUMO's own output of the same run.
func checkMeasures(t *testing.T, dataset, sumoOutput string) {
	t.Helper()
	n := figures(t, `SELECT count(*), count(*) FILTER (n IS DISTINCT FROM nVehContrib),
		max(abs(occupancy_pct - occupancy)), max(abs(speed_kmh - 3.6 * speed)),
		count(*) FILTER ((speed_kmh IS NULL) <> (speed < 0)), max(occupancy), count(*) FILTER (speed < 0), sum(heavy)
		FROM `+lanesOf(dataset)+` FULL JOIN `+
		sumoTable(t, sumoOutput, "interval", "id", "end", "nVehContrib", "occupancy", "speed")+` ON id = detector AND "end" = t`)
	between(t, "lane-intervals", n[0], 600, math.Inf(1))
	between(t, "counts that differ", n[1], 0, 0)
	between(t, "largest error in occupancy", n[2], 0, 0.05)
	between(t, "largest error in speed", n[3], 0, 0.1)
	between(t, "speeds that are null for only one", n[4], 0, 0)
	between(t, "occupancy in the worst queue", n[5], 50, 101)
	between(t, "intervals without a vehicle", n[6], 1, math.Inf(1))
	between(t, "heavy vehicles", n[7], 1, math.Inf(1))
}

// checkSignals compares the messages, and so the truth that they come from, with SUMO's own output of the same run.
func checkSignals(t *testing.T, dataset, sumoOutput string) {
	t.Helper()
	// SUMO also writes a row where only the phase or the program changes.
	n := figures(t, `WITH sumo AS (SELECT time, id, state FROM `+sumoTable(t, sumoOutput, "tlsState", "time", "id", "state")+`
		QUALIFY state IS DISTINCT FROM lag(state) OVER (PARTITION BY id ORDER BY time))
		SELECT count(*), count(*) FILTER (id IS NULL OR signal_id IS NULL) FROM sumo FULL JOIN signals s
		ON id = signal_id AND sumo.state = s.state AND sumo.time = seconds(s.time) - age_ms / 1000`, dataset)
	between(t, "signal changes", n[0], 50, math.Inf(1))
	between(t, "changes that only one has", n[1], 0, 0)
}

func checkStops(t *testing.T, dataset, sumoOutput string) {
	t.Helper()
	n := figures(t, `SELECT count(*), count(*) FILTER (id IS NULL OR subject IS NULL), max(abs(pos - pos_m))
		FROM (FROM events WHERE kind = 'stop' AND "end" IS NOT NULL) FULL JOIN `+
		sumoTable(t, sumoOutput, "stopinfo", "id", "lane", "pos", "started", "ended")+`
		ON id = subject AND started = seconds(time) AND ended = seconds("end") AND lane = edge_id || '_' || lane_index`, dataset)
	between(t, "stops", n[0], 2, math.Inf(1))
	between(t, "stops that only one has", n[1], 0, 0)
	between(t, "largest error in a stop's position", n[2], 0, 0.1)
}

func TestTheBlockedMotorwayEqualsSUMOsOutputs(t *testing.T) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		run := s.incidentRun(t)
		checkMeasures(t, run, run+".loops.xml")
		checkSignals(t, run, run+".signals.xml")
		checkStops(t, run, run+".stops.xml")

		// SUMO gives a vehicle that changes lane on the loop a leave without an occupancy.
		// Version 1.15 then loses it on the other lane, though its ordinary loops count it.
		instant := sumoTable(t, run+".instant.xml", "instantOut", "id", "time", "state", "vehID", "occupancy")
		n := figures(t, `WITH passed AS (FROM `+instant+` WHERE state = 'leave' AND occupancy IS NOT NULL),
			sumo AS (SELECT vehID, b.time - a.time AS took FROM passed a JOIN passed b USING (vehID)
				WHERE a.id LIKE 'i500%' AND b.id LIKE 'i2500%'),
			reads AS (SELECT *, seconds(time) - age_ms / 1000 AS t FROM plates),
			ours AS (SELECT a.vehicle_id, b.t - a.t AS took FROM reads a JOIN reads b USING (plate)
				WHERE a.plate_camera_id = 'entry' AND b.plate_camera_id = 'exit')
			SELECT count(*), count(*) FILTER (vehicle_id IS NULL OR vehID IS NULL AND vehicle_id NOT IN (
				SELECT vehID FROM `+instant+` WHERE state = 'leave' AND occupancy IS NULL)), max(abs(ours.took - sumo.took)),
				(SELECT count(DISTINCT plate) - count(DISTINCT vehicle_id) + count(*) FILTER (plate = vehicle_id) FROM plates)
			FROM sumo FULL JOIN ours ON vehID = vehicle_id`, run)
		between(t, "journeys", n[0], 1000, 1400)
		between(t, "journeys that only one has", n[1], 0, 0)
		between(t, "largest error in a travel time", n[2], 0, 0.0011)
		between(t, "plates that are not one vehicle's own", n[3], 0, 0)

		n = figures(t, `SELECT (SELECT sum(list_sum(heavy_counts)) FROM loops), count(*) FROM passages
			WHERE vehicle_id LIKE 'truck%' OR vehicle_id = 'breakdown.2'`, run)
		between(t, "heavy vehicles", n[0], n[1], n[1])

		lanes := sumoTable(t, filepath.Join(root, "examples", "incident", "motorway.net.xml"), "lane", "id", "length", "speed")
		n = figures(t, `SELECT count(*) FILTER (id IS NULL OR edge_id IS NULL), max(abs(length - length_m)),
			max(abs(3.6 * speed - speed_limit_kmh)), count(*) FILTER (geometry::VARCHAR NOT LIKE 'LINESTRING (-7.%')
			FROM roads FULL JOIN `+lanes+` ON id = edge_id || '_' || lane_index`, run)
		between(t, "lanes that only one has", n[0], 0, 0)
		between(t, "largest error in a lane's length", n[1], 0, 0)
		between(t, "largest error in a speed limit", n[2], 0, 0.005)
		between(t, "lanes that DuckDB does not take for GeoParquet's lines", n[3], 0, 0)
	})
}

func TestBolognaEqualsSUMOsOutputs(t *testing.T) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		dir := realScenario(t, "bologna")
		config, sensors := filepath.Join(dir, "run.sumocfg"), filepath.Join(dir, "sensors.yaml")
		detectors := filepath.Join(dir, "acosta_detectors.add.xml")
		edit(t, detectors, `freq="1800"`, `freq="30"`)
		writeFile(t, sensors, "%ssignals: all\n%s", everyMeasure, s.tracekit(t).ok(t, "sensors", config))
		var saving string
		for _, row := range duck(t, "SELECT DISTINCT id::INT FROM "+sumoTable(t, filepath.Join(dir, "acosta_tls.add.xml"), "tlLogic", "id")) {
			saving += fmt.Sprintf(`<timedEvent type="SaveTLSSwitchStates" source="%s" dest="signals.xml"/>`, row[0])
		}
		writeFile(t, filepath.Join(dir, "saving.add.xml"), "<additional>%s</additional>", saving)
		edit(t, config, "acosta_tls.add.xml", "acosta_tls.add.xml,saving.add.xml")
		stops := filepath.Join(dir, "stops.xml")
		run := s.capture(t, config, "--sensors", sensors, "--noise", "none", "--end", "30m", "--",
			"--stop-output", stops, "--precision", "6")
		checkMeasures(t, run, filepath.Join(dir, "e1_output.xml"))
		checkSignals(t, run, filepath.Join(dir, "signals.xml"))
		checkStops(t, run, stops)
	})
}

func TestTeleportsAndCollisionsEqualSUMOsOutputs(t *testing.T) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		for _, action := range []string{"teleport", "warn"} {
			config := mishaps(t, s)
			collisions, log, sensors := beside(config, "collisions.xml"), beside(config, "log.txt"), beside(config, "s.yaml")
			writeFile(t, sensors, "period: 5s")
			run := s.capture(t, config, "--end", "150", "--sensors", sensors, "--", "--collision.action", action,
				"--collision-output", collisions, "--error-log", log, "--precision", "6")

			// Version 1.15 writes a collision again in each step that it lasts.
			n := figures(t, `WITH sumo AS (FROM `+sumoTable(t, collisions, "collision", "time", "collider", "victim", "lane", "pos")+`
				QUALIFY time - 1 IS DISTINCT FROM lag(time) OVER (PARTITION BY collider, victim ORDER BY time))
				SELECT count(*), count(*) FILTER (collider IS NULL OR subject IS NULL), max(abs(pos - pos_m))
				FROM sumo FULL JOIN (FROM events WHERE kind = 'collision') e ON collider = subject AND victim = detail
				AND sumo.time = seconds(e.time) AND lane = edge_id || '_' || lane_index`, run)
			between(t, "collisions", n[0], 3, math.Inf(1))
			between(t, "collisions that only one has", n[1], 0, 0)
			between(t, "largest error in a collision's position", n[2], 0, 0.005)

			// SUMO has no output of teleports but its warnings.
			// Where a collision takes a vehicle off its last edge, version 1.15 tells TraCI so a step later.
			late := map[sumoBuild]string{wheel: "0", debian: "(line LIKE '%racer%beyond arrival%')::INT"}[s]
			n = figures(t, `WITH lines AS (SELECT unnest(split(content, chr(10))) AS line FROM read_text('`+log+`')),
				told AS (SELECT regexp_extract(line, '''([^'']+)''', 1) AS id, line LIKE '%Teleporting vehicle%' AS begins,
					regexp_extract(line, 'time[= ](\d+\.\d+)', 1)::DOUBLE + `+late+` AS t FROM lines WHERE line ILIKE '%teleport%'),
				ours AS (FROM events WHERE kind = 'teleport'),
				changes AS (SELECT subject, true AS begins, seconds(time) AS t FROM ours
					UNION ALL SELECT subject, false, seconds("end") FROM ours WHERE "end" IS NOT NULL)
				SELECT count(*) FILTER (begins), count(*) FILTER (id IS NULL OR subject IS NULL),
					(SELECT count(*) FROM ours WHERE subject LIKE 'stuck%' AND edge_id IS DISTINCT FROM 'ab')
				FROM told FULL JOIN (SELECT *, subject AS id FROM changes) USING (id, begins, t)`, run)
			between(t, "teleports", n[0], 3, math.Inf(1))
			between(t, "begins and ends that only one has", n[1], 0, 0)
			between(t, "teleports out of the queue that have another edge", n[2], 0, 0)
		}
	})
}

func TestInterpolatedSensorsComeNearTheRealOnes(t *testing.T) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		run, sensors := s.incidentRun(t), output(t)
		var loops strings.Builder
		for pos := 500; pos <= 2500; pos += 500 {
			fmt.Fprintf(&loops, "  - {id: s%d, edge: main, pos: %d}\n", pos/500, pos)
		}
		writeFile(t, sensors, "%sloops:\n%splates: [{id: entry, edge: main, pos: 500}, {id: exit, edge: main, pos: 2500}]",
			everyMeasure, loops.String())
		placed, printed := withoutSUMO(t, "--from", run, "--sensors", sensors, "--noise", "none")
		matches(t, printed, "lacks 10 detectors, whose crossings are interpolated")
		matches(t, tracekit(t).ok(t, "info", placed), `5 loop sets \(5 interpolated\)`, `2 plate cameras \(2 interpolated\)`)
		matches(t, tracekit(t).ok(t, "verify", placed), "Every sensor row")
		if manifest(t, placed).TruthDigest != manifest(t, run).TruthDigest {
			t.Error("the interpolated passages have got into the truth")
		}

		n := figures(t, `WITH both_ AS (SELECT unnest(a.counts) n, unnest(b.counts) m,
			unnest(a.occupancy_pct) - unnest(b.occupancy_pct) AS occupancy, unnest(a.speed_kmh) - unnest(b.speed_kmh) AS speed
			FROM loops a JOIN loops2 b USING (time, loop_id))
			SELECT count(*), avg((n = m)::INT), sum(n) - sum(m), avg(abs(occupancy)), max(abs(occupancy)),
				avg(abs(speed)), quantile_cont(abs(speed), 0.95), max(abs(speed)) FROM both_`, placed, run)
		between(t, "lane-intervals", n[0], 600, 600)
		between(t, "share with the same count", n[1], 0.95, 1)
		between(t, "vehicles too many", n[2], -5, 5)
		between(t, "mean error in occupancy", n[3], 0, 0.1)
		between(t, "largest error in occupancy", n[4], 0, 5)
		between(t, "mean error in speed", n[5], 0, 0.5)
		between(t, "95th percentile of the error in speed", n[6], 0, 1)
		between(t, "largest error in speed, where a fast vehicle is put in a queue's lane", n[7], 0, 25)
		n = figures(t, `SELECT count(*) FILTER (a.time IS NULL OR b.time IS NULL), max(abs(epoch_ms(a.time) - a.age_ms - epoch_ms(b.time) + b.age_ms))
			FROM plates a FULL JOIN plates2 b USING (plate_camera_id, plate)`, placed, run)
		between(t, "plates that only one has", n[0], 0, 3)
		between(t, "largest error in a passage's time, in ms", n[1], 0, 50)

		again, _ := withoutSUMO(t, "--from", placed, "--noise", "none")
		sameDigests(t, "the truth with interpolated crossings", again, placed)
	})
}

// A city has what a motorway lacks: stop lines, lane changes in queues, short edges and, here, many teleports.
func TestInterpolatedLoopsInACity(t *testing.T) {
	eachSUMO(t, func(t *testing.T, s sumoBuild) {
		dir := realScenario(t, "bologna")
		config, sensors := filepath.Join(dir, "run.sumocfg"), filepath.Join(dir, "sensors.yaml")
		teleporting := []string{"--noise", "none", "--end", "10m", "--", "--time-to-teleport", "40"}
		plain := s.capture(t, append([]string{config}, teleporting...)...)
		text := everyMeasure + "loops:\n"
		for _, edge := range duck(t, `SELECT edge_id, min(length_m) // 2 FROM roads WHERE edge_id NOT LIKE ':%'
			GROUP BY edge_id HAVING min(length_m) > 40 ORDER BY edge_id`, plain) {
			for name, pos := range map[string]string{"start": "0", "middle": edge[1], "line": "-1"} {
				text += fmt.Sprintf("  - {id: '%s %s', edge: '%[2]s', pos: %s}\n", name, edge[0], pos)
			}
		}
		writeFile(t, sensors, "%s", text)
		exact := s.capture(t, append([]string{config, "--sensors", sensors}, teleporting...)...)
		placed, _ := withoutSUMO(t, "--from", plain, "--sensors", sensors, "--noise", "none")
		between(t, "teleports", float64(*manifest(t, plain).Incidents.Teleports), 50, math.Inf(1))

		// These bound the share of equal counts, and the mean errors in occupancy and in speed.
		for where, want := range map[string][3]float64{"start": {0.87, 3, 5}, "middle": {0.94, 0.1, 0.1}, "line": {0.92, 0.3, 0.6}} {
			n := figures(t, `WITH lanes AS (SELECT unnest(a.counts) n, unnest(b.counts) m, unnest(b.occupancy_pct) busy,
				unnest(a.occupancy_pct) - unnest(b.occupancy_pct) AS occupancy, unnest(a.speed_kmh) - unnest(b.speed_kmh) AS speed
				FROM loops a JOIN loops2 b USING (time, loop_id) WHERE loop_id LIKE '`+where+` %')
				SELECT count(*), avg((n = m)::INT), sum(n) / sum(m), avg(abs(occupancy)), max(abs(occupancy)),
					avg(abs(speed)), max(abs(speed)) FROM lanes WHERE busy > 0 OR occupancy <> 0`, placed, exact)
			between(t, where+": busy lane-intervals", n[0], 1000, math.Inf(1))
			between(t, where+": share with the same count", n[1], want[0], 1)
			between(t, where+": total over SUMO's", n[2], 0.99, 1.01)
			between(t, where+": mean error in occupancy", n[3], 0, want[1])
			between(t, where+": largest error in occupancy", n[4], 0, 55)
			between(t, where+": mean error in speed", n[5], 0, want[2])
			between(t, where+": largest error in speed", n[6], 0, 50)
		}

		late, _ := withoutSUMO(t, "--from", plain, "--sensors", sensors, "--noise", "none", "--begin", "5m")
		n := figures(t, "SELECT count(*), (SELECT count(*) FROM (FROM loops EXCEPT FROM loops2)) FROM loops", late, placed)
		between(t, "rows after a later begin", n[0], 1000, math.Inf(1))
		between(t, "rows that it changes", n[1], 0, 0)
	})
}
