//go:build unix

package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/tracekit/tracekit/schema"
)

func TestTheTwinsPage(t *testing.T) {
	b := startBrowser(t)
	for name, test := range map[string]func(*testing.T, browser){
		"feed":    pageNamesWhatIsWrongWithTheFeed,
		"restart": pageOutlivesItsTwin,
		"crowd":   pageCutsItsListsAndNamesAStuckOutput,
		"map":     pageHasAMap,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, b)
		})
	}
}

// play replays the bundled dataset from its fourth minute until the test ends, or until stop is called.
func play(t *testing.T, c cluster, more ...string) (stop func()) {
	args := append([]string{"--begin", "4m", "--rate", "10x", "--loop", "forever"}, more...)
	p := tracekit(t).start(t, c.replayArgs(bundled, "", args...)...)
	return func() {
		p.signal(syscall.SIGKILL)
		<-p.done
	}
}

func pageNamesWhatIsWrongWithTheFeed(t *testing.T, b browser) {
	broker, c := embeddedBroker(t, "0")
	w := startTwin(t, c, "", "--geofences", bundledAreas, "--dataset", bundled)
	page := b.open(t, w.url, false)
	page.says("waiting", "Start a replay")

	stop := play(t, c)
	view := page.says("live", "Messages are arriving")
	matches(t, view.Text, `\d+ probes · \d sensors?`, `Probes\s+Mean\s+km/h`, "Roads need a --dataset with its truth")
	stop()
	view = page.says("stopped", `the replay has stopped.*No message for \d+ s`)
	between(t, "probes that are still drawn", float64(len(view.Probes)), 5, 100)

	stop = play(t, c, "--begin", "0", "--end", "2m", "--loop", "1")
	page.says("stale", `messages are stale.*Skipped as stale: [\d,]+ of the last`)
	stop()
	stop = play(t, c, "--format", "avro")
	page.says("malformed", `messages are malformed.*--format json`)
	stop()

	broker.signal(syscall.SIGKILL)
	page.says("broker_gone", `the broker is gone.*`+c.brokers+`.*refused`)
	w.signal(syscall.SIGKILL)
	page.says("twin_gone", `the twin has stopped.*Before that: .*`+c.brokers)
}

func pageOutlivesItsTwin(t *testing.T, b browser) {
	_, c := embeddedBroker(t, "0")
	play(t, c)
	first := startTwin(t, c, "", "--geofences", bundledAreas, "--dataset", bundled)
	page := b.open(t, first.url, false)
	page.says("live", "")
	page.until("there is an alert", func(v pageView) bool { return len(v.Alerts) > 0 })
	page.do("press", "#alerts button")

	first.signal(syscall.SIGSTOP)
	page.says("twin_hangs", `the twin hangs.*its state of \d+ s ago`)
	first.signal(syscall.SIGCONT)
	page.until("it answers again", func(v pageView) bool { return v.State != "twin_hangs" })
	first.stop(t)
	page.says("twin_gone", `the twin has stopped`)

	everywhere := oval(manifest(t, bundled).Bounds, 0.5, 0.5, 0.7, 1.5, 12)
	areas := areasFile(t, feature("everywhere", 1000, []ring{everywhere}))
	startTwin(t, c, "", "--geofences", areas, "--listen", must(url.Parse(first.url)).Host)
	view := page.says("live", "")
	_, drawn := view.Areas["everywhere"]
	if !drawn || len(view.Areas) != 1 || len(view.Sensors) > 0 || view.Details != "" {
		t.Errorf("it has the areas %v, the sensors %v and the details %q", view.Areas, view.Sensors, view.Details)
	}
	if strings.Contains(view.Text, "threshold of 8") {
		t.Errorf("the first twin's alert is left in:\n%s", view.Text)
	}
}

// fixes returns a fix for each of some probes, which stand in a row at a latitude, about longitude 0.5.
func fixes(name string, probes int, lat float64, at, sent time.Time) (records []*kgo.Record) {
	for i := range probes {
		value := fmt.Appendf(nil, `{"time":%q,"probe_id":"%s%d","lat":%f,"lon":%f,"speed_kmh":50}`,
			at.Format(time.RFC3339Nano), name, i, lat, 0.4+0.2*float64(i)/float64(probes))
		records = append(records, &kgo.Record{Topic: "probe_vehicles", Value: value, Timestamp: sent})
	}
	return records
}

func pageCutsItsListsAndNamesAStuckOutput(t *testing.T, b browser) {
	_, c := embeddedBroker(t, "0")
	must(c.admin(t).CreateTopic(t.Context(), 1, 1, nil, "probe_vehicles"))
	var features []map[string]any
	for i := range 120 {
		outline := oval(&schema.Bounds{East: 1, North: 1}, 0.5, 0.5, 0.3+float64(i)/1000, 0.2, 4)
		features = append(features, feature(fmt.Sprint("area ", i), 0, []ring{outline}))
	}
	proxy := newSlowProxy(t, c)
	w := startTwin(t, cluster{brokers: proxy.brokers}, "", "--geofences", areasFile(t, features...))
	page := b.open(t, w.url, false)

	client := must(kgo.NewClient(kgo.SeedBrokers(c.brokers)))
	defer client.Close()
	at := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	send := func(name string, probes int, lat float64, sent time.Time) {
		at = at.Add(10 * time.Millisecond)
		check(t, client.ProduceSync(t.Context(), fixes(name, probes, lat, at, sent)...).FirstErr())
	}

	view := page.until("it reads old messages, and has alerts", func(v pageView) bool {
		send("early", 3, 0.5, time.Now().Add(-time.Hour))
		return v.State == "behind" && len(v.Alerts) == 100
	})
	page.judge(view)
	matches(t, view.Text, `reading old messages.*60 min ago`,
		"the latest 100 of 120 alerts", "the 50 busiest of 120", `Zoom in for \d+ more labels`)

	// The last 500 enter 120 areas each, which makes more events than may wait for the broker.
	proxy.stallUntil.Store(time.Now().Add(time.Hour).UnixNano())
	send("outside", 3000, 0.8, time.Now())
	send("inside", 500, 0.5, time.Now())
	view = page.says("blocked", `stuck on its output.*no acknowledgement for \d+s`)
	matches(t, view.Text, `The map shows 3,000 of 3,\d\d\d probes`)
}

func pageHasAMap(t *testing.T, b browser) {
	sc := builtIn(t)
	const faults = "faults: [{sensor: westbound, kind: dead, begin: 1m, end: 10m}]"
	writeFile(t, sc.sensors, "%s\n%s\n", readFile(t, sc.sensors), faults)
	dataset := wheel.capture(t, sc.args("--end", "5m")...)
	_, c := embeddedBroker(t, "0")
	tracekit(t).ok(t, c.replayArgs(dataset, "")...)
	w := startTwin(t, c, "", "--geofences", bundledAreas, "--dataset", dataset)
	for _, device := range []string{"mouse", "touch"} {
		t.Run(device, func(t *testing.T) { useTheMap(t, b.open(t, w.url, device == "touch")) })
	}
}

func useTheMap(t *testing.T, page tab) {
	whole := page.until("all is read, with three kinds of alert", func(v pageView) bool {
		alerts := strings.Join(v.Alerts, "\n")
		return v.State == "stopped" && strings.Contains(alerts, "silent") &&
			strings.Contains(alerts, "queue") && strings.Contains(alerts, "probes")
	})
	page.picture("whole")
	if !slices.IsSortedFunc(whole.Alerts, func(a, b string) int { return strings.Compare(b[:8], a[:8]) }) {
		t.Errorf("the alerts are not the latest first: %q", whole.Alerts)
	}
	between(t, "the roads' share of the map's width", whole.Roads.Width/whole.Map.Width, 0.8, 1)
	matches(t, strings.Join(whole.Labels, "\n"),
		`westbound \(loop, silent\)`, `west gantry \(toll\)`, `junction: \d+ probe`)
	silent := whole.Sensors["loop westbound"]
	for _, marks := range []map[string]mark{whole.Sensors, whole.Probes} {
		for name, other := range marks {
			if other.Fill == silent.Fill && name != "loop westbound" {
				t.Errorf("%s has the colour of a silent sensor, %s", name, other.Fill)
			}
		}
	}

	details := func(want string) pageView {
		return page.until("the details have "+want, func(v pageView) bool { return strings.Contains(v.Details, want) })
	}
	page.do("press_mark", "sensors", "toll west gantry")
	matches(t, details("Toll camera west gantry").Details,
		`Last report\s+00:0\d:\d\d UTC`, `\d+ vehicles? in one report`)
	page.do("press", "#details-close")
	farFromSensors := slices.MaxFunc(slices.Collect(maps.Keys(whole.Probes)), func(a, b string) int {
		return cmp.Compare(whole.Probes[a].X, whole.Probes[b].X)
	})
	page.do("press_mark", "probes", farFromSensors)
	matches(t, details("Probe ").Details, `Speed\s+\d+ km/h`)
	page.do("press", "#details-close")

	zoomed := func(least, most float64) pageView {
		return page.until(fmt.Sprintf("the zoom is from %g to %g", least, most), func(v pageView) bool {
			zoom := v.Areas["junction"].Width / whole.Areas["junction"].Width
			return zoom >= least && zoom <= most
		})
	}
	page.do("press", "#zoom-in")
	zoomed(1.9, 2.1)
	page.do("enlarge_at", whole.Map.X, whole.Map.Y)
	before := zoomed(5, 6.5).Sensors["toll west gantry"]
	page.do("drag", whole.Map.X, whole.Map.Y, 100)
	page.until("the map has moved", func(v pageView) bool {
		return math.Abs(v.Sensors["toll west gantry"].X-before.X-100) < 10
	})
	page.do("press", "#zoom-fit")
	zoomed(0.99, 1.01)

	page.do("press", "#alerts button:has-text('silent')")
	found := details("Loop set westbound")
	page.picture("found")
	if at := found.Sensors["loop westbound"]; !found.Map.holds(at) || math.Abs(at.X-found.Map.X) > 1 || at.Y < 0 {
		t.Errorf("the alert's sensor is at %+v, and the map at %+v", at, found.Map)
	}
	page.do("press", "#alerts button:has-text('threshold')")
	found = details("Area road works")
	page.picture("found-area")
	matches(t, found.Details, `Threshold\s+8 probes`)
	between(t, "pixels from the area to the map's middle", math.Abs(found.Areas["road works"].X-found.Map.X), 0, 2)
}
