//go:build unix

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// call returns an HTTP status and a body. The status is 0 if nothing answers.
func call(t *testing.T, method, address, body string) (int, string) {
	response, err := http.DefaultClient.Do(must(http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))))
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

type status struct {
	State, Rate                    string
	Messages, Acknowledged, Errors int
	InFlight                       int `json:"in_flight"`
}

// monitored is a command that was given --listen 0.
type monitored struct {
	*process
	url string
}

func startMonitored(t *testing.T, args ...string) monitored {
	return monitoredOf(t, tracekit(t).start(t, append(args, "--listen", "0")...))
}

func monitoredOf(t *testing.T, p *process) monitored {
	p.says(t, "serving")
	return monitored{p, regexp.MustCompile(`serving .* at (\S+)`).FindStringSubmatch(p.stderr.String())[1]}
}

func (m monitored) ask(t *testing.T, method, path, body string) status {
	t.Helper()
	code, answer := call(t, method, m.url+path, body)
	if code != http.StatusOK {
		t.Fatalf("%s gives %d: %s", path, code, answer)
	}
	return decode[status](t, answer)
}

func (m monitored) status(t *testing.T) status { return m.ask(t, http.MethodGet, "/status", "") }

func (m monitored) awaitRecording(t *testing.T) monitored {
	m.says(t, isRecording)
	return m
}

// startPrometheus returns a function that gives the values of a query.
func startPrometheus(t *testing.T, targets ...monitored) func(query string) []float64 {
	need(t, "prometheus")
	var hosts []string
	for _, target := range targets {
		hosts = append(hosts, `"`+strings.TrimPrefix(target.url, "http://")+`"`)
	}
	dir, address := t.TempDir(), "127.0.0.1:"+freePort(t)
	writeFile(t, filepath.Join(dir, "settings.yaml"),
		"scrape_configs: [{job_name: t, scrape_interval: 1s, static_configs: [{targets: [%s]}]}]", strings.Join(hosts, ","))
	command{program: "prometheus", dir: dir}.start(t,
		"--config.file=settings.yaml", "--storage.tsdb.path=data", "--web.listen-address="+address).says(t, "ready to receive")
	return func(query string) (values []float64) {
		code, answer := call(t, http.MethodGet, "http://"+address+"/api/v1/query?query="+url.QueryEscape(query), "")
		if code != http.StatusOK {
			t.Fatalf("%s gives %d: %s", query, code, answer)
		}
		for _, series := range decode[struct {
			Data struct{ Result []struct{ Value []any } }
		}](t, answer).Data.Result {
			values = append(values, must(strconv.ParseFloat(series.Value[1].(string), 64)))
		}
		return values
	}
}

func TestASteeredReplayDeliversTheSameAndPrometheusEndsWithKcatsCount(t *testing.T) {
	c, from, to := kafkaCluster(t, "1"), newPrefix(), newPrefix()
	faults := []string{"--late", "5%:20s", "--duplicate", "1%", "--drop", "1%", "--spread"}
	tracekit(t).ok(t, c.replayArgs(bundled, from, "--create-only")...)
	relay := startMonitored(t, "relay", "--from", c.brokers, "--to", c.brokers, "--from-prefix", from, "--topic-prefix", to)
	recorder := startMonitored(t, "record", "--from", c.brokers, "--topic", from+"*", "--from-start", "-o", output(t))
	replay := startMonitored(t, c.replayArgs(bundled, from, append(faults, "--rate", "1x", "--resume", "steered")...)...)
	all := map[string]monitored{"replay": replay, "record": recorder, "relay": relay}
	query := startPrometheus(t, replay, recorder, relay)
	eventually(t, "Prometheus has scraped all three twice, and seen messages", func() bool {
		return len(query("sum by (command) (rate(tracekit_messages_total[1m])) > 0")) == 3
	})
	for name, m := range all {
		_, metrics := call(t, http.MethodGet, m.url+"/metrics", "")
		matches(t, metrics, `tracekit_messages_total\{command="`+name+`",topic=`)
		command{program: "promtool", stdin: metrics}.ok(t, "check", "metrics")
	}
	checkDashboard(t, query)

	atPause := replay.ask(t, http.MethodPost, "/pause", "")
	eventually(t, "what was sent is committed", func() bool { return c.read(t, from).count() == atPause.Messages })
	replay.ask(t, http.MethodPost, "/rate", "100x..400x:2s")
	time.Sleep(1500 * time.Millisecond)
	if now := replay.status(t); now.State != "paused" || now.Messages != atPause.Messages || now.InFlight != 0 {
		t.Errorf("it went from %+v to %+v", atPause, now)
	}
	replay.ask(t, http.MethodPost, "/resume", "")
	replay.exits(t, 0, "waiting up to .* for Prometheus")
	between(t, "seconds for the ten minutes", replay.took.Seconds(), 0, 300)
	stored := c.read(t, from)
	stored.equals(t, expected(t, bundled, faults...))

	for _, m := range []monitored{recorder, relay} {
		eventually(t, "it has read all", func() bool { return m.status(t).Messages == stored.count() })
		m.signal(syscall.SIGINT)
		m.exits(t, 0)
	}
	for name := range all {
		prefix := map[bool]string{false: from, true: to}[name == "relay"]
		wantMessages, wantBytes := map[string]float64{}, map[string]float64{}
		for p, messages := range c.read(t, prefix) {
			wantMessages[p.topic] += float64(len(messages))
			wantBytes[p.topic] += float64(len(strings.Join(messages, "")) - len(messages)) // Each has a tab.
		}
		for _, topic := range topics {
			for metric, want := range map[string]float64{"messages": wantMessages[topic], "bytes": wantBytes[topic]} {
				last := fmt.Sprintf(`last_over_time(tracekit_%s_total{command=%q,topic=%q}[5m])`, metric, name, prefix+topic)
				if got := query(last); len(got) != 1 || got[0] != want {
					t.Errorf("%s is %v, and kcat counts %v", last, got, want)
				}
			}
		}
	}
}

// checkDashboard wants each of the dashboard's queries to give some series.
func checkDashboard(t *testing.T, query func(string) []float64) {
	dashboard := decode[struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}](t, readFile(t, filepath.Join(root, "examples", "deploy", "grafana-dashboard.json")))
	between(t, "panels", float64(len(dashboard.Panels)), 5, 50)
	fillIn := strings.NewReplacer("$instance", ".*", "$__rate_interval", "1m").Replace
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			if len(query(fillIn(target.Expr))) == 0 {
				t.Errorf("%s gives nothing", target.Expr)
			}
		}
	}
}
