// Package pulsarconn connects to Pulsar, for senders and readers alike.
package pulsarconn

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/apache/pulsar-client-go/pulsar"
	"github.com/apache/pulsar-client-go/pulsar/backoff"
	"github.com/apache/pulsar-client-go/pulsar/log"

	"github.com/tracekit/tracekit/internal/broker/outbox"
	"github.com/tracekit/tracekit/internal/endpoint"
	"github.com/tracekit/tracekit/internal/wire"
)

// tokenUser is the user whose password is a token.
const tokenUser = "token"

// Cluster is where Pulsar is: its brokers' own protocol, and its web service.
type Cluster struct {
	endpoint.Endpoint
	namespace string // with its tenant
	admin     string
}

// Parse reads pulsar://HOST[:PORT][/TENANT/NAMESPACE][?admin=URL].
func Parse(address, user, password string, secure *tls.Config) (Cluster, error) {
	e, err := endpoint.Pulsar.Parse(address, user, password, secure)
	if err != nil {
		return Cluster{}, err
	}
	c := Cluster{Endpoint: e, namespace: cmp.Or(strings.TrimPrefix(e.URL.Path, "/"), "public/default"), admin: "http://" + net.JoinHostPort(e.URL.Hostname(), "8080")}
	if e.TLS != nil {
		c.admin = "https://" + net.JoinHostPort(e.URL.Hostname(), "8443")
	}
	if tenant, namespace, _ := strings.Cut(c.namespace, "/"); wire.CheckTopic(tenant) != nil || wire.CheckTopic(namespace) != nil {
		return c, errors.New("the path of a Pulsar address is /TENANT/NAMESPACE: name topics with --topic or --topic-prefix")
	}
	c.admin = strings.TrimSuffix(cmp.Or(e.URL.Query().Get("admin"), c.admin), "/")
	if u, err := url.Parse(c.admin); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return c, errors.New("admin= in a Pulsar address takes the web service's URL, such as http://localhost:8080")
	}
	return c, nil
}

// Topic returns a topic's full name.
func (c Cluster) Topic(name string) string { return "persistent://" + c.namespace + "/" + name }

// Dial returns a client that has been let in. It connects again by itself. watch is then told, by one
// goroutine at a time, the cause of each failure, and nil once it is connected. It must not wait.
func (c Cluster) Dial(ctx context.Context, watch func(cause error)) (pulsar.Client, error) {
	// The client would try for its whole timeout, and then not say what was wrong.
	socket, err := c.Endpoint.Dial(ctx)
	if err != nil {
		return nil, err
	}
	_ = socket.Close()
	outcome := make(chan error, 1)
	h := &health{cluster: c, refused: map[string]bool{}, tell: func(cause error) { tell(outcome, cause) }}
	options := pulsar.ClientOptions{
		URL: c.URL.Scheme + "://" + c.URL.Host, TLSConfig: c.TLS, ConnectionTimeout: endpoint.Timeout, OperationTimeout: 20 * time.Second,
		Logger: log.NewLoggerWithSlog(slog.New(logWatch{health: h})), MetricsCardinality: pulsar.MetricsCardinalityNone, MemoryLimitBytes: -1,
	}
	if c.User == tokenUser {
		options.Authentication = pulsar.NewAuthenticationToken(c.Password)
	} else if c.User != "" {
		if options.Authentication, err = pulsar.NewAuthenticationBasic(c.User, c.Password); err != nil {
			return nil, c.RefusedLogin()
		}
	}
	client, err := pulsar.NewClient(options)
	if err != nil {
		return nil, c.Explain(err)
	}
	go func() {
		// Any request makes it connect, and this one can make no topic. An answer of any kind shows that we are in.
		_, _ = client.TopicPartitions("persistent://tracekit/no-such-namespace/probe")
		tell(outcome, nil)
	}()
	select {
	case err = <-outcome:
	case <-time.After(2 * endpoint.Timeout):
		err = c.Explain(context.DeadlineExceeded)
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		client.Close()
		return nil, err
	}
	h.tellTo(watch)
	return client, nil
}

// tell keeps the first outcome.
func tell(outcome chan<- error, err error) {
	select {
	case outcome <- err:
	default:
	}
}

// Steady is a policy for connecting again. The client's own soon waits for longer than a replay does.
func Steady() backoff.Policy { return steady{} }

type steady struct{}

func (steady) Next() time.Duration       { return outbox.Pause }
func (steady) IsMaxBackoffReached() bool { return false }
func (steady) Reset()                    {}

// Within gives a leave-taking some seconds. With the broker gone, the client would try for minutes.
func Within(leave func()) {
	done := make(chan struct{})
	go func() { leave(); close(done) }()
	select {
	case <-done:
	case <-time.After(endpoint.Timeout):
	}
}
