package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
)

// download gets a file, and carries on from what an earlier attempt or command left of the same version.
func download(
	ctx context.Context, s store, u *url.URL, target string, limit int64, progress func(done, total int64),
) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	partial := target + ".partial"
	file, err := os.OpenFile(partial, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	t := &transfer{store: s, url: u, limit: limit, file: file, versionFile: target + ".version", progress: progress}
	var furthest int64
	err = retry(ctx, u, func() (bool, error) {
		err := t.attempt(ctx)
		gotFurther := t.done > furthest
		furthest = max(furthest, t.done)
		return gotFurther, err
	})
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(partial, target)
}

// transfer is one file on its way into the cache.
type transfer struct {
	store store
	url   *url.URL
	limit int64
	file  *os.File
	// versionFile holds the fingerprint of the version that the bytes so far belong to.
	versionFile string
	done, total int64
	progress    func(done, total int64)
}

func (t *transfer) attempt(ctx context.Context) (err error) {
	t.done, err = t.file.Seek(0, io.SeekEnd)
	if err != nil {
		return finalError{err}
	}
	r, err := t.requestRest(ctx)
	if err != nil {
		return err
	}
	defer r.Close()
	if !r.ranged {
		t.done = 0
	}
	if err := t.file.Truncate(t.done); err != nil {
		return finalError{err}
	}
	if err := os.WriteFile(t.versionFile, []byte(r.fingerprint()), 0o666); err != nil {
		return finalError{err}
	}
	t.total = r.size
	if r.size <= t.limit {
		_, err = io.Copy(t, io.LimitReader(r, t.limit-t.done+1))
	}
	if max(r.size, t.done) > t.limit {
		return finalError{fmt.Errorf("%s is damaged (it is larger than %d bytes): tell whoever published it",
			shown(t.url), t.limit)}
	}
	if err == nil && t.done < r.size {
		return io.ErrUnexpectedEOF
	}
	return err
}

// requestRest asks for the bytes that are missing, or for all of them if the file has changed meanwhile.
func (t *transfer) requestRest(ctx context.Context) (*reply, error) {
	known, _ := os.ReadFile(t.versionFile) // Without it, no version matches.
	r, err := t.store.get(ctx, t.url, fmt.Sprintf("bytes=%d-", t.done))
	switch {
	case hasStatus(err, http.StatusRequestedRangeNotSatisfiable):
		return t.store.get(ctx, t.url, "")
	case err == nil && r.ranged && t.done > 0 && r.fingerprint() != string(known):
		_ = r.Close()
		return t.store.get(ctx, t.url, "")
	}
	return r, err
}

func (t *transfer) Write(p []byte) (int, error) {
	n, err := t.file.Write(p)
	t.done += int64(n)
	t.progress(t.done, t.total)
	if err != nil {
		return n, finalError{fmt.Errorf("cannot write to the cache (%w): free some space, or set TRACEKIT_CACHE", err)}
	}
	return n, nil
}

// fingerprint tells one version of a file from another, as far as the server lets us. Verifying does the rest.
func (r *reply) fingerprint() string { return fmt.Sprint(r.size, " ", r.version) }

// rangeReader reads a remote file in place, a block at a time.
type rangeReader struct {
	ctx   context.Context // io.ReaderAt takes none
	store store
	url   *url.URL
	size  int64
	start int64
	block []byte
}

func (r *rangeReader) ReadAt(p []byte, offset int64) (int, error) {
	const blockBytes = 32 << 10
	if offset >= r.size {
		return 0, io.EOF
	}
	end := min(offset+int64(len(p)), r.size)
	if offset < r.start || end > r.start+int64(len(r.block)) {
		block := make([]byte, min(max(end, offset+blockBytes), r.size)-offset)
		err := retry(r.ctx, r.url, func() (bool, error) {
			reply, err := r.store.get(r.ctx, r.url, byteRange(offset, len(block)))
			if err != nil {
				return false, err
			}
			defer reply.Close()
			_, err = io.ReadFull(reply, block)
			return false, err
		})
		if err != nil {
			return 0, err
		}
		r.start, r.block = offset, block
	}
	n := copy(p, r.block[offset-r.start:])
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}
