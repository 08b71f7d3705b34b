package remote

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"

	"github.com/tracekit/tracekit/datasets"
)

// maxObjectBytes is what S3 takes in one request.
const maxObjectBytes = 5_000_000_000

type s3Store struct{ client *s3.Client }

// newS3 follows the standard AWS settings. Without credentials it reads public buckets.
func newS3(ctx context.Context) (*s3Store, error) {
	settings, err := config.LoadDefaultConfig(ctx, config.WithDefaultRegion("us-east-1"), config.WithLogger(logging.Nop{}),
		// Many S3-compatible servers lack the newer checksums, and the manifest has its own.
		config.WithRequestChecksumCalculation(aws.RequestChecksumCalculationWhenRequired),
		config.WithResponseChecksumValidation(aws.ResponseChecksumValidationWhenRequired))
	if err != nil {
		return nil, fmt.Errorf("the AWS settings are wrong (%w): check AWS_PROFILE and ~/.aws", err)
	}
	if _, err := settings.Credentials.Retrieve(ctx); err != nil {
		settings.Credentials = aws.AnonymousCredentials{}
	}
	return &s3Store{s3.NewFromConfig(settings, func(o *s3.Options) { o.UsePathStyle = o.BaseEndpoint != nil })}, nil
}

func keyOf(u *url.URL) *string { return new(strings.TrimPrefix(u.Path, "/")) }

func statusOf(err error) error {
	if refusal, ok := errors.AsType[*awshttp.ResponseError](err); ok && refusal.HTTPStatusCode() != 0 {
		return statusError(refusal.HTTPStatusCode())
	}
	return err
}

func (s *s3Store) get(ctx context.Context, u *url.URL, ranges string) (*reply, error) {
	request := &s3.GetObjectInput{Bucket: &u.Host, Key: keyOf(u)}
	if ranges != "" {
		request.Range = &ranges
	}
	object, err := s.client.GetObject(ctx, request, func(o *s3.Options) { o.RetryMaxAttempts = 1 }) // the caller retries
	if err != nil {
		return nil, statusOf(err)
	}
	return newReply(object.Body, aws.ToString(object.ContentRange), aws.ToInt64(object.ContentLength), aws.ToString(object.ETag)), nil
}

// upload is one dataset on its way to S3.
type upload struct {
	*s3Store
	// free says that the server has shown that no dataset is there. Credentials that may only write cannot tell.
	free bool
}

// put writes a file that is not there yet. It accepts one that is there with
// the same bytes, as after a push that broke off or an answer that was lost.
func (up upload) put(ctx context.Context, u *url.URL, body *io.SectionReader) error {
	send := func(ifNoneMatch *string) error {
		fromStart := io.NewSectionReader(body, 0, body.Size())
		_, err := up.client.PutObject(ctx, &s3.PutObjectInput{Bucket: &u.Host, Key: keyOf(u), Body: fromStart, IfNoneMatch: ifNoneMatch})
		return statusOf(err)
	}
	err := send(new("*"))
	if errors.Is(err, statusError(http.StatusNotImplemented)) {
		if !up.free {
			return fmt.Errorf("cannot tell whether %s exists, and the server cannot refuse to overwrite it (%w): use credentials that may read and list",
				shown(u), err)
		}
		err = send(nil)
	}
	switch {
	case err == nil:
		return nil
	case !errors.Is(err, statusError(http.StatusPreconditionFailed)):
		return fmt.Errorf("cannot write %s (%w): check that the bucket exists, and your AWS credentials, region and endpoint", shown(u), err)
	case up.holds(ctx, u, body):
		return nil
	}
	return alreadyExists(u)
}

// holds reports whether a file can be read, and has the bytes of want.
func (up upload) holds(ctx context.Context, u *url.URL, want *io.SectionReader) bool {
	stored, err := get(ctx, up, u, "")
	if err != nil {
		return false
	}
	defer stored.Close()
	if stored.size != want.Size() {
		return false
	}
	theirs, ours := sha256.New(), sha256.New()
	_, theirErr := io.Copy(theirs, stored)
	_, ourErr := io.Copy(ours, want)
	return theirErr == nil && ourErr == nil && bytes.Equal(theirs.Sum(nil), ours.Sum(nil))
}

func alreadyExists(u *url.URL) error {
	return fmt.Errorf("%s already exists, and a published dataset should never change: choose another key", shown(u))
}

func below(u *url.URL, name string) *url.URL {
	child := *u
	child.Path, child.RawPath = path.Join("/", u.Path, name), ""
	return &child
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
	r, err := get(ctx, s, last, "bytes=0-0")
	if err == nil {
		_ = r.Close()
		return alreadyExists(last)
	}
	up := upload{s3Store: s, free: errors.Is(err, statusError(http.StatusNotFound))}
	if !up.free && !errors.Is(err, statusError(http.StatusForbidden)) {
		return explain(last, err)
	}
	if isPackName(u) {
		return up.pushPack(ctx, d, u, progress)
	}
	var sent int64
	for file, err := range d.Files(ctx, datasets.PackOptions{}) {
		if err == nil {
			err = up.put(ctx, below(u, file.Path), io.NewSectionReader(bytes.NewReader(file.Data), 0, int64(len(file.Data))))
		}
		if err != nil {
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
	} else if size > maxObjectBytes {
		return errors.New("the pack is larger than the 5 GB that S3 takes at once: push the dataset as a folder, to a key without .zip")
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
