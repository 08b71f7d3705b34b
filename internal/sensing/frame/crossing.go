package frame

import (
	"cmp"
	"slices"
	"strings"
)

// Crossing is a vehicle's stay on a detector, as far as it is known at a frame.
type Crossing struct {
	Detector, Vehicle, Class string
	Length                   float64
	// Entry and Leave are seconds of simulation time. Leave is set once the vehicle has Left.
	Entry, Leave float64
	// Passed is false for a vehicle that has left sideways, or has vanished.
	Left, Passed bool
	Interpolated bool
}

// Speed returns the metres a second at which a vehicle has passed, as SUMO works them out.
func (c *Crossing) Speed() float64 {
	const shortestStay = 0.001
	return c.Length / max(c.Leave-c.Entry, shortestStay)
}

// SortCrossings orders crossings by detector, vehicle and entry.
func SortCrossings(crossings []Crossing) {
	slices.SortFunc(crossings, func(a, b Crossing) int {
		return cmp.Or(strings.Compare(a.Detector, b.Detector), strings.Compare(a.Vehicle, b.Vehicle),
			cmp.Compare(a.Entry, b.Entry))
	})
}
