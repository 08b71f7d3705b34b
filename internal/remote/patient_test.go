package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// busyServer refuses with some headers until a time.
type busyServer struct {
	retryAfter string
	until      time.Time
	asked      int
}

func (s *busyServer) Do(*http.Request) (*http.Response, error) {
	s.asked++
	w := httptest.NewRecorder()
	w.Header().Set("Date", "Mon, 01 Jan 2024 12:00:00 GMT")
	if time.Now().Before(s.until) {
		w.Header().Set("Retry-After", s.retryAfter)
		w.WriteHeader(http.StatusTooManyRequests)
	}
	return w.Result(), nil
}

func (s *busyServer) get(ctx context.Context, u *url.URL, ranges string) (*reply, error) {
	request, err := newGet(ctx, u, ranges)
	if err != nil {
		return nil, err
	}
	return fetch(s, request)
}

func TestABusyServerIsGivenTheTimeThatItAsksFor(t *testing.T) {
	for _, c := range []struct {
		retryAfter string
		busyFor    time.Duration
		want       string
	}{
		{"45", 45 * time.Second, "2 requests in 45s: <nil>"},
		{"1", 20 * time.Second, "21 requests in 20s: <nil>"},
		{"Mon, 01 Jan 2024 12:02:00 GMT", time.Minute, "2 requests in 2m0s: <nil>"},
		{"3600", time.Hour, "1 requests in 0s: cannot get http://host/a.zip (429 Too Many Requests): the server asks to wait another 1h0m0s"},
		{"240", time.Hour, "3 requests in 8m0s: cannot get"},
		{"0", time.Hour, "5 requests in 3s: cannot get"},
		{"soon", time.Hour, "5 requests in 3s: cannot get"},
	} {
		synctest.Test(t, func(t *testing.T) {
			start, u := time.Now(), &url.URL{Scheme: "http", Host: "host", Path: "/a.zip"}
			server := &busyServer{retryAfter: c.retryAfter, until: start.Add(c.busyFor)}
			err := retry(t.Context(), u, func() (bool, error) {
				r, err := patientStore{server, func(string) {}}.get(t.Context(), u, "")
				if err != nil {
					return false, err
				}
				_, err = io.ReadAll(r)
				return false, errors.Join(err, r.Close())
			})
			if got := fmt.Sprintf("%d requests in %s: %v", server.asked, time.Since(start), err); !strings.HasPrefix(got, c.want) {
				t.Errorf("with Retry-After %q: got %s, want %s", c.retryAfter, got, c.want)
			}
		})
	}
}
