// Package frame defines the unit that every capture source yields and every
// sensor reads: one instant of the truth, rounded as it is stored.
package frame

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/base/geo"
	"github.com/tracekit/tracekit/internal/table"
	"github.com/tracekit/tracekit/schema"
)

// Frame is every vehicle's state at one instant, and the passages since the frame before.
type Frame struct {
	Time time.Time
	// Vehicles and Passages are nil in a frame that only tells how far a
	// source has come on its way to the begin.
	Vehicles, Passages *table.Batch
	// Crossings has every stay on a detector that has lasted into the period, in the order of SortCrossings.
	Crossings []Crossing
	// Events has those that have begun or ended in the period, and Signals the changes in it, in order of time.
	// The first frame also has what was so at the begin.
	Events  []Event
	Signals []SignalChange
	// Lengths has the length of each vehicle type, in the frames where there are new types.
	Lengths map[string]float64
	// Grid holds the control points, in the frames where they have grown.
	Grid [][4]float64
	// Incidents holds the counts from the begin up to this frame, where the source knows them.
	Incidents *schema.Incidents
	// Done is the share of a source that has been read, where its end in time is not known.
	Done float64
}

// Find returns a vehicle's row in Vehicles.
func (f *Frame) Find(id string) (row int, present bool) {
	ids := f.Vehicles.Column(table.VehicleID)
	return sort.Find(f.Vehicles.Len(), func(row int) int { return strings.Compare(id, ids.Text(row)) })
}

// Span says which frames to yield: the multiples of Period in (Begin, End].
type Span struct {
	Date       time.Time
	Begin, End time.Duration // End is 0 for "as long as there is traffic"
	Period     time.Duration
}

// Vehicle is a vehicle's state before rounding.
type Vehicle struct {
	ID, Edge, Type, Class string
	Lane                  int
	At                    geo.Point
	Speed                 float64 // m/s
	Heading               float64
}

// SharedType returns the type as the scenario names it. A device or a controller
// that changes one vehicle gives it a private copy, TYPE@VEHICLE.
func (v *Vehicle) SharedType() string {
	if rest, private := strings.CutSuffix(v.Type, v.ID); private && strings.HasSuffix(rest, "@") {
		return rest[:len(rest)-1]
	}
	return v.Type
}

// Passage is a vehicle leaving a detector.
type Passage struct{ Detector, Vehicle string }

// emptyBatches has a batch with no rows for each table of format 1.
var emptyBatches = func() (batches []*table.Batch) {
	for _, d := range new(schema.Manifest).Descriptors() {
		batches = append(batches, (*table.Batch)(schema.NewBuilder(d).Batch()))
	}
	return batches
}()

// NewBatch returns an empty batch of a table of format 1, with room for some rows.
func NewBatch(t schema.Table, rows int) *table.Batch { return emptyBatches[t].Empty(rows) }

// New sorts and rounds one instant. It keeps neither slice.
func New(t time.Time, vehicles []Vehicle, passages []Passage) *Frame {
	return &Frame{Time: t, Vehicles: vehicleBatch(t.UnixMilli(), vehicles), Passages: PassageBatch(t, passages)}
}

func vehicleBatch(millis int64, vehicles []Vehicle) *table.Batch {
	const kmhPerMS = 3.6
	slices.SortFunc(vehicles, func(a, b Vehicle) int { return strings.Compare(a.ID, b.ID) })
	b := NewBatch(schema.Vehicles, len(vehicles))
	for i := range vehicles {
		v := &vehicles[i]
		b.AddRow(millis)
		b.Column(table.VehicleID).AddText(v.ID)
		b.Column(table.VehicleLat).AddFloat(v.At.Lat)
		b.Column(table.VehicleLon).AddFloat(v.At.Lon)
		b.Column(table.VehicleSpeed).AddFloat(max(0, v.Speed*kmhPerMS))
		b.Column(table.VehicleHeading).AddInt(ScaleHeading(v.Heading))
		b.Column(table.VehicleEdge).AddText(v.Edge)
		b.Column(table.VehicleLane).AddInt(int64(v.Lane))
		b.Column(table.VehicleType).AddText(v.SharedType())
		b.Column(table.VehicleClass).AddText(v.Class)
	}
	return b
}

// ScaleHeading rounds an angle that is not negative to what a column of headings holds.
func ScaleHeading(degrees float64) int64 {
	const fullTurn = 36000
	return table.Scale(degrees, table.MeasureDecimals) % fullTurn
}

// PassageBatch sorts passages and labels them with the end of their period.
func PassageBatch(t time.Time, passages []Passage) *table.Batch {
	slices.SortFunc(passages, func(a, b Passage) int {
		return cmp.Or(strings.Compare(a.Detector, b.Detector), strings.Compare(a.Vehicle, b.Vehicle))
	})
	b := NewBatch(schema.Passages, len(passages))
	for _, p := range passages {
		b.AddRow(t.UnixMilli())
		b.Column(table.PassageDetector).AddText(p.Detector)
		b.Column(table.PassageVehicle).AddText(p.Vehicle)
	}
	return b
}
