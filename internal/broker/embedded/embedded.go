// Package embedded is an in-process broker that speaks Kafka's protocol, for
// demos and quick tests. It proves nothing about Kafka itself.
package embedded

import (
	"context"
	"fmt"
	"net"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// DefaultMemory holds a rush hour of the M50 uncompressed.
const DefaultMemory = 512_000_000

const trimInterval = 100 * time.Millisecond

// Broker is a running broker.
type Broker struct {
	cluster *kfake.Cluster
	stop    context.CancelFunc
	stopped chan struct{}
}

// Start serves at an address, in which port 0 picks a free one. Once the
// messages take more than some bytes, the oldest of every partition are deleted.
func Start(address string, memory int64) (*Broker, error) {
	cluster, err := kfake.NewCluster(
		kfake.NumBrokers(1),
		kfake.AllowAutoTopicCreation(), // Kafka does so by default.
		kfake.DefaultNumPartitions(1),
		// Memory is freed a segment at a time.
		kfake.BrokerConfigs(map[string]string{"log.segment.bytes": "262144"}),
		kfake.ListenFn(func(network, _ string) (net.Listener, error) {
			return new(net.ListenConfig).Listen(context.Background(), network, address)
		}),
	)
	if err != nil {
		return nil, fmt.Errorf("cannot serve at %s (%w): choose another address with --listen", address, err)
	}
	b := &Broker{cluster: cluster, stopped: make(chan struct{})}
	// kfake has no way to list its topics but to ask it as a client does.
	client, err := kgo.NewClient(kgo.SeedBrokers(b.Address()), kgo.MetadataMinAge(trimInterval/2))
	if err != nil {
		cluster.Close()
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	b.stop = stop
	fixResponses(ctx, cluster, client.SeedBrokers()[0])
	go func() {
		defer close(b.stopped)
		defer client.Close()
		for {
			select {
			case <-time.After(trimInterval):
				b.trim(ctx, kadm.NewClient(client), memory)
			case <-ctx.Done():
				return
			}
		}
	}()
	return b, nil
}

// trim cuts the same share off every partition. Kafka's retention.bytes is for
// one partition, and so cannot bound the whole.
func (b *Broker) trim(ctx context.Context, admin *kadm.Client, memory int64) {
	topics, err := admin.ListTopics(ctx)
	if err != nil {
		return // The next tick tries again.
	}
	partitions := map[string][]*kfake.PartitionInfo{}
	var total int64
	for name := range topics {
		partitions[name] = b.cluster.PartitionInfos(name)
		for _, p := range partitions[name] {
			total += p.NumBytes
		}
	}
	if total <= memory {
		return
	}
	keep := 0.9 * float64(memory) / float64(total)
	for name, infos := range partitions {
		for _, p := range infos {
			kept := int64(keep * float64(p.HighWatermark-p.LogStartOffset))
			_ = b.cluster.DeleteRecords(name, p.Partition, p.HighWatermark-kept) // The topic may be gone by now.
		}
	}
}

// Address returns where clients connect.
func (b *Broker) Address() string { return b.cluster.ListenAddrs()[0] }

// Close ends the broker and forgets its messages.
func (b *Broker) Close() {
	b.stop()
	<-b.stopped
	b.cluster.Close()
}
