package mqtt

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/eclipse/paho.golang/packets"

	"github.com/tracekit/tracekit/replay"
)

func TestPublishPacketsEqualPahos(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// The sizes lie about those at which a length takes another byte.
	text := func() string {
		sizes := []int{0, 1, 100, 16_300, maxStringBytes - 40}
		return strings.Repeat("x", sizes[random.IntN(len(sizes))]+random.IntN(41))
	}
	var ours publishPacket
	for range 500 {
		theirs := packets.Publish{
			Topic: text(), QoS: byte(random.IntN(3)), Payload: []byte(text()), Properties: new(packets.Properties),
		}
		var properties []replay.Header
		for range random.IntN(3) {
			key, value := text(), text()
			properties = append(properties, replay.Header{Key: key, Value: []byte(value)})
			theirs.Properties.User = append(theirs.Properties.User, packets.User{Key: key, Value: value})
		}
		if err := ours.encode(theirs.Topic, theirs.QoS, properties, theirs.Payload); err != nil {
			t.Fatal(err)
		}
		if theirs.QoS > 0 {
			theirs.PacketID = uint16(random.Uint32())
			ours.SetIdentifier(theirs.PacketID)
		}
		var want bytes.Buffer
		if _, err := theirs.WriteTo(&want); err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(ours.data, want.Bytes()) {
			t.Fatalf("got %.40x, want %.40x", ours.data, want.Bytes())
		}
	}
}

func TestWhatDoesNotFitAPacketIsRefused(t *testing.T) {
	long := strings.Repeat("x", maxStringBytes+1)
	var p publishPacket
	for name, err := range map[string]error{
		"topic":   p.encode(long, 1, nil, nil),
		"name":    p.encode("a", 1, []replay.Header{{Key: long}}, nil),
		"value":   p.encode("a", 1, []replay.Header{{Key: "a", Value: []byte(long)}}, nil),
		"payload": p.encode("a", 1, nil, make([]byte, maxRemainingBytes)),
	} {
		if err == nil || !strings.Contains(err.Error(), "the limit is") {
			t.Errorf("a long %s gives %v", name, err)
		}
	}
}
