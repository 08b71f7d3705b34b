package embedded

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"
	"golang.org/x/sync/errgroup"
)

func start(t *testing.T) *Broker {
	b, err := Start("127.0.0.1:0", DefaultMemory)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Close)
	return b
}

func connect(t *testing.T, b *Broker, versions *kversion.Versions) *kgo.Client {
	client, err := kgo.NewClient(kgo.SeedBrokers(b.Address()), kgo.MaxVersions(versions))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

func TestOldAndNewClientsCreateTopicsAtOnce(t *testing.T) {
	b := start(t)
	var clients errgroup.Group
	releases := []*kversion.Versions{kversion.V2_1_0(), kversion.V2_4_0(), kversion.Stable(), kversion.Stable()}
	for i, versions := range releases {
		admin := kadm.NewClient(connect(t, b, versions))
		clients.Go(func() error {
			for j := range 50 {
				name := fmt.Sprint("topic-", i, "-", j)
				created, err := admin.CreateTopic(t.Context(), 2, 1, nil, name)
				if err != nil {
					return err
				}
				if created.Topic != name || len(b.cluster.PartitionInfos(name)) != 2 {
					return fmt.Errorf("creating %s gave %+v", name, created)
				}
			}
			return nil
		})
	}
	if err := clients.Wait(); err != nil {
		t.Error(err)
	}
}

func TestNoListIsNullWhereJavaExpectsOne(t *testing.T) {
	client := connect(t, start(t), kversion.Stable())
	create := kmsg.NewPtrCreateTopicsRequest()
	create.Topics = []kmsg.CreateTopicsRequestTopic{{Topic: "topic", NumPartitions: 1, ReplicationFactor: 1}}
	created, err := create.RequestWith(t.Context(), client)
	if err != nil || created.Topics[0].Configs == nil {
		t.Fatalf("%+v: %v", created, err)
	}
	described, err := kmsg.NewPtrDescribeTopicPartitionsRequest().RequestWith(t.Context(), client)
	if err != nil {
		t.Fatal(err)
	}
	if p := described.Topics[0].Partitions[0]; p.EligibleLeaderReplicas == nil || p.LastKnownELR == nil {
		t.Errorf("%+v", p)
	}
}
