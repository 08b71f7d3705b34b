//go:build unix

package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/tracekit/tracekit/internal/fixture"
)

func TestPushNeverOverwrites(t *testing.T) {
	t.Parallel()
	server := "http://" + seaweed(t)
	user := func(name, endpoint string) command {
		return command{program: binary(t), env: []string{
			"TRACEKIT_CACHE=" + t.TempDir(), "AWS_ENDPOINT_URL=" + endpoint, "AWS_EC2_METADATA_DISABLED=true",
			"AWS_ACCESS_KEY_ID=" + name, "AWS_SECRET_ACCESS_KEY=" + name + "-secret",
		}}
	}
	// refusing is the same server, but for the requests that it answers with a status.
	refusing := func(status int, refuses func(*http.Request) bool) string {
		proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(server)))
		front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if refuses(r) {
				w.WriteHeader(status)
				return
			}
			proxy.ServeHTTP(w, r)
		}))
		t.Cleanup(front.Close)
		return front.URL
	}
	owner, writer := user("test", server), user("writer", server)
	first, second := fixture.Dataset(t, 40), fixture.Dataset(t, 50)
	holdsFirst := func(target string) {
		t.Helper()
		matches(t, owner.ok(t, "verify", target), "is sound", first.Manifest().Digest)
	}

	for _, target := range []string{"s3://traffic/folder", "s3://traffic/pack.zip"} {
		writer.ok(t, "push", first.Path(), target)
		writer.start(t, "info", target).exits(t, 1, "403")
		writer.start(t, "push", second.Path(), target).exits(t, 1, "already exists")
		holdsFirst(target)
	}

	// A push that broke off can be finished, but only with the same dataset.
	const broken = "s3://traffic/broken"
	failing := refusing(http.StatusBadRequest, func(r *http.Request) bool {
		return strings.Contains(r.URL.Path, "probes")
	})
	user("test", failing).start(t, "push", first.Path(), broken).exits(t, 1, "400")
	owner.start(t, "push", second.Path(), broken).exits(t, 1, "loops/part-00000.parquet already exists")
	owner.ok(t, "push", first.Path(), broken)
	holdsFirst(broken)

	// A server without conditional writes serves those who can see that the key is free.
	const plain = "s3://traffic/plain"
	older := refusing(http.StatusNotImplemented, func(r *http.Request) bool { return r.Header.Get("If-None-Match") != "" })
	user("test", older).ok(t, "push", first.Path(), plain)
	user("writer", older).start(t, "push", second.Path(), plain).exits(t, 1, "credentials that may read")
	holdsFirst(plain)
}
