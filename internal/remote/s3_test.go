package remote

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tracekit/tracekit/internal/fixture"
)

// useAWS replaces all the AWS settings, so that a test reaches neither a developer's account nor instance metadata.
func useAWS(t *testing.T, config string, env ...string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "config"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(dir, "config"))
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", filepath.Join(dir, "none"))
	t.Setenv("TRACEKIT_CACHE", filepath.Join(dir, "cache"))
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

func TestSettingsDecideTheAddress(t *testing.T) {
	const services = "[default]\nendpoint_url = http://all\nservices = own\n" +
		"[services own]\ns3 =\n  endpoint_url = http://own\n"
	for _, c := range []struct{ config, env, object, want string }{
		{"", "", "traffic/an hour+é?.zip", "https://traffic.s3.us-east-1.amazonaws.com/an%20hour%2B%C3%A9%3F.zip"},
		{"", "AWS_REGION=eu-west-1", "my.traffic/k", "https://s3.eu-west-1.amazonaws.com/my.traffic/k"},
		{"[default]\nregion = cn-north-1", "", "traffic/k", "https://traffic.s3.cn-north-1.amazonaws.com.cn/k"},
		{"[default]\nuse_fips_endpoint = true", "AWS_USE_DUALSTACK_ENDPOINT=true", "traffic/k",
			"https://traffic.s3-fips.dualstack.us-east-1.amazonaws.com/k"},
		{"", "", "t--use1-az4--x-s3/k", "https://t--use1-az4--x-s3.s3express-use1-az4.us-east-1.amazonaws.com/k"},
		{"[default]\nendpoint_url = http://all/base/", "", "traffic/k", "http://all/base/traffic/k"},
		{services, "", "traffic/k", "http://own/traffic/k"},
		{services, "AWS_ENDPOINT_URL=http://env", "traffic/k", "http://env/traffic/k"},
		{services, "AWS_ENDPOINT_URL=http://env AWS_ENDPOINT_URL_S3=http://s3", "traffic/k", "http://s3/traffic/k"},
		{services, "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS=true", "traffic/k",
			"https://traffic.s3.us-east-1.amazonaws.com/k"},
		{"", "AWS_ENDPOINT_URL=localhost:9000", "traffic/k", "the S3 endpoint is no URL"},
		{"", "AWS_REGION=fips-us-west-2", "traffic/k", "https://traffic.s3-fips.us-west-2.amazonaws.com/k"},
		{"", "", "arn:aws:s3:us-east-1:1:accesspoint:a/k", "use the access point's alias"},
		{"", "AWS_REGION=eu/west", "traffic/k", `"eu/west" is no AWS region`},
	} {
		t.Run(c.want, func(t *testing.T) {
			useAWS(t, c.config, strings.Fields(c.env)...)
			s, err := newS3(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			object, _ := parse("s3://" + c.object)
			if got := fmt.Sprint(s.endpoints.Load().objectURL(object)); !strings.Contains(got, c.want) {
				t.Errorf("got %s", got)
			}
		})
	}
}

// bucket is an S3 server that is too busy for the first write, gives up waiting for the second, and notes who asks.
type bucket struct {
	mu      sync.Mutex
	objects map[string][]byte
	writes  int
	logins  map[string]bool
}

func (b *bucket) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	b.mu.Lock()
	defer b.mu.Unlock()
	login, _, _ := strings.Cut(r.Header.Get("Authorization"), "/")
	b.logins[strings.TrimPrefix(login, "AWS4-HMAC-SHA256 Credential=")] = true
	object, exists := b.objects[r.URL.Path]
	switch {
	case r.Method == http.MethodPut && b.writes == 0:
		b.writes++
		w.WriteHeader(http.StatusServiceUnavailable)
	case r.Method == http.MethodPut && b.writes == 1:
		b.writes++
		http.Error(w, "<Error><Code>RequestTimeout</Code></Error>", http.StatusBadRequest)
	case r.Method == http.MethodPut:
		b.objects[r.URL.Path], _ = io.ReadAll(r.Body)
	case exists:
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(object))
	default:
		w.WriteHeader(http.StatusNotFound)
	}
}

func TestPushAndOpenWithEachKindOfCredentials(t *testing.T) {
	const profile = "[profile lab]\naws_access_key_id = profile\naws_secret_access_key = secret"
	d := fixture.Dataset(t, 10)
	for login, env := range map[string]string{
		"environment": "AWS_ACCESS_KEY_ID=environment AWS_SECRET_ACCESS_KEY=secret",
		"profile":     "AWS_PROFILE=lab",
		"":            "",
	} {
		t.Run("as "+login, func(t *testing.T) {
			b := &bucket{objects: map[string][]byte{}, logins: map[string]bool{}}
			server := httptest.NewServer(b)
			defer server.Close()
			useAWS(t, profile, append(strings.Fields(env), "AWS_ENDPOINT_URL="+server.URL)...)
			for _, target := range []string{"s3://traffic/an hour.zip", "s3://traffic/folder"} {
				if err := Push(t.Context(), d, target, func(int64) {}); err != nil {
					t.Fatal(err)
				}
				if got := digestAt(t, target, Options{}); got != d.Manifest().Digest {
					t.Errorf("%s: got %s", target, got)
				}
			}
			server.Close()
			if len(b.logins) != 1 || !b.logins[login] {
				t.Errorf("the server saw the logins %v", b.logins)
			}
		})
	}
}

func TestSignaturesFollowTheServersClock(t *testing.T) {
	b := &bucket{objects: map[string][]byte{}, logins: map[string]bool{}, writes: 2}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		now := time.Now().Add(time.Hour)
		w.Header().Set("Date", now.UTC().Format(http.TimeFormat))
		if signed, _ := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date")); now.Sub(signed).Abs() > 15*time.Minute {
			http.Error(w, "<Error><Code>RequestTimeTooSkewed</Code></Error>", http.StatusForbidden)
			return
		}
		b.ServeHTTP(w, r)
	}))
	defer server.Close()
	useAWS(t, "", "AWS_ACCESS_KEY_ID=id", "AWS_SECRET_ACCESS_KEY=secret", "AWS_ENDPOINT_URL="+server.URL)
	d := fixture.Dataset(t, 10)
	if err := Push(t.Context(), d, "s3://traffic/a.zip", func(int64) {}); err != nil {
		t.Fatal(err)
	}
	if got := digestAt(t, "s3://traffic/a.zip", Options{}); got != d.Manifest().Digest {
		t.Errorf("got %s", got)
	}
}

func TestABucketIsFollowedToItsRegion(t *testing.T) {
	b := &bucket{objects: map[string][]byte{}, logins: map[string]bool{}, writes: 2}
	var misdirected atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.Header.Get("Authorization"), "/eu-west-1/s3/") {
			misdirected.Add(1)
			w.Header().Set("X-Amz-Bucket-Region", "eu-west-1")
			http.Error(w, "<Error><Code>PermanentRedirect</Code></Error>", http.StatusMovedPermanently)
			return
		}
		b.ServeHTTP(w, r)
	}))
	defer server.Close()
	useAWS(t, "", "AWS_ACCESS_KEY_ID=id", "AWS_SECRET_ACCESS_KEY=secret", "AWS_ENDPOINT_URL="+server.URL)
	d := fixture.Dataset(t, 10)
	if err := Push(t.Context(), d, "s3://traffic/folder", func(int64) {}); err != nil {
		t.Fatal(err)
	}
	if got := digestAt(t, "s3://traffic/folder", Options{}); got != d.Manifest().Digest || misdirected.Load() != 2 {
		t.Errorf("got %s, after %d requests to the wrong region", got, misdirected.Load())
	}
}
