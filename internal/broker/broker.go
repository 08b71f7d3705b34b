// Package broker is an in-process broker that speaks Kafka's protocol, for
// demos and quick tests. It proves nothing about Kafka itself.
package broker

import (
	"context"
	"fmt"
	"net"

	"github.com/twmb/franz-go/pkg/kfake"
)

// Broker is a running broker.
type Broker struct{ cluster *kfake.Cluster }

// Start serves at an address. Port 0 picks a free one.
func Start(address string) (*Broker, error) {
	cluster, err := kfake.NewCluster(
		kfake.NumBrokers(1),
		kfake.ListenFn(func(network, _ string) (net.Listener, error) {
			return new(net.ListenConfig).Listen(context.Background(), network, address)
		}),
	)
	if err != nil {
		return nil, fmt.Errorf("cannot serve at %s (%w): choose another address", address, err)
	}
	return &Broker{cluster}, nil
}

// Address returns where clients connect.
func (b *Broker) Address() string { return b.cluster.ListenAddrs()[0] }

// Close ends the broker and forgets its messages.
func (b *Broker) Close() { b.cluster.Close() }
