package remote

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/smithy-go/logging"
)

const (
	defaultPutAttempts = 3
	// askFirstBytes is the size from which the server may refuse a body before it is sent.
	askFirstBytes = 2 << 20
)

// s3Store gets and puts objects. The AWS SDK finds the settings and credentials, and signs the requests.
// Its S3 client is left out, because it would add 4 MB to the binary for these two calls.
type s3Store struct {
	client      aws.HTTPClient
	credentials aws.CredentialsProvider // nil for none
	// endpoints gets another region when the server says that the bucket is there.
	endpoints   atomic.Pointer[s3Endpoints]
	putAttempts int
	// skew is how far the server's clock is ahead of ours, in nanoseconds. S3 refuses a signature 15 minutes off.
	skew atomic.Int64
}

// newS3 follows the standard AWS settings. Without credentials it reads public buckets.
func newS3(ctx context.Context) (*s3Store, error) {
	settings, err := config.LoadDefaultConfig(ctx,
		config.WithDefaultRegion("us-east-1"), config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, fmt.Errorf("the AWS settings are wrong (%w): check AWS_PROFILE and ~/.aws", err)
	}
	s := &s3Store{
		client:      settings.HTTPClient,
		putAttempts: cmp.Or(settings.RetryMaxAttempts, defaultPutAttempts),
	}
	s.endpoints.Store(new(endpointsOf(ctx, settings)))
	if s.client == nil {
		s.client = awshttp.NewBuildableClient()
	}
	if _, err := settings.Credentials.Retrieve(ctx); err == nil {
		s.credentials = settings.Credentials
	}
	return s, nil
}

// Do sends a request, and notes the server's time and the bucket's region.
func (s *s3Store) Do(request *http.Request) (*http.Response, error) {
	response, err := s.client.Do(request)
	if err != nil {
		return nil, err
	}
	if now, err := http.ParseTime(response.Header.Get("Date")); err == nil {
		s.skew.Store(int64(time.Until(now)))
	}
	endpoints := *s.endpoints.Load()
	region := response.Header.Get("X-Amz-Bucket-Region")
	if response.StatusCode >= 300 && awsRegion.MatchString(region) {
		endpoints.region = region
		s.endpoints.Store(&endpoints)
	}
	return response, nil
}

// inItsRegion repeats an attempt that has shown the bucket to be in another region.
func (s *s3Store) inItsRegion(attempt func() error) error {
	region := s.endpoints.Load().region
	err := attempt()
	if err != nil && s.endpoints.Load().region != region {
		return attempt()
	}
	return err
}

// get asks once more after a timeout, which may have come from a clock that is now corrected.
// Other failures are left to the caller, which knows where to carry on.
func (s *s3Store) get(ctx context.Context, u *url.URL, ranges string) (answer *reply, err error) {
	err = s.inItsRegion(func() error {
		answer, err = s.getOnce(ctx, u, ranges)
		return err
	})
	if hasStatus(err, http.StatusRequestTimeout) {
		return s.getOnce(ctx, u, ranges)
	}
	return answer, err
}

func (s *s3Store) getOnce(ctx context.Context, u *url.URL, ranges string) (*reply, error) {
	address, err := s.endpoints.Load().objectURL(u)
	if err != nil {
		return nil, err
	}
	request, err := newGet(ctx, address, ranges)
	if err != nil {
		return nil, err
	}
	if err := s.sign(request, u.Host, hex.EncodeToString(sha256.New().Sum(nil))); err != nil {
		return nil, err
	}
	return fetch(s, request)
}

// put writes an object, and tries again after a failure that may pass.
// With onlyNew, the server is asked to refuse if the key exists.
func (s *s3Store) put(ctx context.Context, u *url.URL, body *io.SectionReader, onlyNew bool) error {
	for attempt := 1; ; attempt++ {
		err := s.inItsRegion(func() error { return s.putOnce(ctx, u, body, onlyNew) })
		if err == nil || !transient(err) || hasStatus(err, http.StatusNotImplemented) || attempt >= s.putAttempts {
			return err
		}
		if err := backOff(ctx, attempt); err != nil {
			return err
		}
	}
}

func (s *s3Store) putOnce(ctx context.Context, u *url.URL, body *io.SectionReader, onlyNew bool) error {
	address, err := s.endpoints.Load().objectURL(u)
	if err != nil {
		return err
	}
	fromStart := func() io.ReadCloser { return io.NopCloser(io.NewSectionReader(body, 0, body.Size())) }
	request, err := newRequest(ctx, http.MethodPut, address, fromStart())
	if err != nil {
		return err
	}
	request.ContentLength = body.Size()
	request.GetBody = func() (io.ReadCloser, error) { return fromStart(), nil }
	request.Header.Set("Content-Type", "application/octet-stream")
	if onlyNew {
		request.Header.Set("If-None-Match", "*")
	}
	if body.Size() >= askFirstBytes {
		request.Header.Set("Expect", "100-continue")
	}
	// TLS protects the body, which spares reading it twice.
	bodyHash := "UNSIGNED-PAYLOAD"
	if address.Scheme != "https" {
		bodyHash, err = hashOf(fromStart())
		if err != nil {
			return err
		}
	}
	if err := s.sign(request, u.Host, bodyHash); err != nil {
		return err
	}
	answer, err := fetch(s, request)
	if err != nil {
		return err
	}
	return answer.Close()
}

func (s *s3Store) sign(request *http.Request, bucket, bodyHash string) error {
	if s.credentials == nil {
		return nil
	}
	credentials, err := s.credentials.Retrieve(request.Context())
	if err != nil {
		return err
	}
	request.Header.Set("X-Amz-Content-Sha256", bodyHash)
	// S3, unlike AWS's other services, signs a path as it is sent.
	signer := v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true })
	return signer.SignHTTP(request.Context(), credentials, request, bodyHash,
		serviceOf(bucket), s.endpoints.Load().region, time.Now().Add(time.Duration(s.skew.Load())))
}

// hashOf returns the SHA-256 of all that r yields, in hexadecimal.
func hashOf(r io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, r)
	return hex.EncodeToString(hash.Sum(nil)), err
}
