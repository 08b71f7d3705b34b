package remote

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// maxPatience is how long in all one request may be put off by a server that says when to come back.
const maxPatience = 10 * time.Minute

// busyError is a refusal with a Retry-After header.
type busyError struct {
	statusError
	wait time.Duration
}

func (e busyError) Unwrap() error { return e.statusError }

// retryAfter reads that header, which holds either seconds or a date by the server's own clock.
func retryAfter(response *http.Response) (wait time.Duration, given bool) {
	value := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0, false
	}
	now, err := http.ParseTime(response.Header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return until.Sub(now), true
}

// patientStore waits for as long as a busy server asks. Such a wait does not count as a failure.
type patientStore struct {
	store store
	warn  func(string)
}

func (p patientStore) get(ctx context.Context, u *url.URL, ranges string) (*reply, error) {
	var waited time.Duration
	for {
		r, err := get(ctx, p.store, u, ranges)
		busy, isBusy := errors.AsType[busyError](err)
		if !isBusy || busy.wait <= 0 {
			return r, err
		}
		waited += busy.wait
		if waited > maxPatience {
			return nil, finalError{fmt.Errorf("cannot get %s (%w): the server asks to wait another %s; "+
				"after that, the same command carries on where this one stopped", shown(u), err, busy.wait)}
		}
		p.warn(fmt.Sprintf("%s is busy (%v), and asks to wait %s", u.Host, err, busy.wait))
		if err := sleep(ctx, busy.wait); err != nil {
			return nil, err
		}
	}
}
