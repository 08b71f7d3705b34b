package record

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/version"
	"github.com/tracekit/tracekit/internal/broker"
	"github.com/tracekit/tracekit/internal/ingest"
)

const (
	// DefaultEvery is how often a feed is asked, unless the user says otherwise.
	DefaultEvery = 10 * time.Second
	pollTimeout  = 30 * time.Second
)

var feedKind = &broker.Kind{Name: "GTFS-Realtime"}

// IsFeed reports whether an address is a feed's, and not a broker's.
func IsFeed(address string) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(address)), "://")
	return scheme == "http" || scheme == "https"
}

// feed is the URL of a GTFS-Realtime feed. Its journal has a message for each new snapshot.
type feed struct {
	url    *url.URL
	header http.Header
	every  time.Duration
	warn   func(string)
	// These describe the last snapshot.
	tag string
	sum [sha256.Size]byte
}

// NewFeed returns a source that asks a URL at intervals. Each of the headers is NAME: VALUE.
func NewFeed(address string, headers []string, every time.Duration, warn func(string)) (Source, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Host == "" {
		return nil, broker.Misuse(errors.New("--from is no URL: write https://HOST/PATH"))
	}
	f := &feed{url: u, header: http.Header{}, every: every, warn: warn}
	f.header.Set("User-Agent", "tracekit/"+version.Number)
	for _, header := range headers {
		name, value, found := strings.Cut(header, ":")
		if !found {
			return nil, broker.Misuse(errors.New("--header takes NAME: VALUE"))
		}
		f.header.Set(strings.TrimSpace(name), strings.TrimSpace(value))
	}
	return f, nil
}

// String leaves out the user and the query, where a key may be.
func (f *feed) String() string {
	return (&url.URL{Scheme: f.url.Scheme, Host: f.url.Host, Path: f.url.Path}).String()
}

func (*feed) Kind() *broker.Kind { return feedKind }

func (f *feed) Record(ctx context.Context, r broker.Recording) error {
	if len(r.Topics) > 0 {
		return broker.Misuse(errors.New("a feed has no topics: leave --topic out"))
	}
	if r.Resumed {
		f.warn("a feed has only its latest snapshot, so those since this recording stopped are missing")
	}
	outage := broker.NewOutage(f.String(), max(5*time.Minute, 10*f.every), f.warn)
	ticker := time.NewTicker(f.every)
	defer ticker.Stop()
	for first := true; ; first = false {
		snapshot, err := f.poll(ctx)
		switch {
		case ctx.Err() != nil:
			return nil
		case first && err != nil:
			return fmt.Errorf("cannot record %s: %w", f, err)
		case first:
			err = r.Ready()
		default:
			err = outage.Report(err)
		}
		if err == nil && snapshot != nil {
			messages := []broker.Received{{Offset: broker.NoOffset, Value: snapshot}}
			err = r.Take(broker.Delivery{Topic: ingest.DefaultTable, Messages: messages})
		}
		if err != nil {
			return err
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return nil
		}
	}
}

// poll returns nil if the snapshot is the same as the last.
func (f *feed) poll(ctx context.Context) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, f.url.String(), nil)
	if err != nil {
		return nil, withoutURL(err)
	}
	request.Header = f.header.Clone()
	if f.tag != "" {
		request.Header.Set("If-None-Match", f.tag)
	}
	response, err := (&http.Client{Timeout: pollTimeout, CheckRedirect: f.checkRedirect}).Do(request)
	if err != nil {
		return nil, withoutURL(err)
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
	case http.StatusNotModified:
		return nil, nil
	case http.StatusUnauthorized, http.StatusForbidden:
		return nil, fmt.Errorf("it answers %s: give its key in the URL, or with --header", response.Status)
	case http.StatusTooManyRequests:
		return nil, fmt.Errorf("it answers %s: ask less often with --every", response.Status)
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return nil, fmt.Errorf("it answers %s: try again later", response.Status)
	default:
		return nil, fmt.Errorf("it answers %s: check the URL", response.Status)
	}
	snapshot, hasFixes, err := ingest.ReadSnapshot(response.Body)
	sum := sha256.Sum256(snapshot)
	if err != nil || sum == f.sum {
		return nil, err
	}
	if isFirst := f.sum == [sha256.Size]byte{}; isFirst && !hasFixes {
		f.warn("the feed has no vehicle's position at present: check that the URL is that of its VehiclePositions")
	}
	f.tag, f.sum = response.Header.Get("ETag"), sum
	return snapshot, nil
}

// checkRedirect keeps the user's headers, which may hold a key, from another host.
func (f *feed) checkRedirect(next *http.Request, earlier []*http.Request) error {
	const most = 10
	if len(earlier) >= most {
		return errors.New("it redirects without end: check the URL")
	}
	if next.URL.Host != f.url.Host || next.URL.Scheme != f.url.Scheme {
		next.Header = http.Header{"User-Agent": f.header["User-Agent"]}
	}
	return nil
}

// withoutURL keeps a key out of an error.
func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}

// writeFixes imports the snapshots, after the fixes that the earlier dataset has.
func (out *output) writeFixes(ctx context.Context) (*datasets.Dataset, error) {
	snapshots := func(yield func([]byte, error) bool) {
		for _, l := range out.journal.sortedLogs() {
			reader := l.newReader(0)
			var m message
			for err := reader.next(&m); !errors.Is(err, io.EOF); err = reader.next(&m) {
				if !yield(m.value, err) {
					return
				}
			}
		}
	}
	o := out.options
	feed := ingest.Feed{Earlier: out.earlier, Snapshots: snapshots, Provenance: out.provenance()}
	options := ingest.Options{Force: true, Progress: o.Progress, Note: o.Note, Warn: o.Warn}
	return ingest.ImportFeed(ctx, feed, out.dir, options)
}
