// Package amqpconn connects to an AMQP 1.0 broker, for senders and readers alike.
package amqpconn

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/Azure/go-amqp"

	"github.com/tracekit/tracekit/internal/endpoint"
)

// Parse also returns what the address says that topics are: "queue", "topic", or "" for whatever the broker makes of them.
func Parse(address, user, password string, secure *tls.Config) (e endpoint.Endpoint, as string, err error) {
	if e, err = endpoint.AMQP.Parse(address, user, password, secure); err != nil {
		return e, "", err
	}
	if as = e.URL.Query().Get("as"); as != "" && as != "queue" && as != "topic" {
		return e, "", fmt.Errorf("the AMQP address says as=%s: the choices are queue and topic", as)
	}
	return e, as, nil
}

// Conn is a connection with its one session.
type Conn struct {
	*amqp.Session
	conn   *amqp.Conn
	socket net.Conn
}

// Dial connects under a container's id, by which a broker knows its durable subscriptions. wrap may be nil.
func Dial(ctx context.Context, e endpoint.Endpoint, container string, wrap func(net.Conn) net.Conn) (*Conn, error) {
	socket, err := e.Dial(ctx)
	if err != nil {
		return nil, err
	}
	if wrap != nil {
		socket = wrap(socket)
	}
	options := &amqp.ConnOptions{ContainerID: container, HostName: e.URL.Hostname(), SASLType: amqp.SASLTypeAnonymous()}
	if e.User != "" {
		options.SASLType = amqp.SASLTypePlain(e.User, e.Password)
	}
	ctx, cancel := context.WithTimeout(ctx, endpoint.Timeout)
	defer cancel()
	c := &Conn{socket: socket}
	if c.conn, err = amqp.NewConn(ctx, socket, options); err == nil {
		c.Session, err = c.conn.NewSession(ctx, nil)
	}
	if err == nil {
		return c, nil
	}
	_ = socket.Close()
	// The client has no type for a failed login.
	if text := err.Error(); Denied(err) || strings.Contains(text, "SASL") && strings.Contains(text, "auth failed") || strings.Contains(text, "no supported auth mechanism") {
		return nil, e.RefusedLogin()
	}
	return nil, e.Explain(err)
}

// Denied reports whether the broker has said that we may not.
func Denied(err error) bool {
	said, ok := errors.AsType[*amqp.Error](err)
	return ok && said.Condition == amqp.ErrCondUnauthorizedAccess
}

// Product returns the broker's name and version, as far as it tells them.
func (c *Conn) Product() string {
	product, _ := c.conn.Properties()["product"].(string)
	version, _ := c.conn.Properties()["version"].(string)
	return strings.TrimSpace(product + " " + version)
}

// Close leaves durable subscriptions as they are.
func (c *Conn) Close() {
	defer time.AfterFunc(time.Second, func() { _ = c.socket.Close() }).Stop()
	_ = c.conn.Close()
}
