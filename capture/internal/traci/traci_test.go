package traci

import (
	"bytes"
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"testing"
)

// answer builds a reply by hand: bytes as they are, and ints, doubles and strings as TraCI writes them.
func answer(parts ...any) []byte {
	var m Message
	for _, part := range parts {
		switch v := part.(type) {
		case []byte:
			m.data = append(m.data, v...)
		case int:
			m.int(v)
		case float64:
			m.double(v)
		case string:
			m.int(len(v))
			m.data = append(m.data, v...)
		}
	}
	return m.data
}

var (
	snapshotReply = answer([]byte{7, 0x8b, 0}, "", []byte{0}, 99, []byte{0x9b}, "", []byte{0xa4, 6}, 1, "car",
		[]byte{0x42, 0, 1}, 1.5, 2.5, []byte{0x40, 0, 11}, 13.0, []byte{0x43, 0, 11}, 90.0,
		[]byte{0x50, 0, 12}, "edge", []byte{0x52, 0, 9}, -1073741824, []byte{0x4f, 0, 12}, "type")
	visitsReply = answer([]byte{7, 0xa0, 0}, "", []byte{60, 0xb0, 0x17}, "loop", []byte{15}, 6, []byte{9}, 1,
		[]byte{12}, "car", []byte{11}, 4.5, []byte{11}, 10.25, []byte{11}, -1.0, []byte{12}, "type")
)

func TestDecoding(t *testing.T) {
	r, vehicles := &Reply{data: slices.Concat(visitsReply, snapshotReply)}, 0
	if v := r.Visits(nil); len(v) != 1 || string(v[0].Vehicle) != "car" || v[0].Entered != 10.25 || v[0].Left != -1 {
		t.Errorf("visits: %+v", v)
	}
	for v := range r.Snapshot() {
		vehicles++
		if string(v.ID) != "car" || v.X != 1.5 || v.Y != 2.5 || v.Speed != 13 || v.Angle != 90 ||
			string(v.Road) != "edge" || v.Lane >= 0 || string(v.Type) != "type" {
			t.Errorf("vehicle: %+v", v)
		}
	}
	if vehicles != 1 || r.Err() != nil {
		t.Errorf("%d vehicles, error %v", vehicles, r.Err())
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	for n := range snapshotReply {
		r := &Reply{data: snapshotReply[:n]}
		if got := slices.Collect(r.Snapshot()); len(got) != 0 || !errors.Is(r.Err(), ErrMalformed) {
			t.Errorf("cut at %d: %d vehicles, error %v", n, len(got), r.Err())
		}
	}
}

func TestRefusalCarriesSUMOsWords(t *testing.T) {
	r := &Reply{data: answer([]byte{20, 0xa4, 0xff}, "Vehicle 'x' is not known")}
	r.Text(Vehicle)
	if r.Err() == nil || !strings.Contains(r.Err().Error(), "Vehicle 'x' is not known") {
		t.Errorf("got %v", r.Err())
	}
}

func TestLongCommandsTakeTheLongLength(t *testing.T) {
	for size, want := range map[int][]byte{248: {255, 0xa4}, 249: {0, 0, 0, 1, 4, 0xa4}} {
		var m Message
		m.Get(Vehicle, Speed, strings.Repeat("x", size))
		if !bytes.HasPrefix(m.data, want) {
			t.Errorf("an id of %d bytes starts % x, want % x", size, m.data[:6], want)
		}
	}
}

// serve returns a connection to a peer that sends some bytes and ignores ours.
func serve(t *testing.T, data []byte) *Conn {
	t.Helper()
	ours, theirs := net.Pipe()
	t.Cleanup(func() { _ = ours.Close() })
	go func() { _, _ = io.Copy(io.Discard, theirs) }()
	go func() { _, _ = theirs.Write(data) }()
	return NewConn(ours)
}

func TestOversizedReplyIsRefusedUnread(t *testing.T) {
	for _, header := range [][]byte{answer(MaxReplyBytes + 5), answer(-1), []byte("HTTP")} {
		if err := serve(t, header).Ask(new(Message)).Err(); !errors.Is(err, ErrMalformed) {
			t.Errorf("% x: got %v", header, err)
		}
	}
}

func TestAskKeepsEarlierRepliesInOrder(t *testing.T) {
	c := serve(t, answer(5, []byte{1}, 5, []byte{2}, 5, []byte{3}))
	c.QueueStep(1)
	c.QueueStep(2)
	got := []byte{c.Ask(new(Message)).byte(), c.Receive().byte(), c.Receive().byte()}
	if !bytes.Equal(got, []byte{3, 1, 2}) {
		t.Errorf("got the replies %v", got)
	}
}

func FuzzReply(f *testing.F) {
	f.Add(snapshotReply)
	f.Add(visitsReply)
	f.Add(answer([]byte{7, 0xa3, 0}, "", []byte{9, 0xb3, 0}, "", []byte{14}, 1<<30))
	f.Add(answer([]byte{7, 0xa3, 0}, "", []byte{9, 0xb3, 0}, "", []byte{6, 0}, 1<<30))
	f.Fuzz(func(t *testing.T, data []byte) {
		reply := func() *Reply { return &Reply{data: data} }
		reply().Version()
		reply().Converted()
		items := len(reply().Visits(nil)) + len(reply().Texts(Lane)) + len(reply().Shape(Lane)) +
			len(slices.Collect(reply().Snapshot()))
		if items > len(data) {
			t.Errorf("%d bytes gave %d items", len(data), items)
		}
	})
}
