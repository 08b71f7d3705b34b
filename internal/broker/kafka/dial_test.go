package kafka

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/broker/brokertest"
)

func TestMessagesPassWithEachLogin(t *testing.T) {
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		t.Run(mechanism, func(t *testing.T) {
			cluster, err := kfake.NewCluster(kfake.EnableSASL(), kfake.Superuser(mechanism, "me", "secret"))
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(cluster.Close)
			config := Config{
				Brokers: cluster.ListenAddrs()[0], Mechanism: strings.ToLower(mechanism),
				User: "me", Password: "secret",
			}
			sender := brokertest.NewSender(t, config)
			reader := brokertest.NewReader(t, config, broker.Subscription{})
			sender.Deliver(t, 100)
			reader.Expect(t, sender.Sent)

			config.Password = "hunter2"
			if _, err := Dial(t.Context(), config); err == nil || strings.Contains(fmt.Sprint(err), "hunter2") {
				t.Errorf("a wrong password gives %v", err)
			}
		})
	}
}
