package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/fixture"
	"github.com/tracekit/tracekit/internal/sensing/frame"
	"github.com/tracekit/tracekit/schema"
)

// drives is a survey of made-up vehicles, each of which takes a second and 20 m for each step.
type drives struct {
	survey
	vehicles int
}

func newDrives() *drives {
	return &drives{survey: survey{
		origin: fixture.Centre, period: time.Second, edges: map[string]*edge{}, drives: map[string]*drive{},
	}}
}

// drive sends some vehicles along edges of five steps. At "jump" they teleport.
func (d *drives) drive(vehicles int, kmh float64, edges string) {
	for range vehicles {
		d.vehicles++
		v := schema.Vehicle{Time: fixture.Manifest().Begin, VehicleID: fmt.Sprint(d.vehicles), SpeedKMH: kmh}
		north := 0.0
		for id := range strings.FieldsSeq(edges) {
			if id == "jump" {
				north += 500
				continue
			}
			for range 5 {
				north += 20
				at := fixture.Centre.Move(0, north)
				v.Time, v.EdgeID, v.Lat, v.Lon = v.Time.Add(time.Second), id, at.Lat, at.Lon
				d.add(v)
			}
		}
	}
}

func (d *drives) routes() (routes []string) {
	n := newNetwork(d.finish(), time.Second, time.Minute)
	for _, r := range n.routes {
		var ids []string
		for _, l := range r.legs {
			ids = append(ids, l.id)
		}
		routes = append(routes, strings.Join(ids, " "))
	}
	return routes
}

func TestRoutesAreTheMainRoadsAndThenTheSlowest(t *testing.T) {
	d := newDrives()
	d.drive(50, 100, "n1 :junction n2 n3")
	d.drive(40, 100, "s1 s2 s3")
	d.drive(30, 80, "n1 fast-ramp")
	d.drive(5, 17, "town slow-ramp s2 s3")
	d.drive(2, 10, "n1 n2 exit")
	d.drive(1, 100, "n3 jump s1")
	want := []string{"n1 n2 n3", "s1 s2 s3", "town slow-ramp", "exit"}
	if got := d.routes(); !slices.Equal(got, want) {
		t.Errorf("the routes are %q, want %q", got, want)
	}
}

func TestARingRoadIsOneRoute(t *testing.T) {
	d := newDrives()
	d.drive(3, 50, "a b c a b c")
	if got := d.routes(); !slices.Equal(got, []string{"a b c"}) {
		t.Errorf("the routes are %q", got)
	}
}

func TestWithoutRoadsTheRoutesComeFromTheVehicles(t *testing.T) {
	page, _ := draw(t, fixture.Manifest(), 120)
	wantAll(t, page,
		`Route A</b> <span>1.2 km to the north, mean 72 km/h`, `Route B</b> <span>1.2 km to the south, mean 72 km/h`,
		`No vehicle was slower than 30 km/h`, `<path id="roads" d="M\d`,
		`(?s)Route A.*y="(49|50)\.\d+%" dy="4">L2 C2<.*Route B.*y="(49|50)\.\d+%" dy="4">L1 C2<`,
	)
}

func TestTheLongestEventsOfEachKindAreKept(t *testing.T) {
	begin := fixture.Manifest().Begin
	log := eventLog{}
	for i := range 3 * mostMarked {
		stop := frame.Event{Kind: frame.Stop, Subject: fmt.Sprint(i), Begin: begin.Add(time.Duration(i) * time.Second)}
		stop.End = stop.Begin.Add(time.Duration(i%300) * time.Second)
		log.add([]frame.Event{stop}, begin.Add(time.Hour))
	}
	log.add([]frame.Event{{Kind: frame.Collision, Subject: "crash", Begin: begin}}, begin.Add(time.Hour))
	var subjects []string
	for _, e := range log.longest(2) {
		subjects = append(subjects, e.Subject)
	}
	if stops := log[frame.Stop]; stops.count != 3*mostMarked || len(stops.longest) != mostMarked {
		t.Errorf("%d stops are kept of %d", len(stops.longest), stops.count)
	}
	if !slices.Equal(subjects, []string{"crash", "299", "599"}) {
		t.Errorf("the longest are %q", subjects)
	}
}

func TestAnOutageInABoxIsNotOneOfAllProbes(t *testing.T) {
	outage := frame.Event{Kind: frame.SensorFault, Subject: "probes", SensorTable: "probes", Detail: "dead"}
	outage.At = &geo.Point{Lat: 53}
	if got := new(measurements).what(&event{Event: outage}); got != "probes within a box: dead" {
		t.Errorf("it reads %q", got)
	}
}
