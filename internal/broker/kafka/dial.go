package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/tracekit/tracekit/internal/broker"
)

// seeds returns the HOST:PORT of each broker that the settings name.
func (c Config) seeds() ([]string, error) {
	if strings.Contains(c.Brokers, "@") {
		return nil, errors.New("a broker's address takes no user or password: write HOST:PORT, and see --sasl")
	}
	var seeds []string
	for address := range strings.SplitSeq(c.Brokers, ",") {
		address = strings.TrimPrefix(strings.TrimSpace(address), "kafka://")
		address = strings.TrimSuffix(address, "/")
		host, port, err := net.SplitHostPort(address)
		number, _ := strconv.Atoi(port)
		if err != nil || host == "" || number < 1 || number > math.MaxUint16 {
			return nil, fmt.Errorf("%q is not a Kafka broker's address: write HOST:PORT, such as localhost:9092 "+
				"(the forms are %sHOST)", address, broker.AddressForms())
		}
		seeds = append(seeds, address)
	}
	return seeds, nil
}

// clientOptions returns the options that every client of the cluster needs, or what is wrong with the settings.
func (c Config) clientOptions() ([]kgo.Opt, error) {
	seeds, err := c.seeds()
	if err != nil {
		return nil, err
	}
	mechanism, err := c.mechanism()
	if err != nil {
		return nil, err
	}
	var options []kgo.Opt
	if mechanism != nil {
		options = append(options, kgo.SASL(mechanism))
	}
	if c.TLS != nil {
		options = append(options, kgo.DialTLSConfig(c.TLS))
	}
	return append(options,
		kgo.SeedBrokers(seeds...),
		kgo.ClientID(cmp.Or(c.ClientID, "tracekit")),
		kgo.DisableClientMetrics(),
		// A new topic or leader should be found in well under a second.
		kgo.MetadataMinAge(50*time.Millisecond),
	), nil
}

// newClient returns a client that has yet to connect.
func (c Config) newClient(more ...kgo.Opt) (*kgo.Client, error) {
	options, err := c.clientOptions()
	if err != nil {
		return nil, err
	}
	return kgo.NewClient(slices.Concat(options, more)...)
}

// connect returns a client that has been let in. It fails within seconds if no broker answers.
func (c Config) connect(ctx context.Context, more ...kgo.Opt) (*kgo.Client, error) {
	client, err := c.newClient(more...)
	if err != nil {
		return nil, err
	}
	if err := ping(ctx, client); err != nil {
		client.Close()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, c.explainConnect(c.Brokers, err)
	}
	return client, nil
}

// ping asks all the seed brokers at once, so that a dead one costs no time.
func ping(ctx context.Context, client *kgo.Client) error {
	ctx, cancel := context.WithTimeout(ctx, broker.DialTimeout)
	defer cancel()
	seeds := client.SeedBrokers()
	results := make(chan error, len(seeds))
	for _, seed := range seeds {
		go func() {
			_, err := seed.Request(ctx, metadataRequest())
			results <- err
		}()
	}
	var failure error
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
		if failure == nil || unreachable(failure) && !unreachable(result) {
			failure = result
		}
	}
	return failure
}

// metadataRequest asks for the brokers, and for just the named topics.
func metadataRequest(topics ...string) *kmsg.MetadataRequest {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{} // A nil list would ask for all topics.
	for _, name := range topics {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &name})
	}
	return request
}

func unreachable(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "dial" || errors.Is(err, context.DeadlineExceeded)
}

// explainConnect names the cause of a failure to connect to an address, and the remedy.
func (c Config) explainConnect(address string, err error) error {
	if missing, ok := errors.AsType[credentialsError](err); ok {
		return missing
	}
	if known := broker.Diagnose(err, c.TLS); known != nil {
		return known
	}
	op, _ := errors.AsType[*net.OpError](err)
	mechanism := c.mechanismName()
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("no Kafka broker answers at %s within %s: "+
			"check the address, that the broker runs, and whether it wants --tls", address, broker.DialTimeout)
	case unreachable(err):
		return fmt.Errorf("no Kafka broker answers at %s (%w): check the address and that the broker runs",
			address, op.Err)
	case errors.Is(err, kerr.SaslAuthenticationFailed):
		return c.refusedLogin(err)
	case errors.Is(err, kerr.UnsupportedSaslMechanism):
		return fmt.Errorf("the broker does not offer the SASL mechanism %s: choose another with --sasl", mechanism)
	case errors.Is(err, kerr.IllegalSaslState):
		return fmt.Errorf("the broker at %s takes no SASL there: leave --sasl out, or use its SASL port", address)
	}
	return fmt.Errorf("what listens at %s does not answer as a Kafka broker (%w): "+
		"check the port, and whether it wants --tls, a client certificate or --sasl", address, err)
}
