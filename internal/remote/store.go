// Package remote gets datasets from HTTP and S3, through a local cache, and puts them on S3.
package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tracekit/tracekit/internal/base/version"
)

const (
	// attempts counts failures in a row that brought no new byte.
	attempts     = 5
	firstBackoff = 200 * time.Millisecond
	idleTimeout  = 30 * time.Second
)

// IsURL reports whether a dataset's name is one for this package.
func IsURL(name string) bool {
	scheme, _, found := strings.Cut(strings.ToLower(name), "://")
	return found && (scheme == "http" || scheme == "https" || scheme == "s3")
}

func parse(text string) (*url.URL, error) {
	if rest, isS3 := strings.CutPrefix(text, "s3://"); isS3 { // keys are not escaped
		if bucket, key, _ := strings.Cut(rest, "/"); bucket != "" && !strings.Contains(bucket, "@") {
			return &url.URL{Scheme: "s3", Host: bucket, Path: "/" + key}, nil
		}
	} else if u, err := url.Parse(text); err == nil && IsURL(text) && u.Host != "" {
		return u, nil
	}
	return nil, errors.New("that is no dataset's URL: write https://HOST/PATH or s3://BUCKET/KEY")
}

// Name returns what to call a dataset in messages: a URL without its secrets, or a path as it is.
func Name(dataset string) string {
	if u, err := parse(dataset); err == nil {
		return shown(u)
	}
	return dataset
}

// shown leaves out the parts of a URL that may be secret.
func shown(u *url.URL) string { return u.Scheme + "://" + u.Host + u.Path }

// reply is a file's content from some offset on.
type reply struct {
	io.ReadCloser
	ranged  bool   // else it starts at 0, whatever was asked
	size    int64  // of the whole file, or -1
	version string // changes when the file does, if the server tells
}

// store reads files. ranges is the value of a Range header, or empty.
type store interface {
	get(ctx context.Context, u *url.URL, ranges string) (*reply, error)
}

// byteRange returns the Range header for some bytes from an offset on.
func byteRange(offset int64, length int) string {
	return fmt.Sprintf("bytes=%d-%d", offset, offset+int64(length)-1)
}

// statusError is a server's refusal.
type statusError int

func (e statusError) Error() string { return fmt.Sprintf("%d %s", int(e), http.StatusText(int(e))) }

// finalError is one that trying again cannot mend.
type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

func transient(err error) bool {
	if status, ok := errors.AsType[statusError](err); ok {
		return status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
	}
	return !errors.As(err, new(finalError))
}

func explain(u *url.URL, err error) error {
	remedy := "check the address and the network; the same command carries on where this one stopped"
	switch status, _ := errors.AsType[statusError](err); {
	case errors.As(err, new(finalError)), errors.Is(err, context.Canceled):
		return err
	case status == http.StatusNotFound:
		remedy = "check the address, which must be that of a pack or of a dataset's folder"
	case status == http.StatusForbidden, status == http.StatusUnauthorized:
		remedy = "check the address and your credentials"
	}
	return fmt.Errorf("cannot get %s (%w): %s", shown(u), err, remedy)
}

// retry repeats an attempt, for ever while it makes headway.
func retry(ctx context.Context, u *url.URL, attempt func() (headway bool, err error)) error {
	for failures := 0; ; failures++ {
		headway, err := attempt()
		if err == nil || ctx.Err() != nil {
			return ctx.Err()
		}
		if headway {
			failures = 0
		}
		if !transient(err) || failures+1 == attempts {
			return explain(u, err)
		}
		select {
		case <-time.After(firstBackoff << failures):
		case <-ctx.Done():
		}
	}
}

// get gives up on a server that falls silent.
func get(ctx context.Context, s store, u *url.URL, ranges string) (*reply, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(idleTimeout, func() { cancel(fmt.Errorf("no answer for %s", idleTimeout)) })
	r, err := s.get(ctx, u, ranges)
	if err != nil {
		timer.Stop()
		defer cancel(nil)
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	r.ReadCloser = &watchedBody{r.ReadCloser, timer, cancel}
	return r, nil
}

type watchedBody struct {
	io.ReadCloser
	timer  *time.Timer
	cancel context.CancelCauseFunc
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.timer.Reset(idleTimeout)
	return b.ReadCloser.Read(p)
}

func (b *watchedBody) Close() error {
	b.timer.Stop()
	defer b.cancel(nil)
	return b.ReadCloser.Close()
}

func newReply(body io.ReadCloser, contentRange string, length int64, version string) *reply {
	r := &reply{ReadCloser: body, size: length, version: version}
	if _, total, ranged := strings.Cut(contentRange, "/"); ranged {
		var err error
		if r.size, err = strconv.ParseInt(total, 10, 64); err != nil {
			r.size = -1
		}
		r.ranged = true
	}
	return r
}

type httpStore struct{}

var client = &http.Client{CheckRedirect: func(request *http.Request, via []*http.Request) error {
	if request.Header.Del("Referer"); len(via) >= 10 { // it would carry a signed URL to the next server
		return errors.New("too many redirects")
	}
	return nil
}}

func (httpStore) get(ctx context.Context, u *url.URL, ranges string) (*reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "tracekit/"+version.Number)
	request.Header.Set("Accept-Encoding", "identity") // offsets must be the file's own
	if ranges != "" {
		request.Header.Set("Range", ranges)
	}
	response, err := client.Do(request)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return nil, wrapped.Err // the wrapper quotes the whole URL
	} else if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusPartialContent {
		_ = response.Body.Close()
		return nil, statusError(response.StatusCode)
	}
	h := response.Header
	return newReply(response.Body, h.Get("Content-Range"), response.ContentLength, cmp.Or(h.Get("ETag"), h.Get("Last-Modified"))), nil
}

func storeFor(ctx context.Context, u *url.URL) (store, error) {
	if u.Scheme == "s3" {
		return newS3(ctx)
	}
	return httpStore{}, nil
}
