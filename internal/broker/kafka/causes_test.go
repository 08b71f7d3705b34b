package kafka

import (
	"io"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestABrokenConnectionIsNamedForWhatItIs(t *testing.T) {
	broker := kgo.BrokerMetadata{Host: "kafka", Port: 9092}
	silence := &net.OpError{Op: "read", Err: os.ErrDeadlineExceeded}
	produce := func(bytes int, err error) func(*causes) {
		return func(c *causes) {
			c.OnBrokerE2E(broker, int16(kmsg.Produce), kgo.BrokerE2E{BytesWritten: bytes, ReadErr: err})
		}
	}
	connect := func(c *causes) { c.OnBrokerConnect(broker, 0, nil, silence) }
	for name, c := range map[string]struct {
		happen     func(*causes)
		want, none string
	}{
		"silent to a request":    {produce(2e6, silence), "kafka:9092 has stopped answering", "--request-bytes"},
		"silent to a connection": {connect, "has stopped answering", "--tls"},
		"closed on a large one":  {produce(2e6, io.EOF), "--request-bytes", "stopped answering"},
		"closed on a small one":  {produce(800, io.EOF), "kafka:9092 broke", "--request-bytes"},
	} {
		sink := &Sink{causes: new(causes)}
		c.happen(sink.causes)
		if got := sink.LastError().Error(); !strings.Contains(got, c.want) || strings.Contains(got, c.none) {
			t.Errorf("%s: %s", name, got)
		}
	}
}
