package mqtt

import (
	"net"
	"testing"

	"github.com/tracekit/tracekit/internal/broker"
)

// The outbox sends again whatever has not left, which at QoS 0 would repeat the part of a write that did.
func TestAFailedWriteToAWebSocketCountsAsSent(t *testing.T) {
	ours, theirs := net.Pipe()
	_ = theirs.Close()
	conn := broker.Buffer(webSocket{ours, ours})
	_, _ = conn.Write([]byte("one"))
	if err := conn.AwaitSent(3); err != nil {
		t.Errorf("the write would be made again: %v", err)
	}
	if _, err := conn.Write([]byte("two")); err == nil {
		t.Error("the next write does not show the failure")
	}
}
