package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"

	"github.com/tracekit/tracekit/datasets"
)

// maxObjectBytes is what S3 takes in one request.
const maxObjectBytes = 5_000_000_000

// upload is one dataset on its way to S3.
type upload struct {
	store *s3Store
	// free says that the server has shown that no dataset is there. Credentials that may only write cannot tell.
	free bool
}

// put writes a file that is not there yet. It accepts one that is there with
// the same bytes, as after a push that broke off or an answer that was lost.
func (up upload) put(ctx context.Context, u *url.URL, body *io.SectionReader) error {
	err := up.store.put(ctx, u, body, true)
	if hasStatus(err, http.StatusNotImplemented) {
		if !up.free {
			return fmt.Errorf("cannot tell whether %s exists, and the server cannot refuse to overwrite it (%w): "+
				"use credentials that may read and list", shown(u), err)
		}
		err = up.store.put(ctx, u, body, false)
	}
	switch {
	case err == nil:
		return nil
	case !hasStatus(err, http.StatusPreconditionFailed):
		return fmt.Errorf("cannot write %s (%w): "+
			"check that the bucket exists, and your AWS credentials, region and endpoint", shown(u), err)
	case up.holds(ctx, u, body):
		return nil
	}
	return alreadyExists(u)
}

// holds reports whether a file can be read, and has the bytes of want.
func (up upload) holds(ctx context.Context, u *url.URL, want *io.SectionReader) bool {
	stored, err := get(ctx, up.store, u, "")
	if err != nil {
		return false
	}
	defer stored.Close()
	if stored.size != want.Size() {
		return false
	}
	theirs, theirErr := hashOf(stored)
	ours, ourErr := hashOf(want)
	return theirErr == nil && ourErr == nil && theirs == ours
}

func alreadyExists(u *url.URL) error {
	return fmt.Errorf("%s already exists, and a published dataset should never change: choose another key", shown(u))
}

// Push uploads a dataset: as a pack if the URL ends in .zip, and otherwise as
// a folder, whose manifest goes last. It overwrites nothing.
func Push(ctx context.Context, d *datasets.Dataset, target string, progress func(bytes int64)) error {
	u, err := parse(target)
	if err != nil || u.Scheme != "s3" {
		return errors.New("push takes an s3://BUCKET/KEY: for any other server, upload the file from tracekit pack")
	}
	s, err := newS3(ctx)
	if err != nil {
		return err
	}
	last := u
	if !isPackName(u) {
		last = below(u, manifestName)
	}
	r, err := get(ctx, s, last, byteRange(0, 1))
	if err == nil {
		_ = r.Close()
		return alreadyExists(last)
	}
	up := upload{store: s, free: hasStatus(err, http.StatusNotFound)}
	if !up.free && !hasStatus(err, http.StatusForbidden) {
		return explain(last, err)
	}
	if isPackName(u) {
		return up.pushPack(ctx, d, u, progress)
	}
	var sent int64
	for file, err := range d.Files(ctx, datasets.PackOptions{}) {
		if err != nil {
			return err
		}
		body := io.NewSectionReader(bytes.NewReader(file.Data), 0, int64(len(file.Data)))
		if err := up.put(ctx, below(u, file.Path), body); err != nil {
			return err
		}
		sent += int64(len(file.Data))
		progress(sent)
	}
	return nil
}

func (up upload) pushPack(ctx context.Context, d *datasets.Dataset, u *url.URL, progress func(int64)) error {
	file, err := os.CreateTemp("", "tracekit-*.zip")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if err := d.Pack(ctx, file, datasets.PackOptions{}); err != nil {
		return err
	}
	size, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	if size > maxObjectBytes {
		return errors.New("the pack is larger than the 5 GB that S3 takes at once: " +
			"push the dataset as a folder, to a key without .zip")
	}
	return up.put(ctx, u, io.NewSectionReader(reportingReader{file, progress}, 0, size))
}

type reportingReader struct {
	io.ReaderAt
	progress func(int64)
}

func (r reportingReader) ReadAt(p []byte, offset int64) (int, error) {
	r.progress(offset)
	return r.ReaderAt.ReadAt(p, offset)
}
