package transport

import (
	"testing"

	"github.com/tracekit/tracekit/replay/kafka"
)

func TestTuningHasThePathThatRuns(t *testing.T) {
	for _, c := range []struct {
		broker            Kafka
		path, connections string
	}{
		{Kafka{Connections: 3}, "batches", "3"},
		{Kafka{Connections: 3, Acks: "1"}, "records", "1"},
		{Kafka{Acks: "0"}, "records", "1"},
		{Kafka{Connections: 3, Path: kafka.Records}, "records", "1"},
	} {
		if got := c.broker.Tuning(); got["path"] != c.path || got["connections"] != c.connections {
			t.Errorf("%+v gives %v, want the path %s over %s connections", c.broker, got, c.path, c.connections)
		}
	}
}
