//go:build unix

package e2e

import (
	"net"
	"strconv"
	"testing"
)

// These ports lie above those of the brokers' scripts, and below those that the system hands out. One that the
// system had picked could be picked again, for any socket, before a server binds it.
const firstPort, lastPort = 26000, 32000

// freePort returns a TCP port at which nothing listens, and which no other test gets while this one runs.
func freePort(t *testing.T) string {
	t.Helper()
	loopback := net.IPv4(127, 0, 0, 1)
	for port := firstPort; port <= lastPort; port++ {
		// Holding the UDP port of the same number keeps out the tests of other processes too.
		claim, err := net.ListenUDP("udp", &net.UDPAddr{IP: loopback, Port: port})
		if err != nil {
			continue
		}
		t.Cleanup(func() { _ = claim.Close() })
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: loopback, Port: port})
		if err != nil {
			continue
		}
		check(t, listener.Close())
		return strconv.Itoa(port)
	}
	t.Fatalf("no port from %d to %d is free", firstPort, lastPort)
	return ""
}

func TestNoPortIsGivenOutTwice(t *testing.T) {
	given := map[string]bool{}
	for range 400 {
		port := freePort(t)
		if given[port] {
			t.Fatalf("port %s came again after %d others", port, len(given))
		}
		given[port] = true
	}
}
