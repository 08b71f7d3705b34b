package capture

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"slices"
	"strconv"
	"testing"
)

// The traffic of a fakeSUMO. Car n enters a straight road at second 2n+1, and drives east to its end.
const (
	fakeCars     = 5
	fakeSpeed    = 20.0  // m/s
	fakeLength   = 400.0 // m
	fakeLoopPos  = 105.0 // m
	fakeEnd      = 40.0  // s
	fakeTeleport = 10.0  // s, the time of the only teleport
)

// fakeSUMO answers one TraCI client, with steps of a second. It shares no code with our client, but knows only
// what that asks. That the real SUMO answers in the same way is for the end-to-end tests to show.
type fakeSUMO struct {
	dieAt      float64 // the time at which it drops the connection, or 0
	mesoscopic bool
	takenOrder int // another client's
	now        float64
	closed     bool // the client has sent its close command
}

// start returns the address, and a function that waits for the connection's end.
func (s *fakeSUMO) start(t *testing.T) (address string, wait func()) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		s.serve(t, conn)
	}()
	wait = func() {
		_ = listener.Close()
		<-done
	}
	t.Cleanup(wait)
	return listener.Addr().String(), wait
}

func (s *fakeSUMO) serve(t *testing.T, conn net.Conn) {
	for !s.closed {
		var size int32
		if err := binary.Read(conn, binary.BigEndian, &size); err != nil {
			return
		}
		message := make([]byte, size-4)
		if _, err := io.ReadFull(conn, message); err != nil {
			return
		}
		var reply []byte
		for len(message) > 0 {
			length := message[0] // No command here is long enough for the long form.
			reply = append(reply, s.answer(t, message[1], message[2:length])...)
			message = message[length:]
		}
		if s.dieAt != 0 && s.now >= s.dieAt {
			// Reading on keeps a reset from overtaking the replies so far.
			_ = conn.(*net.TCPConn).CloseWrite()
			_, _ = io.Copy(io.Discard, conn)
			return
		}
		if _, err := conn.Write(encode(len(reply)+4, reply)); err != nil {
			return
		}
	}
}

// raw is bytes that go out as they are.
type raw = []byte

// encode writes values as TraCI does, without their types.
func encode(values ...any) (data []byte) {
	for _, value := range values {
		switch v := value.(type) {
		case int:
			data = binary.BigEndian.AppendUint32(data, uint32(v))
		case string:
			data = append(data, encode(len(v), raw(v))...)
		default:
			data, _ = binary.Append(data, binary.BigEndian, v)
		}
	}
	return data
}

// typed writes each value after the byte for its type.
func typed(values ...any) (data []byte) {
	for _, value := range values {
		switch v := value.(type) {
		case int:
			data = encode(data, raw{0x09}, v)
		case float64:
			data = encode(data, raw{0x0b}, v)
		case string:
			data = encode(data, raw{0x0c}, v)
		case []string:
			data = encode(data, raw{0x0e}, len(v))
			for _, text := range v {
				data = encode(data, text)
			}
		}
	}
	return data
}

// withLength makes a command, with the long form of its length.
func withLength(values ...any) []byte {
	body := encode(values...)
	return encode(raw{0}, len(body)+5, body)
}

func decode[T any](data []byte) (value T) {
	_ = binary.Read(bytes.NewReader(data), binary.BigEndian, &value)
	return value
}

func (s *fakeSUMO) answer(t *testing.T, command byte, body []byte) []byte {
	ok := withLength(raw{command, 0}, "")
	switch command {
	case 0x00: // version
		return encode(ok, withLength(command, 22, "SUMO 1.99.0"))
	case 0x02: // step
		s.now = max(s.now, decode[float64](body))
		return encode(ok, 0)
	case 0x03: // order
		if int(decode[int32](body)) == s.takenOrder {
			return withLength(raw{command, 0xff}, "the order is taken")
		}
		return ok
	case 0x7f: // close
		s.closed = true
		return ok
	case 0x8b: // subscribe to the simulation's context
		return encode(ok, withLength(command+0x10, "", raw{0xa4, 7}, s.vehicles()))
	}
	idEnd := 5 + decode[int32](body[1:])
	variable, id := body[0], string(body[5:idEnd])
	value := s.get([2]byte{command, variable}, id, body[idEnd:])
	if value == nil {
		t.Errorf("the fake does not know variable %#x of command %#x", variable, command)
	}
	return encode(ok, withLength(command+0x10, variable, id, value))
}

func (s *fakeSUMO) get(what [2]byte, id string, parameter []byte) []byte {
	switch what {
	case [2]byte{0xab, 0x32}: // an option
		return typed(map[string]string{"seed": "42", "mesosim": strconv.FormatBool(s.mesoscopic)}[id])
	case [2]byte{0xab, 0x82}: // Without a projection, converting changes nothing.
		return encode(raw{0x00}, decode[[2]float64](parameter[6:]))
	case [2]byte{0xab, 0x7e}: // a running total
		if bytes.Contains(parameter, []byte("teleports")) && s.now >= fakeTeleport {
			return typed("1")
		}
		return typed("0")
	case [2]byte{0xa0, 0x17}:
		return s.visits()
	case [2]byte{0xab, 0x76}: // the vehicles that have begun to teleport
		if s.now == fakeTeleport {
			return typed([]string{"car.0"})
		}
		return typed([]string{})
	case [2]byte{0xab, 0x69}, [2]byte{0xab, 0x6b}, [2]byte{0xab, 0x78}, [2]byte{0xab, 0x7a}: // other events
		return typed([]string{})
	case [2]byte{0xab, 0x23}: // collisions
		return encode(raw{0x0f}, 1, typed(0))
	}
	shape := encode(raw{0x06, 2}, 0.0, 0.0, fakeLength, 0.0)
	return map[[2]byte][]byte{
		{0xab, 0x7b}: typed(1.0),                // step length
		{0xab, 0x66}: typed(s.now),              // time
		{0xab, 0x1d}: typed(fakeEnd),            // end
		{0xab, 0x7d}: typed(1),                  // vehicles still expected
		{0xab, 0x24}: typed(0),                  // persons who departed
		{0xa2, 0x00}: typed([]string{}),         // traffic lights
		{0xa3, 0x00}: typed([]string{"road_0"}), // lanes
		{0xa3, 0x44}: typed(fakeLength),         // a lane's length
		{0xa3, 0x41}: typed(fakeSpeed),          // its speed limit
		{0xa3, 0x34}: typed([]string{}),         // the classes that it allows
		{0xa3, 0x4e}: shape,                     // its shape
		{0xa5, 0x49}: typed("passenger"),        // a vehicle type's class
		{0xa5, 0x44}: typed(5.0),                // its length
		{0xa0, 0x00}: typed([]string{"loop"}),   // induction loops
		{0xa0, 0x51}: typed("road_0"),           // a loop's lane
		{0xa0, 0x42}: typed(fakeLoopPos),        // its position
	}[what]
}

func departure(car int) float64 { return float64(2*car + 1) }

func (s *fakeSUMO) vehicles() []byte {
	var all [][]byte
	for car := range fakeCars {
		x := fakeSpeed * (s.now - departure(car))
		if x < 0 || x >= fakeLength {
			continue
		}
		all = append(all, encode(fmt.Sprint("car.", car),
			raw{0x42, 0, 0x01}, x, 0.0, raw{0x40, 0}, typed(fakeSpeed), raw{0x43, 0}, typed(90.0),
			raw{0x50, 0}, typed("road"), raw{0x52, 0}, typed(0), raw{0x4f, 0}, typed("car"),
			raw{0x49, 0}, typed("passenger")))
	}
	return encode(len(all), slices.Concat(all...))
}

// visits lists the cars that left the loop in the last step and, as SUMO may, in the one before it.
func (s *fakeSUMO) visits() []byte {
	const carLength = 5.0
	var all [][]byte
	for car := range fakeCars {
		entered := departure(car) + fakeLoopPos/fakeSpeed
		left := entered + carLength/fakeSpeed
		if left <= s.now && left > s.now-2 {
			all = append(all, typed(fmt.Sprint("car.", car), carLength, entered, left, "car"))
		}
	}
	return encode(raw{0x0f}, 1+5*len(all), typed(len(all)), slices.Concat(all...))
}
