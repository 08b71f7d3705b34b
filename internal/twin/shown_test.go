package twin

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracekit/tracekit/schema"
)

func TestThePageGetsTheLatestAlertsInOrderOfTime(t *testing.T) {
	b := newBench(t)
	for i := range keptAlerts + 20 { // Each is earlier than the one before.
		id := fmt.Sprint("parked ", i)
		for second := 0; second <= 60; second += 30 {
			b.fix(int32(i), 1000-i+second, id, 2, 0)
		}
	}
	shown := b.pageState(time.Now())
	inOrder := slices.IsSortedFunc(shown.Alerts, func(a, b shownAlert) int { return strings.Compare(a.Time, b.Time) })
	if !inOrder || len(shown.Alerts) != keptAlerts || shown.AlertsTotal != keptAlerts+20 {
		t.Fatalf("%d of %d alerts: %+v", len(shown.Alerts), shown.AlertsTotal, shown.Alerts)
	}
	place := shown.Alerts[keptAlerts-1].Place
	if place.ID != "parked 0" || *place.At != (schema.Position{Lat: 0.5, Lon: 2}) {
		t.Errorf("the latest is about %+v", place)
	}
}

func TestAllVehiclesAreShownWhileThereIsRoom(t *testing.T) {
	b := newBench(t)
	b.fix(1, 1, "alone", 2, 50)
	for i := range shownVehicles - 1 {
		b.fix(0, 1, fmt.Sprint(i), 2, 50)
	}
	if shown := b.pageState(time.Now()); len(shown.Vehicles) != shownVehicles {
		t.Errorf("%d of %d are shown", len(shown.Vehicles), shown.VehiclesTotal)
	}
}

func TestVehiclesAreLateWhenOnlyTheirPartitionStops(t *testing.T) {
	b := newBench(t)
	for second := 10; second <= 100; second += 10 {
		for _, id := range []string{"x", "y", "z"} {
			b.fix(0, second, "moving "+id, 2, 50)
			if second <= 20 {
				b.fix(1, second, "left "+id, 2, 50)
			}
		}
	}
	shown := b.pageState(time.Now().Add(time.Minute))
	for _, v := range shown.Vehicles {
		if v.Late != strings.HasPrefix(v.ID, "left") {
			t.Errorf("%+v", v)
		}
	}
	if len(shown.Vehicles) != 6 || shown.Overdue != 3 {
		t.Errorf("%d vehicles, of which %d are overdue", len(shown.Vehicles), shown.Overdue)
	}
}
