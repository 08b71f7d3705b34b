//go:build unix

package e2e

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/tracekit/tracekit/internal/bench/result"
)

var (
	flinkScript = filepath.Join(root, "scripts", "flink")
	// The tests' jobs are over before Java's second compiler would pay.
	quickFlink = "TRACEKIT_JAVA=-XX:TieredStopAtLevel=1"
)

const flinkJob = `"$FLINK" run "$TRACEKIT_QUERY/tables.sql" "$TRACEKIT_QUERY/flink.sql"`

func needFlink(tb testing.TB) {
	need(tb, "javac", "duckdb", filepath.Join(root, ".tools", "flink", "libs"))
}

func standardMinute(tb testing.TB) string {
	program := wheel.tracekit(tb)
	return once(tb, "minute", func(path string) { program.ok(tb, "capture", "standard:minute", "-o", path) })
}

// startSuite gives the job the path of scripts/flink in $FLINK.
func startSuite(tb testing.TB, dataset, brokers, job string, more ...string) *process {
	program := tracekit(tb)
	program.env = []string{"FLINK=" + flinkScript, quickFlink}
	return program.start(tb, append([]string{"suite", dataset, "--to", brokers, "--job", job, "--json"}, more...)...)
}

func trials(tb testing.TB, p *process, status int) []*result.Trial {
	tb.Helper()
	return decode[result.Suite](tb, p.exits(tb, status).stdout.String()).Trials
}

// One job reads four replays, each with watermarks of its own and no idle timeout.
func TestEveryWindowOfTheM50ClosesOnFlink(t *testing.T) {
	needFlink(t)
	c, seeing, out := kafkaCluster(t, "1"), wheel.onM50().noisy(t), newPrefix()+"windows"
	blind, sensors := output(t), output(t)
	writeFile(t, sensors, "%s\nfaults: [{sensor: %q, table: cameras, kind: dead}]\n",
		readFile(t, m50(t, "low").sensors), manifest(t, seeing).Sensors.Cameras[0].ID)
	tracekit(t).ok(t, "capture", "--from", seeing, "--sensors", sensors, "--no-truth", "-o", blind)

	var script, windows []string
	var replays [][]string
	for name, run := range map[string]struct{ dataset, options string }{
		"fastest": {seeing, "--heartbeat 10s"},
		"paced":   {seeing, "--heartbeat 10s --rate 300x"},
		"blind":   {blind, "--heartbeat 10s --rate 300x"},
		"stalled": {blind, ""},
	} {
		prefix := newPrefix()
		args := c.replayArgs(run.dataset, prefix, strings.Fields("--only cameras "+run.options)...)
		replays = append(replays, args)
		tracekit(t).ok(t, append(args, "--create-only")...)
		script = append(script, fmt.Sprintf("CREATE DATABASE %[1]s; USE %[1]s;", name),
			tracekit(t).ok(t, "info", run.dataset, "--schema", "flink", "--brokers", c.brokers, "--topic-prefix", prefix))
		windows = append(windows, fmt.Sprintf(`SELECT '%[1]s', camera_id, window_end, COUNT(*), AVG(speed_kmh)
			FROM TABLE(TUMBLE(TABLE %[1]s.cameras, DESCRIPTOR(`+"`time`"+`), INTERVAL '1' MINUTE))
			GROUP BY camera_id, window_start, window_end`, name))
	}
	job := output(t)
	writeFile(t, job, `%s CREATE TABLE windows (run STRING, camera_id STRING, window_end TIMESTAMP(3), n BIGINT, kmh DOUBLE)
		WITH ('connector' = 'kafka', 'properties.bootstrap.servers' = '%s', 'topic' = '%s', 'format' = 'json');
		INSERT INTO windows %s;`, strings.Join(script, "\n"), c.brokers, out, strings.Join(windows, " UNION ALL "))
	must(c.admin(t).CreateTopic(t.Context(), 1, 1, nil, out))
	flink := command{program: flinkScript, env: []string{quickFlink}}.start(t, "run", job)
	eventually(t, "Flink reads", func() bool {
		flink.isRunning(t)
		return strings.Contains(flink.stdout.String(), "ready")
	})
	var running []*process
	for _, args := range replays {
		running = append(running, tracekit(t).start(t, args...))
	}
	for _, p := range running {
		p.exits(t, 0)
	}

	// Without heartbeats, the blind camera keeps every window open.
	want := output(t) + ".parquet"
	rows := figures(t, `COPY (SELECT run, camera_id, time_bucket(INTERVAL 1 MINUTE, time) + INTERVAL 1 MINUTE AS window_end,
			count(*) AS n, avg(speed_kmh) AS kmh
		FROM (FROM cameras, (VALUES ('fastest'), ('paced')) runs(run) UNION ALL SELECT *, 'blind' FROM cameras2)
		GROUP BY ALL) TO '`+want+`'; SELECT count(*) FROM '`+want+`'`, seeing, blind)[0]
	between(t, "windows", rows, 1000, 2000)
	var written string
	eventually(t, "every window has closed", func() bool {
		written = kcat.ok(t, "-C", "-b", c.brokers, "-t", out, "-e", "-q")
		return strings.Count(written, "\n") >= int(rows)
	})
	got := output(t)
	writeFile(t, got, "%s", written)
	equal := figures(t, `SELECT count(*) FROM '`+want+`' w JOIN read_ndjson('`+got+`') g USING (run, camera_id, n)
		WHERE w.window_end = g.window_end::TIMESTAMP AND abs(w.kmh - g.kmh) < 1e-9`)[0]
	between(t, "windows that equal DuckDB's", equal, rows, rows)
	matches(t, tracekit(t).ok(t, "measure", "--from", c.brokers, "--topic", out, "--from-start", "--json",
		"--expect", want, "--key", "run,camera_id,window_end"), `"correct": `+strconv.Itoa(int(rows))+",")
}

func TestEveryQueryOfTheSuiteIsRightOnFlink(t *testing.T) {
	needFlink(t)
	brokers, minute := kafkaCluster(t, "1").brokers, standardMinute(t)
	// No vehicle passes both of its plate cameras within the minute.
	city := wheel.capture(t, "standard:city", "--end", "08:06")
	between(t, "plates that are read again", figures(t, "SELECT count(*) - count(DISTINCT plate) FROM plates", city)[0], 10, 500)
	var names []string
	for _, q := range decode[[]struct{ Name string }](t, tracekit(t).ok(t, "suite", "--list", "--json")) {
		names = append(names, q.Name)
	}
	// Two run at once, since a job that starts keeps only one core busy.
	run := func(dataset, brokers string, queries []string, more ...string) *process {
		args := append([]string{"--rate", "200x", "--query", strings.Join(queries, ",")}, more...)
		return startSuite(t, dataset, brokers, flinkJob, args...)
	}
	first, second := run(minute, brokers, names[:5]), run(minute, brokers, names[5:])
	all := append(trials(t, first, 0), trials(t, second, 0)...)
	_, embedded := embeddedBroker(t, "0")
	first = run(minute, embedded.brokers, []string{"join"}, "--multiply", "3")
	second = run(city, brokers, []string{"travel-time"}, "--multiply", "2")
	all = append(all, trials(t, first, 0)[0], trials(t, second, 0)[0])
	for _, trial := range all {
		if !trial.Passed || trial.Correct == 0 || trial.Latency == nil || trial.Query == "incidents" && len(trial.Scores) != 5 {
			t.Errorf("%+v", trial)
		}
	}
	between(t, "trials", float64(len(all)), 12, 12)
}

func TestAWrongJobFailsAndASlowOneShowsIt(t *testing.T) {
	needFlink(t)
	brokers, minute := kafkaCluster(t, "1").brokers, standardMinute(t)
	edited := func(edit, file string) string {
		return fmt.Sprintf(`sed -i.before "%s" "$TRACEKIT_QUERY/%s" && %s`, edit, file, flinkJob)
	}
	keepsRepeats := edited("s/^FROM (.*/FROM probes;/; /^WHERE/d", "flink.sql")
	wrong := trials(t, startSuite(t, minute, brokers, keepsRepeats, "--query", "duplicates", "--rate", "200x"), 1)[0]
	repeats := expected(t, minute, "--only", "probes", "--duplicate", "5%").count() - 2268
	if wrong.Passed || wrong.Correct != 2268 || wrong.Wrong+wrong.Missing != 0 || wrong.Extra != int64(repeats) || repeats == 0 {
		t.Errorf("%+v, want 2268 correct and %d extra", wrong, repeats)
	}

	// At 10x, a watermark that lags by 20 s holds each window back for two seconds.
	waits := edited("s/'0.001'/'20.001'/", "tables.sql")
	slow := trials(t, startSuite(t, minute, brokers, waits, "--query", "tumbling", "--bound", "p50:1.9s"), 1)[0]
	between(t, "the median in seconds", float64(slow.Latency.P50)/1e6, 1.99, 3)
	if !slow.AllRight() {
		t.Errorf("%+v", slow)
	}
}
