package twin

import (
	"container/list"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	// shownVehicles is as many as a page can draw.
	shownVehicles = 3000
	// minLate is the least that a fix is behind before the next counts as late, in milliseconds.
	minLate = 5000
)

// pageState is what the page draws on the layout.
type pageState struct {
	Vehicles []shownVehicle `json:"vehicles"`
	Sensors  []shownSensor  `json:"sensors"`
	Alerts   []shownAlert   `json:"alerts"`
	// The totals include what the lists leave out.
	VehiclesTotal int `json:"vehicles_total"`
	AlertsTotal   int `json:"alerts_total"`
	// Overdue counts the vehicles that would have timed out, had their partition's time not stopped.
	Overdue int `json:"overdue"`
}

type shownVehicle struct {
	ID    string  `json:"id"`
	Type  string  `json:"type"`
	Lat   float64 `json:"lat"`
	Lon   float64 `json:"lon"`
	Speed float64 `json:"speed_kmh"`
	Time  string  `json:"time"`
	// Age is how many seconds its last fix is behind its partition's.
	Age float64 `json:"age_s"`
	// Late says that its next fix should have come by now.
	Late bool `json:"late"`
}

type shownSensor struct {
	Kind     string `json:"kind"`
	ID       string `json:"id"`
	Vehicles int    `json:"vehicles"`
	Silent   bool   `json:"silent"`
	Time     string `json:"time"`
}

func (t *Twin) pageState(now time.Time) pageState {
	t.mu.Lock()
	defer t.mu.Unlock()
	shown := pageState{
		Vehicles: []shownVehicle{}, Sensors: []shownSensor{},
		Alerts: append([]shownAlert{}, t.alerts...), AlertsTotal: t.alertsTotal,
	}
	// The small partitions come first, so that the room which they do not need goes to the others.
	partitions := slices.SortedFunc(maps.Values(t.partitions), func(a, b *partition) int {
		return len(a.vehicles) - len(b.vehicles)
	})
	eventTime := t.eventTime()
	for i, p := range partitions {
		reached := p.clock.now
		if now.Sub(p.heard) > idleAfter {
			reached = eventTime
			shown.Overdue += p.countBefore(eventTime - t.timeout)
		}
		room := (shownVehicles - len(shown.Vehicles)) / (len(partitions) - i)
		shown.Vehicles = append(shown.Vehicles, p.show(room, reached)...)
		shown.VehiclesTotal += len(p.vehicles)
	}
	for _, s := range t.sensors {
		shown.Sensors = append(shown.Sensors, shownSensor{
			Kind: s.Kind, ID: s.ID, Vehicles: s.Vehicles, Silent: s.silentReported, Time: formatTime(s.Last),
		})
	}
	slices.SortFunc(shown.Sensors, func(a, b shownSensor) int { return strings.Compare(a.Kind+a.ID, b.Kind+b.ID) })
	return shown
}

// show returns at most some number of a partition's vehicles, as they are at an event time.
func (p *partition) show(room int, reached int64) (shown []shownVehicle) {
	for _, vehicles := range []*list.List{&p.ahead, &p.inStep} {
		for e := vehicles.Back(); e != nil && len(shown) < room; e = e.Prev() {
			v := e.Value.(*Vehicle)
			shown = append(shown, shownVehicle{
				ID: v.ID, Type: v.Type, Lat: v.Lat, Lon: v.Lon, Speed: v.Speed, Time: formatTime(v.Last),
				Age:  duration(max(p.clock.now-v.Last, 0)).Seconds(),
				Late: reached-v.Last > max(minLate, v.interval),
			})
		}
	}
	return shown
}

// countBefore counts the vehicles whose last fix is before a time.
func (p *partition) countBefore(millis int64) (count int) {
	for v := range p.eachVehicle {
		if v.Last < millis {
			count++
		}
	}
	return count
}
