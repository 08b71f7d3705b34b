package twin

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/internal/twin/geofence"
	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

// bench is a twin with one area, from longitude 0 to 1, that may hold one vehicle.
type bench struct {
	*Twin
	said []string
}

// start is the time of second 0, in Unix milliseconds.
const start = 1577836800_000

func oneArea(tb testing.TB) *geofence.Areas {
	path := filepath.Join(tb.TempDir(), "a.geojson")
	const area = `{"type":"Feature","properties":{"name":"A","threshold":1},
		"geometry":{"type":"Polygon","coordinates":[[[0,0],[1,0],[1,1],[0,1]]]}}`
	_ = os.WriteFile(path, []byte(area), 0o666)
	areas, err := geofence.Read(path)
	if err != nil {
		tb.Fatal(err)
	}
	return areas
}

func newBench(tb testing.TB) *bench {
	b := new(bench)
	b.Twin = New(Settings{
		Areas: oneArea(tb), Timeout: 30 * time.Second,
		OnEvent: func(e Event) { b.said = append(b.said, e.Time[14:19]+" "+e.VehicleID+" "+e.Type+e.Reason) },
		OnAlert: func(a Alert) { b.said = append(b.said, a.Time[14:19]+" "+a.Subject+" "+a.Type) },
	})
	return b
}

func (b *bench) take(table schema.Table, partition int32, second int, members string) {
	value := fmt.Appendf(nil, `{"time":%q,%s}`, formatTime(start+1000*int64(second)), members)
	_ = b.Handle([]replay.Message{{Topic: int(table), Partition: partition, Value: value}})
}

func (b *bench) fix(partition int32, second int, id string, lon, speed float64) {
	const fields = `"probe_id":%q,"source":%d,"lat":0.5,"lon":%g,"speed_kmh":%g,"vehicle_type":"car"`
	b.take(schema.Probes, partition, second, fmt.Sprintf(fields, id, partition, lon, speed))
}

func (b *bench) wants(t *testing.T, want string) {
	t.Helper()
	if got := strings.Join(b.said, "; "); got != want {
		t.Errorf("it said %q, want %q", got, want)
	}
	b.said = nil
}

func TestASilentVehicleExitsByItsOwnPartition(t *testing.T) {
	b := newBench(t)
	traffic := func(from, to int) {
		for second := from; second <= to; second++ {
			for _, id := range []string{"x", "y", "z"} {
				b.fix(0, second, id, 2, 50)
			}
		}
	}
	b.fix(0, 1, "a", 0.5, 50)
	b.fix(1, 500, "far ahead", 2, 50)
	traffic(1, 31)
	b.wants(t, "00:01 a enter")
	traffic(32, 32)
	b.wants(t, "00:31 a exittimeout")
	b.fix(0, 40, "a", 0.5, 50)
	b.fix(0, 39, "a", 2, 50) // late
	b.fix(0, 40, "a", 0.5, 50)
	b.fix(0, 1e9, "wrong year", 2, 50)
	traffic(98, 99)
	b.fix(0, 99, "a", 0.5, 50)
	b.fix(0, 67, "too late", 0.5, 50)
	b.wants(t, "00:40 a enter; 01:10 a exittimeout; 01:39 a enter")
	if s := b.Status(); s.Stale != 3 || s.Malformed != 1 || s.Vehicles != 5 {
		t.Errorf("%+v", s)
	}
}

func TestALoneVehicleTellsOnlyHowMuchTimeHasPassed(t *testing.T) {
	b := newBench(t)
	b.fix(0, 1, "a", 0.5, 50)
	for second := 3600; second <= 3630; second++ {
		b.fix(0, second, "an hour ahead", 2, 50)
	}
	b.Tick(time.Now().Add(time.Minute), nil)
	b.wants(t, "00:01 a enter")
	b.fix(0, 3631, "an hour ahead", 2, 50)
	b.Tick(time.Now().Add(time.Minute), nil)
	b.fix(0, 33, "b", 0.5, 50)
	b.wants(t, "00:31 a exittimeout; 00:33 b enter")
}

func TestALoneVehiclesOldFixIsStaleUnlessItsFirstWasWrong(t *testing.T) {
	b := newBench(t)
	b.fix(0, 3600, "a", 2, 50)
	for second := 100; second < 110; second++ {
		b.fix(0, second, "a", 0.5, 50)
	}
	b.fix(0, 20, "a", 2, 50)
	b.wants(t, "01:40 a enter")
	if s := b.Status(); s.Misdated != 1 || s.Stale != 1 {
		t.Errorf("%+v", s)
	}
}

func TestCrowdingWaitsForEveryPartition(t *testing.T) {
	b := newBench(t)
	b.Reset([]int32{0, 1})
	b.fix(0, 20, "b", 0.5, 30)
	b.fix(0, 25, "c", 0.5, 50)
	b.fix(0, 26, "c", 0.5, 50)
	b.fix(1, 1, "a", 0.5, 50) // it leaves as b enters, so the two are never in together
	b.said = nil
	b.Tick(time.Now(), nil)
	b.wants(t, "")
	b.fix(1, 20, "a", 2, 50)
	b.fix(1, 27, "a", 2, 70)
	b.said = nil
	b.Tick(time.Now().Add(time.Minute), nil)
	b.wants(t, "00:25 A crowded_area")
	for by, want := range map[string]string{
		"area":   "[{A {2 40 30 50}}]",
		"type":   "[{car {3 50 30 70}}]",
		"source": "[{0 {2 40 30 50}} {1 {1 70 70 70}}]",
	} {
		if groups, _ := b.Aggregate(by); fmt.Sprint(groups) != want {
			t.Errorf("by %s: %v", by, groups)
		}
	}
}

func TestAlerts(t *testing.T) {
	b := newBench(t)
	for second := 1; second <= 100; second++ {
		b.fix(0, second, "parked", 2, 0.2)
		for vehicle := range 5 {
			b.take(schema.Cameras, 0, second,
				fmt.Sprintf(`"camera_id":"cam","direction":"N","speed_kmh":%d`, max(50-second, 0)+vehicle))
			b.take(schema.Cameras, 0, second, `"camera_id":"cam","direction":"S","speed_kmh":100`)
		}
		if second <= 10 {
			b.take(schema.Loops, 0, second, `"loop_id":"loop","counts":[1,2]`)
		}
	}
	b.Tick(time.Now(), nil)
	b.wants(t, "00:43 cam/N queue; 01:01 parked stopped_vehicle")
	b.take(schema.Loops, 0, 1e9, `"loop_id":"wrong year","counts":[1]`)
	b.Tick(time.Now().Add(time.Minute), nil)
	b.take(schema.Loops, 0, 100, `"loop_id":"loop","counts":[0,0]`)
	b.wants(t, "01:10 loop silent_sensor")
	if groups, _ := b.Aggregate("camera"); fmt.Sprint(groups) != "[{cam {10 51 0 100}}]" {
		t.Error(groups)
	}
}

func TestALoopSetIsSilentOnlyOnceItsReportIsOverdue(t *testing.T) {
	for name, c := range map[string]struct {
		known   time.Duration
		reports []int
		want    string
	}{
		"every five minutes":         {0, []int{300, 600, 900, 1200, 1500}, ""},
		"every minute":               {0, []int{1320, 1380, 1440, 1500}, ""},
		"one short gap":              {0, []int{540, 840, 900, 1200, 1500}, ""},
		"a first report":             {0, []int{1300}, ""},
		"a report is missed":         {0, []int{300, 600, 1200, 1500}, "16:00 loop silent_sensor"},
		"the reports end":            {0, []int{300, 600, 900}, "21:00 loop silent_sensor"},
		"every half minute":          {0, []int{30, 60, 90}, "02:30 loop silent_sensor"},
		"the dataset has the period": {5 * time.Minute, []int{300}, "11:00 loop silent_sensor"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			b.settings.LoopPeriod = c.known
			for second := 1; second <= 1570; second++ {
				for _, id := range []string{"x", "y", "z"} {
					b.fix(0, second, id, 2, 50)
				}
				if slices.Contains(c.reports, second) {
					b.take(schema.Loops, 0, second, `"loop_id":"loop","counts":[1]`)
				}
				b.Tick(time.Now().Add(time.Minute), nil)
			}
			b.wants(t, c.want)
		})
	}
}

func TestALoopSetThatReportsOnceIsJudgedByTheOthers(t *testing.T) {
	b := newBench(t)
	b.take(schema.Loops, 0, 1, `"loop_id":"dead","counts":[1]`)
	for second := 1; second <= 70; second++ {
		b.take(schema.Loops, 0, second, `"loop_id":"sound","counts":[1]`)
	}
	b.Tick(time.Now().Add(time.Minute), nil)
	b.wants(t, "01:01 dead silent_sensor")
}

func FuzzHandle(f *testing.F) {
	f.Add(uint8(3), []byte(`{"time":"2020-01-01T00:00:01Z","probe_id":"a","lat":0.5,"lon":0.5,"speed_kmh":3}`))
	f.Add(uint8(1), []byte(`{"time":"2020-01-01T00:00:01Z","camera_id":"a","direction":"N","speed_kmh":null}`))
	b := newBench(f)
	f.Fuzz(func(t *testing.T, table uint8, value []byte) {
		b.Reset(nil)
		before := b.Status().Malformed
		_ = b.Handle([]replay.Message{{Topic: int(table % 4), Value: value}})
		if s := b.Status(); int64(s.Vehicles+s.Sensors)+s.Malformed-before != 1 {
			t.Errorf("%+v", s)
		}
	})
}

func TestFieldsThatItDoesNotKnowAreIgnored(t *testing.T) {
	b := newBench(t)
	b.take(schema.Loops, 0, 30, `"loop_id":"s1","counts":[4,0],"occupancy_pct":[5.5,0],"speed_kmh":[97.9,null],"heavy_counts":[1,0]`)
	b.take(schema.Probes, 0, 30, `"probe_id":"v","source":0,"lat":0.5,"lon":2,"speed_kmh":50,"vehicle_type":"car","heading":90`)
	if s := b.sensors[[2]string{"loop", "s1"}]; b.counters.Malformed != 0 || s == nil || s.Vehicles != 4 {
		t.Errorf("it counts %+v, and has the loop set %+v", b.counters, s)
	}
}

func TestAFixNeedsBothCoordinates(t *testing.T) {
	for position, malformed := range map[string]int64{
		`"lat":0,"lon":0`: 0, `"lat":0`: 1, `"lon":0`: 1, `"lat":null,"lon":0`: 1, `"lat":0,"lon":181`: 1,
	} {
		b := newBench(t)
		b.take(schema.Probes, 0, 30, `"probe_id":"v","speed_kmh":50,`+position)
		if b.counters.Malformed != malformed {
			t.Errorf("%s: it counts %+v", position, b.counters)
		}
	}
}
