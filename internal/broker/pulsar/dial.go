package pulsar

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/apache/pulsar-client-go/pulsar"

	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/broker/auth"
	"github.com/tracekit/tracekit/internal/wire"
)

const (
	// tokenUser is the user whose password is a token.
	tokenUser = "token"
	// operationTimeout bounds the client's attempts to look up a topic, or to create a producer or a consumer.
	operationTimeout = 20 * time.Second
)

// cluster is where Pulsar is: its brokers, and its web service.
type cluster struct {
	endpoint  broker.Endpoint
	namespace string // TENANT/NAMESPACE
	adminURL  string
}

// parse reads pulsar://HOST[:PORT][/TENANT/NAMESPACE][?admin=URL].
func (c Config) parse() (cluster, error) {
	e, err := protocol.Parse(c.URL, auth.Login{User: c.User, Password: c.Password, TLS: c.TLS})
	if err != nil {
		return cluster{}, err
	}
	namespace := cmp.Or(strings.TrimPrefix(e.URL.Path, "/"), "public/default")
	tenant, name, _ := strings.Cut(namespace, "/")
	if wire.CheckTopic(tenant) != nil || wire.CheckTopic(name) != nil {
		return cluster{}, errors.New("the path of a Pulsar address is /TENANT/NAMESPACE: " +
			"name topics with --topic or --topic-prefix")
	}
	adminURL := strings.TrimSuffix(cmp.Or(e.URL.Query().Get("admin"), defaultAdminURL(e)), "/")
	if u, err := url.Parse(adminURL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return cluster{}, errors.New("admin= in a Pulsar address takes the web service's URL, " +
			"such as http://localhost:8080")
	}
	return cluster{endpoint: e, namespace: namespace, adminURL: adminURL}, nil
}

func defaultAdminURL(e broker.Endpoint) string {
	if e.TLS != nil {
		return "https://" + net.JoinHostPort(e.URL.Hostname(), "8443")
	}
	return "http://" + net.JoinHostPort(e.URL.Hostname(), "8080")
}

func (c cluster) fullName(topic string) string { return "persistent://" + c.namespace + "/" + topic }

// These are Pulsar's names for the ways to log in.
const (
	byCertificate = "tls"
	byToken       = "token"
	byPassword    = "basic"
)

// loginOf returns how to log in, or "" for not at all, and what the broker is sent for that.
// A broker takes a client certificate for a login only if the client says that it is one.
func loginOf(e broker.Endpoint) (method, data string) {
	switch {
	case e.User == tokenUser:
		return byToken, e.Password
	case e.User != "":
		return byPassword, e.User + ":" + e.Password
	case e.TLS != nil && len(e.TLS.Certificates) > 0:
		return byCertificate, ""
	}
	return "", ""
}

// connect checks that the brokers let us in, and returns a client whose failures go to h.
func (c cluster) connect(ctx context.Context, h *health) (pulsar.Client, error) {
	// The client would try for its whole timeout, and then not say what was wrong.
	if err := probe(ctx, c.endpoint); err != nil {
		return nil, err
	}
	e := c.endpoint
	options := pulsar.ClientOptions{
		URL:                e.URL.Scheme + "://" + e.URL.Host,
		TLSConfig:          e.TLS,
		ConnectionTimeout:  broker.DialTimeout,
		OperationTimeout:   operationTimeout,
		Logger:             h.logger(),
		MetricsCardinality: pulsar.MetricsCardinalityNone,
		MemoryLimitBytes:   -1, // The replay bounds what is in flight.
	}
	var err error
	switch method, _ := loginOf(e); method {
	case byCertificate:
		certificate := func() (*tls.Certificate, error) { return &e.TLS.Certificates[0], nil }
		options.Authentication = pulsar.NewAuthenticationFromTLSCertSupplier(certificate)
	case byToken:
		options.Authentication = pulsar.NewAuthenticationToken(e.Password)
	case byPassword:
		options.Authentication, err = pulsar.NewAuthenticationBasic(e.User, e.Password)
	}
	if err != nil {
		return nil, e.RefusedLogin()
	}
	client, err := pulsar.NewClient(options)
	if err != nil {
		return nil, e.Explain(err)
	}
	return client, nil
}

// closeWithin waits only some seconds for something to be closed. With the broker gone, the client tries for minutes.
func closeWithin(closeAll func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		closeAll()
	}()
	select {
	case <-done:
	case <-time.After(broker.DialTimeout):
	}
}
