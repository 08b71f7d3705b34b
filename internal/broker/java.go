package broker

import (
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"
)

// kfake sends some empty lists as null. The protocol allows that, but Kafka never
// does it, and Java's admin client throws. This file keeps those lists from it.

// servedVersions leaves out DescribeTopicPartitions, whose lists of eligible leaders
// are null. Clients then ask with Metadata, as they do of an older Kafka.
func servedVersions() *kversion.Versions {
	versions := kversion.Stable()
	versions.SetMaxKeyVersion(kmsg.DescribeTopicPartitions.Int16(), -1)
	return versions
}

// ensureSomeConfig spells out a default for each new topic that has no setting, since the
// answer lists only the settings that were asked for. It leaves the answering to kfake.
func ensureSomeConfig(request kmsg.Request) (kmsg.Response, error, bool) { //nolint:revive,staticcheck // kfake's signature
	topics := request.(*kmsg.CreateTopicsRequest).Topics
	for i := range topics {
		if len(topics[i].Configs) == 0 {
			topics[i].Configs = []kmsg.CreateTopicsRequestTopicConfig{{Name: "cleanup.policy", Value: new("delete")}}
		}
	}
	return nil, nil, false
}
