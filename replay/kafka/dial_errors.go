package kafka

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// brokersOnly is the cheapest request that needs a working connection.
func brokersOnly() kmsg.Request {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{}
	return request
}

func unreachable(err error) bool {
	var op *net.OpError
	return errors.As(err, &op) && op.Op == "dial" || errors.Is(err, context.DeadlineExceeded)
}

// mostTelling prefers what a broker said to the silence of another.
func mostTelling(kept, next error) error {
	if kept == nil || unreachable(kept) && !unreachable(next) {
		return next
	}
	return kept
}

func explainDial(config Config, err error) error {
	var op *net.OpError
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("no Kafka broker answers at %s within %s: check the address and that the broker runs", config.Brokers, dialTimeout)
	case unreachable(err) && errors.As(err, &op):
		return fmt.Errorf("no Kafka broker answers at %s (%w): check the address and that the broker runs", config.Brokers, op.Err)
	}
	return fmt.Errorf("what listens at %s does not answer as a Kafka broker (%w): check the port", config.Brokers, err)
}
