package pulsar

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/apache/pulsar-client-go/pulsar"
	"github.com/apache/pulsar-client-go/pulsar/backoff"
	"github.com/apache/pulsar-client-go/pulsar/log"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/broker/auth"
	"github.com/tracekit/tracekit/internal/wire"
)

// tokenUser is the user whose password is a token.
const tokenUser = "token"

// cluster is where Pulsar is: its brokers' own protocol, and its web service.
type cluster struct {
	endpoint  broker.Endpoint
	namespace string // with its tenant
	admin     string
}

// Parse reads pulsar://HOST[:PORT][/TENANT/NAMESPACE][?admin=URL].
func (config Config) parse() (cluster, error) {
	e, err := protocol.Parse(config.URL, auth.Login{User: config.User, Password: config.Password, TLS: config.TLS})
	if err != nil {
		return cluster{}, err
	}
	c := cluster{endpoint: e, namespace: cmp.Or(strings.TrimPrefix(e.URL.Path, "/"), "public/default"), admin: "http://" + net.JoinHostPort(e.URL.Hostname(), "8080")}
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
func (c cluster) Topic(name string) string { return "persistent://" + c.namespace + "/" + name }

// Dial returns a client that has been let in. It connects again by itself. watch is then told, by one
// goroutine at a time, the cause of each failure, and nil once it is connected. It must not wait.
func (c cluster) Dial(ctx context.Context, watch func(cause error)) (pulsar.Client, error) {
	// The client would try for its whole timeout, and then not say what was wrong.
	socket, err := c.endpoint.Dial(ctx)
	if err != nil {
		return nil, err
	}
	_ = socket.Close()
	outcome := make(chan error, 1)
	h := &health{cluster: c, refused: map[string]bool{}, tell: func(cause error) { tell(outcome, cause) }}
	options := pulsar.ClientOptions{
		URL: c.endpoint.URL.Scheme + "://" + c.endpoint.URL.Host, TLSConfig: c.endpoint.TLS, ConnectionTimeout: broker.DialTimeout, OperationTimeout: 20 * time.Second,
		Logger: log.NewLoggerWithSlog(slog.New(logWatch{health: h})), MetricsCardinality: pulsar.MetricsCardinalityNone, MemoryLimitBytes: -1,
	}
	if c.endpoint.User == tokenUser {
		options.Authentication = pulsar.NewAuthenticationToken(c.endpoint.Password)
	} else if c.endpoint.User != "" {
		if options.Authentication, err = pulsar.NewAuthenticationBasic(c.endpoint.User, c.endpoint.Password); err != nil {
			return nil, c.endpoint.RefusedLogin()
		}
	}
	client, err := pulsar.NewClient(options)
	if err != nil {
		return nil, c.endpoint.Explain(err)
	}
	go func() {
		// Any request makes it connect, and this one can make no topic. An answer of any kind shows that we are in.
		_, _ = client.TopicPartitions("persistent://tracekit/no-such-namespace/probe")
		tell(outcome, nil)
	}()
	select {
	case err = <-outcome:
	case <-time.After(2 * broker.DialTimeout):
		err = c.endpoint.Explain(context.DeadlineExceeded)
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

func (steady) Next() time.Duration       { return broker.ReconnectPause }
func (steady) IsMaxBackoffReached() bool { return false }
func (steady) Reset()                    {}

// Within gives a leave-taking some seconds. With the broker gone, the client would try for minutes.
func Within(leave func()) {
	done := make(chan struct{})
	go func() { leave(); close(done) }()
	select {
	case <-done:
	case <-time.After(broker.DialTimeout):
	}
}
