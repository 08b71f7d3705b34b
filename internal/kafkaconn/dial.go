package kafkaconn

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/tracekit/tracekit/internal/endpoint"
)

// Dial connects to a cluster, and fails within seconds if none answers or it will not have us.
func (c Settings) Dial(ctx context.Context, more ...kgo.Opt) (*kgo.Client, error) {
	options, err := c.Options()
	if err != nil {
		return nil, err
	}
	client, err := kgo.NewClient(append(options, more...)...)
	if err != nil {
		return nil, err
	}
	if err := ping(ctx, client); err != nil {
		client.Close()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, c.Explain(err)
	}
	return client, nil
}

// ping asks all the seed brokers at once, so that a dead one costs no time.
func ping(ctx context.Context, client *kgo.Client) (err error) {
	ctx, cancel := context.WithTimeout(ctx, endpoint.Timeout)
	defer cancel()
	seeds := client.SeedBrokers()
	results := make(chan error, len(seeds))
	for _, seed := range seeds {
		go func() {
			request := kmsg.NewPtrMetadataRequest()
			request.Topics = []kmsg.MetadataRequestTopic{} // none, where nil means all
			_, err := seed.Request(ctx, request)
			results <- err
		}()
	}
	for range seeds {
		var result error
		select {
		case result = <-results:
		case <-ctx.Done():
			result = ctx.Err()
		}
		if result == nil {
			return nil
		}
		// What one broker said tells more than the silence of another.
		if err == nil || unreachable(err) && !unreachable(result) {
			err = result
		}
	}
	return err
}

func unreachable(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "dial" || errors.Is(err, context.DeadlineExceeded)
}

// Explain names the cause of a failure to connect, and the remedy.
func (c Settings) Explain(err error) error {
	op, _ := errors.AsType[*net.OpError](err)
	switch known := endpoint.Diagnose(err, c.TLS); {
	case known != nil:
		return known
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("no Kafka broker answers at %s within %s: check the address, that the broker runs, and whether it wants --tls", c.Brokers, endpoint.Timeout)
	case unreachable(err):
		return fmt.Errorf("no Kafka broker answers at %s (%w): check the address and that the broker runs", c.Brokers, op.Err)
	case errors.Is(err, kerr.SaslAuthenticationFailed):
		return fmt.Errorf("the broker refused the password of user %q under %s: check both", c.User, strings.ToUpper(c.Mechanism))
	case errors.Is(err, kerr.UnsupportedSaslMechanism):
		return fmt.Errorf("the broker does not offer the SASL mechanism %s: choose another with --sasl", strings.ToUpper(c.Mechanism))
	case errors.Is(err, kerr.IllegalSaslState):
		return fmt.Errorf("the broker at %s takes no SASL there: leave --sasl out, or use its SASL port", c.Brokers)
	}
	return fmt.Errorf("what listens at %s does not answer as a Kafka broker (%w): check the port, and whether it wants --tls, a client certificate or --sasl", c.Brokers, err)
}
