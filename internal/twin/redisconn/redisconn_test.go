package redisconn

import (
	"crypto/tls"
	"errors"
	"reflect"
	"testing"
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
