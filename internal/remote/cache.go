package remote

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/internal/base/zipfile"
	"github.com/tracekit/tracekit/schema"
)

// The names in a URL's folder in the cache.
const (
	// copyPrefix begins the name of each whole download.
	copyPrefix = "copy-"
	// verifiedName is the file that names the current copy, and on a second line its version.
	verifiedName = "verified"
	// probeName is the folder with the manifest that the server gave last.
	probeName    = "probe"
	manifestName = "manifest.json"
)

const (
	maxManifestBytes = 256 << 20
	maxPackBytes     = 1 << 40
)

// Options are the settings of Open.
type Options struct {
	// ManifestOnly spares the download where the server allows it. The rows can then not be relied on.
	ManifestOnly bool
	// Unverified gets afresh what the server has now, and keeps it even if it is
	// damaged, for a caller that will list its problems.
	Unverified bool
	Progress   func(done, total int64)
	Warn       func(string)
}

func isPackName(u *url.URL) bool { return strings.HasSuffix(strings.ToLower(u.Path), ".zip") }

// entry is one URL's place in the cache.
type entry struct {
	options Options
	store   store
	url     *url.URL
	dir     string
	// pack says that the URL is a pack's, and first is the answer to the request for its first bytes. probe sets both.
	pack  bool
	first *reply
}

// Open returns the dataset at a URL, from a verified local copy. It asks the server whether
// the copy is still current. If no server answers, it uses the copy with a warning.
func Open(ctx context.Context, address string, options Options) (*datasets.Dataset, error) {
	u, err := parse(address)
	if err != nil {
		return nil, err
	}
	if path.Base(u.Path) == manifestName {
		u = below(u, "..")
	}
	s, err := storeFor(ctx, u)
	if err != nil {
		return nil, err
	}
	e := &entry{options: options, store: patientStore{s, options.Warn}, url: u}
	unlock, err := e.lock(ctx)
	if errors.Is(err, context.Canceled) {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the cache (%w): set TRACEKIT_CACHE to a folder that you may write to", err)
	}
	defer unlock()

	// Each download has a name of its own, so that none disturbs a command that reads an earlier one.
	record, _ := os.ReadFile(e.file(verifiedName))
	name, version, _ := strings.Cut(string(record), "\n")
	usable := name != "" && !e.options.Unverified && e.intact(name)
	current, err := e.probe(ctx)
	switch {
	case err == nil && e.options.ManifestOnly && e.pack && e.first.ranged && e.first.size > 0:
		pack := &rangeReader{ctx: ctx, store: e.store, url: e.url, size: e.first.size}
		return datasets.OpenPack(shown(e.url), pack, pack.size)
	case err == nil && e.options.ManifestOnly && !e.pack:
		return e.open(probeName)
	case err == nil && usable && current != "" && version == current:
		return e.open(name)
	case err == nil:
		return e.refresh(ctx, current)
	case usable && (transient(err) || errors.As(err, new(busyError))) && ctx.Err() == nil:
		e.options.Warn(shown(e.url) + " cannot be reached, so the copy in the cache is used")
		return e.open(name)
	}
	return nil, err
}

// open puts the URL in place of a path in the cache, which means nothing to the user.
func (e *entry) open(name string) (*datasets.Dataset, error) {
	d, err := datasets.Open(e.file(name))
	if err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), e.file(name), shown(e.url)))
	}
	return d, nil
}

// intact reports whether a cache cleaner has left a copy alone.
func (e *entry) intact(name string) bool {
	d, err := e.open(name)
	if err != nil {
		return false
	}
	defer d.Close()
	if info, err := os.Stat(d.Path()); err != nil || !info.IsDir() {
		return err == nil
	}
	return !slices.ContainsFunc(partsOf(d), func(part schema.Part) bool {
		info, err := os.Stat(e.file(name, part.Path))
		return err != nil || info.Size() != part.Bytes
	})
}

func partsOf(d *datasets.Dataset) (parts []schema.Part) {
	for _, t := range d.Manifest().Descriptors() {
		parts = append(parts, d.Manifest().Tables[t.Table].Parts...)
	}
	return append(parts, d.Manifest().Scenario...)
}

func (e *entry) file(names ...string) string { return filepath.Join(e.dir, filepath.Join(names...)) }

// lock makes shards on one host take turns, so that only the first downloads.
func (e *entry) lock(ctx context.Context) (unlock func(), err error) {
	root := os.Getenv("TRACEKIT_CACHE")
	if root == "" {
		root, err = os.UserCacheDir()
		if err != nil {
			return nil, err
		}
		root = filepath.Join(root, "tracekit")
	}
	urlHash := sha256.Sum256([]byte(strings.TrimSuffix(e.url.String(), "/")))
	e.dir = filepath.Join(root, fmt.Sprintf("%.16x", urlHash))
	if err := os.MkdirAll(e.dir, 0o700); err != nil {
		return nil, err
	}
	type result struct {
		unlock func()
		err    error
	}
	locked := make(chan result)
	go func() {
		unlock, err := lockedfile.MutexAt(e.file("lock")).Lock()
		select {
		case locked <- result{unlock, err}:
		case <-ctx.Done():
			if err == nil {
				unlock()
			}
		}
	}()
	patience := time.After(2 * time.Second)
	for {
		select {
		case r := <-locked:
			return r.unlock, r.err
		case <-patience:
			e.options.Warn("waiting for another command that is getting " + shown(e.url))
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// probe finds out whether the URL is a pack's or a folder's. It returns the version that the
// server has now, which is empty if the server does not tell.
func (e *entry) probe(ctx context.Context) (current string, err error) {
	if !strings.HasSuffix(e.url.Path, "/") && e.url.Path != "" {
		isZip, err := e.sniff(ctx)
		if err != nil && (isPackName(e.url) || transient(err)) {
			return "", err
		}
		e.pack = isZip || isPackName(e.url)
	}
	if e.pack && e.first.version == "" {
		return "", nil
	}
	if e.pack {
		return e.first.fingerprint(), nil
	}
	target := e.file(probeName, manifestName)
	err = download(ctx, e.store, below(e.url, manifestName), target, maxManifestBytes, func(int64, int64) {})
	if err != nil {
		return "", err
	}
	manifest, err := os.ReadFile(target)
	return fmt.Sprintf("%x", sha256.Sum256(manifest)), err
}

// sniff asks for the URL's first bytes, and keeps the answer in e.first.
func (e *entry) sniff(ctx context.Context) (isZip bool, err error) {
	err = retry(ctx, e.url, func() (bool, error) {
		first, err := e.store.get(ctx, e.url, byteRange(0, zipfile.SignatureBytes))
		if err != nil {
			return false, err
		}
		defer first.Close()
		e.first = first
		isZip = zipfile.Sniff(first)
		return false, nil
	})
	return isZip, err
}

// refresh downloads the current version into a new copy, and verifies it.
func (e *entry) refresh(ctx context.Context, current string) (_ *datasets.Dataset, err error) {
	e.sweep()
	name := copyPrefix + rand.Text()
	var got string
	if e.pack {
		got = e.file("pack")
		err = download(ctx, e.store, e.url, got, maxPackBytes, e.options.Progress)
	} else {
		got = e.file(current)
		err = e.downloadFolder(ctx, current)
	}
	if err == nil {
		err = os.Rename(got, e.file(name))
	}
	if err != nil {
		return nil, err
	}
	d, err := e.open(name)
	if err != nil || e.options.Unverified {
		return d, err
	}
	problems, err := d.Verify(ctx, nil)
	if err == nil && len(problems) > 0 {
		err = fmt.Errorf("%s: %w", shown(e.url), problems[0])
	}
	if err == nil {
		err = os.WriteFile(e.file(verifiedName), []byte(name+"\n"+current), 0o666)
	}
	if err != nil {
		return nil, errors.Join(err, d.Close(), os.RemoveAll(e.file(name)))
	}
	return d, nil
}

// sweep removes the copies that are superseded, and so old that nobody is likely to read them still.
func (e *entry) sweep() {
	record, _ := os.ReadFile(e.file(verifiedName))
	entries, _ := os.ReadDir(e.dir)
	for _, old := range entries {
		info, err := old.Info()
		superseded := strings.HasPrefix(old.Name(), copyPrefix) && !strings.HasPrefix(string(record), old.Name())
		if err == nil && superseded && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(e.file(old.Name()))
		}
	}
}

// downloadFolder gathers the parts in a folder that is named for their manifest.
// Whatever an earlier command left there therefore belongs to this very dataset.
func (e *entry) downloadFolder(ctx context.Context, current string) error {
	listing, err := e.open(probeName) // Opening refuses paths that lead out of the folder.
	if err != nil {
		return err
	}
	defer listing.Close()
	var done, total int64
	for _, part := range partsOf(listing) {
		total += part.Bytes
	}
	for _, part := range partsOf(listing) {
		target := e.file(current, filepath.FromSlash(part.Path))
		if _, err := os.Stat(target); err != nil {
			progress := func(n, _ int64) { e.options.Progress(done+n, total) }
			err := download(ctx, e.store, below(e.url, part.Path), target, part.Bytes, progress)
			// A missing part is left for verifying to name.
			if err != nil && !hasStatus(err, http.StatusNotFound) {
				return err
			}
		}
		done += part.Bytes
	}
	return os.Rename(e.file(probeName, manifestName), e.file(current, manifestName))
}
