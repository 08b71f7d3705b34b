//go:build !race

package pulsar

import (
	"testing"

	"github.com/tracekit/tracekit/internal/broker/brokertest"
)

// pulsar-client-go 0.20 has a data race of its own here. On reconnecting, it rewrites
// a producer's name and encryptor while its sending goroutine reads them.
func TestSendingWhileCutOff(t *testing.T) {
	t.Parallel()
	brokertest.SendingWhileCutOff(t, startStandIn(t))
}
