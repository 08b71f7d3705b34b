//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tracekit/tracekit/internal/twin"
	"github.com/tracekit/tracekit/internal/twin/score"
	"github.com/tracekit/tracekit/schema"
)

type ring [][2]float64

// oval is a ring about a point, which is given as shares of some bounds, as are its radii.
func oval(b *schema.Bounds, x, y, rx, ry float64, corners int) (r ring) {
	for i := range corners + 1 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i%corners) / float64(corners))
		r = append(r, [2]float64{b.West + (x+rx*cos)*(b.East-b.West), b.South + (y+ry*sin)*(b.North-b.South)})
	}
	return r
}

func feature(name string, threshold int, polygons ...[]ring) map[string]any {
	geometry := map[string]any{"type": "MultiPolygon", "coordinates": polygons}
	if len(polygons) == 1 {
		geometry = map[string]any{"type": "Polygon", "coordinates": polygons[0]}
	}
	return map[string]any{
		"type":       "Feature",
		"properties": map[string]any{"name": name, "threshold": threshold},
		"geometry":   geometry,
	}
}

func areasFile(tb testing.TB, features ...map[string]any) string {
	path := filepath.Join(tb.TempDir(), "areas.geojson")
	writeFile(tb, path, "%s", must(json.Marshal(map[string]any{"type": "FeatureCollection", "features": features})))
	return path
}

// someAreas lie across a dataset's roads: one plain, one with a hole, and one in two parts.
func someAreas(t *testing.T, dataset string) string {
	b := manifest(t, dataset).Bounds
	return areasFile(t, feature("middle", 3, []ring{oval(b, 0.5, 0.5, 0.45, 0.2, 7)}),
		feature("ring", 1000, []ring{oval(b, 0.5, 0.5, 0.6, 0.45, 40), oval(b, 0.5, 0.5, 0.4, 0.25, 9)}),
		feature("ends", 1000, []ring{oval(b, 0.5, 0.1, 0.7, 0.2, 5)}, []ring{oval(b, 0.5, 0.9, 0.7, 0.2, 6)}))
}

type runningTwin struct {
	*process
	url string
}

var pageAddress = regexp.MustCompile(`http://\S+/`)

func startTwin(tb testing.TB, c cluster, prefix string, more ...string) runningTwin {
	args := append([]string{"twin", "--from", c.brokers, "--topic-prefix", prefix, "--listen", "0", "--json"}, more...)
	p := tracekit(tb).start(tb, args...)
	eventually(tb, "the twin serves", func() bool {
		p.isRunning(tb)
		return pageAddress.MatchString(p.stderr.String())
	})
	return runningTwin{p, pageAddress.FindString(p.stderr.String())}
}

func ask[T any](tb testing.TB, w runningTwin, path string) T {
	request := must(http.NewRequestWithContext(tb.Context(), http.MethodGet, w.url+"api/"+path, nil))
	response, err := http.DefaultClient.Do(request)
	check(tb, err)
	defer response.Body.Close()
	return decode[T](tb, string(must(io.ReadAll(response.Body))))
}

func (w runningTwin) awaits(tb testing.TB, messages int) {
	eventually(tb, "the twin has read all", func() bool {
		return ask[twin.Status](tb, w, "status").Messages >= int64(messages)
	})
}

func (w runningTwin) stop(tb testing.TB) twin.Status {
	w.signal(syscall.SIGINT)
	return decode[twin.Status](tb, w.exits(tb, 0).stdout.String())
}

// distinct has kcat read a topic, and returns its messages by their ids.
func (c cluster) distinct(t *testing.T, topic string) map[string]string {
	messages := map[string]string{}
	listing := kcat.ok(t, "-C", "-b", c.brokers, "-t", topic, "-e", "-q", "-X", "fetch.wait.max.ms=20")
	for line := range strings.Lines(listing) {
		id := decode[struct{ ID string }](t, line).ID
		if earlier, repeated := messages[id]; repeated && earlier != line {
			t.Fatalf("one id for %s and %s", earlier, line)
		}
		messages[id] = line
	}
	return messages
}

// follow has a twin read a whole dataset that is on the broker already.
func follow(t *testing.T, c cluster, dataset string, more ...string) (prefix string) {
	prefix = newPrefix()
	sent := decode[summary](t, tracekit(t).ok(t, c.replayArgs(dataset, prefix, "--json")...)).Sent
	w := startTwin(t, c, prefix, more...)
	w.awaits(t, sent)
	time.Sleep(time.Second) // for a tick
	if s := w.stop(t); s.Malformed+s.Stale != 0 {
		t.Errorf("%+v", s)
	}
	return prefix
}

func scoreOf(t *testing.T, c cluster, dataset, prefix, areas string) score.Score {
	printed := tracekit(t).ok(t, "score", dataset, c.brokers, "--topic-prefix", prefix, "--geofences", areas, "--json")
	s := decode[score.Score](t, printed)
	t.Logf("%+v", s)
	return s
}

func TestTwinCountsAsShapelyDoesAndScoresPerfectly(t *testing.T) {
	wheel.eachScenario(t, twinCountsAsShapelyDoes)
}

func twinCountsAsShapelyDoes(t *testing.T, sim simulation) {
	dataset, c, snapshots := sim.clean(t), kafkaCluster(t, "1"), output(t)
	areas := someAreas(t, dataset)
	prefix := follow(t, c, dataset, "--geofences", areas, "--margin", "0", "--snapshots", snapshots)

	theirs := output(t) + ".csv"
	writeFile(t, theirs, "%s", python.ok(t, filepath.Join("testdata", "count_areas.py"), dataset, areas))
	got := figures(t, `WITH ours AS (
		SELECT epoch_ms(time) AS ms, area, sum(count) AS n FROM '`+snapshots+`/*.parquet' GROUP BY ALL)
		SELECT count(*) FILTER (coalesce(n, 0) != count), count(DISTINCT area) FILTER (count > 0),
		count(*), max(count) FILTER (area = 'middle')
		FROM '`+theirs+`' LEFT JOIN ours USING (ms, area)`)
	between(t, "counts that differ", got[0], 0, 0)
	between(t, "areas with traffic", got[1], 3, 3)
	between(t, "counts compared", got[2], 150, 2000)
	between(t, "the most in the area with a threshold of 3", got[3], 4, 999)
	matches(t, fmt.Sprint(c.distinct(t, prefix+twin.AlertsTopic)), `"type":"crowded_area","subject":"middle"`)

	s := scoreOf(t, c, dataset, prefix, areas)
	if s.Precision != 1 || s.Recall != 1 || s.Timing.MaxAbs != 0 || s.True < 100 {
		t.Error("the score is not perfect")
	}
}

func TestTheMarginStopsFlapping(t *testing.T) { wheel.eachScenario(t, marginStopsFlapping) }

func marginStopsFlapping(t *testing.T, sim simulation) {
	dataset, c := sim.noisy(t), kafkaCluster(t, "1")
	areas := someAreas(t, dataset)
	without := scoreOf(t, c, dataset, follow(t, c, dataset, "--geofences", areas, "--margin", "0"), areas)
	with := scoreOf(t, c, dataset, follow(t, c, dataset, "--geofences", areas), areas)
	between(t, "precision with the margin", with.Precision, max(0.98, without.Precision), 1)
	between(t, "events with the margin", float64(with.Reported), 0.8*float64(with.True), float64(with.True))
}

func startRedis(t *testing.T, more ...string) (port string) {
	need(t, "redis-server", "redis-cli")
	port = freePort(t)
	args := append([]string{"--bind", "127.0.0.1", "--port", port, "--save", ""}, more...)
	p := command{program: "redis-server", dir: t.TempDir()}.start(t, args...)
	eventually(t, "Redis serves", func() bool { return strings.Contains(p.stdout.String(), "Ready to accept") })
	return port
}

func TestEventsAreTheSameAtAnyRateAndAfterAKill(t *testing.T) {
	dataset, c, redis := wheel.noisy(t), kafkaCluster(t, "1"), startRedis(t)
	areas, fast, paced, split := someAreas(t, dataset), newPrefix(), newPrefix(), newPrefix()
	span := []string{"--end", "20m", "--json"}
	all := decode[summary](t, tracekit(t).ok(t, c.replayArgs(dataset, fast, span...)...)).Sent
	single := startTwin(t, c, fast, "--geofences", areas)
	single.awaits(t, all)
	counts := map[string]int{}
	for _, g := range ask[[]twin.Group](t, single, "aggregates?by=area") {
		counts[g.Group] = g.Count
	}
	single.stop(t)
	want := c.distinct(t, fast+twin.EventsTopic)
	between(t, "events", float64(len(want)), 100, 1e6)

	inRedis := func() map[string]int {
		hash := command{program: "redis-cli"}.ok(t, "-p", redis, "--json", "HGETALL", split+twin.CountsKey)
		return decode[map[string]int](t, regexp.MustCompile(`"(\d+)"`).ReplaceAllString(hash, "$1"))
	}
	instance := func() runningTwin {
		return startTwin(t, c, split, "--geofences", areas, "--redis", "redis://127.0.0.1:"+redis)
	}
	// These are what a run with more partitions leaves.
	for _, leftover := range []string{"HSET %s middle 5", "HSET %s:77 middle 5", "SADD %s:partitions 77"} {
		words := strings.Fields(fmt.Sprintf(leftover, split+twin.CountsKey))
		command{program: "redis-cli"}.ok(t, append([]string{"-p", redis}, words...)...)
	}
	alone, doomed, survivor := startTwin(t, c, paced, "--geofences", areas), instance(), instance()
	senders := []*process{
		tracekit(t).start(t, c.replayArgs(dataset, paced, append(span, "--rate", "60x")...)...),
		tracekit(t).start(t, c.replayArgs(dataset, split, append(span, "--rate", "60x")...)...),
	}
	doomed.awaits(t, all/5)
	between(t, "the other's share of vehicles", float64(ask[twin.Status](t, survivor, "status").Vehicles), 1, 1e6)
	doomed.signal(syscall.SIGKILL)
	for _, p := range senders {
		p.exits(t, 0)
	}
	for _, prefix := range []string{paced, split} {
		eventually(t, "all the events are there", func() bool {
			return len(c.distinct(t, prefix+twin.EventsTopic)) >= len(want)
		})
	}
	eventually(t, "Redis has the counts of a single twin", func() bool { return maps.Equal(inRedis(), counts) })

	// With a new instance beside it, each has a part, and Redis the same sum.
	second := instance()
	eventually(t, "two share the vehicles, and their counts add up", func() bool {
		sum := map[string]int{}
		for _, w := range []runningTwin{survivor, second} {
			for _, g := range ask[[]twin.Group](t, w, "aggregates?by=area") {
				sum[g.Group] += g.Count
			}
		}
		return ask[twin.Status](t, second, "status").Vehicles > 0 &&
			maps.Equal(sum, counts) && maps.Equal(inRedis(), counts)
	})
	alone.stop(t)
	for _, prefix := range []string{paced, split} {
		if got := c.distinct(t, prefix+twin.EventsTopic); !maps.Equal(got, want) {
			t.Errorf("%d events, and %d at the maximum rate", len(got), len(want))
		}
	}
}

func TestTheLiveDemoInABrowser(t *testing.T) {
	p := tracekit(t).start(t, "demo", "--live", "--listen", "0")
	eventually(t, "the demo serves", func() bool { return pageAddress.MatchString(p.stdout.String()) })
	page := startBrowser(t).open(t, pageAddress.FindString(p.stdout.String()), false)
	before := page.until("there is an alert", func(v pageView) bool { return len(v.Alerts) > 0 })
	page.until("three probes have moved", func(v pageView) bool {
		moved := 0
		for id, probe := range v.Probes {
			if earlier, drawn := before.Probes[id]; drawn && math.Abs(probe.X-earlier.X) > 5 {
				moved++
			}
		}
		return moved >= 3
	})
	view := page.says("live", "")
	between(t, "sensors", float64(len(view.Sensors)), 6, 6)
	between(t, "the roads' share of the map's width", view.Roads.Width/view.Map.Width, 0.8, 1)
	matches(t, view.Text, "sees a queue|more than its threshold")
	p.signal(syscall.SIGINT)
	p.exits(t, 0)
}

func TestMalformedMessagesAndMarkupInIDs(t *testing.T) {
	const markup = `<img src=x onerror=alert(1)>`
	_, c := embeddedBroker(t, "0")
	need(t, "kcat")
	prefix := newPrefix()
	must(c.admin(t).CreateTopic(t.Context(), 1, 1, nil, prefix+"probe_vehicles"))
	fix := `{"time":"2020-01-01T00:00:01Z","probe_id":"car ` + markup + `",` +
		`"lat":53.5,"lon":-6.5,"speed_kmh":3,"vehicle_type":"x"}`
	input := "not JSON\n" + strings.Replace(fix, "53.5", "533", 1) + "\n" + fix + "\n{}\n"
	command{program: "kcat", stdin: input}.ok(t, "-P", "-b", c.brokers, "-t", prefix+"probe_vehicles")
	outline := oval(&schema.Bounds{West: -7, East: -6, South: 53, North: 54}, 0.5, 0.5, 0.1, 0.1, 4)
	w := startTwin(t, c, prefix, "--geofences", areasFile(t, feature("area "+markup, 0, []ring{outline})))
	page := startBrowser(t).open(t, w.url, false)
	view := page.until("there is an alert", func(v pageView) bool { return len(v.Alerts) > 0 })
	matches(t, view.Alerts[0], regexp.QuoteMeta("area "+markup+" holds 1 probe,"))
	page.do("press_mark", "probes", "car "+markup)
	page.until("the probe's id is text", func(v pageView) bool { return strings.Contains(v.Details, "car "+markup) })
	if s := w.stop(t); s.Messages != 4 || s.Malformed != 3 || s.Events != 1 {
		t.Errorf("%+v", s)
	}
	swappedOutline := oval(&schema.Bounds{South: -7, North: -6, West: 53, East: 54}, 0.5, 0.5, 0.1, 0.1, 4)
	swapped := areasFile(t, feature("a", 0, []ring{swappedOutline}))
	tracekit(t).start(t, "twin", "--from", c.brokers, "--topic-prefix", prefix, "--listen", "0", "--geofences", swapped).
		exits(t, 1, "swapped")
}

// BenchmarkTwin has a twin read 30 seconds of the rush hour's probes, multiplied to over 100,000,
// from a broker that holds it all.
// Its 1,000 areas of 16 corners overlap a little, and cover the roads. It is timed from the start of its process.
func BenchmarkTwin(b *testing.B) {
	run := twinBenchmark(b)
	race(b, contender{"twin", func() readings { return run(b) }})
}

// twinBenchmark stores the fixes, and returns a function that has a new twin read them.
func twinBenchmark(b *testing.B) func(*testing.B) readings {
	dataset, c, prefix := rushHour(b), kafkaCluster(b, "1"), newPrefix()
	m := manifest(b, dataset)
	live := figures(b, "SELECT count(*) FROM probes WHERE time = (SELECT max(time) FROM probes)", dataset)[0]
	fixes := decode[summary](b, tracekit(b).ok(b, c.replayArgs(dataset, prefix, "--json", "--only", "probes",
		"--begin", (m.End.Sub(m.Date)-30*time.Second).String(), "--multiply", fmt.Sprint(int(100_000/live)+1))...)).Sent
	var features []map[string]any
	for i := range 1000 {
		outline := oval(m.Bounds, (float64(i%25)+0.5)/25, (float64(i/25)+0.5)/40, 0.72/25, 0.72/40, 16)
		features = append(features, feature(fmt.Sprint(i), 5000, []ring{outline}))
	}
	areas := areasFile(b, features...)
	return func(b *testing.B) readings {
		began := time.Now()
		w := startTwin(b, c, prefix, "--geofences", areas, "--group", newPrefix())
		w.awaits(b, fixes)
		r := readings{
			"kfixes/s": float64(fixes) / time.Since(began).Seconds() / 1000,
			"MB":       procField(w.cmd.Process.Pid, "status", "VmHWM:", 0) * 1024 / 1e6,
		}
		s := w.stop(b)
		r["kvehicles"], r["events/fix"] = float64(s.Vehicles)/1000, float64(s.Events)/float64(fixes)
		return r
	}
}
