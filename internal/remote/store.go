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
	"path"
	"strings"
	"time"
)

const (
	// maxFailures is how many attempts in a row may bring no new byte.
	maxFailures  = 5
	firstBackoff = 200 * time.Millisecond
	idleTimeout  = 30 * time.Second
)

// IsURL reports whether a dataset's name is one for this package.
func IsURL(name string) bool {
	scheme, _, found := strings.Cut(strings.ToLower(name), "://")
	return found && (scheme == "http" || scheme == "https" || scheme == "s3")
}

func parse(text string) (*url.URL, error) {
	errNoURL := errors.New("that is no dataset's URL: write https://HOST/PATH or s3://BUCKET/KEY")
	// A key is not escaped, so url.Parse would misread a % or a ? in it.
	if rest, isS3 := strings.CutPrefix(text, "s3://"); isS3 {
		bucket, key, _ := strings.Cut(rest, "/")
		if bucket == "" || strings.Contains(bucket, "@") {
			return nil, errNoURL
		}
		return &url.URL{Scheme: "s3", Host: bucket, Path: "/" + key}, nil
	}
	u, err := url.Parse(text)
	if err != nil || !IsURL(text) || u.Host == "" {
		return nil, errNoURL
	}
	return u, nil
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

// below returns the URL of a file in a folder.
func below(u *url.URL, name string) *url.URL {
	child := *u
	child.Path, child.RawPath = path.Join("/", u.Path, name), ""
	return &child
}

// reply is a file's content from some offset on.
type reply struct {
	io.ReadCloser
	ranged  bool   // false if it starts at 0, whatever was asked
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

func hasStatus(err error, status int) bool { return errors.Is(err, statusError(status)) }

// finalError is one that trying again cannot mend.
type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

// transient reports whether a failure may pass.
func transient(err error) bool {
	if errors.As(err, new(finalError)) {
		return false
	}
	if status, ok := errors.AsType[statusError](err); ok {
		return status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
	}
	return true
}

func explain(u *url.URL, err error) error {
	remedy := "check the address and the network; the same command carries on where this one stopped"
	status, _ := errors.AsType[statusError](err)
	switch {
	case errors.As(err, new(finalError)), errors.Is(err, context.Canceled):
		return err
	case status == http.StatusNotFound:
		remedy = "check the address, which must be that of a pack or of a dataset's folder"
	case status == http.StatusForbidden, status == http.StatusUnauthorized:
		remedy = "check the address and your credentials"
	}
	return fmt.Errorf("cannot get %s (%w): %s", shown(u), err, remedy)
}

// retry repeats an attempt until it succeeds. One that got further than those before does not count as a failure.
func retry(ctx context.Context, u *url.URL, attempt func() (gotFurther bool, err error)) error {
	for failures := 0; ; failures++ {
		gotFurther, err := attempt()
		if err == nil || ctx.Err() != nil {
			return ctx.Err()
		}
		if gotFurther {
			failures = 0
		}
		if !transient(err) || failures+1 == maxFailures {
			return explain(u, err)
		}
		if err := backOff(ctx, failures); err != nil {
			return err
		}
	}
}

// backOff waits twice as long for each failure so far.
func backOff(ctx context.Context, failures int) error {
	const longest = 20 * time.Second
	return sleep(ctx, min(firstBackoff<<min(failures, 10), longest))
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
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

// watchedBody restarts the idle timer at each read.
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

func storeFor(ctx context.Context, u *url.URL) (store, error) {
	if u.Scheme == "s3" {
		return newS3(ctx)
	}
	return httpStore{}, nil
}
