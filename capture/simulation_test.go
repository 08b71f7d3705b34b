package capture

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/schema"
)

// attachTo starts a fake and completes the options for it. Wait before looking at the fake's state.
func attachTo(t *testing.T, sumo *fakeSUMO, o Options) (_ Options, wait func()) {
	address, wait := sumo.start(t)
	o.Attach = address
	o.Origin = schema.Position{Lat: 53.3, Lon: -6.3}
	o.Sensors = writeFile(t, "sensors.yaml", `
loops: {id: counter, detectors: loop}
tolls: {id: gantry, at: {x: 200, y: 0}, fov: 360, range: 5}
probes: {share: 100%}`)
	return o, wait
}

func TestSimulationBecomesADataset(t *testing.T) {
	sumo := new(fakeSUMO)
	o, wait := attachTo(t, sumo, Options{NoNoise: true, Begin: 8 * time.Second})
	d := mustRun(t, o)
	wait()
	if begin, end := spanOf(d); begin != o.Begin || end.Seconds() != fakeEnd || sumo.now != fakeEnd || !sumo.closed {
		t.Errorf("the dataset runs from %s to %s, and SUMO is at %+v", begin, end, sumo)
	}
	m := d.Manifest()
	if m.Provenance.SUMOVersion != "1.99.0" || m.Provenance.SUMOSeed != "42" || *m.Incidents.Teleports != 1 {
		t.Errorf("got %+v, with %d teleports", m.Provenance, *m.Incidents.Teleports)
	}

	// The first car passed before the begin. Each of the others counts once, though SUMO lists it twice.
	var passages []int
	for _, row := range rows(t, d, schema.Loops, (*schema.Batch).LoopCounts) {
		passages = append(passages, slices.Repeat([]int{row.Time.Second()}, int(row.Counts[0]))...)
	}
	if !slices.Equal(passages, []int{9, 11, 13, 15}) {
		t.Errorf("the loop counted at the seconds %v", passages)
	}

	sightings := rows(t, d, schema.Tolls, (*schema.Batch).Sightings)
	for car, s := range sightings {
		if s.VehicleID != fmt.Sprint("car.", car) || s.Time.Second() != 11+2*car ||
			s.SpeedKMH != 72 || s.VehicleClass != "passenger" {
			t.Errorf("sighting %d is %+v", car, s)
		}
	}
	if len(sightings) != fakeCars {
		t.Errorf("the toll saw %d cars", len(sightings))
	}

	// At second 9 the first car is 160 m east of the origin, where a degree of longitude is 66,672 m.
	first := rows(t, d, schema.Vehicles, (*schema.Batch).Vehicles)[0]
	if first.Lat != 53.3 || math.Abs(first.Lon-(-6.3+160.0/66672)) > 2e-6 || math.Abs(first.Heading-90) > 0.1 {
		t.Errorf("the first row of the truth is %+v", first)
	}
}

func TestCancellingLeavesSUMOProperly(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	sumo := new(fakeSUMO)
	o, wait := attachTo(t, sumo, Options{Progress: func(Progress) { cancel() }})
	d, err := try(ctx, t, o)
	wait()
	if !errors.Is(err, context.Canceled) || d == nil || d.Manifest().Complete || !sumo.closed {
		t.Errorf("got %v, %v, and SUMO is at %+v", d, err, sumo)
	}
}

func TestSUMOsDeathKeepsEveryWholeFrame(t *testing.T) {
	o, _ := attachTo(t, &fakeSUMO{dieAt: 12}, Options{})
	d, err := try(t.Context(), t, o)
	if !strings.Contains(fmt.Sprint(err), "closed the connection before the end") || d == nil {
		t.Fatalf("got %v, %v", d, err)
	}
	if _, end := spanOf(d); end != 11*time.Second || d.Manifest().Complete {
		t.Errorf("it ends at %s, and complete is %v", end, d.Manifest().Complete)
	}
}

func TestARefusedCaptureLeavesSUMOProperly(t *testing.T) {
	for want, c := range map[string]struct {
		sumo    *fakeSUMO
		options Options
	}{
		"mesoscopic":                     {&fakeSUMO{mesoscopic: true}, Options{}},
		"another client has the order 2": {&fakeSUMO{takenOrder: 2}, Options{Order: 2}},
		"no frame falls":                 {&fakeSUMO{}, Options{Begin: time.Hour}},
	} {
		o, wait := attachTo(t, c.sumo, c.options)
		d, err := try(t.Context(), t, o)
		wait()
		if d != nil || !strings.Contains(fmt.Sprint(err), want) || !c.sumo.closed {
			t.Errorf("got %v, want %q, and SUMO is at %+v", err, want, c.sumo)
		}
	}
}
