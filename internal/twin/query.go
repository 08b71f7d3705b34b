package twin

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
)

// Status is a twin in brief.
type Status struct {
	Time     string `json:"time,omitempty"`
	Vehicles int    `json:"vehicles"`
	Sensors  int    `json:"sensors"`
	Counters
}

// Status returns the twin's time, how much it knows, and its counters.
func (t *Twin) Status() Status {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := Status{Sensors: len(t.sensors), Counters: t.counters}
	if now := t.eventTime(); now != 0 {
		s.Time = formatTime(now)
	}
	for _, p := range t.partitions {
		s.Vehicles += len(p.vehicles)
	}
	return s
}

// Group is one row of an aggregate. Its figures are of speeds, in km/h.
type Group struct {
	Group string `json:"group"`
	Stats
}

// Aggregate groups the vehicles by area, type or source, or the cameras' latest sightings by camera.
func (t *Twin) Aggregate(by string) ([]Group, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	groups := map[string]*Stats{}
	group := func(name string) *Stats {
		if groups[name] == nil {
			groups[name] = new(Stats)
		}
		return groups[name]
	}
	switch by {
	case "area":
		for _, area := range t.settings.Areas.All {
			group(area.ID)
		}
		for v := range t.eachVehicle {
			for _, i := range v.inside {
				group(t.settings.Areas.All[i].ID).add(v.Speed)
			}
		}
	case "type", "vehicle_type":
		for v := range t.eachVehicle {
			group(v.Type).add(v.Speed)
		}
	case "source":
		for v := range t.eachVehicle {
			group(strconv.Itoa(v.Source)).add(v.Speed)
		}
	case "camera":
		now := t.eventTime()
		for _, s := range t.sensors {
			for _, v := range s.views {
				stats := group(s.ID)
				if now-v.time <= t.timeout {
					stats.merge(v.whole)
				}
			}
		}
	default:
		return nil, fmt.Errorf("there is no grouping %q: use by=area, type, source or camera", by)
	}
	rows := []Group{}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		groups[name].Mean = math.Round(100*groups[name].Mean) / 100
		rows = append(rows, Group{name, *groups[name]})
	}
	return rows, nil
}

func (t *Twin) eachVehicle(yield func(*Vehicle) bool) {
	for _, p := range t.partitions {
		for v := range p.eachVehicle {
			if !yield(v) {
				return
			}
		}
	}
}

// Counts returns each partition's vehicles by area.
func (t *Twin) Counts() map[int32]map[int32]int {
	t.mu.Lock()
	defer t.mu.Unlock()
	counts := map[int32]map[int32]int{}
	for index, p := range t.partitions {
		counts[index] = maps.Clone(p.counts)
	}
	return counts
}
