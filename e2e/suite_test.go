//go:build unix

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracekit/tracekit/internal/bench/result"
)

// kcatJob can answer only the query filter.
var kcatJob = `case $TRACEKIT_QUERY in */filter) ;; *) exit 77;; esac; echo ready
	kcat -C -q -u -X fetch.wait.max.ms=10 -b "$TRACEKIT_BROKERS" -t "${TRACEKIT_PREFIX}probe_vehicles" |
	python3 ` + filepath.Join("testdata", "filter_job.py") + ` | kcat -P -b "$TRACEKIT_BROKERS" -t "$TRACEKIT_ANSWERS"`

func TestAnyEngineGetsARatingThatCanBeRunAgainAndDrawn(t *testing.T) {
	t.Parallel()
	need(t, "duckdb")
	c, minute, dir := kafkaCluster(t, "1"), standardMinute(t), t.TempDir()
	rated, again := filepath.Join(dir, "rated.json"), filepath.Join(dir, "again.json")
	startSuite(t, minute, c.brokers, kcatJob, "--query", "filter,join", "--find-max", "--multiply", "5", "--rate", "200x",
		"--bound", "1m", "--drain", "3s", "--engine", "<kcat>", "-o", rated).exits(t, 0)
	s := must(result.ReadSuite(rated))
	if r := s.Rating; r.Multiply != 5 || r.Failed != 6 || r.LimitedBy != "filter" || len(s.Skipped) != 1 {
		t.Errorf("the rating is %+v, and it skips %v", r, s.Skipped)
	}
	fast := int64(figures(t, "SELECT count(*) FROM probes WHERE speed_kmh > 50", minute)[0])
	if last := s.Trials[len(s.Trials)-1]; last.Correct != 5*fast || last.Missing != fast {
		t.Errorf("the last trial is %+v, want %d missing", last, fast)
	}

	// A job that answers nothing passes at no load.
	tracekit(t).start(t, "suite", "--rerun", rated, "--to", c.brokers, "--job", "true", "--query", "filter",
		"--multiply", "1", "--drain", "100ms", "-o", again).exits(t, 1, "not every query has passed: filter")
	if repeated := must(result.ReadSuite(again)); repeated.Rate != "200x" || repeated.Rating.Multiply != 0 {
		t.Errorf("the second result is %+v", repeated)
	}
	page := output(t) + ".html"
	tracekit(t).ok(t, "report", rated, again, "-o", page)
	matches(t, readFile(t, page), `&lt;kcat&gt; <small>Rating: 5 at 200x`, `again: <span class="warning">incomplete`, `skipped`)

	// A job in the background has time to clean up, wherever it prints.
	for _, redirect := range []string{"", ">/dev/null 2>&1"} {
		cancelled := filepath.Join(t.TempDir(), "cancelled")
		slowStop := `(trap 'sleep 1.5; echo bye; touch "` + cancelled + `"; exit' TERM; sleep 600) ` + redirect +
			` & printf 'bar\rready\n'`
		p := startSuite(t, minute, c.brokers, slowStop, "--query", "filter", "--rate", "40x", "--drain", "100ms")
		if sent := trials(t, p, 1)[0].Sent; sent != 2268 || !exists(cancelled) {
			t.Errorf("with %q, it sent %d messages, and the job has cleaned up: %v", redirect, sent, exists(cancelled))
		}
	}

	startSuite(t, minute, c.brokers, "echo no licence >&2; exit 3").exits(t, 1, `exit status 3.*\n +no licence`)
	for _, topic := range must(c.admin(t).ListTopics(t.Context())).Names() {
		if strings.HasPrefix(topic, "suite-") {
			t.Errorf("%s is left", topic)
		}
	}
}

// The job writes the one answer again and again, with the header of the heartbeat that might have closed its window.
// lastBusQuery returns a dataset of two buses, and a folder with one query on it.
func lastBusQuery(t *testing.T) (fleet, queries string) {
	need(t, "duckdb", "kcat")
	dir, fleet := t.TempDir(), output(t)
	writeFile(t, filepath.Join(dir, "fleet.csv"), "ts,bus\n2020-01-01T08:00:00Z,7\n2020-01-01T08:00:01Z,8\n")
	tracekit(t).ok(t, "import", filepath.Join(dir, "fleet.csv"), "--time", "ts", "--id", "bus", "-o", fleet)
	queries = filepath.Join(dir, "queries")
	writeFile(t, filepath.Join(queries, "last", "question.md"), "Which bus has the last id?")
	writeFile(t, filepath.Join(queries, "last", "query.yaml"), "tables: [readings]\nkey: [bus]\ndue: time")
	writeFile(t, filepath.Join(queries, "last", "answer.sql"), "SELECT max(bus) AS bus, max(time) AS time FROM readings")
	return fleet, queries
}

func TestASlowJobIsWaitedForAsLongAsItsBoundAllows(t *testing.T) {
	t.Parallel()
	fleet, queries := lastBusQuery(t)
	_, embedded := embeddedBroker(t, "0")
	job := `echo ready; sleep 14; echo '{"bus":8}' | kcat -P -b "$TRACEKIT_BROKERS" -t "$TRACEKIT_ANSWERS"`
	bounded := startSuite(t, fleet, embedded.brokers, job, "--queries", queries, "--bound", "1m")
	hasty := startSuite(t, fleet, embedded.brokers, job, "--queries", queries, "--bound", "1m", "--drain", "1s")
	if trial := trials(t, bounded, 0)[0]; trial.Correct != 1 || trial.Latency.P99 < 10e6 {
		t.Errorf("%+v", trial)
	}
	if trial := trials(t, hasty, 1)[0]; trial.Verdict() != "incomplete" {
		t.Errorf("with --drain: %+v", trial)
	}
}

func TestAQueryOfOnesOwnEndsThoughItsJobNeverDoes(t *testing.T) {
	t.Parallel()
	fleet, queries := lastBusQuery(t)
	_, embedded := embeddedBroker(t, "0")

	// The job gives up unless the tables allow for the copies' ids.
	job := `grep -q 'bus. STRING' "$TRACEKIT_QUERY/tables.sql" || exit 3; echo ready
		for _ in $(seq 600); do
			echo '{"bus":"8~copy2"}' | kcat -P -b "$TRACEKIT_BROKERS" -t "$TRACEKIT_ANSWERS" -k 8 -H tracekit-heartbeat=idle
			sleep 0.05
		done; exit 4`
	p := startSuite(t, fleet, embedded.brokers, job, "--queries", queries, "--multiply", "2", "--drain", "700ms")
	if trial := trials(t, p, 1)[0]; trial.Correct != 1 || trial.Extra == 0 {
		t.Errorf("%+v", trial)
	}
}
