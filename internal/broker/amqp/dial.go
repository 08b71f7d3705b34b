package amqp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/Azure/go-amqp"

	"github.com/tracekit/tracekit/internal/broker"
)

// connection is a connection with its one session.
type connection struct {
	client  *amqp.Conn
	session *amqp.Session
	socket  net.Conn
}

// connect logs in. A broker knows a reader's durable subscriptions by the container's id, which others leave empty.
// wrap, if set, sees the new socket.
func connect(
	ctx context.Context, e broker.Endpoint, container string, wrap func(net.Conn) net.Conn,
) (*connection, error) {
	socket, err := e.Dial(ctx)
	if err != nil {
		return nil, err
	}
	if wrap != nil {
		socket = wrap(socket)
	}
	socket = broker.Buffer(socket)
	options := &amqp.ConnOptions{ContainerID: container, HostName: e.URL.Hostname(), SASLType: amqp.SASLTypeAnonymous()}
	host := virtualHost(e)
	if host != "" {
		options.HostName = "vhost:" + host
	}
	if e.User != "" {
		options.SASLType = amqp.SASLTypePlain(e.User, e.Password)
	}
	ctx, cancel := context.WithTimeout(ctx, broker.DialTimeout)
	defer cancel()
	c := &connection{socket: socket}
	c.client, err = amqp.NewConn(ctx, socket, options)
	if err == nil {
		c.session, err = c.client.NewSession(ctx, nil)
	}
	switch {
	case err == nil && host != "" && !strings.HasPrefix(c.product(), "RabbitMQ"):
		c.close()
		return nil, errVirtualHost
	case err == nil:
		return c, nil
	}
	_ = socket.Close()
	switch {
	case isSASLFailure(err):
		return nil, e.RefusedLogin()
	case host != "" && ctx.Err() == nil && broker.Diagnose(err, e.TLS) == nil:
		return nil, fmt.Errorf("the broker at %s does not open the virtual host %q (%w): "+
			"check that it exists, and that this user has permissions in it", e.URL.Host, host, err)
	case hasCondition(err, amqp.ErrCondUnauthorizedAccess):
		return nil, e.RefusedLogin()
	}
	return nil, e.Explain(err)
}

// virtualHost returns "" for the broker's default, which RabbitMQ's URLs may also write as /%2F.
func virtualHost(e broker.Endpoint) string { return strings.TrimPrefix(e.URL.Path, "/") }

// topicID tells the topics of virtual hosts apart.
func topicID(e broker.Endpoint, topic string) string {
	if host := virtualHost(e); host != "" {
		topic = host + "/" + topic
	}
	return e.TopicID(topic)
}

// isSASLFailure has to go by the error's text, since the client has neither a type nor a hook for a failed login.
// The tests of refused logins fail if a new version words it otherwise.
func isSASLFailure(err error) bool {
	text := err.Error()
	refused := strings.Contains(text, "SASL") && strings.Contains(text, "auth failed")
	return refused || strings.Contains(text, "no supported auth mechanism")
}

// hasCondition reports whether the broker has answered with a certain error.
func hasCondition(err error, condition amqp.ErrCond) bool {
	answer, ok := errors.AsType[*amqp.Error](err)
	return ok && answer.Condition == condition
}

// product returns the broker's name and version, as far as it tells them.
func (c *connection) product() string {
	name, _ := c.client.Properties()["product"].(string)
	version, _ := c.client.Properties()["version"].(string)
	return strings.TrimSpace(name + " " + version)
}

// close leaves durable subscriptions as they are. It gives the broker a second to answer.
func (c *connection) close() {
	timer := time.AfterFunc(time.Second, func() { _ = c.socket.Close() })
	defer timer.Stop()
	_ = c.client.Close()
}
