package kafka

import (
	"testing"
)

func TestTuningHasThePathThatRuns(t *testing.T) {
	for _, c := range []struct {
		broker            Config
		path, connections string
	}{
		{Config{Connections: 3}, "batches", "3"},
		{Config{Connections: 3, Acks: "1"}, "records", "1"},
		{Config{Acks: "0"}, "records", "1"},
		{Config{Connections: 3, Path: Records}, "records", "1"},
	} {
		if got := c.broker.Tuning(); got["path"] != c.path || got["connections"] != c.connections {
			t.Errorf("%+v gives %v, want the path %s over %s connections", c.broker, got, c.path, c.connections)
		}
	}
}
