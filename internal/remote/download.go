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
func download(ctx context.Context, s store, u *url.URL, target string, limit int64, progress func(done, total int64)) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	partial, versionFile := target+".partial", target+".version"
	file, err := os.OpenFile(partial, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	w := &progressWriter{file: file, progress: progress}
	var furthest int64
	err = retry(ctx, u, func() (headway bool, err error) {
		defer func() { headway, furthest = w.done > furthest, max(furthest, w.done) }()
		if w.done, err = file.Seek(0, io.SeekEnd); err != nil {
			return false, finalError{err}
		}
		known, _ := os.ReadFile(versionFile)
		r, err := get(ctx, s, u, fmt.Sprintf("bytes=%d-", w.done))
		if errors.Is(err, statusError(http.StatusRequestedRangeNotSatisfiable)) || err == nil && r.ranged && w.done > 0 && r.fingerprint() != string(known) {
			if err == nil {
				_ = r.Close()
			}
			r, err = get(ctx, s, u, "")
		}
		if err != nil {
			return false, err
		}
		defer r.Close()
		if !r.ranged {
			w.done = 0
		}
		if err := errors.Join(file.Truncate(w.done), os.WriteFile(versionFile, []byte(r.fingerprint()), 0o666)); err != nil {
			return false, finalError{err}
		}
		if w.total = r.size; r.size <= limit {
			_, err = io.Copy(w, io.LimitReader(r, limit-w.done+1))
		}
		if max(r.size, w.done) > limit {
			return false, finalError{fmt.Errorf("%s is damaged (it is larger than %d bytes): tell whoever published it", shown(u), limit)}
		} else if err == nil && w.done < r.size {
			err = io.ErrUnexpectedEOF
		}
		return false, err
	})
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(partial, target)
}

// fingerprint tells one version of a file from another, as far as the server lets us. Verifying does the rest.
func (r *reply) fingerprint() string { return fmt.Sprint(r.size, " ", r.version) }

type progressWriter struct {
	file        *os.File
	done, total int64
	progress    func(done, total int64)
}

func (w *progressWriter) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	w.done += int64(n)
	if w.progress(w.done, w.total); err != nil {
		err = finalError{fmt.Errorf("cannot write to the cache (%w): free some space, or set TRACEKIT_CACHE", err)}
	}
	return n, err
}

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
			reply, err := get(r.ctx, r.store, r.url, byteRange(offset, len(block)))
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
	if n := copy(p, r.block[offset-r.start:]); n < len(p) {
		return n, io.EOF
	}
	return len(p), nil
}
