package twin

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/replay"
	"github.com/tracekit/tracekit/schema"
)

// report is one message of a made-up road, whose area runs from longitude 0 to 1.
type report struct {
	table     schema.Table
	partition int32
	second    int
	id        string
	lon       float64
}

// convoy returns vehicles that set off one after another, report each second, and fall silent in or past the area.
func convoy(vehicles, headway int) (reports []report) {
	for second := 1; second <= roadSeconds; second++ {
		for i := range vehicles {
			if age := second - i*headway; age > 0 && age < 70+i%5*20 {
				lon := float64(age-20) / 100
				reports = append(reports, report{schema.Probes, 0, second, fmt.Sprint("car", i), lon})
			}
		}
	}
	return reports
}

func (r report) message() replay.Message {
	value := fmt.Appendf(nil, `{"time":%q,"probe_id":%[2]q,"loop_id":%[2]q,"camera_id":%[2]q,"lat":0.5,"lon":%g,`+
		`"speed_kmh":50,"direction":"N","counts":[1]}`, formatTime(start+1000*int64(r.second)), r.id, r.lon)
	return replay.Message{Topic: int(r.table), Partition: r.partition, Value: value}
}

const roadSeconds, roadPartitions = 400, 2

// road returns clean traffic in order of time: dense or sparse, with vehicles that pause, and that end inside the area.
func road(random *rand.Rand) (reports []report) {
	period := []int{1, 1, 5, 10, 60}[random.IntN(5)]
	for vehicle := range []int{4, 12, 60}[random.IntN(3)] {
		first, life := random.IntN(roadSeconds)-50, 20+random.IntN(150)
		pause, resume := first+random.IntN(life), []int{0, 0, 15, 25, 45}[random.IntN(5)]
		lon := -0.5 + random.Float64()
		for second := max(first, 1); second < min(first+life, roadSeconds+1); second++ {
			if second%period == 0 && (second < pause || second >= pause+resume) {
				id := fmt.Sprint("car", vehicle)
				reports = append(reports, report{schema.Probes, int32(vehicle % roadPartitions), second, id, lon})
			}
			lon += 0.01
		}
	}
	for second := 1; second <= roadSeconds; second++ {
		for loop := range 5 {
			if loop > 0 || second < 100 || second > 250 {
				reports = append(reports, report{table: schema.Loops, second: second, id: fmt.Sprint("loop", loop)})
			}
		}
		if second%90 < 20 {
			reports = append(reports, report{table: schema.Cameras, second: second, id: "camera"})
		}
	}
	slices.SortStableFunc(reports, func(a, b report) int { return cmp.Compare(a.second, b.second) })
	return reports
}

// outcome is all that a twin has said, by vehicle, sensor or area.
type outcome struct {
	said      map[string][]string
	snapshots map[string]int
	Status
}

// follow has a twin read some reports. It ticks now and then as if the broker had paused, and stops at the end.
func follow(t *testing.T, reports []report, pauseEvery int) outcome {
	o := outcome{said: map[string][]string{}, snapshots: map[string]int{}}
	taken := map[int32]int64{}
	w := New(Settings{
		Areas: oneArea(t), Timeout: DefaultTimeout, SnapshotEvery: 10 * time.Second,
		OnEvent: func(e Event) { o.said[e.VehicleID] = append(o.said[e.VehicleID], e.Time[11:19]+" "+e.Type+e.Reason) },
		OnAlert: func(a Alert) { o.said[a.Subject] = append(o.said[a.Subject], a.Time[11:19]+" "+a.Type) },
		OnSnapshot: func(partition int32, millis int64, counts map[int32]int) {
			if millis <= taken[partition] { // as in the files, going back drops the later rows
				clear(o.snapshots)
			}
			taken[partition] = millis
			if counts[0] != 0 {
				o.snapshots[fmt.Sprint(partition, " ", (millis-start)/1000)] = counts[0]
			}
		},
	})
	for chunk := range slices.Chunk(reports, pauseEvery) {
		var messages []replay.Message
		for _, r := range chunk {
			messages = append(messages, r.message())
		}
		if err := w.Handle(messages); err != nil {
			t.Fatal(err)
		}
		w.Tick(time.Now().Add(time.Minute), nil)
	}
	w.Finish()
	o.Status = w.Status()
	return o
}

// model is the plain reading of the rules, for reports whose times are all right.
func model(reports []report) (said map[string][]string, snapshots map[string]int) {
	said, snapshots = map[string][]string{}, map[string]int{}
	tracks, ends := map[string][]report{}, map[int32]int{}
	for _, r := range reports {
		if r.table == schema.Probes {
			tracks[r.id] = append(tracks[r.id], r)
			ends[r.partition] = r.second
		}
	}
	for id, track := range tracks {
		inside, partition := false, track[0].partition
		cross := func(second int, what string, change int) {
			said[id] = append(said[id], formatTime(start + 1000*int64(second))[11:19]+" "+what)
			inside = !inside
			for at := (second + 9) / 10 * 10; at < ends[partition]; at += 10 {
				snapshots[fmt.Sprint(partition, " ", at)] += change
			}
		}
		for i, r := range track {
			switch within := r.lon >= 0 && r.lon <= 1; {
			case within && !inside:
				cross(r.second, "enter", 1)
			case !within && inside:
				cross(r.second, "exit", -1)
			}
			next := ends[partition]
			if i+1 < len(track) {
				next = track[i+1].second
			}
			if inside && next > r.second+30 {
				cross(r.second+30, "exittimeout", -1)
			}
		}
	}
	maps.DeleteFunc(snapshots, func(_ string, count int) bool { return count == 0 })
	if slices.ContainsFunc(reports, func(r report) bool { return r.id == "loop0" }) {
		said["loop0"] = []string{"00:02:39 silent_sensor"}
	}
	return said, snapshots
}

const seeds uint64 = 60

func TestCleanTrafficGivesTheEventsOfThePlainRules(t *testing.T) {
	for seed := range seeds {
		random := rand.New(rand.NewPCG(seed, 1))
		reports := road(random)
		got := follow(t, reports, []int{50, 1e6}[seed%2])
		delete(got.said, "A")
		said, snapshots := model(reports)
		if !maps.EqualFunc(got.said, said, slices.Equal) || got.Stale+got.Malformed != 0 {
			t.Fatalf("seed %d: %+v\ngot  %v\nwant %v", seed, got.Status, got.said, said)
		}
		if !maps.Equal(got.snapshots, snapshots) {
			t.Fatalf("seed %d: the snapshots are\n%v, want\n%v", seed, got.snapshots, snapshots)
		}
	}
}

// misdate returns the reports with some dated wrongly, and whose those are.
func misdate(random *rand.Rand, clean []report) (reports []report, wrong map[string]bool) {
	reports, wrong = slices.Clone(clean), map[string]bool{}
	for fault := range 1 + random.IntN(2) {
		by := []int{20, 60, 3600, 400 * 86400}[random.IntN(4)] * []int{1, 1, -1}[random.IntN(3)]
		tables := []schema.Table{schema.Probes, schema.Probes, schema.Probes, schema.Loops, schema.Cameras}
		table := tables[random.IntN(5)]
		at := []int{0, random.IntN(len(clean)), random.IntN(len(clean)), len(clean) - 1}[random.IntN(4)]
		place := slices.IndexFunc(reports[at:], func(r report) bool { return r.table == table && !wrong[r.id] })
		if place < 0 || random.IntN(3) == 0 { // a stranger sends up to three in a row
			id, partition := fmt.Sprint("stranger", fault), random.Int32N(roadPartitions)
			wrong[id] = true
			for i := range 1 + random.IntN(3) {
				reports = slices.Insert(reports, at+i, report{table, partition, clean[at].second + by + i, id, 0.5})
			}
			continue
		}
		// A sender repeats some of its messages under a wrong date, or all that follow.
		id, left := reports[at+place].id, []int{1, 1, 3, len(clean)}[random.IntN(4)]
		wrong[id] = true
		for i := at + place; i < len(reports) && left > 0; i++ {
			if reports[i].id == id {
				reports[i].second += by
				left--
			}
		}
	}
	return reports, wrong
}

func TestAWrongClockChangesNobodyElsesEvents(t *testing.T) {
	for seed := range 2 * seeds {
		random := rand.New(rand.NewPCG(seed, 2))
		clean := road(random)
		if seed%3 == 0 {
			clean = slices.DeleteFunc(clean, func(r report) bool { return r.table != schema.Probes })
		}
		if len(clean) == 0 {
			continue
		}
		reports, wrong := misdate(random, clean)
		// A convoy ends each partition, so that it is not up to a wrong clock which timeouts are due by then.
		for i := range int32(40 * roadPartitions) {
			last := report{schema.Probes, i % roadPartitions, roadSeconds, fmt.Sprint("convoy", i), 2}
			clean, reports = append(clean, last), append(reports, last)
		}
		got := follow(t, reports, []int{50, 1e6}[seed%2]).said
		want, _ := model(clean)
		for _, said := range []map[string][]string{got, want} {
			maps.DeleteFunc(said, func(id string, _ []string) bool { return wrong[id] || id == "A" })
		}
		if !maps.EqualFunc(got, want, slices.Equal) {
			for id := range maps.Keys(want) {
				if slices.Equal(got[id], want[id]) {
					delete(got, id)
					delete(want, id)
				}
			}
			t.Errorf("seed %d, with wrong dates from %v:\ngot  %v\nwant %v", seed, wrong, got, want)
		}
	}
}

// Amid steady traffic even the sender's own events and the areas' alerts stay, and no good message is lost.
func TestAMessageDatedAheadIsAsIfNeverSent(t *testing.T) {
	var clean []report
	for second := 1; second <= 200; second++ {
		for i := range 6 {
			lon := float64(second-20*i) / 50
			clean = append(clean, report{schema.Probes, 0, second, fmt.Sprint("car", i), lon})
		}
		clean = append(clean, report{table: schema.Loops, second: second, id: "loop"})
		clean = append(clean, report{table: schema.Cameras, second: second, id: "camera"})
	}
	want := follow(t, clean, 50)
	if !strings.Contains(fmt.Sprint(want.said["A"]), "crowded_area") {
		t.Fatalf("no area is crowded in %v", want.said)
	}
	for _, ahead := range []int{60, 3600} {
		for at := 400; at < 408; at++ {
			bad := clean[at]
			bad.second += ahead
			got := follow(t, slices.Insert(slices.Clone(clean), at+1, bad), 50)
			if !maps.EqualFunc(got.said, want.said, slices.Equal) || !maps.Equal(got.snapshots, want.snapshots) {
				t.Errorf("%+v:\ngot  %v\nwant %v", bad, got.said, want.said)
			}
			if got.Stale != 0 || got.Time != want.Time {
				t.Errorf("%+v: %+v", bad, got.Status)
			}
		}
	}
}

// wantsPlainRules compares an outcome with the model's for some clean reports. The vehicle "wrong" is left out.
func wantsPlainRules(t *testing.T, got outcome, clean []report) {
	t.Helper()
	said, snapshots := model(clean)
	delete(got.said, "A")
	delete(got.said, "wrong")
	if !maps.EqualFunc(got.said, said, slices.Equal) {
		t.Errorf("the events are\n%v, want\n%v", got.said, said)
	}
	if !maps.Equal(got.snapshots, snapshots) {
		t.Errorf("the snapshots are\n%v, want\n%v", got.snapshots, snapshots)
	}
}

// intrude puts the vehicle "wrong" among some reports. dates gives the times that it sends as a second begins.
func intrude(clean []report, dates func(second int) []int) (reports []report) {
	for i, r := range clean {
		if i == 0 || clean[i-1].second != r.second {
			for _, date := range dates(r.second) {
				reports = append(reports, report{schema.Probes, 0, date, "wrong", 2})
			}
		}
		reports = append(reports, r)
	}
	return reports
}

func TestOneVehicleCannotHurryTheClock(t *testing.T) {
	burst := func(ahead int) func(int) []int {
		return func(second int) (dates []int) {
			for i := 0; second == 200 && i < 120; i++ {
				dates = append(dates, second+ahead+i)
			}
			return dates
		}
	}
	for name, dates := range map[string]func(int) []int{
		"a burst an hour ahead": burst(3600),
		"a burst from now on":   burst(0),
		"a fast clock": func(second int) []int {
			if second < 100 {
				return []int{second}
			}
			return []int{2*second - 100, 2*second - 99}
		},
	} {
		for _, headway := range []int{5, 50} {
			t.Run(fmt.Sprint(name, ", headway ", headway), func(t *testing.T) {
				clean := convoy(80, headway)
				for i := range minQuorum {
					clean = append(clean, report{table: schema.Loops, second: roadSeconds, id: fmt.Sprint("end", i)})
				}
				got := follow(t, intrude(clean, dates), 1e6)
				wantsPlainRules(t, got, clean)
				if got.Stale != 0 || got.Misdated == 0 {
					t.Errorf("%+v", got.Status)
				}
			})
		}
	}
}

func TestAnOldFixLeavesAQuietPartitionsSnapshots(t *testing.T) {
	for _, behind := range []int{200, 3600, 365 * 86400} {
		clean := convoy(5, 80)
		got := follow(t, intrude(clean, func(second int) []int {
			if second != 390 {
				return nil
			}
			return []int{second - behind}
		}), 50)
		wantsPlainRules(t, got, clean)
		if got.Stale != 1 {
			t.Errorf("%d s behind: %+v", behind, got.Status)
		}
	}
}

// A thinned replay keeps each sender's first message, so the vehicles do not report at the same moments.
func TestAThinnedStreamGivesTheEventsOfThePlainRules(t *testing.T) {
	for _, every := range []int{2, 10, 30, 40, 60} {
		for _, headway := range []int{3, 7, 23} {
			t.Run(fmt.Sprint("every ", every, ", headway ", headway), func(t *testing.T) {
				due := map[string]int{}
				thinned := slices.DeleteFunc(convoy(140, headway), func(r report) bool {
					if r.second < due[r.id] {
						return true
					}
					due[r.id] = r.second + every
					return false
				})
				for i := range thinned {
					thinned[i].partition = int32(thinned[i].id[len(thinned[i].id)-1] % 4)
				}
				for _, pauseEvery := range []int{7, 1e6} {
					got := follow(t, thinned, pauseEvery)
					wantsPlainRules(t, got, thinned)
					if got.Stale+got.Misdated != 0 {
						t.Errorf("%+v", got.Status)
					}
				}
			})
		}
	}
}
