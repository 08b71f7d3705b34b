package embedded

import (
	"context"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// forwardedTag is a tagged field that Kafka does not use. It marks the requests that the broker makes of itself.
const forwardedTag = 0x746b

// fixResponses has the responses to some requests pass through fillNulls.
// kfake has a hook only before it handles a request, so that hook asks kfake again, as a client.
func fixResponses(ctx context.Context, cluster *kfake.Cluster, self *kgo.Broker) {
	type answer struct {
		response kmsg.Response
		err      error
	}
	forward := func(request kmsg.Request) (kmsg.Response, error, bool) {
		tags := tagsOf(request)
		if isForwarded(tags) {
			return nil, nil, false
		}
		tags.Set(forwardedTag, nil)
		version := request.GetVersion() // Our own client may change it to a later one.
		answered := make(chan answer, 1)
		cluster.SleepControl(func() {
			response, err := self.Request(ctx, request)
			answered <- answer{response, err}
		})
		a := <-answered
		cluster.KeepControl()
		if a.err != nil {
			return nil, a.err, true
		}
		fillNulls(a.response)
		a.response.SetVersion(version)
		return a.response, nil, true
	}
	for _, key := range []kmsg.Key{kmsg.CreateTopics, kmsg.DescribeClientQuotas, kmsg.DescribeTopicPartitions} {
		cluster.ControlKey(key.Int16(), forward)
	}
}

// fillNulls fills in what kfake leaves null or unset. Kafka never does that, and Java's admin client throws on it.
func fillNulls(response kmsg.Response) {
	switch response := response.(type) {
	case *kmsg.DescribeTopicPartitionsResponse:
		for _, topic := range response.Topics {
			for i := range topic.Partitions {
				topic.Partitions[i].EligibleLeaderReplicas = []int32{}
				topic.Partitions[i].LastKnownELR = []int32{}
			}
		}
	case *kmsg.DescribeClientQuotasResponse:
		if response.Entries == nil {
			response.Entries = []kmsg.DescribeClientQuotasResponseEntry{}
		}
	case *kmsg.CreateTopicsResponse:
		for i, topic := range response.Topics {
			if topic.Configs == nil {
				response.Topics[i].Configs = []kmsg.CreateTopicsResponseTopicConfig{}
			}
			for j := range topic.Configs {
				topic.Configs[j].Source = int8(kmsg.ConfigSourceDynamicTopicConfig)
			}
		}
	}
}

func tagsOf(request kmsg.Request) *kmsg.Tags {
	switch request := request.(type) {
	case *kmsg.CreateTopicsRequest:
		return &request.UnknownTags
	case *kmsg.DescribeClientQuotasRequest:
		return &request.UnknownTags
	default:
		return &request.(*kmsg.DescribeTopicPartitionsRequest).UnknownTags
	}
}

func isForwarded(tags *kmsg.Tags) (found bool) {
	tags.Each(func(tag uint32, _ []byte) { found = found || tag == forwardedTag })
	return found
}
