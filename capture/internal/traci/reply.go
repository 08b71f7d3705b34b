package traci

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math"
)

// ErrMalformed means that the other end does not speak TraCI as we know it.
var ErrMalformed = errors.New("malformed TraCI reply")

// Reply is SUMO's answer to one message. After the first error every method
// returns zero values; check Err at the end. A Reply and the byte slices that
// it yields are valid until the next Receive or Ask.
type Reply struct {
	data []byte
	err  error
}

// Err returns the first error, be it SUMO's refusal of a command or a malformed reply.
func (r *Reply) Err() error { return r.err }

func (r *Reply) fail(err error) {
	if r.err == nil {
		r.err = err
		r.data = nil
	}
}

var zeros [8]byte

// take returns the next n bytes, with n at most 8.
func (r *Reply) take(n int) []byte {
	if len(r.data) < n {
		r.fail(fmt.Errorf("%w: it ends too soon", ErrMalformed))
		return zeros[:n]
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

func (r *Reply) byte() byte      { return r.take(1)[0] }
func (r *Reply) int() int        { return int(int32(binary.BigEndian.Uint32(r.take(4)))) }
func (r *Reply) double() float64 { return math.Float64frombits(binary.BigEndian.Uint64(r.take(8))) }

// fitting returns n if the reply has room for n more items of a size, and otherwise fails.
// A wrong count therefore cannot make us allocate or loop without bound.
func (r *Reply) fitting(n, size int) int {
	if n < 0 || n > len(r.data)/size {
		r.fail(fmt.Errorf("%w: a count of %d does not fit in it", ErrMalformed, n))
		return 0
	}
	return n
}

func (r *Reply) bytes() []byte {
	n := r.fitting(r.int(), 1)
	text := r.data[:n:n]
	r.data = r.data[n:]
	return text
}

// length reads a length in either of its forms.
func (r *Reply) length() int {
	n := r.byte()
	if n != 0 {
		return int(n)
	}
	return r.int()
}

func (r *Reply) expect(want byte) {
	got := r.byte()
	if got != want {
		r.fail(fmt.Errorf("%w: found 0x%02x in place of 0x%02x", ErrMalformed, got, want))
	}
}

func (r *Reply) status(command byte) {
	r.length()
	r.expect(command)
	result := r.byte()
	text := r.bytes()
	if result != 0 {
		r.fail(fmt.Errorf("SUMO refused a request: %s", text))
	}
}

// value moves on to the value in the answer to a Get.
func (r *Reply) value(domain Domain, valueType byte) {
	r.status(byte(domain))
	r.length()
	r.expect(byte(domain) + responseOffset)
	r.byte()  // the variable
	r.bytes() // the object's id
	r.expect(valueType)
}

// Version reads the answer to Message.Version.
func (r *Reply) Version() (api int, name string) {
	r.status(commandVersion)
	r.length()
	r.expect(commandVersion)
	return r.int(), string(r.bytes())
}

// Order reads the answer to Message.SetOrder.
func (r *Reply) Order() { r.status(commandOrder) }

// Step reads the answer to Conn.QueueStep, and leaves out other clients' subscriptions.
func (r *Reply) Step() { r.status(commandStep) }

// Int reads the answer to a Get.
func (r *Reply) Int(domain Domain) int {
	r.value(domain, typeInt)
	return r.int()
}

// Double reads the answer to a Get.
func (r *Reply) Double(domain Domain) float64 {
	r.value(domain, typeDouble)
	return r.double()
}

// Text reads the answer to a Get.
func (r *Reply) Text(domain Domain) string {
	r.value(domain, typeString)
	return string(r.bytes())
}

// Texts reads the answer to a Get.
func (r *Reply) Texts(domain Domain) []string {
	r.value(domain, typeStringList)
	texts := make([]string, r.fitting(r.int(), 4))
	for i := range texts {
		texts[i] = string(r.bytes())
	}
	return texts
}

// Shape reads the answer to a Get of Shape, as pairs of x and y.
func (r *Reply) Shape(domain Domain) [][2]float64 {
	r.value(domain, typePolygon)
	points := make([][2]float64, r.fitting(r.length(), 16))
	for i := range points {
		points[i] = [2]float64{r.double(), r.double()}
	}
	return points
}

// Converted reads the answer to Message.Convert.
func (r *Reply) Converted() (lon, lat float64) {
	r.value(Simulation, typeLonLat)
	return r.double(), r.double()
}

// Visit is a vehicle on or just past an induction loop.
type Visit struct {
	Vehicle, Type []byte
	Length        float64
	Entered       float64
	Left          float64 // -1 while it is still there
}

// Visits reads the answer to a Get of LoopVisits, appending to visits.
func (r *Reply) Visits(visits []Visit) []Visit {
	r.value(InductionLoop, typeCompound)
	r.int()
	r.expect(typeInt)
	const leastVisitBytes = 37 // three doubles and two empty texts, each with its type
	for range r.fitting(r.int(), leastVisitBytes) {
		var v Visit
		v.Vehicle = r.typedBytes()
		v.Length = r.typedDouble()
		v.Entered, v.Left = r.typedDouble(), r.typedDouble()
		v.Type = r.typedBytes()
		visits = append(visits, v)
	}
	return visits
}

// Collision is two vehicles, or a vehicle and a person, that have run into each other.
type Collision struct {
	Collider, Victim, Lane []byte
	Pos                    float64
}

// Collisions reads the answer to a Get of Collisions.
func (r *Reply) Collisions() (collisions []Collision) {
	r.value(Simulation, typeCompound)
	r.int()
	r.expect(typeInt)
	const leastCollisionBytes = 57 // three doubles and six empty texts, each with its type
	for range r.fitting(r.int(), leastCollisionBytes) {
		var c Collision
		c.Collider, c.Victim = r.typedBytes(), r.typedBytes()
		_, _ = r.typedBytes(), r.typedBytes()   // their types
		_, _ = r.typedDouble(), r.typedDouble() // their speeds
		r.typedBytes()                          // the kind of collision
		c.Lane, c.Pos = r.typedBytes(), r.typedDouble()
		collisions = append(collisions, c)
	}
	return collisions
}

func (r *Reply) typedBytes() []byte {
	r.expect(typeString)
	return r.bytes()
}

func (r *Reply) typedDouble() float64 {
	r.expect(typeDouble)
	return r.double()
}

// VehicleState is one vehicle in a snapshot.
type VehicleState struct {
	ID, Road, Type []byte
	Class          []byte // empty unless asked for
	Lane           int    // negative when parked
	X, Y           float64
	Speed          float64 // m/s
	Angle          float64 // degrees from the network's north
}

// Snapshot reads the answer to Message.Snapshot. The caller must take every vehicle.
func (r *Reply) Snapshot() iter.Seq[*VehicleState] {
	return func(yield func(*VehicleState) bool) {
		r.status(commandSnapshot)
		r.length()
		r.expect(commandSnapshot + responseOffset)
		r.bytes()
		r.expect(byte(Vehicle))
		withClass := int(r.byte()) == len(snapshotVariables)
		var v VehicleState
		for range r.fitting(r.int(), 4) {
			v.ID = r.bytes()
			r.variable(Position)
			r.expect(typeXY)
			v.X, v.Y = r.double(), r.double()
			r.variable(Speed)
			v.Speed = r.typedDouble()
			r.variable(Angle)
			v.Angle = r.typedDouble()
			r.variable(RoadID)
			v.Road = r.typedBytes()
			r.variable(LaneIndex)
			r.expect(typeInt)
			v.Lane = r.int()
			r.variable(TypeID)
			v.Type = r.typedBytes()
			if withClass {
				r.variable(VehicleClass)
				v.Class = r.typedBytes()
			}
			if r.err != nil || !yield(&v) {
				return
			}
		}
	}
}

func (r *Reply) variable(variable Variable) {
	r.expect(byte(variable))
	result := r.byte()
	if result != 0 {
		r.fail(fmt.Errorf("SUMO refused a request: %s", r.typedBytes()))
	}
}
