package redisconn

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"reflect"
	"testing"
	"time"
)

func TestURLs(t *testing.T) {
	plain := func(change func(*server)) *server {
		s := &server{network: "tcp", address: "cache:6379", host: "cache"}
		change(s)
		return s
	}
	for url, want := range map[string]*server{
		"redis://cache":              plain(func(*server) {}),
		"redis://cache?pool_size=10": plain(func(*server) {}),
		"redis://cache/3":            plain(func(s *server) { s.database = 3 }),
		"redis://cache/3?db=4":       plain(func(s *server) { s.database = 4 }),
		"redis://:a%40b@cache":       plain(func(s *server) { s.password = "a@b" }),
		"redis://me:pw@cache":        plain(func(s *server) { s.user, s.password = "me", "pw" }),
		"rediss://cache":             plain(func(s *server) { s.tls = &tls.Config{ServerName: "cache"} }),
		"rediss://cache?skip_verify=true": plain(func(s *server) {
			s.tls = &tls.Config{ServerName: "cache", InsecureSkipVerify: true}
		}),
		"redis://":                    {network: "tcp", address: "localhost:6379", host: "localhost"},
		"redis://[::1]:7000":          {network: "tcp", address: "[::1]:7000", host: "::1"},
		"unix:///run/redis.sock?db=2": {network: "unix", address: "/run/redis.sock", database: 2},
	} {
		if got, err := parseURL(url); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", url, got, err)
		}
	}
	for _, url := range []string{
		"cache:6379", "http://cache", "unix://", "redis://cache/x", "redis://cache/1/2", "redis://cache/-1",
		"redis://cache?colour=red", "redis://cache?skip_verify=true", "rediss://cache?skip_verify=perhaps",
	} {
		if _, err := parseURL(url); !errors.Is(err, ErrURL) {
			t.Errorf("%s: got %v", url, err)
		}
	}
}

func TestNodeAddresses(t *testing.T) {
	c := &Client{server: &server{host: "cache"}}
	for node, want := range map[string]string{
		"10.0.0.1:7000": "10.0.0.1:7000", "::1:7000": "[::1]:7000", "[::1]:7000": "[::1]:7000", ":7000": "cache:7000",
	} {
		if got := c.nodeAddress(node); got != want {
			t.Errorf("%s: got %s", node, got)
		}
	}
}

// serve hands each connection to a function, on loopback, and returns the address.
func serve(t *testing.T, handle func(net.Conn)) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			handle(conn)
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func TestARefusalDoesNotQuoteThePassword(t *testing.T) {
	address := serve(t, func(conn net.Conn) {
		for {
			if _, err := conn.Read(make([]byte, 1000)); err != nil {
				return
			}
			_, _ = io.WriteString(conn, "-ERR unknown command 'AUTH', with args beginning with: 'hunter2' \r\n")
		}
	})
	client, _ := New("redis://:hunter2@"+address, time.Minute)
	defer client.Close()
	if _, err := client.Connect(t.Context(), "key"); err == nil || err.Error() != "ERR unknown command 'AUTH'" {
		t.Errorf("got %v", err)
	}
}

func TestAHandshakeEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	address := serve(t, func(conn net.Conn) {
		_, _ = conn.Read(make([]byte, 1))
		cancel()
		_, _ = io.Copy(io.Discard, conn)
	})
	client, _ := New("rediss://"+address, time.Minute)
	defer client.Close()
	if _, err := client.Connect(ctx, "key"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
