// Package traci speaks the part of SUMO's TraCI protocol that reads a
// simulation. It has no command that changes one.
//
// A Message holds commands. The Reply to it is read in the same order.
package traci

import (
	"encoding/binary"
	"math"
)

// Domain is a kind of object, as the command that gets its variables.
type Domain byte

// The domains in use.
const (
	InductionLoop Domain = 0xa0
	TrafficLight  Domain = 0xa2
	Lane          Domain = 0xa3
	Vehicle       Domain = 0xa4
	VehicleType   Domain = 0xa5
	Simulation    Domain = 0xab
	Person        Domain = 0xae
)

// Variable is a property of an object.
type Variable byte

// The variables in use.
const (
	IDList            Variable = 0x00
	LoopVisits        Variable = 0x17
	EndTime           Variable = 0x1d
	SignalState       Variable = 0x20
	Collisions        Variable = 0x23
	DepartedPersons   Variable = 0x24
	ControlledLanes   Variable = 0x26
	Option            Variable = 0x32
	Allowed           Variable = 0x34
	Speed             Variable = 0x40
	MaxSpeed          Variable = 0x41
	Position          Variable = 0x42
	Angle             Variable = 0x43
	Length            Variable = 0x44
	VehicleClass      Variable = 0x49
	Shape             Variable = 0x4e
	TypeID            Variable = 0x4f
	RoadID            Variable = 0x50
	LaneID            Variable = 0x51
	LaneIndex         Variable = 0x52
	Time              Variable = 0x66
	StopsBegun        Variable = 0x69
	StopsEnded        Variable = 0x6b
	StartedTeleports  Variable = 0x75
	TeleportsBegun    Variable = 0x76
	TeleportsEnded    Variable = 0x78
	Arrived           Variable = 0x7a
	StepLength        Variable = 0x7b
	MinExpected       Variable = 0x7d
	parameter         Variable = 0x7e
	CollidingVehicles Variable = 0x80
	conversion        Variable = 0x82
)

const (
	commandVersion  = 0x00
	commandStep     = 0x02
	commandOrder    = 0x03
	commandClose    = 0x7f
	commandSnapshot = 0x8b // subscribe to the simulation's context
	responseOffset  = 0x10 // a response's id is its command's plus this
)

const (
	typeLonLat     = 0x00
	typeXY         = 0x01
	typePolygon    = 0x06
	typeByte       = 0x07
	typeInt        = 0x09
	typeDouble     = 0x0b
	typeString     = 0x0c
	typeStringList = 0x0e
	typeCompound   = 0x0f
)

// snapshotVariables are asked of each vehicle. The last one, its class, may be left out.
var snapshotVariables = []Variable{Position, Speed, Angle, RoadID, LaneIndex, TypeID, VehicleClass}

// Message is a list of commands. The zero value is empty.
type Message struct{ data []byte }

// Empty reports whether m holds no command.
func (m *Message) Empty() bool { return len(m.data) == 0 }

// Append adds another message's commands.
func (m *Message) Append(other *Message) { m.data = append(m.data, other.data...) }

// command starts a command whose body will have size bytes.
func (m *Message) command(id byte, size int) {
	if size+2 <= math.MaxUint8 {
		m.data = append(m.data, byte(size+2), id)
		return
	}
	m.data = append(m.data, 0)
	m.int(size + 6)
	m.data = append(m.data, id)
}

func (m *Message) int(n int) { m.data = binary.BigEndian.AppendUint32(m.data, uint32(n)) }

func (m *Message) double(x float64) {
	m.data = binary.BigEndian.AppendUint64(m.data, math.Float64bits(x))
}

// Version asks for the protocol's and SUMO's versions.
func (m *Message) Version() { m.command(commandVersion, 0) }

// SetOrder says when this client's turn comes among several.
func (m *Message) SetOrder(order int) {
	m.command(commandOrder, 4)
	m.int(order)
}

// Get asks for one variable of one object.
func (m *Message) Get(domain Domain, variable Variable, id string) {
	m.get(domain, variable, id, 0)
}

func (m *Message) get(domain Domain, variable Variable, id string, parameterSize int) {
	m.command(byte(domain), 5+len(id)+parameterSize)
	m.data = append(m.data, byte(variable))
	m.int(len(id))
	m.data = append(m.data, id...)
}

// GetParameter asks for one of the simulation's parameters, which is a text.
func (m *Message) GetParameter(key string) {
	m.get(Simulation, parameter, "", 5+len(key))
	m.data = append(m.data, typeString)
	m.int(len(key))
	m.data = append(m.data, key...)
}

// Convert asks for the longitude and latitude of a position in the network.
func (m *Message) Convert(x, y float64) {
	m.get(Simulation, conversion, "", 24)
	m.data = append(m.data, typeCompound)
	m.int(2)
	m.data = append(m.data, typeXY)
	m.double(x)
	m.double(y)
	m.data = append(m.data, typeByte, typeLonLat)
}

// Snapshot asks for every vehicle's state. It is a subscription that begins
// and ends now: a standing one would cost SUMO time in every step, and would
// show up in other clients' results. Every variable costs SUMO a few percent
// of its time, so the class is optional.
func (m *Message) Snapshot(now float64, withClass bool) {
	const everywhere = 1e9 // metres; SUMO 1.15 leaves out what is beyond the range
	variables := snapshotVariables
	if !withClass {
		variables = variables[:len(variables)-1]
	}
	m.command(commandSnapshot, 30+len(variables))
	m.double(now)
	m.double(now)
	m.int(0)
	m.data = append(m.data, byte(Vehicle))
	m.double(everywhere)
	m.data = append(m.data, byte(len(variables)))
	for _, variable := range variables {
		m.data = append(m.data, byte(variable))
	}
}
