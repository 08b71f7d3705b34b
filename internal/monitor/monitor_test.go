package monitor

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/replay"
)

// newServer takes requests without listening, as if it were at some IP address.
func newServer(m *Monitor, ip string, c Config) (*Server, func(method, path, body string, headers ...string) (int, string)) {
	s := &Server{monitor: m, config: c, address: &net.TCPAddr{IP: net.ParseIP(ip)}, http: new(http.Server)}
	s.scrapes.final = make(chan struct{})
	routes := s.routes()
	return s, func(method, path, body string, headers ...string) (int, string) {
		request := httptest.NewRequestWithContext(context.Background(), method, "http://localhost:9464"+path, strings.NewReader(body))
		for _, header := range headers {
			name, value, _ := strings.Cut(header, ": ")
			request.Header.Set(name, value)
			if name == "Host" {
				request.Host = value
			}
		}
		answer := httptest.NewRecorder()
		routes.ServeHTTP(answer, request)
		return answer.Code, answer.Body.String()
	}
}

// obey takes every change, as a replay would, and passes a word for each on.
func obey(t *testing.T, o *replay.Options) <-chan string {
	changes := make(chan string, 10)
	go func() {
		for {
			select {
			case <-o.Pause:
				changes <- "toggle"
			case rate := <-o.Rates:
				changes <- rate.String()
			case <-t.Context().Done():
				return
			}
		}
	}()
	return changes
}

func TestWhoMaySteer(t *testing.T) {
	const bearer = "Authorization: Bearer secret"
	for name, c := range map[string]struct {
		ip, token string
		headers   []string
		want      int
	}{
		"curl on loopback":            {"127.0.0.1", "", nil, 200},
		"by IPv6":                     {"::1", "", []string{"Host: [::1]:9464"}, 200},
		"a page from elsewhere":       {"127.0.0.1", "", []string{"Sec-Fetch-Site: cross-site"}, 403},
		"a page on another port":      {"127.0.0.1", "", []string{"Origin: http://localhost:3000"}, 403},
		"a page from a file":          {"127.0.0.1", "", []string{"Origin: null"}, 403},
		"a name that leads here":      {"127.0.0.1", "", []string{"Host: other.example:9464", "Sec-Fetch-Site: same-origin"}, 403},
		"off loopback":                {"0.0.0.0", "", nil, 403},
		"with an empty token":         {"0.0.0.0", "", []string{"Authorization: Bearer "}, 403},
		"with the token":              {"0.0.0.0", "secret", []string{bearer, "Host: pod.example"}, 200},
		"with a wrong one":            {"0.0.0.0", "secret", []string{bearer + "s"}, 401},
		"a token holds on loopback":   {"127.0.0.1", "secret", nil, 401},
		"a page, even with the token": {"0.0.0.0", "secret", []string{bearer, "Sec-Fetch-Site: cross-site"}, 403},
	} {
		synctest.Test(t, func(t *testing.T) {
			var o replay.Options
			s, ask := newServer(New("replay"), c.ip, Config{Steering: Steer(&o, false), Token: c.token})
			defer s.Close(t.Context(), nil)
			changes := obey(t, &o)
			for _, path := range []string{"/pause", "/rate", "/resume"} {
				if got, body := ask("POST", path, "2x", c.headers...); got != c.want {
					t.Errorf("%s: %s gives %d, %s", name, path, got, body)
				}
				if got, _ := ask("GET", path, "2x", c.headers...); got != http.StatusMethodNotAllowed {
					t.Errorf("%s: GET %s gives %d", name, path, got)
				}
			}
			synctest.Wait()
			if got, _ := ask("GET", "/metrics", "", c.headers...); got != 200 || (len(changes) == 3) != (c.want == 200) {
				t.Errorf("%s: the metrics give %d, and the replay got %d changes", name, got, len(changes))
			}
		})
	}
}

func TestRoutesAndTheSpaceBarShareOnePause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		presses := make(chan struct{})
		o := replay.Options{Pause: presses}
		s, ask := newServer(New("replay"), "127.0.0.1", Config{Steering: Steer(&o, false)})
		changes := obey(t, &o)
		ask("POST", "/pause", "")
		_, again := ask("POST", "/pause", "")
		presses <- struct{}{}
		synctest.Wait()
		_, resumed := ask("POST", "/resume", "")
		if len(changes) != 2 || !strings.Contains(again, `"paused"`) || !strings.Contains(resumed, `"running"`) {
			t.Errorf("%d toggles, with %s and %s", len(changes), again, resumed)
		}
		for _, body := range []string{"", "fast", `{"rate":"2x"}`, strings.Repeat("1", 1<<20)} {
			if code, answer := ask("POST", "/rate", body); code != 400 || len(answer) > 500 {
				t.Errorf("%.20q gives %d, %.600s", body, code, answer)
			}
		}
		s.Close(t.Context(), nil)
		if code, answer := ask("POST", "/pause", ""); code != 409 || !strings.Contains(answer, "has ended") {
			t.Errorf("after the end: %d, %s", code, answer)
		}
	})
}

func TestWhatCannotBeSteeredSaysWhy(t *testing.T) {
	for want, steering := range map[string]*Steering{
		"only a replay": nil,
		"--start-at":    Steer(&replay.Options{StartAt: time.Now()}, false),
		"--stamp":       Steer(new(replay.Options), true),
	} {
		s, ask := newServer(New("replay"), "127.0.0.1", Config{Steering: steering})
		if code, answer := ask("POST", "/rate", "2x"); code < 400 || !strings.Contains(answer, want) {
			t.Errorf("got %d, %s, want %s", code, answer, want)
		}
		s.Close(t.Context(), nil)
	}
}

// stalledSink answers only as the test tells it to.
type stalledSink struct{ settle func(int, error) }

func (*stalledSink) Open(context.Context, replay.Plan) ([]int, error)   { return nil, nil }
func (s *stalledSink) Send(_ []replay.Message, settle func(int, error)) { s.settle = settle }
func (*stalledSink) LastError() error                                   { return io.ErrClosedPipe }
func (*stalledSink) Throttled() time.Duration                           { return 1500 * time.Millisecond }
func (*stalledSink) Failures() int64                                    { return 10 }

func TestTheFiguresOfAStalledSink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, stalled := New("replay"), new(stalledSink)
		_, ask := newServer(m, "127.0.0.1", Config{})
		sink := m.Watch(stalled, true)
		_, _ = sink.Open(t.Context(), replay.Plan{Topics: []replay.Topic{{Name: "a"}, {Name: "quiet"}, {Name: "a"}}})
		now := time.Now()
		sink.Send([]replay.Message{
			{Key: []byte("k"), Value: []byte("12"), Due: now.Add(-time.Second), EventMillis: 1000},
			{Topic: 2, Value: []byte("123"), Due: now, EventMillis: 2500},
			{Topic: 2, Due: now, EventMillis: 9e9, Headers: []replay.Header{{Key: replay.HeartbeatHeader}}},
		}, func(int, error) {})
		stalled.settle(1, nil)
		stalled.settle(1, errors.New("refused"))
		m.Recorded(broker.Delivery{Topic: "say \"x\"\n\xff"})
		time.Sleep(stallTime)

		_, metrics := ask("GET", "/metrics", "")
		_, status := ask("GET", "/status", "")
		got := strings.NewReplacer(`{command="replay"}`, "", `command="replay",`, "").Replace(metrics) + status
		for _, want := range []string{
			`messages_total{topic="a"} 3`, `bytes_total{topic="a"} 6`, `messages_total{topic="quiet"} 0`,
			"acknowledged_messages_total 1", "in_flight_messages 1", "errors_total 11", "throttled_seconds_total 1.5",
			`lateness_seconds_bucket{le="0.5"} 2`, `lateness_seconds_bucket{le="1"} 3`, "lateness_seconds_sum 1",
			"position_timestamp_seconds 2.5", `{topic="say \"x\"\n` + "\ufffd" + `"} 0`,
			`"stalled_by": "io: read/write on closed pipe",`,
		} {
			if !strings.Contains(got, want+"\n") {
				t.Errorf("no %s in:\n%s", want, got)
			}
		}
	})
}

func TestTheEndWaitsOnlyForAPrometheus(t *testing.T) {
	const scrape = "X-Prometheus-Scrape-Timeout-Seconds: 10"
	for name, c := range map[string]struct {
		header  string
		scrapes int
		want    time.Duration
	}{
		"somebody has looked": {"Accept: */*", 2, 0},
		"it comes again":      {scrape, 3, 10 * time.Second},
		"it has gone":         {scrape, 2, 10*time.Second + scrapeMargin},
	} {
		synctest.Test(t, func(t *testing.T) {
			s, ask := newServer(New("record"), "127.0.0.1", Config{})
			for i := range c.scrapes {
				time.AfterFunc(time.Duration(i)*15*time.Second, func() { ask("GET", "/metrics", "", c.header) })
			}
			time.Sleep(20 * time.Second)
			ended := time.Now()
			s.Close(t.Context(), func(string) {})
			if waited := time.Since(ended); waited != c.want {
				t.Errorf("%s: it waited %s", name, waited)
			}
		})
	}
}
