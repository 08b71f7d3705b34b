package remote

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/tracekit/tracekit/internal/base/version"
)

const maxRedirects = 10

type httpStore struct{}

var httpClient = &http.Client{CheckRedirect: func(request *http.Request, via []*http.Request) error {
	// The referrer would carry a signed URL to the next server.
	request.Header.Del("Referer")
	if len(via) >= maxRedirects {
		return errors.New("too many redirects")
	}
	return nil
}}

func (httpStore) get(ctx context.Context, u *url.URL, ranges string) (*reply, error) {
	request, err := newGet(ctx, u, ranges)
	if err != nil {
		return nil, err
	}
	return fetch(httpClient, request)
}

func newRequest(ctx context.Context, method string, u *url.URL, body io.Reader) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, method, u.String(), body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "tracekit/"+version.Number)
	// Compression on the way would make the offsets differ from the file's own.
	request.Header.Set("Accept-Encoding", "identity")
	return request, nil
}

func newGet(ctx context.Context, u *url.URL, ranges string) (*http.Request, error) {
	request, err := newRequest(ctx, http.MethodGet, u, nil)
	if err == nil && ranges != "" {
		request.Header.Set("Range", ranges)
	}
	return request, err
}

// doer is an HTTP client.
type doer interface {
	Do(*http.Request) (*http.Response, error)
}

// fetch sends a request. An answer that is no success is a statusError.
func fetch(client doer, request *http.Request) (*reply, error) {
	response, err := client.Do(request)
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return nil, wrapper.Err // The wrapper quotes the whole URL, which may hold a secret.
	}
	if err != nil {
		return nil, err
	}
	status := response.StatusCode
	succeeded := status == http.StatusOK || status == http.StatusPartialContent
	if request.Method == http.MethodPut {
		succeeded = status/100 == 2
	}
	if !succeeded {
		defer response.Body.Close()
		if wait, given := retryAfter(response); given && transient(statusError(status)) {
			return nil, busyError{statusError(status), wait}
		}
		return nil, statusOf(response)
	}
	r := &reply{
		ReadCloser: response.Body,
		size:       response.ContentLength,
		version:    cmp.Or(response.Header.Get("ETag"), response.Header.Get("Last-Modified")),
	}
	if _, total, ranged := strings.Cut(response.Header.Get("Content-Range"), "/"); ranged {
		r.ranged = true
		r.size, err = strconv.ParseInt(total, 10, 64)
		if err != nil {
			r.size = -1
		}
	}
	return r, nil
}

// statusOf reads the code in the body of S3's refusals, of which two are worth another try.
// It reports those as timeouts: an upload that has stalled, and a signature whose time is off.
func statusOf(response *http.Response) statusError {
	if response.StatusCode == http.StatusBadRequest || response.StatusCode == http.StatusForbidden {
		var body struct{ Code string }
		_ = xml.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&body) // Any other body has no code.
		if body.Code == "RequestTimeout" || body.Code == "RequestTimeTooSkewed" {
			return http.StatusRequestTimeout
		}
	}
	return statusError(response.StatusCode)
}
