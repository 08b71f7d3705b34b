package remote

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/tracekit/tracekit/datasets"
	"github.com/tracekit/tracekit/schema"
)

const (
	manifestName     = "manifest.json"
	maxManifestBytes = 256 << 20
	maxPackBytes     = 1 << 40
)

// Options are the settings of Open.
type Options struct {
	// ManifestOnly spares the download where the server allows it. The rows can then not be relied on.
	ManifestOnly bool
	// Unverified keeps a damaged download, for a caller that will list its problems.
	Unverified bool
	Progress   func(done, total int64)
	Warn       func(string)
}

func isPackName(u *url.URL) bool { return strings.HasSuffix(strings.ToLower(u.Path), ".zip") }

// entry is one URL's place in the cache.
type entry struct {
	Options
	store store
	url   *url.URL
	dir   string
	// Set by probe.
	pack  bool
	first *reply
}

// Open returns the dataset at a URL, from a verified local copy. It asks the
// server whether that is still current, and uses it all the same if none answers.
func Open(ctx context.Context, address string, options Options) (d *datasets.Dataset, err error) {
	e := &entry{Options: options}
	if e.url, err = parse(address); err != nil {
		return nil, err
	}
	if path.Base(e.url.Path) == manifestName {
		e.url = below(e.url, "..")
	}
	if e.store, err = storeFor(ctx, e.url); err != nil {
		return nil, err
	}
	unlock, err := e.lock()
	if err != nil {
		return nil, fmt.Errorf("cannot use the cache (%w): set TRACEKIT_CACHE to a folder that you may write to", err)
	}
	defer unlock()

	verified, _ := os.ReadFile(e.file("verified"))
	current, err := e.probe(ctx)
	switch {
	case err == nil && e.ManifestOnly && e.pack && e.first.ranged && e.first.size > 0:
		return datasets.OpenPack(shown(e.url), &rangeReader{ctx: ctx, store: e.store, url: e.url, size: e.first.size}, e.first.size)
	case err == nil && e.ManifestOnly && !e.pack:
		return datasets.Open(e.file("probe"))
	case err == nil && current != "" && string(verified) == current:
		return datasets.Open(e.file("dataset"))
	case err == nil:
		return e.refresh(ctx, current)
	case verified != nil && transient(err) && ctx.Err() == nil:
		e.Warn(shown(e.url) + " cannot be reached, so the copy in the cache is used")
		return datasets.Open(e.file("dataset"))
	}
	return nil, err
}

func (e *entry) file(names ...string) string { return filepath.Join(e.dir, filepath.Join(names...)) }

// lock makes shards on one host take turns, so that only the first downloads.
func (e *entry) lock() (unlock func(), err error) {
	root := os.Getenv("TRACEKIT_CACHE")
	if root == "" {
		if root, err = os.UserCacheDir(); err != nil {
			return nil, err
		}
		root = filepath.Join(root, "tracekit")
	}
	e.dir = filepath.Join(root, fmt.Sprintf("%.16x", sha256.Sum256([]byte(strings.TrimSuffix(e.url.String(), "/")))))
	if err := os.MkdirAll(e.dir, 0o700); err != nil {
		return nil, err
	}
	return lockedfile.MutexAt(e.file("lock")).Lock()
}

// probe finds out whether the URL is a pack's or a folder's, and names what is there now, if the server lets it.
func (e *entry) probe(ctx context.Context) (current string, err error) {
	if !strings.HasSuffix(e.url.Path, "/") && e.url.Path != "" {
		magic := make([]byte, 2)
		err := retry(ctx, e.url, func() (_ bool, err error) {
			if e.first, err = get(ctx, e.store, e.url, "bytes=0-1"); err == nil {
				_, _ = io.ReadFull(e.first, magic)
				_ = e.first.Close()
			}
			return false, err
		})
		if err != nil && (isPackName(e.url) || transient(err)) {
			return "", err
		}
		if e.pack = isPackName(e.url) || string(magic) == "PK"; e.pack && e.first.version == "" {
			return "", nil
		} else if e.pack {
			return e.first.stamp(), nil
		}
	}
	if err := download(ctx, e.store, below(e.url, manifestName), e.file("probe", manifestName), maxManifestBytes, func(int64, int64) {}); err != nil {
		return "", err
	}
	manifest, err := os.ReadFile(e.file("probe", manifestName))
	return fmt.Sprintf("%x", sha256.Sum256(manifest)), err
}

func (e *entry) refresh(ctx context.Context, current string) (*datasets.Dataset, error) {
	_ = os.Remove(e.file("verified"))
	err := os.RemoveAll(e.file("dataset"))
	if err == nil && e.pack {
		err = download(ctx, e.store, e.url, e.file("dataset"), maxPackBytes, e.Progress)
	} else if err == nil {
		err = e.downloadFolder(ctx, current)
	}
	if err != nil {
		return nil, err
	}
	d, err := datasets.Open(e.file("dataset"))
	if err != nil {
		return nil, e.named(err, "dataset")
	} else if e.Unverified {
		return d, nil
	}
	problems, err := d.Verify(ctx, nil)
	if err == nil && len(problems) > 0 {
		err = fmt.Errorf("%s: %w", shown(e.url), problems[0])
	}
	if err == nil {
		err = os.WriteFile(e.file("verified"), []byte(current), 0o666)
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// named puts the URL in place of a path in the cache, which means nothing to the user.
func (e *entry) named(err error, name string) error {
	return errors.New(strings.ReplaceAll(err.Error(), e.file(name), shown(e.url)))
}

// downloadFolder gathers the parts in a folder named for their manifest, so that what is there is of this very dataset.
func (e *entry) downloadFolder(ctx context.Context, current string) error {
	listing, err := datasets.Open(e.file("probe")) // which refuses paths that lead elsewhere
	if err != nil {
		return e.named(err, "probe")
	}
	if err := listing.Close(); err != nil {
		return err
	}
	var parts []schema.Part
	var done, total int64
	for _, table := range schema.Tables() {
		for _, part := range listing.Manifest().Tables[table].Parts {
			parts, total = append(parts, part), total+part.Bytes
		}
	}
	for _, part := range parts {
		target := e.file(current, filepath.FromSlash(part.Path))
		if _, err := os.Stat(target); err != nil {
			if err := download(ctx, e.store, below(e.url, part.Path), target, part.Bytes, func(n, _ int64) { e.Progress(done+n, total) }); err != nil {
				return err
			}
		}
		done += part.Bytes
	}
	if err := os.Rename(e.file("probe", manifestName), e.file(current, manifestName)); err != nil {
		return err
	}
	return os.Rename(e.file(current), e.file("dataset"))
}
