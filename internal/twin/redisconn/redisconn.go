// Package redisconn sends commands to a Redis server, or to a cluster, that a URL names.
package redisconn

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"strings"
	"time"

	"github.com/gomodule/redigo/redis"
	"github.com/mna/redisc"
)

// How often a command follows a cluster's redirections, and how long it waits while a slot moves.
const (
	maxRedirections = 5
	tryAgainDelay   = 100 * time.Millisecond
)

// Client is for one goroutine at a time.
type Client struct {
	server  *server
	timeout time.Duration
	single  *redis.Pool
	cluster *redisc.Cluster // nil for a single server
}

// New returns a client that has not connected yet. The timeout bounds each dial, read and write.
func New(url string, timeout time.Duration) (*Client, error) {
	s, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	c := &Client{server: s, timeout: timeout}
	c.single = c.newPool(s.address)
	return c, nil
}

// Address returns the URL's host and port, or its socket.
func (c *Client) Address() string { return c.server.address }

// Connect logs in. If the server refuses to take some keys in one command, it is
// a node of a cluster, and from then on each command goes to the node of its key.
func (c *Client) Connect(ctx context.Context, keys ...any) (isCluster bool, err error) {
	conn, err := c.single.GetContext(ctx)
	if err != nil {
		return false, err
	}
	defer conn.Close()
	_, err = redis.DoContext(conn, ctx, "EXISTS", keys...)
	if !isRefusal(err) {
		return false, err
	}
	if !redisc.IsCrossSlot(err) {
		return false, nil // A refusal that matters will come again.
	}
	c.cluster = &redisc.Cluster{
		StartupNodes: []string{c.server.address},
		CreatePool: func(node string, _ ...redis.DialOption) (*redis.Pool, error) {
			return c.newPool(c.nodeAddress(node)), nil
		},
	}
	return true, c.cluster.Refresh()
}

// nodeAddress mends a node's address as a cluster gives it: an IPv6 host has
// no brackets, and an empty host stands for the one that we connected to.
func (c *Client) nodeAddress(node string) string {
	colon := strings.LastIndexByte(node, ':')
	host := strings.Trim(node[:max(colon, 0)], "[]")
	return net.JoinHostPort(cmp.Or(host, c.server.host), node[colon+1:])
}

// Do sends a command to the server that holds a key. The command must be safe to repeat, because
// it is sent once more if the connection turns out to be closed, as it is after a server's restart.
func (c *Client) Do(key, command string, args ...any) (any, error) {
	reply, err := c.doOnce(key, command, args)
	netErr, isNetErr := errors.AsType[net.Error](err)
	if err == nil || isRefusal(err) || isNetErr && netErr.Timeout() {
		return reply, err
	}
	return c.doOnce(key, command, args)
}

func (c *Client) doOnce(key, command string, args []any) (any, error) {
	if c.cluster == nil {
		conn := c.single.Get()
		defer conn.Close()
		return conn.Do(command, args...)
	}
	conn := c.cluster.Get()
	defer conn.Close()
	if err := redisc.BindConn(conn, key); err != nil {
		return nil, err
	}
	following, err := redisc.RetryConn(conn, maxRedirections, tryAgainDelay)
	if err != nil {
		return nil, err
	}
	return following.Do(command, args...)
}

// Close closes the connections.
func (c *Client) Close() {
	_ = c.single.Close()
	if c.cluster != nil {
		_ = c.cluster.Close()
	}
}

// isRefusal reports whether an error is a server's answer.
func isRefusal(err error) bool { return errors.As(err, new(redis.Error)) }

func (c *Client) newPool(address string) *redis.Pool {
	dial := func(ctx context.Context) (redis.Conn, error) {
		conn, err := redis.DialContext(ctx, c.server.network, address, redis.DialContextFunc(c.dial),
			redis.DialReadTimeout(c.timeout), redis.DialWriteTimeout(c.timeout))
		if err != nil {
			return nil, err
		}
		if err := c.server.setUp(ctx, conn); err != nil {
			_ = conn.Close()
			return nil, err
		}
		return conn, nil
	}
	return &redis.Pool{DialContext: dial, MaxIdle: 1}
}

// dial does the TLS handshake itself, since redigo's does not end with the context.
func (c *Client) dial(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: c.timeout}
	if c.server.tls == nil {
		return dialer.DialContext(ctx, network, address)
	}
	return (&tls.Dialer{NetDialer: dialer, Config: c.server.tls}).DialContext(ctx, network, address)
}

// setUp logs a new connection in, and gives it its database and name.
func (s *server) setUp(ctx context.Context, conn redis.Conn) error {
	do := func(command string, args ...any) error {
		_, err := redis.DoContext(conn, ctx, command, args...)
		return err
	}
	if s.password != "" || s.user != "" && s.emptyPassword {
		// With the user named, a server that needs no password takes any. Redis 5 knows only the short form.
		err := do("AUTH", cmp.Or(s.user, "default"), s.password)
		if isRefusal(err) && s.user == "" {
			err = do("AUTH", s.password)
		}
		if refusal, ok := errors.AsType[redis.Error](err); ok {
			// A server that does not know the command quotes its arguments, and so the password.
			reason, _, _ := strings.Cut(string(refusal), ", with args")
			return redis.Error(reason)
		}
		if err != nil {
			return err
		}
	}
	if s.database != 0 {
		if err := do("SELECT", s.database); err != nil {
			return err
		}
	}
	if s.clientName != "" {
		return do("CLIENT", "SETNAME", s.clientName)
	}
	return nil
}
